"""Tianshou's DQN over the Gymnasium view.

    pip install tianshou==2.1.0
    python examples/tianshou_dqn.py monster-mash --seat troops --steps 20000

Only Tianshou's Q-learning reads masks. Its multi-agent mode takes the next actor's observation
for a seat's next one, so this trains one seat against a bot.
"""

import argparse

import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import wargym

ENVS = 4


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="monster-mash")
    parser.add_argument("--seat")
    parser.add_argument("--steps", type=int, default=20_000)
    args = parser.parse_args()
    torch.manual_seed(0)

    def make_env():
        env = wargym.SeatEnv(args.scenario, seat=args.seat, opponent="random", illegal="raise")
        return wargym.MaskInObservation(env, "obs", "mask")

    env = make_env()
    training, testing = (DummyVectorEnv([make_env] * ENVS) for _ in range(2))
    network = Net(
        state_shape=env.observation_space["obs"].shape, action_shape=64, hidden_sizes=[64, 64]
    )
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.2)
    dqn = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=1e-3),
        n_step_return_horizon=5,
        target_update_freq=200,
    )
    result = dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(
                dqn, training, VectorReplayBuffer(20_000, ENVS), exploration_noise=True
            ),
            test_collector=Collector(dqn, testing),
            max_epochs=1,
            epoch_num_steps=args.steps,
            collection_step_num_env_steps=100,
            update_step_num_gradient_steps_per_sample=0.1,
            test_step_num_episodes=ENVS,
            batch_size=64,
            show_progress=False,
        )
    )
    print(f"{result.train_step:,} steps. Best mean score in testing: {result.best_reward:+.2f}")


if __name__ == "__main__":
    main()
