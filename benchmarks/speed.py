"""Time every job as a whole process, file to file, beside its peers, and through Python. Prints Markdown."""

import argparse
import compileall
import os
import platform
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from inputs import provide_inputs
from jobs import GROUPS
from peer_programs import peer_program

from bnprep.runtime import usable_cores

HERE = Path(__file__).resolve().parent
PYTHON = shlex.quote(sys.executable)
HEADER = "| Job | Process, s | Peak MB | Python, s | Peers | Speed-up |\n|---|---|---|---|---|---|"
LONGEST_CALL = 10  # seconds; past this, start-up and reading are too small a share for Python's time to differ

# A small parent, so that a child's peak memory is its own.
LAUNCHER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp("bash", ["bash", "-o", "pipefail", "-c", sys.argv[1]], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)"""


class Timing(NamedTuple):
    seconds: float = 0
    megabytes: float = 0
    problem: str = ""

    def __str__(self):
        return self.problem or f"{self.seconds:.2f} s ({self.megabytes:.0f} MB)"


def empty_outputs():
    shutil.rmtree("out", ignore_errors=True)
    os.mkdir("out")


def run_once(script, limit):
    empty_outputs()
    launcher = [sys.executable, "-S", "-c", LAUNCHER, script]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": os.path.abspath("out")}  # a killed job leaves its temporary files
    with subprocess.Popen(launcher, **pipes, env=environment, text=True, start_new_session=True) as process:
        try:
            printed, complaints = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            return Timing(problem=f"over {limit:g} s")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        print(f"failed: {script}\n{complaints}", file=sys.stderr)
        return Timing(problem="failed")
    return Timing(*map(float, printed.split()[-2:]))


@cache  # two jobs may share a slow peer
def time_script(script, limit, budget):
    """The median of up to five runs. No run is started once `budget` seconds are spent."""
    runs = []
    while len(runs) < 5 and sum(run.seconds for run in runs) < budget:
        runs.append(run_once(script, limit))
        if runs[-1].problem:
            return runs[-1]
    return Timing(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))


def time_call(job, limit):
    call = f"PYTHONPATH={shlex.quote(str(HERE.parent))} {PYTHON} {shlex.quote(str(HERE / 'call.py'))}"
    problem = run_once(f"{call} {job.python} {job.line} > out/seconds", limit).problem
    return problem or f"{float(Path('out/seconds').read_text()):.2f}"


def install(checkout, folder):
    """Write a `bnprep` program that runs this checkout, and have it compile its search. Returns its folder."""
    program = Path(tempfile.mkdtemp(dir=folder), "bnprep")
    program.write_text(f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(checkout))} exec {PYTHON} -m bnprep "$@"\n')
    program.chmod(0o755)
    compileall.compile_dir(checkout / "bnprep", quiet=2)  # as pip does, even where Python is told to write no bytecode
    subprocess.run([program, "bootstrap", "--replicates", "0"], input=b"a,b\nx,y\ny,x\n", capture_output=True)
    return program.parent


def row(job, settings, checkouts):
    """Time one job and its peers, and give its line of the table."""
    command, source, *_ = job.line.split()
    line = f"cat {source} | bnprep {job.line.replace(f' {source}', '', 1)}" if job.piped else f"bnprep {job.line}"
    script = line if " -o " in line else f"{line} -o out/table.csv"
    others = {
        name: f"PATH={shlex.quote(str(folder))}:$PATH; {script}"
        for name, folder in checkouts.items()
        if name == "against" or name in job.peers
    }
    for name, words in job.peers.items():
        if name not in ("release", *settings.skip) and peer_program(name):
            task, _, setting = words.partition(" ")
            others[name] = f"{shlex.join(peer_program(name))} {task} {source} out/table{Path(source).suffix} {setting}"
    budget = 5 if others else 1  # seconds; a comparison is worth more runs
    ours = time_script(script, settings.limit, budget)
    peers = {name: time_script(other, settings.limit, budget) for name, other in others.items()}
    shown = line.replace("bnprep ", "").replace("out/", "").replace("|", r"\|")
    cells = [f"`{shown}`", ours.problem or f"{ours.seconds:.2f}", "" if ours.problem else f"{ours.megabytes:.0f}"]
    cells.append(time_call(job, settings.limit) if job.python and 0 < ours.seconds < LONGEST_CALL else "")
    cells += [", ".join(f"{name} {timing}" for name, timing in peers.items()), speed_up(ours, peers, settings.limit)]
    return f"| {' | '.join(cells)} |"


def speed_up(ours, peers, limit):
    if ours.problem or all(peer.problem == "failed" for peer in peers.values()):
        return ""
    finished = [peer.seconds for peer in peers.values() if not peer.problem]
    return f"{min(finished) / ours.seconds:.2f}x" if finished else f"over {limit / ours.seconds:.1f}x"


def run_group(name, settings, checkouts):
    jobs = [job for job in GROUPS[name]() if re.search(settings.match, job.line)]
    if jobs and not settings.only_inputs:
        print(f"\n### {name.capitalize()}\n\n{HEADER}", flush=True)
    for job in jobs:
        empty_outputs()
        try:
            provide_inputs(job.line, settings)
        except FileNotFoundError as error:
            print(f"skipped: {job.line}, for want of {error.filename}", file=sys.stderr)
        except subprocess.CalledProcessError as error:
            print(f"failed: {error.cmd[-1]}\n{error.stderr.decode()}", file=sys.stderr)
        else:
            if not settings.only_inputs:
                print(row(job, settings, checkouts), flush=True)


def read_settings():
    def folder(path):
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--match", default="", metavar="REGEX", help="only the jobs whose command line has this")
    parser.add_argument("--limit", type=float, default=120, metavar="SECONDS", help="for each process; default: 120")
    parser.add_argument("--skip", nargs="+", default=[], metavar="PEER")
    parser.add_argument("--release", type=folder, metavar="CHECKOUT", help="a peer for learning on the real tables")
    parser.add_argument("--against", type=folder, metavar="CHECKOUT", help="a peer for every job")
    parser.add_argument("--data", type=folder, default="data", help="holds networks/*.bif and the public tables")
    parser.add_argument("--inputs", type=folder, help="keep the inputs in this folder, and reuse those that are there")
    parser.add_argument("--only-inputs", action="store_true", help="make the inputs, and time nothing")
    parser.add_argument("--seed", type=int, default=0, help="for the inputs that are yet to be made")
    settings = parser.parse_args()
    for checkout in filter(None, (settings.release, settings.against)):
        if not (checkout / "bnprep/__main__.py").exists():
            parser.error(f"{checkout} is not a checkout of bnprep")
    return settings


def main():
    settings = read_settings()
    libraries = ["numpy", "pyarrow", "numba", "pandas", "polars"]
    print(f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}", end=", ")
    print(", ".join(f"{name} {version(name)}" for name in libraries), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        settings.inputs = settings.inputs or Path(scratch, "inputs")
        settings.inputs.mkdir(parents=True, exist_ok=True)
        os.environ["PATH"] = f"{install(HERE.parent, scratch)}:{os.environ['PATH']}"
        os.environ["BENCH_CORES"] = str(usable_cores())
        given = {"release": settings.release, "against": settings.against}
        checkouts = {name: install(checkout, scratch) for name, checkout in given.items() if checkout}
        for name in settings.group:
            run_group(name, settings, checkouts)


if __name__ == "__main__":
    main()
