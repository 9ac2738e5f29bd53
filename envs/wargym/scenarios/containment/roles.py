"""Who is the Attacker, and which units are the captive and its guard."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import Kind, Mark, Tag
from wargym.core.dice import NEUTRAL
from wargym.core.game import Game
from wargym.core.geometry import summed
from wargym.core.profiles import Weapon
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Choice
from wargym.core.terrain import NO_SAVE
from wargym.core.units import NOBODY, Unit
from wargym.rules.missions.parts.roles import IS_ATTACKER, ROLE
from wargym.rules.missions.pitched_battle import PitchedBattle, side_of
from wargym.rules.wounds.estimates import finishing_chance, hit_damage, points_of

RED: Final = 0
BLUE: Final = 1
ROLES: Final = Choice(
    "roles", ["roll-off", "fixed"], "How roles are settled. fixed makes red the Attacker.", HOUSE
)
PICKED_BY: Final = Choice(
    "captive_picked_by", ["defender", "attacker", "dice"], "Who picks the captive."
)
ATTACKING_UNIT: Final = Mark("attacker")
CAPTIVE: Final = Mark("captive")
GUARD: Final = Mark("guard")

PICK_CAPTIVE: Final = Kind("pick-captive", "picking the captive")
PICK_GUARD: Final = Kind("pick-guard", "picking the guard")
BE_ATTACKER: Final = Tag("role.attacker", "be the Attacker, who holds the captive")
BE_DEFENDER: Final = Tag("role.defender", "be the Defender, whose unit is held")
CAPTIVE_TAGS: Final = [
    Tag("captive.squad", "make a squad the captive"),
    Tag("captive.character", "make a character the captive"),
    Tag("captive.large", "make a walker or monster the captive"),
]
GUARD_TAGS: Final = [
    Tag("guard.squad", "make a squad the guard"),
    Tag("guard.character", "make a character the guard"),
    Tag("guard.large", "make a walker or monster the guard"),
]
# What a pick's frailty is judged against: so many hits from each gun.
YARDSTICK: Final = [
    (6.0, Weapon("rifle", kind="assault", range=24.0, strength=4, ap=5)),
    (1.0, Weapon("cannon", kind="assault", range=24.0, strength=8, ap=3)),
]


def attacker(game: Game) -> int:
    return RED if game.count(IS_ATTACKER[RED]) else BLUE


def defender(game: Game) -> int:
    return 1 - attacker(game)


def the_captive(game: Game) -> Unit:
    """NOBODY until it is picked."""
    return game.unit(game.recall(CAPTIVE.name, -1))


def the_guard(game: Game) -> Unit:
    return game.unit(game.recall(GUARD.name, -1))


@mypyc_attr(allow_interpreted_subclasses=True)
class Roles(Rule):
    id = "ct.roles"
    origin = WRITTEN
    text = (
        "Before the roll for first turn, the winner of a roll-off chooses to be the Attacker, who "
        "holds a captive, or the Defender, whose unit is held."
    )
    settings = (ROLES,)
    counters = IS_ATTACKER
    marks = (ATTACKING_UNIT,)
    kinds = (ROLE,)
    tags = (BE_ATTACKER, BE_DEFENDER)

    def set_up(self, game: Game) -> None:
        game.then(self, "roll")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if ROLES.of(game) == "fixed":
            self.appoint(game, RED)
        else:
            winner = game.dice.roll_off()
            game.log(self, NOBODY, "{name} wins the roll for roles", name=side_of(game, winner))
            game.ask(ROLE, NOBODY, winner, None, winner)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        decision.add(self, BE_ATTACKER).value = decision.value
        decision.add(self, BE_DEFENDER).value = 1 - decision.value

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        self.appoint(game, option.value)

    def appoint(self, game: Game, team: int) -> None:
        game.set_count(IS_ATTACKER[team], 1)
        for unit in game.units:
            game.mark(unit, ATTACKING_UNIT, int(unit.team == team))
        game.note(self, NOBODY, "{name} is the Attacker", name=side_of(game, team))


def _candidates(game: Game, team: int) -> list[Unit]:
    return [unit for unit in game.units if unit.team == team and unit.lead.profile.ws > 0]


@mypyc_attr(allow_interpreted_subclasses=True)
class PickingRule(Rule):
    """Its decision's value is the team to pick from."""

    origin = WRITTEN

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        is_guard = decision.kind == PICK_GUARD.name
        for other in _candidates(game, decision.value):
            large = other.is_vehicle or other.is_monstrous
            sort = 2 if large else int(other.has("independent"))
            tag = (GUARD_TAGS if is_guard else CAPTIVE_TAGS)[sort]
            option = decision.add(self, tag, "the guard is" if is_guard else "the captive is")
            option.subject = other.name
            option.value = other.id

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        mark = GUARD if decision.kind == PICK_GUARD.name else CAPTIVE
        self.pick(game, game.units[option.value], mark)

    def pick(self, game: Game, unit: Unit, mark: Mark) -> None:
        game.remember(mark.name, unit.id)
        game.mark(unit, mark)
        game.note(self, unit, "is the {name}", name=mark.name)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        """Its points, and how much of it a volley would take."""
        picked = game.units[option.value]
        profile = picked.models[-1].profile
        damage = summed([hits * hit_damage(gun, profile, NO_SAVE) for hits, gun in YARDSTICK])
        guess.worth = points_of(picked)
        if picked.team == game.rules.seats[decision.seat_index].team:
            guess.risk = damage / picked.wounds
        else:
            guess.finishes = finishing_chance(damage, picked.wounds)


@mypyc_attr(allow_interpreted_subclasses=True)
class PickCaptive(PickingRule):
    id = "ct.pick.captive"
    text = "The Defender picks one of its own units with a Weapon Skill to be the captive."
    ruling = "The text's second, looser choice of a captive is this same choice."
    settings = (PICKED_BY,)
    marks = (CAPTIVE,)
    kinds = (PICK_CAPTIVE,)
    tags = tuple(CAPTIVE_TAGS)
    after = (Roles,)

    def set_up(self, game: Game) -> None:
        game.then(self, "pick")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        team = defender(game)
        picker = PICKED_BY.of(game)
        if picker == "dice":
            units = _candidates(game, team)
            self.pick(game, units[game.dice.roll(NEUTRAL, len(units)) - 1], CAPTIVE)
        else:
            game.ask(PICK_CAPTIVE, NOBODY, team, None, team if picker == "defender" else 1 - team)


@mypyc_attr(allow_interpreted_subclasses=True)
class PickGuard(PickingRule):
    id = "ct.pick.guard"
    text = "The Attacker then picks one of its own units with a Weapon Skill to be the guard."
    marks = (GUARD,)
    kinds = (PICK_GUARD,)
    tags = tuple(GUARD_TAGS)
    after = (PickCaptive,)
    before = (PitchedBattle,)

    def set_up(self, game: Game) -> None:
        game.then(self, "pick")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        game.ask(PICK_GUARD, NOBODY, attacker(game), None, attacker(game))
