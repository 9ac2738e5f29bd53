"""Picking a recorded game up again, from one of its moments."""

from contextlib import suppress

from wargym.api.loading import load_ruleset, scenario_names, stored_scenario, with_settings
from wargym.api.plugins import Source
from wargym.core.errors import UserError, quoted
from wargym.core.events import Choice
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.render.moments import checked_moment
from wargym.render.replay import Replay
from wargym.rules.free_choices import make_choice
from wargym_agents.specs import agent_names


def rules_of(replay: Replay, scenario: str | None, house: list[Source]) -> Ruleset:
    """A replay never names code to run: its scenario is installed, or else the user names it."""
    if scenario is None and replay.mission is None and replay.scenario not in scenario_names():
        raise UserError(
            f"The replay's scenario, {quoted(replay.scenario)}, is not installed. "
            "Name its file: wargym play FILE.py:NAME --from ..."
        )
    rules = load_ruleset(scenario or stored_scenario(replay.scenario, replay.mission), {}, house)
    if rules.name != replay.scenario:
        raise UserError(f"The replay is of {quoted(replay.scenario)}, not of {rules.name}.")
    given = {source.digest for source in house}
    for rule in replay.house_rules:
        if rule.get("hash") not in given:
            raise UserError(
                f"The game had the house rules {quoted(rule.get('name'))}. "
                "Give that file, as it was then, with --house-rules."
            )
    return with_settings(rules, replay.settings)


def bots_of(replay: Replay) -> dict[str, str]:
    """The seats that installed bots played."""
    return {seat: name for seat, name in replay.agents.items() if name in agent_names()}


def choices_until(replay: Replay, rules: Ruleset, moment: int) -> list[Choice]:
    """The choices made up to a moment, once it is sure that they still lead to that moment."""
    if replay.seed is None:
        raise UserError("This replay holds only what one seat saw, which is too little to play on.")
    recorded = replay.events[: checked_moment(replay, moment) + 1]
    choices = replay.choices[: sum(bool(entry.seat) for entry in recorded)]
    game = start_game(rules, replay.seed, True)
    with suppress(UserError):  # where it went astray is found below
        for choice in choices:
            make_choice(game, choice)
    again = [(event.seat, event.dice, event.models, event.removed) for event in game.events]
    for at, entry in enumerate(recorded):
        if again[at : at + 1] != [(entry.seat, entry.dice, entry.models, entry.removed)]:
            hint = f" You can take over with --at {at - 1} or earlier." if at else ""
            raise UserError(
                f"Under today's rules this game goes differently from moment {at}.{hint}"
            )
    return choices
