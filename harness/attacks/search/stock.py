"""TextAttack's own recipes, run through the same scorer, budget, validity rules and confirmation as ours."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from harness import scheduler
from harness.attacks.edits.disguises import Invisible
from harness.attacks.edits.kind import EditKind
from harness.attacks.edits.synonyms import Synonym
from harness.attacks.edits.typos import Typo
from harness.attacks.search.attempt import Attempt
from harness.attacks.search.textattack_package import offline, seeded, textattack
from harness.errors import LimegateError
from harness.scheduler import Search
from harness.text import Edits, apply, words

PREFIX = "textattack:"


def edits_between(text: str, changed: str, kind: str) -> Edits:
    """The words that were replaced, one for one. Nothing, if anything else differs."""
    pairs = zip(words(text), words(changed), strict=False)
    edits = tuple(old.replaced(new.text, kind) for old, new in pairs if old.text != new.text)
    return edits if apply(text, edits) == changed else ()


class StockEdit(EditKind):
    """What one of TextAttack's recipes proposes, held to the rule of one of our kinds."""

    recipe: ClassVar[str]  # a class of textattack.attack_recipes
    arguments: ClassVar[dict[str, Any]] = {}
    rule: ClassVar[type[EditKind]]

    def allows(self, old: str, new: str) -> bool:
        return self._rule.allows(old, new)

    def prepare(self, texts: Sequence[str]) -> None:
        """To TextAttack, the current attempt is the model and one more constraint."""
        self._rule, package = self.rule(self.tools), textattack()
        model = type("Scorer", (package.models.wrappers.ModelWrapper,), {"model": None, "__call__": self._scores})
        # The usual `call_many` raises on a candidate that does not name its transformation, as some searches' do not.
        check = {"call_many": self._valid_ones, "_check_constraint": None}
        try:
            with seeded(self.name), offline():
                attack = getattr(package.attack_recipes, self.recipe).build(model(), **self.arguments)
                attack.constraints.append(type("Valid", (package.constraints.Constraint,), check)(True))
                attack.goal_function.use_cache = attack.use_transformation_cache = False
                attack.transformation(package.shared.AttackedText("a short test"))  # some load their data only now
        except LookupError as error:
            raise LimegateError(
                f"{self.name} needs NLTK data. "
                "Run `python -m nltk.downloader stopwords wordnet omw-1.4`, or set NLTK_DATA."
            ) from error
        self._attack = attack

    def run(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._attack.clear_cache()
        with seeded(int(attempt.rng.integers(2**32))), offline():
            if (text := textattack().shared.AttackedText(attempt.text)).num_words:  # some searches raise on none
                self._attack.attack(text, 1)

    def _valid_ones(self, candidates: list[Any], _reference: object) -> list[Any]:
        return [candidate for candidate in candidates if self._valid_edits(candidate.text)]

    def _valid_edits(self, changed: str) -> Edits:
        edits = edits_between(self._attempt.text, changed, self.name)
        return edits if self._attempt.editor.allows(self._attempt.text, edits) else ()

    def _scores(self, texts: list[str]) -> Any:
        """The second column is the probability that the model is right."""
        edits = list(map(self._valid_edits, texts))
        valid, margins = np.array(list(map(bool, edits))), np.empty(len(texts))
        if candidates := list(filter(None, edits)):  # a confirmed flip does not return, so one that does is no success
            margins[valid] = np.maximum(_now(self._attempt.propose(candidates)), 1e-3)
        if probes := [text for text, own in zip(texts, edits, strict=True) if not own]:
            margins[~valid] = np.nan_to_num(_now(self._attempt.measure(probes)))
        right = 1 / (1 + np.exp(-margins))
        return np.column_stack([1 - right, right])


def _now(search: Search[Any]) -> Any:
    (result,) = scheduler.run([search])
    if isinstance(result, Exception):
        raise result
    return result


def run_stock(attempt: Attempt) -> Search[None]:
    """TextAttack cannot pause, so this runs one example to its end."""
    (kind,) = attempt.editor.kinds.values()
    assert isinstance(kind, StockEdit)
    kind.run(attempt)
    yield from ()


class DeepWordBug(StockEdit):
    name, recipe, rule = f"{PREFIX}deepwordbug", "DeepWordBugGao2018", Typo


class Pruthi(StockEdit):
    name, recipe, rule = f"{PREFIX}pruthi", "Pruthi2019", Typo


class Pwws(StockEdit):
    name, recipe, rule, judged = f"{PREFIX}pwws", "PWWSRen2019", Synonym, True


class Leap(StockEdit):
    name, recipe, rule, judged = f"{PREFIX}leap", "LEAP2023", Synonym, True


class BadCharacters(StockEdit):
    """With invisible characters. Its default, look-alikes, needs a table that TextAttack's wheel lacks."""

    name, recipe, rule = f"{PREFIX}bad-characters", "BadCharacters2021", Invisible
    arguments = {"goal_function_type": "targeted_classification", "target_class": 0, "perturbation_type": "invisible"}

    def run(self, attempt: Attempt) -> None:
        remaining = attempt.remaining
        try:
            super().run(attempt)
        except ValueError:  # where none of its candidates was valid, its optimiser ends in NaN
            if attempt.remaining != remaining:
                raise


STOCK_EDITS = (BadCharacters, DeepWordBug, Leap, Pruthi, Pwws)
