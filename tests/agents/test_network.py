"""A network's files, and playing by one."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import wargym
from tests.loaders import SAMPLES
from wargym.api.loading import load_ruleset
from wargym_agents import make_agent
from wargym_agents.loading import load_policy
from wargym_agents.network.file import Network
from wargym_agents.network.weights import Names, reindexed
from wargym_agents.specs import AgentSpec

SAMPLE = SAMPLES / "network-v2.json"


def first_move():
    game = wargym.new_game("monster-mash", 0)
    while (game.decision.seat, game.decision.kind) != ("troops_0", "move"):
        game.apply(0)
    return game.view("troops_0")


@pytest.fixture
def folder(tmp_path):
    load_policy(SAMPLE).save(tmp_path)
    return tmp_path


def test_the_sample_overrules_its_playbook(folder):
    view = first_move()
    assert load_policy(SAMPLE).playbook.player().act(view) == 0
    for agent in (make_agent(SAMPLE), pickle.loads(pickle.dumps(make_agent(folder)))):
        assert view.decision.options[agent.act(view)].tag == "move.short"


def test_saving_keeps_the_stored_form_and_adds_the_version(folder):
    (weights,) = folder.glob("*.safetensors")
    assert weights.read_bytes() == next(SAMPLES.glob("network-v2-*.safetensors")).read_bytes()
    assert json.loads((folder / "policy.json").read_text())["wargym_version"] == wargym.__version__


def test_it_scores_alike_when_the_rules_list_things_in_another_order():
    old = load_policy(SAMPLE)
    names = Names(
        *(["novel", *reversed(getattr(old.names, f))] for f in Names.__struct_fields__[:4])
    )
    moved = Network(
        old.playbook, names, {"troops": reindexed(old.sides["troops"], old.names, names)}
    )
    assert not np.array_equal(
        moved.sides["troops"]["tag_bias"][1:, 1:], old.sides["troops"]["tag_bias"]
    )
    assert moved.player().scores(first_move()) == old.player().scores(first_move())


def test_saving_again_leaves_one_file_of_weights(folder):
    old = load_policy(folder)
    changed = old.sides["troops"] | {"prior_scale": old.sides["troops"]["prior_scale"] * 2}
    Network(old.playbook, old.names, {"troops": changed}).save(folder)
    assert sorted(path.suffix for path in folder.iterdir()) == [".json", ".safetensors"]
    assert np.array_equal(
        load_policy(folder).sides["troops"]["prior_scale"], changed["prior_scale"]
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.unlink(), "Cannot read .*the weights of"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9]), "is damaged"),
        (lambda file: file.write_bytes(pickle.dumps(shutil.which)), "is damaged"),
    ],
)
def test_spoilt_weights_are_refused(folder, spoil, message):
    spoil(next(folder.glob("*.safetensors")))
    with pytest.raises(wargym.UserError, match=message):
        make_agent(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"digest": "../../secret"}, "digest"),
        ({"sides": ["monster"]}, "not a network for monster"),
        ({"names": {"inputs": [], "features": [], "kinds": [], "tags": []}}, "wrong shape"),
        ({"version": 1}, ">= 2.*version"),
        ({"version": 99}, "version 99"),
    ],
)
def test_a_spoilt_header_is_refused(folder, change, message):
    file = folder / "policy.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(wargym.UserError, match=message):
        make_agent(folder)


def test_it_refuses_another_scenario():
    with pytest.raises(wargym.UserError, match="is for monster-mash, not zombies"):
        AgentSpec.parse(SAMPLE).check(load_ruleset("zombies", {}), "survivor")
    with pytest.raises(wargym.UserError, match="is for monster-mash, not zombies"):
        make_agent(SAMPLE).act(wargym.new_game("zombies", 0).view("survivor_0"))


def test_it_plays_without_torch_or_pickle():
    program = f"""
import sys
sys.modules["torch"] = None
import wargym, wargym_agents
def refuse(event, _):
    assert event != "pickle.find_class"
sys.addaudithook(refuse)
game, agent = wargym.new_game("monster-mash", 0), wargym_agents.make_agent({str(SAMPLE)!r})
while not game.over:
    game.apply(agent.act(game.view(game.decision.seat)))
print(game.turn)
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) >= 1


def test_players_share_their_layers_and_never_their_buffers():
    network, rules = load_policy(SAMPLE), load_ruleset("monster-mash", {})
    first, second = (network.player().binding(rules).scorers["troops"] for _ in range(2))
    assert first.layers is second.layers
    assert not np.shares_memory(first.embedding_array, second.embedding_array)
    assert not np.shares_memory(first.encoder.state.array, second.encoder.state.array)
