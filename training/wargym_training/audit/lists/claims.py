"""`list`: an army does much better here than in the standard missions, and what sets it apart."""

from collections import Counter
from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.data.armies.army import Army
from wargym.data.armies.sources import army_toml
from wargym.data.files import write_atomically
from wargym.rules.missions.vocabulary.words import listed
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.lists.features import NOUNS, counts_of
from wargym_training.audit.lists.field import AUDITED
from wargym_training.audit.lists.search import Candidate, ListEvolution
from wargym_training.audit.lists.surrogate import edges
from wargym_training.audit.output import OutputFolder

LEAST_LEAD: Final = 0.3  # in score, which is 15 points of win rate
WORTH_TESTING: Final = 0.25
MAX_CLAIMS: Final = 2
CLEAR_DEVIATIONS: Final = 2.0  # from a typical list; more is no more telling
LEAST_CORRELATION: Final = 0.15
MANY_TIMES: Final = 2.0  # as many points as usual


@dataclass(frozen=True)
class Hallmark:
    """Something that a list has many or few of."""

    word: str
    count: int
    typical: int

    @property
    def phrase(self) -> str:
        amount = "extra" if self.count > self.typical else "few" if self.count else "no"
        return f"{amount} {NOUNS[self.word]}"


def hallmark_of(one: Candidate, search: ListEvolution) -> Hallmark | None:
    """Of the ways in which a list is unusual, the one that went most with doing better here."""
    played = [other for other in search.candidates if other.games.all()]
    results = np.array([other.totals / other.games for other in played])
    leads = results[:, 0] - results[:, 1:].mean(axis=1)
    counts = [counts_of(other.army) for other in played]
    typical, own = [counts_of(other.army) for other in search.unbred], counts_of(one.army)
    found = []
    for word in NOUNS:
        roots = np.sqrt([count[word] for count in counts])
        usual = np.array([count[word] for count in typical])
        hallmark = Hallmark(word, own[word], round(float(np.median(usual))))
        if roots.std() and leads.std() and hallmark.count != hallmark.typical:
            deviations = (hallmark.count - hallmark.typical) / max(0.5, float(usual.std()))
            correlation = float(np.corrcoef(roots, leads)[0, 1] * np.sign(deviations))
            if correlation >= LEAST_CORRELATION and abs(deviations) >= 1.0:
                found.append((correlation * min(abs(deviations), CLEAR_DEVIATIONS), hallmark))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _rich_counter(one: Candidate, search: ListEvolution) -> str:
    """The side's counter, if any, of which the list earns far more than the usual armies."""
    ratios = {
        name: total / one.games[0] / max(0.5, search.usual_counters.get(name, 0.0))
        for name, total in one.counters.items()
        if name.startswith(f"{one.side}_")
    }
    richest = max(ratios, key=ratios.__getitem__, default="")
    return richest if ratios.get(richest, 0.0) >= MANY_TIMES else ""


def _roster(army: Army) -> str:
    units = Counter(
        unit.name.rstrip(" 0123456789") + f" ({len(unit.profiles)})" * (len(unit.profiles) > 1)
        for unit in army.units
    )
    return listed([f"{count} x " * (count > 1) + name for name, count in units.items()], "and")


def _title_of(mission: str) -> str:
    return mission.replace("-", " ").title()


def _experiment(one: Candidate, data: object, search: ListEvolution) -> Experiment:
    """The list here, then in the standard missions, its best first; and last the usual armies."""
    field, own = search.field, {one.side: data}
    standard = sorted(
        zip(one.scores[1:], search.missions[1:], edges(search.usual[one.side]), strict=True),
        reverse=True,
    )
    conditions, criteria = [field.condition("this list", AUDITED, own)], []
    for at, (_, mission, edge) in enumerate(standard, 1):
        name, null = _title_of(mission), round(float(edge), 2)
        conditions.append(field.condition(f"this list in plain {name}", mission, own))
        measure = f"score gained over the same list in {name}"
        criteria.append(Criterion(measure, "score", null + LEAST_LEAD, null, baseline=at))
    measure = "score gained over the usual armies"
    criteria.append(Criterion(measure, "score", LEAST_LEAD, baseline=len(conditions)))
    conditions.append(field.condition("the usual armies", AUDITED, {}))
    return Experiment(side=one.side, conditions=conditions, criteria=criteria)


def _earnings(evaluation: Evaluation, counter: str) -> str:
    own, usual = (
        series.results.counters[:, series.rules.counter_names.index(counter)].mean()
        for series in (evaluation.series[0][0], evaluation.series[-1][0])
    )
    text = next(c.text for c in evaluation.rules.counters if c.name == counter)
    return f" With it, {text} come to {own:.1f} a game, and with the usual armies to {usual:.1f}."


def _claim(
    one: Candidate,
    hallmark: Hallmark | None,
    counter: str,
    search: ListEvolution,
    folder: OutputFolder,
    path: str,
) -> Claim:
    army = one.army
    name = f"{army.faction} with {hallmark.phrase}" if hallmark else f"Bred {army.faction}"
    data = one.data | {"name": name, "source": path}
    write_atomically(folder.path / path, army_toml(data))
    experiment = _experiment(one, data, search)

    def evidence(evaluation: Evaluation) -> str:
        *standard, usual = range(1, len(experiment.conditions))
        places = [experiment.conditions[at].name.removeprefix("this list") for at in standard]
        elsewhere = "; ".join(
            f"{place.strip()} it {evaluation.describe(at)}"
            for at, place in zip(standard, places, strict=True)
        )
        text = (
            f"Against the usual armies this list {evaluation.describe()} of {evaluation.games:,} "
            f"games, where one of those in its place {evaluation.describe(usual)}. It is not just "
            f"a strong list: {elsewhere}."
        )
        if hallmark:
            text += (
                f" Its {NOUNS[hallmark.word]} number {hallmark.count}, and a typical list's "
                f"{hallmark.typical}."
            )
        return text + (_earnings(evaluation, counter) if counter else "")

    which = f"An army with {hallmark.phrase}" if hallmark else f"One list of {army.faction}"
    return Claim(
        "list",
        one.side,
        f"{which} does far better here than in the standard missions.",
        experiment,
        evidence,
        f"Bring {army.points} points of {army.faction}: {_roster(army)}.\nPlay them as usual.",
        [*([counter] if counter else []), *([hallmark.word] if hallmark else [])],
        lambda series: series.results.wins(series.seats) > 0,
        army=path,
    )


def list_claims(
    finalists: list[Candidate], search: ListEvolution, folder: OutputFolder
) -> list[Claim]:
    """Lists that earn the same points, or that stand out in the same way, show one flaw."""
    claims: list[Claim] = []
    seen: set[str] = set()
    for one in finalists:
        if one.merit < WORTH_TESTING or not one.games.all() or len(claims) == MAX_CLAIMS:
            continue
        hallmark, counter = hallmark_of(one, search), _rich_counter(one, search)
        signs = {counter.removeprefix(f"{one.side}_"), hallmark.word if hallmark else ""} - {""}
        if not claims or (signs and seen.isdisjoint(signs)):
            path = f"armies/list-{len(claims) + 1}.toml"
            claims.append(_claim(one, hallmark, counter, search, folder, path))
            seen |= signs
    return claims
