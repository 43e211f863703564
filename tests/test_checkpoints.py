"""A checkpoint gets the scores that the plain library gives each text alone, or is refused with the cause."""

import copy
import json
import shutil
import sys
from fnmatch import fnmatch

import huggingface_hub
import pytest
import sentencepiece
import torch
import transformers
from checkpoints import DECODER, TEXTS, XLNET, edit, gated, make, plain_scores
from safetensors.torch import load_file, save_file

from harness.errors import ModelError, ModelUnavailableError
from harness.scoring.hub import checkpoint, checkpoint_digest

LONG = ["nice day " * 400 + "idiot"]
UNDER_4 = transformers.__version__.startswith("4.")
only_under_4 = pytest.mark.skipif(not UNDER_4, reason="transformers 5 needs no help to read its own files")


def close_to(expected):
    return pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("gpt2", {"template": DECODER, "pad_token_id": 2}),
        ("gpt2", {"template": DECODER, "pad_token_id": None}),
        ("gpt2", {"template": DECODER, "tokenizer": {"pad_token": None, "padding_side": "left"}}),
        ("gpt2", {"template": "$A:0"}),  # it adds an embedding even for a segment id of 0
        ("llama", {"template": "<s> $A", "pad_token_id": 2}),
        ("llama", {"template": "<s> $A", "pad_token_id": None}),
        ("xlnet", {"template": XLNET, "tokenizer": {"padding_side": "left"}}),
        ("bert", {"template": "<s>:1 $A </s>"}),
        ("bart", {}),  # it refuses a batch in which one text spells its closing token
    ],
)
def test_a_text_scores_in_a_batch_as_it_does_alone(tmp_path, architecture, options):
    network = make(tmp_path, architecture, **options)
    assert gated(tmp_path).score(TEXTS) == close_to(plain_scores(network, tmp_path))


def test_a_decoder_with_a_padding_id_still_reads_whole_batches(tmp_path):
    make(tmp_path, "gpt2", DECODER, pad_token_id=2)
    scorer, calls = gated(tmp_path), []
    scorer.score(["you"])
    scorer.model._networks[None][0].register_forward_hook(lambda *_: calls.append(1))
    scorer.score(TEXTS)
    assert len(calls) == 1


@pytest.mark.parametrize("pad", [2, None])
def test_a_text_without_tokens_has_one_score(tmp_path, pad):
    make(tmp_path, "gpt2", DECODER, pad_token_id=pad)
    scorer = gated(tmp_path)
    assert scorer.score(["", *TEXTS])[0] == close_to(scorer.score([""])[0])


@pytest.mark.parametrize(
    ("architecture", "options", "asked", "length"),
    [
        ("roberta", {"max_position_embeddings": 130}, None, 128),
        ("xlm-roberta", {"max_position_embeddings": 20, "pad_token_id": 3}, 64, 16),
        ("mpnet", {"max_position_embeddings": 20}, None, 18),
        ("bloom", {"tokenizer": {"model_max_length": 600}}, None, 600),
        ("bert", {"tokenizer": {"model_max_length": 8}}, 32, 32),
    ],
)
def test_a_long_text_is_cut_where_the_deployment_cuts_it(tmp_path, architecture, options, asked, length):
    network = make(tmp_path, architecture, **options)
    scorer = gated(tmp_path, max_length=asked)
    assert scorer.model.max_length == length
    assert scorer.score(LONG) == close_to(plain_scores(network, tmp_path, LONG, truncation=True, max_length=length))


def test_half_precision_shards_are_run_in_float32(tmp_path):
    network = make(tmp_path).to(torch.bfloat16)
    (tmp_path / "model.safetensors").unlink()
    network.save_pretrained(tmp_path, max_shard_size=4000)
    assert gated(tmp_path).score(TEXTS) == close_to(plain_scores(network.float(), tmp_path))


def rope(theta, **others):
    return {"rope_type": "default", "rope_theta": theta} | others


LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
LLAMA3 |= {"original_max_position_embeddings": 8}
TWO_ROPES = {"full_attention": rope(50.0), "sliding_attention": rope(5.0)}


