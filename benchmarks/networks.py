"""Known networks to sample from: BIF files, and random discrete and Gaussian ones."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bnprep.network.graph import equivalence_class, structural_hamming_distance, topological_order


@dataclass
class Network:
    name: str
    nodes: list[str]
    arcs: np.ndarray
    parents: list[list[int]]
    tables: list[np.ndarray]  # parents' states by own state; for a Gaussian node, its slopes and then its noise
    gaussian: bool = False

    def sample_array(self, rows, generator):
        data = np.zeros((len(self.nodes), rows), float if self.gaussian else np.int8)
        for node in topological_order(self.arcs):
            given, table = data[self.parents[node]], self.tables[node]
            if self.gaussian:
                data[node] = table[:-1] @ given + table[-1] * generator.normal(size=rows)
            else:
                thresholds = table.cumsum(-1)[..., :-1][tuple(given)]
                data[node] = (generator.random((rows, 1)) > thresholds).sum(1)
        return data

    def sample(self, rows, seed, blank=0.0):
        """With the columns shuffled, so that their order gives nothing away."""
        generator = np.random.default_rng(seed)
        data = self.sample_array(rows, generator)
        states = np.array([f"s{state}" for state in range(127)], object)
        frame = pd.DataFrame({node: row if self.gaussian else states[row] for node, row in zip(self.nodes, data)})
        frame = frame[generator.permutation(self.nodes)]
        return frame.mask(generator.random(frame.shape) < blank) if blank else frame

    def matrix(self, pairs):
        arcs = np.zeros_like(self.arcs)
        for source, target in pairs:
            arcs[self.nodes.index(source), self.nodes.index(target)] = True
        return arcs

    def distance(self, pairs):
        """The structural Hamming distance between this network's equivalence class and a DAG's."""
        return structural_hamming_distance(equivalence_class(self.matrix(pairs)), equivalence_class(self.arcs))


def read_bif(path):
    text = Path(path).read_text()
    declared = re.findall(r"variable\s+(\S+)\s*\{[^{]*\{([^}]*)\}", text)
    states = {node: [state.strip() for state in listing.split(",")] for node, listing in declared}
    nodes = list(states)
    parents, tables = {}, {}
    for head, body in re.findall(r"probability\s*\(([^)]*)\)\s*\{([^}]*)\}", text):
        node, *given = re.split(r"\s*[|,]\s*", head.strip())
        table = np.zeros([len(states[name]) for name in (*given, node)])
        for key, numbers in re.findall(r"(?:table|\(([^)]*)\))([^;]*);", body):
            place = tuple(states[name].index(state.strip()) for name, state in zip(given, key.split(",")))
            table[place] = [float(number) for number in numbers.split(",")]
        parents[node], tables[node] = [nodes.index(name) for name in given], table
    return _network(Path(path).stem, nodes, [parents[node] for node in nodes], [tables[node] for node in nodes])


def repository(folder):
    return [read_bif(path) for path in sorted(Path(folder).glob("*.bif"))]


def random_discrete(count, seed):
    """Each node has 2 to 4 states and up to 3 parents."""
    generator = np.random.default_rng(seed)
    sizes = generator.integers(2, 5, count)
    parents = [_earlier(node, generator.integers(4), generator) for node in range(count)]
    tables = [generator.dirichlet([0.5] * size, sizes[given]) for size, given in zip(sizes, parents)]
    return _network(f"random{count}", _names(count, generator), parents, tables)


def random_gaussian(count, seed, parents_each=3):
    generator = np.random.default_rng(seed)
    parents = [_earlier(node, parents_each, generator) for node in range(count)]
    tables = [
        np.append(
            generator.uniform(0.3, 1, len(given)) * generator.choice([-1, 1], len(given)),
            generator.uniform(0.7, 1.4),
        )
        for given in parents
    ]
    return _network(f"gaussian{count}", _names(count, generator), parents, tables, gaussian=True)


def _names(count, generator):
    return [f"x{number}" for number in generator.permutation(count)]


def _earlier(node, wanted, generator):
    return generator.choice(node, min(node, wanted), replace=False).tolist() if node else []


def _network(name, nodes, parents, tables, gaussian=False):
    arcs = np.zeros((len(nodes), len(nodes)), bool)
    for node, given in enumerate(parents):
        arcs[given, node] = True
    return Network(name, nodes, arcs, parents, tables, gaussian)
