"""Playing a crash file's game again."""

from pathlib import Path

from wargym.api.crash_file import CRASH_FORMAT, CRASH_VERSION, Crash
from wargym.api.loading import HouseRules, load_ruleset, stored_scenario, with_settings
from wargym.core.errors import UserError, quoted
from wargym.core.game import Game
from wargym.core.running.starting import blank_game, set_up
from wargym.data.files import read_document


def load_crash(path: str | Path) -> Crash:
    return read_document(Path(path), CRASH_FORMAT, CRASH_VERSION, Crash)


def unstarted(crash: Crash, scenario: str | None = None, house_rules: HouseRules = ()) -> Game:
    """A crash's game before its set-up. It records, so that a failure leaves its log.

    A file never names code to run, so the caller gives any house rules, and any scenario that
    is not installed.
    """
    found = scenario or stored_scenario(crash.scenario, crash.mission)
    rules = load_ruleset(found, {}, house_rules)
    if len(rules.recipe.house) != len(crash.house_rules):
        names = ", ".join(quoted(rule.get("name")) for rule in crash.house_rules) or "none"
        raise UserError(f"Give the house rules that this game had, with --house-rules: {names}.")
    return blank_game(with_settings(rules, crash.settings), crash.seed, True)


def play_again(crash: Crash, game: Game) -> Game:
    """Make a crash's choices in an `unstarted` game, and look at it as the next player would."""
    set_up(game)
    for choice in crash.choices:
        game.pick(choice)
    if game.decision is not None:
        game.view(game.decision.seat).observation()
    return game
