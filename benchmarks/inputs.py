"""The files that the jobs read. A file's name says how it is made.

The stem is one of `REAL`, or KIND-ROWS-COLUMNS with `-gaps` if 5% of the cells are blank.
The rest of the name is a format in `WRITERS`, or one of `RECIPES`.
"""

import re
import shutil
import subprocess
from pathlib import Path

import networks
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyreadstat

# Each public table, and the columns to leave out, so that every release learns on the same ones, unweighted.
REAL = {
    "ames": ("ames.csv", "Order PID"),
    "nhanes": ("nhanes.csv.gz", ""),
    "nsfg": ("nsfg_2010.csv.gz", "caseid finalwgt30 wgtq1q16 wgtq9q16 wgtq5q16 wgtq1q8 secu sest"),
}

RECIPES = {
    "toml": "bnprep filter-values {stem}.csv --suggest -o {made}",
    "marked.csv": "bnprep filter-values {stem}.csv --study {stem}.toml -o {made}",
    "binned.csv": "bnprep dedup {stem}.marked.csv --threshold 0.98 | bnprep discretize -o {made}",
    "fit.json": "bnprep discretize {stem}.csv --bins 5 --report {made}",
    "arcs.json": "bnprep bootstrap {stem}.csv --search hc --replicates 20 --report {made}",
    "arcs.csv": "bnprep bootstrap {stem}.csv --search hc --replicates 20 --seed 1 -o {made}",
    "bag200.json": "bnprep bootstrap {stem}.csv --search hc --replicates 200 --mixture {made}",
    "bag2000.json": "bnprep bootstrap {stem}.csv --search hc --replicates 2000 --mixture {made}",
}


def write_csv(frame, path):
    with pa.output_stream(path) as stream:  # compressed as the extension says
        options = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), stream, options)


def write_arff(frame, path):
    kinds = {name: "numeric" if frame[name].dtype.kind == "f" else "{a,b,c}" for name in frame}
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    Path(path).write_text(f"@relation r\n{header}@data\n{frame.to_csv(header=False, index=False, na_rep='?')}")


def write_parts(frame, path):
    Path(path).mkdir()
    for part in range(10):
        frame.iloc[part::10].to_parquet(f"{path}/part-{part}.parquet", index=False)


WRITERS = {
    **dict.fromkeys(("csv", "csv.gz", "csv.zst", "csv.bz2"), write_csv),
    **dict.fromkeys(("xlsx", "ods"), lambda frame, path: frame.to_excel(path, index=False)),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "arff": write_arff,
    "parquet": pd.DataFrame.to_parquet,
    "parts": write_parts,
    "arrow": pd.DataFrame.to_feather,
    "sav": pyreadstat.write_sav,
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


def generate(stem, seed, data):
    kind, rows, columns, *gaps = stem.split("-")
    rows, columns, generator = int(float(rows)), int(columns), np.random.default_rng(seed)
    blank = 0.05 if gaps else 0
    match kind:
        case "numbers":
            values = generator.normal(size=(rows, columns))
            values[:, 1:] += values[:, :-1] * generator.choice([0, 1, 5], columns - 1, p=[0.5, 0.45, 0.05])
            frame = pd.DataFrame((values * 10.0 ** (np.arange(columns) % 3)).round(5)).add_prefix("x")
            return frame.mask(generator.random(frame.shape) < blank) if gaps else frame
        case "noise":
            return pd.DataFrame(generator.normal(size=(rows, columns)).round(5)).add_prefix("x")
        case "dice":
            return pd.DataFrame(generator.choice(list("abc"), (rows, columns))).add_prefix("x")
        case "discrete":
            return networks.random_discrete(columns, seed).sample(rows, seed, blank)
        case "gaussian":
            return networks.random_gaussian(columns, seed, 2).sample(rows, seed, blank).round(5)
        case "survey":  # the first half of the columns are categories
            frame = networks.random_gaussian(columns, seed, 2).sample(rows, seed, blank).round(5)
            frame.columns = [f"x{number}" for number in range(columns)]
            for name in frame.columns[: columns // 2]:
                frame[name] = pd.qcut(frame[name], 3, labels=list("abc")).astype(object)
            return frame
        case "households":
            frame = generate(stem.replace(kind, "survey"), seed, data)
            return frame.assign(household=np.arange(rows) // 4, wt=generator.lognormal(0, 0.5, rows).round(3))
    return networks.read_bif(data / "networks" / f"{kind}.bif").sample(rows, seed, blank)


def make(name, path, settings):
    stem, suffix = name.split(".", 1)
    if suffix in RECIPES:
        recipe = RECIPES[suffix].format(stem=stem, made=path)
        provide_inputs(recipe, settings)
        subprocess.run(["bash", "-o", "pipefail", "-c", recipe], check=True, capture_output=True)
    elif stem in REAL:
        source, unwanted = REAL[stem]
        frame = pd.read_csv(settings.data / source, dtype=str, keep_default_na=False)
        frame.drop(columns=unwanted.split()).to_csv(path, index=False)
    else:
        WRITERS[suffix](generate(stem, settings.seed, settings.data), path)


def provide_inputs(command, settings):
    """Link the files that a command reads into the current folder. Absent public data is a FileNotFoundError."""
    for name in re.findall(r"(?<![\w/.-])[a-z][\w-]*\.[a-z][\w.]*", command):
        kept = settings.inputs / name
        if not kept.exists():
            make(name, f"out/{name}", settings)  # aside, so that an interrupted run keeps no half of a file
            shutil.move(f"out/{name}", kept)
        if not Path(name).exists():
            Path(name).symlink_to(kept)
