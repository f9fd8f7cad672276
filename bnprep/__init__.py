"""Get real tables ready for Bayesian-network learning.

Each function takes a pandas DataFrame and the command line's option names, and returns `(table, report)`.
"""

from typing import TYPE_CHECKING, Any

from bnprep.errors import BnprepError, BnprepWarning, DataError, UsageError
from bnprep.version import __version__

if TYPE_CHECKING:
    from bnprep.api.functions import (
        Outcome,
        apply,
        bootstrap,
        dedup,
        discretize,
        filter_values,
        priors,
        query,
    )

__all__ = [
    "BnprepError",
    "BnprepWarning",
    "DataError",
    "Outcome",
    "UsageError",
    "__version__",
    "apply",
    "bootstrap",
    "dedup",
    "discretize",
    "filter_values",
    "priors",
    "query",
]


def __getattr__(name: str) -> Any:
    """The functions are imported on first use, so that importing bnprep costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'bnprep' has no attribute {name!r}")
    from bnprep.api import functions

    return getattr(functions, name)


def __dir__() -> list[str]:
    return __all__
