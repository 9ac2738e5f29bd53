"""Where a unit stands, and how much room it takes."""

import math

from wargym.core.units import CARRIED, Unit
from wargym.core.view import View
from wargym.rules.units.characters import HOSTED_BY


def body_of(view: View, unit: Unit) -> Unit:
    """What moves for a unit: itself, the squad that it has joined, or a transport."""
    if unit.status == CARRIED and unit.has(HOSTED_BY.name):
        unit = view.unit(unit.marks[HOSTED_BY.name] - 1)
    return view.unit(unit.carrier) if unit.carrier >= 0 else unit


def extent_of(unit: Unit) -> float:
    """About how far a unit in close order reaches from its middle."""
    return unit.lead.radius + 0.5 * math.sqrt(max(0.0, len(unit.models) - 1.0))
