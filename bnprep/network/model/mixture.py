"""A mixture: a reference network and weighted replicates over the same variables, and its JSON form."""

import json
from typing import Any, NamedTuple

import numpy as np

from bnprep.errors import DataError
from bnprep.network.model.parameters import Fitted

FORMAT, VERSION = "bnprep-mixture", 1


class Mixture(NamedTuple):
    names: list[str]
    states: list[list[str]]
    reference: Fitted
    replicates: list[Fitted]
    weights: list[float]

    def to_text(self) -> str:
        def stored(network: Fitted) -> dict[str, Any]:
            return {
                "parents": network.parents,
                "tables": [table.ravel().tolist() for table in network.tables],
            }

        document = {
            "format": FORMAT,
            "version": VERSION,
            "variables": [{"name": name, "states": states} for name, states in zip(self.names, self.states)],
            "reference": stored(self.reference),
            "replicates": [{"weight": weight} | stored(one) for weight, one in zip(self.weights, self.replicates)],
        }
        return json.dumps(document, ensure_ascii=False, separators=(",", ":")) + "\n"


def from_document(document: Any, label: str) -> Mixture:
    """Damage surfaces as the ordinary exception that it causes."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DataError(f"{label} is not a mixture; make one with bnprep bootstrap --mixture FILE.")
    if document["version"] > VERSION:
        raise DataError(f"{label} has format version {document['version']}, from a newer bnprep; upgrade to read it.")
    names = [str(variable["name"]) for variable in document["variables"]]
    states = [[str(state) for state in variable["states"]] for variable in document["variables"]]
    weights = [float(replicate["weight"]) for replicate in document["replicates"]]
    if weights and not (min(weights) >= 0 and 0 < sum(weights) < np.inf):
        raise ValueError("its weights are negative or all zero")
    reference, *replicates = (_network(one, states) for one in (document["reference"], *document["replicates"]))
    return Mixture(names, states, reference, replicates, weights)


def _network(stored: dict[str, Any], states: list[list[str]]) -> Fitted:
    parents, tables = stored["parents"], []
    for own, given, numbers in zip(states, parents, stored["tables"], strict=True):
        tables.append(np.array(numbers, float).reshape([*(len(states[parent]) for parent in given), len(own)]))
    sums = np.concatenate([table.sum(-1).ravel() for table in tables])
    if not (np.abs(sums - 1) < 1e-6).all() or np.concatenate([table.ravel() for table in tables]).min() < 0:
        raise ValueError("a table does not hold probabilities that sum to 1")
    placed: set[int] = set()
    while len(placed) < len(parents):
        ready = {node for node, given in enumerate(parents) if placed.issuperset(given)} - placed
        if not ready:
            raise ValueError("a network has a cycle")
        placed |= ready
    return Fitted(parents, tables)
