import json
import shutil

import numpy as np
import onnx
import pytest
import torch
import transformers
from onnx import TensorProto, helper
from skl2onnx import to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from harness.errors import ModelError
from harness.scoring.load import load_model
from harness.scoring.onnx import OnnxModel
from harness.scoring.scorer import Scorer
from harness.settings import ModelSettings, Settings

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "you", "idiot", "nice", "day"]
TEXTS = ["You IDIOT", "nice day", "", "🙂", "you nice nice idiot day", "day you " * 30 + "idiot"]
INPUTS = ("input_ids", "attention_mask", "token_type_ids")


def load(path, **table):
    settings = ModelSettings(**table)
    return Scorer(OnnxModel(path, settings, "auto"), settings)


def export(folder, labels=("ok", "toxic"), inputs=INPUTS, fixed=False, **options):
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    tokenizer = transformers.BertTokenizerFast(str(folder / "vocab.txt"))
    example = tokenizer(["you idiot", "day"], padding="max_length", truncation=True, max_length=8, return_tensors="pt")
    tokenizer.save_pretrained(folder)  # with that call's padding and truncation, as after training
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    sizes |= {"vocab_size": len(WORDS), "max_position_embeddings": 16}
    config = transformers.BertConfig(**sizes, initializer_range=0.5, id2label=dict(enumerate(labels)))
    config.update(options)
    torch.manual_seed(0)
    network = transformers.BertForSequenceClassification(config).eval()
    network.save_pretrained(folder)
    torch.onnx.export(
        network,
        tuple(example[name][1:] for name in inputs),
        folder / "model.onnx",
        input_names=list(inputs),
        output_names=["logits"],
        dynamic_axes=None if fixed else {name: {0: "batch", 1: "tokens"} for name in inputs},
        dynamo=False,
    )
    return folder


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return export(tmp_path_factory.mktemp("export"))


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "copy")


def pipeline(path, classes=("toxic", "ok"), shape=(None,), **options):
    fitted = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(TEXTS[: len(classes)], classes)
    types = [("text", StringTensorType(list(shape)))]
    onnx.save(to_onnx(fitted, initial_types=types, options={LogisticRegression: options}), path)
    return fitted


@pytest.mark.parametrize(
    ("options", "max_length"),
    [
        ({}, None),
        ({}, 4),
        ({"labels": ("LABEL_0", "LABEL_1"), "inputs": INPUTS[:2]}, None),
        ({"labels": ("toxic",), "inputs": INPUTS[:1]}, None),
        ({"labels": ("toxic", "threat", "insult"), "problem_type": "multi_label_classification"}, None),
        ({"fixed": True}, 8),
    ],
)
def test_an_export_matches_its_pytorch_model(tmp_path, options, max_length):
    export(tmp_path, **options)
    ours = load(tmp_path, max_length=None if "fixed" in options else max_length)
    theirs = Scorer(load_model(f"hf:{tmp_path}", Settings(device="cpu", max_length=max_length)))
    np.testing.assert_allclose(ours.score(TEXTS), theirs.score(TEXTS), atol=1e-5)
    assert (ours.model.labels, ours.model.multi_label) == (theirs.model.labels, theirs.model.multi_label)
    assert ours.cut(TEXTS) == theirs.cut(TEXTS)


def test_the_multi_label_setting_gives_a_sigmoid(exported):
    independent = load(exported, multi_label=True).score(TEXTS)
    odds = independent / (1 - independent)
    assert not np.allclose(independent.sum(axis=1), 1)
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), load(exported).score(TEXTS))


def test_a_graph_that_ends_in_a_softmax_gets_no_second_one(exported, folder):
    proto = onnx.load(folder / "model.onnx")
    proto.graph.node.append(helper.make_node("Softmax", ["logits"], ["probabilities"]))
    proto.graph.output[0].name = "probabilities"
    onnx.save(proto, folder / "model.onnx")
    np.testing.assert_allclose(load(folder).score(TEXTS), load(exported).score(TEXTS), atol=1e-6)


def test_the_hub_layout(exported, folder):
    (folder / "onnx").mkdir()
    (folder / "model.onnx").rename(folder / "onnx/model.onnx")
    np.testing.assert_array_equal(load(folder).score(TEXTS), load(exported).score(TEXTS))


def test_identity_follows_the_model_and_not_its_siblings(exported, folder):
    def identity():
        return load(folder).model.identity

    for name in ("notes.json", "other.onnx"):
        (folder / name).write_text("not this")
    seen = [identity()]
    assert seen == [load(exported / "model.onnx").model.identity]
    file = folder / "model.onnx"
    onnx.save(onnx.load(file), file, save_as_external_data=True, location="weights.bin", size_threshold=200)
    seen.append(identity())
    (folder / "weights.bin").write_bytes((folder / "weights.bin").read_bytes()[:-4] + bytes(4))
    seen.append(identity())
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokenizer["normalizer"]["lowercase"] = False
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    assert len({*seen, identity()}) == 4


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize(("classes", "shape"), [(("toxic", "ok"), (None,)), ((10, 2, 0), (None, 1))])
def test_a_pipeline_matches_scikit_learn(tmp_path, zipmap, classes, shape):
    fitted = pipeline(tmp_path / "a.onnx", classes, shape, zipmap=zipmap)
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / name).write_text("another program's")
    scorer = load(tmp_path)
    assert scorer.model.labels == tuple(map(str, fitted.classes_))
    for texts in (TEXTS, [""], ["", " ", "🙂"]):  # also a batch without a single token
        np.testing.assert_allclose(scorer.score(texts), fitted.predict_proba(texts), atol=1e-5)


def test_a_pipeline_that_gives_only_labels(tmp_path):
    pipeline(file := tmp_path / "a.onnx", zipmap=False)
    proto = onnx.load(file)
    del proto.graph.output[1]
    onnx.save(proto, file)
    scorer = load(file)
    assert scorer.rule.harm(scorer.score(TEXTS[:2])).tolist() == [1, 0]


def identity_graph(name, kind, shape):
    ports = [[helper.make_tensor_value_info(port, kind, shape)] for port in (name, "states")]
    graph = helper.make_graph([helper.make_node("Identity", [name], ["states"])], "graph", *ports)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"model.onnx": None}, "no .onnx file"),
        ({"model.onnx": None, "a.onnx": b"", "b.onnx": b""}, "a.onnx, b.onnx"),
        ({"model.onnx": b""}, "not a usable"),
        ({"model.onnx": b"version https://git-lfs"}, "not a usable"),
        ({"model.onnx": identity_graph("pixels", TensorProto.FLOAT, ["n", 3])}, "takes pixels"),
        ({"model.onnx": identity_graph("input_ids", TensorProto.INT64, ["n", "m", 8])}, "classification head"),
        ({"tokenizer.json": None}, "needs tokenizer.json"),
    ],
)
def test_what_is_not_a_model(folder, files, message):
    for name, content in files.items():
        (folder / name).unlink() if content is None else (folder / name).write_bytes(content)
    with pytest.raises(ModelError, match=message):
        load(folder)


def test_a_missing_file(tmp_path):
    with pytest.raises(ModelError, match="no file or folder"):
        load(tmp_path / "gone.onnx")
