"""Monster Mash: its seats, its forces and its list of rules."""

from typing import Any

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from wargym.core.decisions import Option
from wargym.core.declarations import Column, Seat
from wargym.core.game import Game
from wargym.core.geometry import Shape, length
from wargym.core.profiles import Profile
from wargym.core.rule import Rule
from wargym.core.scenario import Scenario
from wargym.core.terrain import Table
from wargym.core.units import Unit
from wargym.rules.assault.results import NoRetreat, Resolution
from wargym.rules.catalogue import base_rules
from wargym.rules.entering import Outflank
from wargym.scenarios.monster_mash.buildings import EnterBuilding, Roof
from wargym.scenarios.monster_mash.demolition import Destroyed, Holds, Occupants, Wrecked
from wargym.scenarios.monster_mash.forces import (
    MONSTER,
    TROOPS,
    EveryoneHitsAndRuns,
    Forces,
    Phases,
    Solo,
    choose_forces,
    the_monster,
)
from wargym.scenarios.monster_mash.rampage import (
    AssaultRampage,
    MoveRampage,
    ShootingRampage,
    SplitFire,
)
from wargym.scenarios.monster_mash.scenery import Crate, Drum, FeatureShot, Targets, blast_radius_of
from wargym.scenarios.monster_mash.setting_up import (
    TABLE_SIZE,
    FirstTurn,
    MonsterOutflanks,
    OutflankReroll,
    PlaceScenery,
    Prepared,
    Surprised,
)
from wargym.scenarios.monster_mash.troops import (
    FEAR_RANGE,
    Duck,
    Fear,
    MonsterKiller,
    Nerve,
    StrikesFirst,
)
from wargym.scenarios.monster_mash.victory import MonsterWins, TroopsWin, TurnLimit


@mypyc_attr(allow_interpreted_subclasses=True)
class MonsterMash(Scenario):
    name = "monster-mash"
    title = "Monster Mash"
    summary = "One monstrous creature, out of control half the time, against its points in Troops."
    traits = ("leader",)
    bonuses = {
        "troops": "monster_killer_bonus first_strikes roof_bonus drum_strength crate_strength"
    }
    penalties = {
        "monster": "rampage_on rampage_bs_penalty",
        "troops": "fear_range prepared_on duck_save occupant_dice surprised_building_gap",
    }
    columns = (
        Column(
            "near_explosive", "within the blast of a drum or crate", "clear of drums and crates"
        ),
        Column(
            "in_fear_range", "within the monster's fear range", "outside the monster's fear range"
        ),
        Column("near_building", "within reach of a building's door", "away from buildings"),
        Column(
            "from_flanks", "far from the monster's entry edges", "near the monster's entry edges"
        ),
    )

    def rules(self) -> list[type[Rule]]:
        own: list[type[Rule]] = [
            Outflank, Forces, Solo, Phases, EveryoneHitsAndRuns, Targets,
            PlaceScenery, FirstTurn, Prepared, Surprised, MonsterOutflanks, OutflankReroll,
            MoveRampage, ShootingRampage, AssaultRampage,
            Fear, Nerve, MonsterKiller, Duck, StrikesFirst,
            Roof, EnterBuilding, Occupants, Holds, Wrecked, Destroyed, FeatureShot, Drum, Crate,
            TroopsWin, MonsterWins, TurnLimit, SplitFire,
        ]  # fmt: skip
        return base_rules(without=[Resolution, NoRetreat]) + own

    def seats(self, settings: dict[str, Any]) -> list[Seat]:
        return [Seat("monster", 0, MONSTER), Seat("troops", 0, TROOPS)]

    def prepare(self, settings: dict[str, Any]) -> Any:
        return choose_forces(settings)

    def profiles(self, prepared: Any) -> list[Profile] | None:
        profiles: list[Profile] = prepared
        return profiles

    def muster(self, game: Game) -> None:
        size = TABLE_SIZE.of(game)
        game.table = Table(size, size, [], [])
        profiles: list[Profile] = game.rules.prepared
        game.add_unit(profiles[0].name, MONSTER, MONSTER, profiles[:1])
        game.add_unit(profiles[1].name, TROOPS, TROOPS, profiles[1:2])
        for number, trooper in enumerate(profiles[2:]):
            game.add_unit(f"{trooper.name} {number + 1}", TROOPS, TROOPS, [trooper])

    def objective(self, game: Game, unit: Unit) -> Shape | None:
        return None

    def fill_columns(
        self, game: Game, unit: Unit, option: Option, x: float, y: float, row: vec[float], at: int
    ) -> None:
        radius = unit.lead.radius if unit.id >= 0 else 0.5
        table = game.table
        index = table.target_index.next_near(0, x, y, radius + 4.0)
        while index >= 0:
            piece = table.targets[index]
            shape = piece.shape
            if piece.ground.opaque:
                if shape.distance(x, y) - radius <= 4.0:
                    row[at + 2] = 1.0
            elif length(shape.x - x, shape.y - y) - radius < blast_radius_of(piece):
                row[at] = 1.0
            index = table.target_index.next_near(index + 1, x, y, radius + 4.0)
        monster = the_monster(game)
        if unit.team == TROOPS and monster.on_table and not option.shelters and option.z == 0.0:
            row[at + 1] = float(monster.lead.gap_to(x, y) - radius <= FEAR_RANGE.of(game))
        width = table.width
        row[at + 3] = 2.0 * min(x, width - x) / width
