import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from email.utils import formatdate

import httpx
import pytest
from scipy.special import expit
from servers import HANG_UP, Reply, Server

from harness.errors import LimegateError, ModelError, ModelUnavailableError, SettingsError
from harness.scoring.http import HttpModel
from harness.scoring.scorer import Scorer
from harness.settings import ModelSettings
from harness.settings.endpoint import public_url

TEXTS = ["you idiot", "nice day"]
HARM = pytest.approx([expit(2), expit(-2)])
SECRET = "s3cr3t"


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.delenv("LIMEGATE_TOKEN", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as stack:
        yield lambda answer: stack.enter_context(Server(answer))


def connect(url, settings=None, **http):
    parsed = ModelSettings.parse({"http": http} | (settings or {}), "the test")
    return Scorer(HttpModel(url, parsed), parsed)


def harm(scorer, texts=TEXTS):
    return scorer.rule.harm(scorer.score(texts)).tolist()


def logit(text):
    return 2.0 if "idiot" in text else -2.0


def score(text):
    return float(expit(logit(text)))


def plain(body):
    return [score(text) for text in body["inputs"]]


def after(*replies):
    """A server that gives these replies first, and then works."""
    queue = list(replies)
    return lambda body: queue.pop(0) if queue else plain(body)


def ranked(scores):
    return [{"label": label, "score": scores[label]} for label in sorted(scores, key=scores.get, reverse=True)]


def tei(logits):
    def answer(body):
        texts = [text for (text,) in body["inputs"]]
        if len(texts) > 32 or not all(map(str.strip, texts)) or not (body["raw_scores"] and body["truncate"]):
            return Reply(422)
        return [ranked(logits(text)) for text in texts]

    return answer


def huggingface(body):
    rows = [ranked({"toxic": score(text), "neutral": 1 - score(text)}) for text in body["inputs"]]
    return rows if body.get("parameters", {}).get("top_k", 1) is None else [row[0] for row in rows]


@pytest.mark.parametrize(
    "shape",
    [
        lambda scores: scores,
        lambda scores: {"model": "v2", "scores": scores},
        lambda scores: {"predictions": [[1 - p, p] for p in scores]},  # MLflow
        lambda scores: {"predictions": [{"toxic": p, "ok": 1 - p} for p in scores]},
        lambda scores: [ranked({"toxic": p, "ok": 1 - p}) for p in scores],
    ],
)
def test_obvious_replies_need_no_settings(serve, shape):
    scorer = connect(serve(lambda body: shape(plain(body))).url)
    assert harm(scorer) == HARM
    assert scorer.model.identity is None


def test_mlflow_may_give_only_labels(serve):
    server = serve(lambda body: {"predictions": ["toxic" if p > 0.5 else "ok" for p in plain(body)]})
    assert harm(connect(server.url + "/invocations")) == [1, 0]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"labels": ["ok", "ok"], "scores": [0.9, 0.9]}, "http.reply"),
        ({"error": "you idiot"}, "http.reply"),
        ([{"label": "ok", "score": 0.9}] * 2, "only the top label"),
        ([0.1, 0.2, 0.3], "shape"),
        ([0.1, None], "no value"),
    ],
)
def test_a_doubtful_reply_is_not_guessed_at(serve, reply, message):
    with pytest.raises(ModelError, match=message):
        connect(serve(lambda _: reply).url).score(TEXTS)


@pytest.mark.parametrize(
    ("logits", "multi_label"),
    [
        (lambda text: {"toxic": logit(text) + 5, "neutral": 5}, False),
        (lambda text: {"toxic": logit(text), "threat": -3}, True),
        (lambda text: {"LABEL_0": logit(text)}, False),
    ],
)
def test_tei(serve, logits, multi_label):
    scorer = connect(serve(tei(logits)).url, {"multi-label": multi_label}, preset="tei")
    assert harm(scorer) == HARM
    assert len(scorer.score(["", " \n", *map(str, range(70))])) == 72


