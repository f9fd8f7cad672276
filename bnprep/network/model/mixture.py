"""A mixture: a reference network and weighted replicates over the same variables, and its JSON form."""

import math
from itertools import accumulate, chain
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict

import numpy as np
from msgspec import Meta, Raw, json

from bnprep.documents import Count, Finite, Share, checked, expect, typed
from bnprep.errors import DataError
from bnprep.network.model.fitted import Fitted

FORMAT, VERSION = "bnprep-mixture", 1
_MOST_PARENTS = 50  # a table has an axis for each, and NumPy allows only so many


class Mixture(NamedTuple):
    names: list[str]
    states: list[list[str]]
    reference: Fitted
    replicates: list[Fitted]
    weights: list[float]
    cuts: dict[str, dict[str, float]]  # by variable and state: where a bin ends exactly, if that is known

    def to_text(self) -> str:
        def stored(network: Fitted, **more: float) -> Raw:
            """One at a time, since as Python lists the tables of all would take gigabytes."""
            tables = [table.ravel().tolist() for table in network.tables]
            return Raw(json.encode({**more, "parents": network.parents, "tables": tables}))

        document = {
            "format": FORMAT,
            "version": VERSION,
            "variables": [
                {"name": name, "states": states} | ({"cuts": self.cuts[name]} if name in self.cuts else {})
                for name, states in zip(self.names, self.states)
            ],
            "reference": stored(self.reference),
            "replicates": [stored(one, weight=weight) for weight, one in zip(self.weights, self.replicates)],
        }
        return json.encode(document).decode() + "\n"


class _StoredVariable(TypedDict):
    name: str
    states: Annotated[list[str], Meta(min_length=1)]
    cuts: NotRequired[dict[str, Finite]]


class _StoredNetwork(TypedDict):
    parents: list[list[Count]]
    tables: list[list[Share]]


class _StoredReplicate(_StoredNetwork):
    weight: Annotated[float, Meta(ge=0, le=1e100)]


class _StoredMixture(TypedDict):
    version: Literal[1]
    variables: Annotated[list[_StoredVariable], Meta(min_length=1)]
    reference: _StoredNetwork
    replicates: list[_StoredReplicate]


def from_document(document: Any, label: str) -> Mixture:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DataError(f"{label} is not a mixture; make one with bnprep bootstrap --mixture FILE.")
    if isinstance(document.get("version"), int) and document["version"] > VERSION:
        raise DataError(f"{label} has format version {document['version']}, from a newer bnprep; upgrade to read it.")
    return checked(label, _mixture, document)


def _mixture(document: Any) -> Mixture:
    stored = typed(document, _StoredMixture)
    names = [variable["name"] for variable in stored["variables"]]
    states = [variable["states"] for variable in stored["variables"]]
    expect(all(len(set(own)) == len(own) for own in (names, *states)), "a name or a state is repeated")
    weights = [replicate["weight"] for replicate in stored["replicates"]]
    expect(not weights or any(weights), "its weights are all zero")
    sizes = [len(own) for own in states]
    reference, *replicates = (_network(one, sizes) for one in (stored["reference"], *stored["replicates"]))
    cuts = {variable["name"]: variable["cuts"] for variable in stored["variables"] if "cuts" in variable}
    return Mixture(names, states, reference, replicates, weights, cuts)


def _network(stored: _StoredNetwork, sizes: list[int]) -> Fitted:
    parents = stored["parents"]
    expect(len(parents) == len(stored["tables"]) == len(sizes), "a network lacks parents or a table for some variable")
    placed: set[int] = set()
    while len(placed) < len(parents):
        ready = {node for node, given in enumerate(parents) if placed.issuperset(given)} - placed
        expect(ready, "a network has a cycle, or a parent that is no variable")
        placed |= ready
    shapes = [[*(sizes[parent] for parent in given), size] for size, given in zip(sizes, parents)]
    lengths = [len(numbers) for numbers in stored["tables"]]
    are_distinct = all(len(set(given)) == len(given) <= _MOST_PARENTS for given in parents)
    expect(are_distinct and list(map(math.prod, shapes)) == lengths, "a table does not fit its variable's parents")
    numbers = np.fromiter(chain.from_iterable(stored["tables"]), float, sum(lengths))
    row_lengths = np.repeat(sizes, np.floor_divide(lengths, sizes))
    sums = np.add.reduceat(numbers, row_lengths.cumsum() - row_lengths)
    expect((np.abs(sums - 1) < 1e-6).all(), "a table does not hold probabilities that sum to 1")
    tables = [
        numbers[end - length : end].reshape(shape) for end, length, shape in zip(accumulate(lengths), lengths, shapes)
    ]
    return Fitted(parents, tables)
