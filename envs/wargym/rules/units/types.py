"""How each type of unit moves and fights."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import ArmourHit, Attack, Move, Volley
from wargym.core.decisions import Decision, Option
from wargym.core.declarations import MOVING, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, length
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.units import Unit
from wargym.rules.assault.charges import CHARGE
from wargym.rules.movement.destinations import MoveMenu
from wargym.rules.movement.phase import MOVE, START_RUN, follow_option
from wargym.rules.movement.space import anchor_of
from wargym.rules.movement.travel import plan_move, start_move
from wargym.rules.shooting.phase import SHOOT
from wargym.rules.wounds.attacks import ToWound

TURBO: Final = Tag("move.turbo", "turbo-boost", MOVING)
BOOSTED: Final = Mark("boosted")  # 1, or 2 if it went far enough to earn cover
JINK: Final = Tag("move.jink", "move instead of charging", MOVING)
BOOST_FOR_COVER: Final = 18.0


@mypyc_attr(allow_interpreted_subclasses=True)
class Infantry(Rule):
    id = "core.type.infantry"
    origin = BASE
    text = "Unless its type says otherwise, a unit moves 6, charges 6 and falls back 2D6."

    def modify_move(self, game: Game, move: Move) -> None:
        if move.purpose == "move" or move.purpose == "charge":
            move.distance = 6.0
            move.slowed = True
            game.note(self)
        elif move.purpose == "fall-back":
            move.dice = 2


def take_flight(move: Move) -> None:
    move.flies = True
    move.slowed = False
    move.difficult_is_dangerous = True


@mypyc_attr(allow_interpreted_subclasses=True)
class Jump(Rule):
    id = "core.type.jump"
    origin = BASE
    needs = ("jump",)
    after = (Infantry,)
    text = (
        "Jump infantry move 12 over anything, testing for danger if they start or end in "
        "difficult terrain. They charge as infantry, and fall back 3D6."
    )
    simplified = "They always jump, and never walk."

    def modify_move(self, game: Game, move: Move) -> None:
        if not move.unit.has("jump"):
            return
        if move.purpose == "move":
            move.distance = 12.0
        elif move.purpose == "fall-back":
            move.dice = 3
        else:
            return
        take_flight(move)
        game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Beast(Rule):
    id = "core.type.beast"
    origin = BASE
    needs = ("beast",)
    after = (Infantry,)
    text = "Beasts are Fleet, charge 12 (through cover, twice the higher die) and fall back 3D6."

    def modify_move(self, game: Game, move: Move) -> None:
        if not move.unit.has("beast"):
            return
        if move.purpose == "charge":
            move.distance = 12.0
            move.terrain_factor = 2.0
            game.note(self)
        elif move.purpose == "fall-back":
            move.dice = 3
            game.note(self)


def is_mounted(unit: Unit) -> bool:
    return unit.has("bike") or unit.has("jetbike")


@mypyc_attr(allow_interpreted_subclasses=True)
class Bike(Rule):
    id = "core.type.bike"
    origin = BASE
    needs = ("bike", "jetbike")
    after = (Infantry,)
    before = (ToWound,)
    text = (
        "Bikes move 12, have +1 Toughness, are Relentless and cannot run. Difficult terrain is "
        "dangerous to them. They may turbo-boost 24 clear of it and do nothing else, for a 3+ "
        "cover save if they went 18."
    )
    kinds = (MOVE, SHOOT, CHARGE)
    tags = (TURBO,)
    marks = (BOOSTED,)

    def modify_move(self, game: Game, move: Move) -> None:
        if not is_mounted(move.unit):
            return
        move.slowed = False
        move.difficult_is_dangerous = True
        if move.purpose == "move":
            move.distance = 12.0
        elif move.purpose == "turbo":
            move.distance = 36.0 if move.unit.has("supersonic") else 24.0
        elif move.purpose == "fall-back":
            move.dice = 3
        game.note(self)

    def turn_started(self, game: Game) -> None:
        for unit in game.force(game.active):
            game.mark(unit, BOOSTED, 0)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.kind != "move" or not (is_mounted(unit) and unit.is_free):
            return
        boosts = decision.with_options([])
        menu = MoveMenu(game, self, boosts, plan_move(game, unit, "turbo"))
        menu.formations = 1
        anchor, span = menu.anchor, menu.move.distance
        for ux, uy in COMPASS_8:
            menu.add(TURBO, anchor.x + ux * span, anchor.y + uy * span)
        menu.add_aim(TURBO)
        decision.options.extend([option for option in boosts.options if not option.rough])

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        anchor = anchor_of(unit)
        x, y = anchor.x, anchor.y
        follow_option(game, self, start_move(game, unit, "turbo"), option)
        game.mark(unit, BOOSTED, 2 if length(anchor.x - x, anchor.y - y) >= BOOST_FOR_COVER else 1)

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.has(BOOSTED.name):
            decision.forbid()
        elif is_mounted(unit):
            decision.drop(START_RUN)

    def modify_wound(self, game: Game, attack: Attack, volley: Volley) -> None:
        if is_mounted(attack.target):
            attack.toughness += 1
            if attack.target.marks.get(BOOSTED.name, 0) == 2:
                attack.cover = min(attack.cover, 3)
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Jetbike(Rule):
    id = "core.type.jetbike"
    origin = BASE
    needs = ("jetbike",)
    after = (Bike,)
    text = "A jetbike is a bike that flies. An Eldar one may move 6 instead of charging."
    kinds = (CHARGE,)
    tags = (JINK,)

    def modify_move(self, game: Game, move: Move) -> None:
        if move.purpose != "charge" and move.unit.has("jetbike"):
            take_flight(move)
            game.note(self)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.has("jetbike") and unit.has("eldar") and unit.is_free:
            menu = MoveMenu(game, self, decision, plan_move(game, unit, "jink", 6.0))
            menu.formations = 1
            for ux, uy in COMPASS_8:
                menu.add(JINK, menu.anchor.x + ux * 6.0, menu.anchor.y + uy * 6.0)
            menu.add_aim(JINK)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        follow_option(game, self, start_move(game, unit, "jink", 6.0), option)


@mypyc_attr(allow_interpreted_subclasses=True)
class MonstrousCreature(Rule):
    id = "core.type.monstrous-creature"
    origin = BASE
    needs = ("monstrous",)
    text = (
        "A monstrous creature is Relentless, has Move Through Cover, fires two guns and ignores "
        "armour in melee, where it rolls 2D6 to penetrate. It cannot go to ground, and has cover "
        "only when half hidden."
    )

    def modify_armour_hit(self, game: Game, hit: ArmourHit, volley: Volley) -> None:
        if hit.attack.melee and hit.attack.by.profile.is_monstrous:
            hit.dice = 2

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.melee and attack.by.profile.is_monstrous:
            attack.ignores_armour = True
            game.note(self)
