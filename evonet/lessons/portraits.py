"""What a genome decodes to: its network, and the matrices on the way there."""

from typing import Any

from evonet.evolution.individual import Individual
from evonet.output.drawing import draw, short


def portrait(one: Individual, encoding: Any) -> dict[str, Any] | None:
    return None


def network_note(one: Individual) -> str:
    return ""
