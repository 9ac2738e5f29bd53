"""What a cleared wave gives: score, experience, levels and items."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import TURN, Counter, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.profiles import Profile, Weapon
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Number, Switch, Whole
from wargym.core.units import NOBODY, Unit
from wargym.rules.described import DescribedRule
from wargym.scenarios.last_stand.catalogue import HOUSE_ITEMS, Item
from wargym.scenarios.last_stand.content.entries import built_in_names
from wargym.scenarios.last_stand.heroes.common import award_score
from wargym.scenarios.last_stand.heroes.demons import expire_demons
from wargym.scenarios.last_stand.heroes.estimates import appraise_gain
from wargym.scenarios.last_stand.heroes.sheets import (
    all_sheets,
    catalogue_of,
    sheet_of,
    tag_in,
    tags_for,
    update_sheet,
)
from wargym.scenarios.last_stand.heroes.wording import item_lines
from wargym.scenarios.last_stand.horde.waves import OF_WAVE, WAVE, WAVE_ID, NextWave, horde_left
from wargym.scenarios.last_stand.sides import HEROES, HORDE, roll_off, standing_heroes

EXPERIENCE_SCALE: Final = Number("wave_experience", 1, 0, 100, "Multiplies each wave's experience.")
EXTRA_ITEMS: Final = Whole("extra_items", 0, 0, 20, "More items that every wave drops.", HOUSE)
LEVEL_COST: Final = Whole(
    "level_cost", 150, 1, 10_000, "The experience that each level takes.", HOUSE
)
WITH_HOUSE_ITEMS: Final = Switch(
    "house_items", True, "Whether items 7 to 20 can drop, or are re-rolled.", HOUSE
)
CLEARED: Final = Counter("waves_cleared", "waves cleared", 6.0)
UNPAID: Final = "unpaid waves"
NO_WAVES: Final[list[int]] = []

LEVEL_UP: Final = Kind("level", "gaining a level")
CLAIM: Final = Kind("claim", "an item has dropped", "leave it")
UPGRADE_TAGS: Final = tags_for("upgrade", "take", built_in_names("upgrades"))
CLAIM_IT: Final = Tag("claim", "claim the item:")
CLAIMING: Final = Mark("claiming", TURN)
A_POWER: Final = 0.5  # a guess at what a power or an aura is worth, in wounds a turn


@mypyc_attr(allow_interpreted_subclasses=True)
class Reward(Rule):
    id = "ls.wave.reward"
    origin = WRITTEN
    text = (
        "Once a wave is gone, its experience and items are handed out as the heroes finish their "
        "turn, and work at once."
    )
    ruling = "Each standing hero gets the full experience."
    settings = (EXPERIENCE_SCALE, EXTRA_ITEMS)
    counters = (CLEARED,)
    requires = (NextWave,)

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if unit.team != HORDE:
            return
        alive = {other.marks.get(OF_WAVE.name, 0) for other in horde_left(game)}
        if game.count(WAVE) - len(alive) > game.count(CLEARED):
            game.add_count(CLEARED)
            award_score(game, "waves")
            game.remember(UNPAID, [*game.recall(UNPAID, NO_WAVES), unit.marks[WAVE_ID.name] - 1])
            game.log(self, NOBODY, "Wave {a} is cleared", unit.marks[OF_WAVE.name])
            expire_demons(game)

    def turn_ended(self, game: Game) -> None:
        unpaid: list[int] = game.recall(UNPAID, NO_WAVES)
        if game.active != HEROES or not unpaid:
            return
        game.remember(UNPAID, NO_WAVES)
        for id in unpaid:
            wave = catalogue_of(game).waves[id]
            experience = round(wave.experience * EXPERIENCE_SCALE.of(game))
            for hero in standing_heroes(game):
                sheet = sheet_of(game, hero).copy()
                sheet.experience += experience
                update_sheet(game, hero, sheet)
                game.note(
                    self, hero, "gains {a} experience, and has {b}", experience, sheet.experience
                )
                game.ask(LEVEL_UP, hero)
            for _ in range(wave.items + EXTRA_ITEMS.of(game)):
                drop_item(game)


@mypyc_attr(allow_interpreted_subclasses=True)
class Levels(Rule):
    id = "ls.hero.level"
    origin = HOUSE
    text = (
        "Every 150 experience is a level, for which a hero takes one of its upgrades. Each "
        "upgrade can be taken only so many times."
    )
    settings = (LEVEL_COST,)
    kinds = (LEVEL_UP,)
    tags = tuple(UPGRADE_TAGS.values())

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        sheet = sheet_of(game, unit)
        if sheet.experience // LEVEL_COST.of(game) > len(sheet.upgrades):
            for upgrade in catalogue_of(game).heroes[sheet.hero].upgrades:
                if sheet.upgrades.count(upgrade.id) < upgrade.most:
                    tag = tag_in(UPGRADE_TAGS, upgrade.key)
                    decision.add(self, tag, f"take {upgrade.text}").value = upgrade.id

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        sheet = sheet_of(game, unit).copy()
        sheet.upgrades.append(option.value)
        update_sheet(game, unit, sheet)
        text = catalogue_of(game).upgrades[option.value].text
        game.note(self, unit, "gains level {a}: {name}", len(sheet.upgrades), name=text)
        game.ask(LEVEL_UP, unit)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        appraise_gain(unit.lead.profile, catalogue_of(game).upgrades[option.value].gives, guess)


def eligible_heroes(game: Game, item: Item) -> list[Unit]:
    if item.is_house and not WITH_HOUSE_ITEMS.of(game):
        return []
    catalogue = catalogue_of(game)
    party = all_sheets(game)
    return [h for h in standing_heroes(game) if catalogue.may_take(sheet_of(game, h), item, party)]


def give_item(game: Game, hero: Unit, item: Item) -> None:
    sheet = sheet_of(game, hero).copy()
    sheet.items.append(item.id)
    update_sheet(game, hero, sheet)
    game.note(game.rule(Drop), hero, "takes {name}", name=item.name)
    if item.rule == HOUSE_ITEMS and not item.powers and item.aura is None:
        game.note_rule(item.rule)


@mypyc_attr(allow_interpreted_subclasses=True)
class Drop(DescribedRule):
    id = "ls.item.drop"
    origin = WRITTEN
    text = (
        "A D20 picks each item, and is re-rolled while no hero can take the result. A hero holds "
        "an item only once, and only a generic item can be held by several."
    )
    ruling = (
        "If nothing fits there is no drop. Each standing hero who can take the item may claim "
        "it, and claimants roll off."
    )
    settings = (WITH_HOUSE_ITEMS,)
    kinds = (CLAIM,)
    tags = (CLAIM_IT,)
    marks = (CLAIMING,)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        items = catalogue_of(game).items
        if step.name == "award":
            self._award(game, items[step.value])
        elif not any(len(eligible_heroes(game, item)) > 0 for item in items):
            game.note(self, NOBODY, "No hero can take any item, so none drops")
        else:
            item = items[game.dice.roll(HEROES, len(items)) - 1]
            while not eligible_heroes(game, item):
                item = items[game.dice.roll(HEROES, len(items)) - 1]
            game.log(self, NOBODY, "{name} drops", name=item.name)
            for hero in eligible_heroes(game, item):
                game.ask(CLAIM, hero, item.id)
            game.then(self, "award", NOBODY, item.id)

    def _award(self, game: Game, item: Item) -> None:
        claimants = {hero.seat: hero for hero in standing_heroes(game) if hero.has(CLAIMING.name)}
        for hero in claimants.values():
            game.mark(hero, CLAIMING, 0)
        if claimants:
            give_item(game, claimants[roll_off(game, self, list(claimants), item.name)], item)
        else:
            game.note(self, NOBODY, "Nobody claims {name}", name=item.name)

    def describe(
        self, game: Game, decision: Decision, option: Option
    ) -> list[str | Profile | Weapon]:
        texts = {rule.id: rule.text for rule in game.rules.active}
        return item_lines(catalogue_of(game).items[decision.value], texts)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        decision.add(self, CLAIM_IT).subject = catalogue_of(game).items[decision.value].name

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        game.mark(unit, CLAIMING)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        item = catalogue_of(game).items[decision.value]
        appraise_gain(unit.lead.profile, item.gives, guess)
        guess.damage += A_POWER * (2 * len(item.powers) + int(item.aura is not None))


def drop_item(game: Game) -> None:
    game.then(game.rule(Drop), "roll")
