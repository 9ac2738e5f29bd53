"""The table, the choice of heroes, and their deployment."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import MOVING, Kind, Tag
from wargym.core.errors import plain_name
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, Shape, disc
from wargym.core.profiles import Profile, Weapon
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Custom, Number
from wargym.core.terrain import EAST, NO_SAVE, NORTH, WEST, Table, Zone
from wargym.core.units import NOBODY, Unit
from wargym.rules.aiming import aimed_at
from wargym.rules.described import DescribedRule
from wargym.rules.landscape import BLOCKHOUSE, CRATER, LOW_WALL, RUINS, WOOD, scatter_terrain
from wargym.rules.movement.travel import log_position
from wargym.rules.placing import (
    Region,
    any_spot,
    free_spot,
    set_down,
    stretch,
    survey_table,
    whole_table,
)
from wargym.scenarios.last_stand.catalogue import Sheet
from wargym.scenarios.last_stand.content.campaign import read_campaign
from wargym.scenarios.last_stand.content.entries import built_in_names
from wargym.scenarios.last_stand.heroes.estimates import damage_per_turn, turns_survived
from wargym.scenarios.last_stand.heroes.sheets import (
    ITEMS,
    LEVEL,
    SHEETS,
    SP,
    WOUNDS,
    catalogue_of,
    profile_from,
    sp_pool,
    tag_in,
    tags_for,
    update_counters,
)
from wargym.scenarios.last_stand.sides import HEROES, PLAYERS, roll_off
from wargym.scenarios.seating import seating

TABLE_SIZE: Final = Number("table_size", 24, 18, 72, "The side of the square table.")
SOME_TERRAIN: Final = Number(
    "terrain_share", 0.25, 0.01, 0.6, "The share of the table that terrain covers.", HOUSE
)
ZONE_LENGTH: Final = Number("zone_length", 12, 3, 72, "The length of each enemy entry zone.")
DEPLOY_RANGE: Final = Number("deploy_range", 6, 2, 72, "How far from the centre heroes deploy.")
GROUNDS: Final = [RUINS, RUINS, RUINS, WOOD, WOOD, CRATER, CRATER, LOW_WALL, BLOCKHOUSE]
ZONE_EDGES: Final = [NORTH, WEST, EAST]
ZONE_DEPTH: Final = 0.3  # only so that a picture shows it

PICK: Final = Kind("hero", "choosing a hero")
DEPLOY: Final = Kind("deploy", "deploying")
PICK_TAGS: Final = tags_for("hero", "play the", built_in_names("heroes"))
IN_OPEN: Final = Tag("deploy.open", "deploy in the open at", MOVING)
IN_COVER: Final = Tag("deploy.cover", "deploy in cover at", MOVING)
UNPICKED: Final = -1


def read_names(value: object) -> object:
    """A list of names, or one text with commas between them."""
    words = value if isinstance(value, list) else str(value).split(",")
    names = [plain_name(str(word)) for word in words if str(word).strip()]
    return [] if names in (["choose"], ["none"]) else names


NAMED_HEROES: Final = Custom(
    "heroes",
    [],
    read_names,
    "choose, or heroes' names with commas between",
    "The heroes of the first seats. Any other seat chooses its own.",
)
CAMPAIGN: Final = Custom(
    "campaign",
    {},
    read_campaign,
    "the path of a saved campaign",
    "Its heroes start with their levels and items, and take the first seats unless heroes is set.",
    WRITTEN,
)


def zone_span(game: Game, zone: int) -> tuple[float, float]:
    """Where a zone starts and ends along its edge."""
    size = game.table.width
    span = min(size, ZONE_LENGTH.of(game))
    return ((size - span) / 2.0, (size + span) / 2.0) if zone == 0 else (size - span, size)


def zone_ground(game: Game, zone: int, depth: float) -> Shape:
    """The ground in front of a zone."""
    start, end = zone_span(game, zone)
    return stretch(game.table, ZONE_EDGES[zone], start, end, depth).shape


def lay_table(game: Game) -> None:
    size = TABLE_SIZE.of(game)
    game.table = Table(size, size, [], [])
    zones = [Zone(f"zone {zone + 1}", zone_ground(game, zone, ZONE_DEPTH)) for zone in range(3)]
    game.table = game.table.with_zones(zones)
    scatter_terrain(game, SOME_TERRAIN.of(game), GROUNDS, [], False)
    if not game.table.pieces:  # the author asks for some terrain
        game.table = game.table.adding(CRATER, disc(size / 2.0, size / 2.0, 1.5))


@mypyc_attr(allow_interpreted_subclasses=True)
class Zones(Rule):
    id = "ls.deploy.zones"
    origin = WRITTEN
    standing = True
    text = (
        "Enemies enter by three stretches of edge, each 12 long: the middle of the north edge, "
        "and the southern halves of the west and east edges."
    )
    settings = (TABLE_SIZE, ZONE_LENGTH)


def muster_heroes(game: Game, picks: list[int]) -> None:
    """Add each seat's hero, in reserve and at full strength."""
    catalogue = catalogue_of(game)
    sheets: list[Sheet] = []
    for seat in seating(game, HEROES):
        pick = picks[seat]
        veterans = [sheet for sheet in catalogue.veterans if sheet.hero == pick]
        sheet = veterans[0] if veterans else Sheet(pick)
        sheets.append(sheet)
        profile = profile_from(game, sheet)
        unit = game.add_unit(profile.name, HEROES, seat, [profile])
        game.set_count(SP, sp_pool(game, sheet), seat)
        game.remember(SHEETS, sheets.copy())
        update_counters(game, unit)
        game.note(game.rule(PickHeroes), unit, "is played by {name}", name=game.seats[seat])
        if veterans:
            text = "returns with {a} levels and {b} items"
            game.note(game.rule(Campaigns), unit, text, len(sheet.upgrades), len(sheet.items))


