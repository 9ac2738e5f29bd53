// Above the options: how the game stands.

/** Who holds which markers, in a sentence or a few. */
function holdersLine(replay, holders) {
  const names = Object.keys(holders).sort();
  if (!names.length) return null;
  if (names.length === 1) {
    const holder = holders[names[0]];
    return `${capital(names[0])}: ${holder === CONTESTED ? "contested, as both sides are near, so nobody holds it" : holder < 0 ? "nobody holds it" : `${capital(replay.teams[holder])} holds it`}.`;
  }
  const listOf = (holder) => names.filter((name) => holders[name] === holder).map((name, at) => (at ? name.replace(/^\D+ (?=\d+$)/, "") : name)).join(", ");
  return [
    ...replay.teams.map((name, team) => `${capital(name)} holds ${listOf(team) || "none"}.`),
    listOf(CONTESTED) && `Contested, and so nobody's: ${listOf(CONTESTED)}.`,
  ].filter(Boolean).join(" ");
}

/** Where there is no result to give yet, it says what the game is about. */
function standingPanel({ replay, standing, holders, progress, outlook, lastTurns }, turn) {
  const head = standing ? [el("span.quiet", {}, "If it ended now: "), el("b", {}, withSeatNames(replay, standing))] : !replay.outcome && replay.briefing?.opening[0];
  const forecast = outlook !== null && el("span", { title: FORECAST_MEANS }, el("span.quiet", {}, FORECAST_IS), outlookWords(replay, outlook));
  const warning = !replay.outcome && lastTurns?.[0] <= turn && el("b.last", {}, lastTurns[1] <= turn ? `Turn ${turn} is the last.` : `Turn ${turn} may be the last: a die decides when it ends.`);
  return [warning, head, forecast, holdersLine(replay, holders), ...progress].filter(Boolean).map((line) => el("div", {}, line));
}
