"""An ONNX graph: a transformer export beside its tokenizer, or a pipeline that takes strings."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # its wheels report usage unless told not to before they load

import numpy as np
import onnx
import onnxruntime

from harness.errors import ModelError
from harness.scoring.batching import Tokens, fastest_batching, in_batches, one_by_one, probe_inputs
from harness.scoring.config_files import is_multi_label, label_names, read_config, token_limit
from harness.scoring.hub import present_digest
from harness.scoring.model import Floats, Model, batch_length
from harness.scoring.onnx_tokenizer import ExportTokenizer
from harness.scoring.outputs import from_logits
from harness.settings import ModelSettings

_TOKEN_INPUTS = {"input_ids", "attention_mask", "token_type_ids"}
_DESCRIPTIONS = ("tokenizer.json", "config.json", "tokenizer_config.json")
# Operators that pass scores on as they are, whatever they do to their shape or their type.
_PASSING = {
    *("Identity", "Cast", "CastLike", "Clip", "Dropout", "QuantizeLinear", "DequantizeLinear"),
    *("Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Gather", "Slice", "Split"),
}
_LOGARITHMS = {"LogSoftmax", "Log"}
_ACTIVATIONS = {"Softmax", "Sigmoid", "QLinearSoftmax", "QLinearSigmoid", *_LOGARITHMS}


class OnnxModel(Model):
    batch_size = 256

    def __init__(self, path: Path, settings: ModelSettings, device: str) -> None:
        file = _model_file(path)
        self._tokenizer: ExportTokenizer | None = None
        try:
            proto = onnx.load(file, format="protobuf", load_external_data=False)
            takes_tokens, folder = any(port.name == "input_ids" for port in proto.graph.input), _described_in(file)
            files = {file, *(file.parent / name for name in _external_data(proto.graph))}
            files |= {folder / name for name in _DESCRIPTIONS if takes_tokens and (folder / name).is_file()}
            self.identity = present_digest(files)
            self._session = _session(file, proto, device)
            self._inputs = {port.name: port for port in self._session.get_inputs()}
            if takes_tokens and self._inputs.keys() <= _TOKEN_INPUTS:
                self._as_transformer(folder, proto.graph, settings)
            elif [port.type for port in self._inputs.values()] == ["tensor(string)"]:
                self._as_pipeline(proto.graph)
            else:
                raise ValueError(f"it takes {', '.join(self._inputs)}, not one input of strings or token ids")
            if any(port.shape[:1] == [1] for port in self._inputs.values()):
                self.batch_size = 1
            self.predict(list(self.encode(["Hello there."])), draft=False)
            if present_digest(files) != self.identity:
                raise ValueError("its files changed while they were read")
        except Exception as error:  # protobuf, onnxruntime and tokenizers share no narrower class
            raise ModelError(f"{file} is not a usable ONNX classifier: {error}") from error

    def _as_pipeline(self, graph: onnx.GraphProto) -> None:
        scores = [port for port in self._session.get_outputs() if _is_real(port)]
        self._output = (scores or self._session.get_outputs())[0].name
        classes = [field for node in graph.node for field in node.attribute if field.name.startswith("classlabels_")]
        if scores and classes:
            self.labels = tuple(map(bytes.decode, classes[-1].strings)) or tuple(map(str, classes[-1].ints))

    def _as_transformer(self, folder: Path, graph: onnx.GraphProto, settings: ModelSettings) -> None:
        if not ((folder / "tokenizer.json").is_file() and (folder / "config.json").is_file()):
            raise ValueError("it takes token ids, so it needs tokenizer.json and config.json beside it")
        config, options = read_config(folder / "config.json"), read_config(folder / "tokenizer_config.json")
        self.labels, self.multi_label = label_names(config), is_multi_label(config, settings.multi_label)
        self._output, self._last_step = _score_output(self._session.get_outputs(), graph)
        width = self._inputs["input_ids"].shape[-1]
        self._width = width if isinstance(width, int) else None
        limit = token_limit(config, settings.max_length or self._width or options.get("model_max_length"))
        self.max_length = min(limit, self._width or limit)
        self.batch_length = batch_length(self._session.get_providers() == ["CPUExecutionProvider"])
        self._tokenizer = ExportTokenizer(folder / "tokenizer.json", options, config, self.max_length)
        probe = probe_inputs(self._tokenizer.encode)
        raw = in_batches(self._run, one_by_one, probe)
        # A softmax may also be written out in several steps, but logits never sum to 1 for every text.
        if raw.min() >= 0 and np.allclose(raw.sum(axis=1), 1, atol=1e-3):
            self._last_step = "Softmax"

        def logits(batch: list[Tokens]) -> Floats:
            """A confident model's probabilities would hide the difference that a batch makes."""
            return np.log(self._probabilities(batch) + 1e-12)

        self._batching = fastest_batching(logits, probe, in_batches(logits, one_by_one, probe)) or one_by_one

    def encode(self, texts: list[str]) -> Sequence[Any]:
        return self._tokenizer.encode(texts) if self._tokenizer else texts

    def predict(self, inputs: list[Any], draft: bool) -> Any:
        if not self._tokenizer:
            (port,) = self._inputs.values()
            texts = np.array(inputs, dtype=object)
            (rows,) = self._session.run([self._output], {port.name: texts[:, None] if len(port.shape) == 2 else texts})
            # A ZipMap's rows are dicts. The graph's own order is the one that `labels` renames.
            named = [{str(key): score for key, score in row.items()} for row in rows if isinstance(row, dict)]
            return [[row[label] for label in self.labels] for row in named] or rows
        return in_batches(self._probabilities, self._batching, inputs)

    def _probabilities(self, batch: list[Tokens]) -> Floats:
        scores = self._run(batch)
        if self._last_step not in _ACTIVATIONS:
            return from_logits(scores, self.multi_label)
        return np.exp(scores) if self._last_step in _LOGARITHMS else scores

    def _run(self, batch: list[Tokens]) -> Floats:
        assert self._tokenizer
        known = self._tokenizer.arrays(batch, self._width)
        feed = {name: known[name].astype(_dtype(port.type)) for name, port in self._inputs.items()}
        return np.asarray(self._session.run([self._output], feed)[0], np.float64).reshape(len(batch), -1)


