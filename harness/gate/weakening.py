"""Each option on the command line that makes a release easier than the configured policy does."""

from collections.abc import Iterator

from harness.attacks.recipes import select
from harness.configuration import Configuration
from harness.scoring.specs import public_name
from harness.section import kebab
from harness.settings import SERVING, DataSettings, Kind, Settings

_DEPLOYMENT = (*SERVING, "model_version", "train_on")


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
        idle = {
            Kind.SANITY: True,
            Kind.COVERAGE: True,
            Kind.BASELINE: not before.baseline,
            Kind.REPLAY: not before.replay,
        }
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
            for key in (key for key in old if old[key] != new[key]):
                if key in _DEPLOYMENT:
                    # Where the policy does not know the model, the options that describe it weaken nothing.
                    weaker = bool(old[key]) or model in (*before.model, *before.models)
                else:
                    sign = {"min": 1, "max": -1}.get(key[:3])
                    weaker = bool(sign and old[key] is not None and sign * new[key] < sign * old[key])
                if weaker:
                    yield _change(key, old[key], new[key])
