"""`bootstrap --emit resamples`: the replicates' tables themselves, drawn as the learner draws them."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from bnprep.commands.learning.bag import Job
from bnprep.network.resampling import Sampling
from bnprep.table import names
from bnprep.table.column import Column
from bnprep.table.table import Table


class Resamples:
    """Classic resamples repeat rows. The others keep every row and give it a weight."""

    def __init__(self, table: Table, jobs: list[Job], sampling: Sampling) -> None:
        self.table, self.jobs = table, jobs
        self.starts = np.cumsum([0, *table.batch_rows])
        self.repeats = jobs[0].scheme == "classic" and sampling.weights is None
        self.drawn = lru_cache(8)(lambda job: job.draw(sampling))

    def stacked(self) -> Table:
        return self._table(self.jobs, numbered=True)

    def separate(self) -> dict[str, Callable[[], Table]]:
        width = max(3, len(str(len(self.jobs))))
        return {
            f"replicate_{number:0{width}}": partial(self._table, [job], False)
            for number, job in enumerate(self.jobs, 1)
        }

    def _table(self, jobs: list[Job], numbered: bool) -> Table:
        pieces = [(job, batch) for job in jobs for batch in self.table.batches]

        def weights(piece: int) -> np.ndarray:
            job, batch = pieces[piece]
            return self.drawn(job)[self.starts[batch] : self.starts[batch + 1]]

        @lru_cache(8)
        def rows(piece: int) -> np.ndarray:
            places = np.arange(len(weights(piece)))
            return np.repeat(places, weights(piece).astype(int)) if self.repeats else places

        def extra(name: str, kind: pa.DataType, values: Callable[[int], np.ndarray]) -> Column:
            chunks = [partial(lambda piece: pa.array(values(piece), kind), piece) for piece in range(len(pieces))]
            return Column(names.unused(name, self.table.by_name), kind, chunks, self.table.columns[0].spool)

        picks = [(batch, partial(rows, piece)) for piece, (_, batch) in enumerate(pieces)]
        columns = [column.picked(picks) for column in self.table.columns]
        if numbered:
            columns.insert(
                0,
                extra(
                    "replicate",
                    pa.int32(),
                    lambda piece: np.full(len(rows(piece)), (pieces[piece][0].replicate or 0) + 1),
                ),
            )
        if not self.repeats:
            columns.append(extra("weight", pa.float64(), weights))
        return replace(self.table, columns=columns, batch_rows=[len(rows(piece)) for piece in range(len(pieces))])
