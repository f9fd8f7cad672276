"""The one list of binning methods. It imports no numeric library, since `--help` reads it.

Each method is the module of its name in this folder, with one function, `cutter(task) -> Cutter`: see `task.py`.
"""

from typing import NamedTuple

DEFAULT_BINS = 3


class Method(NamedTuple):
    joint: bool = False  # it looks at the other columns, so it runs once those are binned
    supervised: bool = False  # it needs --target
    chooses_bins: bool = False  # it takes --bins auto
    default_bins: int | None = DEFAULT_BINS  # None is auto
    own_options: tuple[str, ...] = ()  # refused unless a method that has them is chosen
    alias: str = ""


METHODS = {
    "quantile": Method(),
    "interval": Method(),
    "hartemink": Method(joint=True, own_options=("initial_bins",)),
    "r2": Method(chooses_bins=True, own_options=("log", "isolate_zero"), alias="kmeans"),
    "mdlp": Method(supervised=True, chooses_bins=True, default_bins=None, own_options=("target",)),
    "network": Method(joint=True, chooses_bins=True),
}
