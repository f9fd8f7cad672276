"""Filling the page's templates."""

import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bnprep.errors import counted
from bnprep.version import __version__
from bnprep.views.blocks import Section
from bnprep.views.page import plots
from bnprep.views.page.graphs import figure_of
from bnprep.views.page.outline import outline_of
from bnprep.views.text import capitalised, printable


def page_text(sections: Sequence[Section]) -> str:
    templates = Environment(
        loader=PackageLoader("bnprep.views.page"),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["kind"] = lambda value: type(value).__name__
    templates.filters |= {"counted": counted, "capital": capitalised, "with_flags": _with_flags}
    # A CSV pipe cannot carry descriptions, so often only the first report has them.
    descriptions = {name: text for section in sections for name, text in section.descriptions.items()}
    templates.globals |= {"descriptions": descriptions, "plots": plots, "figure_of": figure_of}
    return templates.get_template("page.html").render(
        outline=outline_of(sections),
        source=next((section.source for section in sections if section.source), ""),
        version=__version__,
    )


def _with_flags(text: str) -> Markup:
    """Set as code, so that no line breaks between a flag's dashes and its name."""
    pieces = re.split(r"(?<= )(--[a-z]+(?:-[a-z]+){0,2})", printable(text))
    return Markup().join(
        Markup("<code>%s</code>") % piece if place % 2 else piece for place, piece in enumerate(pieces)
    )


def _printable(value: object) -> object:
    return printable(value) if type(value) is str else value
