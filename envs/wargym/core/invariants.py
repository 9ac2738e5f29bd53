"""What must be true of any game at rest."""

from typing import Final

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.game import Game
from wargym.core.terrain import Table
from wargym.core.units import DESTROYED, Model, Unit

SLACK: Final = 0.01


def broken_invariants(game: Game) -> list[str]:
    """Each thing that is wrong with a game, in words; empty if it is sound."""
    faults: list[str] = []
    decision = game.decision
    if (decision is None) == (game.outcome is None):
        faults.append("a game must be either over or waiting for a decision")
    if decision is not None and not 2 <= len(decision.options) <= MAX_OPTIONS:
        faults.append(f"a {decision.kind} decision has {len(decision.options)} options")
    standing: list[tuple[Unit, Model]] = []
    for unit in game.units:
        if bool(unit.models) == (unit.status == DESTROYED):
            faults.append(f"{unit.name} has {len(unit.models)} models and status {unit.status}")
        for id in unit.foes:
            foe = game.units[id]
            if not (
                unit.on_table and foe.on_table and unit.id in foe.foes and foe.team != unit.team
            ):
                faults.append(f"{unit.name} is wrongly locked with {foe.name}")
        if unit.locked and unit.falling_back:
            faults.append(f"{unit.name} is both locked and falling back")
        if unit.exposed:
            for model in unit.models:
                standing.append((unit, model))
                _check_ground(game.table, unit, model, faults)
    _check_overlaps(standing, faults)
    return faults


def _check_ground(table: Table, unit: Unit, model: Model, faults: list[str]) -> None:
    if not table.edge_distance(model.x, model.y) >= model.radius - SLACK:
        faults.append(f"{unit.name} is off the table")
    supported = model.z == 0.0
    for piece in table.pieces:
        distance = piece.shape.distance(model.x, model.y)
        supported = supported or distance == 0.0
        if (
            piece.ground.impassable
            and model.z < piece.ground.height
            and distance < model.radius - SLACK
        ):
            faults.append(f"{unit.name} stands in {piece.name}")
    if not supported:
        faults.append(f"{unit.name} is in mid-air")


def _check_overlaps(standing: list[tuple[Unit, Model]], faults: list[str]) -> None:
    for index, (unit, model) in enumerate(standing):
        for other_index in range(index):
            other_unit, other = standing[other_index]
            if abs(model.x - other.x) < model.radius + other.radius and model.gap(other) < -SLACK:
                faults.append(f"{unit.name} overlaps {other_unit.name}")
