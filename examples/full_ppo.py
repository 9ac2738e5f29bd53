"""PPO over the full observation, in one file to copy and edit. It needs torch.

    python examples/full_ppo.py skirmish-v0 --out runs/skirmish-v0
    wargym benchmark runs/skirmish-v0/agent.py:Agent --task skirmish-v0

The network is a Deep Sets encoder with a pointer head. It embeds each row of five of the
observation's tables, pools the rows into a state, and scores each option from its own row, its
target's row and that state. So it takes any scenario, mission or army.
"""

import argparse
import shutil
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import wargym
from wargym_training.benchmark import get_task

GAMES, ROLLOUT, EPOCHS = 128, 32, 2  # a minibatch is one step of every game
LEARNING_RATE, GAMMA, LAMBDA = 2e-3, 0.999, 0.95
CLIP, ENTROPY, SHAPING = 0.2, 0.01, 1.0
WIDTH, IDS = 64, 1024

# The tables that the network reads. For each: its columns of ids, and those that are no quantity.
TABLES = {
    "context": ("side phase kind", "unit"),
    "units": ("", "id carrier host inside shot_unit shot_terrain profile"),
    "counters": ("name", "value"),
    "zones": ("sort name counts", "only carrier body"),
    "options": ("tag", "unit terrain zone weapon detail"),
}
COLUMNS = wargym.observation_names(wargym.env("seize-ground").rules, "full")  # the same everywhere


def column(table, name):
    return COLUMNS[table].index(name)


def unpadded(observations):
    """For each table, the rows that are present, and the game and the place that each is from."""
    parts = wargym.split_observation(observations)
    parts["context"] = parts["context"][:, None]
    tables = {}
    for name in TABLES:
        games, places = parts[name][:, :, 0].nonzero()
        found = (parts[name][games, places], games, places)
        tables[name] = [torch.from_numpy(array).contiguous() for array in found]
    return tables


