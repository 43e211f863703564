import json
import platform
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers

from harness.errors import ModelError
from harness.scoring.hardware import for_inference, half_precision
from harness.scoring.hub import checkpoint
from harness.scoring.load import load_model
from harness.scoring.packing import PackedLinear
from harness.scoring.scorer import Scorer
from harness.scoring.unpadded import Unpadded
from harness.settings import Settings

TEXTS = ["hi", "you are a complete idiot", "what a long and winding road this has been " * 5, "", "🤡"]
TINY = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
DEBERTA = {"relative_attention": True, "position_buckets": 256, "pos_att_type": ["p2c", "c2p"], "share_att_key": True}
ARCHITECTURES = {
    "bert": TINY,
    "roberta": TINY,
    "electra": TINY | {"embedding_size": 32},
    "xlm-roberta": TINY,
    "deberta-v2": TINY | DEBERTA | {"pooler_hidden_size": 32},
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 48},
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 2},
    "modernbert": TINY | {"classifier_pooling": "mean"},
}
UNPADDED = ("bert", "roberta", "xlm-roberta", "electra", "distilbert")
CPU = torch.device("cpu")
on_x86 = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="weights are packed only on x86")


def save(folder, architecture="bert", labels=("ok", "toxic"), head=True, seed=0, **extra):
    pretrained = checkpoint("distilbert/distilbert-base-uncased")
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        pretrained, model_input_names=["input_ids", "attention_mask"]
    )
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


def is_packed(network):
    kinds = set(map(type, network.modules()))
    assert (PackedLinear in kinds) != (torch.nn.Linear in kinds)
    return PackedLinear in kinds


def networks_that_ran(folder):
    """The exact network, and the draft if this CPU has one."""
    scorer = scorer_of(folder, device="cpu")
    scorer.score(TEXTS)
    scorer.draft(TEXTS)
    return [network for network, _ in scorer.model._networks.values()]


@on_x86
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_fast_paths_are_taken(tmp_path, architecture):
    save(tmp_path, architecture)
    for network in networks_that_ran(tmp_path):
        assert is_packed(network)
        assert isinstance(network.base_model, Unpadded) == (architecture in UNPADDED)


def test_a_shortcut_that_does_not_fit_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setitem(ARCHITECTURES, "electra", TINY | {"embedding_size": 16})
    expected = save(tmp_path, "electra").softmax(dim=1).numpy()
    assert scorer_of(tmp_path, device="cpu").score(TEXTS) == pytest.approx(expected, abs=1e-4)


def test_deberta_projects_only_the_distances_that_occur(tmp_path):
    save(tmp_path, "deberta-v2")
    lengths = []
    for network in networks_that_ran(tmp_path):
        keys = network.base_model.encoder.layer[0].attention.self.key_proj
        keys.register_forward_pre_hook(lambda _, inputs: lengths.append(inputs[0].shape[1]))
        network(torch.tensor([[5, 6, 7]]))
    assert set(lengths) == {3, 6}  # the tokens, and the distances from -3 to 2


def refuse(*_):
    raise RuntimeError("could not create a primitive")


def operators(fault):
    pack, multiply = torch.ops.mkldnn._reorder_linear_weight, torch.ops.mkldnn._linear_pointwise
    faulty = {
        "raise": refuse,
        "give NaN": lambda *arguments: multiply(*arguments) * torch.nan,
        "are a little off": lambda *arguments: multiply(*arguments) * 1.05,
        "drop the bias": lambda x, weight, _, *rest: multiply(x, weight, None, *rest),
    }
    if fault == "are missing":
        return SimpleNamespace()
    return SimpleNamespace(_reorder_linear_weight=pack, _linear_pointwise=faulty[fault])


@on_x86
@pytest.mark.parametrize("fault", ["are missing", "raise", "give NaN", "are a little off", "drop the bias"])
@pytest.mark.parametrize("dtype", list(dict.fromkeys([None, half_precision(CPU)])), ids=str)
def test_layers_stay_plain_if_the_private_operators(monkeypatch, fault, dtype):
    network = torch.nn.Sequential(torch.nn.Linear(8, 16, bias=False), torch.nn.Linear(16, 4))
    torch.nn.init.ones_(network[1].bias)
    assert is_packed(for_inference(network, CPU, dtype))
    monkeypatch.setattr(torch.ops, "mkldnn", operators(fault))
    fallback, rows = for_inference(network, CPU, dtype), torch.ones(3, 8, dtype=dtype)
    assert not is_packed(fallback)
    assert torch.equal(fallback(rows), network.to(dtype=dtype)(rows))


@on_x86
@pytest.mark.parametrize("fault", ["are missing", "are a little off"])
def test_a_checkpoint_keeps_its_scores_and_its_shortcuts_if_the_private_operators(tmp_path, monkeypatch, fault):
    expected = save(tmp_path).softmax(dim=1).numpy()
    monkeypatch.setattr(torch.ops, "mkldnn", operators(fault))
    assert scorer_of(tmp_path, device="cpu").score(TEXTS) == pytest.approx(expected, abs=1e-4)
    assert all(isinstance(network.base_model, Unpadded) for network in networks_that_ran(tmp_path))


@pytest.mark.parametrize(
    ("functions", "expected"),
    [
        ({"get_capabilities": lambda: {"avx512_bf16": True}}, torch.bfloat16),
        ({"get_capabilities": lambda: {"avx2": True}}, None),
        ({"_is_avx512_bf16_supported": lambda: True}, torch.bfloat16),
        ({"_is_avx512_bf16_supported": lambda: False}, None),
        ({}, None),
    ],
)
def test_bfloat16_is_used_where_any_release_of_torch_says_that_the_cpu_has_it(monkeypatch, functions, expected):
    monkeypatch.setattr(torch, "cpu", SimpleNamespace(**functions))
    assert half_precision(CPU) == expected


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
