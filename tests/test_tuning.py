"""Hardening's training reads each text as scoring does."""

import numpy as np
import pytest
from checkpoints import DECODER, TEXTS, XLNET, gated, make

from harness.hardening import tuning
from harness.training import fine_tuning

NO_DROPOUT = dict.fromkeys(
    ("dropout", "summary_last_dropout", "hidden_dropout_prob", "attention_probs_dropout_prob"), 0.0
)


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("xlnet", {"template": XLNET, "tokenizer": {"padding_side": "left"}}),  # it classifies the last position
        ("bert", {"template": "<s>:1 $A </s>"}),
        ("bart", {}),  # it refuses a batch in which one text spells its closing token
        ("llama", {"template": DECODER, "pad_token_id": 2}),
    ],
)
def test_training_starts_from_the_scores_that_are_served(tmp_path, monkeypatch, architecture, options):
    make(tmp_path / "before", architecture, **options, **NO_DROPOUT)
    scorer, losses = gated(tmp_path / "before"), []
    scores = scorer.score(TEXTS)
    monkeypatch.setattr(fine_tuning, "half_precision", lambda _: None)
    monkeypatch.setattr(fine_tuning, "descend", lambda _, loss, batches, __: losses.extend(map(loss, batches)))
    tuning.tune("Tuning", scorer.model, TEXTS, scores, 0, tmp_path / "after")
    # The cross-entropy falls to the targets' own entropy only where the network gives exactly those.
    assert [loss.item() for loss in losses] == pytest.approx([-(scores * np.log(scores)).sum(axis=1).mean()], abs=1e-5)


@pytest.mark.parametrize(
    ("architecture", "options"), [("xlnet", {"template": XLNET}), ("gpt2", {"template": DECODER, "pad_token_id": None})]
)
def test_tuning_moves_the_scores_towards_their_targets(tmp_path, monkeypatch, architecture, options):
    make(tmp_path / "before", architecture, **options)
    monkeypatch.setattr(tuning, "LEARNING_RATE", 0.01)
    before, texts = gated(tmp_path / "before"), TEXTS * 160
    harmful = np.array(["idiot" in text for text in texts])
    tuning.tune("Tuning", before.model, texts, np.column_stack([~harmful, harmful]), 0, tmp_path / "after")
    errors = [np.abs(scorer.score(texts)[:, 1] - harmful).mean() for scorer in (before, gated(tmp_path / "after"))]
    assert errors[1] < errors[0] / 2
