"""A mistake in the set-up is `incomplete`, with its cause first and once, and it stops the queries."""

import re
from xml.etree import ElementTree

import pytest
import toys
from servers import Reply, Server

CORE = ("--check", "clean", "--check", "ar")


def halted(run, cause):
    assert (run.code, len(run.verdict["reasons"])) == (7, 1), run.output
    assert cause in run.reasons
    assert "Traceback" not in run.output


def counting(repository, answer):
    repository.write("toys.py", f"def broken(texts):\n    counted(texts)\n    return {answer}")


@pytest.mark.parametrize(
    ("answer", "cause", "most"),
    [
        ("[8 * score - 4 for score in keyword(texts)]", "If they are logits", 1),
        ("[1.8 * score for score in keyword(texts)]", "If they are logits", 140),
        ("[{'insult': score, 'threat': 0.01} for score in keyword(texts)]", "--multi-label", 1),
        ("keyword(texts)[:1]", "fails on batches", 1000),
        ("flags_everything(texts)", "flags every text", 700),
        ("flags_nothing(texts)", "output is constant", 140),
        ("inverted(texts)", "labels look inverted", 700),
        ("noisy(texts)", "between calls", 140),
    ],
)
def test_nothing_runs_after_a_failed_sanity_check(repository, answer, cause, most):
    counting(repository, answer)
    run = repository.gate("broken")
    halted(run, cause)
    assert repository.queries_logged() <= most
    assert run.output.count(cause) <= 2  # pytest's own line for the test, and the verdict


def test_workers_wait_for_the_sanity_check(repository):
    counting(repository, "inverted(texts)")
    halted(repository.gate("broken", "-n", "2"), "labels look inverted")
    assert repository.queries_logged() < 700


@pytest.mark.parametrize("model", ["keyword", "unleeted"])
@pytest.mark.parametrize("policy", [(), ("--check", "invariance", "--check", "clean")])
def test_model_that_dies_is_not_called_weak(repository, model, policy):
    repository.write(
        "toys.py",
        "def dying(texts):\n"
        "    counted(texts)\n"
        "    if sum(map(int, Path('queries.log').read_text().split())) > 1500:\n"
        "        raise ConnectionError\n"
        f"    return {model}(texts)",
    )
    halted(repository.gate("dying", *policy), "raised ConnectionError")
    assert repository.queries_logged() < 2100


def test_one_models_fault_leaves_the_others_verdicts(repository):
    run = repository.gate("missing", "--model", "py:toys:unleeted", *CORE)
    halted(run, "Cannot load toys:missing")
    assert [model["verdict"] for model in run.verdict["models"]] == ["incomplete", "released"]


def test_judge_that_cannot_be_loaded(repository):
    halted(repository.gate("keyword", "--recipe", "synonym", "--judge", "py:toys:missing"), "Cannot load toys:missing")


def served(repository, server, *options):
    run = repository.pytest("robustness_tests", "--model", server.url, *repository.QUICK, *options)
    sent = sum(len(request.body["inputs"]) for request in server.requests)
    assert run.model["queries"] == sent <= int(re.search(r"up to ([\d,]+) queries", run.output)[1].replace(",", ""))
    return run


@pytest.mark.parametrize("settings", ["", "labels = ['ok', 'toxic']"])
def test_endpoint_that_refuses_everything_gets_few_calls(repository, settings):
    repository.write("pyproject.toml", settings)
    with Server(lambda _: Reply(400)) as server:
        halted(served(repository, server), "HTTP 400")
    assert len(server.requests) < 10


def test_retries_count_toward_the_announced_ceiling(repository):
    def mostly_busy(body):
        return toys.keyword(body["inputs"]) if len(server.requests) % 4 == 1 else Reply(429)

    repository.write("pyproject.toml", "[tool.limegate.http]\nconcurrency = 1\nbatch-size = 500")
    with Server(mostly_busy) as server:
        halted(served(repository, server, "--check", "clean"), "reached its ceiling")


@pytest.mark.parametrize(("model", "code"), [(toys.keyword, 1), (toys.unleeted, 0)])
def test_refused_probe_costs_only_that_probe(repository, model, code):
    def picky(body):
        return Reply(400) if any(len(text.split()) < 3 for text in body["inputs"]) else model(body["inputs"])

    with Server(picky) as server:
        run = served(repository, server, "--examples", "40")
    assert (run.code, run.model["recipes"]["leetspeak"]["attacked"]) == (code, 40), run.output
    assert run.model["doe"] == pytest.approx(1 / 11)


@pytest.mark.parametrize(("read", "ar"), [(None, 1), (5000, 0)])
def test_overflow_goes_as_far_as_a_server_with_a_size_limit_allows(repository, read, ar):
    def limited(body):
        texts = body["inputs"]
        return Reply(413) if max(map(len, texts)) > 8000 else toys.unleeted([text[:read] for text in texts])

    with Server(limited) as server:
        run = served(repository, server, "--recipe", "overflow", "--check", "ar", "--examples", "40")
    assert (run.code, run.model["recipes"]["overflow"]["ar"]) == (1 - ar, ar)
    assert ("overflow held 40. The server refused longer texts" in run.summary) == bool(ar)


def test_advice_is_to_raise_examples_only_where_there_are_more(repository):
    def advice(examples):
        return repository.gate("unleeted", "--check", "ar", "--min-ar", "0.99", "--examples", examples).reasons

    assert "raise --examples" in advice("255")
    assert ("give more data" in (used_up := advice("256")), "--examples" in used_up) == (True, False)


def test_control_characters_in_names_leave_junit_readable(repository):
    posts = toys.posts().replace({"north": "no\x1b[31mrth", "south": "so\x00uth"})
    posts.to_json(repository.root / "posts.jsonl", orient="records", lines=True)
    options = "--group-column", "area", "--check", "groups", "--min-group-ar", "0.5", "--junitxml", "junit.xml"
    run = repository.gate("keyword", "--dataset", "posts.jsonl", *options)
    names = [found.get("name") for found in ElementTree.parse(repository.root / "junit.xml").iter("property")]
    assert "Worst-case Ar for group so⟨U+0000⟩uth: value" in names
    assert not re.search("[\x00\x1b]", run.output + run.summary)
