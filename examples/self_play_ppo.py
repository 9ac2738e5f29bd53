"""Masked self-play PPO on `wargym.Batch`, in one file to copy and edit. It needs torch.

    python examples/self_play_ppo.py monster-mash --out runs/ppo
    wargym match monster-mash --agent all=random --agent troops=runs/ppo/agent.py:Agent

One network plays every seat. It scores each option's row with the same weights, and its critic
values the position for every seat at once, so rewards reach a seat whoever moves next.
"""

import argparse
import functools
import shutil
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import wargym

ROLLOUT, EPOCHS, MINIBATCH = 64, 3, 512
LEARNING_RATE, GAMMA, LAMBDA = 2e-3, 0.999, 0.95
CLIP, ENTROPY, WIDTH = 0.2, 0.01, 64


class Network(nn.Module):
    def __init__(self, seats):
        super().__init__()
        self.situation = nn.Sequential(nn.Linear(304, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.option = nn.Linear(32, WIDTH)
        self.tag = nn.Embedding(640, WIDTH)
        self.score = nn.Linear(WIDTH, 1)
        self.values = nn.Linear(WIDTH, seats)

    def forward(self, observations, masks):
        parts = wargym.split_observation(observations)
        around = [parts["context"], parts["counters"], parts["entities"].flatten(1)]
        situation = self.situation(torch.cat(around, dim=1))
        games, rows = masks.nonzero(as_tuple=True)  # only the live rows: most are padding
        options = parts["options"][games, rows]
        tags = (options[:, 3] * 64).round().long()  # from the column tag_number
        hidden = torch.relu(self.option(options) + 0.3 * self.tag(tags) + situation[games])
        logits = torch.full(masks.shape, -1e9)
        logits[games, rows] = self.score(hidden)[:, 0]
        return Categorical(logits=logits), self.values(torch.relu(situation))


@torch.no_grad()
def collect(network, batch, step):
    """One rollout, flattened over time and games; the last step; and the scores of ended games."""
    moves, results, scores = [], [], []
    for _ in range(ROLLOUT):
        seen, masks, seats = map(torch.from_numpy, (step.observations, step.masks, step.seats))
        policy, values = network(seen, masks)
        actions = policy.sample()
        step = batch.step(actions.numpy())
        moves.append((seen, masks, seats, actions, policy.log_prob(actions), values))
        goes_on = torch.from_numpy(~(step.terminated | step.truncated))
        results.append((torch.from_numpy(step.rewards), goes_on[:, None]))
        scores += [list(game.outcome.scores.values()) for game in step.finished.values()]
    seen, masks, seats, actions, log_probs, values = map(torch.stack, zip(*moves, strict=True))

    next_values = network(torch.from_numpy(step.observations), torch.from_numpy(step.masks))[1]
    advantages, running = torch.zeros_like(values), 0.0
    for t, (rewards, goes_on) in reversed(list(enumerate(results))):
        error = rewards + GAMMA * goes_on * next_values - values[t]
        running = advantages[t] = error + GAMMA * LAMBDA * goes_on * running
        next_values = values[t]
    own = advantages.gather(2, seats[..., None])[..., 0]  # that of the seat which acted
    rollout = (seen, masks, actions, log_probs, own, advantages + values)
    return [part.flatten(0, 1) for part in rollout], step, scores


def update(network, optimiser, rollout):
    for _ in range(EPOCHS):
        for chosen in torch.randperm(len(rollout[0])).split(MINIBATCH):
            seen, masks, actions, log_probs, advantages, returns = (p[chosen] for p in rollout)
            policy, values = network(seen, masks)
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            ratio = (policy.log_prob(actions) - log_probs).exp()
            gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
            value_loss = (values - returns).square().mean()
            loss = -gain.mean() - ENTROPY * policy.entropy().mean() + 0.5 * value_loss
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()


@functools.cache
def load(path):
    weights = torch.load(path, weights_only=True)
    with torch.random.fork_rng():
        network = Network(len(weights["values.bias"]))
    network.load_state_dict(weights)
    return network


class Agent:
    """It plays the weights that lie beside this file."""

    def __init__(self):
        self.network = load(Path(__file__).with_name("weights.pt"))
        self.generator = torch.Generator()

    def reseed(self, seed):
        self.generator.manual_seed(seed % 2**63)

    @torch.no_grad()
    def act(self, view):
        mask = torch.arange(64) < len(view.decision.options)
        policy, _ = self.network(torch.from_numpy(view.observation())[None], mask[None])
        return int(torch.multinomial(policy.probs[0], 1, generator=self.generator))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="monster-mash")
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--games", type=int, default=64, help="played at once")
    parser.add_argument("--shaping", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/ppo"))
    args = parser.parse_args(arguments)
    torch.manual_seed(args.seed)
    shaping = wargym.Shaping(args.shaping, GAMMA)
    batch = wargym.Batch(args.scenario, args.games, args.seed, illegal="raise", shaping=shaping)
    network = Network(len(batch.seats))
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    step = batch.reset()
    for done in range(0, args.steps, ROLLOUT * args.games):
        rollout, step, scores = collect(network, batch, step)
        update(network, optimiser, rollout)
        if scores:
            means = zip(batch.seats, np.mean(scores, axis=0), strict=True)
            print(f"{done:>9,} steps:", *(f"{seat} {mean:+.2f}" for seat, mean in means))
    args.out.mkdir(parents=True, exist_ok=True)
    torch.save(network.state_dict(), args.out / "weights.pt")
    shutil.copyfile(__file__, args.out / "agent.py")
    print(f"Play it as {args.out / 'agent.py'}:Agent")


if __name__ == "__main__":
    main()
