"""TorchRL's PPO over the Parallel view, with one policy for every seat.

pip install torchrl==0.15.0
python examples/torchrl_ppo.py monster-mash --steps 20000
"""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value.functional import generalized_advantage_estimate

import wargym

ROLLOUT, EPOCHS, GAMMA, LAMBDA = 256, 3, 0.999, 0.95
SEEN = ("seats", "observation", "observation")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="monster-mash")
    parser.add_argument("--steps", type=int, default=20_000)
    args = parser.parse_args()
    torch.manual_seed(0)
    game = wargym.parallel_env(args.scenario, illegal="raise", shaping=1.0)
    env = PettingZooWrapper(
        game,
        group_map={"seats": game.possible_agents},
        use_mask=True,
        done_on_any=False,
        categorical_actions=True,
        seed=0,
    )
    size = env.observation_spec[SEEN].shape[-1]
    actor = ProbabilisticActor(
        TensorDictModule(MLP(size, 64, num_cells=[64, 64]), [SEEN], [("seats", "logits")]),
        in_keys={"logits": ("seats", "logits"), "mask": ("seats", "action_mask")},
        out_keys=[("seats", "action")],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        log_prob_key=("seats", "log_prob"),
    )
    critic = ValueOperator(MLP(size, 1, num_cells=[64, 64]), [SEEN], [("seats", "value")])
    ppo = ClipPPOLoss(actor, critic, reduction="none")
    ppo.set_keys(
        action=("seats", "action"),
        sample_log_prob=("seats", "log_prob"),
        value=("seats", "value"),
        advantage=("seats", "advantage"),
        value_target=("seats", "value_target"),
    )
    optimiser = torch.optim.Adam(ppo.parameters(), 1e-3)

    start = env.reset()
    for done in range(0, args.steps, ROLLOUT):
        with torch.no_grad():
            steps = []
            for _ in range(ROLLOUT):
                step, start = env.step_and_maybe_reset(actor(start))
                steps.append(step)
            data = torch.stack(steps)
            after = critic(data["next"])["seats"]
            data["seats", "advantage"], data["seats", "value_target"] = (
                generalized_advantage_estimate(
                    GAMMA,
                    LAMBDA,
                    critic(data)["seats", "value"],
                    after["value"],
                    after["reward"],
                    after["done"],
                    after["terminated"],
                    time_dim=0,
                )
            )
        acting = data["seats", "info", "acting"].bool()  # a waiting seat has chosen nothing
        for _ in range(EPOCHS):
            losses = ppo(data)
            choosing = (losses["loss_objective"] + losses["loss_entropy"]).view(acting.shape)
            loss = choosing[acting].mean() + losses["loss_critic"].mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        ended = int(data["next", "done"].sum())
        print(f"{done + ROLLOUT:>7,} steps: loss {loss.item():+.3f}, {ended} games ended")


if __name__ == "__main__":
    main()
