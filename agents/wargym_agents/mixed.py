"""Playing each game as one of several agents."""

from typing import final

from wargym.core.dice import seeded_dice
from wargym.core.geometry import summed
from wargym.core.view import Policy, View


@final
class MixedPolicy(Policy):
    """`reseed` draws the agent, so it keeps to one for a whole game."""

    def __init__(self, members: list[tuple[float, Policy]]) -> None:
        self.members = members
        self.current = members[0][1]

    def reseed(self, seed: int) -> None:
        left = seeded_dice(seed).fraction(0) * summed([weight for weight, _ in self.members])
        for weight, policy in self.members:
            self.current = policy
            left -= weight
            if left < 0.0:
                break
        self.current.reseed(seed)

    def act(self, view: View) -> int:
        return self.current.act(view)
