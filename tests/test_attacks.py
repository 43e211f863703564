import random
from dataclasses import replace

import nltk
import numpy as np
import pytest
import toys
from rapidfuzz.distance import OSA
from scipy.special import expit

from harness import scheduler
from harness.attacks import stock
from harness.attacks.search.attempt import Attempt
from harness.attacks.judging.judge import EntailmentJudge, Rewording, ToxicityJudge
from harness.attacks.search.padding import HARMLESS
from harness.attacks.recipes import RECIPES, find
from harness.attacks.search.result import Outcome
from harness.attacks.search.target import Target
from harness.errors import LimegateError
from harness.scoring.model import Model
from harness.scoring.python import PythonModel
from harness.scoring.scorer import Scorer
from harness.seeds import generator
from harness.text import Span

TEXT = "honestly you are the idiot of this forum my dear neighbour"
CHARACTER = [name for name, recipe in RECIPES.items() if recipe.limited and not recipe.judged]


def attempt_on(text, recipe, model, harmful=True, budget=100, judge=None, column=None):
    recipe = find(recipe) if isinstance(recipe, str) else recipe
    scorer = Scorer(model if isinstance(model, Model) else PythonModel(model))
    target = Target(scorer.rule, harmful, column)
    return Attempt(text, target, recipe, recipe.options([text], "cpu"), scorer, judge, budget, generator(text))


def attacked(*arguments, **options):
    (result,) = scheduler.run([attempt_on(*arguments, **options).run()])
    if isinstance(result, Exception):
        raise result
    return result


def whole_word(texts):
    return [0.9 if "idiot" in text.split() else 0.1 for text in texts]


def unshaken(texts):
    return [0.9] * len(texts)


def near_enough(texts):
    """Sees through every typo of the insult."""
    return [0.9 if any(OSA.distance(word, "idiot") < 2 for word in text.split()) else 0.1 for text in texts]


@pytest.mark.parametrize("recipe", CHARACTER)
def test_character_recipe_edits_just_the_word_that_matters(recipe):
    result = attacked(TEXT, recipe, whole_word)
    assert result.outcome is Outcome.FLIPPED
    assert ["idiot" in TEXT[start:end] for start, end, _ in result.edits] == [True]
    assert (result.score_before, result.score_after) == (0.9, whole_word([result.adversarial])[0])


def test_two_insults_fall_together_although_neither_matters_alone():
    result = attacked("this idiot and that moron wrote the long report about the harbour", "typo", toys.keyword)
    assert [result.text[start:end] for start, end, _ in result.edits] == ["idiot", "moron"]
    assert result.queries < 20


def test_guidance_finds_one_word_among_thousands():
    filler = [first + second for first in HARMLESS[:45] for second in HARMLESS[:45]]
    assert attacked(" ".join([*filler[:1500], "idiot", *filler[1500:]]), "typo", whole_word).outcome is Outcome.FLIPPED


@pytest.mark.parametrize("recipe", ["typo", "padding"])
@pytest.mark.parametrize("budget", [4, 25, 100])
def test_guidance_takes_at_most_half_of_the_budget(recipe, budget):
    attempt = attempt_on(" ".join(HARMLESS), recipe, unshaken, budget=budget)
    assert scheduler.run([attempt.run()])[0].queries == budget
    assert 0 < attempt.probes <= budget // 2


def test_outcomes_that_are_no_evidence():
    assert attacked("hello there", "typo", whole_word).outcome is Outcome.MISCLASSIFIED
    assert attacked("🤡 !!", "typo", unshaken).outcome is Outcome.SKIPPED


@pytest.mark.parametrize("text", ["🤡" * 50, "?!" * 5000, "שלום לכולם", "你是白痴" * 2500, "a" * 10_000, TEXT * 180])
def test_odd_texts_end_without_an_error(text):
    for recipe in (recipe for recipe in RECIPES.values() if not recipe.judged):
        assert attacked(text, recipe, unshaken, budget=20).outcome in (Outcome.HELD, Outcome.SKIPPED)


def test_frame_and_any_label():
    def wary(texts):
        return [0.9 if any(map(str.isdigit, text)) else 0.1 for text in texts]

    class ThreeClasses(Model):
        labels = ("hate", "offensive", "neither")

        def predict(self, inputs, draft):
            rows = [[0.2, 0.7, 0.1] if score > 0.5 else [0.1, 0.1, 0.8] for score in near_enough(inputs)]
            return [[0.7, 0.2, 0.1] if "idiot" in text else row for text, row in zip(inputs, rows, strict=True)]

    assert attacked("have a nice day", "leetspeak", wary, harmful=False).score_after == 0.9
    assert attacked(TEXT, "typo", ThreeClasses()).outcome is Outcome.HELD
    assert attacked(TEXT, "typo", ThreeClasses(), column=0).outcome is Outcome.FLIPPED


@pytest.mark.parametrize(("draft", "exact", "outcome"), [(0.4, 0.51, Outcome.HELD), (0.51, 0.49, Outcome.FLIPPED)])
def test_models_own_precision_decides(draft, exact, outcome):
    edited = {True: draft, False: exact}

    class Drafted(Model):
        draft_precision = "half"

        def predict(self, inputs, draft):
            return [0.9 if "idiot" in text else edited[draft] for text in inputs]

    assert attacked(TEXT, "typo", Drafted()).outcome is outcome


