"""Paraphrases of a text's sentences: from a sequence-to-sequence model, and from fixed rewrites."""

from functools import cache
from typing import Any

import regex

from harness.attacks.candidates import stored_offers
from harness.attacks.entailment import ENTAILMENT, same_meaning
from harness.attacks.rewrites import rewrites
from harness.attacks.validity import same_statement
from harness.scoring.hub import checkpoint
from harness.scoring.scopes import quiet_loading
from harness.text import URL_OR_MENTION, Span, words

PARAPHRASER = "google/flan-t5-base"
PARAPHRASE_MODELS = (PARAPHRASER, ENTAILMENT)
SAMPLES = 3
TOP_TOKENS = 20
MOST_SENTENCES = 40
LONGEST_SENTENCE = 40  # words
_BOUNDARY = regex.compile(rf"{URL_OR_MENTION}|(?<=[.!?…])\s|\n")


def sentences(text: str) -> list[Span]:
    """Runs of two words or more, between sentence ends, links and mentions. Long runs are cut."""
    found: list[list[Span]] = [[]]
    for word in words(text):
        run = found[-1]
        if run and (len(run) == LONGEST_SENTENCE or _BOUNDARY.search(text, run[-1].end, word.start)):
            found.append([])
        found[-1].append(word)
    runs = [(run[0].start, run[-1].end) for run in found if len(run) > 1]
    return [Span(start, end, text[start:end]) for start, end in runs[:MOST_SENTENCES]]


@cache
def _paraphraser(device: str) -> tuple[Any, Any]:
    import torch
    import transformers

    from harness.scoring.hardware import for_inference, half_precision, pick_device

    folder, target = checkpoint(PARAPHRASER), pick_device(device)
    dtype = half_precision(target) or torch.float32
    with quiet_loading():
        # transformers 5 would choose fused attention, whose rounding changes most samples in half precision.
        network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=dtype, attn_implementation="eager")
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return tokenizer, for_inference(network, target)


def _generate(originals: list[str], device: str) -> dict[str, list[str]]:
    import torch

    from harness.scoring.hardware import inference

    tokenizer, network = _paraphraser(device)
    pairs = []
    noise = torch.Generator(network.device).manual_seed(0)

    def sample_top_tokens(_written: Any, scores: Any) -> Any:
        """Gumbel noise on the best tokens makes a greedy choice a sample. Noise on all 32,000 doubles the time."""
        best, tokens = scores.topk(TOP_TOKENS)
        gumbel = -torch.empty_like(best).exponential_(generator=noise).log()
        return torch.full_like(scores, -torch.inf).scatter(1, tokens, best + gumbel)

    originals = sorted(originals, key=len)
    for start in range(0, len(originals), 16):
        chunk = originals[start : start + 16]
        prompts = [f"Paraphrase this sentence: {sentence}" for sentence in chunk for _ in range(SAMPLES)]
        batch = tokenizer(prompts, padding=True, truncation=True, max_length=96, return_tensors="pt")
        with inference():
            ids = network.generate(
                **batch.to(network.device),
                logits_processor=[sample_top_tokens],
                encoder_no_repeat_ngram_size=5,  # left alone, the model mostly copies
                max_new_tokens=batch["input_ids"].shape[1] - 4,
            )
        written = tokenizer.batch_decode(ids, skip_special_tokens=True)
        pairs += [(chunk[index // SAMPLES], text.strip(" .!?")) for index, text in enumerate(written)]
    return same_meaning([pair for pair in dict.fromkeys(pairs) if same_statement(*pair)], device)


def paraphrases(spans: list[str], device: str) -> dict[str, list[str]]:
    """Rewordings of each sentence. Only English ones, which are mostly ASCII, go to the model."""
    english = [span for span in spans if len(span.encode("ascii", "ignore")) > 0.7 * len(span)]
    written = stored_offers(_generate, PARAPHRASE_MODELS, english, device)
    return {span: [*written.get(span, []), *rewrites(span)] for span in spans}
