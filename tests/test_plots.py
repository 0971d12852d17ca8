"""Drawings of networks."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
from made_up import TARGETS, made_up_model

from evonet import Network
from evonet.output.drawing import MOST_LINKS, draw
from evonet.output.pages import BLUE, ORANGE


def parts(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{*}}{tag}")


def test_a_model_draws_each_link_in_the_colour_of_its_sign():
    model = made_up_model(TARGETS["many"])
    svg, links = model._repr_svg_(), model.network.weights[:, :-1]
    colours = [path.get("stroke") for path in parts(svg, "path")]
    assert (colours.count(BLUE), colours.count(ORANGE)) == ((links > 0).sum(), (links < 0).sum())
    assert [text.text for text in parts(svg, "text")] == [*(one.name for one in model.inputs), "3", "5", "8"]
    assert len({circle.get("cx") for circle in parts(svg, "circle")}) == 5


def test_an_untrained_network_is_drawn_from_its_mask():
    assert len(parts(Network.layered(3, [4, 2], 1)._repr_svg_(), "path")) == 3 * 4 + 4 * 2 + 2


def test_of_a_huge_network_the_strongest_part_is_drawn():
    network = Network.layered(5000, 64, 1)
    weights = np.ones(network.mask.shape)
    weights[:, 4321] = 9
    svg = draw(network.with_weights(weights))
    assert len(parts(svg, "path")) == MOST_LINKS and ">x4321<" in svg and "of 320,064 links" in svg


def test_drawing_needs_neither_matplotlib_nor_numba():
    check = "import sys, evonet.output.drawing; sys.exit(bool({'matplotlib', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
