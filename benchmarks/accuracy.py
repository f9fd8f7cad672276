"""How close the learned networks come to the true ones, beside bnlearn's tabu, pyAgrum's MIIC and FLOP.

SHD is the structural Hamming distance between equivalence classes. Columns are shuffled.
"""

import argparse
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import networks
import numpy as np
import pandas as pd
import pyagrum
from peer_programs import peer_program

import bnprep
from bnprep.network.graph import equivalence_class, structural_hamming_distance


def pairs(arcs):
    return [(arc["from"], arc["to"]) for arc in arcs]


def ours(frame, **options):
    return pairs(bnprep.bootstrap(frame, replicates=0, quiet=True, **options).report["reference"]["arcs"])


def saved(frames, folder):
    paths = [f"{folder}/{number}.csv" for number in range(len(frames))]
    for frame, path in zip(frames, paths):
        # bnlearn refuses a column that never varies.
        frame.loc[:, frame.nunique() > 1].to_csv(path, index=False)
    return paths


def tabu(frames):
    with tempfile.TemporaryDirectory() as folder:
        paths = saved(frames, folder)
        subprocess.run([*peer_program("bnlearn"), "tabu", *paths], check=True)
        return [pd.read_csv(path + ".arcs").to_numpy().tolist() for path in paths]


def miic(frames):
    def learn(path):
        learner = pyagrum.BNLearner(path)
        learner.useMIIC()
        dag = learner.learnDAG()
        return [(learner.nameFromId(source), learner.nameFromId(target)) for source, target in dag.arcs()]

    with tempfile.TemporaryDirectory() as folder:
        return [learn(path) for path in saved(frames, folder)]


def flop(frame):
    """Its edges, at its recommended penalty and with as many restarts as bnprep makes."""
    with tempfile.TemporaryDirectory() as folder:
        (source,), target = saved([frame], folder), f"{folder}/edges.csv"
        subprocess.run([*peer_program("flopsearch"), "learn", source, target, "30"], check=True)
        return np.loadtxt(target, delimiter=",") > 0


def peers():
    return ({"bnlearn tabu": tabu} if peer_program("bnlearn") else {}) | {"pyAgrum MIIC": miic}


def show(title, rows):
    table = pd.DataFrame(rows).groupby("case", sort=False).sum()
    table.loc["total"] = table.sum()
    print(f"\n## {title}\n\n{table.to_string()}")
    return table.loc["total"]


def structure(title, nets, sizes, seeds, replicates):
    """The reference and the consensus beside the peers. BIC was the default of release 0.1.0."""
    cases = [(net, rows, seed) for net in nets for rows in sizes for seed in seeds]
    frames = [net.sample(rows, seed) for net, rows, seed in cases]
    reports = [bnprep.bootstrap(frame, replicates=replicates, quiet=True).report for frame in frames]
    blanked = [net.sample(rows, seed, blank=0.1) for net, rows, seed in cases]
    learned = {
        "reference": [pairs(report["reference"]["arcs"]) for report in reports],
        "consensus": [pairs(report["network"]["arcs"]) for report in reports],
        "10% blank": [ours(frame) for frame in blanked],
        "bic, 10% blank": [ours(frame, score="bic") for frame in blanked],
        "bic": [ours(frame, score="bic") for frame in frames],
    }
    others = peers()
    learned |= {name: learn(frames) for name, learn in others.items()}
    distances = {name: [case[0].distance(arcs) for case, arcs in zip(cases, found)] for name, found in learned.items()}
    total = show(title, {"case": [f"{net.name} {rows}" for net, rows, _ in cases]} | distances)
    for peer in ("bic", *others):
        ratios = (total[["reference", "consensus"]] / total[peer]).round(2).to_dict()
        print(f"over {peer}: {ratios}")
    calibration([net for net, _, _ in cases], reports)


def calibration(nets, reports):
    rows = [
        {"strength": arc["strength"], "true": (net.arcs | net.arcs.T)[net.matrix(pairs([arc]))].item()}
        for net, report in zip(nets, reports)
        for arc in report["strengths"]
    ]
    table = pd.DataFrame(rows)
    bands = table.groupby(pd.cut(table.strength, [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]), observed=True)
    shares = bands.mean().assign(pairs=bands.size()).round(2)
    print(f"\n## Strengths, and the share of such pairs that are true\n\n{shares}")


def gaussian(seeds):
    rows = []
    for (nodes, parents, size), seed in product([(40, 3, 2000), (50, 2, 500), (100, 3, 1000), (200, 2, 1000)], seeds):
        net = networks.random_gaussian(nodes, seed, parents)
        frame = net.sample(size, seed)
        row = {"case": f"{size} x {nodes}", "bnprep": net.distance(ours(frame))}
        row["skewed"] = net.distance(ours(np.exp(frame / frame.std())))
        if peer_program("flopsearch"):
            places = [list(frame).index(node) for node in net.nodes]
            edges = flop(frame)[np.ix_(places, places)]
            row["FLOP"] = structural_hamming_distance(edges, equivalence_class(net.arcs))
        rows.append(row)
    show("Gaussian", rows)


