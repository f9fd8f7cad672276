"""Get real tables ready for Bayesian-network learning.

Each function takes a frame or a path, and the command line's option names, and returns `(table, report)`.
"""

from typing import Any

from bnprep.commands import NAMES
from bnprep.errors import BnprepError, BnprepWarning, DataError, UsageError
from bnprep.version import __version__
lazy from bnprep.api import functions

_FUNCTIONS = [name.replace("-", "_") for name in NAMES]
__all__ = ["BnprepError", "BnprepWarning", "DataError", "UsageError", "__version__"]
__all__ += ["Outcome", *_FUNCTIONS]


def __getattr__(name: str) -> Any:
    """The functions are made on first use, so that importing bnprep costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'bnprep' has no attribute {name!r}")

    return functions.Outcome if name == "Outcome" else functions.FUNCTIONS[name]


def __dir__() -> list[str]:
    return __all__
