"""Reproduces the paper. Models and shards are stored as they finish, so a stopped run goes on where it was."""

import argparse
from pathlib import Path

from benchmarks.paper import claims, figures, tables
from benchmarks.workbench import needs_the_extra


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--charts", type=Path, default=Path("docs"), help="the folder for the charts")
    folder = parser.parse_args().charts
    needs_the_extra()
    figures.roc(tables.tweets()).savefig(folder / "paper-roc.png", dpi=100)
    tables.comments()
    trials = claims.trials()
    claims.report(trials)
    figures.explainability_and_robustness(trials).savefig(folder / "paper-resilience.png", dpi=100)


main()
