"""What special moves and items can do. A content file picks among these by name."""

from typing import Final, final

from wargym.core.actions import Attack, Move, Volley, Wound
from wargym.core.decisions import Appraisal, Decision, Option
from wargym.core.declarations import TURN, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8
from wargym.core.profiles import NO_AP, Weapon
from wargym.core.rule import Rule
from wargym.core.terrain import NO_SAVE
from wargym.core.units import NOBODY, Model, Unit
from wargym.rules.assault.contact import foes_of
from wargym.rules.assault.results import consolidate
from wargym.rules.movement.destinations import MoveMenu
from wargym.rules.movement.travel import log_position, travel
from wargym.rules.shooting.phase import appraise_shots, can_shoot, shoot
from wargym.rules.shooting.targeting import aim, bearing
from wargym.rules.turns import characteristic_test
from wargym.rules.units.special_rules import has
from wargym.rules.wounds.attacks import land, wound_hits
from wargym.rules.wounds.casualties import harm
from wargym.rules.wounds.estimates import hit_damage, weigh
from wargym.scenarios.last_stand.catalogue import Power
from wargym.scenarios.last_stand.heroes.demons import summon
from wargym.scenarios.last_stand.heroes.estimates import appraise_boost
from wargym.scenarios.last_stand.heroes.sheets import (
    catalogue_of,
    sheet_of,
    update_counters,
    update_sheet,
)
from wargym.scenarios.last_stand.sides import HEROES, heroes_within

HURT_BY: Final = Mark("hurt-by", TURN)  # on a model: a bit for each hero who has wounded it
REND: Final = Weapon("Reality Rend", kind="hazard")
SOUL_RENDER: Final = Weapon("Soul Render")


class Effect:
    def offer(
        self, game: Game, hero: Unit, power: Power, menu: Decision, rule: Rule, tag: Tag
    ) -> None:
        """Add the ways to use a power, if it could do anything."""
        raise NotImplementedError

    def use(self, game: Game, hero: Unit, power: Power, option: Option, rule: Rule) -> None:
        raise NotImplementedError

    def appraise(
        self, game: Game, hero: Unit, power: Power, option: Option, guess: Appraisal
    ) -> None:
        """Guess at what it would do."""


@final
class Shot(Effect):
    """Fire the power's weapon, as the hero's shooting."""

    def offer(
        self, game: Game, hero: Unit, power: Power, menu: Decision, rule: Rule, tag: Tag
    ) -> None:
        was = game.planning
        game.planning = True
        for enemy in game.enemies(hero) if can_shoot(hero) else []:
            if not enemy.locked:
                seen, distance = bearing(game, hero, hero.lead, enemy.id)
                if aim(game, hero, hero.lead, power.weapon, enemy.id, seen, distance).shots > 0:
                    menu.add(rule, tag).against(enemy.id, f"on {enemy.name}")
        game.planning = was

    def use(self, game: Game, hero: Unit, power: Power, option: Option, rule: Rule) -> None:
        shoot(game, hero, [power.weapon], option.target)

    def appraise(
        self, game: Game, hero: Unit, power: Power, option: Option, guess: Appraisal
    ) -> None:
        appraise_shots(game, hero, [power.weapon], game.units[option.target], guess)


def _near(hero: Unit, enemy: Unit, reach: float) -> list[Model]:
    return [model for model in enemy.models if model.gap(hero.lead) <= reach]


@final
class Burst(Effect):
    """One hit from the power's weapon on each enemy model in range, with no cover."""

    def offer(
        self, game: Game, hero: Unit, power: Power, menu: Decision, rule: Rule, tag: Tag
    ) -> None:
        if any(hero.gap(enemy) <= power.range for enemy in game.enemies(hero)):
            menu.add(rule, tag)

    def use(self, game: Game, hero: Unit, power: Power, option: Option, rule: Rule) -> None:
        attack = Attack(hero, hero.lead, power.weapon, NOBODY)
        attack.ignores_cover = True
        attack.rending = power.weapon.has("rending")
        for enemy in game.enemies(hero):
            count = len(_near(hero, enemy, power.range))
            if count > 0:
                attack.hits.append((enemy, count))
        volley = Volley()
        wound_hits(game, attack, volley)
        land(game, volley)
        game.then(rule, "close in", hero)

    def appraise(
        self, game: Game, hero: Unit, power: Power, option: Option, guess: Appraisal
    ) -> None:
        for enemy in game.enemies(hero):
            for model in _near(hero, enemy, power.range):
                guess.damage += hit_damage(power.weapon, model.profile, NO_SAVE)


@final
class Boosting(Effect):
    """Give each hero in range the power's boost, for the phase or until the heroes' next turn."""

    def offer(
        self, game: Game, hero: Unit, power: Power, menu: Decision, rule: Rule, tag: Tag
    ) -> None:
        in_force = any(id == power.id for id, _ in sheet_of(game, hero).boosts)
        if not in_force and (power.lasts_round or game.enemies(hero)):
            menu.add(rule, tag)

    def use(self, game: Game, hero: Unit, power: Power, option: Option, rule: Rule) -> None:
        for friend in heroes_within(game, hero, power.range):
            rolled = game.dice.total(HEROES, power.gives.attack_dice)
            if rolled > 0:
                game.log(rule, friend, "gains {a} attacks", rolled)
            sheet = sheet_of(game, friend).copy()
            sheet.boosts.append((power.id, rolled))
            update_sheet(game, friend, sheet)

    def appraise(
        self, game: Game, hero: Unit, power: Power, option: Option, guess: Appraisal
    ) -> None:
        for friend in heroes_within(game, hero, power.range):
            appraise_boost(game, friend, power, guess)


