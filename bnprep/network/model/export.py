"""Networks as Hugin NET, BIF, XMLBIF and DOT text."""

import os
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

import numpy as np

from bnprep.errors import require, shown
from bnprep.network.model import spelling
from bnprep.network.model.fitted import Fitted

_EXTENSIONS = {
    ".net": "net",
    ".bif": "bif",
    ".xmlbif": "xmlbif",
    ".bifxml": "xmlbif",
    ".dot": "dot",
    ".gv": "dot",
}


class Spelled(NamedTuple):
    names: list[str]
    states: list[list[str]]


def format_of(path: str) -> str:
    extension = os.path.splitext(path)[1].lower()
    require(extension in _EXTENSIONS, f"--network {shown(path)} must end in .net, .bif, .xmlbif or .dot.")
    return _EXTENSIONS[extension]


def spell(form: str, names: list[str], states: list[list[str]]) -> Spelled:
    if form == "bif":
        labels = [spelling.bif_labels(own) for own in states]
    else:
        labels = [spelling.distinct(own, spelling.net_label if form == "net" else spelling.xml_text) for own in states]
    return Spelled(spelling.distinct(names, spelling.identifier), labels)


def network_text(form: str, spelled: Spelled, network: Fitted) -> str:
    return "\n".join({"net": _net, "bif": _bif, "xmlbif": _xmlbif}[form](spelled, network)) + "\n"


def dot_text(
    ids: list[str], names: list[str], dag: np.ndarray, strength: np.ndarray | None, required: np.ndarray | None
) -> str:
    lines = ["digraph bnprep {"]
    for node, name in zip(ids, names):
        # Graphviz reads both backslashes and HTML entities in a label.
        label = spelling.xml_text(name).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'  "{node}" [label="{label}"];')
    for source, target in np.argwhere(dag):
        looks = [] if strength is None else [f"penwidth={0.5 + 2.5 * strength[source, target]:.2f}"]
        if required is not None and required[source, target]:
            looks += ["style=dashed", 'label="required"']
        attributes = f" [{', '.join(looks)}]" if looks else ""
        lines.append(f'  "{ids[source]}" -> "{ids[target]}"{attributes};')
    return "\n".join([*lines, "}"]) + "\n"


def _rows(table: np.ndarray, separator: str = " ") -> list[str]:
    """The probabilities for each configuration of the parents, with no exponents, which some programs cannot read."""
    values, places = np.unique(table, return_inverse=True)
    texts = np.array([np.format_float_positional(value, trim="0") for value in values.tolist()], object)
    return [separator.join(row) for row in texts[places.reshape(-1, table.shape[-1])].tolist()]


def _net(spelled: Spelled, network: Fitted) -> Iterator[str]:
    def nested(table: np.ndarray) -> str:
        parts = _rows(table)
        for size in reversed(table.shape[:-1]):
            parts = [f"({')('.join(parts[start : start + size])})" for start in range(0, len(parts), size)]
        return f"({parts[0]})"

    yield "net\n{\n}"
    for name, states in zip(*spelled):
        labels = " ".join(f'"{state}"' for state in states)
        yield f"node {name}\n{{\n  states = ( {labels} );\n}}"
    for name, parents, table in zip(spelled.names, *network):
        given = "".join(f" {spelled.names[parent]}" for parent in parents)
        yield f"potential ( {name}{given and ' |'}{given} )\n{{\n  data = {nested(table)};\n}}"


def _bif(spelled: Spelled, network: Fitted) -> Iterator[str]:
    yield "network bnprep {\n}"
    for name, states in zip(*spelled):
        yield f"variable {name} {{\n  type discrete [ {len(states)} ] {{ {', '.join(states)} }};\n}}"
    for name, parents, table in zip(spelled.names, *network):
        given = ", ".join(spelled.names[parent] for parent in parents)
        yield f"probability ( {name}{given and ' | '}{given} ) {{"
        for place, row in zip(np.ndindex(table.shape[:-1]), _rows(table, ", ")):
            key = ", ".join(spelled.states[parent][state] for parent, state in zip(parents, place))
            yield f"  {f'({key})' if parents else 'table'} {row};"
        yield "}"


def _xmlbif(spelled: Spelled, network: Fitted) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>\n<NAME>bnprep</NAME>'
    for name, states in zip(*spelled):
        outcomes = "".join(f"\n  <OUTCOME>{escape(state, quote=False)}</OUTCOME>" for state in states)
        yield f'<VARIABLE TYPE="nature">\n  <NAME>{name}</NAME>{outcomes}\n</VARIABLE>'
    for name, parents, table in zip(spelled.names, *network):
        given = "".join(f"\n  <GIVEN>{spelled.names[parent]}</GIVEN>" for parent in parents)
        yield f"<DEFINITION>\n  <FOR>{name}</FOR>{given}\n  <TABLE>{' '.join(_rows(table))}</TABLE>\n</DEFINITION>"
    yield "</NETWORK>\n</BIF>"
