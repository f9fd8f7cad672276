"""All that is needed to fill new rows."""

from typing import NamedTuple

import numpy as np

from bnprep.network.imputation.coding import Coding
from bnprep.network.imputation.gates import Gates
from bnprep.network.imputation.local import Local
from bnprep.network.imputation.rows import Predictors
from bnprep.network.imputation.start import Start
from bnprep.network.model.fitted import Fitted


class Member(NamedTuple):
    """What one replicate taught."""

    network: Fitted
    prototypes: np.ndarray
    locals: list[Local]


class Imputer(NamedTuple):
    codings: list[Coding]
    gates: Gates
    predictors: list[Predictors]
    start: Start
    members: list[Member]
