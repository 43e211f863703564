"""Adversarial training rows, for a team that trains elsewhere."""

import json
from pathlib import Path

from harness.cache import write_atomically
from harness.errors import SettingsError
from harness.hardening.flips import adversarial_rows
from harness.run.subject import only_subject
from harness.run.workspace import Workspace


def export(workspace: Workspace, file: Path) -> int:
    """Returns the number of edited rows. Their originals are there too, so that --exclude keeps them from the gate."""
    if file.suffix != ".jsonl":
        raise SettingsError(f"The name of {file} must end in .jsonl.")
    if file.exists():
        raise SettingsError(f"{file} exists. Remove it, or name another file.")
    workspace.recipes.chosen()  # a mistake is found before any work
    training, _ = workspace.rows.training_split(workspace.settings.only_model)
    rows = adversarial_rows(only_subject(workspace), training)
    lines = [(example.text, example, None) for example in dict.fromkeys(row.original for row in rows)]
    records = [
        {"text": text, "label": training.classes[example.label], "harmful": example.harmful, "recipe": recipe}
        for text, example, recipe in [*lines, *((row.text, row.original, row.recipe) for row in rows)]
    ]
    write_atomically(file, "".join(json.dumps(record) + "\n" for record in records).encode())
    return len(rows)
