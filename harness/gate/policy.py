"""What the settings ask of each model: the checks, by title, and the bar that each must clear."""

from typing import TYPE_CHECKING

from harness.attacks.recipe import Recipe
from harness.attacks.recipes import find, select
from harness.errors import SettingsError
from harness.gate.checks import Bar
from harness.settings import Goal, Kind, ModelSettings, Settings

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
GAIN = "Gain over the baseline "
BASELINE_UNEDITED = {True: f"{GAIN}on unedited harmful texts", False: f"{GAIN}on benign texts"}
REPLAYED_AR = "Ar under the replayed attacks"
REPLAYED_WRONG = "Share of replayed texts newly misclassified"

ATTACKING = {Kind.AR, Kind.RESILIENCE, Kind.WORST_CASE, Kind.COVERAGE, Kind.GROUPS, Kind.BASELINE}

Required = dict[Kind, dict[str, Bar | None]]


def _for(goal: Goal) -> str:
    return "" if goal is Goal.EVADE else f" ({goal})"


def ar_title(goal: Goal, recipe: str) -> str:
    return f"Ar under {recipe}{_for(goal)}"


def resilience_title(goal: Goal, recipe: str) -> str:
    return f"Resilience under {recipe}{_for(goal)}"


def worst_case_title(goal: Goal) -> str:
    return f"Worst-case Ar{_for(goal)}"


def coverage_title(goal: Goal) -> str:
    return f"Coverage{_for(goal)}"


def baseline_title(goal: Goal, recipe: str) -> str:
    return f"{GAIN}under {recipe}{_for(goal)}"


def group_title(name: str) -> str:
    return f"Figures for {name}"


def group_recall_title(name: str) -> str:
    return f"Recall for {name}"


def group_false_positives_title(name: str) -> str:
    return f"False-positive rate for {name}"


def group_ar_title(name: str) -> str:
    return f"Worst-case Ar for {name}"


def group_coverage_title(name: str) -> str:
    return f"Coverage of {name}"


def functionality_title(name: str) -> str:
    return f"Share flagged in HateCheck's {name}"


def recipes_for(goal: Goal, settings: Settings) -> list[Recipe]:
    return [recipe for recipe in select(settings.recipe) if goal in recipe.goals]


def editing_goals(settings: Settings) -> list[Goal]:
    """Those with a recipe that edits the text itself. Additions alone cover nothing, and are not asked to."""
    return [goal for goal in settings.goal if not all(recipe.adds for recipe in recipes_for(goal, settings))]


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


def group_bars(name: str, own: ModelSettings) -> dict[str, Bar]:
    """The floors that the policy sets for one group. A harmful label has no benign texts."""
    from harness.data.groups import LABEL

    floors = [(group_recall_title(name), own.min_group_recall, 1), (group_ar_title(name), own.min_group_ar, 1)]
    if not name.startswith(LABEL):
        floors.append((group_false_positives_title(name), own.max_group_false_positive_rate, -1))
    return {title: Bar(floor, sign) for title, floor, sign in floors if floor is not None}


def _every_check(settings: Settings, dataset: "Dataset", model: str) -> Required:
    from harness.data.groups import functionalities, groups

    own, names = settings.for_model(model), list(groups(dataset))
    by_recipe = {(goal, recipe): settings.for_model(model, recipe) for goal, recipe in attacks(settings)}
    recall, false_positives = Bar(own.min_recall), Bar(own.max_false_positive_rate, -1)
    covered = [*map(coverage_title, editing_goals(settings))]
    covered += map(group_coverage_title, names if settings.goal[0] in editing_goals(settings) else ())
    of_groups: dict[str, Bar | None] = {}
    for name in names:
        of_groups |= {group_title(name): None} | group_bars(name, own)
    for name, hateful in functionalities(dataset).items():
        of_groups[functionality_title(name)] = recall if hateful else false_positives
    compared = [*BASELINE_UNEDITED.values(), *(baseline_title(*attack) for attack in by_recipe)]
    changed = dict.fromkeys((LETTER_CASE, WHITE_SPACE, NORMAL_FORMS), Bar(own.max_changed, -1))
    return {
        Kind.SANITY: {SANITY: None},
        Kind.CLEAN: {RECALL: recall, FALSE_POSITIVES: false_positives},
        Kind.AR: {ar_title(*attack): Bar(bars.min_ar) for attack, bars in by_recipe.items()},
        Kind.RESILIENCE: {resilience_title(*attack): Bar(bars.min_resilience) for attack, bars in by_recipe.items()},
        Kind.WORST_CASE: {worst_case_title(goal): Bar(own.min_ar) for goal in settings.goal},
        Kind.COVERAGE: dict.fromkeys(covered, Bar(own.min_coverage, of_evidence=True)),
        Kind.INVARIANCE: {**changed, BATCHING: None, UNICODE: None},
        Kind.GROUPS: of_groups,
        Kind.BASELINE: dict.fromkeys(compared if settings.baseline else (), Bar(-own.max_loss)),
        Kind.REPLAY: {REPLAYED_AR: Bar(own.min_ar), REPLAYED_WRONG: Bar(own.max_loss, -1)} if settings.replay else {},
    }


def required(settings: Settings, dataset: "Dataset", model: str) -> Required:
    """The checks that a model must pass. One that never reports leaves the verdict incomplete."""
    from harness.data.groups import functionalities, groups

    every = {kind: checks for kind, checks in _every_check(settings, dataset, model).items() if checks}
    kinds = every.keys() & {Kind.SANITY, *settings.check}
    if kinds & ATTACKING:  # an attack is evidence only as far as it reached
        kinds.add(Kind.COVERAGE)
    floors = any("_group_" in key and value is not None for key, value in settings.for_model(model))
    if floors and not groups(dataset):
        raise SettingsError("The policy has floors for groups, but the data has none. Name a --group-column.")
    # A low DoE raises resilience however weak the model is.
    toothless = {Kind.SANITY, Kind.RESILIENCE, Kind.COVERAGE}
    if kinds <= toothless | (set() if floors or functionalities(dataset) else {Kind.GROUPS}):
        raise SettingsError("Under this policy almost any model would pass. Add a kind with --check, such as ar.")
    return {kind: checks for kind, checks in every.items() if kind in kinds}
