"""The report folder may hold files that are not ours, and ours must not be committed."""

import json

import pytest

CLEAN = ("--check", "clean")
THEIRS = [
    "report.html",
    "summary.md",
    "verdict.json",
    "examples.jsonl",
    "allure-history.jsonl",
    "allure-results/0a1b-result.json",
]


def plant(repository, name):
    (path := repository.root / "reports" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text('{"name": "theirs"}')
    return path


@pytest.mark.parametrize("name", THEIRS)
@pytest.mark.parametrize("options", [CLEAN, ("--no-such-option",)])
def test_another_tools_file_is_never_lost(repository, name, options):
    theirs = plant(repository, name)
    run = repository.gate("unleeted", *options)
    assert (run.code, theirs.read_text()) == (4, '{"name": "theirs"}')
    assert options != CLEAN or f"{name} is in the way" in run.output


def test_file_that_arrives_among_ours_is_kept_and_the_earlier_verdict_is_withdrawn(repository):
    assert repository.gate("unleeted", *CLEAN).code == repository.gate("unleeted", *CLEAN).code == 0
    theirs = plant(repository, THEIRS[-1])
    run = repository.gate("unleeted", *CLEAN)
    assert (run.code, run.verdict["verdict"], list(theirs.parent.iterdir())) == (4, "incomplete", [theirs])


def test_their_allure_settings_are_not_taken_for_an_earlier_releases(repository):
    plant(repository, "verdict.json").write_text('{"schema": 1, "verdict": "released"}')
    theirs = plant(repository, "allure-results/environment.properties")
    assert (repository.gate("unleeted", *CLEAN).code, theirs.read_text()) == (4, '{"name": "theirs"}')


def test_report_command_and_alluredir_overwrite_nothing(repository):
    environment = plant(repository, "shared/environment.properties")
    assert repository.gate("unleeted", *CLEAN, "--alluredir", "reports/shared").code == 0
    assert any(environment.parent.glob("*-result.json"))
    page = plant(repository, "report.html")
    assert "is in the way" in repository.limegate("report").output
    assert json.loads(page.read_text()) == json.loads(environment.read_text()) == {"name": "theirs"}


@pytest.mark.parametrize("ignored", [None, "*.log"])
def test_git_is_offered_their_files_and_none_of_ours(repository, ignored):
    plant(repository, "coverage.json")
    if ignored:
        repository.write("reports/.gitignore", ignored)
    repository.run("git", "init")
    repository.gate("keyword", "--check", "ar", "--model-version", "1", LIMEGATE_CACHE_DIR="cache")
    repository.run("git", "add", "-A")
    added = repository.run("git", "ls-files", "reports", "*.gz").output.split()
    assert added == ["reports/.gitignore"] * bool(ignored) + ["reports/coverage.json"]
    assert not ignored or ignored in (repository.root / "reports/.gitignore").read_text()


def test_report_folder_that_is_a_file(repository):
    run = repository.gate("unleeted", *CLEAN, "--report-dir", "posts.csv")
    assert (run.code, "Cannot write to posts.csv" in run.output, "Traceback" in run.output) == (4, True, False)


def test_cache_folder_that_is_a_file(repository):
    run = repository.gate("unleeted", *CLEAN, "--model-version", "1", LIMEGATE_CACHE_DIR="posts.csv")
    assert (run.code, len(run.verdict["reasons"]), "Cannot write to posts.csv" in run.reasons) == (7, 1, True)


@pytest.mark.parametrize(("folder", "opened"), [("reports", ".limegate"), ("cache", ".lock")])
def test_disk_that_fills_up(repository, folder, opened):
    repository.write(
        "robustness_tests/conftest.py",
        "import errno, sys\n"
        "def full(event, arguments):\n"
        f"    if event == 'open' and '{folder}/' in str(arguments[0]) and str(arguments[0]).endswith('{opened}'):\n"
        "        raise OSError(errno.ENOSPC, 'No space left on device')\n"
        "sys.addaudithook(full)",
    )
    run = repository.gate("unleeted", *CLEAN, "--model-version", "1", LIMEGATE_CACHE_DIR="cache")
    assert (run.code, run.verdict["verdict"], "Traceback" in run.output) == (7, "incomplete", False)
    assert f"Cannot write to {folder}" in run.output
