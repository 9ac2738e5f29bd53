"""Experiments keep every player whole, and never name code to run."""

import json
from pathlib import Path

import pytest

from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym_agents.orders import Order
from wargym_agents.specs import AgentSpec
from wargym_training.arena.workers import Workers
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import (
    Condition,
    Criterion,
    Experiment,
    load_experiment,
)
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.output import OutputFolder

SAMPLES = Path(__file__).parents[1] / "samples"
DUEL = f"{SAMPLES / 'duel.py'}:Duel"
STRIKER = """
from pathlib import Path
Path(__file__).with_name("loaded").touch()
def strike(view):
    return [option.tag for option in view.asked().options].index("strike")
"""


def played(rules, experiment):
    evaluation = Evaluation(rules, experiment, 0)
    evaluate(Simulator(Workers(1)), [(evaluation, 6)])
    return evaluation


def experiment_of(side, *profiles):
    conditions = [Condition("one way", [profile]) for profile in profiles]
    return Experiment(side=side, conditions=conditions, criteria=[Criterion("", "score", 0.0)])


def steps_of(evaluation):
    return [runs[0].results.steps.tolist() for runs in evaluation.series]


def test_a_users_bot_is_played_again_only_if_the_user_names_it(tmp_path):
    (tmp_path / "mine.py").write_text(STRIKER)
    rules, bot = load_ruleset(DUEL, {}), AgentSpec.parse(f"{tmp_path / 'mine.py'}:strike")
    late = bot.under((Order("avoid", "strike", times=2), Order("avoid", "trip")))
    first = played(rules, experiment_of("knight", {"knight": bot, "rogue": late}))
    folder = OutputFolder(tmp_path, [DUEL])
    assert f"--agent {bot.name}" in folder.save_experiment(first, "a")
    (tmp_path / "loaded").unlink()
    with pytest.raises(UserError, match="--agent"):
        load_experiment(tmp_path / "experiments/a.json", rules)
    assert AgentSpec.parse(tmp_path / folder.save_agent(late, "a")).members[0].name == "tactician"
    assert not (tmp_path / "loaded").exists()
    again = played(rules, load_experiment(tmp_path / "experiments/a.json", rules, [bot]))
    assert steps_of(again) == steps_of(first)


def test_a_network_is_stored_once_and_plays_as_it_did(tmp_path):
    network = AgentSpec.parse(SAMPLES / "network-v2.json")
    rules = load_ruleset(network.source.playbook.scenario, {"max_turns": 2})
    side, bots = (
        next(iter(network.source.sides)),
        dict.fromkeys(rules.sides, AgentSpec.parse("greedy")),
    )
    ways = [network, network.under((Order("avoid", feature="is_move"),))]
    first = played(rules, experiment_of(side, *(bots | {side: way} for way in ways)))
    OutputFolder(tmp_path, [rules.name]).save_experiment(first, "a")
    path = tmp_path / "experiments/a.json"
    stored = json.loads(path.read_text())
    assert len(stored["networks"]) == 1
    assert steps_of(played(rules, load_experiment(path, rules))) == steps_of(first)
    path.write_text(json.dumps(stored | {"networks": []}))
    with pytest.raises(UserError, match="damaged"):
        load_experiment(path, rules)
