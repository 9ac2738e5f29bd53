// What a player is told before a game: how to win, how long it lasts, the forces and the rules.

const READ_FIRST = ["How to win", "How it plays", "Victory", "Scoring", "Objectives", "Length"];

const bullets = (lines) => el("ul", {}, lines.map((line) => el("li", {}, line)));

/** Where a unit is, and its part in the game. */
const rosterWords = ({ where, scores, notes }) => [scores && "can score", ...notes, where].filter(Boolean);

/** A replay has no roster, and knows only of the units on the table. */
function forceLists(timeline, state, roster) {
  const onTable = [...Map.groupBy(state.models.values(), ({ unit }) => unit)]
    .map(([unit, own]) => ({ team: own[0].team, name: timeline.unitName(unit), size: own.length, notes: [] }));
  const units = roster ? Object.values(roster) : onTable;
  return el("div.forces", {}, timeline.replay.teams.map((name, team) => {
    const lines = units.filter((unit) => unit.team === team).map((unit) =>
      el("p", {}, unit.name, unit.size > 1 && ` (${unit.size})`, " ", el("span.quiet", {}, rosterWords(unit).join(", "))));
    return el("div", {}, badge(team), el("b", {}, capital(name)), lines.length ? lines : el("p.quiet", {}, "Nothing seen yet"));
  }));
}

/** A replay from before briefings were kept has only its forces. */
function briefingOf(timeline, state, roster) {
  const { opening = [], sections = {} } = timeline.replay.briefing ?? {};
  const rest = Object.keys(sections).filter((heading) => !READ_FIRST.includes(heading));
  return [
    opening.map((line) => el("p", {}, line)),
    READ_FIRST.filter((heading) => sections[heading]).map((heading) => [el("h3", {}, heading), bullets(sections[heading])]),
    el("h3", {}, "Forces"), forceLists(timeline, state, roster),
    rest.map((heading) => el("details", {}, el("summary", {}, heading), bullets(sections[heading]))),
  ];
}
