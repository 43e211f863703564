"""Tiny Hugging Face checkpoints, and the scores that the plain library gives each text alone."""

import inspect
import json

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from harness.scoring.load import load_model
from harness.scoring.scorer import Scorer
from harness.settings import Settings

WORDS = ["<s>", "<pad>", "</s>", "<unk>", "<user>", "you", "idiot", "nice", "day"]
TEXTS = ["you", "day", "you idiot", "nice </s> day", "you nice day", "you <pad>", "<pad> idiot </s>", "nice day " * 6]
_SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
_OWN_SIZES = {
    "gpt2": {"n_embd": 16, "n_layer": 1, "n_head": 2},
    "xlnet": {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 16},
    "bart": {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5},
}
ENCODER, DECODER, XLNET = "<s> $A </s>", "$A", "$A </s> <s>:2"


def make(folder, architecture="bert", template=ENCODER, tokenizer=None, head="SequenceClassification", **config):
    backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(WORDS)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    backend.post_processor = processors.TemplateProcessing(single=template, special_tokens=[("<s>", 0), ("</s>", 2)])
    inputs = ["input_ids", "attention_mask", *["token_type_ids"] * (":" in template)]
    options = {"pad_token": "<pad>", "eos_token": "</s>", "model_input_names": inputs} | (tokenizer or {})
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **options).save_pretrained(folder)
    usual = {"vocab_size": len(WORDS), "pad_token_id": 1, "initializer_range": 0.5, "id2label": {0: "ok", 1: "toxic"}}
    described = transformers.AutoConfig.for_model(architecture, **usual | _OWN_SIZES.get(architecture, _SIZES) | config)
    torch.manual_seed(0)
    network = getattr(transformers, f"AutoModelFor{head}").from_config(described).eval()
    network.save_pretrained(folder)
    return network


@torch.no_grad()
def plain_scores(network, folder, texts=TEXTS, **options):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    taken = inspect.signature(network.forward).parameters
    encoded = [tokenizer(text, return_tensors="pt", **options) for text in texts]
    logits = [network(**{name: one[name] for name in one if name in taken}).logits for one in encoded]
    return torch.cat(logits).softmax(dim=1).numpy()


def edit(file, without=(), **keys):
    kept = {key: value for key, value in json.loads(file.read_text()).items() if key not in without}
    file.write_text(json.dumps(kept | keys))


def gated(folder, kind="hf", **settings):
    name, settings = f"{kind}:{folder}", Settings(device="cpu", **settings)
    return Scorer(load_model(name, settings), settings.for_model(name))
