"""An imputer as a report holds it. It has tables, coefficients and averages, and no rows."""

import base64
import math
import zlib
from typing import Annotated, TypedDict

import numpy as np
from msgspec import Meta

from bnprep import limits
from bnprep.documents import Count, Damage, Finite, expect
from bnprep.network import graph
from bnprep.network.imputation.coding import Coding
from bnprep.network.imputation.gates import Gates
from bnprep.network.imputation.imputer import Imputer, Member
from bnprep.network.imputation.local import Amount, Choice, Local
from bnprep.network.imputation.rows import Predictors
from bnprep.network.imputation.scales import Scale
from bnprep.network.imputation.start import Start
from bnprep.network.model.fitted import Fitted
from bnprep.network.model.skip_rules import SkipRule, gate_arcs

Packed = Annotated[str, Meta(description="Little-endian 32-bit floats, deflated with zlib, in Base64")]
_LARGEST = 1e9  # of a packed number, all of which are on standardised scales


class StoredScale(TypedDict):
    starts: list[Finite]
    ends: list[Finite]
    means: list[Finite]
    knots: list[Finite]
    decimals: Annotated[int, Meta(ge=0, le=400)]
    origin: Finite | None
    spike: Count | None


class StoredRule(TypedDict):
    gates: list[Count]  # variables are named by their places
    always: Packed
    never: Packed


class StoredVariable(TypedDict):
    name: str
    levels: list[str]
    ordered: bool
    scale: StoredScale | None
    skippable: bool
    rule: StoredRule | None
    standardising: Packed
    predictors: list[Count]
    relevance: Packed
    crossed: list[Count]


class StoredChoice(TypedDict):
    coefficients: Packed
    trust: Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]


class StoredAmount(TypedDict):
    coefficients: Packed
    by_logs: bool
    anchors: Packed
    residuals: Packed


class StoredNode(TypedDict):
    parents: list[Count]
    table: Packed
    choice: StoredChoice | None
    amount: StoredAmount | None


class StoredMember(TypedDict):
    prototypes: Packed
    nodes: list[StoredNode]


class StoredStart(TypedDict):
    features: list[Count]
    means: Packed
    covariance: Packed


class StoredImputer(TypedDict):
    variables: Annotated[list[StoredVariable], Meta(min_length=2)]
    start: StoredStart
    members: Annotated[list[StoredMember], Meta(min_length=1)]


def store_imputer(imputer: Imputer) -> StoredImputer:
    start = imputer.start
    return {
        "variables": [
            _store_variable(coding, imputer.gates.rules.get(node), predictors)
            for node, (coding, predictors) in enumerate(zip(imputer.codings, imputer.predictors))
        ],
        "start": {
            "features": start.columns.tolist(),
            "means": _pack(start.means),
            "covariance": _pack(start.covariance),
        },
        "members": [
            {"prototypes": _pack(one.prototypes), "nodes": list(map(_store_node, *one.network, one.locals))}
            for one in imputer.members
        ],
    }


def _store_variable(coding: Coding, rule: SkipRule | None, predictors: Predictors) -> StoredVariable:
    return {
        "name": coding.name,
        "levels": coding.levels,
        "ordered": coding.is_ordered,
        "scale": coding.scale and _store_scale(coding.scale),
        "skippable": coding.is_skippable,
        "rule": rule and StoredRule(gates=rule.gates, always=_pack(rule.always), never=_pack(rule.never)),
        "standardising": _pack(np.array([coding.centres, coding.slopes, coding.spreads])),
        "predictors": predictors.nodes,
        "relevance": _pack(predictors.relevance),
        "crossed": predictors.crossed,
    }


def _store_scale(scale: Scale) -> StoredScale:
    return {
        "starts": scale.starts.tolist(),
        "ends": scale.ends.tolist(),
        "means": scale.means.tolist(),
        "knots": scale.knots.tolist(),
        "decimals": scale.decimals,
        "origin": scale.origin,
        "spike": scale.spike,
    }


def _store_node(parents: list[int], table: np.ndarray, local: Local) -> StoredNode:
    choice, amount = local
    return {
        "parents": parents,
        "table": _pack(table),
        "choice": choice and StoredChoice(coefficients=_pack(choice.coefficients), trust=choice.trust),
        "amount": amount and _store_amount(amount),
    }


def _store_amount(amount: Amount) -> StoredAmount:
    return {
        "coefficients": _pack(amount.coefficients),
        "by_logs": amount.by_logs,
        "anchors": _pack(amount.anchors),
        "residuals": _pack(amount.residuals),
    }


