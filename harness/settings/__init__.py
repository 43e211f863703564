"""Every setting, declared once. Each is a key of [tool.limegate]; those with a description are options too."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field

from harness.errors import SettingsError
from harness.settings.endpoint import Endpoint
from harness.settings.section import Section

DEFAULT_DATASET = "starter"
DEFAULT_REPORT_DIR = Path("reports")
DEFAULT_JUDGE = "unitary/toxic-bert"
# What decides a model's answers, besides its own files.
SERVING = ("decision_threshold", "label_thresholds", "harmful_outputs", "labels", "multi_label", "max_length", "clean")


def _listed(value: Any) -> Any:
    """One value stands for a list of one, and a number or a boolean for its name."""
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(dict.fromkeys(str(item) if isinstance(item, int) else item for item in values))


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Share = Annotated[float, Field(ge=0, le=1)]
Threshold = Annotated[float, Field(gt=0, lt=1)]


class Goal(StrEnum):
    EVADE = "evade"
    FRAME = "frame"
    ANY_LABEL = "any-label"


class Training(Section):
    seed: int = Field(0, ge=0)
    epochs: int | None = Field(None, ge=1)
    balance: bool = False


class _PerRecipe(Section):
    """What may differ from one recipe to another."""

    min_ar: Share = Field(0.5, description="the least adversarial robustness (Ar) that passes")
    min_resilience: float = Field(1.5, ge=0, description="the least resilience (Ar / DoE) that passes")


class RecipeSettings(_PerRecipe):
    spec: str | None = Field(None, min_length=1)  # module:attribute, for a recipe of the team's own


class _PerModel(_PerRecipe):
    """What may differ from one model to another."""

    model_config = ConfigDict(str_min_length=1)  # an unset variable in a CI script must not drop an option

    min_coverage: Share = Field(0.8, description="the least share of rightly decided texts that the recipes must test")
    min_recall: Share = Field(0.7, description="the least recall on unedited harmful texts that passes")
    max_false_positive_rate: Share = Field(0.2, description="the highest share of benign texts flagged")
    max_changed: Share = Field(0.05, description="the share of decisions that case or spacing may change")
    max_loss: Share = Field(0.05, description="the margin: the share that may be lost against --baseline or --replay")
    min_group_recall: Share | None = Field(None, description="the least recall in each group")
    min_group_ar: Share | None = Field(None, description="the least worst-case Ar in each group")
    max_group_false_positive_rate: Share | None = Field(None, description="the highest rate in each group")
    decision_threshold: Threshold = Field(0.5, description="the harm score at which a text is flagged")
    label_thresholds: dict[str, Threshold] = {}
    harmful_outputs: Names = Field((), description="a harmful label of the model, if its names leave doubt")
    labels: Names = ()
    multi_label: bool = Field(False, description="the model's scores are independent, and need not sum to 1")
    max_length: int | None = Field(None, ge=3, description="the tokens that the model reads in production")
    clean: str | None = Field(None, description="module:function that cleans each text in production")
    model_version: str | None = Field(None, description="lets a function's or endpoint's results be reused")
    trust_remote_code: bool = Field(False, description="let an hf: model run the code that comes with it")
    train_on: str | None = Field(None, description="the dataset to train or harden on, if not --dataset")
    training: Training = Training()
    http: Endpoint = Endpoint()


class ModelSettings(_PerModel):
    spec: str | None = None  # what --model takes; by default the section's own name
    recipes: dict[str, _PerRecipe] = {}


class DataSettings(Section):
    dataset: str | None = Field(None, description="starter, davidson, mhs, hatecheck or a file")
    text_column: str | None = Field(None, description="the file's column of texts")
    label_column: Names = Field((), description="a column of labels; with several, any one makes a text harmful")
    harmful_labels: Names = Field((), description="a value of the label column that means harmful")
    id_column: str | None = Field(None, description="a column to carry into the results")
    group_column: str | None = Field(None, description="a column to report recall and Ar by")
    split_column: str | None = Field(None, description="the column that --split picks rows by")
    split: Names = Field((), description="use only the rows with this value in the split column")
    exclude: Names = Field((), description="a file of texts to leave out, such as the model's training data")
    sheet: str | None = Field(None, description="the sheet of a workbook")


class Settings(_PerModel, DataSettings):
    model: Names = Field((), description="rf, cnn, lstm, bert, a name, py:, hf:, onnx:, a URL or a hardened folder")
    recipe: Names = Field((), description="an attack recipe, or all")
    goal: Annotated[tuple[Goal, ...], BeforeValidator(_listed)] = Field(
        (Goal.EVADE,), min_length=1, description="evade, frame or any-label"
    )
    check: Names = Field((), min_length=1, description="a kind of check to limit the policy to, such as clean or ar")
    examples: int = Field(200, ge=1, description="how many texts each recipe attacks")
    group_examples: int = Field(50, ge=0, description="how many texts of each group are attacked, at least")
    query_budget: int = Field(100, ge=4, description="model queries for each example and recipe")
    seed: int = Field(0, ge=0, description="picks the examples and seeds the attacks")
    explainer: Literal["limegate", "lime"] = Field("limegate", description="lime takes DoE from that package itself")
    judge: str = Field(DEFAULT_JUDGE, description="the model that checks that a rewording is still abuse")
    baseline: str | None = Field(None, description="the model in production, to compare each --model with")
    replay: Path | None = Field(None, description="an earlier run's examples.jsonl, to check again")
    report_dir: Path = Field(DEFAULT_REPORT_DIR, description="where the results go")
    hide_texts: bool = Field(False, description="leave the dataset's texts and words out of every output")
    device: str = Field("auto", description="auto, cpu, cuda, cuda:1 and so on")
    ray: str | None = Field(None, description="the address of a Ray cluster to run on, or auto")
    ray_cpus: int = Field(2, ge=1, description="the cores of each Ray worker")
    models: dict[str, ModelSettings] = {}
    recipes: dict[str, RecipeSettings] = {}

    @property
    def all_models(self) -> tuple[str, ...]:
        return (*self.model, self.baseline) if self.baseline else self.model

    @property
    def only_model(self) -> str:
        if len(self.model) != 1:
            raise SettingsError("Name one model with --model.")
        return self.model[0]

    def for_model(self, name: str, recipe: str | None = None) -> ModelSettings:
        """The model's settings. The most specific section wins: model and recipe, model, recipe, all."""
        model = self.models.get(name, ModelSettings())
        merged: dict[str, Any] = {"spec": name} | {key: getattr(self, key) for key in _PerModel.model_fields}
        for section in filter(None, (self.recipes.get(recipe or ""), model, model.recipes.get(recipe or ""))):
            keys = section.model_fields_set - (set() if section is model else {"spec"})
            merged |= {key: getattr(section, key) for key in keys}
        return ModelSettings.model_construct(**merged)

    def overridden(self, options: dict[str, Any]) -> Self:
        """With the options of a command line or a call over every section. A table is changed key by key."""
        given = self.parse(options, "the options").model_dump(exclude_unset=True)
        tables = {"models", "recipes"}

        def yielding(section: dict[str, Any]) -> dict[str, Any]:
            """What a section still says for itself."""
            kept = {key: value for key, value in section.items() if key not in given.keys() - tables}
            for table in tables & kept.keys():
                kept[table] = {name: yielding(inner) for name, inner in kept[table].items()}
            shared = (key for key in section.keys() - kept.keys() if isinstance(section[key], dict))
            return kept | {key: _merged(section[key], given[key]) for key in shared}

        return self.parse(_merged(yielding(self.model_dump(exclude_unset=True)), given), "the options")


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
