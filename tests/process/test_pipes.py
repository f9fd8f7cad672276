import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import GUEST_RULES, SAMPLES, report, run, shell

STAGES = [
    ["filter-values", *GUEST_RULES],
    ["dedup"],
    ["discretize", "--method", "hartemink"],
    ["bootstrap", "--replicates", "20"],
    ["priors"],
]


def test_a_pipe_equals_files_of_any_format():
    pipe = " | ".join(f"bnprep {' '.join(map(repr, stage))} -q" for stage in STAGES)
    piped = shell(f"cat '{SAMPLES / 'guests.csv'}' | {pipe}")
    assert (piped.returncode, piped.stderr) == (0, "") and "satisfaction,returns" in piped.stdout
    for extension in ("csv", "PARQUET", "arrow", "tsv.gz"):
        source = SAMPLES / "guests.csv"
        for number, stage in enumerate(STAGES[:-1]):
            run(*stage, source, "-o", source := f"{number}.{extension}")
        assert run("priors", source).out == piped.stdout


def test_few_fractional_values_stay_states_through_a_pipe():
    frame = pd.DataFrame({"baths": np.arange(90) % 3 / 2, "area": np.arange(90) % 3 + np.arange(90) / 99})
    run(
        "bootstrap",
        "--replicates",
        0,
        "--report",
        "r.json",
        stdin=run("discretize", stdin=frame.to_csv(index=False)).data,
    )
    assert report("r.json")["data"] == "discrete"


def test_a_closed_pipe_is_quiet_and_still_reports():
    Path("big.csv").write_text("x\n" + "".join(f"{n}\n" for n in range(300_000)))
    done = shell("bnprep discretize big.csv --report r.json | head -2")
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (0, "", 2)
    assert report("r.json")["output"]["rows"] == 300_000


def test_a_failed_stage_fails_the_rest():
    Path("bad.csv").write_text("a,b\n" + "1,2\n" * 2_000_000 + "3\n")
    done = shell("set +o pipefail; bnprep filter-values bad.csv | bnprep dedup -o out.csv")
    assert done.returncode == 1 and "line 2,000,002" in done.stderr and not Path("out.csv").exists()


@pytest.fixture(scope="module")
def tall(tmp_path_factory):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(150_000, 6)).cumsum(1).round(6)).add_prefix("x")
    frame = frame.mask(generator.random(frame.shape) < 0.05).assign(g=generator.choice(["a", "b", "*"], len(frame)))
    path = tmp_path_factory.mktemp("tall") / "tall.csv"
    frame.to_csv(path, index=False)
    assert path.stat().st_size > 8e6
    return path


@pytest.mark.parametrize(
    "stage",
    [
        ["filter-values", "--filtered", "x1: if x0 > 1", "--on-missing", "drop"],
        ["dedup", "--threshold", "0.85"],
        ["dedup", "--method", "spearman"],
        ["discretize", "--bins", "5"],
        ["discretize", "--method", "hartemink"],
    ],
    ids=" ".join,
)
def test_spilling_and_batching_change_nothing(tall, stage):
    def findings():
        return {key: value for key, value in report("r.json").items() if key != "input"}

    expected, found = run(*stage, tall, "--report", "r.json").data, findings()
    spilled = run(*stage, "--report", "r.json", stdin=tall.read_bytes(), env=os.environ | {"BNPREP_MEMORY_MB": "1"})
    assert spilled.data == expected and findings() == found
    pd.read_csv(tall, dtype=str).to_parquet("other_batches.parquet", row_group_size=37_000)
    assert run(*stage, "other_batches.parquet", "--report", "r.json", "--jobs", 1).data == expected
    assert findings() == found


def imported(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("arguments", [["-c", "import bnprep"], ["--help"], ["--version"], ["bootstrap", "--help"]])
def test_help_imports_no_numeric_library(arguments):
    found = imported(*([] if arguments[0] == "-c" else ["-m", "bnprep"]), *arguments)
    assert "bnprep" in found and not found & {"numpy", "pyarrow", "pandas", "scipy", "numba"}


@pytest.mark.parametrize("stage", [*STAGES[:3], ["discretize", "--method", "r2"]], ids=lambda stage: stage[0])
def test_transforms_import_nothing_slow(stage):
    found = imported("-m", "bnprep", *stage, SAMPLES / "guests.csv")
    assert "pyarrow" in found and not found & {"numba", "pandas.core", "scipy", "pyarrow.compute", "rich"}
    assert not found & {"msgspec", "numpy.ma", "dateutil", "pkgutil"}


def test_only_the_cause_of_a_failed_pipe_is_shown():
    done = shell(f"bnprep filter-values {SAMPLES / 'guests.csv'} --missing 'agee: 1' | bnprep dedup | bnprep bootstrap")
    assert done.returncode and len(done.stderr.splitlines()) == 1 and "Did you mean 'age'" in done.stderr
    assert "is empty" in shell("true | bnprep dedup").stderr


def test_a_named_pipe_keeps_its_permissions():
    os.mkfifo("named", 0o644)
    shell("cat named > /dev/null & bnprep dedup absent.csv > named; wait")
    assert os.stat("named").st_mode & 0o111 == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may not let a pipe be marked")
@pytest.mark.parametrize(
    ("columns", "form"),
    [
        ({"note": ["a\nb\nc", "d"]}, "csv"),
        ({"note": ["x\n1,2\n3,4\n5,6\n7", "y"], "n": ["1", "2"]}, "csv"),
        ({"size": ["at most 1.5", "at most 2.5", "at least 2.5"]}, "csv"),
        ({"arm": ["Response", "None", "Partial"], "dose": [None, "1", "2"]}, "csv"),
        ({"g": ["a", "b", "c", "Total"], "n": ["1", "2", "3", "6"]}, "csv"),
        ({"code": ["1,5", "2,25", "x"], "a\tb": ["u", "v", "w"]}, "tsv"),
    ],
)
def test_a_stage_reads_whatever_the_one_before_it_wrote(columns, form):
    pd.DataFrame(columns).to_parquet("in.parquet")
    done = shell(f"bnprep filter-values in.parquet --to {form} | bnprep filter-values")
    assert done.stdout == run("filter-values", "in.parquet").out, done.stderr


def test_a_table_that_merely_shares_a_pipe_with_bnprep_is_read_like_any_file():
    Path("raw.csv").write_text("a;b\n1;x\n2;y\n")
    done = shell("{ bnprep filter-values raw.csv -o copy.csv; cat raw.csv; } | bnprep filter-values")
    assert done.stdout == "a,b\n1,x\n2,y\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may not let a pipe be marked")
def test_a_stage_fed_by_another_program_gives_the_warnings_about_the_raw_table():
    stars = SAMPLES.parent / "tests/faults/tetrad-star.tsv"
    assert shell(f"cat {stars} | bnprep dedup | bnprep discretize").stderr.count("--na '*'") == 1
