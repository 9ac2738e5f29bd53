"""`wargym tournament`."""

from pathlib import Path
from typing import Annotated, Final, cast

from typer import Argument, Option

from wargym.core.dice import derive_seed
from wargym.core.errors import UserError
from wargym.data.files import to_json, write_atomically
from wargym_agents.playbook.book import Playbook
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.budgets import budget_steps
from wargym_training.arena.tournament.entrants import enter
from wargym_training.arena.tournament.run import Tournament
from wargym_training.arena.tournament.sheets import sheets
from wargym_training.arena.tournament.standings import Standings
from wargym_training.arena.workers import Workers
from wargym_training.cli.flags import (
    HouseRulesFlag,
    JsonFlag,
    RayFlag,
    ScenarioArgument,
    SeedFlag,
    SetFlag,
    VariantFlag,
    WorkersFlag,
    ruleset_from,
    ruleset_words,
)
from wargym_training.cli.output import Meter, check_writable, deliver, say
from wargym_training.cli.standings import show_standings
from wargym_training.learn.training import train_playbook

DEFAULT_GAMES: Final = 200
DEFAULT_AGENTS: Final = ["random", "greedy", "assault", "ranged", "tactician"]
DOCUMENT: Final = "tournament.json"
PAGE: Final = "tournament.html"
ONE_FILE: Final = {".json": DOCUMENT, ".html": PAGE, ".htm": PAGE, ".csv": "ratings.csv"}


def _exploit(contest: Tournament, steps: int) -> None:
    rules, targets = contest.rules, len(contest.targets)
    with Meter("Training exploiters", steps) as meter:

        def train(side: str, target: AgentSpec | None) -> AgentSpec:
            number = len(contest.exploiters) + 1
            # Never the tournament's own seed: an exploiter is measured on games new to it.
            seed = derive_seed(contest.seed, -number) >> 31
            arena = Arena(rules, contest.workers, meter.count_steps)
            trained = train_playbook(arena, side, target, max(1, steps // targets), seed)
            return AgentSpec(f"exploiter-{number}", trained.playbook)

        contest.exploit(train)


def _save(contest: Tournament, standings: Standings, out: Path) -> None:
    only = ONE_FILE.get(out.suffix.lower())
    files = {DOCUMENT: to_json(standings)} | sheets(standings)
    if only is None:
        for name, text in files.items():
            write_atomically(out / name, text)
        for agent in contest.exploiters:
            cast(Playbook, agent.source).save(out / f"{agent.name}.json")
    if only in files:
        write_atomically(out, files[only])
    else:
        from wargym_training.arena.tournament.page import page_html

        page = page_html(standings, contest.typical_games(standings))
        write_atomically(out if only else out / PAGE, page)


def tournament(
    scenario: ScenarioArgument,
    specs: Annotated[
        list[str] | None,
        Argument(
            metavar="[SPEC]...",
            help=f"Agents; SIDE=SPEC enters one for one side. Default: {' '.join(DEFAULT_AGENTS)}.",
            show_default=False,
        ),
    ] = None,
    games: Annotated[
        int | None, Option(metavar="N", help=f"For each pairing. Default: {DEFAULT_GAMES}.")
    ] = None,
    budget: Annotated[
        str | None,
        Option(
            metavar="quick|standard|deep",
            help="In place of --games: about 2, 10 or 60 minutes of bots' games on two cores.",
        ),
    ] = None,
    exploit: Annotated[
        str | None,
        Option(
            metavar="quick|standard|deep",
            help="Spend this budget on training an answer to each agent, for tighter bounds.",
        ),
    ] = None,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="PATH", help="A folder for the page, JSON and CSV; or one .html, .json or .csv."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Play every pairing of some agents on the same seeds, and rate them on each side."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    sides = enter(rules, specs or DEFAULT_AGENTS)
    steps, exploit_steps = (budget_steps(b) if b is not None else 0 for b in (budget, exploit))
    if exploit_steps and len(sides) < len(rules.sides):
        raise UserError(f"--exploit needs one side on each team; {rules.name} has allied sides.")
    page = None if out is None or out.suffix.lower() in ONE_FILE else out / PAGE
    words = ruleset_words(scenario, sets, variant, house_rules)
    with Workers(workers, ray) as pool:
        check_writable(page or out)
        contest = Tournament(rules, pool, sides, seed, words)
        if games is None:
            games = contest.games_for(steps) if steps else DEFAULT_GAMES
        with Meter("Playing", games * len(contest.meetings)) as meter:
            contest.play(games, meter.advance)
        if exploit_steps:
            _exploit(contest, exploit_steps)
        standings = contest.standings()
        try:
            if out is not None:
                _save(contest, standings, out)
        finally:
            deliver(standings, as_json, None, lambda: show_standings(standings))
    if not as_json and (page or not out):
        say(f"Page: {page}" if page else "For a page with replays, JSON and CSV, add --out DIR.")
