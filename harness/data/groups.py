"""The parts of a dataset that are reported on their own."""

import re

from harness.data.dataset import Dataset
from harness.errors import DataError

MOST_GROUPS = 50
LABEL = "label "


def groups(dataset: Dataset) -> dict[str, Dataset]:
    """By each harmful label where there are several, and by each value of the group column."""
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
    return {name: dataset.where(mask) for name, mask in masks.items()}


def functionalities(dataset: Dataset) -> list[str]:
    """HateCheck's functional tests."""
    return list(dataset.rows.functionality.unique()) if "functionality" in dataset.rows else []
