"""The shooting stratagems: Chain Kill and Team Work."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import IMPOSSIBLE, Attack, Test, Volley, Wound
from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import ATTACKING, PASS, PHASE, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.profiles import Weapon
from wargym.core.rule import Rule
from wargym.core.settings import RULING, WRITTEN, Switch, Whole
from wargym.core.units import Model, Unit
from wargym.rules.movement.phase import MOVE
from wargym.rules.shooting.phase import FIRE, SHOOT
from wargym.rules.wounds.attacks import ToWound
from wargym.rules.wounds.casualties import mishap, remove
from wargym.rules.wounds.estimates import chance
from wargym.scenarios.zombies.battlefield import OBJECTIVES, zone_of
from wargym.scenarios.zombies.movement.mess import TEAM_BONUS, TEAMED, Mess
from wargym.scenarios.zombies.movement.moves import Moving
from wargym.scenarios.zombies.shooting.phase import CAST_POWER, Psychic, Shooting
from wargym.scenarios.zombies.shooting.volleys import (
    TEAM_RANGE,
    Aim,
    RolledVolley,
    appraise_volley,
    fire_volley,
    land_volley,
    offer_volleys,
    reach_of,
    roll_volley,
)
from wargym.scenarios.zombies.sides import HORDE, SURVIVORS, is_standing, mobs, zombies_near
from wargym.scenarios.zombies.tally import (
    TALLY,
    TEAM_SWEEP,
    TEAM_VOLLEY,
    can_pay,
    is_team_kill,
    pay,
)

CHAIN_COST: Final = Whole("chain_kill_cost", 0, 0, 100, "The tally that Chain Kill costs.", RULING)
CHAIN_SHOTS: Final = Whole("chain_kill_shots", 3, 1, 20, "Chain Kill multiplies shots by this.")
REROLL_COST: Final = Whole("reroll_cost", 5, 0, 100, "The tally that a lot of re-rolls costs.")
REROLLS: Final = Whole("rerolls", 2, 1, 100, "The wound re-rolls in one lot.")
TEAM_COST: Final = Whole("team_work_cost", 7, 0, 100, "The tally that Team Work costs each model.")
TEAM_SHOTS: Final = Whole("team_work_shots", 3, 1, 20, "Team Work multiplies shots by this.")
TEAM_SHARE: Final = Whole(
    "team_work_share", 4, 1, 100, "The team's kills that credit each model with one."
)
TEAM_CLEARS: Final = Whole("team_work_clears", 7, 1, 100, "The slain that clear a team's zone.")
TEAM_STACKS: Final = Switch("team_work_stacks", False, "Whether Team Work stacks with Chain Kill.")

REROLL: Final = Kind("re-roll", "able to buy wound re-rolls")
JOIN_TEAM: Final = Kind("join-team", "asked to join in Team Work", "stay out of it")
CHAIN_FIRE: Final = Tag("stratagem.chain-kill", "use Chain Kill", ATTACKING)
BUY_REROLLS: Final = Tag("stratagem.chain-kill-reroll", "buy wound re-rolls", ATTACKING)
TEAM_UP: Final = Tag("stratagem.team-work", "use Team Work")
TEAM_FIRE: Final = Tag("shoot.team-work", "shoot as a team", ATTACKING)

CHAINING: Final = Mark("chaining", PHASE)
RESTING: Final = Mark("resting")  # the turn in which a gun rests, and the gun: see `_rest_code`
PLEDGED: Final = Mark("pledged", PHASE)
INVITED: Final = Mark("sounded-out", PHASE)  # it has been offered a place in a team
TEAM_SLAIN: Final = Mark("team-slain", PHASE)
GUNS_CARRIED: Final = 16


def gun_number(unit: Unit, gun: Weapon) -> int:
    for index, carried in enumerate(unit.lead.profile.guns):
        if carried.name == gun.name:
            return index
    return GUNS_CARRIED - 1


def _rest_code(unit: Unit, gun: Weapon, turn: int) -> int:
    return turn * GUNS_CARRIED + gun_number(unit, gun)


@mypyc_attr(allow_interpreted_subclasses=True)
class ChainKill(Rule):
    id = "zb.stratagem.chain-kill"
    origin = WRITTEN
    text = (
        "Chain Kill: a model that has not moved, or stands in a zone, fires triple "
        "shots at zombies "
        "within half range. That gun cannot fire in its next Shooting phase."
    )
    ruling = "The text names no price, so it is free. A resting gun may still fire overwatch."
    settings = (CHAIN_COST, CHAIN_SHOTS)
    kinds = (SHOOT,)
    tags = (CHAIN_FIRE,)
    marks = (CHAINING, RESTING)
    after = (Shooting,)  # it builds on the volleys that are offered

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        cost = CHAIN_COST.of(game)
        if not can_pay(game, unit, cost) or (unit.moved and zone_of(game.table, unit.lead) < 0):
            return
        for plain in decision.options.copy():
            stacks = plain.sort is TEAM_FIRE and TEAM_STACKS.of(game)
            if plain.target >= 0 and (plain.sort is FIRE or stacks):
                aim: Aim = plain.data
                if aim.distance <= aim.gun.range / 2.0:
                    text = "use Chain Kill, as a team, on" if stacks else "use Chain Kill on"
                    option = decision.add(self, CHAIN_FIRE, text).against(
                        plain.target, plain.subject
                    )
                    option.detail = plain.detail
                    option.data = aim
                    option.cost = cost

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        aim: Aim = option.data
        pay(game, self, unit, option.cost, "Chain Kill")
        game.mark(unit, CHAINING)
        game.mark(unit, TEAM_VOLLEY, int(aim.zone >= 0))
        rolled = roll_volley(game, unit, option, aim.gun.range / 2.0)
        game.mark(unit, RESTING, _rest_code(unit, aim.gun, game.turn + 1))
        game.ask(REROLL, unit, 0, rolled)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        aim: Aim = option.data
        times = CHAIN_SHOTS.of(game) * (TEAM_SHOTS.of(game) if aim.zone >= 0 else 1)
        appraise_volley(game, unit, option, times, aim.gun.range / 2.0, guess)

    def ready_shot(self, game: Game, attack: Attack) -> None:
        resting = attack.unit.marks.get(RESTING.name, 0)
        if resting > 0 and game.phase == "shooting":
            if resting == _rest_code(attack.unit, attack.weapon, game.turn):
                attack.shots = 0

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.unit.has(CHAINING.name):
            attack.shots *= CHAIN_SHOTS.of(game)


@mypyc_attr(allow_interpreted_subclasses=True)
class ChainKillReroll(Rule):
    id = "zb.stratagem.chain-kill-reroll"
    origin = WRITTEN
    text = "In a zone, every 5 tally buys two re-rolls to wound for a Chain Kill."
    ruling = "They are bought once the wound rolls are seen, and before any zombie is slain."
    settings = (REROLL_COST, REROLLS)
    kinds = (REROLL,)
    tags = (BUY_REROLLS,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        rolled: RolledVolley = decision.data
        decision.add(self, PASS, "let the wound rolls stand")
        useful = len(rolled.failures) > 0 and rolled.needed < IMPOSSIBLE
        if (
            useful
            and zone_of(game.table, unit.lead) >= 0
            and can_pay(game, unit, REROLL_COST.of(game))
        ):
            decision.add(self, BUY_REROLLS).cost = REROLL_COST.of(game)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        rolled: RolledVolley = decision.data
        if option.sort.serial == PASS.serial:
            land_volley(game, unit, rolled)
            return
        pay(game, self, unit, option.cost, "wound re-rolls")
        again = rolled.failures[: REROLLS.of(game)]
        won = [failure for failure in again if game.dice.d6(SURVIVORS) >= rolled.needed]
        game.log(
            self,
            unit,
            "{b} of {c} re-rolls wound, needing {a}+",
            rolled.needed,
            len(won),
            len(again),
        )
        rest = rolled.rerolled(len(again), won)
        game.ask(REROLL, unit, 0, rest)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        rolled: RolledVolley = decision.data
        if option.sort.serial != PASS.serial:
            spare = len(game.units[rolled.target].models) - len(rolled.wounds)
            useful = min(REROLLS.of(game), len(rolled.failures), max(0, spare))
            guess.damage = useful * chance(rolled.needed)


def team_in(game: Game, zone: int) -> list[Unit]:
    return [unit for unit in game.force(SURVIVORS) if unit.marks.get(TEAMED.name, 0) == zone + 1]


def _recruits(game: Game, unit: Unit, zone: int) -> list[Unit]:
    """The others in a zone who could join. To shoot, they must still have their turn to come."""
    return [
        other
        for other in game.force(SURVIVORS)
        if other is not unit
        and (other.id > unit.id or game.phase != "shooting")
        and zone_of(game.table, other.lead) == zone
        and is_standing(other)
        and not other.has(TEAMED.name)
        and can_pay(game, other, TEAM_COST.of(game) * (2 if other.seat == unit.seat else 1))
    ]


@mypyc_attr(allow_interpreted_subclasses=True)
class TeamWork(Rule):
    id = "zb.stratagem.team-work"
    origin = WRITTEN
    text = (
        "Team Work: two or more models in one zone pay 7 each. They add 1 to tests there, and "
        "against zombies on or within 3 of it they fire triple shots whose hits all wound. Each is "
        "credited a quarter of the slain."
    )
    ruling = (
        "That credit is rounded down, and replaces the usual one. Tests are Leadership, psychic "
        "and terrain rolls. It does not stack with Chain Kill. Each model's player must agree."
    )
    simplified = "It is offered only where it could matter, to a model that is about to act."
    settings = (TEAM_COST, TEAM_SHOTS, TEAM_RANGE, TEAM_BONUS, TEAM_SHARE, TEAM_STACKS)
    kinds = (SHOOT, CAST_POWER, MOVE, JOIN_TEAM)
    tags = (TEAM_UP, TEAM_FIRE)
    marks = (TEAMED, PLEDGED, INVITED, TEAM_SLAIN)
    after = (Moving, Shooting, Psychic, ToWound)
    before = (ChainKill,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        zone = zone_of(game.table, unit.lead)
        cost = TEAM_COST.of(game)
        if zone < 0:
            return
        if decision.kind == JOIN_TEAM.name:
            pledged = [
                u for u in game.force(SURVIVORS) if u.has(PLEDGED.name) and u.seat == unit.seat
            ]
            if can_pay(game, unit, cost * (len(pledged) + 1)):
                decision.add(self, TEAM_UP).cost = cost
        elif unit.has(TEAMED.name):
            if decision.kind == SHOOT.name:
                offer_volleys(game, self, decision, TEAM_FIRE, mobs(game), zone)
        elif can_pay(game, unit, cost) and not unit.has(INVITED.name):
            if _could_matter(game, decision, zone) and _recruits(game, unit, zone):
                decision.add(self, TEAM_UP).cost = cost

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        if option.target >= 0:
            game.mark(unit, TEAM_VOLLEY)
            fire_volley(game, unit, option)
            return
        game.mark(unit, PLEDGED)
        if decision.kind != JOIN_TEAM.name:
            zone = zone_of(game.table, unit.lead)
            game.mark(unit, INVITED)
            for other in _recruits(game, unit, zone):
                game.mark(other, INVITED)
                game.ask(JOIN_TEAM, other)
            game.then(self, "form", unit, zone)
            game.ask(decision.sort, unit)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        team = [other for other in game.force(SURVIVORS) if other.has(PLEDGED.name)]
        for member in team:
            game.mark(member, PLEDGED, 0)
            if len(team) > 1:
                game.mark(member, TEAMED, step.value + 1)
                pay(game, self, member, TEAM_COST.of(game), "Team Work")
        if len(team) == 1:
            game.log(self, unit, "finds nobody to work with")

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        if option.target >= 0:
            aim: Aim = option.data
            appraise_volley(game, unit, option, TEAM_SHOTS.of(game), reach_of(unit, aim.gun), guess)
        elif game.phase == "shooting":
            shape = game.table.zones[zone_of(game.table, unit.lead)].shape
            near = len(zombies_near(game, shape, TEAM_RANGE.of(game)))
            guess.damage = min(near / 2.0, 2.0 * TEAM_SHOTS.of(game))

    def modify_test(self, game: Game, test: Test) -> None:
        if test.unit.has(TEAMED.name):
            test.modifier += TEAM_BONUS.of(game)

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.unit.has(TEAM_VOLLEY.name):
            attack.shots *= TEAM_SHOTS.of(game)

    def modify_wound(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.unit.has(TEAM_VOLLEY.name) and attack.target.team == HORDE:
            attack.wound_on = 1

    def slain(self, game: Game, unit: Unit, model: Model, wound: Wound) -> None:
        if unit.team == HORDE and is_team_kill(game, wound):
            _credit(game, game.units[wound.unit_id].marks[TEAMED.name] - 1, 1)

    def phase_ended(self, game: Game) -> None:
        for unit in game.force(SURVIVORS):
            slain = unit.marks.get(TEAM_SLAIN.name, 0)
            if slain > 0:
                share = slain // TEAM_SHARE.of(game)
                game.add_count(TALLY, share, unit.seat)
                game.log(self, unit, "is credited {a} of the team's {b} slain", share, slain)


def _could_matter(game: Game, decision: Decision, zone: int) -> bool:
    if decision.kind == MOVE.name:
        return any(option.rough for option in decision.options)
    if decision.kind == SHOOT.name and len(decision.options) > 1:
        return len(zombies_near(game, game.table.zones[zone].shape, TEAM_RANGE.of(game))) > 0
    return len(decision.options) > 1


def _credit(game: Game, zone: int, slain: int) -> None:
    for member in team_in(game, zone):
        game.mark(member, TEAM_SLAIN, member.marks.get(TEAM_SLAIN.name, 0) + slain)


@mypyc_attr(allow_interpreted_subclasses=True)
class TeamWorkClears(Rule):
    id = "zb.stratagem.team-work-clear"
    origin = WRITTEN
    text = "If a team's shooting slays seven or more, every zombie left in its zone dies."
    ruling = "They die as the phase ends, and count among the team's slain."
    settings = (TEAM_CLEARS,)
    before = (TeamWork, Mess)  # which count the slain as the phase ends

    def phase_ended(self, game: Game) -> None:
        for zone in range(OBJECTIVES if game.phase == "shooting" else 0):
            team = team_in(game, zone)
            if team and team[0].marks.get(TEAM_SLAIN.name, 0) >= TEAM_CLEARS.of(game):
                self._clear(game, team[0], zone)

    def _clear(self, game: Game, leader: Unit, zone: int) -> None:
        left = zombies_near(game, game.table.zones[zone].shape, 0.0)
        game.note(self, leader, "the team clears the last {a} zombies from its zone", len(left))
        for mob, zombie in left:
            wound = mishap(TEAM_SWEEP, True)
            wound.unit_id = leader.id
            remove(game, self, mob, zombie, wound)
