"""The items that the author wrote. Their numbers are in items.toml and in these settings."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Blow, Save, Volley
from wargym.core.declarations import PHASE, Mark
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, RULING, WRITTEN, Number, Whole
from wargym.core.units import Model, Unit
from wargym.rules.units.special_rules import feel_no_pain
from wargym.scenarios.last_stand.catalogue import HOUSE_ITEMS, Aura, Item
from wargym.scenarios.last_stand.heroes.powers import PowerRule
from wargym.scenarios.last_stand.heroes.sheets import catalogue_of, sheet_of, sheets_of
from wargym.scenarios.last_stand.sides import is_hero

KYRXKTX_STRENGTH: Final = Mark("kyrxktx-strength", PHASE)


def auras_over(game: Game, unit: Unit) -> list[tuple[Item, Aura]]:
    """The auras that reach a unit, which must be a hero. Two of one item count once."""
    found: list[tuple[Item, Aura]] = []
    if not is_hero(unit):
        return found
    for bearer, sheet in enumerate(sheets_of(game)):
        for id in sheet.items:
            item = catalogue_of(game).items[id]
            aura = item.aura
            if aura is not None and game.units[bearer].gap(unit) <= aura.range:
                if not any(other is item for other, _ in found):
                    found.append((item, aura))
    return found


@mypyc_attr(allow_interpreted_subclasses=True)
class Auras(Rule):
    id = "ls.item.aura"
    origin = RULING
    standing = True
    text = "An item that helps heroes near its bearer helps the bearer too, and never demons."

    def ready_blow(self, game: Game, unit: Unit, model: Model, blow: Blow) -> None:
        for item, aura in auras_over(game, unit):
            if aura.attacks > 0:
                blow.attacks += aura.attacks
                game.note_rule(item.rule)

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if not attack.melee:
            return
        for item, aura in auras_over(game, attack.unit):
            if aura.ws + aura.strength > 0:
                attack.skill += aura.ws
                attack.strength += aura.strength
                game.note_rule(item.rule)
        for _, aura in auras_over(game, attack.target):
            attack.target_skill_bonus += aura.ws

    def after_save(self, game: Game, save: Save) -> None:
        if not save.passed:
            for item, aura in auras_over(game, save.unit):
                if aura.feel_no_pain:
                    feel_no_pain(game, game.rule(item.rule), save)


@mypyc_attr(allow_interpreted_subclasses=True)
class MediPack(PowerRule):
    id = "ls.item.medi-pack"
    origin = WRITTEN
    text = "Three times a game, a Medi-Pack restores 5 wounds to every hero within 8."
    ruling = "It is used as the heroes' turn starts, heals up to full wounds, and raises nobody."
    settings = (
        Whole("medi_pack_uses", 3, 0, 100, "How often a Medi-Pack can be used."),
        Whole("medi_pack_wounds", 5, 0, 100, "The wounds that a Medi-Pack restores."),
        Number("medi_pack_range", 8, 0, 72, "How far a Medi-Pack reaches."),
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class SacredStandard(PowerRule):
    id = "ls.item.sacred-standard"
    origin = WRITTEN
    text = "Heroes within 12 of the Sacred Standard have +1 attack and +1 Weapon Skill."
    settings = (Number("standard_range", 12, 0, 72, "How far the Sacred Standard reaches."),)


@mypyc_attr(allow_interpreted_subclasses=True)
class Frenzon(PowerRule):
    id = "ls.item.frenzon"
    origin = WRITTEN
    text = (
        "Three times a game, in the heroes' Assault phase, Frenzon gives its user a charge of 12, "
        "D6 more attacks, +1 Strength and +1 Toughness."
    )
    ruling = (
        "It lasts for that phase, one dose at a time. Through cover it charges as a beast does."
    )
    settings = (
        Whole("frenzon_uses", 3, 0, 100, "How often Frenzon can be used."),
        Number("frenzon_charge", 12, 6, 72, "How far a hero on Frenzon charges."),
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class DarkCrystalSaber(PowerRule):
    id = "ls.item.dark-crystal-saber"
    origin = WRITTEN
    needs = ("dark-crystal",)
    text = (
        "The Librarian's Dark Crystal Saber replaces his force weapon. It is a one-handed power "
        "weapon, with +2 attacks and +1 Strength."
    )

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.weapon.has("dark-crystal"):
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class SoulRender(PowerRule):
    id = "ls.item.soul-render"
    origin = WRITTEN
    text = (
        "For 30 SP, after wounding in melee with the Saber, the Librarian inflicts instant death "
        "on every model that has lost a wound to him this turn."
    )
    settings = (Whole("soul_render_cost", 30, 0, 200, "The SP that Soul Render costs."),)


@mypyc_attr(allow_interpreted_subclasses=True)
class ChirurgeonsTools(PowerRule):
    id = "ls.item.chirurgeons-tools"
    origin = WRITTEN
    text = "Heroes within 12 of the Chirurgeon's Tools have Feel No Pain."
    settings = (Number("tools_range", 12, 0, 72, "How far the Chirurgeon's Tools reach."),)


@mypyc_attr(allow_interpreted_subclasses=True)
class KyrxktxBound(PowerRule):
    id = "ls.item.kyrxktx-bound"
    origin = WRITTEN
    needs = ("kyrxktx",)
    text = (
        "Kyrxktx is a power weapon that replaces the Chaos Champion's own. Each round he rolls a "
        "D6 for more attacks, and a D6 for his Strength."
    )
    ruling = "Passing bonuses, such as Frenzon's, add to the rolled Strength. Levels do not."
    marks = (KYRXKTX_STRENGTH,)

    def ready_blow(self, game: Game, unit: Unit, model: Model, blow: Blow) -> None:
        if model.profile.blade.has("kyrxktx"):
            attacks = game.dice.d6(unit.team)
            strength = game.dice.d6(unit.team)
            blow.attacks += attacks
            game.mark_model(model, KYRXKTX_STRENGTH, strength)
            game.note(self, unit, "has {a} more attacks, at Strength {b}", attacks, strength)

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.weapon.has("kyrxktx"):
            rolled = attack.by.marks.get(KYRXKTX_STRENGTH.name, 0)
            attack.strength += rolled - attack.by.profile.strength
            for id, _ in sheet_of(game, attack.unit).boosts if is_hero(attack.unit) else []:
                attack.strength += catalogue_of(game).powers[id].gives.strength


@mypyc_attr(allow_interpreted_subclasses=True)
class RealityRend(PowerRule):
    id = "ls.item.reality-rend"
    origin = WRITTEN
    text = (
        "For 30 SP in the Shooting phase, the bearer of Kyrxktx picks an enemy unit within 18. "
        "Each of its models passes a Strength test or dies, and each death brings a demon."
    )
    ruling = "It is no shot: it needs no sight, works into and out of melee, and he may still fire."
    settings = (
        Whole("reality_rend_cost", 30, 0, 200, "The SP that Reality Rend costs."),
        Number("reality_rend_range", 18, 0, 72, "How far Reality Rend reaches."),
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class HouseItems(PowerRule):
    id = HOUSE_ITEMS
    origin = HOUSE
    text = "Items 7 to 20, which the author only names, and any that a content file adds."
