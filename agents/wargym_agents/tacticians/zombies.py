"""How a sensible hobbyist plays Zombies."""

from typing import Final, final

from wargym.core.view import Policy, View
from wargym.observe.layout import (
    DAMAGE,
    HEIGHT,
    IS_PASS,
    OBJECTIVE_DISTANCE,
    RISK,
    ROUGH,
    ROW,
    SCENARIO_COLUMNS,
    SEEN_BY,
)
from wargym.scenarios.zombies.battlefield import zone_at
from wargym.scenarios.zombies.beacons import PLANTING
from wargym.scenarios.zombies.firepower import CHAIN_FIRE
from wargym.scenarios.zombies.sequence import TURNS
from wargym.scenarios.zombies.sides import HORDE, MISSION
from wargym.scenarios.zombies.tally import TALLY
from wargym_agents.scoring import Taste, best_of, tagged

IN_ZONE: Final = SCENARIO_COLUMNS
CENTRE_DISTANCE: Final = SCENARIO_COLUMNS + 2
NEAR_EXPLOSIVE: Final = SCENARIO_COLUMNS + 3
NEVER: Final = -100.0

RESERVE: Final = 14  # the tally that keeps Team Work within reach
# What a point of tally is worth, in zombies slain or wounds spared.
SCARCE: Final = 0.2
PLENTIFUL: Final = 0.025
CHAIN_GAIN: Final = 1.0  # the further kills that are worth resting a gun for
OVERSHOOT: Final = -2.0  # for running through the objective on the way to somewhere else
SURE_CHARGE: Final = 1.0  # a mob charges only if it needs no more than this from the dice

SPECIAL_GUNS: Final = ["gun.siege-launcher", "gun.flamer"]  # by seat, in turn
FORCES: Final = Taste({DAMAGE: 1.0}, {"force.squad": 2.0, "force.terminator": 1.0})
DEPLOYING: Final = Taste({OBJECTIVE_DISTANCE: -10.0, NEAR_EXPLOSIVE: -0.2})
MARCHING: Final = Taste(
    {OBJECTIVE_DISTANCE: -24.0, ROUGH: -0.7, IS_PASS: 0.3, HEIGHT: -2.0},
    {
        "run": -0.4,
        "run.objective": -0.3,
        "stratagem.move-move-move": -0.8,
        "charge": NEVER,
        "stratagem.team-work": NEVER,
    },
)
# Tokens go where they will be seen, which wakes the spawn points.
LURKING: Final = Taste({CENTRE_DISTANCE: -1.0, SEEN_BY: 0.3}, {"behaviour": NEVER})
SWAMPING: Final = Taste(
    {OBJECTIVE_DISTANCE: -5.0, IN_ZONE: 0.5},
    {"behaviour": NEVER, "charge": 0.3, "move.objective": 0.05},
)


@final
class ZombiesTactician(Policy):
    """Marines dig in on the objective and shoot. Zombies swamp it, and charge only when sure."""

    def act(self, view: View) -> int:
        kind = view.asked().kind
        if kind == "quarter":
            return 0
        if view.team == HORDE:
            return _shamble(view) if kind == "shamble" else LURKING.pick(view)
        if kind == "pick-force":
            return FORCES.pick(view)
        if kind == "pick-gun":
            return max(0, tagged(view, SPECIAL_GUNS[view.seat_index % len(SPECIAL_GUNS)]))
        if kind == "deploy":
            return DEPLOYING.pick(view)
        if kind == "move" or kind == "consolidate":
            return _march(view)
        if kind in ("plant", "relieve", "join-team", "join-line"):
            return 1
        return 0 if kind == "charge" else _spend(view)


def _march(view: View) -> int:
    """Get into the objective's zone, and stay there."""
    decision = view.asked()
    if view.unit(decision.unit_id).has(PLANTING.name):
        return 0
    scores = MARCHING.scores(view)
    for index, option in enumerate(decision.options):
        if option.sort.name.startswith("move.") or not option.has_place:
            continue
        ends_in = zone_at(view.table, option.x, option.y, 0.0, 0.0)
        if ends_in >= 0 and ends_in != zone_at(view.table, option.aim_x, option.aim_y, 0.0, 0.0):
            scores[index] += OVERSHOOT
    return best_of(scores)


def _wounds(feature: float) -> float:
    """The wounds that a damage or a risk feature stands for."""
    return feature / (1.0 - abs(feature)) / 2.0


def _spend(view: View) -> int:
    """Do the most harm, where the harm is worth its price."""
    rows = view.rows((1 << DAMAGE) | (1 << RISK))
    spare = view.count(TALLY) - RESERVE
    last_turn = view.turn >= view.rules.settings[TURNS.name]
    values: list[float] = []
    for index, option in enumerate(view.asked().options):
        value = _wounds(rows[index * ROW + DAMAGE]) - 2.0 * _wounds(rows[index * ROW + RISK])
        value -= option.cost * (PLENTIFUL if spare >= option.cost else SCARCE)
        if option.sort.serial == CHAIN_FIRE.serial and not last_turn:
            value -= CHAIN_GAIN
        values.append(value)
    return best_of(values)


def _shamble(view: View) -> int:
    """A charge that fails leaves a mob standing, so it runs for the objective unless it is sure."""
    scores = SWAMPING.scores(view)
    hunting = view.rules.settings[MISSION.name] in ("escort", "chase")
    for index, option in enumerate(view.asked().options):
        if option.sort.name != "charge":
            continue
        if option.reach > SURE_CHARGE:
            scores[index] += NEVER
        elif hunting:  # whoever is caught in a melee goes no further
            scores[index] += 20.0 if view.unit(option.target).has("vip") else 10.0
    return best_of(scores)
