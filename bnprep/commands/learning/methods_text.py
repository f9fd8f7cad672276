"""How a network was learned, as a paragraph for the methods section of a paper."""

from collections.abc import Iterator, Mapping
from typing import Any

from bnprep.errors import counted
from bnprep.views.blocks import Paragraph
from bnprep.views.text import joined

_KINDS = {"discrete": "discrete", "gaussian": "continuous", "mixed": "discrete and continuous"}
_MOST_NAMED = 8


def methods(report: Mapping[str, Any], replicates: str) -> Paragraph:
    """`replicates` is the command's own sentence about them."""
    options = report["options"]
    sentences = [
        f"A Bayesian network over {len(report['variables']):,} {_KINDS[report['data']]} variables was learned from "
        f"{counted(report['input']['rows'], 'row')} with bnprep {report['version']}, by {_search(options)}.",
        f"The score was {_score(options, report['data'])}"
        + ("." if options["coefficient"] == 1 else f", and its penalty was scaled by {options['coefficient']:g}."),
        _design(report),
        *_gaps(report),
        f"Constraints: {'; '.join(_constraints(options)) or 'none'}.",
        replicates,
        f"The random seed was {options['seed']}.",
    ]
    return Paragraph(title="Methods", text=" ".join(sentences))


def _search(options: Mapping[str, Any]) -> str:
    return {
        "order": f"a search over node orders, with {counted(options['restarts'], 'restart')} on the original data",
        "hc": "hill climbing",
        "tabu": "tabu search",
    }[options["search"]]


def _score(options: Mapping[str, Any], kind: str) -> str:
    if options["score"] == "auto":
        for_categories = ["a Bayesian marginal likelihood for categories"] * (kind != "gaussian")
        for_measurements = ["BIC on normal scores of the ranks for measurements"] * (kind != "discrete")
        return (
            f"{' and '.join(for_categories + for_measurements)}, with a charge on each arc for the odds "
            "against any one arc"
        )
    return {
        "bic": "the Bayesian information criterion (BIC)",
        "bde": f"BDeu with an imaginary sample size of {options.get('iss') or 1:g}",
        "mdl": "the minimum description length (MDL)",
    }[options["score"]]


def _design(report: Mapping[str, Any]) -> str:
    # A report from before designs were recorded took every weight as a count.
    design = report.get("design") or {"weights": report["options"]["weights"], "weight_kind": "count"}
    if not design["weights"]:
        text = "Rows were not weighted"
    else:
        kind = "sampling weights" if design["weight_kind"] == "survey" else "frequencies"
        text = f"Rows were weighted by the {kind} in {design['weights']}"
    if design.get("cluster"):
        text += f", and were taken as {counted(design['clusters'] or 0, 'cluster')} of {design['cluster']}"
    if "effective_rows" in report:
        text += f"; the effective sample size was {report['effective_rows']:,.0f}"
    return f"{text}."


def _gaps(report: Mapping[str, Any]) -> Iterator[str]:
    if pairs := report.get("explained_by_gaps"):
        yield (
            f"No arc was allowed for {counted(len(pairs), 'pair')} whose association vanished once the complete rows "
            "were reweighted and corrected for selection on the predictors of missingness."
        )


def _constraints(options: Mapping[str, Any]) -> Iterator[str]:
    if tiers := [_names(tier) for tier in _as_list(options["tier"])]:
        yield f"the tiers, earliest first, were {' then '.join(f'({tier})' for tier in tiers)}"
    if options["roots"]:
        yield f"{_names(options['roots'])} had no parents"
    for verb, patterns in (("required", options["require"]), ("forbidden", options["forbid"])):
        if arcs := [" -> ".join(side.strip() for side in str(arc).split("->")) for arc in _as_list(patterns)]:
            yield f"{joined(arcs, _MOST_NAMED)} {'was' if len(arcs) == 1 else 'were'} {verb}"
    for verb, arc_list in (("required", options["whitelist"]), ("forbidden", options["blacklist"])):
        if arc_list:
            yield f"a list of arcs was {verb}"
    if options["max_parents"] is not None:
        yield f"a variable had at most {counted(options['max_parents'], 'parent')}"


def _names(patterns: object) -> str:
    return joined([name.strip() for text in _as_list(patterns) for name in str(text).split(",")], _MOST_NAMED)


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value] if value else []
