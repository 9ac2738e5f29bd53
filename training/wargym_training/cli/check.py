"""`wargym check`."""

from typing import Annotated

from typer import Exit, Option

from wargym.api.checker import CHECKS, Fault, check_scenario
from wargym_training.cli.flags import (
    HouseRulesFlag,
    JsonFlag,
    OutFlag,
    ScenarioArgument,
    SeedFlag,
    SetFlag,
    VariantFlag,
    ruleset_from,
)
from wargym_training.cli.output import check_writable, deliver, say


def _show(faults: list[Fault]) -> None:
    found = {fault.check: fault.text for fault in faults}
    for name in CHECKS:
        say(f"{name}: {found.get(name, 'passed')}")


def check(
    scenario: ScenarioArgument,
    games: Annotated[int, Option(metavar="N", help="Random games for each check.")] = 5,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    out: OutFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Look for bugs in a scenario or house rule of your own. Exits 1 if it finds one."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    if out is not None:
        check_writable(out)
    faults = check_scenario(rules, games, seed)
    document = {"scenario": rules.name, "games": games, "checks": list(CHECKS), "faults": faults}
    deliver(document, as_json, out, lambda: _show(faults))
    if faults:
        raise Exit(1)
