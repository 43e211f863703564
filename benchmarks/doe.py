"""Mean DoE beside stock LIME's on more texts than the reference has time for: stock LIME gets our fast scorer."""

from benchmarks.reference import stock_lime
from benchmarks.speed import mean_doe
from benchmarks.workbench import harmful_texts, header, needs_the_extra, row, run, subject_for
from harness.run.jobs import ExplainJob


def main() -> None:
    needs_the_extra()
    header("Texts", "Stock LIME, 5,000 samples", "Ours")
    for dataset, count in (("davidson", 50), ("mhs", 12)):
        subject, examples = subject_for("bert", dataset), harmful_texts(dataset, count)
        stock = [stock_lime(subject.scorer.draft, example.text)[0] for example in examples]
        row(f"{count} {dataset}", mean_doe(stock), mean_doe(run(subject, ExplainJob(seed=0), examples)))


if __name__ == "__main__":
    main()
