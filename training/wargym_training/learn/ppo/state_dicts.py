"""A PPO model and its optimiser as the plain arrays of a checkpoint, and back."""

import torch
from torch import Tensor

from wargym_agents.network.weights import Weights
from wargym_training.learn.ppo.ppo import PPO


def to_arrays(model: PPO) -> Weights:
    tensors = dict(model.state_dict())
    for index, state in model.optimizer.state_dict()["state"].items():
        tensors |= {f"adam.{index}.{name}": value for name, value in state.items()}
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def load_arrays(model: PPO, arrays: Weights) -> bool:
    """Load what `to_arrays` gave, and say whether it fits. If not, the model is left unusable."""
    tensors, optimizer = {}, model.optimizer.state_dict()
    try:
        for name, array in arrays.items():
            if name.startswith("adam."):
                _, index, part = name.split(".")
                optimizer["state"].setdefault(int(index), {})[part] = torch.tensor(array)
            else:
                tensors[name] = torch.tensor(array)
        model.critic.replay_buffer = tensors["critic.replay_buffer"].to(model.device)
        model.load_state_dict(tensors)
        model.optimizer.load_state_dict(optimizer)
    except (KeyError, RuntimeError, ValueError):
        return False
    # The fused optimiser checks no shape, and would write past the end of a short array.
    return model.critic.is_valid() and all(
        isinstance(parameter, Tensor)
        and {part: value.shape for part, value in state.items()}
        == {"step": (), "exp_avg": parameter.shape, "exp_avg_sq": parameter.shape}
        and state["step"] >= 0
        and (state["exp_avg_sq"] >= 0).all()
        for parameter, state in model.optimizer.state.items()
    )
