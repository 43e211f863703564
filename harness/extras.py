"""What needs one of limegate's extras says so, and how to get it."""

from importlib.util import find_spec

from harness.errors import SettingsError


def require_paper(package: str, purpose: str) -> None:
    if not find_spec(package):
        raise SettingsError(
            f"{purpose} needs the package {package}. Install limegate with its extra, as in "
            "`pip install '/path/to/limegate[paper]'`. That holds transformers to version 4, so give it an "
            "environment of its own."
        )
