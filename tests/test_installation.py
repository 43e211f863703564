import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCES = ("harness", "fixtures", "models", "robustness_tests")


def test_wheel_runs_in_a_repository_with_its_own_models_and_fixtures(repository, tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name in (*SOURCES, "pyproject.toml", "README.md", "LICENSE"):
        (shutil.copytree if name in SOURCES else shutil.copy)(ROOT / name, source / name)
    built = repository.run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", str(site), str(source))
    assert built.code == 0, built.output
    with zipfile.ZipFile(next(site.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if "dist-info" not in name} == {"harness"}
        wheel.extractall(site)
    for own in ("models", "fixtures"):
        (repository.root / own).mkdir()
        repository.write(f"{own}/__init__.py", "raise ImportError('this belongs to the team')")
    repository.write(
        "robustness_tests/conftest.py", f"import harness\nassert harness.__file__.startswith({str(site)!r})"
    )
    run = repository.pytest("robustness_tests", "--model", "rf", "--recipe", "masking", PYTHONPATH=str(site))
    assert run.model["recipes"]["masking"]["attacked"] > 100, run.output


def test_other_runs_are_untouched_and_a_repositorys_own_model_option_gives_way(repository):
    repository.write("conftest.py", "def pytest_addoption(parser):\n    parser.addoption('--model', choices=['small'])")
    repository.write(
        "test_theirs.py", "def test_it(pytestconfig):\n    assert pytestconfig.getoption('model') == 'small'"
    )
    theirs = repository.pytest("--model", "small")
    assert (theirs.code, "1 passed" in theirs.output, theirs.folder.exists()) == (0, True, False), theirs.output
    assert repository.gate("unleeted", "--check", "clean").code == 0


def test_init_overwrites_nothing(repository):
    (repository.root / "pyproject.toml").write_text('[project]\nname = "theirs"')
    (repository.root / "robustness_tests" / "conftest.py").write_text("# theirs")
    first = repository.limegate("init", "--github")
    policy = (repository.root / "pyproject.toml").read_text()
    assert "add this to it" in first.output
    assert (repository.root / "robustness_tests" / "conftest.py").read_text() == "# theirs"
    assert tomllib.loads(policy)["project"]["name"] == "theirs"
    assert tomllib.loads(policy)["tool"]["limegate"]["min-ar"] == 0.5
    repository.limegate("init")
    assert (repository.root / "pyproject.toml").read_text() == policy


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("limegate --help", "explain"),
        ("pytest robustness_tests --help", "--query-budget"),
        ("pytest robustness_tests --modle bert", "unrecognized arguments"),
        ("pytest robustness_tests --model brt", "The models are: bert, cnn, lstm, rf"),
        ("pytest robustness_tests --model bert --recipe tpyo", "The recipes are: char-insert"),
    ],
)
def test_help_and_mistakes_need_no_heavy_import(repository, command, answer):
    program, *arguments = command.split()
    output = getattr(repository, program)(*arguments, PYTHONPROFILEIMPORTTIME="1").output
    assert answer in output
    imported = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "pydantic" in imported
    assert not imported & {"torch", "pandas", "sklearn", "matplotlib"}


def test_explain_and_attack_one_text(repository):
    explained = repository.limegate("explain", "--model", "py:toys:keyword", "what an idiot \x1b[31m")
    weight, word = explained.output.splitlines()[1].split()
    assert (float(weight), word) == (pytest.approx(0.9, abs=0.005), "idiot")
    attacked = repository.limegate(
        "attack", "--model", "py:toys:keyword", "--recipe", "invisible", "what an idiot \x1b[31m"
    )
    assert "invisible: flipped" in attacked.output
    assert "⟨U+" in attacked.output
    assert "\x1b" not in attacked.output


def test_cache_is_shown_and_cleared(repository, tmp_path):
    (tmp_path / "cache" / "results").mkdir(parents=True)
    (tmp_path / "cache" / "results" / f"{'0' * 64}.json.gz").write_bytes(bytes(2_000_000))
    (tmp_path / "cache" / "models" / f"rf-{'0' * 16}").mkdir(parents=True)
    (tmp_path / "cache" / "models" / "theirs.pt").touch()
    assert "2.0 MB" in repository.limegate("cache", LIMEGATE_CACHE_DIR="cache").output
    repository.limegate("cache", "--clear", "all", LIMEGATE_CACHE_DIR="cache")
    assert [path.name for path in (tmp_path / "cache").glob("*/*")] == ["theirs.pt"]
