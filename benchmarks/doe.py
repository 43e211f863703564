"""Mean DoE beside stock LIME's on more texts than the reference has time for: stock LIME gets our fast scorer."""

from benchmarks.reference import stock_lime
from benchmarks.speed import mean_doe
from benchmarks.workbench import bench_for, harmful_texts, header, row, run
from harness.gate.jobs import Explain


def main() -> None:
    header("Texts", "Stock LIME, 5,000 samples", "Ours")
    for dataset, count in (("davidson", 50), ("mhs", 12)):
        bench, examples = bench_for("bert", dataset), harmful_texts(dataset, count)
        stock = [stock_lime(bench.scorer.draft, example.text)[0] for example in examples]
        row(f"{count} {dataset}", mean_doe(stock), mean_doe(run(bench, Explain(seed=0), examples)))


if __name__ == "__main__":
    main()
