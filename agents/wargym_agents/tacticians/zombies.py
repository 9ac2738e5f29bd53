"""How a sensible hobbyist plays Zombies."""

from typing import Final, final

from wargym.core.view import Policy, View
from wargym.observe.layout import (
    CAN_SHOOT,
    DAMAGE,
    ENEMY_DISTANCE,
    HEIGHT,
    IS_PASS,
    OBJECTIVE_DISTANCE,
    RISK,
    ROUGH,
    ROW,
    SCENARIO_COLUMNS,
)
from wargym.scenarios.zombies.sides import HORDE
from wargym.scenarios.zombies.tally import TALLY
from wargym_agents.scoring import Taste, best_of, tagged

IN_ZONE: Final = SCENARIO_COLUMNS
NEAR_EXPLOSIVE: Final = SCENARIO_COLUMNS + 3

# Spending, in zombies slain or wounds spared for each point of tally.
WORTHWHILE: Final = 0.1
RESERVE: Final = 14  # the tally that keeps Team Work within reach
CHAIN_GAIN: Final = 1.0  # the further kills that are worth resting a gun for
GOOD_ODDS: Final = 2.0  # a mob charges if it needs no more than this from the dice

FORCES: Final = Taste(
    {}, {"force.squad": 3.0, "force.terminator": 2.0, "gun.siege-launcher": 2.0, "gun.flamer": 1.0}
)
DEPLOYING: Final = Taste({OBJECTIVE_DISTANCE: -10.0, NEAR_EXPLOSIVE: -0.2})
MARCHING: Final = Taste(
    {OBJECTIVE_DISTANCE: -24.0, ROUGH: -0.7, IS_PASS: 0.3, CAN_SHOOT: 0.1, HEIGHT: -2.0},
    {
        "run": -0.4,
        "run.objective": -0.3,
        "stratagem.move-move-move": -0.8,
        "charge": -100.0,
        "stratagem.team-work": -100.0,
    },
)
LURKING: Final = Taste({ENEMY_DISTANCE: 0.0, SCENARIO_COLUMNS + 2: -1.0}, {"behaviour": -100.0})


def unsquashed(feature: float) -> float:
    """The wounds that a damage or risk feature stands for."""
    return feature / (1.0 - abs(feature)) / 2.0


def gains(view: View) -> list[float]:
    """For each option, the wounds that it should deal, less twice those that it should cost."""
    rows = view.rows((1 << DAMAGE) | (1 << RISK))
    return [
        unsquashed(rows[index * ROW + DAMAGE]) - 2.0 * unsquashed(rows[index * ROW + RISK])
        for index in range(len(view.asked().options))
    ]


@final
class ZombiesTactician(Policy):
    """Marines dig in on the objective and shoot. Zombies swamp it, and charge only when close."""

    def act(self, view: View) -> int:
        return self._lead_horde(view) if view.team == HORDE else self._lead_marines(view)

    def _lead_marines(self, view: View) -> int:
        kind = view.asked().kind
        if kind == "pick-force" or kind == "pick-gun":
            return FORCES.pick(view)
        if kind == "deploy":
            return DEPLOYING.pick(view)
        if kind == "move" or kind == "consolidate":
            return _march(view)
        if kind in ("plant", "relieve", "join-team", "join-line"):
            return 1
        if kind == "quarter" or kind == "charge":
            return 0
        return _spend(view)

    def _lead_horde(self, view: View) -> int:
        kind = view.asked().kind
        if kind == "shamble":
            return _shamble(view)
        return 0 if kind == "quarter" else LURKING.pick(view)


def _march(view: View) -> int:
    """Get into the objective's zone, and stay there."""
    decision = view.asked()
    scores = MARCHING.scores(view)
    if view.unit(decision.unit_id).has("planting"):
        return 0
    return best_of(scores)


def _spend(view: View) -> int:
    """Do the most harm, where the harm is worth its price."""
    options = view.asked().options
    values = gains(view)
    spare = view.count(TALLY) - RESERVE
    for index, option in enumerate(options):
        if option.cost > 0:
            values[index] -= option.cost * WORTHWHILE * (0.25 if spare >= option.cost else 2.0)
        if option.sort.name == "stratagem.chain-kill" and view.turn < view.rules.settings["turns"]:
            values[index] -= CHAIN_GAIN
    return best_of(values)


def _shamble(view: View) -> int:
    return max(0, tagged(view, "behaviour"))
