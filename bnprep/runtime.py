"""What every step is handed besides its table: threads, a seed, and somewhere to send warnings."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from enum import IntEnum
from itertools import chain, islice
lazy from concurrent.futures import Future, ThreadPoolExecutor

Advance = Callable[[], None]
Progress = Callable[[str, int | None], AbstractContextManager[Advance]]

MANY_COLUMNS = 500


class Stage(IntEnum):
    """The parts of a pipe, in order. Each would notice the same things in a table, but only one should say them."""

    MARKING = 1
    DROPPING = 2
    BINNING = 3
    LEARNING = 4


def no_progress(label: str, total: int | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda: None)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def turns_for(columns: int) -> AbstractContextManager[object]:
    """For threads that each go through the columns of a batch: a lock, if the table is wide and so its batches short.

    Short columns take many brief calls, between which threads would only fight over Python's lock.
    """
    return threading.Lock() if columns > MANY_COLUMNS else nullcontext()


class Runtime:
    def __init__(self, jobs: int | None = None, seed: int = 0, progress: Progress = no_progress) -> None:
        self.jobs = jobs or usable_cores()
        self.seed = seed
        self.progress = progress
        self.cleanup = ExitStack()  # for what must last until the outputs are written
        self.warnings: list[str] = []
        self.concerns: dict[str, Stage] = {}  # for those warnings that other stages would give too

    def warn(self, message: str, concerns: Stage | None = None) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
        if concerns:
            self.concerns[message] = concerns

    def warnings_of(self, stage: Stage | None, is_first: bool, is_last: bool) -> list[str]:
        def is_mine(concerns: Stage | None) -> bool:
            return not stage or not concerns or concerns == stage or (is_first if concerns < stage else is_last)

        return [message for message in self.warnings if is_mine(self.concerns.get(message))]

    def map[Item, Value](
        self,
        function: Callable[[Item], Value],
        items: Iterable[Item],
        at_most: int | None = None,
        ahead: int = 0,
        bulky: bool = False,
    ) -> Iterator[Value]:
        """Map in order, on `at_most` threads, working only a little (or `ahead` items) ahead; less if `bulky`."""
        threads = min(self.jobs, at_most or self.jobs)
        items = iter(items)
        first = list(islice(items, 2))
        # Long items (`ahead`) always get a thread, which leaves this one free to notice Ctrl-C.
        if (threads == 1 or len(first) < 2) and not ahead:
            yield from map(function, chain(first, items))
            return

        pool = ThreadPoolExecutor(threads)
        pending: deque[Future[Value]] = deque()
        try:
            for item in chain(first, items):
                pending.append(pool.submit(function, item))
                if len(pending) > max(threads if bulky else 2 * threads, ahead):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            # Not waiting is what makes Ctrl-C prompt.
            pool.shutdown(wait=False, cancel_futures=True)
