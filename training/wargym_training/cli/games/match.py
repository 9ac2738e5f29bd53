"""`wargym match`."""

import os
import sys
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Final

from typer import Context, Option

from wargym import __version__
from wargym.api.loading import changed_settings
from wargym.core.errors import UserError, find_name
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.data.files import write_atomically
from wargym.rules.missions.muster import army_notes
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, Lineup, build_policies, each_seed, lineup_of
from wargym_training.arena.file_names import numbered
from wargym_training.arena.fingerprint import fingerprint
from wargym_training.arena.playout import play_out
from wargym_training.arena.stats import rate_interval
from wargym_training.arena.totals import Totals
from wargym_training.arena.workers import Workers
from wargym_training.cli.flags import (
    HouseRulesFlag,
    JsonFlag,
    OutFlag,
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
from wargym_training.cli.guard import guard_file, locked_folder
from wargym_training.cli.output import ProgressBar, deliver, say, show_army_notes, show_table

MAX_GAMES: Final = 2_000_000
GAMES_BY_BUDGET: Final = {"quick": 1_000, "standard": 10_000, "deep": 100_000}
DEFAULT_GAMES: Final = 200


@dataclass
class _ReplayFolder:
    """A replay whose name belongs to a different game takes the next that is free."""

    folder: Path
    scenario: str
    overwrite: bool
    first_renamed: Path | None = None

    def __call__(self, seed: int, replay: bytes) -> None:
        usual = self.folder / f"{self.scenario}-{seed}.json"
        file = next(name for name in numbered(usual) if self._can_replace(name, replay))
        write_atomically(file, replay)
        if file != usual:
            self.first_renamed = self.first_renamed or file

    def _can_replace(self, file: Path, replay: bytes) -> bool:
        if self.overwrite or not os.path.exists(file):
            return True
        with suppress(OSError):
            return file.read_bytes() == replay
        return False


def checked_lineup(rules: Ruleset, pairs: list[str] | None) -> Lineup:
    specs = {"all": "tactician"} | assignments("--agent", pairs, "SIDE=SPEC, such as all=greedy")
    lineup = lineup_of(rules, {name.lower(): AgentSpec.parse(spec) for name, spec in specs.items()})
    for seat, agent in zip(rules.seats, lineup, strict=True):
        agent.check(rules, seat.side)
    return lineup


def summarise(rules: Ruleset, lineup: Lineup, totals: Totals) -> dict[str, Any]:
    games = totals.games
    seats = {
        name: {
            "agent": lineup[seat].name,
            "win_rate": totals.wins[seat] / games,
            "win_ci": rate_interval(totals.wins[seat], games),
            "mean_score": totals.mean_score(seat),
            "score_ci": totals.score_interval(seat),
            "mean_points": totals.mean_points(seat),
        }
        for seat, name in enumerate(rules.seat_names)
    }
    counters = zip(rules.counter_names, (totals.counters / games).tolist(), strict=True)
    return {
        "wargym_version": __version__,
        "scenario": rules.name,
        "settings": changed_settings(rules),
        "army_notes": army_notes(rules),
        "games": games,
        "draws": totals.draws,
        "unfinished": totals.unfinished,
        "mean_turns": totals.turns / games,
        "endings": dict(totals.endings.most_common()),
        "seats": seats,
        "mean_counters": {name: mean for name, mean in counters if name},
        "fired": {rule.id: int(totals.fired[rule.slot]) for rule in rules.listed},
    }


def _show(summary: dict[str, Any]) -> None:
    rows = [
        (
            name,
            seat["agent"],
            "{:.1%} [{:.1%}, {:.1%}]".format(seat["win_rate"], *seat["win_ci"]),
            "{:+.3f} [{:+.3f}, {:+.3f}]".format(seat["mean_score"], *seat["score_ci"]),
            "" if seat["mean_points"] is None else f"{seat['mean_points']:.2f}",
        )
        for name, seat in summary["seats"].items()
    ]
    title = "{scenario}: {games:,} game".format(**summary) + "s" * (summary["games"] != 1)
    columns = ["seat", "agent", "wins [95%]", "mean score [95%]"]
    columns += ["mean points"] if any(row[-1] for row in rows) else []
    show_table(title, columns, [row[: len(columns)] for row in rows])
    endings = [
        (ending, f"{games:,}", f"{games / summary['games']:.1%}")
        for ending, games in summary["endings"].items()
    ]
    show_table("How the games ended", ["ending, whoever won", "games", "share of all"], endings)
    say(
        "{draws:,} drawn, {unfinished:,} unfinished, {mean_turns:.1f} turns on average.".format(
            **summary
        )
    )
    show_army_notes(summary["army_notes"])


def match(
    context: Context,
    scenario: ScenarioArgument,
    agents: Annotated[
        list[str] | None,
        Option(
            "--agent", metavar="SIDE=SPEC", help="A side, a seat or all. Default: all=tactician."
        ),
    ] = None,
    games: Annotated[int | None, Option(metavar="N", help=f"Default: {DEFAULT_GAMES}.")] = None,
    record: Annotated[
        Path | None, Option(metavar="DIR", help="Save a replay of each game.")
    ] = None,
    save_campaign: Annotated[
        Path | None,
        Option(metavar="FILE", help="Save the last game's heroes, where a scenario has campaigns."),
    ] = None,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    budget: Annotated[
        str | None,
        Option(
            metavar="quick|standard|deep", help="In place of --games: 1,000, 10,000 or 100,000."
        ),
    ] = None,
    out: OutFlag = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play games between agents."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    lineup = checked_lineup(rules, agents)
    budgeted = (
        GAMES_BY_BUDGET[find_name("budget", budget, GAMES_BY_BUDGET)] if budget else DEFAULT_GAMES
    )
    count = budgeted if games is None else games
    if not 1 <= count <= MAX_GAMES:
        raise UserError(f"--games must be from 1 to {MAX_GAMES:,}, not {count}.")
    inputs = fingerprint(rules, line_up=lineup) if out or save_campaign else None
    totals = Totals(rules, [[seat] for seat in range(len(lineup))])
    replays = None if record is None else _ReplayFolder(record, rules.name, overwrite)
    with (
        Workers(workers, ray) as pool,
        locked_folder(record),
        guard_file(context, out, inputs),
    ):
        if save_campaign is not None:
            with guard_file(context, save_campaign, inputs):
                game = start_game(rules, deque(each_seed(seed, count), maxlen=1).pop())
                play_out(game, build_policies(rules, lineup))
                rules.scenario.save_campaign(game, save_campaign)
        with ProgressBar("Playing", count) as progress_bar:
            arena = Arena(rules, pool, progress_bar.count_games)
            for part in arena.stream([lineup], each_seed(seed, count), replays):
                totals.add(part)
        if replays and replays.first_renamed:
            print(
                f"{record} holds other games on the same seeds. They are kept, and the new replays "
                f"have names such as {replays.first_renamed.name}. --overwrite replaces them.",
                file=sys.stderr,
            )
        summary = summarise(rules, lineup, totals)
        deliver(summary, as_json, out, lambda: _show(summary))
