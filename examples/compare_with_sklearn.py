"""A pruned network beside scikit-learn models, on the same folds: python compare_with_sklearn.py [SEEDS]"""

import sys

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import evonet

comparison = evonet.compare(
    command="prune",
    data=["wine"],
    seeds=int(sys.argv[1]) if len(sys.argv) > 1 else 2,  # a test needs about ten
    options={"cv": 3},
    variant=[
        {"label": "25 weights", "hidden": 3, "weights": 25},
        {"label": "logistic", "estimator": make_pipeline(StandardScaler(), LogisticRegression())},
        {"label": "tree", "estimator": DecisionTreeClassifier()},
    ],
)
print(comparison)