@mypyc_attr(allow_interpreted_subclasses=True)
class PickHeroes(DescribedRule):
    id = "ls.heroes"
    origin = WRITTEN
    text = (
        "Each player picks a different hero, and players who want the same one roll off. Heroes "
        "start with all their wounds, SP and item uses."
    )
    settings = (PLAYERS, NAMED_HEROES)
    counters = (SP, WOUNDS, LEVEL, ITEMS)
    kinds = (PICK,)
    tags = tuple(PICK_TAGS.values())

    def set_up(self, game: Game) -> None:
        named = catalogue_of(game).named_heroes
        picks = named + [UNPICKED] * (PLAYERS.of(game) - len(named))
        game.then(self, "ask", NOBODY, 0, (picks, picks))

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        """Ask the next seat what it wants. Once all have said, settle who gets what."""
        picks: list[int] = step.data[0]
        wants: list[int] = step.data[1]
        seats = seating(game, HEROES)
        for seat in seats:
            if wants[seat] == UNPICKED:
                game.ask(PICK, NOBODY, 0, step.data, seat)
                return
        picks = picks.copy()
        for hero in sorted(set(wants)):
            rivals = [seat for seat in seats if wants[seat] == hero]
            picks[roll_off(game, self, rivals, catalogue_of(game).heroes[hero].profile.name)] = hero
        if UNPICKED in picks:
            game.then(self, "ask", NOBODY, 0, (picks, picks))
        else:
            muster_heroes(game, picks)

    def describe(
        self, game: Game, decision: Decision, option: Option
    ) -> list[str | Profile | Weapon]:
        hero = catalogue_of(game).heroes[option.value]
        moves = ", ".join([move.name for move in hero.moves])
        return [hero.profile, f"{hero.sp} SP, and {hero.recovery} more a turn, for: {moves}."]

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        picks: list[int] = decision.data[0]
        for id, hero in enumerate(catalogue_of(game).heroes):
            if id not in picks:
                decision.add(
                    self, tag_in(PICK_TAGS, hero.key), f"play the {hero.profile.name}"
                ).value = id

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        wants: list[int] = decision.data[1].copy()
        wants[decision.seat_index] = option.value
        game.then(self, "ask", NOBODY, 0, (decision.data[0], wants))

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        hero = catalogue_of(game).heroes[option.value].profile
        guess.damage = damage_per_turn(hero)
        guess.risk = 10.0 / turns_survived(hero)


@mypyc_attr(allow_interpreted_subclasses=True)
class Campaigns(Rule):
    id = "ls.campaign"
    origin = WRITTEN
    text = "A new game may start with the heroes as the last one left them."
    ruling = "They keep experience, levels and items. Wounds, SP and item uses refill."
    settings = (CAMPAIGN,)


@mypyc_attr(allow_interpreted_subclasses=True)
class DeployHeroes(Rule):
    id = "ls.deploy.heroes"
    origin = WRITTEN
    text = "The heroes deploy within 6 of the centre."
    simplified = "A hero picks from the centre, two rings round it, and the cover in range."
    settings = (DEPLOY_RANGE,)
    kinds = (DEPLOY,)
    tags = (IN_OPEN, IN_COVER)
    after = (PickHeroes,)

    def set_up(self, game: Game) -> None:
        game.then(self, "deploy")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        for hero in game.units:
            game.ask(DEPLOY, hero)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        table = game.table
        middle = table.width / 2.0
        reach = DEPLOY_RANGE.of(game)
        region = Region(disc(middle, middle, reach + unit.lead.radius))
        router = survey_table(game, unit)
        points = [(middle, middle)] + [(piece.shape.x, piece.shape.y) for piece in table.areas]
        for span in [min(reach, middle) * 0.45, min(reach, middle) * 0.9]:
            points += [(middle + ux * span, middle + uy * span) for ux, uy in COMPASS_8]
        for near_x, near_y in points + aimed_at(game, region, router.radius):
            found, x, y = free_spot(router, region, near_x, near_y, 1.7)
            if found:
                decision.add(self, IN_COVER if table.area_cover(x, y) < NO_SAVE else IN_OPEN).at(
                    x, y
                )
        if not decision.options:
            _, x, y = any_spot(router, whole_table(table), middle, middle)
            decision.add(self, IN_OPEN).at(x, y)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        set_down(game, unit, [(option.x, option.y)])
        game.note(self)
        log_position(game, self, unit, "deploys at")
