"""`wargym reproduce`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Final

from typer import Argument, Context, Option

import wargym
from wargym.core.errors import UserError
from wargym.render.text import printable
from wargym.rules.missions.muster import army_notes
from wargym_agents.specs import AgentSpec
from wargym_training.arena.fingerprint import differences, fingerprint
from wargym_training.arena.workers import Workers
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import MAX_GAMES, load_experiment
from wargym_training.audit.games.measurements import measurements_of, performances_of
from wargym_training.audit.games.simulator import Simulator
from wargym_training.cli.flags import (
    HouseRulesFlag,
    JsonFlag,
    OutFlag,
    OverwriteFlag,
    RayFlag,
    ScenarioArgument,
    SetFlag,
    VariantFlag,
    WorkersFlag,
    ruleset_from,
)
from wargym_training.cli.guard import guard_file
from wargym_training.cli.output import ProgressBar, deliver, show_army_notes, show_table

NO_FINGERPRINT: Final = "The experiment does not record which rules it was played under."


def _show(result: dict[str, Any]) -> None:
    interval = "{:+.3f} [{:+.3f}, {:+.3f}]".format
    ways = [
        (way.name, interval(way.score, *way.ci), f"{way.wins:.1%}", f"{way.games:,}")
        for way in result["showings"]
    ]
    show_table(f"The {result['side']} side", ["way", "mean score [95%]", "wins", "games"], ways)
    rows = [(f.measure, interval(f.effect, *f.ci), f"{f.least:+.3f}") for f in result["figures"]]
    show_table("Figures", ["measure", "value [95%]", "the claim needs"], rows)
    show_army_notes(result["army_notes"])


def reproduce(
    context: Context,
    scenario: ScenarioArgument,
    file: Annotated[Path, Argument(metavar="FILE", help="One of an audit's experiments/*.json.")],
    games: Annotated[int | None, Option(metavar="N", help="Default: as in the audit.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: as in the audit.")] = None,
    agents: Annotated[
        list[str] | None,
        Option("--agent", metavar="SPEC", help="A bot of your own that played in the audit."),
    ] = None,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    out: OutFlag = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play a finding's games again; or try its policies on other seeds, or under other rules."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    experiment = load_experiment(file, rules, [AgentSpec.parse(spec) for spec in agents or []])
    games = experiment.games if games is None else games
    if not 1 <= games <= MAX_GAMES:
        raise UserError(f"--games must be from 1 to {MAX_GAMES:,}, not {games}.")
    changes = [NO_FINGERPRINT]
    if experiment.fingerprint:
        changes = differences(experiment.fingerprint, fingerprint(rules))
    evaluation = Evaluation(rules, experiment, experiment.seed if seed is None else seed)
    total = sum(min(games, condition.max_games) for condition in experiment.conditions)
    with guard_file(context, out, fingerprint(rules, experiment=experiment)):
        if changes:
            note = f"The figures may differ from the audit's. {' '.join(changes)}"
            print(printable(note), file=sys.stderr)
        with Workers(workers, ray) as pool, ProgressBar("Playing", total) as progress_bar:
            evaluate(Simulator(pool, progress_bar.count_games), [(evaluation, games)])
        figures = measurements_of(evaluation)
        result = {
            "wargym_version": wargym.__version__,
            "side": experiment.side,
            "measure": figures[0].measure,
            "effect": figures[0].effect,
            "ci": figures[0].ci,
            "games": figures[0].games,
            "figures": figures,
            "showings": performances_of(evaluation),
            "differences": changes,
            "army_notes": army_notes(rules),
        }
        deliver(result, as_json, out, lambda: _show(result))
