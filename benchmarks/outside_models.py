"""How well other people's models and search bots play here.

python -m benchmarks.outside_models match      # a torch policy in `match`, against its own loop
python -m benchmarks.outside_models workers    # two workers against one; needs two idle cores
python -m benchmarks.outside_models openspiel  # IS-MCTS plays whole games
"""

import argparse
import statistics
import time

import numpy as np

import wargym
from wargym.api.environments.base import MASKS
from wargym_training.benchmark import get_task

TASKS = ("troops-v0", "skirmish-v0")  # the cheapest steps, and an army's
ROUNDS = 3  # the two things compared take turns, as a machine's speed drifts
MATCH_GAMES, LOOP_ENVS = 200, 64
WARM_UP_STEPS, WORKER_ROUNDS, ROUND_DECISIONS = 100, 11, 4096
WORKER_CASES = [(task, games, "compact") for task in TASKS for games in (64, 256)]
WORKER_CASES += [(task, 128, "full") for task in TASKS]


class TorchAgent:
    """An untrained network of MaskablePPO's default size. It counts its choices."""

    def __init__(self):
        import torch

        torch.manual_seed(0)
        torch.set_num_threads(1)
        self.torch, nn, self.decisions = torch, torch.nn, 0
        layers = [nn.Linear(2352, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 64)]
        self.network = nn.Sequential(*layers).requires_grad_(False)

    def choose(self, observations, masks):
        self.decisions += len(observations)
        logits = self.network(self.torch.from_numpy(observations))
        return logits.masked_fill(self.torch.from_numpy(masks == 0), -1e9).argmax(1).numpy()

    def act_batch(self, views):
        observations = np.array([view.observation() for view in views])
        return self.choose(observations, MASKS[[len(view.decision.options) for view in views]])


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def own_loop(agent, task, decisions):
    env = task.test.vector_env(LOOP_ENVS, autoreset_mode="SameStep")
    observations, infos = env.reset(seed=0)
    for _ in range(round(decisions / LOOP_ENVS)):
        observations, *_, infos = env.step(agent.choose(observations, infos["action_mask"]))


def match():
    """CPU time for the same number of decisions. `score` plays its games as `match` does."""
    agent = TorchAgent()
    for task in map(get_task, TASKS):
        task.score(agent, 2)  # to load the rules
        ratios = []
        for _ in range(ROUNDS):
            agent.decisions = 0
            in_match = cpu_seconds(task.score, agent, MATCH_GAMES)
            ratios.append(in_match / cpu_seconds(own_loop, agent, task, agent.decisions))
        print(f"{task.name}: match takes {statistics.median(ratios):.2f} times the vector loop")


def random_steps(env, rng, steps):
    """The seconds that they take."""
    masks, start = env.action_masks(), time.perf_counter()
    for _ in range(steps):
        _observations, *_, infos = env.step(
            rng.integers(masks.sum(axis=1))
        )  # held, as in a learner
        masks = infos["action_mask"]
    return time.perf_counter() - start


def speed_ups(task, games, observation):
    """Of two workers over one, in each round. Both play the same games."""
    envs = [task.train.vector_env(games, workers=n, observation=observation) for n in (1, 2)]
    players = [(env, np.random.default_rng(0)) for env in envs]
    for env, rng in players:
        env.reset(seed=0)
        random_steps(env, rng, WARM_UP_STEPS)
    steps = ROUND_DECISIONS // games
    rounds = [[random_steps(*player, steps) for player in players] for _ in range(WORKER_ROUNDS)]
    envs[1].close()
    return [one / two for one, two in rounds]


def workers():
    for name, games, observation in WORKER_CASES:
        low, median, high = statistics.quantiles(speed_ups(get_task(name), games, observation))
        print(
            f"{name}, {games} games, {observation}: two workers give {median:.2f} times one "
            f"(quartiles {low:.2f} and {high:.2f})",
            flush=True,
        )


def openspiel():
    from open_spiel.python.algorithms import ismcts, mcts

    from wargym.api.openspiel import OpenSpielGame

    for task in map(get_task, TASKS):
        scenario, settings = task.test.scenario, task.test.settings
        game, plain = (
            OpenSpielGame(scenario, 0, **settings),
            wargym.new_game(scenario, 0, **settings),
        )
        bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(), uct_c=2, max_simulations=4)
        state, start = game.new_initial_state(), time.process_time()
        while not state.is_terminal():
            action = bot.step(state)
            state.apply_action(action)
            plain.apply(action)  # it refuses an illegal one
        if plain.outcome != state.game.outcome:
            raise SystemExit(f"{scenario}: the adapter's game is not the engine's.")
        print(
            f"{scenario}: {len(state.history())} decisions in {time.process_time() - start:.1f} "
            f"CPU-seconds. {plain.outcome.reason}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    checks = {check.__name__: check for check in (match, workers, openspiel)}
    parser.add_argument("check", choices=checks)
    checks[parser.parse_args().check]()
