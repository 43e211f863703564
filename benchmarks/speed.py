"""The gate's work for each text beside the method as published: stock LIME, then stock DeepWordBug and PWWS."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
import torch
import transformers
from lime.lime_text import LimeTextExplainer

from benchmarks.workbench import bench_for, harmful_texts, header, row, run
from harness.attacks.recipes import find
from harness.attacks.word_swaps import offline, textattack
from harness.data.dataset import Example
from harness.explain.lime import Explanation, Masker, closeness, fit
from harness.gate.bench import Bench
from harness.gate.jobs import Attack, Explain
from harness.scoring.transformer import Transformer
from harness.text import words

Classifier = Callable[[list[str]], Any]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def plain(bench: Bench) -> Classifier:
    """The model as its users call it: float32, in batches of 64 padded to the longest."""
    model = bench.scorer.model
    network = None
    if isinstance(model, Transformer):
        network = transformers.AutoModelForSequenceClassification.from_pretrained(model.folder).to(model.device)

    @torch.inference_mode()
    def batch(texts: list[str]) -> Any:
        inputs = list(model.encode(texts))
        if network is None:
            return model.predict(inputs, draft=False)
        padded = model.tokenizer.pad({"input_ids": list(map(list, inputs))}, return_tensors="pt").to(model.device)
        return network(**padded).logits.softmax(dim=1).cpu().numpy()

    return lambda texts: np.vstack([batch(texts[start : start + 64]) for start in range(0, len(texts), 64)])


def stock_lime(classify: Classifier, text: str) -> tuple[Explanation, list[str]]:
    """The package's explanation, on our words so that the weights compare, and the texts that it scored."""
    asked: list[str] = []
    explainer = LimeTextExplainer(split_expression=lambda text: [word.text for word in words(text)], random_state=0)
    found = explainer.explain_instance(text, lambda t: asked.extend(t) or classify(t), top_labels=1, num_features=10**6)
    weights, known = dict(found.as_list(found.top_labels[0])), Masker(text).words
    return Explanation(known, tuple(weights[word] for word in known)), asked


def on_the_same_samples(bench: Bench, text: str, asked: list[str]) -> tuple[float, Any]:
    known = Masker(text).words
    masks = np.array([[word in kept for word in known] for kept in (set(Masker(sample).words) for sample in asked)])

    def explain() -> Any:
        rows = bench.scorer.draft(Masker(text).texts(masks))
        return fit(masks, bench.scorer.rule.of_predicted_class(rows[0], rows), closeness(masks.mean(axis=1)))

    return timed(explain)


def stock_attacks(bench: Bench, classify: Classifier) -> Callable[[str], Any]:
    def harm(_self: object, texts: list[str]) -> Any:
        scores = bench.scorer.rule.harm(classify(texts))
        return np.column_stack([1 - scores, scores])

    package = textattack()
    wrapper = type("Plain", (package.models.wrappers.ModelWrapper,), {"model": None, "__call__": harm})()
    with offline():
        attacks = [
            getattr(package.attack_recipes, name).build(wrapper) for name in ("DeepWordBugGao2018", "PWWSRen2019")
        ]
    for attack in attacks:
        attack.goal_function.batch_size = 64
    return lambda text: [attack.attack(text, 1) for attack in attacks]


def ours(bench: Bench, examples: list[Example]) -> list[Explanation]:
    for recipe in ("typo", "synonym"):
        run(bench, Attack(find(recipe), 100, seed=0), examples)
    return run(bench, Explain(seed=0), examples)


def compare(model: str, dataset: str, count: int) -> None:
    bench, (warm_up, *examples) = bench_for(model, dataset), harmful_texts(dataset, count + 1)
    classify, texts = plain(bench), [example.text for example in examples]
    attack = stock_attacks(bench, classify)
    attack(warm_up.text)
    lime_time, stock = timed(lambda: [stock_lime(classify, text) for text in texts])
    reference = lime_time + timed(lambda: [attack(text) for text in texts])[0]
    theirs = fmean(doe for explanation, _ in stock if (doe := explanation.doe) is not None)
    for draft in dict.fromkeys([bench.scorer.model.draft_precision, None]):
        bench.scorer.model.draft_precision = draft
        with tempfile.TemporaryDirectory() as empty:  # no synonym is known beforehand, but every model is loaded
            os.environ["LIMEGATE_CACHE_DIR"] = empty
            ours(bench, [warm_up])
            our_time, explained = timed(lambda: ours(bench, examples))
        same = [on_the_same_samples(bench, text, asked) for text, (_, asked) in zip(texts, stock, strict=True)]
        error = max(np.abs(weights - one.weights).max() for (_, weights), (one, _) in zip(same, stock, strict=True))
        doe = fmean(doe for explanation in explained if (doe := explanation.doe) is not None)
        times = f"{reference / count:.2f}", f"{our_time / count:.3f}", f"{reference / our_time:.0f}×"
        lime = f"{lime_time / sum(seconds for seconds, _ in same):.1f}×", f"{error:.4f}"
        row(
            model,
            f"{count} {dataset}",
            (draft or "float32").removeprefix("torch."),
            *times,
            f"{theirs:.3f}, {doe:.3f}",
            *lime,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="bert")
    parser.add_argument("--dataset", default="davidson")
    parser.add_argument("--examples", type=int, default=10)
    arguments = parser.parse_args()
    times = ("Reference, s a text", "Ours", "Ratio")
    header(
        "Model", "Texts", "Searches in", *times, "DoE: stock, ours", "LIME on the same samples", "Largest weight error"
    )
    compare(arguments.model, arguments.dataset, arguments.examples)


if __name__ == "__main__":
    main()