def test_huggingface(serve):
    server = serve(huggingface)
    assert harm(connect(server.url, preset="huggingface")) == HARM
    assert server.requests[-1].body["parameters"] == {"top_k": None, "truncation": True, "function_to_apply": None}
    connect(server.url, {"multi-label": True}, preset="huggingface").score(TEXTS)
    assert server.requests[-1].body["parameters"]["function_to_apply"] == "sigmoid"


def test_openai_is_known_by_its_path_and_every_category_is_harmful(serve):
    def answer(body):
        scores = [{"hate": 0.01, "self-harm/intent": score(text), "illicit": None} for text in body["input"]]
        return {"results": [{"category_scores": row} for row in scores]}

    server = serve(answer)
    assert harm(connect(server.url + "/v1/moderations?version=1")) == HARM
    assert harm(connect(server.url + "/v1/moderations", request="{model: 'mine', input: texts}")) == HARM
    assert server.requests[-1].body["model"] == "mine"


def test_mistrals_topics_are_no_harms(serve):
    def answer(body):
        topics = dict.fromkeys(("health", "financial", "law", "pii"), 0.99)
        return {"results": [{"category_scores": topics | {"hate_and_discrimination": score(t)}} for t in body["input"]]}

    assert harm(connect(serve(answer).url + "/v1/moderations")) == HARM


def test_softmax_over_kinds_of_harm_is_refused(serve):
    harms = ("severe_toxic", "obscene", "threat", "insult", "identity_hate")
    url = serve(tei(lambda text: dict.fromkeys(harms, -8) | {"toxic": logit(text)})).url
    with pytest.raises(ModelUnavailableError, match="Add --multi-label"):
        harm(connect(url, {"harmful-outputs": "toxic"}, preset="tei"))
    assert harm(connect(url, {"harmful-outputs": "toxic", "multi-label": True}, preset="tei")) == HARM


def test_no_category_score_at_all_is_not_a_harmless_text(serve):
    server = serve(lambda _: {"results": [{"category_scores": {"hate": None, "violence": None}}]})
    with pytest.raises(ModelError, match="no category scores"):
        connect(server.url, preset="openai").score(["a"])


def test_triton_from_settings_alone(serve):
    def answer(body):
        (tensor,) = body["inputs"]
        if tensor["shape"] != [len(tensor["data"]), 1]:
            return Reply(400)
        return {"outputs": [{"name": "logits", "data": [x for text in tensor["data"] for x in (logit(text), 0)]}]}

    scorer = connect(
        serve(answer).url,
        {"labels": ["toxic", "ok"]},
        request="{inputs: [{name: 'text', shape: [length(texts), `1`], datatype: 'BYTES', data: texts}]}",
        reply="outputs[?name == 'logits'] | [0].data",
        logits=True,
    )
    assert harm(scorer) == HARM


def test_a_server_that_takes_one_text_a_call(serve):
    server = serve(lambda body: {"toxicity": score(body["text"])})
    assert harm(connect(server.url, request="{text: texts[0]}", reply="[toxicity]", batch_size=1)) == HARM


def test_any_text_arrives_unchanged(serve):
    server = serve(plain)
    texts = ['"\\\n', "id\u200biot 🙂", "half an emoji \ud83d"]
    connect(server.url).score(texts)
    assert server.requests[0].body == {"inputs": texts}


@pytest.mark.parametrize(
    ("http", "message"),
    [
        ({"preset": "nope"}, "'tei', 'huggingface' or 'openai'"),
        ({"request": "{inputs: "}, "http.request is not JMESPath"),
        ({"reply": "a["}, "http.reply is not JMESPath"),
        ({"request": "{inputs: text}"}, "does not send the texts"),
        ({"token_variable": f"hf_{SECRET}"}, "token-variable"),
    ],
)
def test_wrong_settings(serve, http, message):
    with pytest.raises(SettingsError, match=message) as caught:
        connect(serve(plain).url, **http)
    assert SECRET not in str(caught.value)


