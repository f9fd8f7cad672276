"""Time every job as a whole process, file to file, beside its peers, and through the Python API."""

import argparse
import os
import platform
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from jobs import JOBS, make_frame

import bnprep
from bnprep.binning.methods.r2 import r2_cuts
from bnprep.binning.sample import Sample
from bnprep.runtime import usable_cores

PEERS = Path(__file__).parent / "peers"
BNPREP = str(Path(sys.executable).parent / "bnprep")
LONG_SECONDS = 5  # anything slower is run only once

# A small parent, so that a child's peak memory is its own.
LAUNCHER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)"""


def repeated(measure):
    results = [measure()]
    while results[0][0] < LONG_SECONDS and len(results) < (3 if results[0][0] > 1.5 else 7):
        results.append(measure())
    return statistics.median(seconds for seconds, _ in results), max(memory for _, memory in results)


def time_process(*command):
    def measure():
        for old in Path().glob("out.*"):
            old.unlink()
        done = subprocess.run(
            [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)], capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr}")
        seconds, kilobytes = done.stdout.split()[-2:]
        return float(seconds), int(kilobytes) / 1024

    return repeated(measure)


time_peer = cache(time_process)  # two jobs may share a slow peer


def time_call(function):
    def measure():
        start = time.perf_counter()
        function()
        return time.perf_counter() - start, 0

    return repeated(measure)[0]


@cache
def peer_command(name):
    if name == "bnlearn":
        check = ["Rscript", "-e", "library(bnlearn); library(data.table)"]
        found = shutil.which("Rscript") and not subprocess.run(check, capture_output=True).returncode
        command = ["Rscript", PEERS / "bnlearn_jobs.R"]
    else:
        found, own = find_spec(name), PEERS / f"{name}_jobs.py"
        command = [sys.executable, own] if own.exists() else [sys.executable, PEERS / "frame_jobs.py", name]
    if not found:
        print(f"skipped: {name} is not installed", file=sys.stderr)
    return found and command


def ensure_input(path, settings):
    if not path.exists():
        table = pa.Table.from_pandas(make_frame(path.stem, settings.seed, settings.data), preserve_index=False)
        if path.suffix == ".csv":
            pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
        else:
            table.to_pandas().to_parquet(path)


def flags(options):
    return [word for key, value in options.items() for word in ([f"--{key}"] if value is True else [f"--{key}", value])]


def plan(job, source, output, frame):
    """bnprep's command line for a job, and the same through the API. Whatever they need is made first."""

    def prepare(*arguments):
        subprocess.run([BNPREP, *map(str, arguments), "-q", "-o", os.devnull], check=True)

    options = {key: frame.columns[0] if value == "FIRST" else value for key, value in job.options.items()}
    if options.pop("piped", False):
        return [
            "sh",
            "-c",
            f"cat {source} | {shlex.join([BNPREP, job.command, *map(str, flags(options))])} > {output}",
        ], None
    if job.command == "pipe":
        stages = ["dedup", "discretize --method hartemink", "bootstrap", f"priors -o {output}"]
        script = f" | {shlex.quote(BNPREP)} ".join([f"{shlex.quote(BNPREP)} filter-values {source}", *stages])
        return ["bash", "-o", "pipefail", "-c", script], None
    if job.command == "show":
        prepare("discretize", source, "--report", "fit.json")
        prepare("bootstrap", source, "--report", "arcs.json", "--search", "hc", "--replicates", 20)
        return [BNPREP, "show", "fit.json", "arcs.json", "-o", "out.html"], None
    if job.command == "query":
        prepare("bootstrap", source, "--mixture", "bag.json", "--search", "hc", *flags(options))
        target, *others = frame.columns[:5]
        given = [f"{name}={frame[name][0]}" for name in others]
        command = [
            BNPREP,
            "query",
            "bag.json",
            "--target",
            target,
            *(f"--given={one}" for one in given),
            "-o",
            output,
        ]
        return command, lambda: bnprep.query("bag.json", target, given=given)
    if job.command == "apply":
        prepare("discretize", source, "--bins", 5, "--report", "fit.json")
        return [BNPREP, "apply", source, "-r", "fit.json", "-o", output], lambda: bnprep.apply(frame, "fit.json")
    function = getattr(bnprep, job.command.replace("-", "_"))
    return [BNPREP, job.command, source, *flags(options), "-o", output], lambda: function(frame, quiet=True, **options)


