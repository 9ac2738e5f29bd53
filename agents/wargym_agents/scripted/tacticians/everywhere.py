"""How a sensible hobbyist plays They're Everywhere!"""

from typing import Final, final

from wargym.core.decisions import Option
from wargym.core.geometry import FAR, length
from wargym.core.units import IN_RESERVE, NOBODY, Unit
from wargym.core.view import View
from wargym.observe.layout import (
    CAN_SHOOT,
    CHARGE_THREAT,
    COVER,
    DAMAGE,
    FINISHES,
    IS_PASS,
    OBJECTIVE_DISTANCE,
    RISK,
    ROUGH,
    ROW,
    SEEN_BY,
    SHELTERED,
    SHOT_THREAT,
)
from wargym.observe.surroundings import fire_of
from wargym.rules.movement.space import in_order
from wargym.rules.wounds.estimates import melee_damage, points_of
from wargym.scenarios.everywhere.armies import ATTACKER
from wargym.scenarios.everywhere.divide import SENT, SENT_SHARE
from wargym.scenarios.everywhere.outpost import MARKER, safe_line
from wargym.scenarios.everywhere.secrets import BEHIND, is_blip
from wargym.scenarios.everywhere.victory import LEAVE, RIDE_OUT
from wargym_agents.scripted.scoring import FeatureWeights, ScoringAgent, only, tagged
from wargym_agents.scripted.tacticians.army import ArmyTactician
from wargym_agents.scripted.tacticians.runners import (
    can_escape,
    escape_outlook,
    is_runner,
    is_scoring,
    leading_runner,
    pace_of,
)
from wargym_agents.scripted.tacticians.sizing_up import (
    can_hurt,
    cargo_of,
    enemy_gap,
    is_brawler,
    own_units,
)
from wargym_agents.scripted.tacticians.stances import (
    BRAWL,
    HOLDING_BACK,
    NEVER,
)

DRIVE_OUT: Final = FeatureWeights(
    {OBJECTIVE_DISTANCE: -4.0, ROUGH: -0.9, CHARGE_THREAT: -0.5, SHOT_THREAT: -0.5, FINISHES: 9.0},
    HOLDING_BACK,
)
WALK_OUT: Final = FeatureWeights(
    {OBJECTIVE_DISTANCE: -6.0, ROUGH: -0.3, CHARGE_THREAT: -0.6, SHOT_THREAT: -0.2, FINISHES: 9.0},
    HOLDING_BACK | {"embark": NEVER},
)
GARRISON: Final = FeatureWeights(
    {CAN_SHOOT: 1.0, COVER: 0.5, CHARGE_THREAT: -0.2, IS_PASS: 0.5, ROUGH: -0.02},
    HOLDING_BACK | {"embark": NEVER},
)
ESCORT: Final = FeatureWeights(
    {CAN_SHOOT: 2.0, COVER: 0.2, CHARGE_THREAT: -0.2, ROUGH: -0.05},
    HOLDING_BACK | {"embark": NEVER},
)
STALK: Final = FeatureWeights({SEEN_BY: -0.35, SHELTERED: 0.03})
CHASING_RANGE: Final = 42.0
POUNCING_RANGE: Final = 14.0
MENACING_RANGE: Final = 30.0
HOLDING_RANGE: Final = 3.0
CLOSING_TURN: Final = 4


