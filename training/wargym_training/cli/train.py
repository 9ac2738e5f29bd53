"""`wargym train`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from wargym import __version__
from wargym.api.loading import changed_settings
from wargym.core.errors import UserError, plain_name
from wargym.core.ruleset import Ruleset
from wargym.data.files import unused_path
from wargym.data.shell import command_line
from wargym.rules.missions.muster import army_notes
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.budgets import budget_steps
from wargym_training.arena.fingerprint import fingerprint
from wargym_training.arena.journal import Journal
from wargym_training.arena.stats import score_interval
from wargym_training.arena.workers import Workers
from wargym_training.cli.flags import (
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
    ruleset_from,
)
from wargym_training.cli.guard import guard_folder
from wargym_training.cli.output import ProgressBar, deliver, say, show_army_notes
from wargym_training.learn.external import BUILT_IN, find_learner
from wargym_training.learn.metrics import MetricsLogger
from wargym_training.learn.networks import (
    ADAPT,
    TORCH_METHODS,
    network_run_steps,
    require_trainer,
    train_network,
)
from wargym_training.learn.runs import (
    RUN_FILE,
    RUN_FILES,
    Request,
    RunResult,
    check_resumable,
    open_run,
    saved_run,
    tidy_finished_run,
)
from wargym_training.learn.training import Saved, train_into


def train(
    context: Context,
    scenario: ScenarioArgument,
    side: Annotated[str | None, Option("--side", metavar="SIDE", help="The side to train.")] = None,
    method: Annotated[
        str | None,
        Option(
            "--method",
            metavar="adapt|evolve|ppo|sb3|FILE.py:NAME",
            help="Adapt the pretrained network (the default); evolve a playbook; train a network "
            "by our PPO or by MaskablePPO; or use your learner.",
        ),
    ] = None,
    opponent: Annotated[
        str | None, Option(metavar="SPEC", help="The agent to beat. Default: self-play.")
    ] = None,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    budget: BudgetFlag = "quick",
    device: Annotated[
        str,
        Option(metavar="auto|cpu|cuda|mps", help="Where ppo or sb3 learns. auto: a GPU, if any."),
    ] = "auto",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. Default: a new one in runs/.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Carry on the run that this same command started.")
    ] = False,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
    advised: Annotated[
        bool | None,
        Option(
            "--advised/--no-advised",
            help="Start from the tactician's scores, and correct them. Default: but for evolve.",
        ),
    ] = None,
) -> None:
    """Learn a policy for one side. Its folder is then an agent spec."""
    if resume and overwrite:
        raise UserError("Give --resume to carry a run on, or --overwrite to replace it; not both.")
    rules = ruleset_from(scenario, sets, variant, house_rules)
    side = _checked_side(rules, side)
    against = None if opponent is None else AgentSpec.parse(opponent)
    for other in rules.sides:
        if against is not None and other != side:
            against.check(rules, other)
    steps = budget_steps(budget)
    folder = out or _default_folder(Path("runs", f"{rules.name}-{side}"), resume)
    begun = None if overwrite else saved_run(folder)
    if begun and begun.result is None and not resume:
        raise UserError(
            f"{folder} holds an unfinished run. Add --resume to carry it on, or --overwrite to "
            "replace it, or name another folder."
        )
    if method is None:
        # A run's file may name only these two: any other method could be code to run.
        was_evolved = bool(begun and resume and begun.request.method == BUILT_IN)
        method = BUILT_IN if was_evolved or advised is False else ADAPT
    is_neural = plain_name(method) in [ADAPT, *TORCH_METHODS]
    method = plain_name(method) if is_neural else method
    learner = None if is_neural else find_learner(method, [ADAPT, *TORCH_METHODS])
    _check_method(method, learner is not None, advised, ray, device)
    if advised is None:
        advised = begun.request.advised if begun and resume else is_neural
    request = Request(
        scenario=rules.name,
        side=side,
        method=method,
        opponent=opponent,
        steps=steps,
        seed=seed,
        settings=changed_settings(rules),
        house_rules=rules.recipe.house_fingerprints(),
        advised=advised,
    )
    decisive = fingerprint(rules, opponent=against, learner=learner.source if learner else None)
    if resume and begun and begun.result:
        check_resumable(folder, begun, request, decisive)
        document = begun.result
        tidy_finished_run(folder)
    else:
        with Workers(workers, ray) as pool, guard_folder(context, folder, RUN_FILES, decisive):
            run = open_run(folder, request, decisive, resume)
            total = network_run_steps(steps, advised) if is_neural else steps
            progress_bar = ProgressBar(f"Training {side}", total)
            logger = MetricsLogger(folder, progress_bar.reach)
            with Journal(pool, folder, decisive) as journal, progress_bar, closing(logger):
                arena: Arena = Arena(rules, journal, lambda _: progress_bar.reach(arena.steps))
                task = (folder, arena, side, against, steps, seed)
                if is_neural:
                    saved = train_network(*task, method, device, logger, advised)
                else:
                    saved = train_into(*task, learner, logger, advised)
                document = run.result = _document(rules, side, saved)
                run.save(folder)
            tidy_finished_run(folder)
    deliver(document, as_json, None, lambda: _show(document, is_neural))


def _check_method(
    method: str, is_own: bool, advised: bool | None, ray: str | None, device: str
) -> None:
    if advised and is_own:
        raise UserError("--advised works with Wargym's methods, not with your own.")
    if advised is False and method == ADAPT:
        raise UserError("--no-advised works with --method evolve, ppo or sb3, not adapt.")
    if method in TORCH_METHODS:
        if ray is not None:
            raise UserError(f"--ray works with --method adapt or evolve, not {method}.")
        require_trainer(method, device)


def _checked_side(rules: Ruleset, side: str | None) -> str:
    if side is None and len(rules.sides) > 1:
        raise UserError(f"Name the side to train, with --side. Choices: {', '.join(rules.sides)}.")
    side = rules.sides[0] if side is None else side.strip().lower()
    rules.team_of(side)
    return side


def _default_folder(first: Path, resume: bool) -> Path:
    """A new folder, or to resume the latest that was used."""
    runs = [*first.glob(RUN_FILE), *first.parent.glob(f"{first.name}-[0-9]*/{RUN_FILE}")]
    if resume and runs:
        return max(runs, key=lambda file: file.stat().st_mtime_ns).parent
    return unused_path(first)


def _document(rules: Ruleset, side: str, saved: Saved) -> RunResult:
    return {
        "policy": saved.policy,
        "side": side,
        "opponent": saved.opponent,
        "games": saved.games,
        "test_games": len(saved.scores),
        "score": float(saved.scores.mean()),
        "score_ci": score_interval(saved.scores, rules.scenario.scores_are_results),
        "networks": saved.networks,
        "wargym_version": __version__,
        "army_notes": army_notes(rules),
    }


def _show(document: RunResult, is_neural: bool) -> None:
    side, (low, high) = document["side"], document["score_ci"]
    lines = [
        f"Played {document['games']:,} games. Against {document['opponent']}, on "
        f"{document['test_games']:,} new seeds, "
        f"{side} scores {document['score']:+.3f} [{low:+.3f}, {high:+.3f}]."
    ]
    if is_neural and side not in document["networks"]:
        lines.append(
            "No new network beat the policy that it started from in a trial, so that is kept."
        )
    if document.get("wargym_version") != __version__:
        lines.append("That was measured by an earlier Wargym, under that version's rules.")
    agent = command_line(["--agent", f"{side}={document['policy']}"])
    say("\n".join([*lines, f"Play it with: {agent}"]))
    show_army_notes(document.get("army_notes", []))
