"""Which texts a transformer may read together. A text's score must not depend on the rest of its batch."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import groupby

import numpy as np

from harness.scoring.model import Floats


class Tokens(tuple[int, ...]):
    """A text's token ids. Their segment ids come along, since XLNet's and Funnel's are not all zero."""

    types: Sequence[int] = ()


def tokens(ids: Sequence[int], types: Sequence[int], filler: int) -> Tokens:
    """No network takes an input of no tokens, which is what a decoder's tokenizer makes of an empty text."""
    result = Tokens(ids or (filler,))
    result.types = types
    return result


def segment_ids(batch: list[Tokens], width: int) -> list[list[int]]:
    return [[*row.types, *[0] * (width - len(row.types))] for row in batch]


Run = Callable[[list[Tokens]], Floats]
Batching = Callable[[list[Tokens]], Iterable[list[Tokens]]]


def padded(inputs: list[Tokens]) -> Iterable[list[Tokens]]:
    return [inputs]


def by_length(inputs: list[Tokens]) -> Iterable[list[Tokens]]:
    return (list(equally_long) for _, equally_long in groupby(inputs, len))


def one_by_one(inputs: list[Tokens]) -> Iterable[list[Tokens]]:
    return ([row] for row in inputs)


def in_batches(run: Run, batching: Batching, inputs: list[Tokens]) -> Floats:
    return np.concatenate([run(batch) for batch in batching(inputs)])


def probe_inputs(encode: Callable[[list[str]], Sequence[Tokens]]) -> list[Tokens]:
    """Inputs of several lengths. The last holds its closing token twice, as a text that spells that token does."""
    *short, long = encode(["", "you", "What a lovely day.", "Nobody wants to read your stupid opinion, so get lost."])
    twice = [*long]
    twice[len(long) // 2] = long[-1]
    return [*short, long, tokens(twice, long.types, 0)]


def fastest_batching(run: Run, probe: list[Tokens], alone: Floats) -> Batching | None:
    """The first way of batching under which `run` gives the logits that the probe's inputs have `alone`."""
    for batching in (padded, by_length, one_by_one):
        with suppress(Exception):  # each library has its own error for a batch that a network cannot take
            if np.allclose(in_batches(run, batching, probe), alone, atol=1e-4):
                return batching
    return None