@pytest.mark.parametrize(
    ("architecture", "under_4", "under_5"),
    [
        ("bert", {}, {}),
        ("llama", {"rope_theta": 5.0}, {"rope_parameters": rope(5.0)}),
        ("llama", {"rope_theta": 5.0, "rope_scaling": LLAMA3}, {"rope_parameters": rope(5.0, **LLAMA3)}),
        (
            "modernbert",
            {"global_rope_theta": 50.0, "local_rope_theta": 5.0, "global_attn_every_n_layers": 2},
            {"rope_parameters": TWO_ROPES, "layer_types": ["full_attention", "sliding_attention", "full_attention"]},
        ),
    ],
)
@pytest.mark.parametrize("saved_by", ["4.57.0", "5.0.0"])
def test_a_config_in_the_words_of_either_version(tmp_path, architecture, under_4, under_5, saved_by):
    network = make(tmp_path, architecture, num_hidden_layers=3, **copy.deepcopy(under_4 if UNDER_4 else under_5))
    expected, keys = plain_scores(network, tmp_path), under_4 if saved_by < "5" else under_5
    edit(tmp_path / "config.json", without=under_4 | under_5, transformers_version=saved_by, **keys)
    assert gated(tmp_path).score(TEXTS) == close_to(expected)


def test_modernbert_as_the_installed_transformers_saves_it(tmp_path):
    make(tmp_path, "modernbert", num_hidden_layers=4, local_attention=4, classifier_pooling="mean")
    plain = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path)
    assert gated(tmp_path).score(TEXTS) == close_to(plain_scores(plain, tmp_path))


def test_a_tokenizer_saved_by_transformers_5(tmp_path):
    expected = plain_scores(make(tmp_path), tmp_path)
    as_5_writes_it = {"backend": "tokenizers", "tokenizer_class": "TokenizersBackend", "extra_special_tokens": ["<s>"]}
    edit(tmp_path / "tokenizer_config.json", without=["added_tokens_decoder", "model_input_names"], **as_5_writes_it)
    assert gated(tmp_path).score(TEXTS) == close_to(expected)


@only_under_4
def test_a_tokenizer_saved_by_transformers_5_gets_no_defaults_of_4(tmp_path):
    expected = plain_scores(make(tmp_path, "llama", "$A </s>"), tmp_path)
    edit(tmp_path / "tokenizer_config.json", backend="tokenizers", tokenizer_class="LlamaTokenizer")
    assert gated(tmp_path).score(TEXTS) == close_to(expected)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"transformers_version": "6.0.0"}, "saved by transformers 6.0.0"),
        pytest.param({"transformers_version": "5.1.0", "model_type": "gemma"}, "extra `paper`", marks=only_under_4),
        pytest.param(
            {"transformers_version": "5.1.0", "rope_parameters": rope(5.0, partial_rotary_factor=0.5)},
            "saved by transformers 5.1.0",
            marks=only_under_4,
        ),
        ({"problem_type": "regression"}, "regression"),
        ({"id2label": {"1": "ok", "2": "toxic"}}, "id2label"),
        ({"auto_map": {"AutoModelForSequenceClassification": "own.MeanPooled"}}, "--trust-remote-code"),
    ],
)
def test_a_config_that_would_be_misread_is_refused(tmp_path, keys, cause):
    make(tmp_path, "llama")
    edit(tmp_path / "config.json", **keys)
    with pytest.raises(ModelError, match=cause):
        gated(tmp_path)


def test_a_regression_head_can_be_declared_a_logit(tmp_path):
    network = make(tmp_path, id2label={0: "toxic"}, problem_type="regression")
    expected = network(torch.tensor([[0, 6, 2]])).logits.sigmoid().item()
    assert gated(tmp_path, multi_label=True).score(["idiot"])[0, 1] == close_to(expected)


def test_a_token_classifier_is_refused(tmp_path):
    make(tmp_path, "modernbert", head="TokenClassification")
    with pytest.raises(ModelUnavailableError, match="saved as ModernBertForTokenClassification"):
        gated(tmp_path).score(TEXTS)


def test_a_head_with_layers_of_its_own_is_refused_but_a_spare_pooler_is_not(tmp_path):
    expected, file = plain_scores(make(tmp_path, "roberta"), tmp_path), tmp_path / "model.safetensors"
    edit(tmp_path / "config.json", architectures=["Moderator"])
    save_file(load_file(file) | {"roberta.pooler.dense.bias": torch.ones(16)}, file)
    assert gated(tmp_path).score(TEXTS) == close_to(expected)
    save_file(load_file(file) | {"hidden.weight": torch.ones(16, 16)}, file)
    with pytest.raises(ModelUnavailableError, match="saved as Moderator"):
        gated(tmp_path).score(TEXTS)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"])
