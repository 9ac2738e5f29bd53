"""`wargym balance`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from wargym.api.loading import with_settings
from wargym.core.errors import UserError, quoted
from wargym.core.ruleset import Ruleset
from wargym_training.arena.budgets import budget_steps
from wargym_training.arena.fingerprint import fingerprint
from wargym_training.arena.workers import Workers
from wargym_training.audit.balance import Balanced, read_ranges
from wargym_training.audit.balance import balance as find_balance
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.ruleset.changes import format_change, save_variant
from wargym_training.audit.sweep.forces import over_field, read_field
from wargym_training.audit.sweep.targets import check_side, whose
from wargym_training.cli.flags import (
    ArmiesFlag,
    BudgetFlag,
    HouseRulesFlag,
    JsonFlag,
    OverwriteFlag,
    RayFlag,
    ScenarioArgument,
    SeedFlag,
    SetFlag,
    VariantFlag,
    WorkersFlag,
    assignments,
    ruleset_from,
)
from wargym_training.cli.guard import guard_file
from wargym_training.cli.output import ProgressBar, deliver, say, show_army_notes, show_table


def _read_target(rules: Ruleset, typed: str | None) -> tuple[str, float]:
    are_results = rules.scenario.scores_are_results
    form = f"SIDE=VALUE, such as {rules.sides[0]}={0.5 if are_results else 5}"
    if typed is None and not are_results:
        raise UserError(f"The scores of {rules.name} are points, so give --target {form}.")
    [(side, text)] = assignments("--target", [typed or f"{rules.sides[0]}=0.5"], form).items()
    check_side(rules, side.lower())
    try:
        target = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        target = math.nan
    if not math.isfinite(target) or (are_results and not 0.0 <= target <= 1.0):
        what = "a win rate from 0 to 1" if are_results else "a mean score"
        raise UserError(f"--target needs {what}, not {quoted(text)}.")
    return side.lower(), target


def _show(result: Balanced, rules: Ruleset) -> None:
    are_results = rules.scenario.scores_are_results
    form = ("{:.1%}" if are_results else "{:.2f}").format
    tried = sorted(result.tried, key=lambda one: (one.result, list(one.settings.values())))
    rows = [(one.result, format_change(one.settings), form(one.effect), one.games) for one in tried]
    title = f"{result.scenario}: {whose(rules, result.side)} {result.measure}"
    show_table(title, ["", "settings", "before retraining", "games"], rows)
    low, high = map(form, result.ci)
    say(
        f"With {format_change(result.settings)} and every side retrained, it is "
        f"{form(result.value)} [{low}, {high}] over {result.showing.games:,} games; by training "
        f"seed, {', '.join(map(form, result.runs))}."
    )
    if are_results and (undecided := result.showing.draws + result.showing.unfinished) >= 0.05:
        say(f"Nobody wins {undecided:.0%} of those games.")
    missed = "That is the nearest found to the target of {}: try wider ranges or a larger budget."
    say(("That meets the target of {}." if result.met else missed).format(form(result.target)))
    for warning in result.warnings:
        say(f"Warning: {warning}")
    show_army_notes(result.army_notes)


def balance(
    context: Context,
    scenario: ScenarioArgument,
    tune: Annotated[
        list[str] | None,
        Option(metavar="NAME=LO..HI", help="A setting to tune, and its range. Repeatable."),
    ] = None,
    target: Annotated[
        str | None,
        Option(
            metavar="SIDE=VALUE",
            help="A win rate, or with points a mean score. first=0.5 aims at an even first turn. "
            "Default: 0.5.",
        ),
    ] = None,
    armies: ArmiesFlag = None,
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
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Find settings under which a side wins as often as it should."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    ranges = read_ranges(rules, assignments("--tune", tune, "NAME=LO..HI"))
    side, value = _read_target(rules, target)
    played = over_field(rules, read_field(rules, armies)) if armies else rules
    steps = budget_steps(budget)
    with guard_file(context, out, fingerprint(played)):
        with Workers(workers, ray) as pool, ProgressBar("Balancing", steps) as progress_bar:
            sim, stages = (
                Simulator(pool, progress_bar.count_steps),
                Stages(seed, progress_bar.announce),
            )
            result = find_balance(sim, played, ranges, side, value, stages, steps)
        if out is not None and out.suffix.lower() == ".toml":
            found = f"Here {whose(rules, side)} {result.measure} is {result.value:.3f}"
            note = " ".join([f"{found}, for a target of {value:g}.", *result.warnings])
            save_variant(out, with_settings(rules, result.settings), note)
            out = None
        deliver(result, as_json, out, lambda: _show(result, rules))
