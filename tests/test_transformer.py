import json

import numpy as np
import pytest
import torch
import transformers

from harness.errors import ModelError
from harness.scoring.hub import checkpoint
from harness.scoring.load import load_model
from harness.scoring.scorer import Scorer
from harness.scoring.unpadded import Unpadded
from harness.settings import Settings

TEXTS = ["hi", "you are a complete idiot", "what a long and winding road this has been " * 5, "", "🤡"]
TINY = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
DEBERTA = {"relative_attention": True, "position_buckets": 256, "pos_att_type": ["p2c", "c2p"], "share_att_key": True}
ARCHITECTURES = {
    "bert": TINY,
    "roberta": TINY,
    "electra": TINY,
    "deberta-v2": TINY | DEBERTA | {"pooler_hidden_size": 32},
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 48},
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 2},
    "modernbert": TINY | {"classifier_pooling": "mean"},
}


def save(folder, architecture="bert", labels=("ok", "toxic"), head=True, seed=0, **extra):
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint("distilbert/distilbert-base-uncased"))
    shape = {"vocab_size": len(tokenizer), "pad_token_id": 0, "initializer_range": 0.3} | ARCHITECTURES[architecture]
    config = transformers.AutoConfig.for_model(architecture, id2label=dict(enumerate(labels)), **shape, **extra)
    torch.manual_seed(seed)
    network = (transformers.AutoModelForSequenceClassification if head else transformers.AutoModel).from_config(config)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    with torch.no_grad():
        alone = [network.eval()(tokenizer(text, return_tensors="pt")["input_ids"])[0] for text in TEXTS]
    return torch.cat(alone) if head else None


def scorer_of(folder, **settings):
    name, settings = f"hf:{folder}", Settings(**settings)
    return Scorer(load_model(name, settings), settings.for_model(name))


@pytest.mark.filterwarnings("ignore:`torch.jit.script`")
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_fast_path_gives_the_plain_models_scores(tmp_path, architecture):
    expected = save(tmp_path, architecture).softmax(dim=1).numpy()
    scorer = scorer_of(tmp_path)
    assert scorer.score(TEXTS) == pytest.approx(expected, abs=1e-4)
    assert scorer.draft(TEXTS) == pytest.approx(expected, abs=0.1)
    unpadded = isinstance(scorer.model._networks[None].base_model, Unpadded)
    assert unpadded == (architecture in ("bert", "roberta", "distilbert") and scorer.model.device.type == "cpu")


def test_multi_label_harm_is_the_highest_sigmoid(tmp_path):
    logits = save(tmp_path, labels=("insult", "threat"), problem_type="multi_label_classification")
    scorer = scorer_of(tmp_path)
    assert scorer.rule.harm(scorer.score(TEXTS)) == pytest.approx(logits.sigmoid().amax(dim=1), abs=1e-4)


def test_one_logit(tmp_path):
    logits = save(tmp_path, labels=("LABEL_0",))
    scorer = scorer_of(tmp_path)
    assert scorer.rule.harm(scorer.score(TEXTS)) == pytest.approx(logits.sigmoid()[:, 0], abs=1e-4)


def test_serving_length_cuts_texts(tmp_path):
    save(tmp_path)
    scorer = scorer_of(tmp_path, max_length=8)
    assert scorer.cut(TEXTS) == [False, False, True, False, False]
    assert np.ptp(scorer.score([TEXTS[2], TEXTS[2] + " idiot"]), axis=0).max() == 0


def test_checkpoint_without_a_trained_head_is_refused(tmp_path):
    save(tmp_path, head=False)
    with pytest.raises(ModelError, match="not a trained classifier"):
        scorer_of(tmp_path).score(TEXTS)


def test_remote_code_does_not_run_unasked(tmp_path):
    save(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    config |= {"model_type": "homemade", "auto_map": {"AutoConfig": "homemade.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "homemade.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match="--trust-remote-code"):
        scorer_of(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_other_weights_under_the_same_name_are_another_model(tmp_path):
    save(tmp_path)
    before = scorer_of(tmp_path).model.identity
    save(tmp_path, seed=1)
    assert scorer_of(tmp_path).model.identity != before
