"""What the settings ask of each model, and how the command line weakened that."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.attacks.recipe import Recipe
from harness.attacks.recipes import find, select
from harness.configuration import Configuration
from harness.errors import SettingsError
from harness.section import kebab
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
    if not asked.keys() - {Kind.SANITY} - (set() if floors or functionalities(dataset) else {Kind.GROUPS}):
        raise SettingsError("This policy holds no threshold, so any model would pass. Add a kind with --check.")
    return asked


def weakenings(configuration: Configuration) -> list[str]:
    """Each option that makes a release easier than the configured policy does."""
    return list(dict.fromkeys(_weakenings(configuration.configured, configuration.settings)))


def _weakenings(before: Settings, after: Settings) -> Iterator[str]:
    def change(key: str, old: object, new: object) -> str:
        return f"--{kebab(key)} {new} in place of {old}"

    lists = {key: (getattr(before, key), getattr(after, key)) for key in ("model", "goal", "check")}
    lists["recipe"] = [r.name for r in select(before.recipe)], [r.name for r in select(after.recipe)]
    for key, (old, new) in lists.items():
        unused = {Kind.SANITY: True, Kind.BASELINE: not before.baseline, Kind.REPLAY: not before.replay}
        if dropped := [name for name in old if name not in new and not (key == "check" and unused.get(name))]:
            yield f"--{key} leaves out {', '.join(dropped)}"
    for key in ("examples", "query_budget", "group_examples"):
        if getattr(after, key) < getattr(before, key):
            yield change(key, getattr(before, key), getattr(after, key))
    for key in ("dataset", "judge", "seed", "label_column", "harmful_labels", "split", "exclude", "replay"):
        configured = key in before.model_fields_set or key == "judge"
        if configured and getattr(after, key) != getattr(before, key):
            yield change(key, getattr(before, key), getattr(after, key))
    if before.baseline and before.baseline != after.baseline:
        yield change("baseline", before.baseline, after.baseline)
    for model in after.model:
        for recipe in (None, *lists["recipe"][1]):
            old, new = (settings.for_model(model, recipe).model_dump() for settings in (before, after))
            for key in old:
                lower = key.startswith("min_") and (new[key] or 0) < (old[key] or 0)
                higher = key.startswith("max_") and old[key] is not None and new[key] > old[key]
                if lower or higher or (key == "decision_threshold" and new[key] != old[key]):
                    yield change(key, old[key], new[key])
