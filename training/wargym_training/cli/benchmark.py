"""`wargym benchmark`."""

from typing import Annotated, Any, Final

from msgspec import structs
from typer import Argument, Context, Option

from wargym import __version__
from wargym.api.environments.base import checked_count
from wargym.core.errors import UserError
from wargym_agents.specs import AgentSpec
from wargym_training.arena.fingerprint import fingerprint
from wargym_training.arena.workers import Workers
from wargym_training.benchmark import TASKS, Task, get_task
from wargym_training.benchmark.task import TEST_GAMES
from wargym_training.cli.flags import JsonFlag, OutFlag, OverwriteFlag, RayFlag, WorkersFlag
from wargym_training.cli.guard import guard_file
from wargym_training.cli.output import ProgressBar, deliver, say, show_table

PLACEHOLDER: Final = "{task}"


def _description(task: Task) -> dict[str, Any]:
    splits = {
        name: {"scenario": split.scenario, "settings": split.settings}
        for name, split in (("train", task.train), ("test", task.test))
    }
    about = {"summary": task.summary, "side": task.test.side, "opponent": task.test.opponent}
    return about | {"steps": task.steps} | splits


def _show_tasks(tasks: list[Task]) -> None:
    rows = [(t.name, t.test.opponent or "the rules", f"{t.steps:,}", t.summary) for t in tasks]
    show_table("The benchmark's tasks", ["task", "opponent", "steps to train", "game"], rows)
    say("To score an agent on them, name it: wargym benchmark greedy")


def _agents_for(
    spec: str, tasks: list[Task], may_skip: bool
) -> tuple[dict[str, AgentSpec], dict[str, str]]:
    """By task, the agents that can play, and why the others cannot."""
    agents, errors = {}, {}
    for task in tasks:
        try:
            agent = AgentSpec.parse(spec.replace(PLACEHOLDER, task.name))
            agent.check(task.test.rules, task.test.side)
            agents[task.name] = agent
        except UserError as error:
            errors[task.name] = error
    if errors and not (agents and may_skip):
        raise next(iter(errors.values()))
    return agents, {name: str(error) for name, error in errors.items()}


def _show_scores(document: dict[str, Any]) -> None:
    rows = [
        (name, "{:+.3f} [{:+.3f}, {:+.3f}]".format(score["mean_score"], *score["score_ci"]))
        for name, score in document["tasks"].items()
    ]
    say("{agent}: {games:,} games of each task".format(**document))
    show_table("", ["task", "mean score [95%]"], rows)
    for name, reason in document["skipped"].items():
        say(f"Skipped {name}: {reason}")
    if document["games"] < TEST_GAMES:
        say(f"This is a trial. The benchmark's own scores are over {TEST_GAMES:,} games.")


def benchmark(
    context: Context,
    spec: Annotated[
        str | None,
        Argument(
            metavar="[SPEC]",
            help=f"An agent. {PLACEHOLDER} in it stands for each task's name. With none, the "
            "tasks are listed.",
            show_default=False,
        ),
    ] = None,
    names: Annotated[
        list[str] | None,
        Option("--task", metavar="NAME", help="Repeatable. Default: all that the agent can play."),
    ] = None,
    games: Annotated[
        int, Option(metavar="N", help="Play only the first N test games of each task, as a trial.")
    ] = TEST_GAMES,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    out: OutFlag = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Score an agent on a fixed suite of tasks."""
    tasks = [get_task(name) for name in names or TASKS]
    checked_count("--games", games, TEST_GAMES)
    document: dict[str, Any] = {"wargym_version": __version__}
    if spec is None:
        document["tasks"] = {task.name: _description(task) for task in tasks}
        with guard_file(context, out):
            deliver(document, as_json, out, lambda: _show_tasks(tasks))
        return
    agents, skipped = _agents_for(spec, tasks, may_skip=not names)
    inputs = fingerprint(tasks[0].test.rules, agent=agents) if out else None
    with Workers(workers, ray) as pool, guard_file(context, out, inputs):
        scores = {}
        with ProgressBar("Playing", games * len(agents)) as progress_bar:
            for name, agent in agents.items():
                progress_bar.announce(name)
                score = TASKS[name].score(agent, games, pool, progress_bar.count_games)
                scores[name] = structs.asdict(score)
        document |= {"agent": spec, "games": games, "tasks": scores, "skipped": skipped}
        deliver(document, as_json, out, lambda: _show_scores(document))
