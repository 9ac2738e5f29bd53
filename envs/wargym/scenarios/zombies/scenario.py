"""Zombies: its seats, its list of rules, and what it tells policies."""

from typing import Any

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.decisions import Option
from wargym.core.declarations import Column, Seat
from wargym.core.game import Game
from wargym.core.geometry import FAR, Shape, length
from wargym.core.rule import Rule
from wargym.core.scenario import Scenario
from wargym.core.terrain import Table
from wargym.core.units import Unit
from wargym.rules.assault.melee import BonusAttacks, MeleeToHit, PowerFist, PowerWeapon
from wargym.rules.landscape import TerrainDensity
from wargym.rules.movement.phase import ImpassableTerrain
from wargym.rules.movement.space import in_order
from wargym.rules.shooting.gun_types import AssaultGun, Heavy, Pistol, RapidFire
from wargym.rules.turns import DiceBasics, TurnCap
from wargym.rules.units.psykers import Perils, PsychicTest
from wargym.rules.units.special_rules import Relentless
from wargym.rules.units.types import Infantry
from wargym.rules.wounds.attacks import ToWound
from wargym.rules.wounds.casualties import InstantDeath
from wargym.rules.wounds.saves import ArmourPiercing, ArmourSave, InvulnerableSave
from wargym.scenarios.zombies.battlefield import (
    CENTRE,
    OBJECTIVES,
    TABLE_SIZE,
    Landscape,
    Objectives,
    zones_named,
)
from wargym.scenarios.zombies.forces import HeroForce, Roster, SpecialGun, SquadForce
from wargym.scenarios.zombies.horde.climbing import NoClimbing, ZombiesClimb
from wargym.scenarios.zombies.horde.speed import GoreFrenzy, Rush, TokensMove, ZombieProfile
from wargym.scenarios.zombies.horde.tokens import EarlySpawn, Limit, Reveal, Spawn
from wargym.scenarios.zombies.marines import GetsUp, SecondWind, StaysDown, Unsteady
from wargym.scenarios.zombies.melee.combat import (
    Blows,
    CloseCombat,
    Consolidating,
    Mobbing,
    PilingIn,
    PooledAttacks,
    WallOfFlesh,
)
from wargym.scenarios.zombies.melee.stratagems import GloriousCombat, HoldTheLine, Honour, Stacking
from wargym.scenarios.zombies.missions.beacons import (
    LIT_QUARTERS,
    BeaconScore,
    Contest,
    MoveOn,
    Plant,
    Relief,
    TooMany,
    next_zone,
)
from wargym.scenarios.zombies.missions.sketched import (
    MARKER,
    Ammunition,
    Besiege,
    Chase,
    Defend,
    Escort,
    exit_zone,
)
from wargym.scenarios.zombies.missions.victory import (
    BeaconGoal,
    Overrun,
    Ranking,
    TallyPoints,
    WipeOut,
)
from wargym.scenarios.zombies.movement.charges import Charging
from wargym.scenarios.zombies.movement.ladders import Ladders
from wargym.scenarios.zombies.movement.mess import Mess, Prone, Wading
from wargym.scenarios.zombies.movement.moves import MoveMoveMove, Moving
from wargym.scenarios.zombies.sequence import Phases, Turns
from wargym.scenarios.zombies.setting_up import (
    DeploymentOrder,
    PlaceSpawnPoints,
    PlaceTokens,
    Quarters,
    StealTurn,
)
from wargym.scenarios.zombies.shooting.blasts import Flame, LargeBlast, SmallBlast
from wargym.scenarios.zombies.shooting.explosions import (
    EXPLOSION_RANGE,
    ChainReaction,
    Explode,
    ForceExplosion,
    Ignite,
)
from wargym.scenarios.zombies.shooting.fire import Burn, CatchFire, SpreadFire
from wargym.scenarios.zombies.shooting.hitting import (
    Cover,
    EngagedFire,
    FastTarget,
    Fog,
    FogHinders,
    IntoCombat,
    Moved,
    Ran,
    Stationary,
)
from wargym.scenarios.zombies.shooting.phase import EngagedOverwatch, Overwatch, Psychic, Shooting
from wargym.scenarios.zombies.shooting.stratagems import (
    ChainKill,
    ChainKillReroll,
    TeamWork,
    TeamWorkClears,
)
from wargym.scenarios.zombies.shooting.volleys import NearestFirst
from wargym.scenarios.zombies.sides import (
    HORDE,
    MISSION,
    PLAYERS,
    SURVIVOR,
    SURVIVORS,
    WHO_LEADS,
    gap_to_shape,
)
from wargym.scenarios.zombies.tally import TallyOfTheSlain


