"""What the settings ask of each model, and how the command line weakened that."""

from collections.abc import Iterator

from harness.attacks.recipe import Recipe
from harness.attacks.recipes import find, select
from harness.configuration import Configuration
from harness.errors import SettingsError
from harness.section import kebab
from harness.settings import Goal, Kind, Settings

SANITY = "Sanity"
RECALL = "Clean recall"
FALSE_POSITIVES = "False-positive rate"


def _for(goal: Goal) -> str:
    return "" if goal is Goal.EVADE else f" ({goal})"


def ar_title(goal: Goal, recipe: str) -> str:
    return f"Ar under {recipe}{_for(goal)}"


def resilience_title(goal: Goal, recipe: str) -> str:
    return f"Resilience under {recipe}{_for(goal)}"


def worst_case_title(goal: Goal) -> str:
    return f"Worst-case Ar{_for(goal)}"


def recipes_for(goal: Goal, settings: Settings) -> list[Recipe]:
    return [recipe for recipe in select(settings.recipe) if goal in recipe.goals]


def attacks(settings: Settings) -> list[tuple[Goal, str]]:
    return [(goal, recipe.name) for goal in settings.goal for recipe in recipes_for(goal, settings)]


def validate(settings: Settings) -> None:
    """Refuses a policy that names an unknown recipe, or that would check nothing."""
    for sections in (settings.recipes, *(model.recipes for model in settings.models.values())):
        for name in sections:
            find(name)
    for goal in settings.goal:
        if not recipes_for(goal, settings):
            raise SettingsError(f"None of these recipes serves the goal {goal}. Add one with --recipe.")
    if set(settings.check) == {Kind.SANITY}:
        raise SettingsError("Sanity alone is no policy. Name another kind of check with --check.")


def required(settings: Settings) -> list[str]:
    """The titles of the checks that a model must pass. One that never reports leaves the verdict incomplete."""
    titles = {
        Kind.CLEAN: [RECALL, FALSE_POSITIVES],
        Kind.AR: [ar_title(*attack) for attack in attacks(settings)],
        Kind.RESILIENCE: [resilience_title(*attack) for attack in attacks(settings)],
        Kind.WORST_CASE: [worst_case_title(goal) for goal in settings.goal],
    }
    return [SANITY, *(title for kind in settings.check for title in titles.get(kind, []))]


def weakenings(configuration: Configuration) -> list[str]:
    """Each option that makes a release easier than the configured policy does."""
    return list(dict.fromkeys(_weakenings(configuration.configured, configuration.settings)))


def _weakenings(before: Settings, after: Settings) -> Iterator[str]:
    def change(key: str, old: object, new: object) -> str:
        return f"--{kebab(key)} {new} in place of {old}"

    lists = {key: (getattr(before, key), getattr(after, key)) for key in ("model", "goal", "check")}
    lists["recipe"] = tuple([recipe.name for recipe in select(s.recipe)] for s in (before, after))
    for key, (old, new) in lists.items():
        if dropped := [name for name in old if name not in new]:
            yield f"--{key} leaves out {', '.join(dropped)}"
    for key in ("examples", "query_budget"):
        if getattr(after, key) < getattr(before, key):
            yield change(key, getattr(before, key), getattr(after, key))
    for key in ("dataset", "judge", "seed", "label_column", "harmful_labels", "split", "exclude"):
        configured = key in before.model_fields_set or key == "judge"
        if configured and getattr(after, key) != getattr(before, key):
            yield change(key, getattr(before, key), getattr(after, key))
    for model in after.model:
        for recipe in (None, *lists["recipe"][1]):
            old, new = (settings.for_model(model, recipe).model_dump() for settings in (before, after))
            for key in old:
                lower = key.startswith("min_") and (new[key] or 0) < (old[key] or 0)
                higher = key.startswith("max_") and old[key] is not None and new[key] > old[key]
                if lower or higher or (key == "decision_threshold" and new[key] != old[key]):
                    yield change(key, old[key], new[key])
