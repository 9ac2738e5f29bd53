// What some events came to, in a sentence for each unit: who was lost or hurt, and who appeared.

const VEHICLE_DAMAGE = "core.vehicle.damage";
const DAMAGE_SURVIVED = /: (shaken|stunned|weapon destroyed|immobilised)$/;

/** For the events after the moment `from`, up to and with `to`. */
function recapOf(timeline, from, to) {
  const state = timeline.stateAt(from);
  const tallies = new Map();
  const tally = (unit) => tallies.get(unit) ?? tallies.set(unit, { slain: 0, hurt: 0, came: 0, damage: new Set(), by: new Set() }).get(unit);
  let attacker = -1;
  for (let at = from + 1; at <= to; at++) {
    const { unit, seat, rule, text, traces, slain = [], models = [] } = timeline.events[at];
    if (traces) attacker = unit;
    else if (seat && timeline.unitTeam(unit) === timeline.unitTeam(attacker)) attacker = -1;
    const harm = (victim, sort, amount) => {
      tally(victim)[sort] += amount;
      if (attacker >= 0 && timeline.unitTeam(attacker) !== timeline.unitTeam(victim)) tally(victim).by.add(timeline.unitName(attacker));
    };
    const result = rule === VEHICLE_DAMAGE && DAMAGE_SURVIVED.exec(text);
    if (result) {
      harm(unit, "hurt", 0);
      tally(unit).damage.add(result[1]);
    }
    for (const id of slain) if (state.models.has(id)) harm(state.models.get(id).unit, "slain", 1);
    for (const [id, owner, , , , wounds] of models) {
      const was = state.models.get(id);
      if (!was) tally(owner).came++;
      else if (wounds < was.wounds && was.full > 1) harm(owner, "hurt", was.wounds - wounds);
    }
    timeline.apply(state, at);
  }
  const standing = new Set([...state.models.values()].map(({ unit }) => unit));
  const harmed = [...tallies].filter(([, { slain, hurt, damage }]) => slain + hurt + damage.size).sort(([, a], [, b]) => b.slain + b.hurt - a.slain - a.hurt);
  const lines = harmed.map(([unit, { slain, hurt, damage, by }]) => {
    const lost = slain ? `lost ${plural(slain, "model")}` : hurt ? `lost ${plural(hurt, "wound")}` : `was damaged: ${[...damage].join(", ")}`;
    const loss = slain && !standing.has(unit) ? "was destroyed" : lost;
    return el("div", {}, badge(timeline.unitTeam(unit)), el("b", {}, timeline.unitName(unit)), ` ${loss}`, by.size > 0 && ` (${[...by].join(", ")})`);
  });
  const arrivals = [...tallies].filter(([, { came }]) => came).map(([unit]) => timeline.unitName(unit));
  if (arrivals.length) lines.push(el("div", {}, `New on the table: ${arrivals.join(", ")}`));
  const fought = timeline.events.slice(from + 1, to + 1).some(({ traces }) => traces);
  return lines.length || !fought ? lines : [el("div", {}, "Nobody was lost.")];
}

/** Until the person has moved, it tells of the enemy's turn. After that, of what followed the moment `ordered`. */
function latestRecap(timeline, team, ordered) {
  const { events, last, replay } = timeline;
  const { team: active, phase } = events[last];
  if (phase === SET_UP) return [];
  const isTheirs = (event) => event.team !== team && event.phase !== SET_UP;
  const end = active !== team || phase === "movement" ? events.findLastIndex(isTheirs) : -1;
  const start = end < 0 ? ordered : events.findLastIndex((event, at) => at < end && !isTheirs(event));
  const lines = start === null ? [] : recapOf(timeline, start, end < 0 ? last : end);
  const heading = end < 0 ? "Just now" : `${capital(replay.teams[1 - team])}'s turn${active === team ? "" : " so far"}`;
  return lines.length ? [el("div.quiet", {}, heading), lines] : [];
}
