"""Quarters, deployment, tokens, spawn points and the first turn."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision, Option, Step
from wargym.core.declarations import BEHAVIOUR, MOVING, Kind, Tag
from wargym.core.dice import NEUTRAL
from wargym.core.game import Game
from wargym.core.geometry import FAR, disc
from wargym.core.rule import Rule
from wargym.core.settings import WRITTEN, Number, Whole
from wargym.core.spatial.routing import Router
from wargym.core.units import NO_SEAT, NOBODY, Unit
from wargym.rules.aiming import aimed_at
from wargym.rules.missions.muster import waiting
from wargym.rules.movement.travel import log_position, spelt_place
from wargym.rules.placing import Region, any_spot, free_spot, set_down, survey_table, whole_table
from wargym.scenarios.seating import roll_for_seating, seat_names, seating
from wargym.scenarios.zombies.battlefield import CENTRE, ZONE_NAMES, add_zone, quarter
from wargym.scenarios.zombies.forces import HeroForce, roster_of
from wargym.scenarios.zombies.horde.climbing import add_high_walls
from wargym.scenarios.zombies.horde.movement import zombie_router
from wargym.scenarios.zombies.horde.neighbours import disband
from wargym.scenarios.zombies.horde.tokens import SPAWN_POINT, turn_away
from wargym.scenarios.zombies.rolls import dice_setting, roll_dice
from wargym.scenarios.zombies.sides import HORDE, SURVIVORS, horde_seat

CENTRE_GAP: Final = Number("centre_gap", 9, 0, 120, "Nobody deploys within this of the centre.")
TOKEN_GAP: Final = Number("token_gap", 10, 0, 120, "The least gap from a token to a player model.")
TOKEN_DICE: Final = dice_setting("token_dice", "2d6", "The number of tokens.")
HOME_SPAWNS: Final = Whole("home_spawn_points", 2, 0, 10, "Spawn points in the zombies' quarter.")
SIDE_SPAWNS: Final = Whole("side_spawn_points", 1, 0, 10, "Spawn points in each empty quarter.")

PICK_QUARTER: Final = Kind("quarter", "picking a table quarter")
DEPLOY: Final = Kind("deploy", "deploying")
PLACE_TOKEN: Final = Kind("place-token", "placing a token")
PLACE_SPAWN: Final = Kind("place-spawn", "placing a spawn point")
TAKE_QUARTER: Final = Tag("quarter", "take the quarter round")
DEPLOY_AT: Final = Tag("deploy", "deploy at", MOVING)
PLACE_AT: Final = Tag("place", "place it at", MOVING)

HOME: Final = "zb.home"  # remembers the players' quarter
RANDOM_TRIES: Final = 30
GRID: Final = [-0.85, -0.3, 0.3, 0.85]  # shares of a quarter's half-width
POINTS: Final = [(0.0, 0.0)] + [(along, across) for along in GRID for across in GRID]
SEARCH: Final = 5.0


def home_quarter(game: Game) -> int:
    index: int = game.recall(HOME, 0)
    return index


def horde_quarter(game: Game) -> int:
    return (home_quarter(game) + 2) % 4


def deployment_ground(game: Game, index: int) -> Region:
    centre = game.table.zones[CENTRE].shape
    return Region(quarter(game.table, index)).avoiding(
        disc(centre.x, centre.y, 0.0), CENTRE_GAP.of(game)
    )


def offer_spots(
    game: Game, rule: Rule, decision: Decision, tag: Tag, router: Router, region: Region
) -> None:
    """Offer the free spots nearest to a grid across a quarter, and to its middle."""
    shape = region.shape
    for along, across in POINTS:
        x, y = shape.world(along * shape.half_width, across * shape.half_depth)
        found, x, y = free_spot(router, region, x, y, SEARCH)
        if found:
            decision.add(rule, tag).at(x, y)
    for x, y in aimed_at(game, region, router.radius):
        if router.is_free(x, y):
            decision.add(rule, tag).at(x, y)


def random_spot(game: Game, router: Router, region: Region) -> tuple[bool, float, float]:
    shape = region.shape
    for _ in range(RANDOM_TRIES):
        x, y = shape.world(
            (2.0 * game.dice.fraction(NEUTRAL) - 1.0) * shape.half_width,
            (2.0 * game.dice.fraction(NEUTRAL) - 1.0) * shape.half_depth,
        )
        if region.admits(x, y, router.radius) and router.is_free(x, y):
            return True, x, y
    return any_spot(router, region, shape.x, shape.y)


@mypyc_attr(allow_interpreted_subclasses=True)
class Quarters(Rule):
    id = "zb.setup.quarters"
    origin = WRITTEN
    text = (
        "The players and the zombies roll a D6 each. The higher picks a table quarter, and the "
        "other takes the opposite one. Nobody deploys within 9 of the centre."
    )
    ruling = "Whoever won the players' roll-off picks for them. A bound horde picks at random."
    settings = (CENTRE_GAP,)
    kinds = (PICK_QUARTER,)
    tags = (TAKE_QUARTER,)
    after = (HeroForce,)

    def set_up(self, game: Game) -> None:
        game.then(self, "roll")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        team = game.dice.roll_off()
        name = "players" if team == SURVIVORS else "zombies"
        game.note(self, NOBODY, "The {name} pick their quarter", name=name)
        seat = seating(game, SURVIVORS)[0] if team == SURVIVORS else horde_seat(game)
        game.ask(PICK_QUARTER, NOBODY, team, seat=seat)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        for index in range(4):
            shape = quarter(game.table, index)
            decision.add(self, TAKE_QUARTER).at(shape.x, shape.y).value = index
        if decision.value == HORDE:
            decision.add(self, BEHAVIOUR, "take a quarter at random")

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        index = option.value if option.has_place else game.dice.below(NEUTRAL, 4)
        home = index if decision.value == SURVIVORS else (index + 2) % 4
        game.remember(HOME, home)
        game.log(self, NOBODY, "The players have the {name} quarter", name=ZONE_NAMES[home])


@mypyc_attr(allow_interpreted_subclasses=True)
class DeploymentOrder(Rule):
    id = "zb.setup.order"
    origin = WRITTEN
    text = "The players deploy before the zombies, in the order of a roll-off."
    ruling = (
        "They pick their forces in that order too, and keep it in every phase that they share. A "
        "model with no room far enough from the centre takes any room in its quarter."
    )
    simplified = "Each model picks from a grid of spots."
    kinds = (DEPLOY,)
    tags = (DEPLOY_AT,)
    after = (Quarters,)

    def set_up(self, game: Game) -> None:
        roll_for_seating(game, SURVIVORS, NEUTRAL)
        names = seat_names(game, seating(game, SURVIVORS))
        game.note(self, NOBODY, "The players' order: {name}", name=names)
        game.then(self, "deploy")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        for marine in waiting(game, SURVIVORS):
            game.ask(DEPLOY, marine)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        router = survey_table(game, unit)
        home = home_quarter(game)
        for region in [
            deployment_ground(game, home),
            Region(quarter(game.table, home)),
            whole_table(game.table),
        ]:
            if not decision.options:
                offer_spots(game, self, decision, DEPLOY_AT, router, region)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        set_down(game, unit, [(option.x, option.y)])
        log_position(game, self, unit, "deploys at")


@mypyc_attr(allow_interpreted_subclasses=True)
class PlaceTokens(Rule):
    id = "zb.setup.tokens"
    origin = WRITTEN
    text = (
        "The zombies place 2D6 tokens, none within 10 of a player model: half in their own "
        "quarter, and the rest in the two empty ones."
    )
    ruling = (
        "The empty quarters get equal shares, and odd tokens go in the zombies' own. A bound "
        "horde places them at random. A token with no legal spot is lost."
    )
    settings = (TOKEN_DICE, TOKEN_GAP)
    kinds = (PLACE_TOKEN,)
    tags = (PLACE_AT,)
    after = (DeploymentOrder,)

    def set_up(self, game: Game) -> None:
        game.then(self, "roll")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        count = roll_dice(game, TOKEN_DICE, NEUTRAL)
        game.note(self, NOBODY, "There are {a} tokens", count)
        for number, index in enumerate(_shares(game, count - 2 * (count // 4), count // 4)):
            profiles = [roster_of(game).token]
            token = game.add_unit(f"Token {number + 1}", HORDE, horde_seat(game), profiles)
            game.ask(PLACE_TOKEN, token, index)

    def _ground(self, game: Game, index: int) -> Region:
        region = deployment_ground(game, index)
        for unit in game.force(SURVIVORS):
            region.avoiding(disc(unit.lead.x, unit.lead.y, unit.lead.radius), TOKEN_GAP.of(game))
        return region

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        decision.add(self, BEHAVIOUR, "place it at random")
        if decision.seat_index != NO_SEAT:
            region = self._ground(game, decision.value)
            offer_spots(game, self, decision, PLACE_AT, _token_router(game, unit), region)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        found, x, y = True, option.x, option.y
        if not option.has_place:
            region = self._ground(game, decision.value)
            found, x, y = random_spot(game, _token_router(game, unit), region)
        if found:
            set_down(game, unit, [(x, y)])
            log_position(game, self, unit, "is placed at")
        else:
            disband(game, unit)
            turn_away(game, 1, "token")


def _token_router(game: Game, token: Unit) -> Router:
    router = survey_table(game, token)
    add_high_walls(game, router, token.lead.profile, 0.0, 0.0, FAR)
    return router


def _shares(game: Game, own: int, each_side: int) -> list[int]:
    """A quarter for each thing to be placed."""
    index = horde_quarter(game)
    return [index] * own + [(index + 1) % 4] * each_side + [(index + 3) % 4] * each_side


@mypyc_attr(allow_interpreted_subclasses=True)
class PlaceSpawnPoints(Rule):
    id = "zb.setup.spawn-points"
    origin = WRITTEN
    text = "The zombies place two spawn points in their own quarter, and one in each empty one."
    ruling = "They keep 9 from the centre too. A bound horde places them at random."
    settings = (HOME_SPAWNS, SIDE_SPAWNS)
    kinds = (PLACE_SPAWN,)
    tags = (PLACE_AT,)
    after = (PlaceTokens,)

    def set_up(self, game: Game) -> None:
        game.then(self, "place")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        for index in _shares(game, HOME_SPAWNS.of(game), SIDE_SPAWNS.of(game)):
            game.ask(PLACE_SPAWN, NOBODY, index, seat=horde_seat(game))

    def _router(self, game: Game) -> Router:
        return zombie_router(game, roster_of(game).zombie, 0.0, 0.0, 0.0, FAR, 1.0)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        decision.add(self, BEHAVIOUR, "place it at random")
        if decision.seat_index != NO_SEAT:
            region = deployment_ground(game, decision.value)
            offer_spots(game, self, decision, PLACE_AT, self._router(game), region)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        found, x, y = True, option.x, option.y
        if not option.has_place:
            region = deployment_ground(game, decision.value)
            found, x, y = random_spot(game, self._router(game), region)
        if found:
            add_zone(game, SPAWN_POINT, disc(x, y, 0.75))
            game.note(
                self, NOBODY, "A spawn point is placed at {name}", name=spelt_place(game, x, y)
            )
        else:
            turn_away(game, 1, "spawn point")


@mypyc_attr(allow_interpreted_subclasses=True)
class StealTurn(Rule):
    id = "zb.setup.steal-turn"
    origin = WRITTEN
    text = "The zombies take the first turn if their D6 beats the first player's."
    after = (PlaceSpawnPoints,)

    def set_up(self, game: Game) -> None:
        game.then(self, "roll")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        player = game.dice.d6(NEUTRAL)
        if game.dice.d6(NEUTRAL) > player:
            game.first = HORDE
            game.note(self, NOBODY, "The zombies steal the first turn")
        else:
            game.first = SURVIVORS
            game.log(self, NOBODY, "The players go first")
