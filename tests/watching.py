"""Games to look at, for the tests of replays, the viewer and the play server."""

import shlex
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import wargym
from wargym.api.loading import load_ruleset
from wargym_agents import make_agent
from wargym_agents.specs import AgentSpec
from wargym_training.play.session import Session

SAMPLES = Path(__file__).parent / "samples"
DUEL = f"{SAMPLES / 'duel.py'}:Duel"
MARKUP = "</script><b>x"
CROWD = {"players": 4, "home_spawn_points": 6, "spawn_from_turn": 1}  # over 300 zombies


def places(game):
    """Straight from the engine, and not from its record."""
    return [
        (unit.team, model.x, model.y, model.radius if model.hull is None else 0)
        for unit in game.standing()
        for model in unit.models
    ]


@cache
def watched(scenario, agent="tactician", seed=3, **settings):
    """A game's replay, and where the engine had its models at each choice and at the end."""
    game = wargym.new_game(scenario, seed, record=True, **settings)
    policies = [make_agent(agent) for _ in game.seats]
    truth = {}
    while decision := game.decision:
        truth[len(game.events)] = places(game)
        game.apply(policies[decision.seat_index].act(game.view(decision.seat)))
    truth[len(game.events) - 1] = places(game)
    return wargym.replay_of(game, dict.fromkeys(game.seats, agent), policies), truth


def scored_game():
    """The troops' playbook gives 1 to a short move, and 0 to all else."""
    game = wargym.new_game("monster-mash", 1, record=True, max_turns=2)
    policies = [make_agent("greedy"), make_agent(SAMPLES / "mixture-v1.json")]
    while decision := game.decision:
        game.apply(policies[decision.seat_index].act(game.view(decision.seat)))
    return wargym.replay_of(game, {}, policies)


def session_of(scenario, seat, folder, agent="tactician", seed=3, house=(), **settings):
    rules = load_ruleset(scenario, settings, house)
    lineup = [AgentSpec.parse(agent)] * len(rules.seats)
    return Session(rules, seed, [rules.seat_index(seat)], lineup, folder / "game.json")


def session_at(table, folder):
    """The first seat's session, at a position that a test has set in some installed scenario."""
    session = session_of(table.game.rules.name, table.game.seats[0], folder)
    session.game = table.game
    return session


def play_until(session, kind, turn=1):
    """The person follows every hint, up to a decision of some kind."""
    game = session.game
    while not (game.decision.kind == kind and game.turn >= turn):
        session.choose(session.hint()["index"])
    return session


@contextmanager
def serving(command, folder):
    """Run a `wargym play` command as typed. Gives its address, and its output once it stops."""
    words = [sys.executable, "-m", "wargym_training.cli", *shlex.split(command)[1:], "--no-browser"]
    said = []
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if "Play at" in line).split()[-1], said
        finally:
            server.terminate()
        said += server.stdout.readlines()
