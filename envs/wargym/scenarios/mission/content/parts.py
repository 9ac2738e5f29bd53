"""Making each part of a mission from its form."""

from collections.abc import Callable
from typing import Any, Final

from wargym.core.errors import UserError, plain_name
from wargym.core.profiles import NO_AP
from wargym.data.armies.force_chart import CHART
from wargym.data.library import profile
from wargym.data.places import Place
from wargym.rules import missions
from wargym.rules.missions.muster import known_traits
from wargym.rules.missions.parts.abilities import ACTIONS, GIFTS
from wargym.rules.missions.parts.reinforcements import SPECIAL_ARRIVALS
from wargym.rules.missions.vocabulary import timing
from wargym.rules.missions.vocabulary.areas import EDGES, FIXED_AREAS, HOME_AREAS
from wargym.rules.missions.vocabulary.counts import UNIT_THINGS
from wargym.rules.missions.vocabulary.filters import ANY_UNITS
from wargym.rules.missions.vocabulary.part import Part
from wargym.scenarios.mission.content import part_forms as forms
from wargym.scenarios.mission.content.form_values import Form
from wargym.scenarios.mission.content.vocabulary import (
    AREA_WORDS,
    UNIT_WORDS,
    Vocabulary,
    checked_name,
    roll_from,
    timing_from,
)

# Those that are one shape on any table.
SINGLE_AREAS: Final = [
    name
    for name in FIXED_AREAS
    if name.endswith(("table", "centre", "edge", "half", "quarter")) and name != "any-edge"
]
EARLY: Final = (timing.BEFORE_ZONES, timing.BEFORE_DEPLOYMENT)
NOTHING: Final = "nothing"


def _one_at_most(form: Form, keys: list[str], place: Place) -> None:
    given = [key for key in keys if getattr(form, key) not in (None, {}, [], False)]
    if len(given) > 1:
        raise place.error(f"{given[0]} and {given[1]} do not go together.", key=given[1])


def make_limit(form: forms.LimitForm, words: Vocabulary, place: Place) -> list[Part]:
    given = {slot: getattr(form, slot.replace("-", "_")) for slot in CHART}
    limits = {slot: given[slot] or CHART[slot] for slot in CHART if any(given.values())}
    chart = [(slot, least, most) for slot, (least, most) in limits.items()]
    banned = [place.at("banned").find_name("trait", word, known_traits()) for word in form.banned]
    if not (chart or banned or form.points):
        raise place.error("it limits nothing. Give it points, a slot or banned.")
    side = words.side(form.side, place)
    return [
        missions.ArmyLimit(form.name, side=side, points=form.points, chart=chart, banned=banned)
    ]


def make_zone(form: forms.ZoneForm, words: Vocabulary, place: Place) -> list[Part]:
    _one_at_most(form, ["area", "at"], place)
    _one_at_most(form, ["size", "radius", "depth"], place)
    typed = (form.area or "table").lower().replace("center", "centre")
    area = place.at("area").find_name("area for a zone", typed, SINGLE_AREAS)
    is_edge = area.removesuffix("-edge") in EDGES
    if form.depth is not None and not is_edge:
        raise place.error(
            'depth needs an edge to start from, as in area = "north-edge".', key="depth"
        )
    if (form.at or is_edge or area == "centre") and not (form.size or form.radius or form.depth):
        raise place.error(f"it needs a size{', a depth' * is_edge} or a radius.")
    if form.edge is not None and form.deploys is None:
        raise place.error("edge is for a zone that has `deploys`.", key="edge")
    words.side(form.deploys, place, "deploys")
    outline = missions.Outline(
        area, form.at, form.size, form.radius, form.depth, form.clear_of_centre, form.angle
    )
    if form.angle is not None and form.size is None:
        raise place.error("angle is for a zone that has a size.", key="angle")
    taken = [*AREA_WORDS, *words.markers, *words.zone_names]
    group = form.group and checked_name(form.group, place.at("group"), taken)
    return [missions.NamedZone(form.name, outline, form.deploys or "", form.edge or "", group)]


