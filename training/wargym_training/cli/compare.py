"""`wargym compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym_training.arena.budgets import budget_steps
from wargym_training.arena.fingerprint import fingerprint
from wargym_training.arena.workers import Workers
from wargym_training.audit.compare import Comparison
from wargym_training.audit.compare import compare as compare_variants
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.sweep.forces import over_field, read_field
from wargym_training.audit.sweep.targets import check_side, whose
from wargym_training.cli.flags import (
    ArmiesFlag,
    BudgetFlag,
    HouseRulesFlag,
    JsonFlag,
    OutFlag,
    OverwriteFlag,
    RayFlag,
    ScenarioArgument,
    SeedFlag,
    SetFlag,
    WorkersFlag,
    ruleset_from,
)
from wargym_training.cli.guard import guard_file
from wargym_training.cli.output import ProgressBar, deliver, say, show_army_notes, show_table


def _show(result: Comparison, files: list[Path], rules: Ruleset) -> None:
    are_results = rules.scenario.scores_are_results
    form = "{:.1%}" if are_results else "{:.2f}"
    rows = [
        (
            f"{variant.showing.name}: {file}",
            f"{form} [{form}, {form}]".format(variant.value.effect, *variant.value.ci),
            ", ".join(map(form.format, variant.value.runs)),
            f"{variant.showing.draws * are_results:.0%}",
            f"{variant.showing.unfinished:.0%}",
            f"{variant.mean_turns:.1f}",
            f"{variant.value.games:,}",
        )
        for variant, file in zip([result.a, result.b], files, strict=True)
    ]
    columns = [
        "variant",
        "value [95%]",
        "by training seed",
        "drawn",
        "unfinished",
        "turns",
        "games",
    ]
    show_table(f"{result.scenario}: {whose(rules, result.side)} {result.measure}", columns, rows)
    low, high = result.ci
    verdict = "No difference is shown" if low <= 0 <= high else f"{'AB'[low > 0]} favours it more"
    signed = form.replace(":", ":+")
    say(
        f"B less A: {signed} [{signed}, {signed}]. ".format(result.difference, low, high)
        + f"{verdict}."
    )
    if result.armies:
        change = "{:+.0%} [{:+.0%}, {:+.0%}]".format
        armies = [
            (one.army, f"{one.a:.0%}", f"{one.b:.0%}", change(one.difference, *one.ci), one.games)
            for one in result.armies
        ]
        show_table(
            "Each army's own win rate", ["army", "A", "B", "B less A [95%]", "games"], armies
        )
    for warning in result.warnings:
        say(f"Warning: {warning}")
    show_army_notes(result.army_notes)


def compare(
    context: Context,
    scenario: ScenarioArgument,
    a: Annotated[
        Path, Argument(metavar="A.toml", help="A variant. An empty file is the defaults.")
    ],
    b: Annotated[Path, Argument(metavar="B.toml", help="The variant to compare with it.")],
    side: Annotated[
        str | None,
        Option(
            "--side",
            metavar="SIDE",
            help="A side, or first for whoever goes first. Default: the side listed first.",
        ),
    ] = None,
    armies: ArmiesFlag = None,
    sets: SetFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    budget: BudgetFlag = "quick",
    out: OutFlag = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Compare two variants, with every side retrained under each."""
    first, second = (ruleset_from(scenario, sets, variant, house_rules) for variant in (a, b))
    side = first.sides[0] if side is None else side.lower()
    for rules in (first, second):
        check_side(rules, side)
    field = read_field(first, armies) if armies else []
    if armies:
        if [menu.forces for menu in read_field(second, armies)] != [menu.forces for menu in field]:
            raise UserError(f"Some of --armies are legal under only one of {a} and {b}.")
        first, second = over_field(first, field), over_field(second, field)
    steps = budget_steps(budget)
    with guard_file(context, out, fingerprint(first, second_variant=second.recipe)):
        with Workers(workers, ray) as pool, ProgressBar("Comparing", steps) as progress_bar:
            stages = Stages(seed, progress_bar.announce)
            result = compare_variants(
                first, second, side, pool, progress_bar.count_steps, stages, steps, field
            )
        deliver(result, as_json, out, lambda: _show(result, [a, b], first))
