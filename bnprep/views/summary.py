"""A report in one sentence."""

from bnprep.errors import counted, listed, shown
from bnprep.reports import Report


def headline(report: Report) -> str:
    return _HEADLINES[report["command"]](report)


def _filter_values(report: Report) -> str:
    if "suggestions" in report:
        sure = sum(suggestion["confident"] for suggestion in report["suggestions"])
        return f"suggested {counted(sure, 'rule')}, and {len(report['suggestions']) - sure} more to consider."
    matches = sum(rule["matches"] for rule in report["rules"])
    dropped = report["input"]["rows"] - report["output"]["rows"]
    return (
        f"{counted(len(report['rules']), 'rule')} matched {counted(matches, 'cell')} "
        f"in {counted(report['input']['rows'], 'row')}"
        f"{f'; dropped {dropped:,} of the rows' if dropped else ''}."
    )


def _dedup(report: Report) -> str:
    dropped = [entry["column"] for entry in report["dropped"]]
    among = f"{len(dropped) or 'none'} of {counted(report['compared'], 'column')} compared"
    return f"dropped {among}{': ' + listed(dropped, 5) if dropped else ''}."


def _discretize(report: Report) -> str:
    entries = report["columns"].values()
    methods = " and ".join(dict.fromkeys(entry["method"] for entry in entries if entry["method"] != "states"))
    kept = sum(entry["method"] == "states" for entry in entries)
    return (
        f"binned {counted(len(entries) - kept, 'column')}{methods and ' by '}{methods}"
        f"{f'; {kept:,} more kept their few values as states' if kept else ''}."
    )


def _bootstrap(report: Report) -> str:
    if "reference" not in report:
        return f"drew {counted(report['replicates'], 'resample')}."
    arcs = report["reference"]["arcs"]
    learned = f"learned {counted(len(arcs), 'arc')} among {len(report['variables']):,} variables"
    if not report["replicates"]:
        return f"{learned}."
    firm = sum(arc["strength"] > 0.5 for arc in arcs)
    return (
        f"{learned}, of which {firm:,} are in most of the {counted(report['replicates'], 'replicate')}; "
        f"the consensus has {len(report['network']['arcs']):,}."
    )


def _priors(report: Report) -> str:
    if report["data"] == "arcs":
        return f"turned the strengths of {counted(report['output']['rows'] // 2, 'pair')} into priors."
    plain, final = report["reference"], report["network"]
    return (
        f"with priors the network has {counted(len(final['arcs']), 'arc')} and "
        f"{counted(len(final['orphans']), 'unconnected variable')}; "
        f"without, {len(plain['arcs']):,} and {len(plain['orphans'])}."
    )


def _apply(report: Report) -> str:
    return (
        f"put {counted(report['input']['rows'], 'row')} through {counted(len(report['steps']), 'step')}; "
        f"{counted(report['out_of_range'], 'value')} out of range and {report['unseen']:,} unseen."
    )


def _query(report: Report) -> str:
    best = max(report["posterior"], key=lambda row: row["mean"])
    return (
        f"{shown(best['variable'])} is most likely {shown(best['state'])}: {best['mean']:.3f}, "
        f"with a band from {best['lower']:.3f} to {best['upper']:.3f}."
    )


_HEADLINES = {
    "filter-values": _filter_values,
    "dedup": _dedup,
    "discretize": _discretize,
    "bootstrap": _bootstrap,
    "priors": _priors,
    "apply": _apply,
    "query": _query,
}
