"""`wargym reproduce`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wargym.core.errors import UserError
from wargym_training.arena.workers import Workers
from wargym_training.audit.experiments import MAX_GAMES, load_experiment
from wargym_training.audit.figures import figures_of, showings_of
from wargym_training.audit.study import Study
from wargym_training.audit.trials import Trial, play
from wargym_training.cli.flags import (
    HouseRulesFlag,
    JsonFlag,
    OutFlag,
    RayFlag,
    ScenarioArgument,
    SetFlag,
    VariantFlag,
    WorkersFlag,
    ruleset_from,
)
from wargym_training.cli.output import Meter, check_writable, deliver, show_table


def _show(result: dict[str, Any]) -> None:
    interval = "{:+.3f} [{:+.3f}, {:+.3f}]".format
    ways = [
        (way.name, interval(way.score, *way.ci), f"{way.wins:.1%}", f"{way.games:,}")
        for way in result["showings"]
    ]
    show_table(f"The {result['side']} side", ["way", "mean score [95%]", "wins", "games"], ways)
    rows = [(f.measure, interval(f.effect, *f.ci), f"{f.least:+.3f}") for f in result["figures"]]
    show_table("Figures", ["measure", "value [95%]", "the claim needs"], rows)


def reproduce(
    scenario: ScenarioArgument,
    file: Annotated[Path, Argument(metavar="FILE", help="One of an audit's experiments/*.json.")],
    games: Annotated[int | None, Option(metavar="N", help="Default: as in the audit.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: as in the audit.")] = None,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    out: OutFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Play a finding's games again; or try its policies on other seeds, or under other rules."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    experiment = load_experiment(file, rules)
    games = experiment.games if games is None else games
    if not 1 <= games <= MAX_GAMES:
        raise UserError(f"--games must be from 1 to {MAX_GAMES:,}, not {games}.")
    check_writable(out)
    trial = Trial(rules, experiment, experiment.seed if seed is None else seed)
    total = sum(min(games, arm.most_games) for arm in experiment.arms)
    with Workers(workers, ray) as pool, Meter("Playing", total) as meter:
        play(Study(rules, pool, 0, 0, listener=meter.count_games), [(trial, games)])
    figures = figures_of(trial)
    result = {
        "side": experiment.side,
        "measure": figures[0].measure,
        "effect": figures[0].effect,
        "ci": figures[0].ci,
        "games": figures[0].games,
        "figures": figures,
        "showings": showings_of(trial),
    }
    deliver(result, as_json, out, lambda: _show(result))
