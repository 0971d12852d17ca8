"""A network as arithmetic, in the notation that Python and C share."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np

from evonet.model.model import Model
from evonet.model.preprocessing import NumericInput
from evonet.output.pages import environment

# Compilers recurse once for each term of a sum, so a long one is bracketed in groups.
GROUP = 100


def slug(name: str) -> str:
    """What of a user's name may stand in an identifier."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[a-z0-9]+", plain.lower()))[:30]


def input_names(model: Model) -> list[str]:
    return [f"x{place}_{slug(item.name)}".rstrip("_") for place, item in enumerate(model.inputs)]


def number(value: float) -> str:
    return repr(float(value))


def scaling(item: NumericInput) -> list[str]:
    """The arguments of the generated `scaled`, after the value. A tail of 0 is no tail."""
    return [number(v) for v in (item.fill, item.low, item.high, item.tail or 0, item.center, item.scale)]


def neurons(model: Model) -> Iterator[tuple[str, str]]:
    """Each neuron's name and expression: h0, h1, ... and then the outputs y0, y1, ... before squashing."""
    network = model.network
    hidden = [f"h{place}" for place in range(network.n_hidden)]
    sources = [*input_names(model), *hidden]
    outputs = [f"y{place}" for place in range(network.n_outputs)]
    for name, weights, mask in zip(hidden + outputs, network.weights, network.mask, strict=True):
        terms = [_term(weights[at], f" * {sources[at]}") for at in np.flatnonzero(mask[:-1])]
        terms += [_term(weights[-1])] if mask[-1] or not terms else []
        if len(terms) > GROUP:
            terms = [f"+ {_bracketed(terms[at : at + GROUP])}" for at in range(0, len(terms), GROUP)]
        yield name, (network.activation.replace("identity", "") if name[0] == "h" else "") + _bracketed(terms)


def _term(weight: float, factor: str = "") -> str:
    return f"{'-' if weight < 0 else '+'} {number(abs(weight))}{factor}"


def _bracketed(terms: list[str]) -> str:
    return "(" + "".join(f"\n        {term}" for term in terms) + "\n    )"


def source(template: str, model: Model, **values: Any) -> str:
    """A program from a template. Users' text must come in `values`, already quoted for the language."""
    network, target = model.network, model.target
    templates = environment("evonet.output").overlay(
        autoescape=False, keep_trailing_newline=True, cache_size=0
    )
    return templates.get_template(template).render(
        values,
        size=model.size,
        neurons=neurons(model),
        outputs=[f"y{place}" for place in range(network.n_outputs)],
        activation=network.activation if network.n_hidden else None,
        output=network.output,
        has_numbers=bool(model.numeric),
        has_categories=bool(model.categorical),
        threshold=number(model.threshold),
        center=number(target.center),
        scale=number(target.scale),
    )
