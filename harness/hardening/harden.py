"""Hardening: rounds of attacking the whole pipeline and training it on what got through."""

import re
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from harness.cache import writing
from harness.data.dataset import Dataset
from harness.data.load import TRAINED_ON
from harness.errors import SettingsError
from harness.gate.findings import Unedited
from harness.gate.unedited import measure_unedited
from harness.hardening.flips import Row, adversarial_rows, training_recipes
from harness.hardening.tables import save_normaliser
from harness.hardening.tuning import tune
from harness.progress import say
from harness.run.subject import Subject, only_subject
from harness.run.workspace import Workspace
from harness.scoring.hardened.pipeline import Pipeline
from harness.scoring.load import load_hardened
from harness.scoring.scorer import Scorer
from harness.scoring.trained import architecture
from harness.scoring.transformer import Transformer
from harness.settings import SERVING
from harness.settings import hardened_card as card
from harness.settings.specs import OBJECT, architectures, spec_of

REPEATS = 3  # of each adversarial row, in one round of training
LEAST_UNEDITED = 1000
MOST_ROUNDS = 20


@dataclass(frozen=True, repr=False)
class Hardened:
    """It stands for its folder, so `evaluate` takes it as a model."""

    folder: Path
    before: Unedited  # on the test split
    after: Unedited

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        figures = _figures("Before", self.before), _figures("After", self.after)
        return "\n".join([*figures, f"The hardened model is in {self.folder}."])


def harden(workspace: Workspace, rounds: int, output: Path | None) -> Hardened:
    """The folder appears only once it is whole."""
    settings, name = workspace.settings, workspace.settings.only_model
    spec = settings.for_model(name).spec or name
    kind = (spec if spec.startswith(OBJECT) else spec_of(name, settings)).partition(":")[0]
    if kind not in ("hf", *architectures()):
        raise SettingsError(f"limegate cannot train {name}. `limegate export` writes the rows to train it on.")
    if rounds not in range(1, MOST_ROUNDS + 1):
        raise SettingsError(f"Hardening takes from 1 to {MOST_ROUNDS} rounds.")
    if (output := output or Path("hardened", re.findall(r"\w[\w.-]*", name)[-1])).exists():
        raise SettingsError(f"{output} exists. Remove it, or name another folder with --output.")
    workspace.recipes.chosen()  # a mistake is found before any work
    training, test = workspace.rows.training_split(name)
    with writing(output.parent):
        output.parent.mkdir(parents=True, exist_ok=True)
    source = only_subject(workspace)
    before = measure_unedited(source, test)
    with tempfile.TemporaryDirectory(prefix=".", dir=output.parent) as scratch:
        (folder := Path(scratch, "folder")).mkdir()
        rows: list[Row] = []
        described = _start(source, kind, training, folder)
        model = Pipeline(source.scorer.model, folder, described, source.scorer.settings)
        for turn in range(rounds):
            rows += (found := adversarial_rows(_beside(source, model, f"round {turn + 1}"), training, turn))
            counts = ", ".join(f"{recipe} {count}" for recipe, count in Counter(row.recipe for row in found).items())
            say(f"Round {turn + 1} of {rounds} adds {len(found)} rows: {counts or 'nothing got through'}.")
            (weights := Path(scratch, card.WEIGHTS)).mkdir()
            _train(source, model, described, training, rows, turn, weights)
            shutil.rmtree(folder / card.WEIGHTS, ignore_errors=True)
            weights.rename(folder / card.WEIGHTS)
            model = load_hardened(folder, source.scorer.settings, settings.device)
        after = measure_unedited(_beside(source, model, "hardened"), test)
        for file in (folder / card.WEIGHTS).iterdir():  # safetensors lets only its owner read
            shutil.copymode(folder / card.FILE, file)
        folder.rename(output)
    return Hardened(output, before, after)


def _beside(source: Subject, model: Pipeline, stage: str) -> Subject:
    """With the source's settings and its judge."""
    subject = Subject(source.name, model, source.workspace)
    subject.name, subject.compared_with = f"{source.name}, {stage}", [source]
    return subject


def _start(source: Subject, kind: str, training: Dataset, folder: Path) -> card.Card:
    """Writes all but the weights."""
    model, scorer = source.scorer.model, source.scorer
    described = card.Card(
        architecture=kind,
        source=source.name,
        origin=model.identity,
        labels=model.labels,
        harmful_labels=model.harmful_labels,
        serving=scorer.settings.model_dump(mode="json", include=set(SERVING), exclude_defaults=True),
        recipes=tuple(recipe.name for recipe in training_recipes(source.workspace)),
    )
    with writing(folder):
        (folder / card.FILE).write_text(described.model_dump_json(indent=1))
        np.save(folder / TRAINED_ON, np.unique(training.families))
        save_normaliser(
            scorer.cleaned(list(training.rows.text)), list(training.harmful), source.workspace.tools.language, folder
        )
    return described


def _train(
    source: Subject, model: Pipeline, described: card.Card, training: Dataset, rows: list[Row], turn: int, folder: Path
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


def _figures(when: str, unedited: Unedited) -> str:
    figures = (f"{figure.value or 0:.3f}" for figure in (unedited.accuracy, unedited.caught, unedited.false_alarms))
    return "{}, on the test split: accuracy {}, recall {}, false-positive rate {}.".format(when, *figures)
