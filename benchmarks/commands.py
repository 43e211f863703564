"""The time and peak memory of whole commands, on a cache that holds trained models and no results."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.workbench import TOXIC_BERT, header, row, timed
from harness.cache import cache_dir

HEADER = "Command", "Seconds", "Peak GiB", "Exit code"
GATE = "pytest robustness_tests --tb=no --report-dir {folder}/reports"
CHEAP = f"{GATE} --model rf --train-on mhs --dataset davidson --recipe char-delete --check ar --check resilience"
PARTS = {
    "start": [
        "limegate --help",
        "limegate explain --model rf nonsense",
        "limegate explain --model bert nonsense",
    ],
    "gate": [
        f"{GATE} --model bert --dataset davidson",
        f"{GATE} --model bert --dataset davidson --min-ar 0.6",
        "limegate report --report-dir {folder}/reports",
        f"{GATE} --model cnn --dataset davidson",
    ],
    "scale": [f"{CHEAP} --examples 2000", f"{CHEAP} --examples 20000 --seed 1"],
    "large": [f"{GATE} --model {TOXIC_BERT} --dataset mhs --examples 50"],
}


def measure(command: str, **environment: str) -> None:
    program, *arguments = command.split()
    process = subprocess.Popen(
        [Path(sys.executable).with_name(program), *arguments], env=os.environ | environment, stdout=sys.stderr
    )
    seconds, (_, status, usage) = timed(os.wait4, process.pid, 0)
    shown = re.sub(r" --tb=no| --report-dir \S+", "", command)
    row(f"`{shown}`", f"{seconds:.1f}", f"{usage.ru_maxrss / 2**20:.2f}", os.waitstatus_to_exitcode(status))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", nargs="+", choices=PARTS, default=PARTS)
    header(*HEADER)
    for part in parser.parse_args().part:
        with tempfile.TemporaryDirectory() as folder:
            for kept in ("models", "datasets"):
                (cache_dir() / kept).mkdir(parents=True, exist_ok=True)
                Path(folder, kept).symlink_to(cache_dir() / kept)
            for command in PARTS[part]:
                measure(command.format(folder=folder), LIMEGATE_CACHE_DIR=folder)


if __name__ == "__main__":
    main()
