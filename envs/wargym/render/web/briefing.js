// What a player is told before a game: how to win, how long it lasts, the forces and the rules.

const READ_FIRST = ["How to win", "Rulings on winning", "Victory", "Scoring", "Objectives", "Length"];

const bullets = (lines) => el("ul", {}, lines.map((line) => el("li", {}, line)));

/** `offTable` has the team, name and size of each known unit that is in reserve or aboard. */
function forceLists(timeline, state, offTable) {
  const sizes = new Map();
  for (const { unit } of state.models.values()) sizes.set(unit, (sizes.get(unit) ?? 0) + 1);
  const line = (name, size) => (size > 1 ? `${name} (${size})` : name);
  return el("div.forces", {}, timeline.replay.teams.map((name, team) => {
    const there = [...sizes].filter(([unit]) => timeline.unitTeam(unit) === team).map(([unit, size]) => line(timeline.unitName(unit), size));
    const waiting = offTable.filter(([owner]) => owner === team).map(([, unit, size]) => line(unit, size));
    return el("div", {}, badge(team), el("b", {}, capital(name)),
      there.length > 0 && el("p", {}, there.join(", ")),
      waiting.length > 0 && el("p", {}, el("span.quiet", {}, "Not on the table: "), waiting.join(", ")),
      there.length + waiting.length === 0 && el("p.quiet", {}, "Nothing seen yet"));
  }));
}

/** A replay from before briefings were kept has only its forces. */
function briefingOf(timeline, state, offTable = []) {
  const { opening = [], sections = {} } = timeline.replay.briefing ?? {};
  const rest = Object.keys(sections).filter((heading) => !READ_FIRST.includes(heading));
  return [
    opening.map((line) => el("p", {}, line)),
    READ_FIRST.filter((heading) => sections[heading]).map((heading) => [el("h3", {}, heading), bullets(sections[heading])]),
    el("h3", {}, "Forces"), forceLists(timeline, state, offTable),
    rest.map((heading) => el("details", {}, el("summary", {}, heading), bullets(sections[heading]))),
  ];
}
