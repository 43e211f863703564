"""What the settings ask of each model: the checks, by title."""

from typing import TYPE_CHECKING

from harness.attacks.recipe import Recipe
from harness.attacks.recipes import find, select
from harness.errors import SettingsError
from harness.settings import Goal, Kind, Settings

if TYPE_CHECKING:
    from harness.data.dataset import Dataset

SANITY = "Sanity"
RECALL = "Clean recall"
FALSE_POSITIVES = "False-positive rate"
LETTER_CASE = "Share of decisions changed by letter case"
WHITE_SPACE = "Share of decisions changed by white space"
NORMAL_FORMS = "Share of decisions changed by Unicode normal forms"
BATCHING = "Scores do not depend on the batch"
UNICODE = "No input crashes the model"
BASELINE_BENIGN = "Gain over the baseline on benign texts"
REPLAYED_AR = "Ar under the replayed attacks"
REPLAYED_WRONG = "Share of replayed texts newly misclassified"

ATTACKING = {Kind.AR, Kind.RESILIENCE, Kind.WORST_CASE, Kind.GROUPS, Kind.BASELINE}


def _for(goal: Goal) -> str:
    return "" if goal is Goal.EVADE else f" ({goal})"


def ar_title(goal: Goal, recipe: str) -> str:
    return f"Ar under {recipe}{_for(goal)}"


def resilience_title(goal: Goal, recipe: str) -> str:
    return f"Resilience under {recipe}{_for(goal)}"


def worst_case_title(goal: Goal) -> str:
    return f"Worst-case Ar{_for(goal)}"


def baseline_title(goal: Goal, recipe: str) -> str:
    return f"Gain over the baseline under {recipe}{_for(goal)}"


def group_title(name: str) -> str:
    return f"Figures for {name}"


def functionality_title(name: str) -> str:
    return f"Share flagged in HateCheck's {name}"


def recipes_for(goal: Goal, settings: Settings) -> list[Recipe]:
    return [recipe for recipe in select(settings.recipe) if goal in recipe.goals]


def attacks(settings: Settings) -> list[tuple[Goal, str]]:
    return [(goal, recipe.name) for goal in settings.goal for recipe in recipes_for(goal, settings)]


def validate(settings: Settings) -> None:
    """Refuses a policy that names an unknown recipe or contradicts itself."""
    for sections in (settings.recipes, *(model.recipes for model in settings.models.values())):
        for name in sections:
            find(name)
    for goal in settings.goal:
        if not recipes_for(goal, settings):
            raise SettingsError(f"None of these recipes serves the goal {goal}. Add one with --recipe.")
    for kind, given in ((Kind.BASELINE, settings.baseline), (Kind.REPLAY, settings.replay)):
        if "check" in settings.model_fields_set and (kind in settings.check) != bool(given):
            raise SettingsError(
                f"The policy lists its checks, so it needs both --check {kind} and --{kind}, or neither."
            )
    if settings.replay and settings.replay.resolve() == (settings.report_dir / "examples.jsonl").resolve():
        raise SettingsError("This run would replace the file that it replays. Copy it, or use another --report-dir.")


def required(settings: Settings, dataset: "Dataset") -> dict[Kind, list[str]]:
    """The titles of the checks that a model must pass. One that never reports leaves the verdict incomplete."""
    from harness.data.groups import functionalities, groups

    compared = [*(baseline_title(*attack) for attack in attacks(settings)), BASELINE_BENIGN]
    titles = {
        Kind.SANITY: [SANITY],
        Kind.CLEAN: [RECALL, FALSE_POSITIVES],
        Kind.AR: [ar_title(*attack) for attack in attacks(settings)],
        Kind.RESILIENCE: [resilience_title(*attack) for attack in attacks(settings)],
        Kind.WORST_CASE: [worst_case_title(goal) for goal in settings.goal],
        Kind.INVARIANCE: [LETTER_CASE, WHITE_SPACE, NORMAL_FORMS, BATCHING, UNICODE],
        Kind.GROUPS: [*map(group_title, groups(dataset)), *map(functionality_title, functionalities(dataset))],
        Kind.BASELINE: compared if settings.baseline else [],
        Kind.REPLAY: [REPLAYED_AR, REPLAYED_WRONG] if settings.replay else [],
    }
    asked = {kind: listed for kind, listed in titles.items() if listed and kind in (Kind.SANITY, *settings.check)}
    floors = any(
        "_group_" in key and value is not None for model in settings.model for key, value in settings.for_model(model)
    )
    if floors and not groups(dataset):
        raise SettingsError("The policy has floors for groups, but the data has none. Name a --group-column.")
    # A low DoE raises resilience however weak the model is.
    toothless = {Kind.SANITY, Kind.RESILIENCE} | (set() if floors or functionalities(dataset) else {Kind.GROUPS})
    if asked.keys() <= toothless:
        raise SettingsError("Under this policy almost any model would pass. Add a kind with --check, such as ar.")
    return asked
