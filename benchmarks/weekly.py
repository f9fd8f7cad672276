"""How often a weekly job passes when nothing has changed, and how often it fails when something has.

`shifts` measures `apply`, and `arcs` measures `compare`.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import networks
import numpy as np
import pandas as pd

import bnprep

FITTED_ROWS, NEW_ROWS = (50, 300, 3000), (1, 30, 300, 5000)


def survey(rows, generator, cluster_size=1):
    """Columns of many shapes, with both kinds of gap. In clusters, half of the columns are the cluster's own traits."""
    sizes = generator.geometric(1 / cluster_size, rows)
    cluster = np.repeat(np.arange(rows), sizes)[:rows]

    def trait(draw):
        return draw(size=rows)[cluster]

    def alike():
        return (trait(generator.normal) + generator.normal(size=rows)) / 2**0.5

    has_pool = trait(generator.random) < 0.6
    columns = {
        "age": np.rint(19 + 60 * trait(lambda size: generator.beta(2, 3, size))),
        "income": np.where(trait(generator.random) < 0.1, np.nan, np.exp(10 + trait(generator.normal)).round()),
        "wealth": trait(lambda size: generator.pareto(1.2, size)),
        "height": (170 + 9 * alike()).round(1),
        "change": generator.standard_t(3, rows),
        "claims": np.where(alike() < 1, 0, generator.exponential(500, rows).round()),
        "visits": generator.poisson(20 * np.exp(0.3 * alike())),
        "has_pool": np.where(has_pool, "yes", "no"),
        "pool_hours": np.where(has_pool, np.exp(alike()).round(2).astype(str), "*"),
        "region": np.array(list("NESW"))[trait(lambda size: generator.choice(4, size, p=[0.4, 0.3, 0.2, 0.1]))],
        "rating": np.clip(np.rint(3 + 1.2 * alike()), 1, 5),
    }
    return pd.DataFrame(columns | ({"household_id": cluster} if cluster_size > 1 else {}))


FAULTS = {
    "a column is blank": lambda wave: wave.assign(height=np.nan),
    "a column is constant": lambda wave: wave.assign(height=170.0),
    "a category of 10% is gone": lambda wave: wave.assign(region=wave.region.replace("W", "S")),
    "three ages are 999": lambda wave: wave.assign(age=wave.age.mask(wave.index < 3, 999)),
    "three incomes are -1": lambda wave: wave.assign(income=wave.income.mask(wave.index < 3, -1)),
    "a mean moves by half a standard deviation": lambda wave: wave.assign(height=wave.height + 4.5),
}


def fit(frame, study=None):
    marked, first = bnprep.filter_values(frame, study=study, quiet=True, jobs=1)
    return [first, bnprep.discretize(marked, study=study, quiet=True, jobs=1).report]


def without_baselines(reports):
    """As release 0.1.0 wrote them."""
    return [one | {"input": {key: part for key, part in one["input"].items() if key != "baseline"}} for one in reports]


def check(wave, reports):
    return bnprep.apply(wave, reports, quiet=True, jobs=1).report


def passes(wave, reports):
    try:
        return bool(bnprep.apply(wave, reports, strict=True, quiet=True, jobs=1))
    except bnprep.DataError:
        return False


def sound_waves(title, draw, trials):
    """`draw` gives a table to fit, and then a wave of each size."""
    unshifted, passed, tried = Counter(), Counter(), Counter()
    for fitted_rows, trial in product(FITTED_ROWS, range(trials)):
        reports, waves = draw(fitted_rows, np.random.default_rng([fitted_rows, trial]))
        for rows, wave in zip(NEW_ROWS, waves):
            if len(wave):
                found = check(wave, reports)
                tried[fitted_rows, rows] += 1
                unshifted[fitted_rows, rows] += not found["shifts"]
                passed[fitted_rows, rows] += passes(wave, reports) if found["unseen"] else not found["shifts"]
    shares = pd.Series({key: f"{unshifted[key] / n:.0%} ({passed[key] / n:.0%})" for key, n in tried.items()})
    print(f"\n{title}: sound waves with no shift (and that pass --strict), by fitted and new rows")
    print(shares.unstack().to_string(), flush=True)