def _is_real(port: Any) -> bool:
    return "float" in port.type or "double" in port.type


def _score_output(ports: list[Any], graph: onnx.GraphProto) -> tuple[str, str]:
    """The output to read, and the last operator that changes its values. Probabilities go before logits."""
    makers = {name: node for node in graph.node for name in node.output}

    def last_step(name: str) -> str:
        while name in makers and makers[name].op_type in _PASSING:
            name = makers[name].input[0]
        return str(makers[name].op_type) if name in makers else ""

    rows = [(port.name, last_step(port.name)) for port in ports if _is_real(port) and len(port.shape) <= 2]
    if not rows:
        raise ValueError("no output is a row of scores for each text. Export the classification head")
    return max(rows, key=lambda row: (row[1] in _ACTIVATIONS, row[0] == "logits"))


def _described_in(file: Path) -> Path:
    """The folder of an export's tokenizer and config. On the hub, the graph lies below them in onnx/."""
    folder = file.parent.resolve()
    return folder.parent if folder.name == "onnx" and not (folder / "tokenizer.json").exists() else folder


def _model_file(path: Path) -> Path:
    if path.is_file():
        return path
    if not path.is_dir():
        raise ModelError(f"There is no file or folder {path}.")
    found = sorted(path.glob("*.onnx")) or sorted(path.glob("onnx/*.onnx"))
    chosen = [file for file in found if file.name == "model.onnx"] or found
    if len(chosen) != 1:
        names = ", ".join(file.name for file in found)
        raise ModelError(f"{path} holds {names}. Name one." if found else f"{path} holds no .onnx file.")
    return chosen[0]


def _session(file: Path, proto: onnx.ModelProto, device: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # its faults arrive as exceptions too
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the attack needs the cores in between
    providers: list[Any] = ["CPUExecutionProvider"]
    if device.startswith(("auto", "cuda")) and "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        cuda = {"device_id": device.partition(":")[2] or "0", "use_tf32": "0"}  # TF32 makes scores vary with the batch
        providers.insert(0, ("CUDAExecutionProvider", cuda))
    try:
        return onnxruntime.InferenceSession(file, options, providers)
    except Exception as error:
        if "locale" not in str(error):
            raise
    # Lower-casing asks for en_US.UTF-8 by default, which slim images lack. C.UTF-8 folds case the same way.
    for node in proto.graph.node:
        if node.op_type == "StringNormalizer":
            for field in [field for field in node.attribute if field.name == "locale" and field.s.startswith(b"en")]:
                node.attribute.remove(field)
            if all(field.name != "locale" for field in node.attribute):
                node.attribute.append(onnx.helper.make_attribute("locale", "C.UTF-8"))
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(file.parent))
    return onnxruntime.InferenceSession(proto.SerializeToString(), options, providers)


def _external_data(graph: onnx.GraphProto) -> Iterator[str]:
    fields = [field for node in graph.node for field in node.attribute]
    for tensor in (*graph.initializer, *(field.t for field in fields)):
        yield from (entry.value for entry in tensor.external_data if entry.key == "location")
    for field in fields:
        if field.HasField("g"):
            yield from _external_data(field.g)


def _dtype(port_type: str) -> str:
    """NumPy's name for a type such as tensor(int64)."""
    return port_type.removeprefix("tensor(").removesuffix(")").replace("float", "float32")
