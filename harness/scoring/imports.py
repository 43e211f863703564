"""Loads a user's own code by name."""

import importlib
import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

from harness.cache import digest_files
from harness.errors import ModelError

_DIGEST = "limegate_digest"  # kept on a module's spec, which reloading replaces


def import_attribute(name: str) -> Any:
    """What `module:attribute` names, looked for in the working directory first."""
    module, _, attribute = name.partition(":")
    if not (module and attribute):
        raise ModelError(f"{name!r} should read module:attribute, such as moderation.service:score.")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        found = attrgetter(attribute)(imported := importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise ModelError(f"Cannot load {name}: {type(error).__name__}: {error}") from error
    # Python keeps a module that it has imported, and a verdict must not name a file that never ran.
    now, spec = module_digest(name), imported.__spec__
    if spec and getattr(spec, _DIGEST, now) != now:
        raise ModelError(f"The module {module} has changed since it was imported. Reload it, or restart Python.")
    if spec:
        setattr(spec, _DIGEST, now)
    return found


def module_digest(name: str) -> str | None:
    """Of the file of a `module:attribute` that has been loaded."""
    file = Path(getattr(sys.modules.get(name.partition(":")[0]), "__file__", None) or "")
    return digest_files([file]) if file.is_file() else None