def generated(cluster_size=1, as_released=False):
    roles = {"household_id": "cluster"} if cluster_size > 1 else {}
    if as_released:  # which took any numbers for measurements
        roles |= {"claims": "numeric", "rating": "numeric"}
    study = {"columns": {name: {"role": role} for name, role in roles.items()}}

    def draw(rows, generator):
        reports = fit(survey(rows, generator, cluster_size), study)
        waves = [survey(size, generator, cluster_size) for size in NEW_ROWS]
        return without_baselines(reports) if as_released else reports, waves

    return draw


def split(frame):
    def draw(rows, generator):
        shuffled = frame.iloc[generator.permutation(len(frame))]
        return fit(shuffled[:rows]), [shuffled[rows : rows + size] for size in NEW_ROWS]

    return draw


def shifts(arguments):
    sound_waves("Independent rows", generated(), arguments.trials)
    sound_waves("Clusters of 8 rows on average", generated(8), arguments.trials)
    sound_waves("Reports with no baseline", generated(as_released=True), arguments.trials)
    for path in arguments.tables:
        sound_waves(Path(path).name, split(pd.read_csv(path, low_memory=False)), arguments.trials)
    caught = Counter()
    for trial in range(arguments.trials):
        generator = np.random.default_rng(trial)
        reports = fit(survey(1000, generator))
        for (name, spoil), rows in product(FAULTS.items(), NEW_ROWS[1:]):
            caught[name, rows] += bool(check(spoil(survey(rows, generator)), reports)["shifts"]) / arguments.trials
    print("\nFaults caught after fitting 1,000 rows, by new rows")
    print(pd.Series(caught).unstack().map("{:.0%}".format).to_string())


def without_an_arc(network, generator):
    """The network with one arc, drawn at random, averaged out of its child's table; and that arc."""
    parent, child = generator.choice(np.argwhere(network.arcs))
    place, table = list(network.parents[child]).index(parent), network.tables[child].copy()
    if network.gaussian:
        table[place] = 0
    else:
        counts = np.bincount(network.sample_array(5000, generator)[parent], minlength=table.shape[place])
        table[:] = np.average(table, place, counts, keepdims=True)
    tables = [table if node == child else own for node, own in enumerate(network.tables)]
    return replace(network, tables=tables), {network.nodes[parent], network.nodes[child]}


def changes(before, after):
    table = bnprep.compare(before, after, quiet=True).table
    return [{row["from"], row["to"]} for _, row in table[~table.change.isin(["same", "unsure"])].iterrows()]


def arcs(arguments):
    known = [networks.random_discrete(20, 2), networks.random_gaussian(15, 2, 2)]
    known += [networks.read_bif(path) for path in arguments.networks]
    results = []
    for network, rows in product(known, arguments.rows):
        generator = np.random.default_rng(rows)

        def learn(source, rows=rows, generator=generator):
            return bnprep.bootstrap(source.sample(rows, generator.integers(2**32)), quiet=True, jobs=1).table

        samples = [learn(network) for _ in range(arguments.samples)]
        passed = [not changes(*pair) for pair in combinations(samples, 2)]
        caught, firm = [], []
        for changed, arc in (without_an_arc(network, generator) for _ in range(arguments.samples)):
            after = learn(changed)
            caught += [arc in changes(before, after) for before in samples]
            firm += [one.strength[one["from"].isin(arc) & one["to"].isin(arc)].max() >= 0.99 for one in samples]
        of_firm = np.mean(np.compress(firm, caught)) if any(firm) else np.nan
        results.append((network.name, rows, np.mean(passed), np.mean(caught), of_firm))
    table = pd.DataFrame(results, columns=["network", "rows", "passed", "arc caught", "if its strength was 0.99"])
    table = table.set_index(["network", "rows"])
    print(table.to_string(float_format="{:.0%}".format))
    print(table.groupby("rows").mean().to_string(float_format="{:.0%}".format))


def main():
    parts = {"shifts": shifts, "arcs": arcs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help="shifts, arcs or both")
    parser.add_argument("--trials", type=int, default=100, help="waves of each size")
    parser.add_argument("--tables", nargs="*", default=[], help="real tables to split at random, too")
    parser.add_argument("--networks", nargs="*", default=[], help="BIF files to sample from, too")
    parser.add_argument("--rows", type=int, nargs="+", default=[300, 2000], help="in each sample of a network")
    parser.add_argument("--samples", type=int, default=8, help="of each network, and of it without an arc")
    given = parser.parse_args()
    if not set(given.parts) <= set(parts):
        parser.error("the parts are shifts and arcs")
    for part in given.parts:
        parts[part](given)


if __name__ == "__main__":
    main()
