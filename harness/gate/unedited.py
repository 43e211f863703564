"""How the model does on texts that nobody has edited."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from harness.data.dataset import Dataset, Example
from harness.gate.estimate import share
from harness.gate.figure import Figure, more_texts
from harness.gate.findings import ClassFigures, Unedited
from harness.run.jobs import Error, Scored, ScoreJob, errors
from harness.run.shards import fill
from harness.run.subject import Subject
from harness.scoring.model import Flags, Floats

ROWS_PER_CLASS = 2000
RECALL, FALSE_POSITIVES = "Clean recall", "False-positive rate"


def unedited_scores(subject: Subject, dataset: Dataset) -> dict[Example, Scored | Error]:
    classes = [dataset.where(dataset.rows.label == label) for label in range(len(dataset.classes))]
    examples = [example for rows in classes for example in rows.draw(ROWS_PER_CLASS, subject.settings.seed)]
    return dict(zip(examples, fill(subject, ScoreJob(), examples), strict=True))


def unit_of(harmful: bool) -> str:
    return "harmful texts" if harmful else "benign texts"


def more_unedited_texts(drawn: Iterable[Example], harmful: bool) -> str:
    sizes = Counter(example.label for example in drawn if example.harmful == harmful)
    return more_texts(all_used=max(sizes.values(), default=0) < ROWS_PER_CLASS)


def measure_unedited(subject: Subject, dataset: Dataset) -> Unedited:
    found = unedited_scores(subject, dataset)
    rule, results = subject.scorer.rule, list(found.values())
    scored = [pair for pair in found.items() if isinstance(pair[1], Scored)]
    good = [result for result in results if isinstance(result, Scored)]
    probabilities = np.array([result.probabilities for result in good]).reshape(len(good), len(rule.labels))
    labels = np.array([example.label for example, _ in scored], dtype=int)
    harmful, flagged = np.isin(labels, dataset.harmful_classes), rule.flagged(probabilities)
    in_dataset, in_sample = dataset.rows.label.value_counts(), Counter(labels.tolist())
    weights = np.array([in_dataset[label] / in_sample[label] for label in labels.tolist()])
    columns = rule.columns_of(dataset.classes, dataset.harmful_classes) if len(dataset.classes) > 2 else None

    def one_class(label: int, name: str) -> ClassFigures:
        if columns:
            predicted = probabilities[:, columns].argmax(axis=1) == label
            return _figures(name, labels == label, predicted, probabilities[:, columns[label]], weights)
        # The model only says harmful or not, so the class is held against the classes of the other side.
        side = label in dataset.harmful_classes
        rows, scores = (labels == label) | (harmful != side), rule.harm(probabilities) * (1 if side else -1)
        return _figures(name, labels[rows] == label, flagged[rows] == side, scores[rows], weights[rows])

    def flagged_share(title: str, side: bool) -> Figure:
        estimate, unit = share(flagged[harmful == side], weights[harmful == side]), unit_of(side)
        return Figure(subject.name, title, estimate, unit, more_unedited_texts(found, side), errors(results))

    return Unedited(
        subject.name,
        accuracy=share(flagged == harmful, weights),
        recall=flagged_share(RECALL, True),
        false_positive_rate=flagged_share(FALSE_POSITIVES, False),
        harmful=_figures("harmful", harmful, flagged, rule.harm(probabilities), weights),
        classes=[one_class(label, name) for label, name in enumerate(dataset.classes)],
        class_accuracy=share(probabilities[:, columns].argmax(axis=1) == labels, weights).value if columns else None,
        confusion=[
            np.bincount(flagged[labels == label], minlength=2).tolist() for label in range(len(dataset.classes))
        ],
        cut=sum(result.cut for result in good),
        errors=errors(results),
    )


def _figures(name: str, actual: Flags, predicted: Flags, scores: Floats, weights: Floats) -> ClassFigures:
    from sklearn.metrics import auc, roc_curve

    precision = share(actual[predicted], weights[predicted]).value
    recall = share(predicted[actual], weights[actual]).value
    f1 = None if recall is None else 2 * precision * recall / (precision + recall) if precision and recall else 0.0
    if actual.all() or not actual.any():
        return ClassFigures(name, int(actual.sum()), precision, recall, f1, None, [])
    false, true, _ = roc_curve(actual, scores, sample_weight=weights)
    points = list(zip(false.tolist(), true.tolist(), strict=True))
    return ClassFigures(name, int(actual.sum()), precision, recall, f1, float(auc(false, true)), points)
