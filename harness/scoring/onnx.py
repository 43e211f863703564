"""An ONNX graph: a transformer export beside its tokenizer, or a pipeline that takes strings."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # its wheels report usage unless told not to before they load

import numpy as np
import onnx
import onnxruntime
from tokenizers import Tokenizer

from harness.cache import digest_files
from harness.errors import ModelError
from harness.scoring.model import Model, batch_length, token_limit
from harness.scoring.outputs import from_logits
from harness.settings import ModelSettings

_TOKEN_INPUTS = {"input_ids", "attention_mask", "token_type_ids"}


class OnnxModel(Model):
    batch_size = 256

    def __init__(self, path: Path, settings: ModelSettings, device: str) -> None:
        file = _model_file(path)
        self._tokenizer: Any = None
        try:
            proto = onnx.load(file, format="protobuf", load_external_data=False)
            self._session = _session(file, proto, device)
            self._inputs = {port.name: port for port in self._session.get_inputs()}
            files = {file, *(file.parent / name for name in _external_data(proto.graph))}
            if "input_ids" in self._inputs and self._inputs.keys() <= _TOKEN_INPUTS:
                files |= self._as_transformer(file.parent, proto.graph, settings)
                self.batch_length = batch_length(self._session.get_providers() == ["CPUExecutionProvider"])
            elif [port.type for port in self._inputs.values()] == ["tensor(string)"]:
                self._as_pipeline(proto.graph)
            else:
                raise ValueError(f"it takes {', '.join(self._inputs)}, not one input of strings or token ids")
            if any(port.shape[:1] == [1] for port in self._inputs.values()):
                self.batch_size = 1
            self.predict(list(self.encode(["Hello there."])), draft=False)
            self.identity = digest_files(files)
        except Exception as error:  # protobuf, onnxruntime and tokenizers share no narrower class
            raise ModelError(f"{file} is not a usable ONNX classifier: {error}") from error

    def _as_pipeline(self, graph: onnx.GraphProto) -> None:
        scores = [port for port in self._session.get_outputs() if "float" in port.type or "double" in port.type]
        self._output = (scores or self._session.get_outputs())[0].name
        classes = [field for node in graph.node for field in node.attribute if field.name.startswith("classlabels_")]
        if scores and classes:
            self.labels = tuple(map(bytes.decode, classes[-1].strings)) or tuple(map(str, classes[-1].ints))

    def _as_transformer(self, folder: Path, graph: onnx.GraphProto, settings: ModelSettings) -> set[Path]:
        """Returns the files that it read."""
        if folder.resolve().name == "onnx" and not (folder / "tokenizer.json").exists():  # the hub's layout
            folder = folder.resolve().parent
        vocabulary, described, options = (
            folder / f"{name}.json" for name in ("tokenizer", "config", "tokenizer_config")
        )
        if not (vocabulary.is_file() and described.is_file()):
            raise ValueError("it takes token ids, so it needs tokenizer.json and config.json beside it")
        config = json.loads(described.read_bytes())
        tokenizer_config = json.loads(options.read_bytes()) if options.is_file() else {}
        names = config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}  # transformers omits its default
        self.labels = tuple(names[key] for key in sorted(names, key=int))
        self.multi_label = settings.multi_label or config.get("problem_type") == "multi_label_classification"
        outputs = {port.name: port for port in self._session.get_outputs()}
        self._output = "logits" if "logits" in outputs else next(iter(outputs))
        if len(outputs[self._output].shape) > 2:
            raise ValueError(f"{self._output} is not a row of scores for each text. Export the classification head")
        self._activated = any(self._output in n.output and n.op_type in ("Softmax", "Sigmoid") for n in graph.node)
        width = self._inputs["input_ids"].shape[-1]
        self._width = width if isinstance(width, int) else None
        limit = token_limit(tokenizer_config.get("model_max_length"), config.get("max_position_embeddings"))
        self.max_length = int(min(settings.max_length or limit, self._width or np.inf))
        self._pad = config.get("pad_token_id") or 0
        if "attention_mask" not in self._inputs:  # padding would change the scores
            self.batch_size = 1
        self._tokenizer = Tokenizer.from_file(str(vocabulary))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self.max_length, direction=tokenizer_config.get("truncation_side", "right"))
        return set(filter(Path.is_file, (vocabulary, described, options)))

    def encode(self, texts: list[str]) -> Sequence[Any]:
        return [tuple(row.ids) for row in self._tokenizer.encode_batch_fast(texts)] if self._tokenizer else texts

    def predict(self, inputs: list[Any], draft: bool) -> Any:
        if not self._tokenizer:
            (port,) = self._inputs.values()
            texts = np.array(inputs, dtype=object)
            (rows,) = self._session.run([self._output], {port.name: texts[:, None] if len(port.shape) == 2 else texts})
            # A ZipMap's rows are dicts. The graph's own order is the one that `labels` renames.
            named = [{str(key): score for key, score in row.items()} for row in rows if isinstance(row, dict)]
            return [[row[label] for label in self.labels] for row in named] or rows
        width = self._width or max(map(len, inputs))
        ids = np.array([row + (self._pad,) * (width - len(row)) for row in inputs])
        mask = np.arange(width) < np.array([[len(row)] for row in inputs])
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        feed = {name: known[name].astype(_dtype(port.type)) for name, port in self._inputs.items()}
        scores = self._session.run([self._output], feed)[0].astype(np.float64).reshape(len(inputs), -1)
        return scores if self._activated else from_logits(scores, self.multi_label)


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
        providers.insert(0, ("CUDAExecutionProvider", {"device_id": device.partition(":")[2] or "0"}))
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
