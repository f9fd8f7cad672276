"""Finding the peers, each of which is run as a script in `peers/`."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent / "peers"
OLDER_PYTHON = SCRIPTS.parents[1] / ".venv/peers/bin/python"  # from `make peers`


@cache
def peer_program(name):
    """The start of its command line, or None if it is not installed."""
    if name == "bnlearn":
        ways = [("Rscript", ["-e", "library(bnlearn); library(data.table)"], [SCRIPTS / "bnlearn_jobs.R"])]
    else:
        own = SCRIPTS / f"{name}_jobs.py"
        script = [own] if own.exists() else [SCRIPTS / "frame_jobs.py", name]
        ways = [(python, ["-c", f"import {name}"], script) for python in (sys.executable, OLDER_PYTHON)]
    for interpreter, check, script in ways:
        if shutil.which(interpreter) and not subprocess.run([interpreter, *check], capture_output=True).returncode:
            return [str(word) for word in (interpreter, *script)]
    print(f"skipped: {name} is not installed", file=sys.stderr)
    return None
