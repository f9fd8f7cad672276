"""Progress bars and summaries, for when someone is watching.

A stage of a pipe starts work only once the one before it has ended, so two never draw at the same time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from bnprep.reports import Report
from bnprep.runtime import Advance
from bnprep.views.summary import headline

_QUICK_SECONDS = 0.7  # work that ends sooner shows no bar


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Advance]:
    text = TextColumn(label, markup=False)
    columns = (text, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()) if total else (SpinnerColumn(), text)
    progress = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    )
    task = progress.add_task(label, total=total)
    delay = Timer(_QUICK_SECONDS, progress.start)
    delay.start()
    try:
        yield lambda: progress.advance(task)
    finally:
        delay.cancel()
        delay.join()
        if progress.live.is_started:
            progress.stop()


def print_summary(report: Report) -> None:
    line = Text.assemble((f"bnprep {report['command']}: ", "bold"), headline(report))
    Console(stderr=True).print(line, soft_wrap=True)
