"""TextAttack's own recipes, run through the same scorer, budget, validity rules and confirmation as ours."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from harness import scheduler
from harness.attacks.recipe import Prepared, Recipe
from harness.attacks.word_swaps import offline, seeded, textattack
from harness.errors import LimegateError
from harness.scheduler import Search
from harness.text import Edits, apply, words

if TYPE_CHECKING:
    from harness.attacks.attempt import Attempt

PREFIX = "textattack:"
CHARACTER_LEVEL = ("deepwordbug", "pruthi")
WORD_LEVEL = (
    *("a2t", "alzantot", "bae", "bert-attack", "checklist", "clare", "faster-alzantot", "iga", "kuleshov"),
    *("leap", "pso", "pwws", "textbugger", "textfooler"),
)


def edits_between(text: str, changed: str) -> Edits:
    """The words that were replaced, one for one. Nothing, if anything else differs."""
    old, new = words(text), words(changed)
    edits = tuple(one._replace(text=other.text) for one, other in zip(old, new, strict=False) if one.text != other.text)
    return edits if apply(text, edits) == changed else ()


class _Bridge:
    """TextAttack's model and one more of its constraints, both backed by the current attempt."""

    attempt: "Attempt"
    model = None

    def allows(self, text: str) -> bool:
        return self.attempt.allows(edits_between(self.attempt.text, text))

    def __call__(self, texts: list[str]) -> Any:
        valid = np.array([self.allows(text) for text in texts])
        candidates = [edits_between(self.attempt.text, text) for text, ok in zip(texts, valid, strict=True) if ok]
        probes = [text for text, ok in zip(texts, valid, strict=True) if not ok]
        margins = np.empty(len(texts))
        if candidates:  # a confirmed flip does not return, so one that does is no success
            margins[valid] = np.maximum(_now(self.attempt.propose(candidates)), 1e-3)
        if probes:
            margins[~valid] = np.nan_to_num(_now(self.attempt.measure(probes)))
        right = 1 / (1 + np.exp(-margins))
        return np.column_stack([1 - right, right])


def _now(search: Search[Any]) -> Any:
    (result,) = scheduler.run([search])
    if isinstance(result, Exception):
        raise result
    return result


@cache
def _attack(name: str) -> tuple[Any, _Bridge]:
    package, bridge = textattack(), _Bridge()
    check = {"_check_constraint": lambda _self, candidate, _reference: bridge.allows(candidate.text)}
    builder = getattr(package.attack_recipes, package.attack_args.ATTACK_RECIPE_NAMES[name].rpartition(".")[2])
    wrapper = type("Scorer", (package.models.wrappers.ModelWrapper,), {"model": None, "__call__": bridge.__call__})
    try:
        with offline():
            attack = builder.build(wrapper())
            attack.constraints.append(type("Valid", (package.constraints.Constraint,), check)(True))
            attack.goal_function.use_cache = attack.use_transformation_cache = False
            attack.transformation(package.shared.AttackedText("a short test"))  # some load their data only now
    except LookupError as error:
        raise LimegateError(
            f"{PREFIX}{name} needs NLTK data. "
            "Run `python -m nltk.downloader stopwords wordnet omw-1.4`, or set NLTK_DATA."
        ) from error
    except Exception as error:
        raise LimegateError(f"{PREFIX}{name} needs something that is missing here: {error}") from error
    return attack, bridge


def run_stock(name: str, attempt: "Attempt") -> Search[None]:
    """TextAttack cannot pause, so this runs one example to its end."""
    attack, bridge = _attack(name)
    bridge.attempt = attempt
    attack.clear_cache()
    with seeded(int(attempt.rng.integers(2**32))):
        attack.attack(attempt.text, 1)
    yield from ()


def stock_recipe(name: str, valid: Callable[[str, str], bool]) -> Recipe:
    def check_that_it_loads(*_: object) -> dict[str, list[str]]:
        _attack(name)
        return {}

    search = partial(run_stock, name)
    return Recipe(PREFIX + name, Prepared(check_that_it_loads), valid, judged=name in WORD_LEVEL, search=search)