def _placing(form: forms.PlacedForm, words: Vocabulary, place: Place) -> missions.Placing:
    if form.number is None and form.each_player is None:
        raise place.error("say how many, with number or each_player.")
    if form.where is None and form.within is not None:
        raise place.error("within needs a `where` to measure from.", key="within")
    where = form.where and missions.Area(
        words.area_name(form.where, place.at("where")), form.within
    )
    return missions.Placing(
        roll_from(form.number), roll_from(form.each_player), where or None, form.apart,
        form.from_edge, form.scatter, bool(form.at_random),
    )  # fmt: skip


def make_markers(form: forms.MarkersForm, words: Vocabulary, place: Place) -> list[Part]:
    if not form.fixed and form.placed is None:
        raise place.error("say where they go, with fixed or placed.")
    _one_at_most(form, ["impassable", "armour", "carried_by"], place)
    _one_at_most(form, ["hidden_until", "nearest_centre_worth"], place)
    if form.hidden_until and len(set(form.worth)) < 2:
        raise place.error("hidden_until needs a worth with several values.", key="hidden_until")
    for key in ("hull_points", "across"):
        if getattr(form, key) is not None and form.armour is None:
            raise place.error(f"{key} needs armour.", key=key)
    if form.pick_up_within is not None and form.carried_by is None:
        raise place.error("pick_up_within needs carried_by.", key="pick_up_within")
    fixed = [words.area_name(s, place.at("fixed")) if isinstance(s, str) else s for s in form.fixed]
    placed = None if form.placed is None else _placing(form.placed, words, place.at("placed"))
    areas = [*fixed, placed.where.name] if placed and placed.where else fixed
    side = words.side(form.side, place)
    waits = side in ("first", "second") or any(area in HOME_AREAS for area in areas)
    when = form.when or EARLY[waits]
    if waits and when == timing.BEFORE_ZONES:
        raise place.error(
            "they cannot go down before the zones that they need are chosen.", key="when"
        )
    for key in ("impassable", "armour", "keep_clear"):
        if getattr(form, key) and when not in EARLY:
            raise place.error(f"{key} is for markers that go down before deployment.", key=key)
    is_owned = all(spot in HOME_AREAS for spot in fixed) and not (placed and placed.number)
    if form.armour is not None and side == "both" and not is_owned:
        raise place.error(
            "markers with armour need an owner: give a side, or use each_player.", key="armour"
        )
    moment = timing_from(form, when, place)
    if when not in (*timing.ONCE_A_GAME, timing.TRIGGERED) and moment == missions.Timing(when):
        moment = missions.Timing(when, (1,))
    markers = missions.Markers(
        form.name, fixed=fixed, placed=placed, timing=moment, side=side, within=form.within,
        worth=form.worth or [1], nearest_centre_worth=form.nearest_centre_worth,
        hidden_until=form.hidden_until, keep_clear=form.keep_clear,
        impassable=bool(form.impassable), armour=form.armour,
        stays_held=str(form.stays_held) if form.stays_held else None,
        across=form.across or 2.0, one_per_unit=bool(form.one_per_unit),
    )  # fmt: skip
    if form.hull_points is not None:
        return [markers, missions.HullPoints(form.name, form.hull_points)]
    carriers = words.units(form.carried_by, place.at("carried_by"))
    if carriers is None:
        return [markers]
    reach = 1.0 if form.pick_up_within is None else form.pick_up_within
    return [markers, missions.Carrying(form.name, carriers, reach)]


def make_target(form: forms.TargetForm, words: Vocabulary, place: Place) -> list[Part]:
    target = missions.Targets(
        form.name,
        units=words.units(form.units, place.at("units")) or ANY_UNITS,
        number=form.number,
        picked_by=form.picked_by,
        side=words.side(form.side, place),
        captive_at=form.captive_at and words.area_name(form.captive_at, place.at("captive_at")),
    )
    return [target]


def make_reserve(form: forms.ReserveForm, words: Vocabulary, place: Place) -> list[Part]:
    if (form.must_start, form.from_turn, form.roll, form.enters, form.reroll, form.same_roll) == (
        None,
    ) * 6:
        raise place.error("it changes nothing. Give it must_start, from_turn, roll or enters.")
    reserves = missions.SpecialReserves(
        form.name,
        units=words.units(form.units, place.at("units")) or ANY_UNITS,
        side=words.side(form.side, place),
        must_start=bool(form.must_start),
        from_turn=form.from_turn,
        roll=form.roll,
        same_roll=bool(form.same_roll),
        reroll=bool(form.reroll),
        enters=form.enters and words.area_name(form.enters, place.at("enters"), SPECIAL_ARRIVALS),
    )
    return [reserves]


