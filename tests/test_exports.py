"""An ONNX export gets the scores that the plain library gives each text alone."""

import numpy as np
import onnx
import pytest
import torch
import transformers
from checkpoints import DECODER, TEXTS, WORDS, XLNET, edit, gated, make, plain_scores
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from harness.errors import ModelError

pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning", "ignore:Exporting aten"
)


class Logits(torch.nn.Module):
    def __init__(self, network, names):
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *inputs):
        return self.network(**dict(zip(self.names, inputs, strict=True))).logits


def export(folder, *arguments, width=None, **options):
    network = make(folder, *arguments, **options)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    example = tokenizer(["you idiot"], padding="max_length", max_length=width or 8, return_tensors="pt")
    torch.onnx.export(
        Logits(network, list(example)).eval(),
        tuple(example.values()),
        folder / "model.onnx",
        input_names=list(example),
        output_names=["logits"],
        dynamic_axes={name: {0: "batch"} if width else {0: "batch", 1: "tokens"} for name in example},
        dynamo=False,
    )
    return network


def scores(folder, texts=TEXTS, **settings):
    return gated(folder, "onnx", **settings).score(texts)


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("xlnet", {"template": XLNET}),
        ("xlnet", {"template": XLNET, "width": 16, "tokenizer": {"padding_side": "left"}}),
        ("bert", {"template": "<s>:1 $A </s>"}),
        ("bloom", {"template": DECODER, "pad_token_id": None}),
        ("bloom", {"template": DECODER, "pad_token_id": 2}),
    ],
)
def test_a_text_scores_in_a_batch_as_it_does_alone(tmp_path, architecture, options):
    network = export(tmp_path, architecture, **options)
    np.testing.assert_allclose(scores(tmp_path), plain_scores(network, tmp_path), atol=1e-4)
    np.testing.assert_allclose(scores(tmp_path, [""])[0], scores(tmp_path, ["", *TEXTS])[0], atol=1e-4)


def test_quantising_a_batch_at_one_scale_does_not_move_a_score(tmp_path):
    export(tmp_path)
    quantize_dynamic(tmp_path / "model.onnx", tmp_path / "model.onnx")
    scorer = gated(tmp_path, "onnx")
    np.testing.assert_allclose(scorer.score(TEXTS), [scorer.score([text])[0] for text in TEXTS], atol=1e-4)


@pytest.mark.parametrize("asked", [None, 64])
def test_a_long_text_fits_robertas_positions(tmp_path, asked):
    network, long = export(tmp_path, "roberta", max_position_embeddings=20), ["nice day " * 40]
    expected = plain_scores(network, tmp_path, long, truncation=True, max_length=18)
    np.testing.assert_allclose(scores(tmp_path, long, max_length=asked), expected, atol=1e-4)


def node(operator, *inputs, **attributes):
    return helper.make_node(operator, inputs, [operator], **attributes)


@pytest.mark.parametrize(
    ("nodes", "multi_label"),
    [
        ([node("Softmax", "logits"), node("Identity", "Softmax")], False),
        ([node("Sigmoid", "logits"), node("Cast", "Sigmoid", to=TensorProto.FLOAT)], True),
        ([node("Sigmoid", "logits"), node("Log", "Sigmoid")], True),
        ([node("LogSoftmax", "logits")], False),
        ([node("Exp", "logits"), node("ReduceSum", "Exp", "axes"), node("Div", "Exp", "ReduceSum")], False),
    ],
)
def test_scores_that_the_graph_has_activated_are_not_activated_again(tmp_path, nodes, multi_label):
    export(tmp_path)
    expected, proto = scores(tmp_path, multi_label=multi_label), onnx.load(tmp_path / "model.onnx")
    proto.graph.initializer.append(numpy_helper.from_array(np.array([1]), "axes"))
    proto.graph.node.extend(nodes)
    proto.graph.output[0].name = nodes[-1].op_type
    onnx.save(proto, tmp_path / "model.onnx")
    np.testing.assert_allclose(scores(tmp_path, multi_label=multi_label), expected, atol=1e-5)


def test_the_graphs_own_probabilities_go_before_its_logits(tmp_path):
    export(tmp_path)
    proto = onnx.load(tmp_path / "model.onnx")
    proto.graph.node.append(node("Sigmoid", "logits"))
    proto.graph.output.append(helper.make_tensor_value_info("Sigmoid", TensorProto.FLOAT, [None, 2]))
    onnx.save(proto, tmp_path / "model.onnx")
    with pytest.raises(ModelError, match="--multi-label"):
        scores(tmp_path)


@pytest.mark.parametrize("option", [{"do_lower_case": False}, {"strip_accents": False}, {"split_special_tokens": True}])
def test_options_that_only_tokenizer_config_holds(tmp_path, option):
    network, texts = export(tmp_path), ["You IDIOT", "idiót", "nice </s> day"]
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS))
    special = {"cls_token": "<s>", "sep_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>", "mask_token": "<s>"}
    transformers.BertTokenizerFast(str(tmp_path / "vocab.txt"), **special).save_pretrained(tmp_path)
    edit(tmp_path / "tokenizer_config.json", **option)
    np.testing.assert_allclose(scores(tmp_path, texts), plain_scores(network, tmp_path, texts), atol=1e-4)


def test_a_regression_head_is_refused(tmp_path):
    export(tmp_path, id2label={0: "toxic"}, problem_type="regression")
    with pytest.raises(ModelError, match="regression"):
        scores(tmp_path)
