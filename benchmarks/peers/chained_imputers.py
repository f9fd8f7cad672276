"""python chained_imputers.py forests|linear IN.csv OUT.csv: best guesses by chained scikit-learn models.

`forests` is missForest (Stekhoven and Bühlmann 2012): 100 trees that try the square root of the predictors at each
split, for up to 10 rounds, until the filled cells stop settling. `linear` has ridge and logistic regressions instead.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import BayesianRidge, LogisticRegression

MOST_ROUNDS = 10


def model_for(peer, is_measured):
    if peer == "linear":
        return BayesianRidge() if is_measured else LogisticRegression(max_iter=300)
    if is_measured:
        return RandomForestRegressor(100, max_features="sqrt", min_samples_split=5, random_state=0)
    return RandomForestClassifier(100, random_state=0)


def impute(peer, gappy):
    measured = list(gappy.select_dtypes("number"))
    categories = [name for name in gappy if name not in measured]
    missing = gappy.isna()
    filled = gappy.fillna({name: gappy[name].mean() if name in measured else gappy[name].mode()[0] for name in gappy})

    def features(name):
        column = filled[name]
        return ((column - column.mean()) / column.std() if name in measured else pd.get_dummies(column)).astype(float)

    encoded, last_change = {name: features(name) for name in gappy}, np.array([np.inf, np.inf])
    for _ in range(MOST_ROUNDS):
        before = filled.copy()
        for name in missing.sum().loc[lambda counts: counts > 0].sort_values().index:
            rows = missing[name].to_numpy()
            if gappy[name].nunique() > 1:
                others = np.column_stack([values for other, values in encoded.items() if other != name])
                model = model_for(peer, name in measured).fit(others[~rows], filled[name][~rows])
                filled.loc[rows, name] = model.predict(others[rows])
                encoded[name] = features(name)
        moved = ((filled[measured] - before[measured]) / gappy[measured].std()) ** 2
        change = np.array([moved.to_numpy().sum(), (filled[categories] != before[categories]).to_numpy().sum()])
        if not (change < last_change).any():
            return before
        last_change = change
    return filled


if __name__ == "__main__":
    peer, source, target = sys.argv[1:]
    impute(peer, pd.read_csv(source, keep_default_na=False, na_values=[""])).to_csv(target, index=False)
