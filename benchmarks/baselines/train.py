"""Train and test the benchmark's learners. Each run's result is saved as it ends.

python -m benchmarks.baselines.train runs/baselines
"""

import argparse
import itertools
import json
import time
from pathlib import Path

import numpy as np
import torch

import wargym
from benchmarks.maskable_ppo import ENVS, ROLLOUT, stock_model
from examples import full_ppo
from wargym.api.environments.base import MASKS
from wargym.data.files import write_atomically
from wargym_training.benchmark import get_task

TASKS = ("skirmish-v0", "monster-v0", "troops-v0")
SEEDS = (0, 1, 2)


class MaskableAgent:
    def __init__(self, model):
        self.model = model

    def act_batch(self, views):
        observations = np.array([view.observation() for view in views])
        masks = MASKS[[len(view.decision.options) for view in views]]
        return self.model.predict(observations, action_masks=masks, deterministic=True)[0]


def train_maskable_ppo(task, seed, report):
    shaping = wargym.Shaping(full_ppo.SHAPING, full_ppo.GAMMA)
    model = stock_model(task.train.sb3_vec_env(ENVS, shaping=shaping, illegal="raise"), seed * ENVS)
    scores = []

    def keep_scores(step, _):
        scores.extend(step["infos"][row]["score"] for row in step["dones"].nonzero()[0])
        return True

    for _ in range(task.steps // (ENVS * ROLLOUT)):
        model.learn(ENVS * ROLLOUT, keep_scores, reset_num_timesteps=False)
        report(model.num_timesteps, scores)
        scores.clear()
    return MaskableAgent(model)


def train_full_ppo(task, seed, report):
    return full_ppo.Agent(full_ppo.train(task, task.steps, seed, report))


LEARNERS = {"maskable-ppo": train_maskable_ppo, "full-ppo": train_full_ppo}


def run(learner, task, seed):
    curve = []

    def report(steps, scores):
        curve.append([steps, len(scores), sum(scores)])

    start = time.process_time()
    agent = LEARNERS[learner](task, seed, report)
    seconds = time.process_time() - start
    score = task.score(agent)
    return {
        "learner": learner,
        "task": task.name,
        "seed": seed,
        "cpu_seconds": round(seconds),
        "mean_score": score.mean_score,
        "score_ci": score.score_ci,
        "curve": curve,  # for each rollout: the steps so far, the games ended and their total score
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="runs that it holds are not made again")
    folder = parser.parse_args().folder
    torch.set_num_threads(1)
    for seed, task, learner in itertools.product(SEEDS, TASKS, LEARNERS):
        file = folder / f"{learner}-{task}-{seed}.json"
        if not file.exists():
            result = run(learner, get_task(task), seed)
            write_atomically(file, json.dumps(result))
            print(f"{file}: {result['mean_score']:+.3f} in {result['cpu_seconds']} s", flush=True)


if __name__ == "__main__":
    main()
