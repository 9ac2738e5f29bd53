"""Making lists, on the workers: at random, and by hill climbing on the surrogate model."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Final

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.dice import derive_seed
from wargym.core.errors import UserError
from wargym.data.armies.building import build_army
from wargym.data.armies.generator.mutation import mutate
from wargym.data.armies.generator.random_army import Review, random_army
from wargym.rules.missions.muster import reader_of
from wargym_training.arena.results import Floats
from wargym_training.audit.lists.features import features_of
from wargym_training.audit.lists.field import army_key
from wargym_training.audit.lists.surrogate import LinearModel, merit

ArmyData = dict[str, Any]  # what an army's file holds
MUTATIONS: Final = 12  # that are tried for each list that is played


def _review(recipe: Recipe, side: str) -> Review:
    rules = build_ruleset(recipe)
    reader = reader_of(rules.declared[army_key(side)])
    assert reader is not None
    return partial(reader.faults_of_draft, rules.settings)


@dataclass(frozen=True)
class DrawJob:
    """A random list, unless the scenario's checks defeat it."""

    recipe: Recipe
    side: str
    faction: str
    points: int
    seed: int

    def run(self) -> ArmyData | None:
        review = _review(self.recipe, self.side)
        with suppress(UserError):
            return random_army(self.faction, self.points, self.seed, review)
        return None


@dataclass(frozen=True)
class BreedJob:
    """The best descendant that the model sees. It is never the parent itself."""

    recipe: Recipe
    side: str
    parent: ArmyData
    model: LinearModel
    usual: Floats
    seed: int

    def run(self) -> ArmyData | None:
        review = _review(self.recipe, self.side)
        best, current = None, self.parent
        best_merit, current_merit = float("-inf"), self._merit(current)
        with suppress(UserError):  # no small change keeps it legal
            for attempt in range(MUTATIONS):
                child = mutate(current, derive_seed(self.seed, attempt), review)
                found = self._merit(child)
                if found >= best_merit:
                    best, best_merit = child, found
                if found >= current_merit:
                    current, current_merit = child, found
        return best

    def _merit(self, army: ArmyData) -> float:
        return merit(self.model.predict(features_of(build_army(army), self.side)), self.usual)
