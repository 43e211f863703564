"""Sentences as a sequence-to-sequence model writes them again."""

from functools import cached_property
from pathlib import Path
from typing import Any

from harness.scoring.scopes import quiet_loading

SAMPLES = 3
TOP_TOKENS = 20


class Paraphraser:
    def __init__(self, folder: Path, prompt: str, device: str) -> None:
        self.folder, self._prompt, self._device = folder, prompt, device

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        from harness.scoring.hardware import for_inference, half_precision, pick_device

        folder, target = self.folder, pick_device(self._device)
        # transformers 5 would choose fused attention, whose rounding changes most samples in half precision.
        how = {"dtype": half_precision(target) or torch.float32, "attn_implementation": "eager"}
        with quiet_loading():
            network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, **how)
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        return tokenizer, for_inference(network, target)

    def write(self, originals: list[str]) -> list[tuple[str, str]]:
        """Distinct pairs of an original and what was written for it."""
        import torch

        from harness.scoring.hardware import inference

        tokenizer, network = self._loaded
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
            prompts = [self._prompt.format(sentence) for sentence in chunk for _ in range(SAMPLES)]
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
        return list(dict.fromkeys(pairs))
