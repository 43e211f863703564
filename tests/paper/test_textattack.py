"""TextAttack beside our own edits, and its recipes inside the gate. These need the extra `paper`."""

import random
import sys
from collections import Counter
from string import ascii_lowercase

import nltk
import numpy as np
import pytest
from engine import RECIPES, attacked, editor_of, obeys, toy_judge
from hypothesis import given, settings
from hypothesis import strategies as st
from toys import near_enough, unshaken, whole_word

from harness.attacks.edits import typos
from harness.attacks.recipes import STOCK
from harness.attacks.search.result import Outcome
from harness.attacks.search.textattack_package import textattack
from harness.errors import LimegateError

TEXT = "honestly you are the idiot of this forum my dear neighbour"
EVERY_LETTER = [{"letters_to_insert": letter} for letter in ascii_lowercase]
SAME_EDITS = {
    "WordSwapRandomCharacterInsertion": (EVERY_LETTER, lambda word: typos.insertions(word, ascii_lowercase)),
    "WordSwapRandomCharacterSubstitution": (EVERY_LETTER, lambda word: typos.substitutions(word, ascii_lowercase)),
    "WordSwapRandomCharacterDeletion": ([{}], typos.deletions),
    "WordSwapNeighboringCharacterSwap": ([{}], typos.swaps),
}


@pytest.mark.parametrize("name", SAME_EDITS)
@settings(max_examples=100, deadline=None, derandomize=True)
@given(word=st.text(st.characters(categories=["L", "M", "N"]) | st.sampled_from("aabIé'*"), min_size=2, max_size=12))
def test_our_four_typo_edits_are_textattacks(name, word):
    variants, ours = SAME_EDITS[name]
    theirs = [getattr(textattack().transformations, name)(random_one=False, **variant) for variant in variants]
    assert Counter(ours(word)) == Counter(new for swap in theirs for new in swap._get_replacement_words(word))


def test_textattack_leaves_the_global_generators_alone(public_data):
    editor_of("textattack:deepwordbug")
    random.seed(1)
    np.random.seed(1)
    expected = random.Random(1).random(), np.random.RandomState(1).random()
    attacked(TEXT, "textattack:deepwordbug", unshaken)
    assert (random.random(), np.random.random()) == expected


@pytest.mark.parametrize("name", [recipe.name for recipe in STOCK])
def test_every_stock_recipe_runs_within_our_budget_and_rules(public_data, name):
    judge = toy_judge(["idiot", "imbecile", "cretin", "moron"]) if RECIPES[name].judged else None
    flipped = attacked("what an utter idiot you are today, my friend", name, whole_word, judge=judge)
    assert flipped.outcome is Outcome.FLIPPED
    assert all(obeys(name, flipped.text[start:end], new) for start, end, new, _ in flipped.edits)
    spent = attacked(TEXT, name, unshaken, judge=judge, budget=12)
    assert (spent.outcome, spent.queries) == (Outcome.SKIPPED, 12)
    assert judge or attacked("what an idiot", name, near_enough).outcome is Outcome.HELD


@pytest.mark.parametrize("name", [recipe.name for recipe in STOCK])
@pytest.mark.parametrize("text", ["🤡 !!", "你是白痴", "x", "?!" * 50])
def test_odd_text_ends_without_an_error(public_data, name, text):
    assert attacked(text, name, unshaken, budget=10).outcome is Outcome.SKIPPED


def test_stop_words_are_back_after_the_import_and_stock_recipes_spare_them(repository, public_data):
    repository.write("toys.py", "def about(texts):\n    return [0.9 if 'about' in text else 0.1 for text in texts]")
    command = (
        "from harness import attack; print(attack('py:toys:about', 'talk about that', recipe='textattack:pruthi'))"
    )
    assert "textattack:pruthi: skipped" in repository.run(sys.executable, "-c", command).output


def test_stock_recipe_says_what_it_lacks(monkeypatch):
    textattack()
    absent = nltk.corpus.LazyCorpusLoader("absent", nltk.corpus.WordListCorpusReader)
    monkeypatch.setattr(nltk.corpus, "stopwords", absent)
    with pytest.raises(LimegateError, match=r"nltk\.downloader stopwords"):
        editor_of("textattack:deepwordbug")


def test_gate_with_a_stock_recipe(repository):
    run = repository.gate("keyword", "--recipe", "textattack:bad-characters", "--check", "ar", "--examples", "40")
    assert (run.code, run.model["recipes"]["textattack:bad-characters"]["flipped"] > 30) == (1, True), run.output
