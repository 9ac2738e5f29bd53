"""RLlib's PPO over the AEC view, with a policy for each side.

pip install "ray[rllib]==2.61.0" torch
python examples/rllib_ppo.py monster-mash --steps 20000
"""

import argparse
import os
import site
import tempfile
from pathlib import Path
from unittest import mock

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system: listen on loopback only

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

import wargym

BATCH = 512


class Masked(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        size = self.observation_space["observation"].shape[0]
        self.body = nn.Sequential(nn.Linear(size, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh())
        self.actor = nn.Linear(64, 64)
        self.critic = nn.Linear(64, 1)

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        logits = self.actor(self.body(seen["observation"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.critic(self.body(batch[Columns.OBS]["observation"])).squeeze(-1)


def start_ray(home, cores):
    # Even with usage statistics off, Ray asks the cloud providers' metadata addresses where it
    # is running, unless it finds this file in its home folder.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    with mock.patch.dict(os.environ, HOME=home, PYTHONUSERBASE=site.getuserbase()):
        ray.init("local", _node_ip_address="127.0.0.1", include_dashboard=False, num_cpus=cores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="monster-mash")
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--runners", type=int, default=1, help="processes that play games")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        start_ray(home, args.runners + 1)
        train(args)
        ray.shutdown()


def train(args):
    register_env("wargym", lambda _: PettingZooEnv(wargym.env(args.scenario, illegal="raise")))
    algorithm = (
        PPOConfig()
        .environment("wargym")
        .env_runners(num_env_runners=args.runners)
        .multi_agent(
            policies=set(wargym.env(args.scenario).rules.sides),
            policy_mapping_fn=lambda seat, *_, **__: seat.rpartition("_")[0],
        )
        .rl_module(rl_module_spec=RLModuleSpec(module_class=Masked))
        .training(train_batch_size_per_learner=BATCH, minibatch_size=128, num_epochs=3, lr=1e-3)
        .debugging(seed=0)
        .build_algo()
    )
    for done in range(0, args.steps, BATCH):
        scores = algorithm.train()["env_runners"].get("agent_episode_returns_mean", {})
        print(f"{done + BATCH:>7,} steps:", *(f"{s} {mean:+.2f}" for s, mean in scores.items()))
    algorithm.stop()


if __name__ == "__main__":
    main()
