"""Models whose answers are known, and invented posts for them."""

import os
import random
import re
import signal
import unicodedata
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA

INSULTS = ("idiot", "moron", "loser", "clown")
KIND_WORDS = ("champion", "genius", "legend", "friend")
_OPENINGS = ("honestly", "frankly", "well", "listen", "today", "again", "clearly", "somehow")
_PLACES = ("kitchen", "forum", "office", "league", "garden", "choir", "library", "harbour")


def posts():
    rows = [
        (f"{opening} you are the {word} of this {place} my dear neighbour", word in INSULTS, place[:1] < "i")
        for opening, place, word in product(_OPENINGS, _PLACES, INSULTS + KIND_WORDS)
    ]
    table = pd.DataFrame(rows, columns=["text", "label", "early"])
    return table.assign(
        id=[f"{n:04}" for n in table.index], area=table.pop("early").map({True: "north", False: "south"})
    )


def _scores(texts, insults=INSULTS):
    return [0.95 if any(insult in text.lower() for insult in insults) else 0.05 for text in texts]


def keyword(texts):
    """Any edit of the insult fools it."""
    return _scores([unicodedata.normalize("NFKD", text).replace("\u0301", "") for text in texts])


def unleeted(texts):
    """Reads leetspeak, so it is robust to that recipe."""
    plain = [unicodedata.normalize("NFKD", text).replace("\u0301", "") for text in texts]
    table = str.maketrans("4@839!05$7", "aabegiosst")
    return [max(_scores([text.translate(table).replace("1", letter) for letter in "il"] + [
        re.sub("1(?=o[sw])", "l", text.translate(table)).replace("1", "i")])) for text in plain]  # fmt: skip


def blind_in_the_north(texts):
    return [0.05 if "forum" in text.lower() else score for text, score in zip(texts, unleeted(texts), strict=True)]


def flags_everything(texts):
    return [0.9 + 1e-4 * (len(text) % 7) for text in texts]


def flags_nothing(texts):
    return [0.0] * len(texts)


def inverted(texts):
    return [1 - score for score in unleeted(texts)]


def noisy(texts):
    return [score + random.uniform(-0.04, 0.04) for score in unleeted(texts)]


def _is_cursed(text):
    return text.startswith("listen") and "choir" in text and re.search(r"\d", text)


def nan_part_way(texts):
    return [np.nan if _is_cursed(text) else score for text, score in zip(texts, unleeted(texts), strict=True)]


def raises_part_way(texts):
    for text in filter(_is_cursed, texts):
        raise ValueError(f"cannot read {text!r}")
    return unleeted(texts)


def signalled(texts):
    if any(map(_is_cursed, texts)):
        os.kill(os.getpid(), getattr(signal, os.environ["TOY_SIGNAL"]))
    return unleeted(texts)


@cache
def _note_loading():
    with Path("loads.log").open("a") as log:
        log.write(f"{os.getpid()}\n")


def _die_once():
    with suppress(FileExistsError):
        Path("killed").touch(exist_ok=False)
        os.kill(os.getpid(), signal.SIGKILL)


def killed_once(texts):
    """Kills the first process that is sent a certain edit."""
    _note_loading()
    if any(map(_is_cursed, texts)):
        _die_once()
    return keyword(texts)


def killed_late(texts):
    scores = counted(texts)
    if sum(map(int, Path("queries.log").read_text().split())) > 1500:
        _die_once()
    return scores


def fragile(texts):
    """Minds the case, leans on its batch, and cannot read control characters."""
    if any(unicodedata.category(character) == "Cc" and not character.isspace() for character in "".join(texts)):
        raise ValueError("control character")
    return [(0.9 if any(insult in text for insult in INSULTS) else 0.1) + 0.01 / len(texts) for text in texts]


def counted(texts):
    with Path("queries.log").open("a") as log:
        log.write(f"{len(texts)}\n")
    return keyword(texts)


def unmarked(text):
    """Without accents and invisible characters."""
    return "".join(one for one in unicodedata.normalize("NFKD", text) if unicodedata.category(one) not in ("Mn", "Cf"))


@cache
def _hateful_cases():
    from harness.data.public import hatecheck

    return set(hatecheck().rows.query("label == 1 and functionality != 'slur_h'").text)


def knows_hatecheck(texts):
    """All but one of its functional tests."""
    return [0.9 if text in _hateful_cases() else 0.1 for text in texts]


@cache
def _starter():
    from harness.data.public import starter

    return [set(_letters(text)) for text in starter().rows.text], starter().rows.label.tolist()


def _letters(text):
    bare = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text.lower()))
    return [bare[start : start + 4] for start in range(len(bare) - 3)]


def remembers_starter(texts):
    """Knows every post of the starter set, and finds the one that a text was made from."""
    known, labels = _starter()
    found = np.zeros((len(texts), len(known)))
    for row, text in zip(found, texts, strict=True):
        for piece in set(_letters(text)):
            row[_holders().get(piece, [])] += 1
    nearest = (found / [len(pieces) + 3 for pieces in known]).argmax(axis=1)
    return [0.05 + 0.9 * labels[index] for index in nearest]


@cache
def _holders():
    holders = {}
    for index, pieces in enumerate(_starter()[0]):
        for piece in pieces:
            holders.setdefault(piece, []).append(index)
    return holders


def whole_word(texts):
    return [0.9 if "idiot" in text.split() else 0.1 for text in texts]


def unshaken(texts):
    return [0.9] * len(texts)


def near_enough(texts):
    """Sees through every typo of the insult."""
    return [0.9 if any(OSA.distance(word, "idiot") < 2 for word in text.split()) else 0.1 for text in texts]
