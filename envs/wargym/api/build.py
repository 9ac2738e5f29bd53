"""Whether this copy of Wargym is compiled, and whether that is up to date."""

import hashlib
import json
import os
import warnings
from functools import cache
from pathlib import Path
from typing import Final

from wargym.core import game

COMPILED: Final = not str(game.__file__).endswith(".py")


class SlowBuildWarning(UserWarning):
    """The engine is running interpreted."""


@cache
def warn_if_interpreted() -> None:
    if not COMPILED and not os.environ.get("WARGYM_QUIET"):
        warnings.warn(
            "Wargym is not compiled, so it runs tens of times slower. For full speed, install "
            "it again with a C compiler present, and not as an editable install.",
            SlowBuildWarning,
            stacklevel=2,
        )


def refuse_stale_extensions() -> None:
    """Python prefers an extension to the source beside it, so an edit there would do nothing."""
    if not COMPILED:
        return
    package = Path(__file__).parent.parent
    try:
        digests = json.loads((package / "compiled.json").read_text())
    except OSError:
        raise ImportError(
            f"Stray compiled files shadow the source in {package}: delete them."
        ) from None
    for name, digest in digests.items():
        source = package.parent / name
        if source.exists() and hashlib.sha1(source.read_bytes()).hexdigest() != digest:
            raise ImportError(f"{source} has changed since it was compiled: install Wargym again.")
