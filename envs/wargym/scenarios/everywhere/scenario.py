"""They're Everywhere!: its seats, its armies and its list of rules."""

from typing import Any

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.decisions import Option
from wargym.core.declarations import Column, Seat
from wargym.core.game import Game
from wargym.core.geometry import Shape
from wargym.core.profiles import Profile
from wargym.core.rule import Rule
from wargym.core.scenario import Scenario
from wargym.core.terrain import WEST
from wargym.core.units import IN_RESERVE, Unit
from wargym.data.armies.army import Army
from wargym.rules.catalogue import base_rules
from wargym.rules.landscape import FixedMap, TerrainDensity
from wargym.rules.missions.endings import GameLength, Scoring, WipeOut
from wargym.rules.missions.forming import AttachCharacters, CombatSquads, StartAboard
from wargym.rules.missions.muster import ForceOrganisation, army_of, drawn, muster
from wargym.rules.placing import passengers_of
from wargym.rules.wounds.estimates import points_of
from wargym.scenarios.everywhere.armies import (
    ATTACKER,
    ATTACKER_ARMY,
    DEFENDER,
    DEFENDER_ARMY,
    AttackerList,
    DefenderReserves,
    NoDeepStrike,
    PointsAdvice,
    ScoutMoves,
    SquadSize,
    WhoScores,
    is_ordinary_trooper,
)
from wargym.scenarios.everywhere.arrivals import (
    ARRIVE,
    Decoys,
    DeployAttacker,
    RealBlips,
    ReserveDecoys,
    ReserveDraw,
    ReserveInfiltrates,
)
from wargym.scenarios.everywhere.blips import BlipMove, LegalGround
from wargym.scenarios.everywhere.divide import Divide, is_sent
from wargym.scenarios.everywhere.outpost import (
    MARKER,
    RUINS_SHARE,
    SAFETY,
    AttackerFirst,
    Battlefield,
    DeployDefender,
    SafeEdge,
    lay_table,
    safe_line,
)
from wargym.scenarios.everywhere.revealing import (
    Auspex,
    Echo,
    JumpTroops,
    Placing,
    Sighting,
    Voluntary,
)
from wargym.scenarios.everywhere.secrets import is_blip, redeal, squad_behind
from wargym.scenarios.everywhere.victory import Bunker, Evacuate, PointsOut, Victory


def scorers_in(game: Game, unit: Unit) -> bool:
    """Whether a defending unit, or one that it carries, could take the attacker's marker."""
    squads = [unit, *passengers_of(game, unit)] if unit.is_vehicle else [unit]
    return any(is_ordinary_trooper(squad.models[-1]) for squad in squads)


def _hidden_worth(game: Game, unit: Unit) -> float:
    if unit.team != ATTACKER or not is_blip(unit):
        return 0.0
    return min(4.0, points_of(squad_behind(game, unit)) / 100.0)


@mypyc_attr(allow_interpreted_subclasses=True)
class Everywhere(Scenario):
    name = "everywhere"
    title = "They're Everywhere!"
    summary = (
        "An outpost must get a runner out past blips that may be nothing, and deny them its bunker."
    )
    settings = (ATTACKER_ARMY, DEFENDER_ARMY, RUINS_SHARE)
    traits = ("blip", "sent", "troops", "vehicle", "independent", "synapse")
    bonuses = {"attacker": "starting_troops least_decoys reserve_decoys blip_move"}
    penalties = {"attacker": "echo_reveals auspex_range", "defender": "sent_share evacuees_needed"}
    columns = (
        Column("hidden_worth", "acting with a real blip", "acting with a decoy", _hidden_worth),
        Column("from_safe_edge", "keeping far from the safe edge", "getting near the safe edge"),
        Column("from_bunker", "keeping far from the bunker", "getting near the bunker"),
        Column("at_runner", "attacking the Troops nearest to safety", "leaving the runners alone"),
    )

    def rules(self) -> list[type[Rule]]:
        own: list[type[Rule]] = [
            ForceOrganisation, PointsAdvice, AttackerList, SquadSize,
            TerrainDensity, FixedMap, Battlefield, SafeEdge, AttackerFirst,
            CombatSquads, AttachCharacters, StartAboard,
            Divide, DeployDefender, DefenderReserves, NoDeepStrike,
            DeployAttacker, RealBlips, Decoys, ReserveDraw, ReserveDecoys, ReserveInfiltrates,
            BlipMove, LegalGround, Sighting, Auspex, Voluntary, JumpTroops, Placing, Echo,
            Scoring, WhoScores, Evacuate, PointsOut, Bunker, WipeOut, GameLength, Victory,
            ScoutMoves,  # last, as trained networks know the other decisions by their numbers
        ]  # fmt: skip
        return base_rules() + own

    def seats(self, settings: dict[str, Any]) -> list[Seat]:
        return [Seat("attacker", 0, ATTACKER), Seat("defender", 0, DEFENDER)]

    def prepare(self, settings: dict[str, Any]) -> Any:
        return [army_of(ATTACKER_ARMY, settings), army_of(DEFENDER_ARMY, settings)]

    def profiles(self, prepared: Any) -> list[Profile] | None:
        armies: list[Army] = prepared
        return armies[ATTACKER].profiles + armies[DEFENDER].profiles

    def muster(self, game: Game) -> None:
        lay_table(game)
        armies = [drawn(game, army) for army in game.rules.prepared]
        alike = armies[ATTACKER].faction == armies[DEFENDER].faction
        muster(game, armies[ATTACKER], ATTACKER, ATTACKER, "Attacking " if alike else "")
        for unit in muster(game, armies[DEFENDER], DEFENDER, DEFENDER):
            unit.edge = WEST

    def objective(self, game: Game, unit: Unit) -> Shape | None:
        return game.table.zones[SAFETY if is_sent(unit) else MARKER].shape

    def fill_columns(
        self, game: Game, unit: Unit, option: Option, x: float, y: float, row: vec[float], at: int
    ) -> None:
        table, first = game.table, i64(at)
        row[first + 1] = max(0.0, safe_line(table) - x) / table.width
        row[first + 2] = table.zones[MARKER].shape.distance(x, y) / table.width
        if option.target >= 0:
            target = game.units[option.target]
            if target.team == DEFENDER and is_sent(target) and scorers_in(game, target):
                row[first + 3] = target.lead.x / table.width

    def hides(self, game: Game, unit: Unit, team: int) -> bool:
        return team == DEFENDER and unit.status == IN_RESERVE and not is_blip(unit)

    def redraw(self, game: Game, team: int) -> None:
        if team != DEFENDER:
            return
        redeal(game)
        asked = game.decision
        if asked is not None and asked.kind == ARRIVE.name:
            # Whether it may infiltrate depends on the squad, so the question is put again.
            game.decision = None
            game.ask(ARRIVE, game.unit(asked.unit_id), asked.value)
            game.advance()
