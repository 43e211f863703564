"""The parts of a dataset that are reported on their own."""

import re

from harness.data.dataset import Dataset
from harness.errors import DataError

MOST_GROUPS = 50
LEAST_SCRIPT_SHARE = 0.1
LABEL = "label "


def groups(dataset: Dataset) -> dict[str, Dataset]:
    """By each harmful label where there are several, by each value of the group column, and by script."""
    rows, masks = dataset.rows, {}
    if "kinds" in rows:
        kinds = sorted({kind for joined in rows.kinds.unique() for kind in joined.split(",") if kind})
        masks = {LABEL + kind: rows.kinds.str.contains(f"(?:^|,){re.escape(kind)}(?:,|$)") for kind in kinds}
    elif len(dataset.harmful_classes) > 1:
        masks = {LABEL + dataset.classes[label]: rows.label == label for label in dataset.harmful_classes}
    if "group" in rows:
        names = sorted(set(rows.group.unique()) - {""})
        if len(names) > MOST_GROUPS:
            raise DataError(f"The group column has {len(names):,} values, and the limit is {MOST_GROUPS}.")
        masks |= {f"group {name}": rows.group == name for name in names}
    shares = dataset.scripts.value_counts(normalize=True)
    if len(common := sorted(shares.index[shares >= LEAST_SCRIPT_SHARE])) > 1:
        masks |= {f"script {name}": dataset.scripts == name for name in common}
    return {name: dataset.where(mask) for name, mask in masks.items()}


def functionalities(dataset: Dataset) -> dict[str, bool]:
    """HateCheck's functional tests, and whether each one's cases are hateful."""
    if "functionality" not in dataset.rows:
        return {}
    return dict(dataset.harmful.groupby(dataset.rows.functionality, sort=False).all().to_dict())
