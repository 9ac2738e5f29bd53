"""`wargym rules`."""

from typing import Any

from wargym.core.ruleset import Ruleset
from wargym_training.cli.flags import (
    HouseRulesFlag,
    JsonFlag,
    OutFlag,
    ScenarioArgument,
    SetFlag,
    VariantFlag,
    ruleset_from,
)
from wargym_training.cli.output import check_writable, deliver, show_table


def describe_rules(ruleset: Ruleset) -> dict[str, Any]:
    rules = []
    for rule in ruleset.listed:
        about = type(rule)
        rules.append(
            {
                "id": about.id,
                "origin": ruleset.origin_of(rule),
                "text": about.text or about.id,
                "ruling": about.ruling,
                "simplified": about.simplified,
                "in_play": rule in ruleset.active,
            }
        )
    settings = [
        {
            "name": setting.name,
            "default": setting.default,
            "value": ruleset.settings[setting.name],
            "allowed": setting.allowed(),
            "origin": setting.origin,
            "lever": setting.lever,
            "text": setting.text,
        }
        for setting in ruleset.declared.values()
    ]
    return {
        "scenario": ruleset.name,
        "seats": ruleset.seat_names,
        "rules": rules,
        "settings": settings,
    }


def rule_text(rule: dict[str, Any]) -> str:
    notes = [f"{name.title()}: {rule[name]}" for name in ("ruling", "simplified") if rule[name]]
    return " ".join([rule["text"], *notes])


def value_text(value: object) -> str:
    """A setting's value as it would be typed."""
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, dict):
        return str(value.get("name", "(from a file)"))
    if isinstance(value, list):
        return ",".join(map(value_text, value)) or "none"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _show(document: dict[str, Any]) -> None:
    for title, is_base in [
        ("The base game", True),
        (f"The rules of {document['scenario']}", False),
    ]:
        rows = [r for r in document["rules"] if r["id"].startswith("core.") == is_base]
        show_table(
            title, ["id", "origin", "text"], [(r["id"], r["origin"], rule_text(r)) for r in rows]
        )
    show_table(
        "Settings",
        ["name", "value", "origin", "text"],
        [
            (
                s["name"],
                value_text(s["value"]),
                "lever" if s["lever"] else s["origin"],
                f"{s['text']} ({s['allowed']})",
            )
            for s in document["settings"]
        ],
    )


def rules(
    scenario: ScenarioArgument,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    out: OutFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """List a scenario's rules and settings, the base game's included."""
    check_writable(out)
    document = describe_rules(ruleset_from(scenario, sets, variant, house_rules))
    deliver(document, as_json, out, lambda: _show(document))
