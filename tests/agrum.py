"""Asking pyAgrum about the networks that bnprep wrote."""

import json
from pathlib import Path

import pyagrum


def exact(network, target, evidence):
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence(evidence)
    return engine.posterior(target).tolist()


def stored_networks(path):
    document = json.loads(Path(path).read_text())
    for stored in (document["reference"], *document["replicates"]):
        network = pyagrum.BayesNet()
        for variable in document["variables"]:
            network.add(pyagrum.LabelizedVariable(variable["name"], "", variable["states"]))
        for node, (parents, table) in enumerate(zip(stored["parents"], stored["tables"])):
            for parent in reversed(parents):
                network.addArc(parent, node)
            network.cpt(node).fillWith(table)
        yield network
