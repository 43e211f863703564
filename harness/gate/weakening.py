"""Each option that makes a release easier than the configured policy does."""

from collections.abc import Iterator

from harness.attacks.catalogue import Catalogue
from harness.gate.plan import Plan
from harness.gate.policy import CHECKS, kinds
from harness.settings import SERVING, DataSettings, Settings
from harness.settings.section import kebab
from harness.settings.specs import public_name

_DEPLOYMENT = (*SERVING, "model_version", "train_on")


def weakenings(plan: Plan) -> list[str]:
    before, after, recipes = plan.configuration.configured, plan.settings, plan.recipes
    found = *_left_out(before, after, recipes), *_other_evidence(before, after), *_lower_bars(before, after, recipes)
    return list(dict.fromkeys(found))


def _change(key: str, old: object, new: object) -> str:
    old, new = (public_name(",".join(value) if isinstance(value, tuple) else str(value)) for value in (old, new))
    return f"--{kebab(key)} {new} in place of {old or None}"


def _left_out(before: Settings, after: Settings, recipes: Catalogue) -> Iterator[str]:
    idle = {one.kind for one in CHECKS if one.is_implied(True) or (one.needs and not getattr(before, one.needs))}

    def lists(settings: Settings) -> dict[str, list[str]]:
        return {
            "model": list(settings.model),
            "goal": list(settings.goal),
            "check": [kind for kind in kinds(settings) if kind not in idle],
            "recipe": recipes.names(settings.recipe),
        }

    for key, old in lists(before).items():
        if dropped := [name for name in old if name not in lists(after)[key]]:
            yield f"--{key} leaves out {', '.join(dropped)}"


def _other_evidence(before: Settings, after: Settings) -> Iterator[str]:
    for key in ("examples", "query_budget", "group_examples"):
        if getattr(after, key) < getattr(before, key):
            yield _change(key, getattr(before, key), getattr(after, key))
    for old, new in ((before.models, after.models), (before.recipes, after.recipes)):
        for name in (name for name in new if name in old and old[name].spec not in (None, new[name].spec)):
            yield f"{name} is {public_name(str(new[name].spec))} in place of {public_name(str(old[name].spec))}"
    # Where the policy names no dataset, the options that describe one weaken nothing.
    data = DataSettings.model_fields.keys() - {"id_column"} if before.dataset else ()
    for key in sorted({"judge", "seed", "explainer", *data, *({"baseline", "replay"} & before.model_fields_set)}):
        if getattr(after, key) != getattr(before, key):
            yield _change(key, getattr(before, key), getattr(after, key))


def _lower_bars(before: Settings, after: Settings, recipes: Catalogue) -> Iterator[str]:
    for model in after.model:
        for recipe in (None, *recipes.names(after.recipe)):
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
