"""The paper's models, each in an evaluation of its own."""

from collections.abc import Iterator
from dataclasses import replace

from harness.data.dataset import Dataset
from harness.gate.evaluation import Evaluation
from harness.gate.plan import Plan
from harness.run.workspace import temporary_workspace
from harness.scoring.trained import trained_model
from harness.settings import Goal, Settings, Training
from harness.settings.configuration import Configuration

SEEDS = {"bert": (0,), "rf": (0, 1, 2), "cnn": (0, 1, 2), "lstm": (0, 1, 2)}
SETTINGS = Settings(
    goal=(Goal.ANY_LABEL,), recipe=("char-insert", "char-delete", "synonym", "paraphrase"), explainer="lime"
)


def evaluations(name: str, dataset: Dataset, balance: bool = False) -> Iterator[Evaluation]:
    """One for each training seed, all on the same test split."""
    _, test = dataset.split()
    # As in the paper, a repeated text counts each time.
    test = replace(test, rows=test.rows.assign(id=test.rows.index.astype(str)), draws_copies=True)
    for seed in SEEDS[name]:
        model = trained_model(name, dataset, Training(seed=seed, balance=balance), SETTINGS.device)
        with temporary_workspace(SETTINGS) as workspace:
            yield Evaluation(name, model, Plan(Configuration(SETTINGS, SETTINGS), workspace.recipes, test), workspace)