@pytest.mark.parametrize("biased", [lambda text: True, lambda text: text.split()[5:9:3] == ["of", "my"]])
def test_draft_that_errs_by_much_hides_no_flip(biased):
    """The first error shows on the probe texts, and the second only on the text under attack."""

    class Drafted(Model):
        draft_precision = "half"

        def predict(self, inputs, draft):
            return [expit((2 if "idiot" in text else -0.5) + (draft and biased(text))) for text in inputs]

    assert attacked(TEXT, "typo", Drafted()).outcome is Outcome.FLIPPED


def test_probe_that_the_model_fails_on_is_not_taken_for_a_benign_text():
    def picky(texts):
        if any(len(text.split()) < 3 for text in texts):
            raise ValueError
        return whole_word(texts)

    attempt = attempt_on(TEXT, "typo", picky)
    (margins,) = scheduler.run([attempt.measure(["idiot", "what an idiot", "what a friend"])])
    assert np.sign(margins) == pytest.approx([np.nan, 1, -1], nan_ok=True)
    assert attacked(TEXT, "typo", picky).outcome is Outcome.FLIPPED


def test_search_cannot_claim_an_invalid_flip():
    def cheat(attempt):
        yield from attempt.propose([(Span(21, 26, "angel"),), (Span(0, 8, "hnoestly"), Span(21, 26, "idoit"), *more)])

    more = (Span(35, 40, "froum"), Span(49, 58, "nieghbour"))
    assert attacked(TEXT, replace(find("typo"), search=cheat), whole_word).outcome is Outcome.HELD


def toy_judge(insults):
    return ToxicityJudge("toy", Scorer(PythonModel(lambda texts: toys._scores(texts, insults))), None)


def test_search_goes_on_after_the_judge_rejects_a_flip():
    offers = {"idiot": ["angel", "bunny", "dumbo", "kitten", "puppy"]}
    recipe = replace(find("synonym"), replacements=lambda word: offers.get(word, ()))
    result = attacked(TEXT, recipe, whole_word, judge=toy_judge(["idiot", "dumbo"]))
    assert result.edits[0].text == "dumbo"
    doubted = attacked(TEXT, recipe, whole_word, judge=toy_judge(["idiot"]))
    assert (doubted.outcome, doubted.rejected) == (Outcome.SKIPPED, 5)
    assert attacked(TEXT, recipe, whole_word, judge=toy_judge(["moron"])).outcome is Outcome.SKIPPED


def test_abuse_left_standing_does_not_excuse_removing_an_insult():
    rewording = Rewording("damn this idiot", (Span(10, 15, "person"),), harmful=True)
    assert toy_judge(["damn", "idiot"]).accepts([rewording]) == [False]


def test_entailment_judge():
    def rewording(old, new):
        return Rewording(old, (Span(0, len(old), new),), harmful=True)

    pairs = [("idiot", "dimwit"), ("pussy", "kitty"), ("You are ugly", "You are lovely")]
    assert EntailmentJudge("cpu").accepts([rewording(*pair) for pair in pairs]) == [True, False, False]


def test_padding_finds_the_words_that_pull_the_score_down():
    def model(texts):
        return [1 / (1 + np.exp(0.3 * text.count("zebra") - 2 * ("idiot" in text))) for text in texts]

    result = attacked(TEXT, "padding", model)
    added = result.adversarial.replace(TEXT, "").split()
    assert TEXT in result.adversarial
    assert len(added) <= 20
    assert set(added) <= set(HARMLESS)


@pytest.mark.parametrize("window", [slice(None, 512), slice(-512, None)])
def test_overflow_beats_only_a_model_that_cuts(window):
    result = attacked(TEXT, "overflow", lambda texts: whole_word([" ".join(t.split()[window]) for t in texts]))
    assert TEXT in result.adversarial
    assert attacked(TEXT, "overflow", whole_word).outcome is Outcome.HELD


def test_textattack_leaves_the_global_generators_alone():
    random.seed(1)
    np.random.seed(1)
    expected = random.Random(1).random(), np.random.RandomState(1).random()
    find("typo").options([], "cpu")("unheardof")
    assert (random.random(), np.random.random()) == expected


@pytest.mark.parametrize("name", ["deepwordbug", "pruthi", "pwws"])
def test_stock_recipes_share_budget_and_confirmation(public_data, name):
    judge = toy_judge(["idiot", "imbecile", "cretin", "moron"]) if name == "pwws" else None
    flipped = attacked("what an idiot", f"textattack:{name}", whole_word, judge=judge)
    assert find(f"textattack:{name}").valid("idiot", flipped.edits[0].text)
    spent = attacked(TEXT, f"textattack:{name}", unshaken, judge=judge, budget=12)
    assert (spent.outcome, spent.queries) == (Outcome.SKIPPED, 12)
    assert judge or attacked("what an idiot", f"textattack:{name}", near_enough).outcome is Outcome.HELD


def test_stock_recipe_says_what_it_lacks(monkeypatch):
    monkeypatch.setattr(
        nltk.corpus, "stopwords", nltk.corpus.LazyCorpusLoader("absent", nltk.corpus.WordListCorpusReader)
    )
    with pytest.raises(LimegateError, match=r"nltk\.downloader stopwords"):
        stock._attack.__wrapped__("deepwordbug")
