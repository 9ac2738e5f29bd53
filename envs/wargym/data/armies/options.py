"""A unit's models, from its entry, its size and the options that it takes."""

from collections import Counter
from collections.abc import Callable

from wargym.core.errors import UserError
from wargym.core.profiles import Profile
from wargym.data.armies.factions import Entry, Upgrade
from wargym.data.armies.sheet import counted, find_noun
from wargym.data.library import profile, weapon

Complain = Callable[[str], None]


def outfit(entry: Entry, size: int, wanted: list[str], complain: Complain) -> list[Profile]:
    """The leader comes first and the plainest model last. What is illegal is complained of."""
    taken: Counter[str] = Counter()
    for text in wanted:
        count, name = counted(text)
        try:
            if not entry.options:
                raise UserError(f"It has no options, and so cannot take {name!r}.")
            taken[find_noun("option", name, list(entry.options))] += count
        except UserError as error:
            complain(str(error))
    within_limits = _check_limits(entry, size, taken, complain)

    leaders = [profile(entry.leader)] if entry.leader else []
    models = leaders + [profile(entry.model)] * (size - len(leaders))
    extras: list[Profile] = []
    # In the entry's order, so that the order in which a list names them makes no difference.
    for name, upgrade in entry.options.items():
        if upgrade.adds:
            extras += [profile(upgrade.adds)] * taken[name]
            continue
        for _ in range(min(taken[name], 1) if upgrade.on == "all" else taken[name]):
            bearers = _bearers(entry, upgrade, models)
            if not bearers and within_limits:
                complain(_nobody_for(entry, name, upgrade, models))
                break
            for index in bearers:
                models[index] = _upgraded(models[index], upgrade)
    return models[:1] + extras + models[1:]


def _check_limits(entry: Entry, size: int, taken: Counter[str], complain: Complain) -> bool:
    groups: dict[str, list[str]] = {}
    for name, upgrade in entry.options.items():
        groups.setdefault(upgrade.group or name, []).append(name)
    within = True
    for names in groups.values():
        upgrade = entry.options[names[0]]
        count = sum(taken[name] for name in names)
        most = upgrade.limit * (size // upgrade.per if upgrade.per else 1)
        most = size if upgrade.on == "all" else most  # "20 shootas" means the same as "shootas"
        what = " or ".join(names)
        if count > most:
            rate = f" ({upgrade.limit} for each {upgrade.per} models)" if upgrade.per else ""
            complain(f"It takes {count} of {what}, and may have {most}{rate}.")
        elif upgrade.on == "all" and count not in (0, 1, size):
            complain(f"Either all its models take {what} or none does, and not {count} of them.")
        within = within and count <= most
    return within


def _bearers(entry: Entry, upgrade: Upgrade, models: list[Profile]) -> list[int]:
    gives_up = [weapon(name) for name in upgrade.replaces]
    able = [
        at
        for at, model in enumerate(models)
        if all(w in model.weapons for w in gives_up) and model.traits.issuperset(upgrade.loses)
    ]
    if upgrade.on == "all":
        return able
    if upgrade.on == "leader":
        return [at for at in able if models[at].is_leader][:1]
    if len(models) == 1:
        return able
    usual = profile(entry.model)
    ordinary = [at for at in able if models[at].name == usual.name and not models[at].is_leader]
    # The least equipped takes it, which spreads options over the squad.
    return sorted(ordinary, key=lambda at: (models[at].points, models[at] is not usual))[:1]


def _nobody_for(entry: Entry, name: str, upgrade: Upgrade, models: list[Profile]) -> str:
    if upgrade.on == "leader" and not models[0].is_leader:
        leaders = [key for key, other in entry.options.items() if other.becomes]
        return f"Only its leader may take {name}, and it has none: add {' or '.join(leaders)}."
    lost = " and ".join(upgrade.replaces or upgrade.loses)
    swap = f", which replaces {lost}" if lost else ""
    return f"No model is left to take {name}{swap}."


def _upgraded(model: Profile, upgrade: Upgrade) -> Profile:
    if upgrade.becomes:
        return profile(upgrade.becomes)
    weapons = model.weapons.copy()
    at = len(weapons)
    for name in upgrade.replaces:
        at = min(at, weapons.index(weapon(name)))
        weapons.remove(weapon(name))
    weapons[at:at] = [weapon(name) for name in upgrade.gives]
    return model.changed(
        weapons=weapons,
        traits=(model.traits - frozenset(upgrade.loses)) | frozenset(upgrade.traits),
        points=model.points + upgrade.points,
    )
