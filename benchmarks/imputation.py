"""Imputation against missForest and chained linear models: error, whole-process speed, and Rubin's intervals.

    python benchmarks/imputation.py --data FOLDER [--cache FOLDER] [--seed 2] [errors] [coverage]

The data folder has pima.csv, bdims.csv, sachs_observational.csv, nhanes.csv.gz, ames.csv, nsfg_2010.csv.gz and
networks/*.bif. It exits with 1 if a target is missed.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from imputation_tables import TABLES, blanked, column_errors
from scipy import stats

from bnprep.commands.registry import COMMANDS
from bnprep.commands.runner import Run

PEER = Path(__file__).parent / "peers" / "chained_imputers.py"
ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
ROWS, DRAWS, CORRELATION = 400, 10, 0.6


def cpu_seconds(*arguments):
    before = os.times()
    subprocess.run([sys.executable, "-W", "ignore", *map(str, arguments)], check=True, env=ONE_THREAD)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def run_peer(peer, source):
    """Its filled table's path and its seconds, which are kept beside the source, since forests are slow."""
    key = hashlib.sha256(source.read_bytes() + PEER.read_bytes()).hexdigest()[:12]
    filled, seconds = (source.with_suffix(f".{peer}.{key}.{ending}") for ending in ("csv", "seconds"))
    if not seconds.exists():
        seconds.write_text(str(cpu_seconds(PEER, peer, source, filled)))
    return filled, float(seconds.read_text())


def run_bnprep(source):
    filled = source.with_suffix(".bnprep.csv")
    return filled, cpu_seconds("-m", "bnprep", "impute", source, "--method", "best", "--jobs", 1, "-q", "-o", filled)


def write_table(name, data, seed, folder):
    truth, gappy = blanked(TABLES[name](data, seed), seed)
    source = folder / f"{name}-{seed}.csv"
    gappy.to_csv(source, index=False)
    return truth, gappy, source


def errors(data, seed, folder):
    lines = {}
    for name in TABLES:
        truth, gappy, source = write_table(name, data, seed, folder)
        if not lines:
            run_bnprep(source)  # the first run may compile the search
        runs = {"bnprep": run_bnprep(source)} | {peer: run_peer(peer, source) for peer in ("forests", "linear")}
        error = {tool: column_errors(truth, gappy, pd.read_csv(path)).mean() for tool, (path, _) in runs.items()}
        lines[f"{name}, {len(truth):,} x {truth.shape[1]}"] = error | {
            "to forests": error["bnprep"] / error["forests"],
            "to linear": error["bnprep"] / error["linear"],
            "seconds": runs["bnprep"][1],
            "forests' seconds": runs["forests"][1],
            "times faster": runs["forests"][1] / runs["bnprep"][1],
        }
    table = pd.DataFrame(lines).T
    print(table.round(3).to_string())
    means = table.apply(stats.gmean)
    return [
        judged("error against missForest, geometric mean", means["to forests"], most=0.9),
        judged("error against missForest, worst table", table["to forests"].max(), most=1.1),
        judged("error against chained linear models, geometric mean", means["to linear"], most=1),
        judged("times faster than missForest, geometric mean", means["times faster"], least=10),
    ]


def survey(generator, shape):
    """x, and y with a known mean and a known correlation with x. y is blank more often where x is high."""
    x, noise, other = generator.normal(size=(3, ROWS))
    y = CORRELATION * x + np.sqrt(1 - CORRELATION**2) * noise
    frame = pd.DataFrame({"x": x, "z": 0.5 * y + other, "group": np.where(x + other > 0, "a", "b")})
    if shape == "skewed":
        frame["y"], truth = np.exp(y / 2), (np.exp(1 / 8), CORRELATION / 2 / np.sqrt(np.expm1(1 / 4)))
    elif shape == "binary":
        frame["y"], truth = (y > 0).astype(float), (0.5, CORRELATION * np.sqrt(2 / np.pi))
    else:
        frame["y"], truth = y, (0, CORRELATION)
    frame["y"] = frame.y.mask(generator.random(ROWS) < 1 / (1 + np.exp(0.7 - 1.2 * x)))
    frame["z"] = frame.z.mask(generator.random(ROWS) < np.where(frame.group == "a", 0.1, 0.3))
    return frame, truth


def estimates(frame):
    """y's mean and its correlation with x, each with a sampling variance that assumes no distribution."""
    x, y = stats.zscore(frame.x.to_numpy()), stats.zscore(frame.y.to_numpy(float))
    correlation = np.mean(x * y)
    influence = x * y - correlation * (x**2 + y**2) / 2
    return [(frame.y.mean(), frame.y.var() / len(frame)), (correlation, influence.var() / len(frame))]


def rubin_holds(values, variances, truth):
    between = (1 + 1 / len(values)) * values.var(ddof=1)
    total = variances.mean() + between
    freedom = (len(values) - 1) * (total / between) ** 2
    return abs(values.mean() - truth) <= stats.t.ppf(0.975, freedom) * np.sqrt(total)


def draws_of(frame, seed, folder):
    """As the command would, but in this process, and without the report that the Python function always makes."""
    source, stacked = folder / "survey.csv", folder / "draws.csv"
    frame.to_csv(source, index=False)
    options = {"source": str(source), "output": str(stacked), "draws": DRAWS, "seed": seed, "jobs": 1}
    Run(COMMANDS["impute"], options, in_shell=True).execute()
    return [draw for _, draw in pd.read_csv(stacked).groupby("draw")]


def coverage(seed, samples, folder):
    verdicts = []
    for number, shape in enumerate(("normal", "skewed", "binary")):
        held = []
        for sample in range(samples):
            frame, truths = survey(np.random.default_rng([seed, number, sample]), shape)
            each = np.array([estimates(draw) for draw in draws_of(frame, sample, folder)])
            held.append([rubin_holds(*each[:, place].T, truth) for place, truth in enumerate(truths)])
        for what, share in zip(("mean", "correlation"), np.mean(held, axis=0)):
            verdicts.append(judged(f"intervals that hold the {what} of a {shape} column", share, least=0.9))
    return verdicts


def judged(measure, value, least=-np.inf, most=np.inf):
    is_met = least <= value <= most
    target = f"at least {least}" if np.isfinite(least) else f"at most {most}"
    print(f"{measure}: {value:.3f} ({target}: {'met' if is_met else 'MISSED'})", flush=True)
    return is_met


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="errors, coverage, or by default both")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--cache", type=Path, help="keeps the peers' results")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--samples", type=int, default=200, help="for each coverage")
    options = parser.parse_args()
    parts, verdicts = options.parts or ["errors", "coverage"], []
    if not {"errors", "coverage"}.issuperset(parts) or ("errors" in parts and not options.data):
        parser.error("the parts are errors, which needs --data, and coverage")
    with tempfile.TemporaryDirectory() as temporary:
        if "errors" in parts:
            folder = options.cache or Path(temporary)
            folder.mkdir(exist_ok=True)
            verdicts += errors(options.data, options.seed, folder)
        if "coverage" in parts:
            verdicts += coverage(options.seed, options.samples, Path(temporary))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
