"""Recognising weights by their names. A bare `weight`, `wt` or `wgt` is more often a body's, so it is not one."""

import re

_WEIGHT = "(weights?|wght|wgt|wt)"
_SAMPLING_WEIGHT = (
    rf"(sampl(e|ing)|survey|svy|design|person|per|household|hh|pop(ulation)?|post_?strat|raking|replicate|fnl|ipw?)"
    rf"[\W_]?{_WEIGHT}[\W_]?\d*|final[\W_]?(wgt|wt)\d*"
    # The fixed names of large public surveys: the ESS, ACS, GSS, NHIS, BRFSS, NHANES and NSFG.
    r"|(p|d|an)weight|pspwght|p?wgtp\d*|wtss(all|nr|ps|nrps)?|wtfa(_\w+)?|_llcpwt|wt[a-z]{2,4}(\dyr|prp)"
    r"|rep_?(wgt|wt)p?\d+|wgt(q\d+q\d+|\d{4}_\d{4})"
)
_COUNT = "freq(uency)?|counts?|n|cases"


def has_weight_name(name: str) -> bool:
    # Every such name has a w, and looking for that spares most small jobs a millisecond of compiling.
    return "w" in name.lower() and bool(re.fullmatch(_SAMPLING_WEIGHT, name, re.IGNORECASE))


def has_count_name(name: str) -> bool:
    """What R and SAS call the counts of a contingency table."""
    return name in ("Freq", "_FREQ_")


def may_name_counts(name: str) -> bool:
    return bool(re.fullmatch(f"{_COUNT}|w|{_WEIGHT}", name, re.IGNORECASE))


def plainly_names_counts(name: str) -> bool:
    """For a column that is known to weigh the rows somehow."""
    return bool(re.fullmatch(rf"(.*[\W_])?({_COUNT})([\W_].*)?", name, re.IGNORECASE))
