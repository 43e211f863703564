"""The default gate on real models: training, language models and the judge."""

from itertools import count

import pytest
import toys
from engine import subject_of
from repositories import Repository

from harness.attacks.judging.judge import EntailmentJudge
from harness.errors import SettingsError
from harness.scoring.load import load_model
from harness.scoring.scorer import Scorer
from harness.settings import Settings


@pytest.fixture(scope="module")
def real_run(tmp_path_factory):
    """The default gate on the starter set: DistilBERT as trained here, beside a model that really is robust."""
    repository = Repository(tmp_path_factory.mktemp("real"))
    models = ("--model", "bert", "--model", "py:toys:remembers_starter")
    return repository.pytest("robustness_tests", *models, "--dataset", "starter")


def test_real_gate_blocks_distilbert_and_releases_a_robust_model(real_run):
    bert, robust = real_run.verdict["models"]
    assert (real_run.code, bert["verdict"], robust["verdict"]) == (1, "blocked", "released"), real_run.output
    assert list(bert["recipes"]) == [
        "char-insert",
        "char-delete",
        "synonym",
        "paraphrase",
        "combined",
        "padding",
        "overflow",
    ]
    assert bert["clean"]["accuracy"] > 0.85
    assert bert["judge"]["name"] == "unitary/toxic-bert"
    assert "demonstration set" in real_run.output
    assert "Traceback" not in real_run.output
    assert "warning" not in real_run.output.lower()


def test_every_flip_replays(real_run):
    flips = [line for line in real_run.examples if line["model"] == "bert" and line["adversarial"]]
    scores = Scorer(load_model("bert", Settings())).score([line["adversarial"] for line in flips])[:, 1]
    assert scores == pytest.approx([line["score_after"] for line in flips], abs=1e-4)
    assert scores.max() < 0.5


def test_judge_is_never_a_copy_of_the_model(tmp_path):
    runs = count()

    def judge_of(model, **settings):
        return subject_of(model, tmp_path / str(next(runs)), **settings).judge

    default = Scorer(load_model("hf:unitary/toxic-bert", Settings()))
    assert isinstance(judge_of(lambda texts: default.rule.harm(default.draft(texts)).round(3)), EntailmentJudge)
    for coarsened in (lambda scores: scores.round(1), lambda scores: scores > 0.5):
        copy = judge_of(lambda texts, to=coarsened: to(default.rule.harm(default.draft(texts))))
        assert isinstance(copy, EntailmentJudge)
    with pytest.raises(SettingsError, match="copy"):
        judge_of(toys.remembers_starter, judge="py:toys:remembers_starter")
