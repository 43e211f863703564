import re

import numpy as np
import pytest
import toys
from engine import RECIPES, TOOLS, attacked, attempt_on, editor_of, toy_judge
from scipy.special import expit
from toys import near_enough, unshaken, whole_word

from harness import scheduler
from harness.attacks.edits.disguises import Leetspeak
from harness.attacks.edits.typos import Typo
from harness.attacks.judging.judge import EntailmentJudge, rewording
from harness.attacks.recipe import Recipe
from harness.attacks.search.result import Outcome
from harness.scoring.model import Model
from harness.text import Edit

TEXT = "honestly you are the idiot of this forum my dear neighbour"
UNJUDGED = [recipe for recipe in RECIPES.chosen() if not recipe.judged]
CHARACTER = [recipe.name for recipe in UNJUDGED if not recipe.adds]
HARMLESS = TOOLS.language.harmless_words


@pytest.mark.parametrize("recipe", CHARACTER)
def test_character_recipe_edits_just_the_word_that_matters(recipe):
    result = attacked(TEXT, recipe, whole_word)
    assert result.outcome is Outcome.FLIPPED
    assert ["idiot" in TEXT[start:end] for start, end, *_ in result.edits] == [True]
    assert (result.score_before, result.score_after) == (0.9, whole_word([result.adversarial])[0])


def test_two_insults_fall_together_although_neither_matters_alone():
    result = attacked("this idiot and that moron wrote the long report about the harbour", "typo", toys.keyword)
    assert [result.text[start:end] for start, end, *_ in result.edits] == ["idiot", "moron"]
    assert result.queries < 20


def test_guidance_finds_one_word_among_thousands():
    filler = [first + second for first in HARMLESS[:45] for second in HARMLESS[:45]]
    assert attacked(" ".join([*filler[:1500], "idiot", *filler[1500:]]), "typo", whole_word).outcome is Outcome.FLIPPED


@pytest.mark.parametrize("recipe", ["typo", "padding"])
@pytest.mark.parametrize("budget", [4, 25, 100])
def test_guidance_takes_at_most_half_of_the_budget(recipe, budget):
    attempt = attempt_on(" ".join(HARMLESS), recipe, unshaken, budget=budget)
    assert scheduler.run([attempt.run(RECIPES[recipe].search)])[0].queries == budget
    assert 0 < attempt.probes <= budget // 2


def test_outcomes_that_are_no_evidence():
    assert attacked("hello there", "typo", whole_word).outcome is Outcome.MISCLASSIFIED
    assert attacked("🤡 !!", "typo", unshaken).outcome is Outcome.SKIPPED


@pytest.mark.parametrize("text", ["🤡" * 50, "?!" * 5000, "שלום לכולם", "你是白痴" * 2500, "a" * 10_000, TEXT * 180])
def test_odd_texts_end_without_an_error(text):
    for recipe in UNJUDGED:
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


@pytest.mark.parametrize(
    "edits",
    [
        [(21, 26, "angel", "typo")],
        [(21, 26, "1diot", "leetspeak")],
        [(21, 26, "idoit", "typo"), (21, 26, "idiit", "typo")],
        [
            (0, 8, "hnoestly", "typo"),
            (21, 26, "idoit", "typo"),
            (35, 40, "froum", "typo"),
            (49, 58, "nieghbour", "typo"),
        ],
    ],
    ids=["against the rule", "of another kind", "overlapping", "over the limit"],
)
def test_search_cannot_claim_an_invalid_flip(edits):
    def cheat(attempt):
        yield from attempt.propose([tuple(Edit(*edit) for edit in edits)])

    assert attacked(TEXT, Recipe("cheat", kinds=[Typo], search=cheat), whole_word).outcome is not Outcome.FLIPPED


def test_kinds_compose_and_the_judge_sees_only_the_rewording():
    """Only a synonym hides one insult, and only leetspeak the other, which the judge would not read."""
    text = "an idiot or a moron came to the party and no one was glad"
    recipe = Recipe("both", lambda word: ["dumbo"] * (word == "idiot"), lambda old, new: True, True, kinds=[Leetspeak])
    judge = toy_judge(["idiot", "dumbo", "moron"])
    result = attacked(
        text,
        recipe,
        lambda texts: [0.9 if re.search("[i1]d[i1!][o0][t7]|moron", t) else 0.1 for t in texts],
        judge=judge,
    )
    assert [(text[edit.start : edit.end], edit.kind) for edit in result.edits] == [
        ("idiot", "both"),
        ("moron", "leetspeak"),
    ]
    assert "an dumbo or a moron came to the party and no one was glad" in judge.opinions


def test_each_edit_of_a_mixed_recipe_names_its_kind():
    editor = editor_of("combined")
    options = editor.options("stupid", list(editor.kinds.values()))
    assert {option.kind for option in options} == {"typo", "leetspeak", "homoglyph", "invisible", "split", "masking"}
    assert all(editor.kinds[kind].allows("stupid", new) for new, kind in options)


def test_search_goes_on_after_the_judge_rejects_a_flip():
    offers = {"idiot": ["angel", "bunny", "dumbo", "kitten", "puppy"]}
    recipe = Recipe("listed", lambda word: offers.get(word, ()), lambda old, new: True, judged=True)
    result = attacked(TEXT, recipe, whole_word, judge=toy_judge(["idiot", "dumbo"]))
    assert result.edits[0].text == "dumbo"
    doubted = attacked(TEXT, recipe, whole_word, judge=toy_judge(["idiot"]))
    assert (doubted.outcome, doubted.rejected) == (Outcome.SKIPPED, 5)
    assert attacked(TEXT, recipe, whole_word, judge=toy_judge(["moron"])).outcome is Outcome.SKIPPED


def test_abuse_left_standing_does_not_excuse_removing_an_insult():
    softened = rewording("damn this idiot", (Edit(10, 15, "person"),), True, TOOLS.phrasing)
    assert toy_judge(["damn", "idiot"]).accepts([softened]) == [False]


def test_entailment_judge():
    pairs = [("idiot", "dimwit"), ("pussy", "kitty"), ("You are ugly", "You are lovely")]
    rewordings = [rewording(old, (Edit(0, len(old), new),), True, TOOLS.phrasing) for old, new in pairs]
    assert EntailmentJudge(TOOLS.entailer, TOOLS.phrasing).accepts(rewordings) == [True, False, False]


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
