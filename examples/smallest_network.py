"""The main job from Python: a table in, a small network and its held-out error out."""

from sklearn.datasets import load_wine

from evonet import TwoStageClassifier

X, y = load_wine(return_X_y=True, as_frame=True)
model = TwoStageClassifier(random_state=0).fit(X, y)

print(model.network_, "on", ", ".join(model.get_feature_names_out()))
print(f"Held-out error {model.heldout_error_:.1%}; the full network's is {model.full_heldout_error_:.1%}")
for choice in model.front_:
    print(f"{choice.weights:4} weights: selection score {choice.selection_error:.1%}", "<-" * choice.chosen)
