"""A plan in a player's words, and where a game shows each of its steps."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from wargym.core.errors import plain_name
from wargym.core.events import Choice
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import View
from wargym.observe.layout import FEATURES
from wargym.rules.free_choices import make_choice
from wargym.rules.missions.vocabulary.filters import NOT, SLOTS, STATES
from wargym.rules.missions.vocabulary.words import counted, listed, spelt
from wargym_agents.plan.following.places import PLACES, role_in
from wargym_agents.plan.following.player import Follower
from wargym_agents.plan.stages import NEAR, NEVER, Group, Plan, Stage, Until, Where

AS_USUAL: Final = "In everything else, play as usual."
OFTEN: Final = {1: "once", 2: "twice"}
ADJECTIVES: Final = ("scoring", "dearest", "cheapest")


def tag_words(rules: Ruleset, name: str) -> str:
    # An option's own label goes on to name a place or a target.
    texts = (tag.text for tag in rules.tags if plain_name(tag.name) == plain_name(name))
    return re.sub(r"(,? (at|to|on|with|round)|:)$", "", next(texts, name))


def feature_words(rules: Ruleset, name: str, more: bool = True) -> str:
    columns = [(c.name, c.more, c.less) for c in rules.scenario.columns]
    named = (f for f in [*FEATURES, *columns] if plain_name(f[0]) == plain_name(name))
    words = next((feature[1 if more else 2] for feature in named), "")
    return words or f"{'more' if more else 'less'} {name.replace('_', ' ')}"


def _unit_words(typed: Sequence[str], noun: str) -> str:
    """As in "Troops units (not vehicle)"."""
    words = [plain_name(word) for word in typed]
    adjectives = [word for word in words if word in ADJECTIVES]
    notes = [w for w in words if w not in adjectives and (w in STATES or w.startswith(NOT))]
    sorts = [SLOTS.get(word, spelt(word)) for word in words if word not in adjectives + notes]
    note = ", ".join(STATES.get(word, spelt(word)) for word in notes)
    parts = [*adjectives, listed(sorts, "or"), noun, f"({note})" if note else ""]
    return " ".join(part for part in parts if part)


def _who(group: Group, has_rivals: bool) -> str:
    if not group.count:
        is_one = any(plain_name(word) in ("dearest", "cheapest") for word in group.units)
        return f"{'your' if is_one else 'every'} {_unit_words(group.units, 'unit')}"
    if not (group.units or has_rivals):
        first = "unit" if group.count == 1 else f"{group.count} units"
        return f"the first {first} in your army list"
    number = "one" if group.count == 1 else str(group.count)
    units = _unit_words(group.units, "unit" if group.count == 1 else "units")
    return f"{number}{' other' * has_rivals} {units}"


def place_words(where: Where) -> str:
    if not isinstance(where, str):
        return f'the spot {where[0]:g}" from the west edge and {where[1]:g}" from the north'
    word = plain_name(where)
    if role := role_in(word):
        whose = "enemy" if word.startswith("enemy") else "friendly"
        return f"the nearest {whose} {_unit_words([role], 'unit')}"
    is_whole = word[-1:].isdigit() or word.startswith("the-")
    return PLACES.get(word) or (spelt(word) if is_whole else f"the {spelt(word)}")


def _until_words(rules: Ruleset, until: Until) -> str:
    """All but `times`, which is said beside what is taken."""
    counters = (c for c in rules.counters if plain_name(c.name) == plain_name(until.counter))
    counter = next(counters, None)
    reached = f"the count of {counter.text if counter else until.counter} reaches {until.at_least}"
    mark = f'"{spelt(until.mark)}"'
    ends = [
        (until.turn, f"turn {until.turn}"),
        (until.arrived, "it gets there"),
        (until.mark, f"it is {mark}" if until.at_least == 1 else f"its {mark} is {until.at_least}"),
        (until.counter, counter.text if counter and counter.scale == 1.0 else reached),
        (until.enemy_within, f'an enemy is within {until.enemy_within:g}"'),
    ]
    words = listed([text for is_given, text in ends if is_given], "or")
    lasting = f"for {counted(until.turns, 'turn')}" * bool(until.turns)
    return " or ".join(filter(None, [lasting, f"until {words}" * bool(words)]))


def _option_words(rules: Ruleset, name: str) -> str:
    """With its tag, where another option has the same words."""
    words = tag_words(rules, name)
    is_shared = sum(tag_words(rules, tag.name) == words for tag in rules.tags) > 1
    return f"{words} ({name})" if is_shared else words


def _deeds(rules: Ruleset, stage: Stage) -> str:
    times = stage.until.times
    often = OFTEN.get(times, f"{times} times") if times else "whenever it can"
    deeds = [f"{_option_words(rules, tag)} {often}" for tag in stage.take]
    deeds += [f"never {_option_words(rules, tag)}" for tag in stage.avoid]
    deeds += ["act alone and on foot"] * stage.alone
    deeds += ["hold fire"] * stage.hold_fire + ["stand still"] * stage.stand_still
    if stage.go_to:
        near = f'within {stage.within:g}" of ' * (stage.within > NEAR)
        going = f"{'run' if stage.run else 'go'} {'right up ' * (stage.within < NEAR)}to {near}"
        apart = " (a different one for each unit)" * stage.apart
        staying = " and stay there" * (not stage.until.arrived)
        deeds.append(f"{going}{place_words(stage.go_to)}{apart}{staying}")
    if stage.away_from:
        deeds.append(f'keep {stage.beyond:g}" from {place_words(stage.away_from)}')
    if stage.target:
        deeds.append(f"attack enemy {_unit_words(stage.target, 'units')} first")
    features = [(stage.most, True), (stage.least, False)]
    deeds += [f"put {feature_words(rules, name, more)} first" for name, more in features if name]
    return listed(deeds)


def _after(rules: Ruleset, waited: Until) -> str:
    """How to begin the line that follows a wait."""
    words = _until_words(rules, waited).replace("until turn", "from turn")
    return re.sub("^for ", "after ", words).replace("until ", "once ")


def plan_steps(rules: Ruleset, plan: Plan) -> dict[tuple[int, int], str]:
    """A sentence for each stage that does more than wait, by its group's number and its own."""
    steps: dict[tuple[int, int], str] = {}
    for number, group in enumerate(plan):
        who = _who(group, any(earlier.count for earlier in plan[:number]))
        waits: list[str] = []
        lines: dict[tuple[int, int], str] = {}
        for at, stage in enumerate(group.stages):
            if stage.is_idle:
                waits += [_after(rules, stage.until)] * (stage.until != NEVER)
                continue
            opening = ", ".join(filter(None, ["then" * bool(lines), *waits]))
            deeds = ", ".join(
                filter(None, [_deeds(rules, stage), _until_words(rules, stage.until)])
            )
            line = f"{opening} {deeds}" if lines else f"{opening}{', ' * bool(waits)}{who}: {deeds}"
            lines[number, at], waits = line, []
        if lines and group.repeat:
            lines[max(lines)] += f"; {''.join(f'{wait}, ' for wait in waits)}start again"
        steps |= {key: f"{line[0].upper()}{line[1:]}." for key, line in lines.items()}
    return steps