class RowEncoder(nn.Module):
    def __init__(self, table):
        super().__init__()
        ids, others = (names.split() for names in TABLES[table])
        self.ids = [column(table, name) for name in ids]
        self.is_quantity = torch.tensor([name not in ids + others for name in COLUMNS[table]])
        self.linear = nn.Linear(len(self.is_quantity), WIDTH)

    def forward(self, rows, embedding):
        encoded = self.linear(rows.clamp(-5, 5) * self.is_quantity)
        for at in self.ids:
            encoded = encoded + embedding(rows[:, at].long() % IDS)
        return encoded


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(IDS, WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.encoders = nn.ModuleDict({table: RowEncoder(table) for table in TABLES})
        self.state = nn.Sequential(nn.Linear(6 * WIDTH, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU())
        self.query, self.target = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.value = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, tables):
        """The policy and the value in each game."""
        rows, games, places = ({name: t[at] for name, t in tables.items()} for at in range(3))
        encoded = {name: self.encoders[name](rows[name], self.embedding) for name in TABLES}
        count = len(rows["context"])

        def pooled(vectors, groups, size):
            sums = torch.zeros(size, WIDTH).index_add(0, groups, vectors.relu())
            return (sums / groups.bincount(minlength=size).clamp(min=1)[:, None]).view(count, -1)

        units = torch.cat([torch.zeros(1, WIDTH), encoded["units"].relu()])  # pointer 0 is no unit
        units_before = torch.searchsorted(games["units"], torch.arange(count))

        def pointed_at(table):
            pointers = rows[table][:, column(table, "unit")].long()
            return (units_before[games[table]] + pointers) * (pointers > 0)

        teams = 2 * games["units"] + rows["units"][:, column("units", "is_enemy")].long()
        summaries = [encoded["context"].relu(), units[pointed_at("context")]]
        summaries.append(pooled(encoded["units"], teams, 2 * count))
        summaries += [pooled(encoded[name], games[name], count) for name in ("counters", "zones")]
        state = self.state(torch.cat(summaries, 1))

        shift, query = self.query(state).index_select(0, games["options"]).chunk(2, 1)
        targets = self.target(units).index_select(0, pointed_at("options"))
        scores = ((encoded["options"] + targets + shift).relu() * query).sum(1) / WIDTH**0.5
        logits = torch.full((count, 64), -1e9)
        logits[games["options"], places["options"]] = scores
        return Categorical(logits=logits, validate_args=False), self.value(state)[:, 0]


@torch.no_grad()
def collect(network, env, tables):
    """A minibatch for each step, the scores of the games that ended, and the next observation."""
    steps, results, scores = [], [], []
    for _ in range(ROLLOUT):
        policy, values = network(tables)
        actions = policy.sample()
        steps.append((tables, actions, policy.log_prob(actions)))
        observations, rewards, dones, _, infos = env.step(actions.numpy())
        results.append((values, torch.tensor(rewards).float(), torch.tensor(~dones)))
        if dones.any():
            scores += infos["final_info"]["score"][dones].tolist()
        tables = unpadded(observations)
    minibatches, advantages, next_values = [], 0.0, network(tables)[1]
    for step, (values, rewards, goes_on) in zip(steps[::-1], results[::-1], strict=True):
        # Generalised advantage estimation.
        advantages = rewards + GAMMA * goes_on * (next_values + LAMBDA * advantages) - values
        minibatches.append((*step, advantages, advantages + values))
        next_values = values
    return minibatches, scores, tables


def update(network, optimiser, minibatches):
    for _ in range(EPOCHS):
        for at in torch.randperm(len(minibatches)):
            tables, actions, old_log_probs, advantages, returns = minibatches[at]
            policy, values = network(tables)
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            ratio = (policy.log_prob(actions) - old_log_probs).exp()
            surrogate = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
            value_loss = (values - returns).square().mean()
            loss = -surrogate.mean() - ENTROPY * policy.entropy().mean() + 0.5 * value_loss
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()


def train(task, steps, seed, report):
    """After each rollout, `report` gets the steps so far and the scores of the games that ended."""
    torch.manual_seed(seed)
    shaping = wargym.Shaping(SHAPING, GAMMA)
    env = task.train.vector_env(
        GAMES, observation="full", shaping=shaping, illegal="raise", autoreset_mode="SameStep"
    )
    network = Network()
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, eps=1e-5, fused=True)
    tables = unpadded(env.reset(seed=seed * GAMES)[0])
    rollouts = steps // (GAMES * ROLLOUT)
    for done in range(rollouts):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rollouts)
        minibatches, scores, tables = collect(network, env, tables)
        update(network, optimiser, minibatches)
        report((done + 1) * GAMES * ROLLOUT, scores)
    return network


class Agent:
    """It takes the likeliest option. With no network given, it loads the one beside this file."""

    def __init__(self, network=None):
        if network is None:
            network = Network()
            network.load_state_dict(torch.load(Path(__file__).with_name("weights.pt")))
        self.network = network

    @torch.no_grad()
    def act_batch(self, views):
        observations = np.array([wargym.full_observation(view) for view in views])
        return self.network(unpadded(observations))[0].mode


def show(steps, scores):
    if scores:
        print(f"{steps:>10,} steps: mean score {np.mean(scores):+.2f} in {len(scores)} games")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default="skirmish-v0")
    parser.add_argument("--steps", type=int, help="default: the task's budget")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="a new folder; default: runs/TASK")
    args = parser.parse_args(arguments)
    torch.set_num_threads(1)
    task = get_task(args.task)
    folder = args.out or Path("runs", task.name)
    if (folder / "weights.pt").exists():
        parser.error(f"{folder} holds a trained network already: name another folder with --out")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(__file__, folder / "agent.py")
    network = train(task, args.steps or task.steps, args.seed, show)
    torch.save(network.state_dict(), folder / "weights.pt")
    print(f"Test it: wargym benchmark {folder / 'agent.py'}:Agent --task {task.name}")


if __name__ == "__main__":
    main()
