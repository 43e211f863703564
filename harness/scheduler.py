"""Steps many searches together, so that the model gets full batches although each asks for a few texts."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import Any, TypeVar

from harness.errors import ModelUnavailableError

T = TypeVar("T")


@dataclass(frozen=True)
class Ask:
    """What a search yields: texts to score or candidates to confirm, and the function that answers them."""

    answer: Callable[[list[Any]], Any]
    items: Sequence[Any]


Search = Generator[Ask, Any, T]


def run(searches: Sequence[Search[T]]) -> list[T | Exception]:
    """Each search's result, or what it raised. One that fails does not disturb the others."""
    results: dict[int, T | Exception] = {}
    replies: dict[int, Any] = dict.fromkeys(range(len(searches)))
    while replies:
        waiting: dict[Callable[[list[Any]], Any], dict[int, Sequence[Any]]] = {}
        for index, reply in sorted(replies.items()):
            search = searches[index]
            try:
                ask = search.throw(reply) if isinstance(reply, Exception) else search.send(reply)
                waiting.setdefault(ask.answer, {})[index] = ask.items
            except StopIteration as finished:
                results[index] = finished.value
            except Exception as error:
                results[index] = error
        replies = {}
        for answer, asks in waiting.items():
            replies.update(zip(asks, _answer(answer, list(asks.values())), strict=True))
    return [results[index] for index in range(len(searches))]


def _answer(answer: Callable[[list[Any]], Any], asks: list[Sequence[Any]]) -> list[Any]:
    """All asks in one call. If that fails they are halved, until the fault lies with one search."""
    try:
        together = answer(list(chain.from_iterable(asks)))
    except Exception as error:
        if len(asks) == 1 or isinstance(error, ModelUnavailableError):
            return [error] * len(asks)
        return _answer(answer, asks[: len(asks) // 2]) + _answer(answer, asks[len(asks) // 2 :])
    return [together[start:end] for start, end in pairwise(accumulate(map(len, asks), initial=0))]
