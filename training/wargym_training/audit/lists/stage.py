"""The audit's stage that searches the army lists."""

from dataclasses import dataclass
from typing import Final

from wargym.core.errors import UserError
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.lists.claims import list_claims
from wargym_training.audit.lists.field import army_setting_of, field_of
from wargym_training.audit.lists.search import ListEvolution
from wargym_training.audit.search.context import AuditContext

LEAST_GAMES: Final = 200


@dataclass(frozen=True)
class ListSearch:
    claims: list[Claim]
    not_searched: list[str]


def search_lists(context: AuditContext, steps: float) -> ListSearch:
    """Breed lists against the field, and claim those that only this game makes strong."""
    rules, sim = context.rules, context.sim
    has_armies = len(rules.sides) == 2 and all(army_setting_of(rules, s) for s in rules.sides)
    if not (has_armies and rules.scenario.scores_are_results):
        return ListSearch([], [])
    if sim.games_for(steps) < LEAST_GAMES:
        return ListSearch([], ["Army lists of its own making. --budget standard searches them."])
    try:
        field = field_of(rules, context.config.armies)
        for mission in field.missions:
            field.ruleset(mission, {})
    except UserError as error:
        return ListSearch([], [f"Army lists of its own making. {error}"])
    search = ListEvolution(sim, field, context.stages.begin("Breeding army lists"))
    finalists = search.run(steps)
    note = (
        f"Army lists other than the {len(search.candidates):,} that were bred and played, and "
        "lists that need a plan: the tactician played them all."
    )
    return ListSearch(list_claims(finalists, search, context.folder), [note])
