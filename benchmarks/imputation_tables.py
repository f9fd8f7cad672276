"""The tables that imputation is measured on. Categories are words, so that every tool reads them alike."""

import networks
import numpy as np
import pandas as pd

MOST_ROWS = 2000
NHANES = """Gender Age Race1 Education MaritalStatus Poverty HomeRooms HomeOwn Work Weight Height BMI Pulse BPSysAve
    BPDiaAve DirectChol TotChol Diabetes HealthGen SleepHrsNight"""
AMES = """MS Zoning,Lot Frontage,Lot Area,Neighborhood,Bldg Type,House Style,Overall Qual,Year Built,Year Remod/Add,
Mas Vnr Area,Exter Qual,Foundation,BsmtFin SF 1,Bsmt Unf SF,Total Bsmt SF,Heating QC,Central Air,1st Flr SF,2nd Flr SF,
Gr Liv Area,Full Bath,Kitchen Qual,TotRms AbvGrd,Fireplaces,Garage Cars,Garage Area,Wood Deck SF,SalePrice"""
NSFG_MEASURED = "ager agecon educat poverty parity pregnum"
NSFG_CODED = "outcome fmarital fmarout5 hisprace pubassis religion metro brnout laborfor wantresp"


def pima(folder, seed):
    frame = pd.read_csv(folder / "pima.csv")
    measured = ["Glucose", "BloodPressure", "SkinThickness", "Insulin", "BMI"]
    return frame.replace(dict.fromkeys(measured, 0), np.nan)


def bdims(folder, seed):
    return pd.read_csv(folder / "bdims.csv")


def sachs(folder, seed):
    return pd.read_csv(folder / "sachs_observational.csv")


def nhanes(folder, seed):
    frame = pd.read_csv(folder / "nhanes.csv.gz", low_memory=False)
    return frame.loc[frame.Age >= 20, NHANES.split()]


def ames(folder, seed):
    return pd.read_csv(folder / "ames.csv")[AMES.replace("\n", "").split(",")]


def nsfg(folder, seed):
    """One pregnancy of each woman."""
    frame = pd.read_csv(folder / "nsfg_2010.csv.gz", low_memory=False)
    frame = frame.sample(frac=1, random_state=seed).drop_duplicates("caseid")
    return frame[NSFG_MEASURED.split()].join(frame[NSFG_CODED.split()].apply(as_words))


def sampled(name):
    return lambda folder, seed: networks.read_bif(folder / "networks" / f"{name}.bif").sample(MOST_ROWS, seed)


def mixed(folder, seed):
    """A Gaussian network, with a third of its columns skewed and a third cut into unordered categories."""
    frame = networks.random_gaussian(21, seed, parents_each=2).sample(1000, seed)
    frame = (frame - frame.mean()) / frame.std()
    for name in frame.columns[:7]:
        frame[name] = np.exp(0.7 * frame[name])
    for name in frame.columns[7:14]:
        frame[name] = np.array(["b", "c", "a"])[np.searchsorted([-0.5, 0.6], frame[name])]
    return frame.round(3)


TABLES = {table.__name__: table for table in (pima, bdims, sachs, nhanes, ames, nsfg, mixed)}
TABLES |= {name: sampled(name) for name in ("insurance", "alarm", "child")}


def as_words(column):
    return column.map("c{:g}".format, na_action="ignore")


def blanked(frame, seed, share=0.2):
    """At most `MOST_ROWS` of the rows, and a copy with this share of the cells blanked at random."""
    generator = np.random.default_rng(seed)
    frame = frame.iloc[generator.permutation(len(frame))[:MOST_ROWS]].reset_index(drop=True)
    few_valued = [name for name in frame.select_dtypes("number") if frame[name].nunique() <= 10]
    frame = frame.assign(**{name: as_words(frame[name]) for name in few_valued})
    return frame, frame.mask(generator.random(frame.shape) < share)


def column_errors(truth, gappy, filled):
    """On the blanked cells: the share of wrong categories, or the root mean square error in standard deviations."""
    errors = {}
    for name, column in truth.items():
        rows = gappy[name].isna() & column.notna()
        if pd.api.types.is_numeric_dtype(column):
            errors[name] = np.sqrt(((filled[name] - column)[rows] ** 2).mean()) / column.std()
        else:
            errors[name] = (filled[name] != column)[rows].mean()
    return pd.Series(errors)
