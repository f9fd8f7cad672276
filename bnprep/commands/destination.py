"""Where a command's main product goes: stdout, a file, or a folder with a file for each part."""

import os
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from bnprep.commands.options import Product, Writing
from bnprep.commands.step import Result
from bnprep.errors import require
from bnprep.outputs import Target, Writer, text_writer
from bnprep.pipes import Mark, mark_stdout
from bnprep.runtime import Runtime
from bnprep.table.io.write import choose_format, write_table
from bnprep.table.table import Table


class Destination:
    def __init__(self, writing: Writing, product: Product) -> None:
        self.path, self.na_out = "-" if writing.output is None else writing.output, writing.na_out
        self.is_folder = product is Product.SEVERAL_TABLES and (self.path.endswith(os.sep) or os.path.isdir(self.path))
        self.format = choose_format("" if product is Product.TEXT else self.path, writing.to)
        # For a folder, any file in it shows whether it can be written to.
        self.target = Target(os.path.join(self.path, "part") if self.is_folder else self.path)
        binary_on_screen = self.target.descriptor == 1 and self.format.is_binary and os.isatty(1)
        require(not binary_on_screen, f"{self.format.name} is not for a terminal; use -o, or pipe it on.")

    def outputs(self, result: Result, runtime: Runtime) -> list[tuple[Target, Writer]]:
        def write(make_table: Callable[[], Table], stream: BinaryIO) -> None:
            if self.target.descriptor == 1:
                mark_stdout(Mark.TABLE)
            write_table(make_table(), stream, self.format, self.na_out, runtime)

        if result.table is None:
            return [(self.target, text_writer(result.text or ""))]
        if self.is_folder and result.parts:
            return [
                (Target(os.path.join(self.path, f"{name}.{self.format.name}")), partial(write, part))
                for name, part in result.parts.items()
            ]
        whole = result.table
        return [(self.target, partial(write, lambda: whole))]
