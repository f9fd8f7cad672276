"""matplotlib, kept apart from the user's settings: they do not change a page, and a page does not change them."""

import base64
import io
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

lazy import matplotlib.style
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from bnprep.errors import DataError

_INK, _RULE = "#4b5563", "#c3c9d2"
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "bnprep",  # identifiers are random without one
    "font.size": 9,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "axes.edgecolor": _RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.color": _RULE,
    "ytick.color": _RULE,
    "xtick.labelcolor": _INK,
    "ytick.labelcolor": _INK,
    "legend.frameon": False,
}


@contextmanager
def page_style() -> Iterator[None]:
    """Every plot is made and saved within this."""
    if "MPL_IGNORE_SYSTEM_FONTS" in os.environ:
        _load_apart()

    with matplotlib.style.context(_SETTINGS, after_reset=True):
        yield


def new_axes(width: float, height: float, left: float, bottom: float, right: float = 0.05) -> Axes:
    """Sizes and margins are in inches. Fixed margins take half the time of a fitted layout."""

    figure = Figure((width, height))
    return figure.add_axes((left / width, bottom / height, 1 - (left + right) / width, 0.97 - bottom / height))


def image_address(axes: Axes) -> str:
    """The plot as a data URL; inline, several plots' identifiers and styles would clash."""
    svg = io.BytesIO()
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


@cache
def _load_apart() -> None:
    """The command line leaves out the system's fonts, and that short list must not be cached in the user's folder."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    os.environ.pop("MPLBACKEND", None)  # a notebook sets one that may not be installed here
    try:
        with tempfile.TemporaryDirectory(prefix="bnprep-") as folder:
            os.environ["MPLCONFIGDIR"] = folder
            import matplotlib.figure
            import matplotlib.style  # noqa: F401
    except OSError as error:
        raise DataError(f"cannot draw plots without a temporary folder ({error}); set TMPDIR.") from error
