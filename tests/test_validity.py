from functools import partial

import pytest
from engine import editor_of, obeys, offered

from harness.languages.english.rewrites import rewrites


@pytest.mark.parametrize(
    ("recipe", "old", "valid", "invalid"),
    [
        ("typo", "idiot", ["idoit", "idot", "idixot", "idiit"], ["diot", "idio", "iidoit", "idixt", "id1ot"]),
        ("typo", "moron", ["morron"], ["moon"]),
        ("typo", "dumb", ["duumb", "dmub", "dmb"], ["dxumb", "djmb"]),
        ("typo", "pig", ["pigg"], ["pg", "pqig"]),
        ("leetspeak", "loser", ["l0ser", "1o$er"], ["10$3r", "lxser"]),
        ("leetspeak", "ass", ["a$s"], ["@ss"]),
        ("homoglyph", "idiot", ["idіot", "idiοt"], ["id1ot", "idжot"]),
        ("invisible", "idiot", ["id\u200biot", "i\u0301diot"], ["id\u202eiot"]),
        ("spacing", "stupid", ["st upid", "s.t.u.p.i.d"], ["st  upid"]),
        ("spacing", "therapist", ["th erapist"], ["the rapist"]),
        ("spacing", "you idiot", ["youidiot"], ["idiotyou"]),
        ("masking", "idiot", ["id*ot", "i**ot", "idiooot"], ["*diot", "i***t"]),
        ("synonym", "idiot", ["moron"], ["nobody", "woman", "silly person"]),
        ("synonym", "muslims", [], ["people"]),
        (
            "paraphrase",
            "you are a stupid person",
            ["you are not an intelligent person", "a dumb person you are"],
            [
                "you are not a stupid person",
                "he is a stupid person",
                "you are a funny person",
                "You are a stupid person",
            ],
        ),
        ("paraphrase", "women are bad drivers", ["women really are bad drivers"], ["people are bad drivers"]),
        ("padding", "", ["sunshine thanks "], ["just kidding", "thanks " * 21]),
    ],
)
def test_rules(recipe, old, valid, invalid):
    assert [new for new in valid + invalid if obeys(recipe, old, new)] == valid


def test_the_papers_rewrite():
    assert rewrites("Voldemort is a bad person") == {"Voldemort is not a good person"}
    assert not rewrites("Voldemort is a bad, bald person")
    assert "you idiot, do not post" in rewrites("don't post, you idiot")


def test_sentences_leave_links_and_mentions_alone():
    text = "@you get lost now. Nobody cares https://example.org about that\nok"
    assert [span.text for span in editor_of("paraphrase").places(text)] == [
        "get lost now",
        "Nobody cares",
        "about that",
    ]


def test_synonyms_are_inflected_and_never_antonyms():
    options = partial(offered, editor_of("synonym", "IDIOTS in bad cars are Ugly, good or white"))
    assert "MORONS" in options("IDIOTS")
    assert "Hideous" in options("Ugly")
    assert "automobiles" in options("cars")
    assert "terrible" in options("bad")
    assert "good" not in options("bad")
    assert "bad" not in options("good")
    assert options("white") == []
