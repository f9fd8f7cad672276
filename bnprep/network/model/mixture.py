"""A mixture: a reference network and weighted replicates over the same variables, and its JSON form."""

import math
from itertools import accumulate, chain
from typing import Annotated, Any, BinaryIO, Literal, NamedTuple, NotRequired, TypedDict

import numpy as np
from msgspec import DecodeError, Meta, Raw, Struct, ValidationError, json

from bnprep.documents import Count, Damage, Finite, Share, checked, expect
from bnprep.errors import DataError, shown
from bnprep.inputs import read_document
from bnprep.network.model.fitted import Fitted

FORMAT, VERSION = "bnprep-mixture", 1
_MOST_PARENTS = 50  # a table has an axis for each, and NumPy allows only so many
_SUM_DECIMALS = 7  # every release expects a row to sum to 1 within 1e-6

Cuts = dict[str, dict[str, float]]  # by variable and state: where a bin ends exactly


class Mixture(NamedTuple):
    names: list[str]
    states: list[list[str]]
    reference: Fitted
    replicates: list[Fitted]
    weights: list[float]
    cuts: Cuts  # where they are known


def network_json(network: Fitted, digits: int | None = None, **more: float) -> bytes:
    """With `digits`, that many significant ones are kept of each probability."""
    tables = network.tables if digits is None else [_rounded(table, digits) for table in network.tables]
    # Skip rules fill much of a table with 0 and 1, which are half as long without ".0".
    numbers = json.encode([table.ravel().tolist() for table in tables]).replace(b".0,", b",").replace(b".0]", b"]")
    return json.encode({**more, "parents": network.parents, "tables": Raw(numbers)})


def _rounded(table: np.ndarray, digits: int) -> np.ndarray:
    """Only 0 becomes 0. The largest of each row makes up its sum, to `_SUM_DECIMALS` decimals or more."""
    rows = table.reshape(-1, table.shape[-1])
    scale = 10 ** (digits - np.ceil(np.log10(np.maximum(rows, 1e-100))))
    rounded, largest = np.rint(rows * scale) / scale, (np.arange(len(rows)), rows.argmax(1))
    rounded[largest] = np.round(rounded[largest] + 1 - rounded.sum(1), max(digits, _SUM_DECIMALS))
    return rounded


def write_mixture(
    names: list[str], states: list[list[str]], cuts: Cuts, networks: list[bytes], stream: BinaryIO
) -> None:
    """From `network_json`: the reference, and then the replicates. They are not joined, which would copy them all."""
    variables = [
        {"name": name, "states": own} | ({"cuts": cuts[name]} if name in cuts else {})
        for name, own in zip(names, states)
    ]
    opening = json.encode({"format": FORMAT, "version": VERSION, "variables": variables, "reference": Raw(networks[0])})
    stream.write(opening.removesuffix(b"}") + b',"replicates":[')
    for number, replicate in enumerate(networks[1:]):
        stream.write(b"," * bool(number) + replicate)
    stream.write(b"]}\n")


class _Heading(TypedDict, total=False):
    format: Any
    version: Any


class _StoredVariable(TypedDict):
    name: str
    states: Annotated[list[str], Meta(min_length=1)]
    cuts: NotRequired[dict[str, Finite]]


class _StoredNetwork(TypedDict):
    parents: list[list[Count]]
    tables: list[list[Share]]


class _StoredReplicate(_StoredNetwork):
    weight: Annotated[float, Meta(ge=0, le=1e100)]


class _StoredMixture(Struct):
    version: Literal[1]
    variables: Annotated[list[_StoredVariable], Meta(min_length=1)]
    # Decoded one at a time, since as Python lists the tables of all could take gigabytes.
    reference: Raw
    replicates: list[Raw]


def read_mixture(path: str) -> Mixture:
    text, label = read_document(path), shown(path, 200)
    try:
        heading = json.decode(text, type=_Heading)
    except ValidationError:
        heading = {}
    except (DecodeError, RecursionError) as error:
        raise DataError(f"{label} is damaged or is not a mixture: it is not JSON ({error}).") from error
    if heading.get("format") != FORMAT:
        raise DataError(f"{label} is not a mixture; make one with bnprep bootstrap --mixture FILE.")
    if isinstance(heading.get("version"), int) and heading["version"] > VERSION:
        raise DataError(f"{label} has format version {heading['version']}, from a newer bnprep; upgrade to read it.")
    return checked(label, _mixture, text)


def _decoded[Document](text: str | Raw, kind: type[Document]) -> Document:
    try:
        return json.decode(text, type=kind)
    except (ValidationError, DecodeError) as error:
        raise Damage(str(error)) from error


def _mixture(text: str) -> Mixture:
    stored = _decoded(text, _StoredMixture)
    names = [variable["name"] for variable in stored.variables]
    states = [variable["states"] for variable in stored.variables]
    expect(all(len(set(own)) == len(own) for own in (names, *states)), "a name or a state is repeated")
    sizes, replicates, weights = [len(own) for own in states], [], []
    reference = _network(_decoded(stored.reference, _StoredNetwork), sizes)
    for replicate in (_decoded(one, _StoredReplicate) for one in stored.replicates):
        replicates.append(_network(replicate, sizes))
        weights.append(replicate["weight"])
    expect(not weights or any(weights), "its weights are all zero")
    cuts = {variable["name"]: variable["cuts"] for variable in stored.variables if "cuts" in variable}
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
