"""Each option on the command line that makes a release easier than the configured policy does."""

from collections.abc import Iterator

from harness.attacks.recipes import select
from harness.configuration import Configuration
from harness.scoring.specs import public_name
from harness.section import kebab
from harness.settings import DataSettings, Kind, Settings

_SERVING = ("decision_threshold", "clean", "harmful_outputs", "model_version")


def weakenings(configuration: Configuration) -> list[str]:
    before, after = configuration.configured, configuration.settings
    return list(
        dict.fromkeys([*_left_out(before, after), *_other_evidence(before, after), *_lower_bars(before, after)])
    )


def _change(key: str, old: object, new: object) -> str:
    old, new = (public_name(",".join(value) if isinstance(value, tuple) else str(value)) for value in (old, new))
    return f"--{kebab(key)} {new} in place of {old or None}"


def _left_out(before: Settings, after: Settings) -> Iterator[str]:
    def lists(settings: Settings) -> dict[str, list[str]]:
        idle = {Kind.SANITY: True, Kind.BASELINE: not before.baseline, Kind.REPLAY: not before.replay}
        return {
            "model": list(settings.model),
            "goal": list(settings.goal),
            "check": [kind for kind in settings.check if not idle.get(kind)],
            "recipe": [recipe.name for recipe in select(settings.recipe)],
        }

    for key, old in lists(before).items():
        if dropped := [name for name in old if name not in lists(after)[key]]:
            yield f"--{key} leaves out {', '.join(dropped)}"


def _other_evidence(before: Settings, after: Settings) -> Iterator[str]:
    for key in ("examples", "query_budget", "group_examples"):
        if getattr(after, key) < getattr(before, key):
            yield _change(key, getattr(before, key), getattr(after, key))
    # Where the policy names no dataset, the options that describe one weaken nothing.
    data = DataSettings.model_fields.keys() - {"id_column"} if before.dataset else ()
    for key in sorted({"judge", "seed", *data, *({"baseline", "replay"} & before.model_fields_set)}):
        if getattr(after, key) != getattr(before, key):
            yield _change(key, getattr(before, key), getattr(after, key))


def _lower_bars(before: Settings, after: Settings) -> Iterator[str]:
    for model in after.model:
        for recipe in (None, *(recipe.name for recipe in select(after.recipe))):
            old, new = (dict(settings.for_model(model, recipe)) for settings in (before, after))
            for key in (key for key in old if old[key] and old[key] != new[key]):
                lower, higher = (
                    key.startswith("min_") and new[key] < old[key],
                    key.startswith("max_") and new[key] > old[key],
                )
                if lower or higher or key in _SERVING:
                    yield _change(key, old[key], new[key])
