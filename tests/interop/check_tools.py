"""bnlearn and pgmpy open bnprep's files. Run by `make interop`, since they are large and one needs R."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from pgmpy import readwrite
from pgmpy.inference import VariableElimination
from support import ROOT, SAMPLES, arcs_of, awkward_data, collider_data

import bnprep

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs Rscript with bnlearn")


def r(script):
    Path("script.R").write_text(f"library(bnlearn)\n{script}\n", "utf-8")
    done = subprocess.run(["Rscript", "script.R"], capture_output=True, text=True)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    return done.stdout


def written(extension):
    found = bnprep.bootstrap(awkward_data(), replicates=0, network=f"n.{extension}", mixture="m.json").report
    names = found["network_file"]["names"]
    return names, {(names[source], names[target]) for source, target in arcs_of(found["network"])}


@pytest.mark.parametrize("extension", ["net", "bif", "xmlbif"])
def test_pgmpy(extension):
    names, arcs = written(extension)
    reader = {"net": readwrite.NETReader, "bif": readwrite.BIFReader, "xmlbif": readwrite.XMLBIFReader}[extension]
    model = reader(f"n.{extension}").get_model()
    assert set(model.edges()) == arcs
    theirs = VariableElimination(model).query([names["table"]], show_progress=False).values
    assert theirs == pytest.approx(bnprep.query("m.json", "table").table.reference.to_numpy())


@needs_r
@pytest.mark.parametrize("extension", ["net", "bif"])
def test_bnlearn_reads(extension):
    names, arcs = written(extension)
    script = f'fit <- read.{extension}("n.{extension}"); cat(fit${names["Lot Area"]}$prob, "\n"); cat(t(arcs(fit)))'
    numbers, ends = r(script).split("\n")
    assert set(zip(ends.split()[::2], ends.split()[1::2])) == arcs
    ours = bnprep.query("m.json", ["Lot Area"]).table.reference.tolist()
    assert [float(number) for number in numbers.split()] == pytest.approx(ours, abs=1e-6)


@needs_r
def test_bnlearn_takes_the_priors_as_beta():
    frame = collider_data(300)
    frame.to_csv("data.csv", index=False)
    bnprep.priors(frame).table.to_csv("priors.csv", index=False)
    script = 'data <- read.csv("data.csv", colClasses = "factor")'
    assert int(r(f'{script}; cat(narcs(hc(data, score = "bde", prior = "cs", beta = read.csv("priors.csv"))))')) >= 3


@needs_r
@pytest.mark.parametrize("seed", range(3))
def test_hill_climbing_gives_bnlearns_network(seed):
    frame = collider_data(500, seed).sample(frac=1, axis=1, random_state=seed)
    frame.to_csv("data.csv", index=False)
    ends = r('cat(t(arcs(hc(read.csv("data.csv", colClasses = "factor")))))').split()
    assert arcs_of(bnprep.bootstrap(frame, replicates=0, search="hc", score="bic").report["reference"]) == set(
        zip(ends[::2], ends[1::2])
    )


def handed_over(then):
    """Run the manual's own R code on results/arcs.csv, and read the table that `then` makes."""
    (manual,) = re.findall(r"^```r\n(.*?)^```", (ROOT / "docs/coming-from.md").read_text(), re.MULTILINE | re.DOTALL)
    r(f'{manual}\nwrite.csv({then}, "back.csv", row.names = FALSE, fileEncoding = "UTF-8")')
    return pd.read_csv("back.csv", dtype={"from": str, "to": str}, keep_default_na=False)


def pairs(arcs):
    return {frozenset((arc["from"], arc["to"])) for arc in arcs}


@needs_r
def test_averaged_network_takes_the_strengths_of_the_sample():
    bnprep.run(SAMPLES / "guests.csv", "results", study=SAMPLES / "guests.toml", replicates=50)
    consensus = json.loads(Path("results/reports/bootstrap.json").read_text())["network"]
    theirs = handed_over("arcs(averaged)").to_dict("records")
    assert pairs(theirs) == pairs(consensus["arcs"] + consensus["skipped"]) and len(theirs) >= 8


@needs_r
def test_averaged_network_keeps_awkward_names():
    names = ["NA", "007", 'Lot "Area", m²', "1e3", "e"]
    Path("results").mkdir()
    found = bnprep.bootstrap(collider_data(500).set_axis(names, axis=1), replicates=20)
    found.table.to_csv("results/arcs.csv", index=False)
    theirs = pairs(handed_over("arcs(averaged)").to_dict("records"))
    assert theirs == pairs(found.report["network"]["arcs"]) and set().union(*theirs) >= set(names[:4])


@needs_r
def test_strengths_are_those_that_bnlearn_finds_in_the_same_replicates():
    Path("results").mkdir()
    ours = bnprep.bootstrap(collider_data(120), replicates=40, mixture="m.json").table
    ours.to_csv("results/arcs.csv", index=False)
    mixture = json.loads(Path("m.json").read_text())
    names = [variable["name"] for variable in mixture["variables"]]

    def model(network):
        given = [":".join(names[parent] for parent in parents) for parents in network["parents"]]
        return '"' + "".join(f"[{name}|{own}]" if own else f"[{name}]" for name, own in zip(names, given)) + '"'

    networks = f"lapply(c({', '.join(map(model, mixture['replicates']))}), model2network)"
    theirs = handed_over(f"custom.strength({networks}, c({', '.join(map(repr, names))}))").query("strength > 0")
    ours, theirs = (table.set_index(["from", "to"]).sort_index() for table in (ours, theirs))
    assert list(ours.index) == list(theirs.index) and ours.strength.between(0.1, 0.9).any()
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=1e-6)
