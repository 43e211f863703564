import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.text import Span, apply, edit_limit, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You id!ot, f*ck off!", ["You", "id!ot", "f*ck", "off"]),
        ("don't be an a$$", ["don't", "be", "an", "a$$"]),
        ("id\u200biot", ["id\u200biot"]),
        ("@user see https://example.org/a_b and www.example.org #tag", ["see", "and", "tag"]),
        ("so 🤡👍🏽", ["so", "🤡", "👍🏽"]),
        ("🇳🇮🇬🇦🇳", ["🇳🇮", "🇬🇦", "🇳"]),
        ("你好 world", ["你", "好", "world"]),
        ("שלום עולם", ["שלום", "עולם"]),
        ("?!...", []),
    ],
)
def test_words(text, expected):
    assert [word.text for word in words(text)] == expected


@given(st.text())
def test_words_are_ordered_spans_of_the_text(text):
    found = words(text)
    assert all(text[start:end] == word for start, end, word in found)
    assert apply(text, found) == text


def test_edits_apply_in_any_order():
    assert apply("a b c", [Span(4, 5, "zz"), Span(0, 1, "")]) == " b zz"


def test_edit_limit_is_a_fifth_rounded_up():
    assert [edit_limit(count) for count in (0, 1, 5, 6, 15, 16)] == [0, 1, 1, 2, 3, 4]