def run_job(job, settings):
    source = Path(job.data)
    output, frame = f"out{source.suffix}", None
    ensure_input(source, settings)
    if job.group != "large":
        frame = pd.read_csv(source, engine="pyarrow") if source.suffix == ".csv" else pd.read_parquet(source)
    command, call = plan(job, source, output, frame)
    seconds, memory = time_process(*command)
    peers = {
        name: time_peer(*peer_command(name), task, source, output, *(rest or ["fit.json"]))
        for name, (task, *rest) in job.peers.items()
        if name not in settings.skip and peer_command(name)
    }
    shown = {} if job.options.keys() == {"missing", "filtered"} else job.options
    cells = [
        f"`{' '.join([job.command, *map(str, flags(shown))])}`",
        job.data,
        f"{seconds:.2f}",
        f"{memory:.0f}",
        f"{time_call(call):.2f}" if call and frame is not None else "",
        ", ".join(f"{name} {took:.2f} s ({peak:.0f} MB)" for name, (took, peak) in peers.items()),
        f"{min(took for took, _ in peers.values()) / seconds:.2f}x" if peers else "",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def r2_fit(seed):
    values = np.random.default_rng(seed).normal(size=1_000_000)
    seconds = time_call(lambda: r2_cuts(Sample(np.sort(values)), 5))
    line = f"r2, 5 bins, 1,000,000 values, the fit alone: {seconds:.3f} s"
    if find_spec("ckmeans"):
        import ckmeans

        print(f"{line}; ckmeans {time_call(lambda: ckmeans.breaks(values, 5)):.3f} s")
    else:
        print(f"{line}; skipped: ckmeans is not installed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--group", action="append", choices=sorted({job.group for job in JOBS}), help="default: all but large"
    )
    parser.add_argument("--match", default="", help="only jobs whose command, input or options hold this text")
    parser.add_argument("--skip", nargs="*", default=[], metavar="PEER")
    parser.add_argument(
        "--data", type=lambda path: Path(path).resolve(), default="data", help="holds networks/alarm.bif"
    )
    parser.add_argument("--inputs", help="keep the generated inputs in this folder")
    parser.add_argument("--seed", type=int, default=0)
    settings = parser.parse_args()
    groups = settings.group or ["transforms", "learning", "alone"]
    os.environ["BENCH_CORES"] = str(usable_cores())
    libraries = ["numpy", "pyarrow", "numba", "pandas", "polars", "pybnesian", "pyagrum", "ckmeans"]
    print(f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}", end=", ")
    print(", ".join(f"{name} {version(name)}" for name in libraries if find_spec(name)))
    if not (settings.data / "networks/alarm.bif").exists():
        print("alarm.bif was not found, so a random network of 37 nodes stands in for it")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(settings.inputs or scratch)
        bnprep.bootstrap(pd.DataFrame({"a": [0, 1], "b": [0, 1]}), replicates=0)  # compile before timing
        print("\n| Job | Input | Process, s | Peak MB | API, s | Peers | Speed-up |\n|---|---|---|---|---|---|---|")
        for job in JOBS:
            if job.group in groups and settings.match in f"{job.command} {job.data} {job.options}":
                run_job(job, settings)
    if "transforms" in groups and not settings.match:
        print(f"\n--help: {time_process(BNPREP, '--help')[0]:.3f} s")
        r2_fit(settings.seed)


if __name__ == "__main__":
    main()