def make_recycle(form: forms.RecycleForm, words: Vocabulary, place: Place) -> list[Part]:
    recycling = missions.Recycling(
        form.name,
        units=words.units(form.units, place.at("units")) or ANY_UNITS,
        side=words.side(form.side, place),
        roll=form.roll,
        limit=form.limit,
        keeps_trying=bool(form.keeps_trying),
        write_off=bool(form.write_off),
        to_reserve=bool(form.to_reserve),
    )
    return [recycling]


def make_ability(form: forms.AbilityForm, words: Vocabulary, place: Place) -> list[Part]:
    bonuses = missions.Bonuses(*[getattr(form, key) for key in missions.Bonuses._fields])
    if not (form.gains or form.cannot) and bonuses == missions.Bonuses():
        raise place.error("it does nothing. Give it gains, cannot, a save or a bonus.")
    ability = missions.Ability(
        form.name,
        units=words.units(form.units, place.at("units")) or ANY_UNITS,
        where=words.area(form, place),
        side=words.side(form.side, place),
        conditions=words.conditions(form.conditions, place),
        gains=[
            place.at("gains").find_name("special rule", w.replace("&", "and"), GIFTS)
            for w in form.gains
        ],
        cannot=[place.at("cannot").find_name("action", word, ACTIONS) for word in form.cannot],
        bonuses=bonuses,
        from_turn=form.from_turn,
        until_turn=form.until_turn,
    )
    return [ability]


def _spawn(form: forms.SpawnForm, name: str, words: Vocabulary, place: Place) -> missions.Effect:
    try:
        model = profile(form.model)
    except UserError as error:
        raise place.error(error, key="model") from None
    number = roll_from(form.number) or missions.Roll(1)
    if (model.is_vehicle or model.has("independent")) and number != missions.Roll(1):
        raise place.error(f"a {model.name} is a unit by itself, so number must be 1.", key="number")
    name = checked_name(form.name or name, place, UNIT_WORDS)
    at = form.at and words.area_name(form.at, place.at("at"))
    return missions.Spawn(name, model.gaining(form.slot) if form.slot else model, number, at)


def _effects(form: forms.EventForm, words: Vocabulary, place: Place) -> list[missions.Effect]:
    effects: list[missions.Effect] = []
    if scatter := form.scatter:
        effects.append(
            missions.Scatter(words.group(scatter.markers, place.at("scatter")), scatter.dice)
        )
    if form.spawn:
        effects.append(_spawn(form.spawn, form.name, words, place.at("spawn")))
    if form.night is not None:
        effects.append(missions.SetNight(form.night))
    if form.name_as is not None:
        effects.append(missions.Name(checked_name(form.name_as, place.at("name_as"), UNIT_WORDS)))
    if hits := form.hits:
        effects.append(missions.Hits(hits.strength, hits.ap or NO_AP, roll_from(hits.number)))
    switches = [form.pin, form.morale_test, form.destroy, form.leave]
    plain = [missions.Pin(), missions.MoraleCheck(), missions.Destroy(), missions.Leave()]
    effects += [effect for effect, is_on in zip(plain, switches, strict=True) if is_on]
    if push := form.push:
        effects.append(missions.Push(words.group(push.markers, place.at("push")), push.distance))
    if form.remove is not None:
        effects.append(missions.Remove(words.group(form.remove, place.at("remove"))))
    if form.then:
        effects.append(missions.Trigger([plain_name(name) for name in form.then]))
    if form.one_of:
        effects.append(missions.Trigger([plain_name(name) for name in form.one_of], True))
    return [*effects, missions.EndBattle()] if form.end_game else effects


