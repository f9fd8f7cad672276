"""Time a command line as a call of its Python function, and print the seconds: `SCRIPT KIND COMMAND WORDS...`."""

import sys
import time
from itertools import takewhile

import pandas as pd

import bnprep


def read(path, kind):
    if kind == "polars":
        import polars

        return polars.read_parquet(path)
    if kind == "arrow":
        import pyarrow.feather

        return pyarrow.feather.read_table(path)
    if kind == "pandas":
        return pd.read_csv(path, engine="pyarrow") if path.endswith(".csv") else pd.read_parquet(path)
    return path


kind, command, source, *words = sys.argv[1:]
arguments, keywords = [read(source, kind), *takewhile(lambda word: word[0] != "-", words)], {"quiet": True}
for flag, value in zip(words, [*words[1:], "-"]):
    if flag == "--replay" or (flag == "-o" and command == "run"):
        arguments.append(value)
    elif flag == "--given":
        keywords.setdefault("given", []).append(value)
    elif flag.startswith("--"):
        is_switch = value.startswith("-")
        keywords[flag[2:].replace("-", "_")] = True if is_switch else int(value) if value.isdigit() else value

function = getattr(bnprep, command.replace("-", "_"))
for _ in range(2):  # the first call also imports and loads, which matters only if it is short
    start = time.perf_counter()
    function(*arguments, **keywords)
    if (seconds := time.perf_counter() - start) > 2:
        break
print(seconds)
