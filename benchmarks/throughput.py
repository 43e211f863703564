"""DistilBERT's tokens a second as a share of the machine's matrix rate, and ONNX Runtime beside PyTorch."""

import shutil
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch

from benchmarks.workbench import harmful_texts, header, row, run, subject_for, timed
from harness.run.jobs import AttackJob, ExplainJob
from harness.run.subject import Subject
from harness.scoring.hardware import for_inference, half_precision
from harness.scoring.onnx import OnnxModel
from harness.scoring.scorer import Scorer
from harness.settings import ModelSettings

WIDTH, HIDDEN, LAYERS = 768, 3072, 6
_LAYER, _KEYS_AND_VALUES = 2 * (4 * WIDTH**2 + 2 * WIDTH * HIDDEN), 4 * WIDTH**2
# Only the matrix work that is done counts: the last layer takes just keys and values from most tokens.
FLOPS_A_TOKEN, FLOPS_A_TEXT = (LAYERS - 1) * _LAYER + _KEYS_AND_VALUES, _LAYER - _KEYS_AND_VALUES


def matrix_rate(dtype: torch.dtype, pack: bool) -> float:
    """Operations a second in one large product, at best."""
    layer = for_inference(torch.nn.Sequential(torch.nn.Linear(WIDTH, HIDDEN)), torch.device("cpu"), dtype, pack)
    rows = torch.randn(2048, WIDTH).to(dtype)
    return 2 * len(rows) * WIDTH * HIDDEN / min(timed(layer, rows)[0] for _ in range(30))


def shares(subject: Subject) -> None:
    model, examples = subject.scorer.model, harmful_texts("davidson", 100)
    types = {False: torch.float32, True: half_precision(torch.device("cpu")) or torch.float32}
    rates = [{draft: matrix_rate(dtype, pack) for draft, dtype in types.items()} for pack in (False, True)]
    plain, packed = (f"{rate[True] / 1e9:,.0f} GFLOP/s" for rate in rates)
    header("Work on 50 tweets", "Tokens a second", f"Share of torch's {plain}", f"Share of oneDNN's {packed}")
    run(subject, AttackJob("combined", 100, seed=0), examples[50:])
    for job in (ExplainJob(seed=0), *(AttackJob(name, 100, seed=0) for name in ("typo", "char-delete", "padding"))):
        with mock.patch.object(model, "predict", wraps=model.predict) as spy:
            seconds, _ = timed(run, subject, job, examples[:50])
        tokens, flops = 0, Counter[bool]()
        for (inputs, draft), _ in spy.call_args_list:
            tokens += sum(map(len, inputs))
            flops[draft] += sum(map(len, inputs)) * FLOPS_A_TOKEN + len(inputs) * FLOPS_A_TEXT
        busy = (sum(flops[draft] / rate[draft] for draft in flops) / seconds for rate in rates)
        row(job.title, f"{tokens / seconds:,.0f}", *(f"{share:.0%}" for share in busy))


def _exported(model: Any, folder: Path) -> dict[str, Path]:
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    ids, names = torch.ones(2, 8, dtype=torch.long), ["input_ids", "attention_mask"]
    ports = {"input_names": names, "output_names": ["logits"], "dynamic_axes": {name: [0, 1] for name in names}}
    files = {name: folder / f"{name}.onnx" for name in ("float32", "float32, fused", "int8")}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model.plain_network(), (ids, ids.tril()), files["float32"], dynamo=False, **ports)
    optimize_model(str(files["float32"]), "bert", 12, WIDTH).save_model_to_file(str(files["float32, fused"]))
    quantize_dynamic(files["float32"], files["int8"], per_channel=True)
    for described in model.folder.glob("*.json"):
        shutil.copy(described, folder)
    return files


def runtimes(subject: Subject) -> None:
    model = subject.scorer.model
    inputs = model.encode([example.text for example in harmful_texts("davidson", 1000)])
    texts = model.tokenizer.batch_decode(inputs, skip_special_tokens=True)  # cleaned, as an export would be fed
    expected, tokens = subject.scorer.score(texts), sum(map(len, set(model.encode(texts))))
    header("Runtime, on 1,000 tweets", "Tokens a second", "Largest score error")
    with tempfile.TemporaryDirectory() as folder:
        ways = {"PyTorch, our draft": subject.scorer.draft, "PyTorch, float32": subject.scorer.score}
        for name, file in _exported(model, Path(folder)).items():
            ways[f"ONNX Runtime, {name}"] = Scorer(OnnxModel(file, ModelSettings(), "cpu")).score
        for name, score in ways.items():
            score(texts[:100])
            seconds, scores = timed(score, texts)
            row(name, f"{tokens / seconds:,.0f}", f"{np.abs(scores - expected).max():.4f}")


def main() -> None:
    subject = subject_for("bert", "davidson")
    shares(subject)
    runtimes(subject)


if __name__ == "__main__":
    main()
