"""`limegate harden`: rounds of attacking the whole pipeline and training it on what got through."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from harness.cache import writing
from harness.data.dataset import Dataset
from harness.data.load import TRAINED_ON
from harness.errors import SettingsError
from harness.gate.bench import Bench, temporary_bench
from harness.gate.clean import measure_clean
from harness.hardening.flips import Row, adversarial_rows, training_recipes
from harness.hardening.tables import save_normaliser
from harness.hardening.tuning import tune
from harness.scoring.hardened import card
from harness.scoring.hardened.pipeline import Pipeline
from harness.scoring.load import load_hardened
from harness.scoring.rows import training_split
from harness.scoring.scorer import Scorer
from harness.scoring.specs import architectures, spec_of
from harness.scoring.trained import architecture
from harness.scoring.transformer import Transformer
from harness.settings import SERVING, Settings

REPEATS = 3  # of each adversarial row, in one round of training
LEAST_UNEDITED = 1000


def harden(settings: Settings, rounds: int, output: Path) -> Iterator[str]:
    """Yields what there is to report. The folder appears only once it is whole."""
    name = settings.only_model
    kind = spec_of(name, settings).partition(":")[0]
    if kind not in ("hf", *architectures()):
        raise SettingsError(f"limegate cannot train {name}. `limegate export` writes the rows to train it on.")
    if output.exists():
        raise SettingsError(f"{output} exists. Remove it, or name another folder with --output.")
    training, test = training_split(name, settings)
    with writing(output.parent):
        output.parent.mkdir(parents=True, exist_ok=True)
    with temporary_bench(settings) as source, tempfile.TemporaryDirectory(prefix=".", dir=output.parent) as scratch:
        yield _clean_line("Before", source, test)
        (folder := Path(scratch, "folder")).mkdir()
        rows: list[Row] = []
        described = _start(source, kind, training, folder)
        model = Pipeline(source.scorer.model, folder, described, source.scorer.settings)
        for turn in range(rounds):
            bench = _beside(source, model, f"round {turn + 1}")
            rows += (found := adversarial_rows(bench, training, turn))
            counts = ", ".join(f"{recipe} {count}" for recipe, count in Counter(row.recipe for row in found).items())
            yield f"Round {turn + 1} of {rounds} adds {len(found)} rows: {counts or 'nothing got through'}."
            (weights := Path(scratch, card.WEIGHTS)).mkdir()
            _train(source, model, described, training, rows, turn, weights)
            shutil.rmtree(folder / card.WEIGHTS, ignore_errors=True)
            weights.rename(folder / card.WEIGHTS)
            model = load_hardened(folder, source.scorer.settings, settings.device)
        yield _clean_line("After", _beside(source, model, "hardened"), test)
        for file in (folder / card.WEIGHTS).iterdir():  # safetensors lets only its owner read
            shutil.copymode(folder / card.FILE, file)
        folder.rename(output)


def _beside(source: Bench, model: Pipeline, stage: str) -> Bench:
    """With the source's settings and its judge."""
    bench = Bench(source.name, model, source.settings, source.scratch)
    bench.name, bench.rival = f"{source.name}, {stage}", source
    return bench


def _start(source: Bench, kind: str, training: Dataset, folder: Path) -> card.Card:
    """Writes all but the weights."""
    model, scorer = source.scorer.model, source.scorer
    described = card.Card(
        architecture=kind,
        source=source.name,
        origin=model.identity,
        labels=model.labels,
        harmful_labels=model.harmful_labels,
        serving=scorer.settings.model_dump(mode="json", include=set(SERVING), exclude_defaults=True),
        recipes=tuple(recipe.name for recipe in training_recipes(source.settings)),
    )
    with writing(folder):
        (folder / card.FILE).write_text(described.model_dump_json(indent=1))
        np.save(folder / TRAINED_ON, np.unique(training.families))
        save_normaliser(scorer.cleaned(list(training.rows.text)), list(training.harmful), folder)
    return described


def _train(
    source: Bench, model: Pipeline, described: card.Card, training: Dataset, rows: list[Row], turn: int, folder: Path
) -> None:
    """A transformer goes on from its weights, reminded of unedited rows. Others train again, which takes seconds."""
    settings, edited = source.settings, rows * REPEATS
    tunable = isinstance(model.inner, Transformer)
    unedited = training.draw(max(LEAST_UNEDITED, len(edited)) if tunable else len(training), settings.seed + turn)
    originals = [*unedited, *(row.original for row in edited)]
    texts = model.encode(source.scorer.cleaned([example.text for example in unedited] + [row.text for row in edited]))
    with writing(folder):
        if isinstance(model.inner, Transformer):
            # An edited row that the model cuts off may have lost its abuse.
            kept = [number < len(unedited) or not cut for number, cut in enumerate(Scorer(model.inner).cut(texts))]
            texts, originals = list(compress(texts, kept)), list(compress(originals, kept))
            scores = source.scorer.draft([example.text for example in originals])
            tune(f"{source.name}, round {turn + 1}: training", model.inner, texts, scores, settings.seed + turn, folder)
        else:
            table = pd.DataFrame({"text": texts, "label": [example.label for example in originals]})
            recipe = source.scorer.settings.training
            architecture(described.architecture).train(replace(training, rows=table), recipe, settings.device, folder)


def _clean_line(when: str, bench: Bench, test: Dataset) -> str:
    clean = measure_clean(bench, test)
    figures = (f"{figure.value or 0:.3f}" for figure in (clean.accuracy, clean.caught, clean.false_alarms))
    return "{}, on the test split: accuracy {}, recall {}, false-positive rate {}.".format(when, *figures)
