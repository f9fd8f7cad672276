"""bnlearn and pgmpy open bnprep's files. Run by `make interop`, since they are large and one needs R."""

import shutil
import subprocess

import pytest
from pgmpy import readwrite
from pgmpy.inference import VariableElimination
from support import arcs_of, awkward_data, collider_data

import bnprep

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs Rscript with bnlearn")


def r(script):
    done = subprocess.run(["Rscript", "-e", f"library(bnlearn); {script}"], capture_output=True, text=True)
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
    assert arcs_of(bnprep.bootstrap(frame, replicates=0, search="hc").report["reference"]) == set(
        zip(ends[::2], ends[1::2])
    )
