"""`wargym army`."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.data.armies.army import SLOT_NAMES, Army, ArmyUnit, Fault
from wargym.rules.missions.muster import ArmyReader, reader_of
from wargym_training.cli.flags import (
    HouseRulesFlag,
    JsonFlag,
    OutFlag,
    SetFlag,
    VariantFlag,
    ruleset_from,
)
from wargym_training.cli.output import check_writable, deliver, say, show_table


def _describe_unit(unit: ArmyUnit) -> dict[str, Any]:
    kinds = Counter((p.name, tuple(w.name for w in p.weapons)) for p in unit.profiles)
    return {
        "name": unit.name,
        "slot": unit.slot,
        "points": unit.points,
        "options": list(unit.options),
        "models": [
            {"name": name, "count": count, "weapons": list(weapons)}
            for (name, weapons), count in kinds.items()
        ],
    }


def _reviews(file: str, rules: Ruleset | None) -> dict[str, Army]:
    """By the name of each army setting; with no scenario, once under no name."""
    if rules is None:
        return {"": ArmyReader([]).review(file, {})}
    readers = {name: reader_of(setting) for name, setting in rules.declared.items()}
    found = {name: r.review(file, rules.settings) for name, r in readers.items() if r is not None}
    if not found:
        raise UserError(f"{rules.name} takes no army files. Leave --scenario out to check one.")
    return found


def describe_army(file: str, rules: Ruleset | None = None) -> dict[str, Any]:
    """It is `legal` if any of the scenario's army settings would take it."""
    reviews = _reviews(file, rules)
    army = next(iter(reviews.values()))
    faults: dict[Fault, list[str]] = {}
    for setting, review in reviews.items():
        for fault in review.faults:
            faults.setdefault(fault, []).extend([setting] if setting else [])
    return {
        "name": army.name,
        "source": army.source,
        "faction": army.faction,
        "points": army.points,
        "limit": army.limit,
        "models": len(army.profiles),
        "units": [_describe_unit(unit) for unit in army.units],
        "scenario": None if rules is None else rules.name,
        "legal": any(review.is_legal for review in reviews.values()),
        "legal_as": [name for name, review in reviews.items() if name and review.is_legal],
        "faults": [asdict(fault) | {"settings": names} for fault, names in faults.items()],
    }


def _fault_text(fault: dict[str, Any]) -> str:
    text = str(Fault(fault["rule"], fault["unit"], fault["text"]))
    where = f" (as {' or '.join(fault['settings'])})" if fault["settings"] else ""
    return f"{'Warning: ' if fault['is_warning'] else ''}{text}{where}"


def _unit_row(unit: dict[str, Any]) -> list[object]:
    models = [
        f"{m['count']} {m['name']}" + (f" ({', '.join(m['weapons'])})" if m["weapons"] else "")
        for m in unit["models"]
    ]
    options = ", ".join(unit["options"])
    return [SLOT_NAMES[unit["slot"]], unit["name"], unit["points"], options, "; ".join(models)]


def _show(document: dict[str, Any]) -> None:
    rows = [_unit_row(unit) for unit in document["units"]]
    show_table(document["name"], ["slot", "unit", "points", "options", "models"], rows)
    limit = f" of {document['limit']}" if document["limit"] else ""
    say(f"{document['points']}{limit} points, {document['models']} models.")
    if document["legal"]:
        for fault in document["faults"]:
            say(_fault_text(fault))
        roles = " or ".join(document["legal_as"])
        say(f"Legal in {document['scenario']} as {roles}." if roles else "Legal.")


def army(
    file: Annotated[
        str,
        Argument(
            metavar="FILE", help="An army file, or a shipped army's name.", show_default=False
        ),
    ],
    scenario: Annotated[
        str | None, Option("--scenario", metavar="S", help="Add this scenario's own checks.")
    ] = None,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    out: OutFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """List an army with its points, and every way in which it is illegal."""
    check_writable(out)
    if scenario is None and (sets or variant or house_rules):
        raise UserError("--set, --variant and --house-rules need --scenario.")
    rules = None if scenario is None else ruleset_from(scenario, sets, variant, house_rules)
    document = describe_army(file, rules)
    deliver(document, as_json, out, lambda: _show(document))
    if not document["legal"]:
        faults = [_fault_text(fault) for fault in document["faults"]]
        raise UserError("\n  ".join([f"{document['source']} is not a legal army.", *faults]))