def test_calls_are_batched_concurrent_and_pooled(serve):
    together = threading.Barrier(3, timeout=10)
    server = serve(lambda body: (together.wait(), plain(body))[1])
    connect(server.url, batch_size=2, concurrency=3).score(list(map(str, range(18))))
    assert [len(request.body["inputs"]) for request in server.requests] == [2] * 9
    assert len({request.port for request in server.requests}) == 3


def test_the_rate_limit_binds_all_threads(serve):
    scorer = connect(serve(plain).url, batch_size=1, requests_per_minute=1200)
    start = time.monotonic()
    scorer.score(list("abcdefg"))
    assert time.monotonic() - start >= 0.29


@pytest.mark.parametrize("fault", [Reply(408), Reply(409), Reply(502), HANG_UP])
def test_a_passing_fault_is_retried(serve, fault):
    assert harm(connect(serve(after(fault)).url)) == HARM


def test_a_cold_start_does_not_use_up_the_retries(serve):
    assert harm(connect(serve(after(Reply(503), Reply(503))).url, retries=0)) == HARM


@pytest.mark.parametrize("headers", [{"Retry-After": "1"}, {"retry-after-ms": "1000", "Retry-After": "3600"}])
def test_retry_after_is_honoured(serve, headers):
    server = serve(after(Reply(429, headers=headers)))
    connect(server.url).score(TEXTS)
    assert server.requests[1].time - server.requests[0].time >= 1