def make_event(form: forms.EventForm, words: Vocabulary, place: Place) -> list[Part]:
    effects = _effects(form, words, place)
    switches = (form.pin, form.morale_test, form.destroy, form.leave, form.end_game)
    if not effects and form.points is None and switches == (None,) * 5:
        raise place.error("it has no effect, such as hits, points or spawn.")
    if form.when in timing.OF_A_UNIT:
        for key in ("whose", "at_random"):
            if getattr(form, key) is not None:
                raise place.error(
                    f"{key} means nothing at {form.when}, which has one unit.", key=key
                )
    if form.when == timing.UNIT_DESTROYED:
        if form.where or form.leadership_test or any(effect.is_on_units for effect in effects):
            raise place.error(
                "a destroyed unit is nowhere, and nothing more can befall it. To affect other "
                "units, set off another event with `then`."
            )
    if form.when in EARLY and (
        form.hits or form.destroy or form.morale_test or form.leave or form.pin
    ):
        raise place.error("no unit is on the table yet. Use start-of-game.", key="when")
    if form.when == timing.END_OF_GAME and form.end_game:
        raise place.error(
            "it triggers itself, as ending the game is its own moment.", key="end_game"
        )
    event = missions.Event(
        form.name,
        timing_from(form, form.when, place),
        effects,
        units=words.units(form.units, place.at("units")),
        where=words.area(form, place),
        whose=form.whose or "own",
        side=words.side(form.side, place),
        conditions=words.conditions(form.conditions, place),
        roll=form.roll,
        each_on=form.each_on,
        leadership=form.leadership_test,
        at_random=form.at_random,
        once=bool(form.once),
        points=form.points,
    )
    return [event]


def make_score(form: forms.ScoreForm, words: Vocabulary, place: Place) -> list[Part]:
    _one_at_most(form, ["for_each", "most"], place)
    each = None if form.for_each is None else words.count(form, "for_each", place)
    most = None if form.most is None else words.count(form, "most", place)
    if each is None and most is None:
        for key in ("units", "where", "within", "wholly", "of", "by", "contested_by"):
            if getattr(form, key) is not None:
                raise place.error(f"{key} goes with for_each or most, or inside `if`.", key=key)
        if not form.conditions and form.side is None:
            raise place.error("say what earns it, with for_each, most or if.")
    if each is not None and form.tie is not None:
        raise place.error("tie goes with most or if, and not with for_each.", key="tie")
    points = form.points
    if isinstance(points, dict):
        if each is None or each.thing not in UNIT_THINGS:
            raise place.error(
                "points by kind of unit need a for_each that counts units.", key="points"
            )
        weights = [
            (missions.Units(words.unit_word(word, place.at("points"))), number)
            for word, number in points.items()
            if word not in ("other", "others")
        ]
        weights += [(ANY_UNITS, points[word]) for word in ("other", "others") if word in points]
        each, points = each._replace(weights=tuple(weights)), 1
    score = missions.Score(
        form.name,
        for_each=each,
        most=most,
        conditions=words.conditions(form.conditions, place),
        points=points,
        timing=timing_from(form, form.when, place),
        side=words.side(form.side, place),
        tie=form.tie,
        once=bool(form.once),
        in_a_row=form.in_a_row,
        limit=form.limit,
    )
    return [score]


def make_victory(form: forms.VictoryForm, words: Vocabulary, place: Place) -> list[Part]:
    _one_at_most(form, ["lead", "ratio"], place)
    if (form.lead or form.ratio) and not form.most:
        raise place.error("a margin needs `most`, to say which scores are compared.")
    if (form.lead or form.ratio) and form.result:
        raise place.error("the margins name the results, so result is not needed.", key="result")
    if not (form.most or form.conditions) and form.side in (None, "both"):
        raise place.error("nobody can win by it. Say what wins, with most, if or side.")
    victory = missions.Victory(
        form.name,
        most=list(dict.fromkeys(words.score(name, place.at("most")) for name in form.most)),
        conditions=words.conditions(form.conditions, place),
        lead=list(form.lead.items()),
        ratio=list(form.ratio.items()),
        result=form.result,
        timing=timing_from(form, form.when or timing.END_OF_GAME, place),
        side=words.side(form.side, place),
    )
    return [victory]


MAKERS: Final[dict[str, Callable[[Any, Vocabulary, Place], list[Part]]]] = {
    "limit": make_limit,
    "zone": make_zone,
    "markers": make_markers,
    "target": make_target,
    "reserve": make_reserve,
    "recycle": make_recycle,
    "ability": make_ability,
    "event": make_event,
    "score": make_score,
    "victory": make_victory,
}