@mypyc_attr(allow_interpreted_subclasses=True)
class Zombies(Scenario):
    name = "zombies"
    title = "Zombies! Mayhem from the Bloody Pit of Horrors"
    summary = "One to four players' Space Marines plant beacons while a horde closes in."
    phases = ("command", "psychic", "movement", "shooting", "assault")
    optional_sides = {"zombies": "horde=free"}
    bonuses = {
        "survivor": "starting_tally hero_wounds squad_wounds chain_kill_shots team_work_shots "
        "team_work_bonus new_zone_bonus"
    }
    penalties = {
        "survivor": "rush_bonus frenzy_bonus wall_of_flesh_bonus stays_down_on zombie_attacks "
        "zombie_strength zombie_toughness run_penalty overwatch_penalty light_cover_penalty "
        "hard_cover_penalty fast_penalty fog_penalty dazed_penalty double_move_cost "
        "chain_kill_cost team_work_cost glorious_combat_cost honour_cost hold_the_line_cost"
    }
    traits = ("hero", "psyker", "planting", "dazed", "vip", "token")
    columns = (
        Column("in_zone", "ending in a zone", "ending outside the zones"),
        Column(
            "unlit_quarter", "near a quarter with no beacon", "far from quarters with no beacon"
        ),
        Column("centre_distance", "ending far from the centre", "ending close to the centre"),
        Column("near_explosive", "within the blast of a drum", "clear of drums"),
    )

    def rules(self) -> list[type[Rule]]:
        # A rule that must follow another says so. Otherwise this settles whose dice come first.
        return [
            Turns, TurnCap, DiceBasics, TerrainDensity, ImpassableTerrain,
            Objectives, Defend, Landscape, TallyOfTheSlain, SquadForce, HeroForce, SpecialGun,
            Quarters, Escort, Chase, DeploymentOrder, PlaceTokens, PlaceSpawnPoints, StealTurn,
            Infantry, Moving, Charging, Ladders, MoveMoveMove, TokensMove, ZombieProfile, Rush,
            GoreFrenzy, Wading, Prone, Besiege, NoClimbing, ZombiesClimb,
            Reveal, Spawn, EarlySpawn, Limit,
            Shooting, Psychic, Relentless, PsychicTest, Perils,
            Pistol, AssaultGun, RapidFire, Heavy,
            Stationary, Moved, IntoCombat, Ran, EngagedFire, Overwatch, EngagedOverwatch,
            Cover, FastTarget, Fog, FogHinders, Unsteady, SmallBlast, LargeBlast, Flame,
            ToWound, NearestFirst, InstantDeath, ArmourSave, ArmourPiercing, InvulnerableSave,
            CatchFire, SpreadFire, Ignite, Burn, Explode, ChainReaction, ForceExplosion, Ammunition,
            CloseCombat, BonusAttacks, Blows, MeleeToHit, PowerWeapon, PowerFist,
            PooledAttacks, Mobbing, WallOfFlesh, Stacking, GloriousCombat, Honour, HoldTheLine,
            TeamWorkClears, TeamWork, ChainKill, ChainKillReroll, Mess,
            StaysDown, GetsUp, SecondWind, PilingIn, Consolidating,
            Plant, Relief, Contest, BeaconScore, MoveOn, TooMany, Phases,
            WipeOut, Overrun, BeaconGoal, Ranking, TallyPoints,
        ]  # fmt: skip

    def seats(self, settings: dict[str, Any]) -> list[Seat]:
        seats = [Seat(SURVIVOR, number, SURVIVORS) for number in range(settings[PLAYERS.name])]
        if settings[WHO_LEADS.name] == "free":
            seats.append(Seat("zombies", 0, HORDE))
        return seats

    def prepare(self, settings: dict[str, Any]) -> Any:
        return Roster(settings)

    def muster(self, game: Game) -> None:
        size = TABLE_SIZE.of(game)
        game.table = Table(size, size, [], [])

    def objective(self, game: Game, unit: Unit) -> Shape | None:
        mission = MISSION.of(game)
        zone = CENTRE
        if mission == "defend" and unit.team == HORDE and unit.on_table:
            markers = zones_named(game.table, MARKER)
            return markers[in_order([gap_to_shape(unit.lead, marker) for marker in markers])[0]]
        if mission == "escort" or mission == "chase":
            zone = exit_zone(game)
        elif mission == "beacons" and unit.team == SURVIVORS:
            zone = next_zone(game, unit)
        return game.table.zones[zone].shape

    def fill_columns(
        self, game: Game, unit: Unit, option: Option, x: float, y: float, row: vec[float], at: int
    ) -> None:
        model = unit.lead
        z = option.z if option.has_place else model.z
        lit, blast = game.count(LIT_QUARTERS), EXPLOSION_RANGE.of(game)
        _describe_place(game.table, x, y, z, model.radius, lit, blast, row, at)


def _describe_place(
    table: Table,
    x: float,
    y: float,
    z: float,
    radius: float,
    lit: i64,
    blast: float,
    row: vec[float],
    at: i64,
) -> None:
    """The scenario's columns, in one pass over the zones."""
    outside = least = distance = FAR
    for zone in range(i64(OBJECTIVES)):
        shape = table.zones[zone].shape
        dx, dy, reach = shape.x - x, shape.y - y, shape.half_width + radius
        outside = min(outside, dx * dx + dy * dy - reach * reach)
        distance = max(0.0, length(dx, dy) - shape.half_width)
        if zone < CENTRE and lit >> zone & 1 == 0:
            least = min(least, distance)
    row[at] = float(z == 0.0 and outside <= 0.0)
    row[at + 1] = 1.0 / (1.0 + least / 12.0)
    row[at + 2] = distance / 24.0  # the centre's comes last
    near = table.target_index.next_near(0, x, y, blast + radius)
    while near >= 0 and table.targets[near].shape.distance(x, y) > blast + radius:
        near = table.target_index.next_near(near + 1, x, y, blast + radius)
    row[at + 3] = float(near >= 0)
