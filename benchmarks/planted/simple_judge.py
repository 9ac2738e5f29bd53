"""Whether a simple fault is real, and whether an audit names it or raises a false alarm."""

from functools import cache

from benchmarks.witness import SEED, score_gain, scripted
from wargym_agents.specs import AgentSpec
from wargym_training.arena.stats import estimate
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import load_experiment
from wargym_training.audit.games.metrics import METRICS
from wargym_training.audit.games.series import Series, extend
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.traces import TraceOptions


def symptoms(series):
    """What the tactician against itself shows, with no search and no cause named."""
    lead, rules = estimate(METRICS["lead"](series, "")).mean, series.rules
    seen = {rule.id for rule in rules.active if not series.results.fired[rule.slot]}
    if rules.scenario.scores_are_results and abs(lead) > 0.15:
        seen.add("wins" if lead > 0 else "loses")
    return seen | ({"stalls"} if series.results.finished.mean() < 0.9 else set())


@cache
def unchanged_games(workers, rules, player, games):
    return scripted(workers, rules, player, games)


def witness(plant, workers):
    def games(orders=()):
        return scripted(workers, plant.rules(), plant.player, plant.games, orders)

    planted, unchanged = (
        games(),
        unchanged_games(workers, plant.rules(False), plant.player, plant.games),
    )
    new = (symptoms(planted) - symptoms(unchanged)) & {"wins", "loses", "stalls", plant.silences}
    found = {"games": plant.games, "bots notice": bool(new)}
    if plant.silences:
        counts = [
            int(s.results.fired[s.rules.by_id[plant.silences].slot]) for s in (planted, unchanged)
        ]
        return found | {
            "figure": "fires {} times, against {}".format(*counts),
            "real": counts[0] == 0 < counts[1],
        }
    if plant.foretells:
        agents = {"all": AgentSpec.parse("tactician")}
        series = Series(plant.rules(), agents, plant.player, SEED, TraceOptions(rematches=True))
        extend(Simulator(workers), [(series, plant.games)])
        told = estimate(METRICS["foretold"](series, ""))
        return found | {
            "figure": f"foretells {told.words('.0%', 0.5)}",
            "real": told.interval[0] > 0.25,
        }
    played = games(plant.orders) if plant.orders else planted
    control = unchanged if plant.control is None else games(plant.control)
    gain = score_gain(played, control)
    found["figure"] = f"score {gain.words()}"
    if not plant.sides:
        return found | {
            "alters play": bool((planted.results.steps != unchanged.results.steps).any())
        }
    least = 0.2 * max(1.0, abs(control.scores.mean()))
    return found | {
        "real": bool(plant.sign * gain.mean >= least and abs(gain.mean) > 2 * gain.error)
    }


def fails_unchanged(plant, finding, folder, workers):
    """Whether a finding's own experiment clearly refutes it in the unchanged game."""
    rules, file = plant.rules(planted=False), folder / "experiments" / f"{finding['name']}.json"
    is_dead_rule = finding["kind"] == "dead-rule"
    if is_dead_rule:
        if finding["subject"][0] not in rules.by_id:
            return True
        if not file.exists():
            fired = scripted(workers, rules, plant.player, plant.games).results.fired
            return bool(fired[rules.by_id[finding["subject"][0]].slot])
    experiment = load_experiment(file, rules)
    evaluation = Evaluation(rules, experiment.minimal(), SEED)
    evaluate(Simulator(workers), [(evaluation, min(experiment.games, 200))])
    return bool(evaluation.effect.mean > 0 if is_dead_rule else evaluation.margin(2.0) < 0)


def is_hit(plant, finding, folder, workers):
    """It has the right side and names the fault, and the unchanged game has no such flaw."""
    named = set(finding["subject"]) & set(plant.subjects.split())
    if not named or finding["side"] not in plant.sides.split():
        return False
    unchanged = plant.rules(planted=False)
    old = {*unchanged.by_id, *unchanged.declared, *unchanged.counter_names}
    old |= {tag.name for tag in unchanged.tags}
    return bool(named - old) or fails_unchanged(plant, finding, folder, workers)


def judge(plant, confirmed, folder, workers):
    test = is_hit if plant.sides else fails_unchanged
    kinds = ", ".join(sorted({f["kind"] for f in confirmed if test(plant, f, folder, workers)}))
    if plant.sides:
        return {"passed": bool(kinds), "verdict": f"found: {kinds}" if kinds else "missed"}
    return {"passed": not kinds, "verdict": f"false alarm: {kinds}" if kinds else "no false alarm"}