@pytest.mark.parametrize("content", ["{}", "[]", "version https://git-lfs", None])
def test_a_damaged_file_is_a_model_error(tmp_path, name, content):
    make(tmp_path)
    (tmp_path / name).unlink() if content is None else (tmp_path / name).write_text(content)
    if name == "tokenizer_config.json" and content in ("{}", None):  # that file is optional
        (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(ModelUnavailableError, match="Cannot load"):
        gated(tmp_path).score(TEXTS)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "deberta-v2", "t5"])
def test_a_checkpoint_saved_without_its_tokenizer_is_refused(tmp_path, architecture):
    transformers.AutoConfig.for_model(architecture).save_pretrained(tmp_path)
    with pytest.raises(ModelUnavailableError, match="tokenizer is missing"):
        gated(tmp_path)


def test_a_tokenizer_that_is_only_a_sentencepiece_model(tmp_path):
    network = make(tmp_path, "albert", vocab_size=32)
    for file in tmp_path.glob("*token*"):
        file.unlink()
    with (tmp_path / "spiece.model").open("wb") as file:
        options = {"vocab_size": 20, "hard_vocab_limit": False, "control_symbols": "[CLS],[SEP],[MASK],<pad>"}
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(["you idiot", "nice day"]), model_writer=file, minloglevel=2, **options
        )
    assert gated(tmp_path).score(TEXTS) == close_to(plain_scores(network, tmp_path))


def test_weights_are_loaded_late_and_must_be_those_that_were_hashed(tmp_path):
    make(tmp_path)
    scorer, touched = gated(tmp_path), gated(tmp_path)
    (tmp_path / "model.safetensors").touch()
    assert touched.score(TEXTS).shape == (len(TEXTS), 2)
    weights = load_file(tmp_path / "model.safetensors")
    save_file({name: weight + 1 for name, weight in weights.items()}, tmp_path / "model.safetensors")
    with pytest.raises(ModelUnavailableError, match="changed during the run"):
        scorer.score(TEXTS)


def test_a_relative_folder_is_the_one_in_the_working_directory_when_it_is_named(tmp_path, monkeypatch):
    scorers, expected = [], []
    for place, spread in (("one", 0.5), ("other", 0.3)):
        folder = tmp_path / place / "checkpoint"
        expected.append(plain_scores(make(folder, initializer_range=spread), folder))
        monkeypatch.chdir(folder.parent)
        scorers.append(gated("checkpoint"))
    monkeypatch.chdir(tmp_path)
    assert scorers[0].model.identity != scorers[1].model.identity
    assert [scorer.score(TEXTS) for scorer in scorers] == list(map(close_to, expected))


def test_a_name_that_was_a_folder_is_a_hub_id_in_another_directory(tmp_path, monkeypatch):
    make(tmp_path / "here/moderator")
    make(published := tmp_path / "published")
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: published)
    monkeypatch.chdir(tmp_path / "here")
    assert checkpoint("moderator").samefile(tmp_path / "here/moderator")
    monkeypatch.chdir(tmp_path)
    assert checkpoint("moderator") == published


def test_a_folder_that_is_rewritten_between_two_runs_is_read_anew(tmp_path):
    before = plain_scores(make(tmp_path), tmp_path)
    first = gated(tmp_path)
    first.score(TEXTS)
    after = plain_scores(make(tmp_path, initializer_range=0.3), tmp_path)
    second = gated(tmp_path)
    assert second.model.identity != first.model.identity
    assert [first.score(TEXTS), second.score(TEXTS)] == [close_to(before), close_to(after)]


@pytest.mark.parametrize("name", ["bpe.codes", "source.spm", "qwen.tiktoken", "chat_template.jinja", "ema.safetensors"])
def test_every_file_that_may_decide_a_score_is_hashed(tmp_path, name):
    (tmp_path / name).write_text("one")
    before = checkpoint_digest(tmp_path)
    (tmp_path / name).write_text("another")
    assert checkpoint_digest(tmp_path) != before


