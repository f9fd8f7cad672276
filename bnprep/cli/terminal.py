"""Progress bars and summaries, for when someone is watching.

A stage of a pipe starts work only once the one before it has ended, so two never draw at the same time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.text import Text

from bnprep.runtime import Advance

_QUICK_SECONDS = 0.7  # work that ends sooner shows no bar


class Bars:
    """One display for all the work under way, so that a bar can open inside another."""

    def __init__(self) -> None:
        self.display = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=24),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    @contextmanager
    def __call__(self, label: str, total: int | None) -> Iterator[Advance]:
        task = self.display.add_task(label, total=total, visible=False)

        def reveal() -> None:
            self.display.update(task, visible=True)
            self.display.start()

        delay = Timer(_QUICK_SECONDS, reveal)
        delay.start()
        try:
            yield lambda: self.display.advance(task)
        finally:
            delay.cancel()
            delay.join()
            self.display.remove_task(task)
            if self.display.live.is_started and not self.display.tasks:
                self.display.stop()


def print_summary(command: str, headline: str) -> None:
    line = Text.assemble((f"bnprep {command}: ", "bold"), headline)
    Console(stderr=True).print(line, soft_wrap=True)
