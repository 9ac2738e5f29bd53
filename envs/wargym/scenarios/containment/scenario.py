"""Containment: its seats, its armies and its list of rules."""

from typing import Any, Final

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from wargym.core.decisions import Option
from wargym.core.declarations import Column, Seat
from wargym.core.game import Game
from wargym.core.geometry import Shape, disc
from wargym.core.profiles import Profile
from wargym.core.rule import Rule
from wargym.core.scenario import Scenario
from wargym.core.settings import BASE, Number
from wargym.core.terrain import outward
from wargym.core.units import Unit
from wargym.data.armies.army import Army, Fault
from wargym.rules.catalogue import base_rules
from wargym.rules.deep_strike import DeepStrike, DeepStrikeMishap
from wargym.rules.entering import Outflank
from wargym.rules.landscape import (
    COUNTRYSIDE,
    TERRAIN_SHARE,
    FixedMap,
    TerrainDensity,
    bare_table,
    scatter_terrain,
)
from wargym.rules.missions.endings import GameLength, KillPoints, WipeOut
from wargym.rules.missions.forming import AttachCharacters, CombatSquads, StartAboard
from wargym.rules.missions.muster import ForceOrganisation, army_of, army_setting, muster
from wargym.rules.missions.pitched_battle import Deployment, PitchedBattle, SeizeInitiative
from wargym.rules.missions.reserves import Reserves
from wargym.rules.missions.vanguard import Infiltrate, Scout
from wargym.rules.missions.vocabulary.filters import locate
from wargym.scenarios.containment.holding import (
    IS_FREE,
    FreedActs,
    FreedByAssault,
    FreedByFlight,
    FreedByKill,
    FreedForGood,
    Held,
    is_held,
)
from wargym.scenarios.containment.placing import Deploy, PlaceCaptive, PlaceGuard
from wargym.scenarios.containment.roles import (
    BLUE,
    RED,
    PickCaptive,
    PickGuard,
    Roles,
    attacker,
    the_captive,
    the_guard,
)
from wargym.scenarios.containment.victory import (
    BonusPerTurn,
    HeldBonus,
    RescuedBonus,
    SilencedBonus,
    Victory,
)


def check_fighters(army: Army, settings: dict[str, Any]) -> list[Fault]:
    if any(unit.profiles[0].ws > 0 for unit in army.units):
        return []
    return [Fault(PickCaptive.id, "", "It needs a unit with a Weapon Skill, to hold or be held.")]


RED_ARMY: Final = army_setting("red_army", "dark-eldar-750", "Red's army.", [check_fighters])
BLUE_ARMY: Final = army_setting("blue_army", "space-marines-750", "Blue's army.", [check_fighters])
WIDTH: Final = Number("table_width", 72, 36, 120, "The table's long edge.", BASE)
DEPTH: Final = Number("table_depth", 48, 30, 120, "The table's short edge.", BASE)
SCREEN_DEPTH: Final = 9.0


def _is_before_guard(game: Game, x: float, y: float) -> bool:
    middle = the_captive(game).lead
    if abs(middle.x - x) > 7.0:
        return False
    guard = the_guard(game)
    ahead = (middle.y - y) * outward(guard.edge)[1]
    return guard.on_table and 3.0 <= ahead <= 3.0 + SCREEN_DEPTH


@mypyc_attr(allow_interpreted_subclasses=True)
class Containment(Scenario):
    name = "containment"
    title = "Containment"
    summary = "A pitched battle for kill points, in which one army holds a unit of the other's."
    settings = (RED_ARMY, BLUE_ARMY, WIDTH, DEPTH)
    traits = ("attacker", "captive", "guard", "vehicle", "independent", "troops")
    columns = (
        Column("at_guard", "attacking the guard of the held captive", "leaving the guard alone"),
        Column("at_captive", "attacking the captive", "leaving the captive alone"),
        Column("before_guard", "standing in front of the guard", "keeping away from the guard"),
        Column("from_own_edge", "pushing up the table", "keeping to one's own edge"),
    )

    def rules(self) -> list[type[Rule]]:
        own: list[type[Rule]] = [
            ForceOrganisation, TerrainDensity, FixedMap,
            Roles, PickCaptive, PickGuard, PitchedBattle, PlaceCaptive, PlaceGuard, Deploy,
            CombatSquads, AttachCharacters, StartAboard, Deployment, Reserves, Infiltrate,
            Scout, SeizeInitiative, Outflank, DeepStrike, DeepStrikeMishap,
            Held, FreedByFlight, FreedByAssault, FreedByKill, FreedActs, FreedForGood,
            KillPoints, HeldBonus, SilencedBonus, RescuedBonus, BonusPerTurn,
            WipeOut, GameLength, Victory,
        ]  # fmt: skip
        return base_rules() + own

    def seats(self, settings: dict[str, Any]) -> list[Seat]:
        return [Seat("red", 0, RED), Seat("blue", 0, BLUE)]

    def prepare(self, settings: dict[str, Any]) -> Any:
        return [army_of(RED_ARMY, settings), army_of(BLUE_ARMY, settings)]

    def profiles(self, prepared: Any) -> list[Profile] | None:
        armies: list[Army] = prepared
        return armies[RED].profiles + armies[BLUE].profiles

    def muster(self, game: Game) -> None:
        game.table = bare_table(game, WIDTH.of(game), DEPTH.of(game))
        scatter_terrain(game, TERRAIN_SHARE.of(game), COUNTRYSIDE, [], True)
        armies: list[Army] = game.rules.prepared
        muster(game, armies[RED], RED, RED, "Red ")
        muster(game, armies[BLUE], BLUE, BLUE, "Blue ")

    def objective(self, game: Game, unit: Unit) -> Shape | None:
        """The captive: for both sides while it is held, and then for the Attacker."""
        if is_held(game) or (game.count(IS_FREE) and unit.team == attacker(game)):
            x, y = locate(game, the_captive(game)).centre()
            screens = is_held(game) and unit.team == attacker(game)
            return disc(x, y, SCREEN_DEPTH if screens else 3.0)
        return None

    def fill_columns(
        self, game: Game, unit: Unit, option: Option, x: float, y: float, row: vec[float], at: int
    ) -> None:
        held = is_held(game)
        if option.target >= 0:
            row[at] = float(held and option.target == the_guard(game).id)
            row[at + 1] = float(option.target == locate(game, the_captive(game)).id)
        if held:
            row[at + 2] = float(_is_before_guard(game, x, y))
        if unit.edge >= 0:
            row[at + 3] = game.table.distance_to(unit.edge, x, y) / game.table.depth
