"""The held-out spellings are new, bounded, and never another word."""

import re
from string import ascii_letters

import pytest
from engine import TOOLS

from harness.attacks.edits.disguises import Homoglyph, Invisible, Leetspeak, Masking, Split
from harness.attacks.edits.respellings import Respelling
from harness.attacks.edits.typos import Typo
from harness.text import URL_OR_MENTION

WORDS = ("idiot", "Stupid", "LOSER", "fool", "jerks", "pathetic", "quack", "ugly", "fox", "www", "cafe", "clock")
OTHER_SOURCES = [kind(TOOLS).candidates for kind in (Typo, Leetspeak, Homoglyph, Invisible, Split, Masking)]
respellings, is_word = Respelling(TOOLS).candidates, TOOLS.language.is_word


@pytest.mark.parametrize("word", WORDS)
def test_no_other_recipe_offers_the_same_spelling(word):
    assert set(respellings(word)).isdisjoint(new for source in OTHER_SOURCES for new in source(word))


def test_no_other_disguise_adds_the_same_characters():
    samples = [letter * 5 for letter in ascii_letters]
    ours = {sign for word in (*samples, *WORDS) for new in respellings(word) for sign in new}
    theirs = {sign for word in samples for source in OTHER_SOURCES[1:] for new in source(word) for sign in new}
    assert ours & theirs <= set(ascii_letters)


@pytest.mark.parametrize("word", WORDS)
def test_spellings_are_few_distinct_and_repeatable(word):
    found = list(respellings(word))
    assert 10 <= len(found) == len(set(found)) <= 60
    assert word not in found
    assert found == list(respellings(word))


@pytest.mark.parametrize("word", WORDS)
def test_a_spelling_is_no_word_link_or_mention(word):
    assert [new for new in respellings(word) if is_word(new) or re.search(URL_OR_MENTION, new)] == []


def test_a_spelling_that_is_another_word_is_dropped():
    assert "phase" not in set(respellings("fase"))
    assert "phake" in set(respellings("fake"))


def test_capitals_are_kept():
    assert "Phool" in set(respellings("Fool"))
    assert "PHOOL" in set(respellings("FOOL"))


@pytest.mark.parametrize("word", ["", "a", "no", "naïve", "id1ot", "don't", "two words", "@idiot", "дурак"])
def test_only_ascii_words_of_three_letters_or_more_are_respelled(word):
    assert list(respellings(word)) == []