def noise(seeds, replicates):
    """The most consensus arcs among 100 independent columns, over the seeds."""
    kinds = {
        "normal": lambda draw, shape: draw.normal(size=shape),
        "1% outliers": lambda draw, shape: draw.normal(size=shape) * np.where(draw.random(shape) < 0.01, 50, 1),
        "90% zeros": lambda draw, shape: draw.lognormal(size=shape) * (draw.random(shape) < 0.1),
        "coins": lambda draw, shape: draw.integers(2, size=shape),
        "log-normal and categories": lambda draw, shape: np.where(
            np.arange(shape[1]) % 2, draw.lognormal(size=shape), draw.integers(4, size=shape)
        ),
    }

    def arcs(kind, design, seed):
        draw = np.random.default_rng(seed)
        frame = pd.DataFrame(kinds[kind](draw, (500, 100))).add_prefix("v")
        options = {}
        if design != "plain":
            frame["w"], options["weights"] = draw.lognormal(8, 0.7, len(frame)), "w"
        if design == "weighted and clustered":
            frame, options["cluster"] = frame.loc[frame.index.repeat(draw.integers(1, 6, len(frame)))], "index"
            frame = frame.reset_index()
        return len(
            bnprep.bootstrap(frame, replicates=replicates, restarts=2, quiet=True, **options).report["network"]["arcs"]
        )

    designs = ("plain", "weighted", "weighted and clustered")
    most = {design: {kind: max(arcs(kind, design, seed) for seed in seeds) for kind in kinds} for design in designs}
    print(f"\n## Consensus arcs in noise\n\n{pd.DataFrame(most).to_string()}")


def held_out(net, arcs, train, test):
    """The mean log-likelihood of new rows, with one imaginary row for each configuration of parents."""
    dag, total = net.matrix(arcs), 0.0
    for node in range(len(dag)):
        family = [*np.flatnonzero(dag[:, node]), node]
        counts = np.zeros([net.tables[member].shape[-1] for member in family])
        np.add.at(counts, tuple(train[family]), 1)
        table = (counts + 1 / counts.shape[-1]) / (counts.sum(-1, keepdims=True) + 1)
        total += np.log(table[tuple(test[family])]).mean()
    return total


def priors(nets, seeds):
    rows = []
    for net, size, seed in ((net, size, seed) for net in nets for size in (100, 250, 500) for seed in seeds):
        report = bnprep.priors(net.sample(size, seed), quiet=True).report
        train, test = (net.sample_array(n, np.random.default_rng(s)) for n, s in ((size, seed), (5000, 10**6)))
        row = {"case": f"{net.name} {size}"}
        for label, key in (("plain", "reference"), ("lower", "lower"), ("priors", "network")):
            arcs = pairs(report[key]["arcs"])
            row |= {
                f"SHD {label}": net.distance(arcs),
                f"held-out {label}": round(held_out(net, arcs, train, test), 2),
            }
        rows.append(row)
    total = show("Priors", rows)
    print(f"priors / plain: {total['SHD priors'] / total['SHD plain']:.2f}")
    unrelated = [
        pd.DataFrame(np.random.default_rng(seed).integers(levels, size=(size, 15)))
        for seed in seeds
        for levels in (2, 3)
        for size in (100, 500)
    ]
    reports = [bnprep.priors(frame, quiet=True).report for frame in unrelated]
    plain, final = (np.mean([len(report[key]["arcs"]) for report in reports]) for key in ("reference", "network"))
    print(f"arcs among 15 columns of noise: {plain:.1f} plain, {final:.1f} with priors")


def measured(net, rows, seed, spacing):
    """Each state shows as a Gaussian bump, with uneven spacing, `spacing` standard deviations from the next."""
    generator = np.random.default_rng(seed)
    states = net.sample_array(rows, generator)
    centres = [np.cumsum(generator.uniform(*spacing, table.shape[-1])) for table in net.tables]
    columns = {node: own[state] + generator.normal(size=rows) for node, own, state in zip(net.nodes, centres, states)}
    return pd.DataFrame(columns)[generator.permutation(net.nodes)]


def discretization(nets, seeds, data):
    methods = {
        "hartemink 3": {"method": "hartemink"},
        "r2 auto": {"method": "r2", "bins": "auto"},
        "network auto": {"method": "network", "bins": "auto"},
    }

    def distances(net, frame):
        binned = {name: bnprep.discretize(frame, quiet=True, **options).table for name, options in methods.items()}
        return {name: net.distance(ours(table)) for name, table in binned.items()}

    cases = [(net, size, seed) for net in nets for size in (1000, 5000) for seed in seeds]
    for spacing in ((3, 5), (5, 8)):
        rows = [
            {"case": f"{net.name} {size}"} | distances(net, measured(net, size, seed, spacing))
            for net, size, seed in cases
        ]
        total = show(f"Hidden states, {spacing[0]} to {spacing[1]} standard deviations apart", rows)
        print(f"network / hartemink: {total['network auto'] / total['hartemink 3']:.2f}")
    if (data / "sachs_arcs.csv").exists():
        frame = pd.read_csv(data / "sachs_observational.csv")
        sachs = networks.Network("sachs", list(frame), np.zeros((frame.shape[1],) * 2, bool), [], [])
        sachs.arcs = sachs.matrix(pd.read_csv(data / "sachs_arcs.csv").to_numpy())
        print("Sachs, 17 arcs:", distances(sachs, frame))


def main():
    parts = ["discrete", "gaussian", "noise", "priors", "discretization"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds networks/*.bif and the Sachs files")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=3, help="how many, from --seed on")
    parser.add_argument("--replicates", type=int, default=200)
    options = parser.parse_args()
    seeds, chosen = range(options.seed, options.seed + options.seeds), options.only or parts
    nets = networks.repository(options.data / "networks")
    if not nets:
        print(f"no BIF files in {options.data / 'networks'}; using random networks")
        nets = [networks.random_discrete(count, options.seed) for count in (10, 20, 40)]
    if "discrete" in chosen:
        structure("Discrete", nets, (200, 1000, 5000), seeds, options.replicates)
    if "gaussian" in chosen:
        gaussian(seeds)
    if "noise" in chosen:
        noise(seeds, options.replicates)
    if "priors" in chosen:
        priors(nets, seeds)
    if "discretization" in chosen:
        discretization(nets, seeds, options.data)


if __name__ == "__main__":
    main()