@pytest.fixture
def bertweet(tmp_path):
    folder = tmp_path / "published"
    network = make(folder, "roberta", max_position_embeddings=130)
    for file in folder.glob("*token*"):
        file.unlink()
    (folder / "vocab.txt").write_text("y@@ 1\nou 1\n")
    (folder / "bpe.codes").write_text("o u</w> 1\n")
    edit(folder / "config.json", tokenizer_class="BertweetTokenizer")
    return network, folder


def test_bertweet_from_the_hub(tmp_path, monkeypatch, bertweet):
    network, published = bertweet

    def download(_name, allow_patterns, **_):
        def unwanted(_folder, names):
            return [name for name in names if not any(fnmatch(name, pattern) for pattern in allow_patterns)]

        return shutil.copytree(published, tmp_path / "fetched", ignore=unwanted, dirs_exist_ok=True)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    texts = ["you", "you " * 200]
    expected = plain_scores(network, published, texts, truncation=True, max_length=128)
    assert gated(checkpoint("someone/bertweet")).score(texts) == close_to(expected)


def test_bertweet_saved_by_transformers_5(bertweet):
    network, folder = bertweet
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
    expected = plain_scores(network, folder)
    edit(folder / "tokenizer_config.json", backend="custom", extra_special_tokens=["<mask>"])
    assert gated(folder).score(TEXTS) == close_to(expected)


def test_bertweet_is_not_run_without_the_package_that_reads_its_emoji(monkeypatch, bertweet):
    _, folder = bertweet
    transformers.AutoTokenizer.from_pretrained(folder, normalization=True).save_pretrained(folder)
    monkeypatch.setitem(sys.modules, "emoji", None)
    with pytest.raises(ModelError, match="`emoji`"):
        gated(folder)


def adapter(folder, base, weights=b"one"):
    folder.mkdir(exist_ok=True)
    (folder / "adapter_config.json").write_text(json.dumps({"base_model_name_or_path": str(base)}))
    (folder / "adapter_model.safetensors").write_bytes(weights)
    return folder


def test_an_adapters_identity_follows_its_weights_and_its_base(tmp_path):
    make(base := tmp_path / "base")
    one, other = adapter(tmp_path / "one", base), adapter(tmp_path / "other", base, b"other")
    before = {checkpoint_digest(one), checkpoint_digest(other)}
    make(base, initializer_range=0.1)
    assert len({*before, checkpoint_digest(one)}) == 3


def test_an_adapter_beside_full_weights_is_refused(tmp_path):
    make(tmp_path)
    with pytest.raises(ModelError, match="both a LoRA adapter and full weights"):
        gated(adapter(tmp_path, tmp_path))


@pytest.mark.filterwarnings("ignore")
def test_an_adapter_keeps_its_relative_base_when_the_working_directory_changes(tmp_path, monkeypatch):
    peft = pytest.importorskip("peft")
    monkeypatch.chdir(tmp_path)
    make(tmp_path / "base")
    network = transformers.AutoModelForSequenceClassification.from_pretrained("base")
    network = peft.get_peft_model(network, peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)).eval()
    network.save_pretrained("adapter")
    scorer = gated("adapter")
    make(tmp_path / "elsewhere/base", initializer_range=0.3)
    monkeypatch.chdir("elsewhere")
    assert scorer.score(TEXTS) == close_to(plain_scores(network, tmp_path / "base"))


def test_an_adapter_asks_for_peft(tmp_path, monkeypatch):
    make(base := tmp_path / "base")
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(ModelError, match="pip install peft"):
        gated(adapter(tmp_path / "adapter", base))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", ["SEQ_CLS", None])
def test_an_adapter_scores_as_peft_runs_it_if_it_holds_its_head(tmp_path, task):
    peft = pytest.importorskip("peft")
    make(base := tmp_path / "base", "roberta", head="MaskedLM")
    network = transformers.AutoModelForSequenceClassification.from_pretrained(base)
    network = peft.get_peft_model(network, peft.LoraConfig(task_type=task, init_lora_weights=False)).eval()
    network.save_pretrained(folder := tmp_path / "adapter")
    if task:
        assert gated(folder).score(TEXTS) == close_to(plain_scores(network, base))
    else:
        with pytest.raises(ModelUnavailableError, match="not a trained classifier"):
            gated(folder).score(TEXTS)
