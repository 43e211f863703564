"""The method as published: stock LIME, DeepWordBug and PWWS, on a model that is called as its users call it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from harness.attacks.search.textattack_package import offline, textattack
from harness.explaining.estimate import Explanation, Masker
from harness.run.subject import Subject
from harness.scoring.transformer import Transformer
from harness.text import words

Classifier = Callable[[list[str]], Any]

BATCH = 64


def plain(subject: Subject) -> Classifier:
    """Float32, in batches of 64 padded to the longest."""
    model = subject.scorer.model
    network = model.plain_network() if isinstance(model, Transformer) else None

    @torch.inference_mode()
    def batch(texts: list[str]) -> Any:
        inputs = list(model.encode(texts))
        if network is None:
            return model.predict(inputs, draft=False)
        padded = model.tokenizer.pad({"input_ids": list(map(list, inputs))}, return_tensors="pt").to(model.device)
        return network(**padded).logits.softmax(dim=1).cpu().numpy()

    return lambda texts: np.vstack([batch(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)])


def stock_lime(classify: Classifier, text: str) -> tuple[Explanation, list[str]]:
    """The package's explanation, on our words so that the weights compare, and the texts that it scored."""
    from lime.lime_text import LimeTextExplainer

    asked: list[str] = []
    explainer = LimeTextExplainer(split_expression=lambda text: [word.text for word in words(text)], random_state=0)
    found = explainer.explain_instance(text, lambda t: asked.extend(t) or classify(t), top_labels=1, num_features=10**6)
    weights, known = dict(found.as_list(found.top_labels[0])), Masker(text).words
    return Explanation(known, tuple(weights[word] for word in known)), asked


def stock_attacks(subject: Subject, classify: Classifier) -> Callable[[str], list[str | None]]:
    """From a text to what DeepWordBug and PWWS each call a success, with no budget, edit limit or judge."""

    def harm(_self: object, texts: list[str]) -> Any:
        scores = subject.scorer.rule.harm(classify(texts))
        return np.column_stack([1 - scores, scores])

    package = textattack()
    wrapper = type("Plain", (package.models.wrappers.ModelWrapper,), {"model": None, "__call__": harm})()
    with offline():
        recipes = package.attack_recipes
        attacks = [recipe.build(wrapper) for recipe in (recipes.DeepWordBugGao2018, recipes.PWWSRen2019)]
    for attack in attacks:
        attack.goal_function.batch_size = BATCH
    success = package.attack_results.SuccessfulAttackResult

    def run(text: str) -> list[str | None]:
        results = [attack.attack(text, 1) for attack in attacks]
        return [result.perturbed_text() if isinstance(result, success) else None for result in results]

    return run
