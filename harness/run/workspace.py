"""What the models of one run share: its data, recipes, language models, judge and scratch folder."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

from harness.attacks.catalogue import Catalogue
from harness.attacks.edits.tools import Tools
from harness.attacks.judging.judge import EntailmentJudge, ToxicityJudge
from harness.attacks.recipe import Recipe
from harness.cache import Store, digest
from harness.languages.english import ENGLISH
from harness.run.ledger import Ledger
from harness.scoring.load import load_model
from harness.scoring.model import Model
from harness.scoring.rows import Rows
from harness.scoring.scorer import Scorer
from harness.settings import SERVING, Settings
from harness.settings.specs import architectures, is_url, public_name


@dataclass(frozen=True)
class Given:
    """What a caller passed as objects, by the names that stand for them in the settings."""

    models: dict[str, Model] = field(default_factory=dict)  # by spec
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    recipes: list[Recipe] = field(default_factory=list)


class Workspace:
    def __init__(self, settings: Settings, folder: Path, given: Given | None = None) -> None:
        """Each of the run's processes has a workspace, and they meet in `folder`."""
        self.settings, self.folder, self.given = settings, folder, given or Given()
        self.scratch = Store(folder / "shards")
        self.rows = Rows(settings, self.given.frames)
        self.tools = Tools(ENGLISH, settings.device)
        self.at_the_end = ExitStack()

    @cached_property
    def recipes(self) -> Catalogue:
        return Catalogue(self.settings, self.given.recipes)

    def ledger(self, model: str) -> Ledger:
        return Ledger(self.scratch, model)

    def is_halted(self, model: str) -> bool:
        """Whether a fault of its set-up, or of its baseline's, has stopped a model's run."""
        return any(self.ledger(name).read().halted for name in filter(None, (model, self.settings.baseline)))

    def load(self, name: str) -> Model:
        return load_model(name, self.settings, self.rows, self.given.models)

    @cached_property
    def judge(self) -> ToxicityJudge:
        """The one that the settings name. The run's models share its weights and its opinions."""
        name, models = self.settings.judge, self.settings.models
        spec = name if name in models or name in architectures() or ":" in name else f"hf:{name}"
        # The judge keeps its own threshold and labels: settings for all models under test do not reach it.
        own = Settings(device=self.settings.device, dataset=self.settings.dataset, models=models)
        model = load_model(spec, own, Rows(own, self.given.frames), self.given.models)
        return ToxicityJudge(public_name(name), Scorer(model, own.for_model(spec)), identity(spec, model, own))

    @cached_property
    def entailment_judge(self) -> EntailmentJudge:
        return EntailmentJudge(self.tools.entailer, self.tools.phrasing)


@contextmanager
def temporary_workspace(settings: Settings, given: Given | None = None) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="limegate-") as folder:
        workspace = Workspace(settings, Path(folder), given)
        with workspace.at_the_end:
            yield workspace


def identity(name: str, model: Model, settings: Settings) -> str | None:
    """A hash of all that decides the model's answers. Code and endpoints have one only if the user versions them."""
    own = settings.for_model(name)
    if not own.model_version and (own.clean or not model.identity):
        return None
    spec = own.spec or name
    # A version speaks for one project's code or one address, and many may call theirs "1".
    where = (public_name(spec), urlsplit(spec).query if is_url(spec) else "", str(Path.cwd()))
    source = model.identity, where if own.model_version else None
    serving = own.model_dump(mode="json", include={*SERVING, "http", "model_version"})
    return digest(source, serving, model.arithmetic)
