"""Long and repetitive texts cost in proportion to their length."""

import subprocess
import sys
import tracemalloc

import pytest
from engine import subject_of

from harness.data.dataset import Example
from harness.run import jobs

READERS = """
from harness.scoring.hardened.normaliser import Normaliser
from harness.text import words
normalise = Normaliser({"window": 200, "shares": {}, "telling": [], "ordinary": [], "look_alikes": {}})
"""


@pytest.mark.parametrize(
    "claim", ["len(words('🇳🇮' * 300_000)) == 300_000", "normalise('awww.' * 600_000) == 'awww.' * 600_000"]
)
def test_long_run_of_one_thing_does_not_hang(claim):
    """In linear time this takes a second, and in quadratic time a quarter of an hour."""
    assert subprocess.run([sys.executable, "-c", f"{READERS}assert {claim}"], timeout=60).returncode == 0


@pytest.mark.parametrize("job", [jobs.ExplainJob(0), jobs.AttackJob("padding", 200, 0)])
def test_shard_of_long_texts_is_not_held_all_at_once(tmp_path, monkeypatch, job):
    monkeypatch.setattr(jobs, "MOST_CHARACTERS", 2_000_000, raising=False)
    examples = [Example(" ".join(f"{'long' * 20}{n}x{m}" for m in range(100)), 1, True) for n in range(30)]
    subject = subject_of(lambda texts: [0.9] * len(texts), tmp_path)
    tracemalloc.start()
    results = jobs.run_shard(subject, job, examples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not jobs.errors(results)
    assert peak < 10_000_000
