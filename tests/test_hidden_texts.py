"""With --hide-texts no output holds a text, whatever the model and pytest's options do."""

import re

import pytest

LOUD = (
    *("--junitxml", "reports/junit.xml", "-o", "junit_logging=all", "--log-file", "reports/log.txt"),
    *("--log-cli-level", "DEBUG", "--log-level", "DEBUG", "-rA", "--showlocals", "--tb=long", "-vv"),
)
CHATTY = """
import logging, sys, warnings
def chatty(texts):
    print(texts[0], flush=True)
    os.write(2, texts[0].encode(errors="replace"))
    logging.getLogger("model").critical(texts[0])
    warnings.warn(texts[0])
    return fragile(texts)
"""
THROW = """
import asyncio
def throw(kind, texts):
    if len(texts) > 6:
        raise kind(*texts[: kind is not KeyboardInterrupt])
    return keyword(texts)
"""
OWN_TESTS = """
import pytest
def test_asserts(attack):
    assert not attack.results[0].text
def test_fails(attack):
    pytest.fail(attack.results[0].text)
@pytest.fixture
def broken(attack):
    raise KeyError(attack.results[0].text)
def test_with_a_broken_fixture(broken):
    pass
"""


def leaks(run):
    return re.findall(".{0,60}(?:idiot|moron|neighbour|you are).{0,20}", run.everything, re.IGNORECASE)


@pytest.mark.parametrize("options", [(), ("-s",), ("-n", "2")])
def test_model_that_prints_logs_and_warns_and_tests_that_quote(repository, options):
    repository.write("toys.py", CHATTY)
    repository.write("robustness_tests/test_ours.py", OWN_TESTS)
    run = repository.gate("chatty", "--hide-texts", "--examples", "40", *LOUD, *options)
    assert run.model["recipes"]["leetspeak"]["flipped"] == 40
    assert "Ar under leetspeak is 0.000" in run.reasons
    assert leaks(run) == []


def test_junit_has_nothing_that_the_model_says_even_without_the_option(repository):
    repository.write("toys.py", CHATTY)
    repository.gate("chatty", "--check", "clean", *LOUD[:4])
    assert "neighbour" not in (repository.root / "reports/junit.xml").read_text()


@pytest.mark.parametrize(
    "answer",
    [
        "dict(zip(texts, keyword(texts)))",
        "[{text: 0.9} for text in texts]",
        "[dict.fromkeys(text.split()[:6], 1 / 6) for text in texts]",
        "texts",
        "throw(asyncio.CancelledError, texts)",
        "throw(GeneratorExit, texts)",
        "throw(KeyboardInterrupt, texts)",
        "keyword(texts) if len(texts) > 6 or 'nice day' in texts[0] else {}[texts[0]]",  # fails under Hypothesis
    ],
)
def test_model_that_answers_or_fails_with_the_texts(repository, answer):
    repository.gate("keyword", "--check", "ar", "--examples", "30")  # which leaves texts in the folder
    repository.write("toys.py", THROW)
    repository.write("toys.py", f"def echoing(texts):\n    return {answer}")
    run = repository.gate("echoing", "--check", "invariance", "--hide-texts", "--full-trace", *LOUD)
    assert run.code != 0
    assert leaks(run) == []