def _healing(power: Power, hero: Unit) -> int:
    return min(power.amount, hero.lead.profile.wounds - hero.wounds)


@final
class Heal(Effect):
    """Restore wounds to each standing hero in range."""

    def offer(
        self, game: Game, hero: Unit, power: Power, menu: Decision, rule: Rule, tag: Tag
    ) -> None:
        if any(_healing(power, friend) > 0 for friend in heroes_within(game, hero, power.range)):
            menu.add(rule, tag)

    def use(self, game: Game, hero: Unit, power: Power, option: Option, rule: Rule) -> None:
        for friend in heroes_within(game, hero, power.range):
            healed = _healing(power, friend)
            if healed > 0:
                friend.lead.wounds += healed
                update_counters(game, friend)
                game.log(rule, friend, "regains {a} wounds, and has {b}", healed, friend.wounds)

    def appraise(
        self, game: Game, hero: Unit, power: Power, option: Option, guess: Appraisal
    ) -> None:
        for friend in heroes_within(game, hero, power.range):
            guess.risk -= _healing(power, friend)


def _leap_of(hero: Unit, power: Power) -> Move:
    move = Move(hero, "leap", power.range)
    move.flies = True
    return move


@final
class Leap(Effect):
    """An extra move over anything, even out of melee."""

    def offer(
        self, game: Game, hero: Unit, power: Power, menu: Decision, rule: Rule, tag: Tag
    ) -> None:
        if hero.grounded > 0:
            return
        moves = MoveMenu(game, rule, menu, _leap_of(hero, power))
        for span in [power.range, power.range / 2.0]:
            for ux, uy in COMPASS_8:
                moves.add(tag, hero.lead.x + ux * span, hero.lead.y + uy * span)
        moves.add_aim(tag)

    def use(self, game: Game, hero: Unit, power: Power, option: Option, rule: Rule) -> None:
        foes = foes_of(game, hero)
        game.unlock(hero)
        travel(game, _leap_of(hero, power), option.aim_x, option.aim_y, 0.0, option.reach)
        log_position(game, rule, hero, "lands at")
        for foe in foes:
            consolidate(game, foe)


def _rendable(game: Game, hero: Unit) -> list[tuple[Unit, Model]]:
    """The models that a hero has wounded this turn, and that instant death would kill."""
    found: list[tuple[Unit, Model]] = []
    for enemy in game.enemies(hero):
        for model in enemy.models:
            if model.marks.get(HURT_BY.name, 0) >> hero.id & 1:
                if not has(enemy, model, "eternal-warrior"):
                    found.append((enemy, model))
    return found


@final
class RenderSouls(Effect):
    def offer(
        self, game: Game, hero: Unit, power: Power, menu: Decision, rule: Rule, tag: Tag
    ) -> None:
        if _rendable(game, hero):
            menu.add(rule, tag)

    def use(self, game: Game, hero: Unit, power: Power, option: Option, rule: Rule) -> None:
        wound = Wound(SOUL_RENDER, 0, NO_AP, hero.id, hero.lead.id)
        wound.melee = True
        for enemy, model in _rendable(game, hero):
            harm(game, enemy, model, wound, model.wounds)

    def appraise(
        self, game: Game, hero: Unit, power: Power, option: Option, guess: Appraisal
    ) -> None:
        for _, model in _rendable(game, hero):
            guess.damage += model.wounds


@final
class RendReality(Effect):
    def offer(
        self, game: Game, hero: Unit, power: Power, menu: Decision, rule: Rule, tag: Tag
    ) -> None:
        for enemy in game.enemies(hero):
            if hero.gap(enemy) <= power.range:
                menu.add(rule, tag).against(enemy.id, f"on {enemy.name}")

    def use(self, game: Game, hero: Unit, power: Power, option: Option, rule: Rule) -> None:
        enemy = game.units[option.target]
        doomed = [
            m for m in enemy.models if not characteristic_test(game, enemy, m.profile.strength)
        ]
        game.log(rule, enemy, "{a} of {b} fail a Strength test", len(doomed), len(enemy.models))
        wound = Wound(REND, 0, NO_AP, hero.id, hero.lead.id)
        for model in doomed:
            harm(game, enemy, model, wound, model.wounds)
        if doomed:
            summon(game, hero, len(doomed))

    def appraise(
        self, game: Game, hero: Unit, power: Power, option: Option, guess: Appraisal
    ) -> None:
        enemy = game.units[option.target]
        deaths = damage = 0.0
        for model in enemy.models:
            fails = 1.0 - min(5, model.profile.strength) / 6.0
            deaths += fails
            damage += fails * model.wounds
        weigh(guess, enemy, damage)
        guess.risk = -deaths * catalogue_of(game).demon.wounds


EFFECTS: Final[dict[str, Effect]] = {
    "shot": Shot(),
    "burst": Burst(),
    "boost": Boosting(),
    "heal": Heal(),
    "leap": Leap(),
    "soul-render": RenderSouls(),
    "reality-rend": RendReality(),
}
