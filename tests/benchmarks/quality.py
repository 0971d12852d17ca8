"""Default fits where it is easy to go wrong: coin flips, a wide table, regression and a rare class."""

import sys

import numpy as np
from common import split, table, timed
from sklearn.metrics import f1_score, roc_auc_score, root_mean_squared_error

from evonet import TwoStageClassifier, TwoStageRegressor

# The RMSE and weights of a tuned full MLPRegressor on the same splits.
FULL_REGRESSORS = {
    "concrete": (5.46, 171),
    "auto-mpg": (2.63, 136),
    "energy-heating": (0.504, 171),
    "diabetes-progression": (54.5, 253),
}


def coin_flips():
    for columns in (50, 1000):
        errors = []
        for seed in range(10):
            rng = np.random.default_rng(seed)
            model = TwoStageClassifier(random_state=seed).fit(
                rng.normal(size=(150, columns)), rng.integers(2, size=150)
            )
            errors.append((model.heldout_error_, model.search_error_))
        print(
            columns,
            "columns: reported error {:.1%} (target 45%); the search's own {:.1%}".format(
                *np.mean(errors, 0)
            ),
        )


def madelon():
    for seed in range(3):
        model, seconds = timed(TwoStageClassifier(random_state=seed).fit, *table("madelon-train"))
        accuracy, inputs = model.score(*table("madelon-valid")), model.get_support().sum()
        print(f"Madelon: {accuracy:.1%}, {inputs} inputs (target 88%, 20), {model.network_}, {seconds:.0f} s")


def regression():
    ratios = []
    for name, full in FULL_REGRESSORS.items():
        runs = []
        for seed in range(5):
            X, X_test, y, y_test = split(name, seed, classes=False)
            model = TwoStageRegressor(random_state=seed).fit(X, y)
            runs.append((root_mean_squared_error(y_test, model.predict(X_test)), model.network_.n_weights))
        print(name, "RMSE {:.4g}, {:.0f} weights".format(*np.mean(runs, axis=0)))
        ratios.append(np.mean(runs, axis=0) / full)
    print(
        "Against the full regressor: RMSE {:.3f} (target 1.03), weights {:.3f} (0.333)".format(
            *np.mean(ratios, 0)
        )
    )


def mammography():
    runs = []
    for seed in range(5):
        X, X_test, y, y_test = split("mammography", seed)
        model = TwoStageClassifier(random_state=seed).fit(X, y)
        scores = (
            roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]),
            f1_score(y_test, model.predict(X_test)),
        )
        runs.append((*scores, model.network_.n_weights))
    print(
        "Mammography: ROC AUC {:.3f} (target 0.95), F1 {:.3f} (0.67), {:.0f} weights".format(
            *np.mean(runs, axis=0)
        )
    )


for part in (coin_flips, madelon, regression, mammography):
    if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        part()
