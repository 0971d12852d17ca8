import json
import sys
from pathlib import Path

import pytest
from installing import write_dist_info

import evonet
from evonet.registry.loading import installed

GOOD = """
import evonet

def first(individuals, k, *, rng, share: float = 0.5):
    return [max(individuals, key=lambda one: one.fitness)] * k

@evonet.hookimpl
def register_selections(register):
    register("mine", first, share=0.25)
"""
ONEMAX = ("optimize", "onemax:length=8", "--generations", 2, "--seed", 0, "--json")


@pytest.fixture
def install(tmp_path, monkeypatch):
    modules = []

    def add(package, source):
        modules.append(package.replace("-", "_"))
        (tmp_path / f"{modules[-1]}.py").write_text(source)
        write_dist_info(tmp_path, package, {package: modules[-1]})
        monkeypatch.syspath_prepend(tmp_path)
        installed.cache_clear()

    yield add
    installed.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)


def test_a_plugin_is_listed_and_its_version_recorded(install, cli):
    install("good-one", GOOD)
    assert "selection mine good-one 1.2 share=0.25" in " ".join(cli("plugins").out.split())
    listed = json.loads(cli("plugins", "--json").out)["plugins"]
    assert {"size": 3} in [plugin["options"] for plugin in listed if plugin["name"] == "tournament"]
    used = json.loads(cli(*ONEMAX, "--selection", "mine:share=0.1").out)["plugins"]
    assert used["selection"] == {"name": "mine:share=0.1", "package": "good-one", "version": "1.2"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", "no_such_module"),
        ("def (", "SyntaxError"),
        ("raise SystemExit('no licence')", "no licence"),
        (GOOD.replace("register_selections", "register_selection"), "register_selection'"),
        (GOOD.replace("(register)", "(registry)"), "registry"),
        (GOOD.replace("@evonet.hookimpl", ""), "@evonet.hookimpl"),
        (GOOD.replace('"mine", first', 'first, "mine"'), "a name and a function"),
        (GOOD + "    1 / 0", "ZeroDivisionError"),
    ],
    ids=["import", "syntax", "exit", "hook", "argument", "unmarked", "register", "half way"],
)
def test_a_broken_plugin_is_named_and_the_others_load(install, cli, source, cause):
    install("broken-one", source)
    install("good-one", GOOD.replace("mine", "other"))
    listing = cli("plugins")
    assert listing.status == 0 and "good-one" in listing.out and "broken-one" not in listing.out
    assert "broken-one" in listing.err and cause in listing.err
    assert cli(*ONEMAX, "--selection", "other").status == 0
    for asked in (cli(*ONEMAX, "--selection", "mine"), cli("plugins", "check", "mine")):
        assert asked.status == 2 and "broken-one" in asked.err and cause in asked.err


def test_a_shared_name_is_an_error_only_when_used(install, cli):
    install("twin-a", GOOD)
    install("twin-b", GOOD)
    assert cli(*ONEMAX).status == 0
    status, _, err = cli(*ONEMAX, "--selection", "mine")
    assert status == 2 and "twin-a" in err and "twin-b" in err


def test_a_deap_operator_registers_in_one_line(install):
    install("deap-ones", (Path(__file__).parents[1] / "examples" / "deap_operator.py").read_text())
    first, again, other = (
        evonet.optimize("onemax", crossover=f"uniform-deap:indpb={chance}", generations=4, random_state=0)
        for chance in (0.3, 0.3, 0.1)
    )
    assert first.population == again.population != other.population


@pytest.mark.parametrize(
    ("flag", "spec", "words"),
    [
        ("--selection", "tornament", "Did you mean 'tournament'"),
        ("--selection", "tournament:sise=2", "Did you mean 'size'"),
        ("--selection", "tournament:size=0", "greater than or equal to 1"),
        ("--selection", "absent.py:mine", "Cannot read absent.py"),
        ("--mutation", "gaussian", "These do: flip, drop-one, resize, redraw"),
        ("--crossover", "neuron-swap", "These do: one-point-fixed"),
    ],
)
def test_a_wrong_name_or_option_gets_one_message(cli, flag, spec, words):
    status, _, err = cli(*ONEMAX, flag, spec)
    assert status == 2 and words in err


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("selection", "def odd(individuals, k): return individuals[:1]"),
        ("crossover", "def odd(first, second): return first[:2], second"),
        ("mutation", "def odd(genome): return genome"),
        ("mutation", "def odd(genome): return ([2] * len(genome),)"),
        ("mutation", "def odd(genome): raise KeyError(1)"),
        ("pruner", "def odd(network, rows, curvature): return [0]"),
        ("encoding", "def odd(inputs, outputs): return None"),
    ],
)
def test_an_operator_that_returns_nonsense_is_named(cli, tmp_path, kind, source):
    (tmp_path / "mine.py").write_text(source)
    status, _, err = cli("evolve", "xor", "--generations", 1, f"--{kind}", f"{tmp_path / 'mine.py'}:odd")
    assert status == 2 and f"The {kind} " in err and "mine.py:odd" in err


def test_options_are_checked_against_postponed_annotations(cli, tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "from __future__ import annotations\nfrom evonet.api import Chance\n"
        "def first(individuals, k, *, rng: Unimported, share: Chance = 0.5, tag: Unimported = 0):\n"
        "    return individuals[:1] * k"
    )
    assert cli(*ONEMAX, "--selection", f"{file}:first:share=0.1,tag=a").status == 0
    status, _, err = cli(*ONEMAX, "--selection", f"{file}:first:share=30")
    assert status == 2 and "less than or equal to 1; got 30" in err


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        ("import statistics\ndef f(bits):\n    return statistics.mean([])", "mine.py, line 3).\n"),
        ("\ndef f(bits)\n    return 1", "(mine.py, line 2)\n"),
    ],
)
def test_an_error_gives_the_line_in_the_users_own_file(cli, tmp_path, source, ending):
    (tmp_path / "mine.py").write_text(source)
    status, _, err = cli("optimize", f"{tmp_path / 'mine.py'}:f")
    assert status == 2 and err.endswith(ending)


@pytest.mark.parametrize("command", [(*ONEMAX, "--selection"), ("plugins", "check")])
def test_a_file_without_a_name_says_what_is_missing(cli, command):
    status, _, err = cli(*command, "mine.py")
    assert status == 2 and "as in mine.py:NAME" in err


@pytest.mark.parametrize(("odds", "words"), [("[1]", "odds for 4 individuals; got 1"), ("1 / 0", "ZeroDiv")])
def test_faulty_odds_are_blamed_on_their_selection(cli, tmp_path, odds, words):
    (file := tmp_path / "mine.py").write_text(
        "class Odd:\n    def __call__(self, individuals, k): return individuals[:1] * k\n"
        f"    def odds(self, individuals): return {odds}"
    )
    status, _, err = cli("lab", "x-squared", "--selection", f"{file}:Odd", "--out", tmp_path)
    assert status == 2 and "mine.py:Odd" in err and words in err
    assert cli("plugins", "check", f"{file}:Odd").status == 1
