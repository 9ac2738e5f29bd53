"""Stable-Baselines3's MaskablePPO against a bot. It needs `pip install ".[train]"`.

python examples/maskable_ppo.py monster-mash --seat troops --out runs/sb3
wargym match monster-mash --agent troops=runs/sb3/agent.py:Agent --agent monster=random
"""

import argparse
import functools
import shutil
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor

from wargym_training import sb3_vec_env

CONFIG = {"learning_rate": 1e-3, "n_steps": 64, "batch_size": 512, "n_epochs": 3, "gamma": 0.999}


def save(model, folder):
    """The weights, and beside them a copy of this file to play them."""
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder / "model.zip")
    shutil.copyfile(__file__, folder / "agent.py")
    return f"{folder / 'agent.py'}:Agent"


@functools.cache
def load(path, rules):
    # `MaskablePPO.load` would unpickle the file, and reseed NumPy and torch. This reads weights.
    with torch.random.fork_rng():
        model = MaskablePPO("MlpPolicy", sb3_vec_env(rules, 8), **CONFIG)
    model.set_parameters(str(path))
    return model


class Agent:
    def act(self, view):
        model = load(Path(__file__).with_name("model.zip"), view.rules)
        mask = [index < len(view.decision.options) for index in range(64)]
        return model.predict(view.observation(), action_masks=mask, deterministic=True)[0]


def learn(task):
    """The same as a learner, for `--method examples/maskable_ppo.py:learn`."""
    model = MaskablePPO("MlpPolicy", VecMonitor(task.sb3_vec_env(64)), seed=task.seed, **CONFIG)
    while task.steps_used < task.steps:
        model.learn(1, reset_num_timesteps=False)  # one rollout
        if games := model.ep_info_buffer:
            task.log(sum(game["r"] for game in games) / len(games))
    return save(model, task.folder)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="monster-mash")
    parser.add_argument("--seat")
    parser.add_argument("--opponent", default="random")
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--out", type=Path, default=Path("runs/sb3"))
    args = parser.parse_args(arguments)
    env = VecMonitor(sb3_vec_env(args.scenario, 64, seat=args.seat, opponent=args.opponent))
    model = MaskablePPO("MlpPolicy", env, seed=0, verbose=1, **CONFIG).learn(args.steps)
    score, _ = evaluate_policy(model, env, n_eval_episodes=64, deterministic=False)
    print(f"Mean score {score:+.2f}. Play it as {save(model, args.out)}")


if __name__ == "__main__":
    main()
