"""Dark Eldar drugs and wargear."""

from functools import lru_cache
from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Blow, Move, Save, Volley
from wargym.core.game import Game
from wargym.core.geometry import CONTACT
from wargym.core.profiles import Profile
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.units import Model, Unit
from wargym.rules.assault.contact import foes_of
from wargym.rules.assault.melee import BonusAttacks
from wargym.rules.codex.eldar import PAIN, PowerFromPain, give_pain_token
from wargym.rules.codex.weapons import ExtraAttacks
from wargym.rules.shooting.gun_types import RapidFire
from wargym.rules.shooting.phase import ShootingSequence
from wargym.rules.units.special_rules import feel_no_pain
from wargym.rules.units.types import Infantry

DRUGS: Final = ["hypex", "serpentin", "grave lotus", "painbringer", "adrenalight", "splintermind"]
NIGHT_SHIELD: Final = 6.0


@lru_cache(maxsize=256)
def _drugged(profile: Profile, roll: int) -> Profile:
    return profile.changed(
        ws=profile.ws + int(roll == 2),
        strength=profile.strength + int(roll == 3),
        attacks=profile.attacks + int(roll == 5),
        traits=profile.traits | frozenset(["painbringer"] if roll == 4 else []),
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class CombatDrugs(Rule):
    id = "core.codex.combat-drugs"
    origin = BASE
    needs = ("combat-drugs",)
    grants = ("bounding-leap",)
    requires = (PowerFromPain,)
    text = (
        "An army rolls one D6 for all its combat drugs. 1: they run the highest of 3D6; 2: +1 WS; "
        "3: +1 Strength; 4: they re-roll to wound in melee; 5: +1 Attack; 6: a pain token."
    )

    def set_up(self, game: Game) -> None:
        for team in range(2):
            users = [u for u in game.units if u.team == team and u.has("combat-drugs")]
            roll = game.dice.d6(team) if users else 0
            for unit in users:
                game.note(self, unit, "takes {name}", name=DRUGS[roll - 1])
                for model in unit.models:
                    model.profile = _drugged(model.profile, roll)
                if roll == 1:
                    unit.traits = unit.traits | frozenset(["bounding-leap"])
                elif roll == 6:
                    give_pain_token(game, unit)

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.melee and attack.by.has("painbringer") and not attack.target.is_vehicle:
            attack.reroll_wounds = True


@mypyc_attr(allow_interpreted_subclasses=True)
class AlteredPhysique(Rule):
    id = "core.codex.altered-physique"
    origin = BASE
    needs = ("pain-token", "needs-pain")
    requires = (PowerFromPain,)
    text = (
        "Haemonculi, Wracks and Grotesques start with a pain token. Mandrakes fire their baleblast "
        "only while they have one."
    )
    simplified = "A Haemonculus gives a squad that he joins Feel No Pain, and never leaves a token."

    def set_up(self, game: Game) -> None:
        for unit in game.units:
            if unit.has("pain-token"):
                give_pain_token(game, unit)
                game.note(self)

    def after_save(self, game: Game, save: Save) -> None:
        unit = save.unit
        if unit.has("power-from-pain") and unit.anyone_has("pain-token"):
            feel_no_pain(game, self, save)

    def ready_shot(self, game: Game, attack: Attack) -> None:
        if attack.weapon.has("needs-pain") and not attack.unit.has(PAIN.name):
            attack.shots = 0


@mypyc_attr(allow_interpreted_subclasses=True)
class Shardnet(Rule):
    id = "core.gear.shardnet"
    origin = BASE
    needs = ("shardnet",)
    after = (BonusAttacks, ExtraAttacks)
    text = "An enemy loses an attack for each shardnet in base contact with it, down to 1."

    def ready_blow(self, game: Game, unit: Unit, model: Model, blow: Blow) -> None:
        for foe in foes_of(game, unit):
            for other in foe.models:
                if other.profile.blade.has("shardnet") and other.gap(model) <= CONTACT:
                    blow.attacks = max(1, blow.attacks - 1)
                    game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class NightShields(Rule):
    id = "core.gear.night-shields"
    origin = BASE
    needs = ("night-shields",)
    before = (ShootingSequence, RapidFire)
    text = "A vehicle with night shields counts as 6 further off, but not to a template."

    def ready_shot(self, game: Game, attack: Attack) -> None:
        gun = attack.weapon
        if attack.target.has("night-shields") and gun.range > NIGHT_SHIELD and not gun.is_template:
            attack.distance += NIGHT_SHIELD
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class SplinterRacks(Rule):
    id = "core.gear.splinter-racks"
    origin = BASE
    needs = ("splinter-racks",)
    text = "Passengers re-roll misses with splinter rifles and splinter pistols."

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        small_arm = attack.weapon.name in ("splinter rifle", "splinter pistol")
        if small_arm and game.unit(attack.unit.carrier).has("splinter-racks"):
            attack.reroll_hits_to = 6
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class FlipBelt(Rule):
    id = "core.gear.flip-belt"
    origin = BASE
    needs = ("flip-belt",)
    after = (Infantry,)
    text = "Difficult terrain does not slow Harlequins, unless a character has joined them."

    def modify_move(self, game: Game, move: Move) -> None:
        unit = move.unit
        if move.slowed and unit.has("flip-belt") and not unit.anyone_has("independent"):
            move.slowed = False
            game.note(self)
