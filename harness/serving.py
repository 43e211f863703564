"""A model in production, exactly as the gate runs it."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from harness.scoring.load import load_model
from harness.scoring.scorer import Scorer
from harness.settings.configuration import configure


def moderator(name: str | os.PathLike[str]) -> Callable[[Sequence[str]], list[bool]]:
    """From texts to whether each is flagged. `name` is what --model takes, under the working directory's policy."""
    settings = configure({"model": [os.fspath(name)]}, Path.cwd()).settings
    scorer = Scorer(load_model(settings.only_model, settings), settings.for_model(settings.only_model))
    return lambda texts: scorer.rule.flagged(scorer.score(texts)).tolist() if texts else []
