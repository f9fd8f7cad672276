"""Write the sample tables. They are synthetic, and the same on every run."""

import csv
import sys
from pathlib import Path

import numpy as np

# The network behind guests.csv, without bill_usd, which only repeats bill_eur.
GUEST_ARCS = [
    ("age", "income"),
    ("purpose", "nights"),
    ("purpose", "room"),
    ("income", "room"),
    ("room", "bill_eur"),
    ("nights", "bill_eur"),
    ("staff_rating", "satisfaction"),
    ("room", "satisfaction"),
    ("satisfaction", "returns"),
    ("pool_rating", "pool_hours"),
]


def guests(rows, generator, first_id=1, loyalty=1.5):
    """A hotel survey: -1 and 999 stand for no answer, and the pool questions are skipped without a pool."""

    def noise(spread=1.0):
        return generator.normal(0, spread, rows)

    def rating(latent):
        return np.clip(np.rint(3 + latent), 1, 5).astype(int)

    def coded(values, share, code):
        return np.where(generator.random(rows) < share, code, values)

    age = np.rint(19 + 60 * generator.beta(2.2, 3, rows)).astype(int)
    wealth = 0.7 * (age - 44) / 12 + noise(0.7)
    business = generator.random(rows) < 0.4
    nights = 1 + generator.poisson(np.where(business, 1.2, 4.5))
    suite = 1.3 * wealth + 1.6 * business + noise() > 1.3
    bill = np.round(nights * np.where(suite, 230, 110) * np.exp(noise(0.15)), 2)
    staff = rating(noise(1.1))
    satisfaction = rating(0.7 * (staff - 3) + 1.2 * suite - 0.3 + noise(0.6))
    returns = generator.random(rows) < 1 / (1 + np.exp(-loyalty * (satisfaction - 3)))
    has_pool = generator.random(rows) < 0.6
    pool = rating(0.3 + noise(1.1))
    hours = np.round(np.exp(0.35 * (pool - 3) + noise(0.3)) * 2, 1)
    return {
        "guest_id": np.arange(first_id, first_id + rows),
        "age": coded(age, 0.04, 999),
        "income": coded(np.rint(52 * np.exp(0.35 * wealth)).astype(int) * 1000, 0.08, -1),
        "purpose": np.where(business, "business", "leisure"),
        "nights": nights,
        "room": np.where(suite, "suite", "standard"),
        "bill_eur": np.char.mod("%.2f", bill),
        "bill_usd": np.char.mod("%.2f", bill * (1.08 + noise(0.01))),
        "has_pool": np.where(has_pool, "yes", "no"),
        "pool_rating": np.where(has_pool, coded(pool.astype(str), 0.03, ""), ""),
        "pool_hours": np.where(has_pool, hours.astype(str), ""),
        "staff_rating": staff,
        "satisfaction": satisfaction,
        "returns": np.where(returns, "yes", "no"),
    }


def badly_exported(columns):
    """No answer to the age is now -9, and the staff's ratings have been lost."""
    age = columns["age"]
    return columns | {"age": np.where(age == 999, -9, age), "staff_rating": np.full(len(age), "")}


def bodies(rows, generator):
    """Body measurements in years, centimetres and kilograms: many weak links, and few rows to find them in."""

    def around(mean, spread, *influences):
        return mean + sum(influences) + generator.normal(0, spread, rows)

    male = generator.random(rows) < 0.5
    age = np.rint(18 + 50 * generator.beta(1.6, 2.6, rows)).astype(int)
    height = around(165, 6.5, 12 * male)
    waist = around(72, 6.5, 10 * male, 0.3 * (age - 37))
    weight = around(68, 4.5, 0.5 * (height - 171), 0.7 * (waist - 77))
    hip = around(97, 4, 0.35 * (weight - 68))
    chest = around(88, 4.5, 7 * male, 0.4 * (weight - 68))
    wrist = around(15.3, 0.75, 1.6 * male)
    knee = around(36, 2, 0.12 * (weight - 68))
    measured = {
        "height": height,
        "weight": weight,
        "waist": waist,
        "hip": hip,
        "chest": chest,
        "thigh": around(57, 3.3, 0.45 * (hip - 97)),
        "bicep": around(31, 2.8, 0.25 * (chest - 92)),
        "wrist": wrist,
        "knee": knee,
        "ankle": around(22, 1.4, 0.3 * (knee - 36)),
        "pulse": around(70, 7, 0.25 * (age - 37)),
    }
    return {"sex": np.where(male, "male", "female"), "age": age} | {
        name: np.round(values, 1) for name, values in measured.items()
    }


def write(path, columns):
    with open(path, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([list(columns), *zip(*columns.values())])


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    write(folder / "guests.csv", guests(1200, np.random.default_rng(1)))
    write(folder / "new_guests.csv", guests(40, np.random.default_rng(2), first_id=1201))
    write(folder / "guests_week2.csv", guests(1000, np.random.default_rng(4), first_id=2001))
    write(folder / "guests_week3.csv", badly_exported(guests(300, np.random.default_rng(5), first_id=3001)))
    write(folder / "guests_week4.csv", guests(1000, np.random.default_rng(6), first_id=4001, loyalty=0))
    write(folder / "guest_arcs.csv", dict(zip(("from", "to"), zip(*GUEST_ARCS))))
    write(folder / "bodies.csv", bodies(91, np.random.default_rng(3)))
