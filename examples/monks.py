"""The four pruners on the MONK's problems (Thrun and co-authors 1991), with and without retraining.

Prints the fewest weights at which the training rows are fitted as well as Hassibi and Stork fitted them,
and that network's test accuracy. For the published splits and 20 seeds, give the folder of their CSV files:

    python examples/monks.py FOLDER 20

With no folder, it draws MONK-1's training rows itself.
"""

import itertools
import statistics
import sys
from pathlib import Path

import pandas as pd

import evonet

ATTRIBUTES = {"a1": 3, "a2": 3, "a3": 2, "a4": 3, "a5": 4, "a6": 2}
# Each problem's hidden neurons and training error. Some of MONK-3's training labels are wrong on purpose.
SETTINGS = {1: (3, 0.0), 2: (2, 0.0), 3: (2, 0.066)}


def drawn_monk_1():
    test = pd.DataFrame(
        itertools.product(*(range(1, n + 1) for n in ATTRIBUTES.values())), columns=ATTRIBUTES
    )
    test["target"] = ((test.a1 == test.a2) | (test.a5 == 1)).astype(int)
    return test.sample(124, random_state=0), test


def prune(train, test, problem, seed, **options):
    """Weights and test accuracy, or None if this start did not fit the training rows."""
    hidden, max_error = SETTINGS[problem]
    options |= {"hidden": hidden, "max_error": max_error, "activation": "logistic", "decay": 0.05}
    X, y = train[list(ATTRIBUTES)].astype("category"), train.target
    try:
        result = evonet.prune(X, y, cv=None, random_state=seed, **options)
    except evonet.InputError:
        return None
    return result.network.n_weights, (result.predict(test) == test.target).mean()


if len(sys.argv) > 1:
    files = {n: [Path(sys.argv[1], f"monks-{n}-{part}.csv") for part in ("train", "test")] for n in SETTINGS}
    problems = {n: [pd.read_csv(file) for file in pair] for n, pair in files.items()}
else:
    problems = {1: drawn_monk_1()}
seeds = range(int(sys.argv[2]) if len(sys.argv) > 2 else 2)

print("| Pruner | Retraining |", *(f"MONK-{n}: median, best |" for n in problems))
print("|---|---|" + "---|" * len(problems))
for pruner, retrain in itertools.product(("obs", "obd", "unit-obs", "magnitude"), (False, True)):
    cells = []
    for problem, tables in problems.items():
        runs = list(
            filter(None, (prune(*tables, problem, seed, pruner=pruner, retrain=retrain) for seed in seeds))
        )
        weights, accuracy = min(runs, key=lambda run: run[0])
        cells.append(f"{statistics.median(run[0] for run in runs):g}, {weights} ({accuracy:.1%}) |")
    print(f"| `{pruner}` | {'yes' if retrain else 'no'} |", *cells)
