"""Evolve the trainer's settings with `evonet.optimize`. Three genes between 0 and 1 stand for them."""

from sklearn.datasets import load_diabetes

import evonet

X, y = load_diabetes(return_X_y=True)
ACTIVATIONS = ("tanh", "logistic", "relu")


def settings(genes):
    return {
        "decay": 10 ** (5 * genes[0] - 3),
        "epochs": round(5 * 20 ** genes[1]),
        "activation": ACTIVATIONS[min(int(3 * genes[2]), 2)],
    }


def error(genes):
    """The out-of-bag error of a network with eight hidden neurons, always on the same resamples."""
    toolbox = evonet.build_toolbox(evonet.Problem.from_data(X, y, size_cost=0, **settings(genes)), seed=0)
    return toolbox.evaluate(toolbox.individual(toolbox.encoding.sized(8)))[0]


found = evonet.optimize(
    error, length=3, bounds=(0, 1), maximize=False, population=8, max_evaluations=24, random_state=0
)
print(f"Mean score of the first population {found.history[0]['mean']:.3f}; best found {found.fitness:.3f}")
print(settings(found.best))
