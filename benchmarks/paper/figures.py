"""Figures 4 to 7."""

from matplotlib.figure import Figure

from benchmarks.paper.claims import Trial, estimate
from harness.gate.findings import Unedited


def roc(cleans: dict[str, Unedited]) -> Figure:
    figure = Figure(figsize=(11, 3.1), layout="constrained")
    for axes, (name, clean) in zip(figure.subplots(1, len(cleans), sharey=True), cleans.items(), strict=True):
        for one in clean.classes:
            axes.plot(*zip(*one.roc, strict=True), label=f"{one.name}: {one.auc:.3f}")
        axes.set(title=name, xlabel="false-positive rate")
        axes.legend(title="AUC", loc="lower right", frameon=False)
    figure.axes[0].set_ylabel("recall")
    return figure


def explainability_and_robustness(trials: dict[str, Trial]) -> Figure:
    figure = Figure(figsize=(11, 3.1), layout="constrained")
    panels = {"DoE": "doe", "Worst-case Ar": "ar", "Resilience": "resilience"}
    for axes, (title, measure) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for name, trial in trials.items():
            value, lower, upper = estimate(getattr(trial, measure))
            axes.bar(name, value, yerr=[[value - lower], [upper - value]], capsize=4)
        axes.set_title(f"{title}, with its 95% interval")
    return figure