@final
class Defender(ArmyTactician):
    """Troops who can ride make for the safe edge, and the rest hold the bunker.

    Those that are sent only to make up the share advance slowly, and cover the bunker as they go.
    """

    def score_options(self, view: View) -> list[float]:
        decision = view.asked()
        if decision.kind == "divide":
            return only(view, int(decision.unit_id in self._to_send(view)))
        if decision.kind == "join":
            return only(view, 1)
        return super().score_options(view)

    def _to_send(self, view: View) -> list[int]:
        """Riders first, then scouting Troops, then whatever cannot score, and last other Troops."""
        heads = [u for u in own_units(view) if u.status == IN_RESERVE and u.carrier < 0]
        cargoes = [cargo_of(view, unit) for unit in heads]
        points = [points_of(unit) + points_of(cargoes[at]) for at, unit in enumerate(heads)]
        riders = [is_scoring(cargo) for cargo in cargoes]
        walkers = [at for at, unit in enumerate(heads) if is_scoring(unit)]
        ranks = [
            0.0 if riders[at] else 2.0 if is_scoring(unit) or unit.anyone_has("auspex") else 1.0
            for at, unit in enumerate(heads)
        ]
        for at in walkers:
            if heads[at].has("scout"):  # with a head start, they may walk out in time
                ranks[at] = 0.5
        if walkers and not any(riders):
            ranks[walkers[-1]] = 0.0
        share: float = view.rules.settings[SENT_SHARE.name]
        owed = share * sum(points)
        sent: list[int] = []
        for at in in_order([rank - points[at] / 10_000.0 for at, rank in enumerate(ranks)]):
            if owed > 0.0 or not sent:
                sent.append(heads[at].id)
                owed -= points[at]
        return sent

    def position_weights(self, view: View, unit: Unit) -> FeatureWeights:
        if is_runner(view, unit) and (not unit.on_table or can_escape(view, unit)):
            return DRIVE_OUT if unit.is_vehicle else WALK_OUT
        return ESCORT if unit.has(SENT.name) else GARRISON

    def priority(self, view: View, target: Unit) -> float:
        """It rises as an enemy nears the marker."""
        marker = view.table.zones[MARKER].shape
        gap = target.nearest_to(marker.x, marker.y).gap_to(marker.x, marker.y)
        nearness = max(0.0, 1.0 - gap / MENACING_RANGE)
        return 1.0 + 6.0 * nearness * nearness

    def option_bonus(self, view: View, unit: Unit, option: Option) -> float:
        if option.tag == LEAVE.name:
            return 0.0 if option.value > 0 else NEVER
        if view.asked().kind == "charge":
            return 0.0
        if unit.has(SENT.name) and view.asked().kind == "scout":
            return option.x
        if unit.has(SENT.name) and not unit.on_table:
            return 0.2 * option.x  # at the front, so that the garrison does not box it in
        x, y = (option.x, option.y) if option.has_place else unit.centre()
        if unit.has(SENT.name):
            escorts = self.position_weights(view, unit) is ESCORT
            return -0.04 * view.table.zones[MARKER].shape.distance(x, y) if escorts else 0.0
        leash = HOLDING_RANGE + (1.0 if view.turn >= CLOSING_TURN else 4.0)
        astray = view.table.zones[MARKER].shape.distance(x, y) - leash
        return -(0.3 if is_scoring(unit) else 0.05) * max(0.0, astray)

    def run_score(self, view: View, unit: Unit, weights: FeatureWeights, gap: float) -> float:
        return 9.0 if weights is WALK_OUT else 0.01

    def shoot(self, view: View, unit: Unit) -> list[float]:
        smoke = tagged(view, "smoke")
        if smoke >= 0 and all(option.target < 0 for option in view.asked().options):
            return only(view, smoke if view.rows(1 << RISK)[smoke * ROW + RISK] < -0.2 else 0)
        return super().shoot(view, unit)

    def disembark(self, view: View, unit: Unit) -> list[float]:
        """Runners stay aboard until the transport is stuck, or is a fast one near the edge."""
        transport = view.unit(unit.carrier)
        if not is_runner(view, unit):
            return super().disembark(view, unit)
        counts = view.rules.settings[RIDE_OUT.name] and not transport.has("fast")
        arrived = safe_line(view.table) - transport.lead.x <= 8.0 and not counts
        stalled = transport.lead.has("immobilised") or transport.lead.has("stunned")
        if not (arrived or stalled):
            return only(view, 0)
        return [option.x for option in view.asked().options]

    def goes_to_ground(self, view: View, unit: Unit) -> bool:
        return not is_runner(view, unit) and super().goes_to_ground(view, unit)


def _head_start(unit: Unit) -> float:
    """What it is worth that a unit starts in play: most if it can cross the table in time."""
    return points_of(unit) * (3.0 if unit.has("fleet") else 1.0)


def hidden_squad(view: View, blip: Unit) -> Unit:
    for unit in own_units(view):
        if unit.marks.get(BEHIND.name, 0) == blip.id + 1:
            return unit
    return NOBODY


