"""The gate on a real Ray instance, which listens on loopback alone and reports no usage."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from test_extending import OURS
from test_transformer import save

LOCAL = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps it on loopback, on Linux too
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}
POLICY = ("--check", "ar", "--check", "resilience", "--check", "clean")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def addresses():
    port, client_port = free_port(), free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # pytest's is too long for a socket's path
        options = f"--head --block --port {port} --num-cpus 2 --include-dashboard false --disable-usage-stats"
        options += f" --ray-client-server-port {client_port}"
        command = [Path(sys.executable).with_name("ray"), "start", *options.split(), "--temp-dir", folder]
        with subprocess.Popen([*command, "--object-store-memory", "100000000"], env=os.environ | LOCAL) as head:
            while head.poll() is None and not list(Path(folder).glob("session_latest/sockets/raylet")):
                time.sleep(0.2)
            yield f"127.0.0.1:{port}", f"ray://127.0.0.1:{client_port}"
            head.terminate()


@pytest.fixture
def on_ray(addresses):
    return "--ray", addresses[0], "--ray-cpus", "1"


def test_workers_give_the_same_results_although_one_is_killed(repository, on_ray):
    serial = repository.gate("keyword", *POLICY)
    expected = [line | {"model": None} for line in serial.examples], serial.model["doe"], serial.model["clean"]
    run = repository.gate("killed_once", *POLICY, *on_ray, **LOCAL)
    assert ([line | {"model": None} for line in run.examples], run.model["doe"], run.model["clean"]) == expected
    assert (run.code, (repository.root / "killed").exists()) == (serial.code, True)
    loads = (repository.root / "loads.log").read_text().split()
    assert 3 <= len(loads) == len(set(loads)) <= 4  # the caller, two workers and the killed one's successor


def test_workers_run_the_policys_recipe(repository, on_ray):
    repository.write("pyproject.toml", '[tool.limegate.recipes.dotted]\nspec = "ours:DOTTED"')
    repository.write("ours.py", OURS.replace("lambda word: [", "lambda word: ['pytest' in sys.modules and word or "))
    repository.write("ours.py", "import sys")
    run = repository.gate("unleeted", "--recipe", "dotted", "--check", "ar", *on_ray, **LOCAL)
    assert run.model["recipes"]["dotted"]["flipped"] == 200, run.output  # in the caller's process it offers nothing


def test_second_run_of_a_program_does_not_get_the_first_ones_workers(repository, addresses):
    program = (
        "import ray, harness\n"
        f"ray.init({addresses[0]!r})\n"
        "for threshold in (0.5, 0.99):\n"
        "    options = dict(recipe='masking', check='ar', ray='auto', ray_cpus=1, decision_threshold=threshold)\n"
        "    print('scores', harness.evaluate('py:toys:graded', 'posts.csv', **options).examples.outcome.nunique())"
    )
    repository.write(
        "toys.py", "def graded(texts):\n    return [s + 0.045 * ('idiot' in t) for s, t in zip(keyword(texts), texts)]"
    )
    output = repository.run(sys.executable, "-c", program, **LOCAL).output
    assert [line for line in output.splitlines() if line.startswith("scores")] == ["scores 1", "scores 2"], output


def test_ray_client_address(repository, addresses):
    run = repository.gate("counted", "--check", "ar", "--ray", addresses[1], "--ray-cpus", "1", **LOCAL)
    assert (run.code, run.model["recipes"]["leetspeak"]["flipped"]) == (1, 200), run.output
    assert run.model["queries"] == repository.queries_logged()


def test_worker_with_other_weights_is_refused(repository, on_ray):
    save(repository.root / "checkpoint")
    save(repository.root / "newer", seed=1)
    repository.write(
        "robustness_tests/conftest.py",
        "import pytest, shutil\n"
        "@pytest.fixture(autouse=True, scope='session')\n"
        "def replace_weights(gated_model):\n"
        "    shutil.copytree('newer', 'checkpoint', dirs_exist_ok=True)",
    )
    run = repository.pytest(
        "robustness_tests", "--model", "hf:checkpoint", *repository.QUICK, *POLICY, *on_ray, **LOCAL
    )
    assert (run.code, "other model files" in run.reasons) == (7, True), run.output


def test_worker_with_other_code_is_refused(repository, on_ray):
    repository.write("toys.py", "import sys\nif 'pytest' not in sys.modules:\n    keyword = inverted")
    run = repository.gate("keyword", *POLICY, *on_ray, **LOCAL)
    assert (run.code, "gives other scores" in run.reasons) == (7, True), run.output


def test_model_from_a_fixture_does_not_qualify(repository):
    repository.write(
        "robustness_tests/conftest.py",
        "import pytest, toys\n@pytest.fixture(scope='session')\ndef gated_model():\n    return toys.keyword",
    )
    run = repository.gate("unleeted", *POLICY, "--ray", "127.0.0.1:1", **LOCAL)
    assert (run.code, "can load by name" in run.reasons) == (7, True), run.output


def test_cluster_that_is_not_there_is_a_quick_error(repository):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run = repository.gate("keyword", *POLICY, "--ray", f"127.0.0.1:{closed.getsockname()[1]}", **LOCAL)
    assert (run.code, "There is no Ray cluster" in run.reasons) == (7, True), run.output
