"""Make compiled and interpreted games take the same values from a user's Python.

Compiled fields refuse NumPy's integers, 1 for True and misspelt names, which plain Python lets
by; and neither refuses NaN. So each value is converted to its field's type, or else refused.
"""

import functools
import inspect
import numbers
from collections.abc import Callable, Iterable
from typing import Any, Final

import numpy as np

from wargym.core.actions import ArmourHit, Attack, Blow, Move, Save, Test, Volley, Wound
from wargym.core.decisions import Appraisal, Decision, Option
from wargym.core.declarations import PASS, Column, Counter, Kind, Mark, Seat, Tag
from wargym.core.dice import Dice
from wargym.core.errors import UserError, quoted, unknown
from wargym.core.frozen import freeze
from wargym.core.game import Game
from wargym.core.geometry import FAR, Shape
from wargym.core.profiles import Profile, Weapon
from wargym.core.terrain import Ground, Piece, Table, Zone
from wargym.core.units import NO_MODEL, NOBODY, Unit

IS_COMPILED: Final = not inspect.isfunction(Game.pick)
MAX_WHOLE: Final = 100_000  # more shots or attacks than this would never finish
ANY_VALUE: Final = {"data", "value", "id"}


def _field_types() -> dict[type, dict[str, type]]:
    weapon = Weapon("", range=0.0)
    attack = Attack(NOBODY, NO_MODEL, weapon, NOBODY)
    wound = Wound(weapon, 0, 0, 0, 0)
    examples: list[Any] = [
        *[NO_MODEL, NOBODY, attack, wound, Volley(), Move(NOBODY, "", 0.0), Blow(0, 0, 0, 0)],
        *[ArmourHit(attack, NOBODY), Save(NOBODY, NO_MODEL, wound), Test(NOBODY, "", 0, False)],
        *[Option(0, PASS, ""), Decision(Kind("", ""), 0, 0, 0, None), Appraisal()],
    ]
    return {
        type(one): {name: type(value) for name, value in one.__getstate__().items()}
        for one in examples
    }


FIELDS: Final = _field_types()
GAME_FIELDS: Final = {"turn": int, "first": int, "active": int, "phase": str, "table": Table}


def converted(value: Any, wanted: type, what: str) -> Any:
    """A value as the type that the engine keeps, if it plainly means one."""
    if wanted is bool:
        return bool(value)
    if wanted is int or wanted is float:
        most = MAX_WHOLE if wanted is int else FAR
        number: Any = value
        is_number = isinstance(value, numbers.Real | np.bool_) and abs(number) <= most
        if not is_number or (wanted is int and value != int(value)):
            sort = "a whole number" if wanted is int else "a number"
            raise UserError(f"{what} must be {sort} within {most:,.0f} of 0, not {quoted(value)}.")
        return wanted(value)
    if wanted in (list, frozenset) and isinstance(value, list | tuple | set | frozenset):
        return value if isinstance(value, wanted) else wanted(value)
    if wanted is not type(None) and not isinstance(value, wanted):
        raise UserError(f"{what} must be of the type {wanted.__name__}, not {quoted(value)}.")
    return value


def _set_field(owner: object, name: str, value: object) -> None:
    fields, sort = FIELDS[type(owner)], type(owner).__name__
    if name not in fields:
        raise unknown(f"field of {sort}:", name, fields)
    if name == "hull" or name == "data":
        converted_value = value
    elif name in ANY_VALUE and isinstance(value, numbers.Integral):
        converted_value = int(value)
    else:
        converted_value = converted(value, fields[name], f"{sort}.{name}")
    object.__setattr__(owner, name, converted_value)


def _set_game_field(game: Game, name: str, value: object) -> None:
    wanted = GAME_FIELDS.get(name)
    object.__setattr__(game, name, converted(value, wanted, f"game.{name}") if wanted else value)


def _reachable(handed: Iterable[object]) -> Iterable[object]:
    for one in handed:
        if isinstance(one, Game):
            for name in GAME_FIELDS:
                _set_game_field(one, name, getattr(one, name))
            units = [unit for unit in one.units if not unit.gone]
            yield from [*units, *[model for unit in units for model in unit.models]]
        elif type(one) in FIELDS:
            yield one
            yield from one.options if isinstance(one, Decision) else ()
            yield from [one.wound] if isinstance(one, Save | ArmourHit) else ()


def check_fields(handed: Iterable[object]) -> None:
    """After a user's hook, in an interpreted game. Compiled fields are checked as they are set."""
    for owner in _reachable(handed):
        fields = FIELDS[type(owner)]
        for name, value in vars(owner).items():
            wanted = fields.get(name)
            if type(value) is not wanted or wanted is float or wanted is int:
                _set_field(owner, name, value)


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value


def _taking_numpy(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*args: object, **named: object) -> Any:
        return method(*map(_plain, args), **{name: _plain(named[name]) for name in named})

    return call


# The methods that a rule gives whole numbers to.
TAKING_NUMBERS: Final[dict[type, str]] = {
    Game: "then ask finish note log count set_count add_count mark mark_model unit piece add_unit "
    "set_status force",
    Dice: "fraction below roll d6 d3 total highest scatter_hits direction",
    Attack: "hit",
    Option: "against",
    Unit: "model",
}

_sort: type
for _sort in (Weapon, Shape, Ground, Piece, Zone, Tag, Kind, Counter, Mark, Column, Seat):
    freeze(_sort)
freeze(Profile, "odds", "looks")
freeze(Table, "_distances", "outlook")
if IS_COMPILED:  # compiled callers go round all this
    for _sort in FIELDS:
        setattr(_sort, "__setattr__", _set_field)  # noqa: B010
    setattr(Game, "__setattr__", _set_game_field)  # noqa: B010
    for _sort, _names in TAKING_NUMBERS.items():
        for _name in _names.split():
            setattr(_sort, _name, _taking_numpy(getattr(_sort, _name)))