@final
class Attacker(ArmyTactician):
    """Guns that can stop the leading runner cut it off, and the rest close on the bunker.

    A decoy takes one of the same two errands and moves as a real blip would, so that it draws the
    defender's guns, and takes the place of a real blip when the auspex gives two away.
    """

    def score_options(self, view: View) -> list[float]:
        decision = view.asked()
        unit = view.unit(decision.unit_id)
        if decision.kind == "join":
            return only(view, 1)
        if decision.kind == "pick-starters":
            return [_head_start(view.unit(option.data[0])) / 100.0 for option in decision.options]
        if not is_blip(unit):
            return super().score_options(view)
        turn_over = tagged(view, "reveal")
        if turn_over >= 0 and self._reveals(view, unit, turn_over):
            return only(view, turn_over)
        if decision.kind == "reveal":
            return only(view, 0)
        x, y = self._goal(view, unit, hidden_squad(view, unit))
        scores = STALK.scores(view)
        others = [friend.lead for friend in view.friends if friend is not unit]
        for index, option in enumerate(decision.options):
            gap = length(option.x - x, option.y - y)
            scores[index] -= gap / 24.0 if option.has_place else FAR
            crowd = len([other for other in others if other.gap_to(option.x, option.y) < 1.5])
            scores[index] -= 0.12 * crowd  # one glance would turn them all over
        return scores

    def _reveals(self, view: View, blip: Unit, option: int) -> bool:
        """A squad shows itself when it can strike, or when it must hurry to the marker."""
        squad = hidden_squad(view, blip)
        if squad.id < 0:
            return False
        if view.turn >= CLOSING_TURN or squad.has("jump") or squad.lead.hull is not None:
            return True
        if squad.has("fleet") and view.turn > 1 and view.phase == "shooting":
            return True  # a blip cannot run
        strikes = view.rows(1 << DAMAGE)[option * ROW + DAMAGE] > 0.5
        return view.phase != "movement" and (strikes or enemy_gap(view, blip) <= 6.0)

    def _chases(self, view: View, unit: Unit, squad: Unit, runner: Unit) -> bool:
        if runner.id < 0:
            return False
        if unit.on_table:
            behind = runner.lead.x - unit.lead.x > (6.0 if pace_of(runner) > 8.0 else 14.0)
            if behind or unit.gap(runner) > CHASING_RANGE:
                return False
        if squad.id < 0:
            return unit.id % 2 == 0
        if is_brawler(squad) and not (unit.on_table and unit.gap(runner) < POUNCING_RANGE):
            return False
        target = runner.lead.profile
        return melee_damage(squad, target, 1) + fire_of(squad, target, 12.0, True) > 0.55

    def _goal(self, view: View, unit: Unit, squad: Unit) -> tuple[float, float]:
        runner = leading_runner(view)
        if not self._chases(view, unit, squad, runner):
            marker = view.table.zones[MARKER].shape
            return marker.x, marker.y
        # It heads for where the runner will be by the time that it could get there.
        turns = unit.gap(runner) / 16.0 - 0.7 if unit.on_table else 2.0
        ahead = runner.lead.x + pace_of(runner) * max(0.0, turns)
        return min(ahead, safe_line(view.table)), runner.lead.y

    def priority(self, view: View, target: Unit) -> float:
        return 2.5 if target is leading_runner(view) else 1.0

    def option_bonus(self, view: View, unit: Unit, option: Option) -> float:
        if option.target >= 0:
            target = view.unit(option.target)
            return float(target is leading_runner(view) and can_hurt(unit, target))
        if view.asked().kind == "charge":
            return 0.0
        goal_x, goal_y = self._goal(view, unit, unit)
        x, y = (option.x, option.y) if option.has_place else unit.centre()
        haste = 0.6 if view.turn >= CLOSING_TURN else 0.4
        return -haste * max(0.0, length(x - goal_x, y - goal_y) - HOLDING_RANGE)

    def run_score(self, view: View, unit: Unit, weights: FeatureWeights, gap: float) -> float:
        if weights is BRAWL:
            return super().run_score(view, unit, weights, gap)
        return 0.7 if view.turn >= CLOSING_TURN else 0.2

    def goes_to_ground(self, view: View, unit: Unit) -> bool:
        return False


@final
class EverywhereTactician(ScoringAgent):
    def __init__(self) -> None:
        self.attacker = Attacker()
        self.defender = Defender()

    def score_options(self, view: View) -> list[float]:
        return (self.attacker if view.team == ATTACKER else self.defender).score_options(view)

    def outlook(self, view: View) -> dict[str, float]:
        return escape_outlook(view)