def load_imputer(stored: StoredImputer) -> Imputer:
    """Raises `Damage` if the parts do not fit each other."""
    codings = [_load_coding(variable) for variable in stored["variables"]]
    expect(len({coding.name for coding in codings}) == len(codings), "a variable is there twice")
    sizes, widths = np.array([(coding.size, len(coding.shapes)) for coding in codings]).T
    rules, predictors = {}, []
    for node, variable in enumerate(stored["variables"]):
        nodes = _others(variable["predictors"], node, len(codings))
        relevance = _unpack(variable["relevance"], widths[nodes].sum())
        predictors.append(Predictors(nodes, relevance, _others(variable["crossed"], -1, len(relevance))))
        if rule := variable["rule"]:
            gates = _others(rule["gates"], node, len(codings))
            expect(gates and variable["skippable"], "a skip rule has no gate, or nothing to skip")
            rules[node] = SkipRule(gates, *(_unpack(one, *sizes[gates]) > 0 for one in (rule["always"], rule["never"])))
    expect(not graph.closure(gate_arcs(rules, len(codings))).diagonal().any(), "a variable is its own gate")
    members = [_load_member(member, codings, predictors, widths.sum()) for member in stored["members"]]
    start = _load_start(stored["start"], widths.sum())
    return Imputer(codings, Gates(rules, [coding.answers for coding in codings]), predictors, start, members)


def _load_coding(stored: StoredVariable) -> Coding:
    scale, levels = stored["scale"] and _load_scale(stored["scale"]), stored["levels"]
    centres, slopes, spreads = _unpack(stored["standardising"], 3, -1)
    coding = Coding(stored["name"], levels, stored["ordered"], scale, stored["skippable"], centres, slopes, spreads)
    has_states = 2 <= coding.answers <= limits.LEARNING_LEVELS and len(set(levels)) == len(levels)
    has_features = len(spreads) + coding.is_skippable == len(coding.shapes) and (spreads > 0).all()
    expect(has_states and has_features and not (scale and levels), "a variable's states and features do not agree")
    return coding


def _load_scale(stored: StoredScale) -> Scale:
    starts, ends, means, knots = map(np.array, (stored["starts"], stored["ends"], stored["means"], stored["knots"]))
    origin, spike = stored["origin"], stored["spike"]
    expect(1 < len(starts) == len(ends) == len(means) > (spike or 0), "a measurement's bins do not agree")
    expect((starts <= ends).all() and (ends[:-1] < starts[1:]).all(), "a measurement's bins are out of order")
    is_outside = origin is None or (not starts[0] <= origin <= ends[-1] and starts[0] - origin != ends[-1] - origin)
    expect(is_outside, "a measurement has no logarithm")
    return Scale(starts, ends, means, knots, stored["decimals"], origin, spike)


def _load_start(stored: StoredStart, features: int) -> Start:
    columns = np.array(_others(stored["features"], -1, features), int)
    covariance = _unpack(stored["covariance"], len(columns), len(columns))
    is_covariance = len(columns) and (covariance == covariance.T).all() and np.linalg.eigvalsh(covariance)[0] > 1e-6
    expect(is_covariance, "its covariance is impossible")
    return Start(columns, _unpack(stored["means"], len(columns)), covariance)


def _load_member(stored: StoredMember, codings: list[Coding], predictors: list[Predictors], features: int) -> Member:
    expect(len(stored["nodes"]) == len(codings), "a network lacks a variable")
    prototypes, network, models = _unpack(stored["prototypes"], -1, features), Fitted([], []), []
    for node, (own, coding) in enumerate(zip(stored["nodes"], codings)):
        parents = _others(own["parents"], node, len(codings))
        table = _unpack(own["table"], *(codings[member].size for member in (*parents, node)))
        expect((table > 0).all() and (table <= 1).all(), "a probability is impossible")
        network.parents.append(parents)
        network.tables.append(table)
        width = len(predictors[node].relevance) + len(prototypes) + predictors[node].pairs + 1
        models.append(_load_local(own, coding, width))
    return Member(network, prototypes, models)


def _load_local(stored: StoredNode, coding: Coding, width: int) -> Local:
    choice, amount, scale = stored["choice"], stored["amount"], coding.scale
    suits = bool(amount) == bool(scale) and bool(choice) == (not scale or scale.spike is not None)
    expect(suits, "a variable has the wrong kind of model")
    contrasts = 1 if scale else coding.answers - 1
    chosen = choice and Choice(_unpack(choice["coefficients"], width, contrasts), choice["trust"])
    if not amount:
        return Local(chosen, None)
    coefficients, anchors = _unpack(amount["coefficients"], 1 + width), _unpack(amount["anchors"], -1)
    return Local(
        chosen, Amount(coefficients, amount["by_logs"], anchors, _unpack(amount["residuals"], len(anchors), -1))
    )


def _others(places: list[int], own: int, count: int) -> list[int]:
    expect(len(set(places) - {own}) == len(places) and max(places, default=-1) < count, "it refers to what it lacks")
    return places


def _pack(array: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(array.astype("<f4").tobytes(), 1)).decode()


def _unpack(text: str, *shape: int) -> np.ndarray:
    """One length of the shape may be -1, for whatever is left, which may not be nothing."""
    most = limits.MIXTURE_CELLS if -1 in shape else min(math.prod(map(int, shape)), limits.MIXTURE_CELLS)
    try:
        inflater = zlib.decompressobj()
        array = np.frombuffer(inflater.decompress(base64.b64decode(text), 4 * most + 1), "<f4").reshape(shape)
    except (ValueError, zlib.error) as error:
        raise Damage("an array is cut short, or of the wrong size") from error
    expect(inflater.eof and (array.size or -1 not in shape), "an array is cut short")
    expect((np.abs(array) < _LARGEST).all(), "an array holds an impossible number")
    return array
