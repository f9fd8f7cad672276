"""Sections drawn for a terminal. Curves are left to the page, and of a graph only the differences are listed."""

from collections.abc import Iterator, Sequence

from rich import table as rich_table
from rich.console import Console, Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from bnprep.errors import counted
from bnprep.views import glyphs
from bnprep.views.blocks import (
    Band,
    Bar,
    Cell,
    Figure,
    Graph,
    Histogram,
    Histograms,
    Paragraph,
    Section,
    Table,
    Takeaway,
)
from bnprep.views.text import joined, printable

_CARD_WIDTH, _CARD_GAP = 36, 4
_MOST_ARCS = 12
_SIGNS = {
    "gained": ("+", "green"),
    "lost": ("-", "red"),
    "reversed": ("<", "magenta"),
    "unsure": ("?", "yellow"),
    "same": ("=", "dim"),
}


def draw(sections: Sequence[Section]) -> bytes:
    """What to write to stdout: as wide and as colourful as it allows, and in its encoding."""
    console = Console()
    screen = _Screen(console)
    with console.capture() as captured:
        for section in sections:
            console.print(Group(*screen.section(section)))
    return "".join(line.rstrip(" ") + "\n" for line in captured.get().splitlines()).encode(console.encoding)


class _Screen:
    def __init__(self, console: Console) -> None:
        self.width, self.encoding = console.width, console.encoding
        self.glyphs = glyphs.ASCII if console.options.ascii_only else glyphs.UNICODE

    def text(self, text: str, style: str = "") -> Text:
        """Never markup, and escaped before it is measured, so that columns line up in any encoding."""
        spelled = printable(text).encode(self.encoding, "backslashreplace").decode(self.encoding)
        return Text(spelled, style, overflow="fold")

    def section(self, section: Section) -> Iterator[RenderableType]:
        title = self.text(f"{section.command}: {section.file}", "bold")
        # A rule shortens a long title with an ellipsis, which not every encoding has.
        yield Rule(title, align="left", style="dim") if title.cell_len + 4 < self.width else title
        yield self.text(section.headline)
        yield self.text(section.shapes, "dim")
        for line in (*section.attention, *(f"Warning: {warning}" for warning in section.warnings)):
            yield self.flagged(Text("!", "bold yellow"), line)
        for block in section.blocks:
            if isinstance(block, Paragraph):
                yield from (Text(), self.text(block.title, "bold"), self.text(block.text))
            elif isinstance(block, Takeaway):
                if block.unconnected:
                    alone = f"{counted(len(block.unconnected), 'unconnected variable')}: {joined(block.unconnected)}."
                    yield from (Text(), self.text(block.title, "bold"), self.text(alone))
            elif isinstance(block, Graph) and block.by_change:
                yield from (Text(), self.text(block.title, "bold"), *self.differences(block))
            elif isinstance(block, Table | Histograms):
                yield Text()
                yield self.text(block.title, "bold")
                if block.note:
                    yield self.text(block.note.strip(), "dim")
                yield from self.table(block) if isinstance(block, Table) else self.histograms(block)
        yield Text()

    def flagged(self, sign: Text, line: str) -> RenderableType:
        grid = rich_table.Table.grid(padding=(0, 1))
        grid.add_column(overflow="fold")
        grid.add_column(overflow="fold")
        grid.add_row(sign, self.text(line))
        return grid

    def differences(self, graph: Graph) -> Iterator[RenderableType]:
        for change, arcs in graph.by_change.items():
            named = "" if change == "same" else ": " + joined([arc.spelled for arc in arcs], _MOST_ARCS)
            yield self.flagged(Text(*_SIGNS[change]), f"{len(arcs):,} {graph.meaning(change)}{named}")

    def table(self, table: Table) -> Iterator[RenderableType]:
        if table.legend:
            keys = (Text.assemble(self.glyphs.fill(tone, 2), f" {name}") for name, tone in table.legend)
            yield Text("  ").join(keys)
        drawn = rich_table.Table(box=None, pad_edge=False, header_style="italic")
        for header, numeric in zip(table.headers, table.numeric):
            drawn.add_column(self.text(header), justify="right" if numeric else "left", overflow="fold")
        for row in table.rows:
            drawn.add_row(*map(self.cell, row))
        yield drawn

    def cell(self, cell: Cell) -> Text:
        bar_width = max(5, min((self.width - 50) // 2, 40))
        if isinstance(cell, Bar):
            return self.glyphs.draw_bar(cell, bar_width)
        if isinstance(cell, Band):
            return self.glyphs.draw_band(cell, bar_width)
        return self.text(cell.text if isinstance(cell, Figure) else cell)

    def histograms(self, block: Histograms) -> Iterator[RenderableType]:
        width = min(_CARD_WIDTH, self.width)
        across = (self.width + _CARD_GAP) // (width + _CARD_GAP)
        for start in range(0, len(block.histograms), across):
            cards = [self.card(histogram, width) for histogram in block.histograms[start : start + across]]
            grid = rich_table.Table.grid(padding=(0, _CARD_GAP))
            for _ in cards:
                grid.add_column(overflow="fold")
            grid.add_row(*cards)
            yield Text()
            yield grid

    def card(self, histogram: Histogram, width: int) -> RenderableType:
        card = rich_table.Table.grid()
        card.add_column(width=width, overflow="fold")
        card.add_row(self.text(histogram.name, "bold"))
        card.add_row(self.text(histogram.caption, "dim"))
        room = max(width - len(histogram.cuts) - 1, width // 2, 1)
        for line in self.glyphs.draw_histogram(histogram, room):
            line.truncate(width, overflow="crop")
            card.add_row(line)
        longest = max(len(label) + len(rows.text) for label, rows in histogram.bins)
        for label, rows in histogram.bins:
            card.add_row(self.text(f"{label}  {rows.text:>{longest - len(label)}}"))
        return card
