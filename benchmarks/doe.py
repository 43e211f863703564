"""Mean DoE at the gate's sample counts, beside the same estimate at 1,500 samples a text."""

from statistics import fmean

from benchmarks.workbench import bench_for, harmful_texts, header, row, run
from harness.gate.jobs import Explain


def main() -> None:
    bench, examples = bench_for("bert", "davidson"), harmful_texts("davidson", 50)
    header("Samples", "Mean DoE")
    for samples in (None, 1500):
        explained = run(bench, Explain(0, samples), examples)
        row(samples or "default", f"{fmean(doe for one in explained if (doe := one.doe) is not None):.4f}")


if __name__ == "__main__":
    main()
