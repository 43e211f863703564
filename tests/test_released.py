"""A repository that was written from the manual of a release, with what that release stored, keeps working."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from repositories import Repository

from harness.cache import digest, digest_files
from harness.data.public import starter

RELEASES = sorted(Path(folder).iterdir()) if (folder := os.environ.get("LIMEGATE_RELEASED_DIR")) else []
SKIPPED = pytest.param(None, marks=pytest.mark.skip("LIMEGATE_RELEASED_DIR does not name repositories of releases"))


@pytest.fixture(params=RELEASES or [SKIPPED], ids=lambda release: release and release.name)
def theirs(request, tmp_path):
    shutil.copytree(request.param, root := tmp_path / "theirs", copy_function=shutil.copyfile)
    for path in (root, *root.rglob("*/")):
        path.chmod(0o755)
    return Repository(root)


def test_policy_with_its_own_recipe_and_check(theirs):
    run = theirs.pytest("robustness_tests")
    assert (run.code, run.model["name"], run.model["decision_threshold"]) == (1, "production", 0.6), run.output
    assert list(run.model["recipes"]) == ["underscores", "leetspeak"]
    assert run.check("Ar under leetspeak")["threshold"] == 0.4
    assert {check["threshold"] for check in run.model["checks"] if check["title"] == "Clean recall"} == {0.123, 0.7}


def fields(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in fields(item, path)}
    inner = value.items() if isinstance(value, dict) else ()
    return {path, *(field for key, item in inner for field in fields(item, f"{path}.{key}"))}


def test_hardened_folder_scores_as_it_did_and_its_report_folder_is_ours(theirs):
    earlier = theirs.root / "earlier"
    verdict, line = (
        json.loads((earlier / "verdict.json").read_text()),
        (earlier / "examples.jsonl").read_text().splitlines()[0],
    )
    run = theirs.pytest(
        "robustness_tests", "--model", "hardened/cnn", "--recipe", "leetspeak", "--report-dir", "earlier"
    )
    run.folder = earlier
    assert run.model["clean"]["recall"] == pytest.approx(verdict["models"][0]["clean"]["recall"])
    assert run.verdict["dataset"] == verdict["dataset"]
    assert fields(run.verdict) >= fields(verdict)
    assert run.examples[0].keys() >= json.loads(line).keys()


def test_replay_and_exclude(theirs):
    replay = "--replay", "earlier/examples.jsonl", "--check", "replay"
    run = theirs.pytest("robustness_tests", "--model", "hardened/cnn", *replay)
    assert (run.check("replayed attacks")["count"], run.check("replayed attacks")["value"]) == (54, 41 / 54)
    run = theirs.pytest("robustness_tests", "--exclude", "hardened/cnn", "--check", "clean")
    assert run.verdict["dataset"]["rows"] == 518


def test_serving(theirs):
    assert theirs.run(sys.executable, "serve.py").output.strip() == "[true, false]"


def test_trained_folder_in_the_cache_is_used_as_it_is(theirs):
    stored = theirs.root / "cache" / "models" / f"cnn-{digest(starter().fingerprint, {})[:16]}"
    shutil.copytree(theirs.root / "trained-cnn", stored)
    (stored / "mark").touch()  # which training again would not bring back
    stored.with_suffix(".sha256").write_text(digest_files(stored.iterdir()))
    run = theirs.pytest("robustness_tests", "--model", "cnn", "--check", "clean", LIMEGATE_CACHE_DIR="cache")
    assert run.model["clean"]["accuracy"] > 0.75
    assert [(folder / "mark").exists() for folder in stored.parent.glob("*/")] == [True]
