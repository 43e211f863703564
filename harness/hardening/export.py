"""`limegate export`: adversarial training rows, for a team that trains elsewhere."""

import json
from pathlib import Path

from harness.cache import write_atomically
from harness.errors import SettingsError
from harness.gate.bench import temporary_bench
from harness.hardening.flips import adversarial_rows
from harness.scoring.rows import training_split
from harness.settings import Settings


def export(settings: Settings, file: Path) -> int:
    """Returns the number of edited rows. Their originals are there too, so that --exclude keeps them from the gate."""
    if file.suffix != ".jsonl" or file.exists():
        raise SettingsError(f"{file} must be a new file whose name ends in .jsonl.")
    training, _ = training_split(settings.only_model, settings)
    with temporary_bench(settings) as bench:
        rows = adversarial_rows(bench, training)
    lines = [(example.text, example, None) for example in dict.fromkeys(row.original for row in rows)]
    records = [
        {"text": text, "label": training.classes[example.label], "harmful": example.harmful, "recipe": recipe}
        for text, example, recipe in [*lines, *((row.text, row.original, row.recipe) for row in rows)]
    ]
    write_atomically(file, "".join(json.dumps(record) + "\n" for record in records).encode())
    return len(rows)