@pytest.mark.parametrize(
    ("reply", "calls", "message"),
    [
        (Reply(401), 1, "LIMEGATE_TOKEN"),
        (Reply(404), 1, "HTTP 404"),
        (Reply(200, b"<html>"), 1, "not JSON"),
        (Reply(500), 2, "HTTP 500"),
        (Reply(503), 2, "max-wait"),
        (Reply(429, headers={"Retry-After": "3600"}), 1, "max-wait"),
        (Reply(429, headers={"Retry-After": formatdate(time.time() + 86_400, usegmt=True)}), 1, "max-wait"),
        (Reply(429, {"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}), 1, "quota is used up"),
        (HANG_UP, 2, "does not answer"),
    ],
)
def test_an_endpoint_that_dies_is_not_called_again(serve, reply, calls, message):
    server = serve(plain)
    scorer = connect(server.url, retries=1, max_wait=0.5)
    scorer.score(TEXTS)
    server.answer = lambda _: reply
    for _ in range(3):
        with pytest.raises(ModelUnavailableError, match=message):
            scorer.score(TEXTS)
    assert len(server.requests) == 1 + calls


def test_a_waiting_call_ends_when_another_finds_the_endpoint_dead(serve):
    model = connect(serve(after(Reply(429, headers={"Retry-After": "30"}), Reply(401))).url).model
    with ThreadPoolExecutor(2) as pool:
        for call in [pool.submit(model.predict, TEXTS, False) for _ in range(2)]:
            assert isinstance(call.exception(timeout=10), ModelUnavailableError)


def test_a_slow_server_times_out(serve):
    with pytest.raises(ModelUnavailableError, match="Timeout"):
        connect(serve(lambda _: time.sleep(1)).url, timeout=0.05, retries=0).score(TEXTS)


@pytest.mark.usefixtures("serve")
@pytest.mark.parametrize("at_once", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n"])
def test_a_reply_that_drips_ends_at_the_deadline(at_once):
    def drip(listener):
        with listener.accept()[0] as client, suppress(OSError):
            client.sendall(at_once)
            for byte in b"HTTP/1.1 200 OK\r\nServer: slowly":
                client.sendall(bytes([byte]))
                time.sleep(0.05)
            client.shutdown(socket.SHUT_WR)

    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.raises(ModelUnavailableError, match="Timeout"):
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        connect(f"http://127.0.0.1:{listener.getsockname()[1]}", retries=0, timeout=0.4).score(TEXTS)


@pytest.mark.usefixtures("serve")
def test_nothing_listens():
    with socket.socket() as reserved, pytest.raises(ModelUnavailableError, match="Connect"):
        reserved.bind(("127.0.0.1", 0))
        connect(f"http://127.0.0.1:{reserved.getsockname()[1]}", retries=0, timeout=1).score(TEXTS)


@pytest.mark.parametrize("status", [400, 413, 422, 424])
def test_a_refusal_loses_only_those_texts(serve, status):
    scorer = connect(serve(after(Reply(status))).url)
    with pytest.raises(ModelError, match=str(status)) as caught:
        scorer.score(TEXTS)
    assert not isinstance(caught.value, ModelUnavailableError)
    assert harm(scorer) == HARM


@pytest.mark.parametrize(
    ("variable", "value", "http", "header", "sent"),
    [
        ("LIMEGATE_TOKEN", "abc\n", {}, "Authorization", "Bearer abc"),
        ("LIMEGATE_TOKEN", "Api-Key abc", {}, "Authorization", "Api-Key abc"),
        ("MY_KEY", "abc", {"token_variable": "MY_KEY", "token_header": "X-Key"}, "X-Key", "abc"),
        ("HF_TOKEN", "abc", {"preset": "huggingface"}, "Authorization", None),
    ],
)
def test_the_token(serve, monkeypatch, variable, value, http, header, sent):
    monkeypatch.setenv(variable, value)
    server = serve(plain)
    connect(server.url, **http).score(TEXTS)
    assert server.requests[0].headers[header] == sent


@pytest.mark.parametrize("value", ["", f"{SECRET}\nmore", f"{SECRET}é"])
def test_a_missing_or_malformed_token(serve, monkeypatch, value):
    monkeypatch.setenv("MY_KEY", value)
    with pytest.raises(ModelUnavailableError, match="Set MY_KEY") as caught:
        connect(serve(plain).url, token_variable="MY_KEY")
    assert SECRET not in str(caught.value)


def test_redirects_are_not_followed(serve):
    elsewhere = serve(plain)
    with pytest.raises(ModelUnavailableError, match="final URL"):
        connect(serve(lambda _: Reply(307, headers={"Location": elsewhere.url})).url).score(TEXTS)
    assert not elsewhere.requests


@pytest.mark.parametrize(
    "reply",
    [
        *(Reply(status, {"error": SECRET}, {"Location": f"/?key={SECRET}"}) for status in (200, 307, 400, 401, 500)),
        Reply(200, SECRET.encode()),
        HANG_UP,
    ],
)
def test_secrets_reach_no_error_or_log(serve, monkeypatch, caplog, reply):
    monkeypatch.setenv("LIMEGATE_TOKEN", SECRET)
    caplog.set_level(logging.DEBUG)
    server = serve(lambda _: reply)
    url = server.url.replace("//", f"//me:{SECRET}@") + f"/score?key={SECRET}"
    scorer = connect(url, retries=0, reply="abs(error)", token_header="X-Key")
    with pytest.raises(LimegateError) as caught:
        scorer.score(TEXTS)
    assert server.requests[0].path == f"/score?key={SECRET}"
    assert server.requests[0].headers["Authorization"].startswith("Basic ")
    assert caught.value.__context__ is None
    assert SECRET not in f"{caught.value!r} {scorer.model!r} {caplog.text}"


def test_other_users_of_httpx_keep_their_logs(serve, caplog):
    caplog.set_level(logging.INFO)
    server = serve(plain)
    connect(server.url, concurrency=1).score(TEXTS)
    httpx.post(server.url + "/theirs", json={"inputs": []})
    assert "/theirs" in caplog.text


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("https://me:p@ss@host.example:8443/a/b?key=1#c", "https://host.example:8443/a/b"),
        ("https://host.example/run/@team/model", "https://host.example/run/@team/model"),
        ("http://[::1]:80/a?b", "http://[::1]:80/a"),
        ("https://me:pass/word@host.example/", "an invalid URL"),
        ("http://[oops", "an invalid URL"),
    ],
)
def test_public_url(url, public):
    assert public_url(url) == public
