"""`wargym balance`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from wargym.api.loading import with_settings
from wargym.core.errors import UserError, quoted
from wargym.core.ruleset import Ruleset
from wargym_training.arena.budgets import budget_steps
from wargym_training.arena.workers import Workers
from wargym_training.audit.balance import Balanced, read_ranges
from wargym_training.audit.balance import balance as find_balance
from wargym_training.audit.changes import save_variant, spelt
from wargym_training.audit.study import Study
from wargym_training.cli.flags import (
    BudgetFlag,
    HouseRulesFlag,
    JsonFlag,
    RayFlag,
    ScenarioArgument,
    SeedFlag,
    SetFlag,
    VariantFlag,
    WorkersFlag,
    assignments,
    ruleset_from,
)
from wargym_training.cli.output import Meter, check_writable, deliver, say, show_table


def _read_target(rules: Ruleset, typed: str | None) -> tuple[str, float]:
    are_results = type(rules.scenario).scores_are_results
    form = f"SIDE=VALUE, such as {rules.sides[0]}={0.5 if are_results else 5}"
    if typed is None and not are_results:
        raise UserError(f"The scores of {rules.name} are points, so give --target {form}.")
    [(side, text)] = assignments("--target", [typed or f"{rules.sides[0]}=0.5"], form).items()
    rules.team_of(side.lower())  # which refuses a side that is not there
    try:
        target = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        target = math.nan
    if not math.isfinite(target) or (are_results and not 0.0 <= target <= 1.0):
        what = "a win rate from 0 to 1" if are_results else "a mean score"
        raise UserError(f"--target needs {what}, not {quoted(text)}.")
    return side.lower(), target


def _show(result: Balanced, are_results: bool) -> None:
    form = ("{:.1%}" if are_results else "{:.2f}").format
    tried = sorted(result.tried, key=lambda one: (one.result, list(one.settings.values())))
    rows = [(one.result, spelt(one.settings), form(one.effect), one.games) for one in tried]
    title = f"{result.scenario}: the {result.side} side's {result.measure}"
    show_table(title, ["", "settings", "before retraining", "games"], rows)
    low, high = map(form, result.ci)
    say(
        f"With {spelt(result.settings)} and every side retrained, it is {form(result.value)} "
        f"[{low}, {high}] over {result.showing.games:,} games; by training seed, "
        f"{', '.join(map(form, result.runs))}."
    )
    if are_results and (undecided := result.showing.draws + result.showing.unfinished) >= 0.05:
        say(f"Nobody wins {undecided:.0%} of those games.")
    missed = "That is the nearest found to the target of {}: try wider ranges or a larger budget."
    say(("That meets the target of {}." if result.met else missed).format(form(result.target)))


def balance(
    scenario: ScenarioArgument,
    tune: Annotated[
        list[str] | None,
        Option(metavar="NAME=LO..HI", help="A setting to tune, and its range. Repeatable."),
    ] = None,
    target: Annotated[
        str | None,
        Option(metavar="SIDE=VALUE", help="A win rate, or with points a mean score. Default: 0.5."),
    ] = None,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    budget: BudgetFlag = "quick",
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="Also write the result here; as a variant if it is a .toml."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find settings under which a side wins as often as it should."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    ranges = read_ranges(rules, assignments("--tune", tune, "NAME=LO..HI"))
    side, value = _read_target(rules, target)
    steps = budget_steps(budget)
    check_writable(out)
    with Workers(workers, ray) as pool, Meter("Balancing", steps) as meter:
        study = Study(rules, pool, steps, seed, announce=meter.announce, listener=meter.count_steps)
        result = find_balance(study, ranges, side, value)
    if out is not None and out.suffix.lower() == ".toml":
        note = (
            f"The {side} side's {result.measure} is {result.value:.3f}, for a target of {value:g}."
        )
        save_variant(out, with_settings(rules, result.settings), note)
        out = None
    deliver(result, as_json, out, lambda: _show(result, study.are_results))
