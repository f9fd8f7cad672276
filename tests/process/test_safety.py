"""Nothing lost and nothing half written, with real processes, signals and terminals."""

import os
import pty
import resource
import shutil
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import BNPREP, ROOT, SAMPLES, run, shell

from bnprep.commands.registry import COMMANDS
from bnprep.commands.runner import Run

SMALL, BINNED = "x\n1\n2\n3\n4\n", "x\n1\n1\n2\n2\n"
HALVE = ["discretize", "--bins", "2", "--labels", "index"]
ENDLESS = ["bootstrap", SAMPLES / "guests.csv", "--replicates", "100000"]


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture
def before():
    Path("big.csv").write_text("x,y\n" + "".join(f"{n},{n % 7}\n" for n in range(900_000)))
    for name in ("out.csv", "out.parquet", "r.json"):
        Path(name).write_text("old")
    return contents()


def test_output_may_replace_the_input_and_keeps_its_mode():
    Path("t.csv").write_text(SMALL)
    Path("t.csv").chmod(0o600)
    run(*HALVE, "t.csv", "-o", "t.csv")
    assert contents() == {"t.csv": BINNED.encode()} and stat.S_IMODE(Path("t.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "flags",
    [
        ["--report", "big.csv"],
        ["-o", "r.json", "--to", "csv", "--report", "r.json"],
        ["--suggest", "-o", "big.csv"],
        ["-o", "t.xlsx"],
    ],
)
def test_outputs_that_would_lose_something_are_refused(before, flags):
    run("filter-values", "big.csv", *flags, code=2)
    assert contents() == before


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_running_out_of_room_changes_nothing(before, output):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert output in run("dedup", "big.csv", "-o", output, "--report", "r.json", code=1, preexec_fn=limit).err
    spilling = os.environ | {"BNPREP_MEMORY_MB": "0"}
    assert "TMPDIR" in run("dedup", "big.csv", "-o", output, code=1, preexec_fn=limit, env=spilling).err
    assert contents() == before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    "flags",
    [
        ["-o", "/dev/full", "--report", "r.json"],
        ["-o", "out.csv", "--report", "/dev/full"],
        ["--report", "/dev/full"],
    ],
)
def test_one_full_target_stops_them_all(before, flags):
    assert "No space" in run("dedup", "big.csv", *flags, code=1).err
    assert contents() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_no_whole_looking_table(before, number):
    process = subprocess.Popen(
        [*BNPREP, "dedup", "big.csv", "--report", "r.json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    start = os.read(process.stdout.fileno(), 100) + os.read(process.stdout.fileno(), 100)
    process.send_signal(number)
    rest, errors = process.communicate(timeout=60)
    assert (process.returncode, errors, contents()) == (-number, b"", before)
    assert "incomplete" in run("dedup", stdin=start + rest, code=1).err


def on_terminal(*arguments, **settings):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "150"} | settings.pop("env", {})
    streams = {"stdin": terminal, "stderr": terminal, "stdout": subprocess.DEVNULL}
    process = subprocess.Popen([*BNPREP, *arguments], env=environment, **streams)
    os.close(terminal)
    return process, screen


def read_screen(screen, until=None):
    text = b""
    while not (until and until in text):
        try:
            text += os.read(screen, 4096)
        except OSError:
            break
    return text.decode(errors="replace")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_learning_and_restores_the_cursor(before, number):
    process, screen = on_terminal(*ENDLESS, "-o", "out.csv", "--report", "r.json")
    assert "Learning networks" in read_screen(screen, b"Learning networks")
    process.send_signal(number)
    rest = read_screen(screen)
    assert process.wait(60) == -number and "\x1b[?25h" in rest and "Traceback" not in rest
    assert contents() == before


def test_a_terminal_gets_a_summary_unless_quiet():
    arguments = ["dedup", SAMPLES / "guests.csv"]
    assert "dropped 1 of 9 columns compared: 'bill_usd'" in read_screen(on_terminal(*arguments)[1])
    assert read_screen(on_terminal(*arguments, "-q")[1]) == run(*arguments).err == ""


def test_no_input_on_a_terminal_is_said_at_once():
    process, screen = on_terminal("dedup")
    assert "no input" in read_screen(screen) and process.wait(60) == 2


@pytest.mark.parametrize("flags", [["-o", "no/such.csv"], ["--report", "."], ["--mixture", "no/m.json"]])
def test_unwritable_paths_fail_before_the_work(flags):
    assert "cannot write" in run(*ENDLESS, *flags, code=1, timeout=60).err


def test_special_targets():
    Path("t.csv").write_text(SMALL)
    Path("link.csv").symlink_to("real.csv")
    os.mkfifo("fifo")
    command = f"bnprep {' '.join(HALVE)}"
    done = shell(
        f"""echo first > log; {command} t.csv -o /dev/stdout >> log
        {command} <(cat t.csv) -o link.csv --report /dev/null
        cat fifo & {command} /dev/stdin -o fifo < t.csv; wait"""
    )
    assert (done.stdout, done.stderr) == (BINNED, "")
    assert Path("log").read_text() == "first\n" + BINNED and Path("real.csv").read_text() == BINNED
    assert Path("link.csv").is_symlink() and Path("fifo").is_fifo()


def test_text_survives_the_c_locale():
    environment = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PATH": os.environ["PATH"]}
    Path("größe.csv").write_text("größe,b\né,1\nü,2\n")
    result = run("filter-values", "größe.csv", "--filtered", "größe: é", "--report", "r.json", env=environment)
    assert result.out == "größe,b\n*,1\nü,2\n" and "größe" in Path("r.json").read_text()


def test_runs_starting_together_on_a_cold_cache_in_a_read_only_install(tmp_path):
    shutil.copytree(ROOT / "bnprep", "bnprep", ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the cache folder's place makes it unwritable even for root.
    Path("bnprep/native/__pycache__").touch()
    Path("blocked").touch()
    Path("tmp").mkdir()
    environment = {
        "LC_ALL": "C",
        "TMPDIR": str(tmp_path / "tmp"),
        "XDG_CACHE_HOME": str(tmp_path / "blocked"),
    }
    command = [sys.executable, "-m", "bnprep", "bootstrap", SAMPLES / "bodies.csv", "--replicates", "3"]
    processes = [
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(2)
    ]
    results = [process.communicate(timeout=600) for process in processes]
    assert results[0] == results[1] == (run(*command[3:]).data, b"")
    cached = {path: path.stat().st_mtime_ns for path in Path("tmp").rglob("*.o")}
    time.sleep(0.01)
    assert subprocess.run(command, env=environment, capture_output=True).stdout == results[0][0]
    assert cached and cached == {path: path.stat().st_mtime_ns for path in Path("tmp").rglob("*.o")}


def test_a_table_that_replaces_its_input_reaches_the_disk_first(monkeypatch):
    Path("t.csv").write_text("a,b\n1,9\n2,3\n")
    synced = []
    monkeypatch.setattr(
        os, "fsync", lambda descriptor: synced.append((os.fstat(descriptor).st_size, Path("t.csv").read_text()))
    )
    Run(COMMANDS["filter-values"], {"source": "t.csv", "output": "t.csv", "missing": "b: 9"}, in_shell=True).execute()
    assert synced == [(len("a,b\n1,\n2,3\n"), "a,b\n1,9\n2,3\n")]