def plan_recipe(rules: Ruleset, plan: Plan) -> str:
    return "\n".join([*plan_steps(rules, plan).values(), AS_USUAL])


class StepTaken(NamedTuple):
    step: int  # the recipe's line, from 0
    choice: int  # the decision's number in the game, from 0
    turn: int
    unit: str
    option: str  # what was chosen
    has_arrived: bool


def steps_taken(
    rules: Ruleset, plan: Plan, side: str, seed: int, choices: Sequence[Choice]
) -> list[StepTaken]:
    """Each decision of a game in which a step of a side's plan was carried out."""
    lines = {key: line for line, key in enumerate(plan_steps(rules, plan))}
    game, follower = start_game(rules, seed), Follower(plan, rules)
    taken: list[StepTaken] = []
    for number, choice in enumerate(choices):
        decision = game.decision
        if decision is None:
            break
        view = View(game, decision.seat_index)
        if view.side == side and isinstance(choice, int):
            is_obeyed = choice in follower.narrow(view)
            follower.chose(view, choice)
            unit, label = game.unit(decision.unit_id).name, decision.options[choice].label
            taken += [
                StepTaken(lines[d.group, d.stage], number, game.turn, unit, label, d.has_arrived)
                for d in follower.deeds
                if is_obeyed
            ]
        make_choice(game, choice)
    return taken
