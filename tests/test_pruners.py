import numpy as np
import pytest
from networks import layered, random_network, random_rows

from evonet.api import Curvature, Cut, Rows
from evonet.errors import PluginError
from evonet.network.polishing import polish
from evonet.network.training import random_starts, train
from evonet.pruning.cuts import Ranker, applied
from evonet.pruning.loop import Surgery
from evonet.registry.loading import resolve

PRUNERS = ["obs", "obd", "unit-obs", "magnitude"]


def cuts(name, network, rows):
    return list(resolve("pruner", name).operator(network, rows, Curvature(network, rows)))


def surgery(pruner, rows, **settings):
    return Surgery(rows, Ranker(resolve("pruner", pruner), np.random.default_rng(0)), **settings)


def least_squares(X, y):
    """A linear network at the exact minimum of a quadratic, and its rows."""
    rows = Rows.of(X, y, 0.0)
    design = np.vstack([rows.x, np.ones(len(rows))]).T.astype(float)
    network = layered(np.random.default_rng(0), X.shape[1], 0, ("identity", 1))
    return network.with_vector(np.linalg.lstsq(design, rows.targets[0])[0]), rows, design


def correlated(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(50, 4)) @ rng.normal(size=(4, 4)) * rng.uniform(0.2, 5, 4)
    return least_squares(X, X @ rng.normal(size=4) + rng.normal(3, 1, 50))


def test_obs_equals_obd_on_a_diagonal_hessian():
    signs = np.array([[(-1) ** (row >> bit) for bit in range(3)] for row in range(8)])
    network, rows, _ = least_squares(signs * [1, 3, 0.5], np.random.default_rng(0).normal(size=8))
    for surgeon, damage in zip(cuts("obs", network, rows), cuts("obd", network, rows), strict=True):
        assert surgeon.weights == damage.weights
        assert surgeon.saliency == pytest.approx(damage.saliency)
        np.testing.assert_allclose(
            applied(network, surgeon).vector, applied(network, damage).vector, atol=1e-9
        )


@pytest.mark.parametrize("name", ["obs", "unit-obs"])
def test_a_surgeons_cut_of_a_linear_model_is_the_refitted_solution(name):
    network, rows, design = correlated(0)
    for cut in cuts(name, network, rows):
        refitted = np.linalg.lstsq(np.delete(design, cut.weights, axis=1), rows.targets[0])[0]
        after = applied(network, cut)
        np.testing.assert_allclose(after.vector, refitted, rtol=1e-4, atol=1e-5)
        assert rows.objective(after) - rows.objective(network) == pytest.approx(cut.saliency, rel=1e-4)


def test_unit_obs_cuts_all_that_leaves_a_neuron_at_its_least_cost():
    rng = np.random.default_rng(0)
    network = random_network(rng, density=1)
    rows = random_rows(rng, network)
    for cut in cuts("unit-obs", network, rows):
        (source,) = set(network.positions[1][cut.weights])
        assert not applied(network, cut).mask[:, source].any()
        pull = Curvature(network, rows).hessian @ cut.change
        np.testing.assert_allclose(np.delete(pull, cut.weights), 0, atol=1e-6)
        assert cut.saliency == pytest.approx(cut.change @ pull / 2)


def test_on_a_quadratic_obs_beats_obd_which_beats_magnitude():
    rises = []
    for seed in range(30):
        network, rows, _ = correlated(seed)
        first = (cuts(name, network, rows)[0] for name in ("obs", "obd", "magnitude"))
        rises.append([rows.objective(applied(network, cut)) for cut in first])
    gaps = np.diff(rises, axis=1)
    assert (gaps > -1e-6).all()
    assert (gaps > 1e-3).any(axis=0).all()


def test_xor_survives_one_obs_cut_with_no_retraining():
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
    rows, rng, survivors = Rows.of(X, y, 1e-4), np.random.default_rng(0), {"obs": [], "magnitude": []}
    while len(survivors["obs"]) < 40:
        network = layered(rng, 2, 2, activation="logistic")
        network = polish(train(network, rows, 500, random_starts(network, rng, 1))[0], rows, 50, 1e-9)
        if np.abs(network.forward(X)[:, 0] - y).max() < 0.1:
            for name, results in survivors.items():
                _, after = surgery(name, rows, epochs=0, tries=1).path(network, floor=8)
                results.append((after.network.predict(X) == y).all())
    assert all(survivors["obs"])
    assert np.mean(survivors["magnitude"]) < 0.5


@pytest.fixture(scope="module")
def trained():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5))
    rows = Rows.of(X, np.hypot(X[:, 0], X[:, 1]) > 1.15, 0.1)
    return train(layered(rng, 5, 6), rows, 300)[0], rows


@pytest.mark.parametrize("epochs", [0, 20])
@pytest.mark.parametrize("name", PRUNERS)
def test_a_path_shrinks_to_one_input_and_holds_no_dead_neuron(trained, name, epochs):
    network, rows = trained
    path = list(surgery(name, rows, epochs=epochs).path(network))
    sizes = [step.network.n_weights for step in path]
    assert sizes[0] == 43
    assert (np.diff(sizes) < 0).all()
    assert path[-1].network.used_inputs.sum() == 1
    for step in path:
        assert step.network.checked().tidied() is step.network
        assert step.objective == pytest.approx(rows.objective(step.network), rel=1e-2)


@pytest.mark.parametrize("name", PRUNERS)
def test_protected_inputs_stay_connected(trained, name):
    for step in surgery(name, trained[1], protected=[[3], [4]]).path(trained[0]):
        assert step.network.used_inputs[3:].all()
    assert step.network.n_weights < 16


def test_a_cut_that_breaks_the_limit_is_undone_and_the_next_is_tried(trained):
    network, rows = trained
    first = cuts("obs", network, rows)[0].weights[0]
    cell = network.positions[0][first], network.positions[1][first]
    path = surgery("obs", rows, share=0, allowed=lambda after: after.mask[cell]).path(network, floor=42)
    assert [(step.network.n_weights, step.network.mask[cell]) for step in path] == [(43, True), (42, True)]


@pytest.mark.parametrize("cut", [3, Cut([], 0.0), Cut([43], 0.0), Cut([0], 0.0, np.full(43, np.nan))])
def test_a_pruner_that_gives_nonsense_is_named(trained, cut):
    def sloppy(network, rows, curvature):
        return [cut]

    with pytest.raises(PluginError, match="pruner 'sloppy'"):
        list(surgery(sloppy, trained[1]).path(trained[0]))
