"""What the critic is told: how the whole game stands, and nothing of the decision in hand.

A critic that reads the whole observation finds patterns in a few thousand games that are not
causes, and the policy then chases them. These few numbers change when something has happened.
"""

from typing import Final

from wargym.core.ruleset import MAX_COUNTERS
from wargym.core.view import View
from wargym.observe.layout import CONTEXT, COUNTERS_AT
from wargym_agents.network.reading import OBSERVATION_AT

OUTLOOK: Final = ["own_points", "enemy_points", "balance", "own_units", "enemy_units"]
# The columns of a reading that go with it.
ALSO_TOLD: Final = [
    OBSERVATION_AT + column
    for column in [
        CONTEXT.index("turn"),
        CONTEXT.index("own_turn"),
        *range(COUNTERS_AT, COUNTERS_AT + MAX_COUNTERS),
    ]
]


def outlook(view: View) -> list[float]:
    """In the order of `OUTLOOK`. Passengers and reserves count, so moving them changes nothing."""
    points, units = [0.0, 0.0], [0.0, 0.0]
    for unit in view.units:
        if unit.models and not unit.gone and 0 <= unit.team <= 1:
            usual = unit.models[-1].profile
            points[unit.team] += unit.wounds * (usual.points or 1) / (usual.wounds or 1)
            units[unit.team] += 1.0
    own, enemy = points[view.team], points[1 - view.team]
    balance = (own - enemy) / (own + enemy + 1.0)
    return [
        own / 500.0,
        enemy / 500.0,
        balance,
        units[view.team] / 10.0,
        units[1 - view.team] / 10.0,
    ]
