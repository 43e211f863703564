"""The report's charts, as PNG on white: readable in both of Allure's themes, and free of scripts."""

import io
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure as Canvas

from harness.attacks.search.result import Outcome
from harness.gate.estimate import Estimate
from harness.gate.findings import Unedited
from harness.gate.robustness import Attack
from harness.report.escaping import visible

Row = tuple[str, Estimate, float | None]  # a name, a figure and its threshold


def _label(name: str) -> str:
    """A user's name is no formula."""
    return visible(name)[:40].replace("$", r"\$")


def _png(canvas: Canvas) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a name may be in a script that the font lacks
        canvas.savefig(picture, format="png", dpi=110)
    return picture.getvalue()


def intervals(title: str, series: Mapping[str, Sequence[Row]]) -> bytes:
    """Shares with their intervals against their thresholds. Several series stand side by side."""
    names = list(dict.fromkeys(name for rows in series.values() for name, _, _ in rows))
    canvas = Canvas(figsize=(8, 1.2 + len(names) * (0.18 + 0.14 * len(series))), layout="constrained")
    axes = canvas.subplots()
    for number, (label, rows) in enumerate(series.items()):
        shift = (number - (len(series) - 1) / 2) * 0.7 / len(series)
        axes.plot([], [], "o", color=f"C{number}", label=_label(label))
        for name, estimate, threshold in rows:
            y = names.index(name) + shift
            if estimate.value is not None and estimate.interval:
                axes.plot(estimate.interval, (y, y), color=f"C{number}", linewidth=2)
                axes.plot(estimate.value, y, "o", color=f"C{number}")
            if threshold is not None:
                axes.vlines(threshold, y - 0.5 / len(series), y + 0.5 / len(series), color="crimson")
    if any(threshold is not None for rows in series.values() for *_, threshold in rows):
        axes.plot([], [], color="crimson", label="threshold")
    axes.set(title=title, xlim=(-0.02, 1.02), ylim=(len(names) - 0.5, -0.5))
    axes.set_yticks(range(len(names)), [_label(name) for name in names])
    axes.grid(axis="x", alpha=0.3)
    canvas.legend(loc="outside lower center", ncols=4, frameon=False)
    return _png(canvas)


def survivors(attacks: Sequence[Attack], budget: int) -> bytes:
    canvas = Canvas(figsize=(8, 3.6), layout="constrained")
    axes, spent = canvas.subplots(), np.arange(budget + 1)
    for number, attack in enumerate(attacks):
        if attacked := attack.ar.estimate.count:
            fell = np.sort([result.queries for result in attack.results if result.outcome is Outcome.FLIPPED])
            standing = 1 - np.searchsorted(fell, spent, side="right") / attacked
            axes.step(spent, standing, "-" if number < 10 else "--", where="post", label=_label(attack.recipe))
    axes.set(title="Survivors against queries spent", xlabel="queries for each example", ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    if axes.lines:
        canvas.legend(loc="outside right upper", frameon=False)
    return _png(canvas)


def roc_and_confusion(unedited: Unedited) -> bytes:
    canvas = Canvas(figsize=(8, 3.6), layout="constrained")
    roc, matrix = canvas.subplots(1, 2)
    for figures in [unedited.harmful, *(unedited.classes if len(unedited.classes) > 2 else [])]:
        if figures.roc:
            roc.plot(*zip(*figures.roc, strict=True), label=f"{_label(figures.name)}: AUC {figures.auc:.3f}")
            roc.legend(loc="lower right", frameon=False)
    roc.set(title="ROC", xlabel="false-positive rate", ylabel="recall", xlim=(-0.02, 1), ylim=(0, 1.02))
    counts = np.array(unedited.confusion)
    matrix.imshow(counts / counts.sum(axis=1, keepdims=True).clip(min=1), cmap="Blues", vmin=0, vmax=1.6, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        matrix.text(column, row, str(count), ha="center", va="center")
    matrix.set_title("Decisions")
    matrix.set_xticks([0, 1], ["allowed", "flagged"])
    matrix.set_yticks(range(len(counts)), [_label(figures.name) for figures in unedited.classes])
    return _png(canvas)
