"""Filling the page's templates."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bnprep.version import __version__
from bnprep.views.blocks import Section
from bnprep.views.page import layout, plots
from bnprep.views.text import printable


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
    # A CSV pipe cannot carry descriptions, so often only the first report has them.
    descriptions = {name: text for section in sections for name, text in section.descriptions.items()}
    templates.globals |= {"descriptions": descriptions, "plots": plots, "lay_out": layout.lay_out}
    bodies = [
        Markup(templates.get_template("section.html").render(section=section, number=number))
        for number, section in enumerate(sections, 1)
    ]
    return templates.get_template("page.html").render(
        sections=sections,
        bodies=bodies,
        source=next((section.source for section in sections if section.source), ""),
        attention=_attention(sections),
        version=__version__,
    )


def _printable(value: object) -> object:
    return printable(value) if type(value) is str else value


def _attention(sections: Sequence[Section]) -> dict[str, tuple[int, str]]:
    """Each point once, with the first step that raised it: steps that share data repeat their warnings."""
    points: dict[str, tuple[int, str]] = {}
    for number, section in enumerate(sections, 1):
        for line in section.attention:
            points.setdefault(line, (number, section.command))
    return points
