// Above the log: the two sides, and the counters.

/** Scores of +1, 0 and -1 would be taken for the mission's points. */
function scoreWord({ outcome: { scores, finished }, seats }, seat) {
  const all = Object.values(scores);
  const isResult = finished && new Set(Object.values(seats)).size > 1 && all.every((score) => [-1, 0, 1].includes(score));
  return isResult ? ["Loser", "Draw", "Winner"][scores[seat] + 1] : signed(scores[seat] ?? 0);
}

/** `agents` says who plays each seat. Only a `roster` tells how many models are in transports. */
function sideCards(replay, agents, state, ended, roster) {
  const models = [...state.models.values()];
  return replay.teams.map((name, team) => {
    const seats = Object.keys(replay.seats).filter((seat) => replay.seats[seat] === team);
    const players = [...new Set(seats.map((seat) => agents[seat]))].filter(Boolean).join(", ");
    const scores = ended ? seats.map((seat) => scoreWord(replay, seat)) : [];
    const own = models.filter((model) => model.team === team);
    const hidden = own.filter(isHidden);
    const aboard = Object.values(roster ?? {}).reduce((sum, unit) => sum + (unit.team === team && unit.is_aboard ? unit.size : 0), 0);
    const carries = !roster && own.some(({ unit }) => passengersOf(state.aboard, unit).length);
    const counts = [own.length > hidden.length ? `${plural(own.length - hidden.length, "model")}${ended ? " left" : ""}` : !hidden.length && "nothing on the table", aboard && `${aboard} aboard`, carries && "passengers", hidden.length && plural(hidden.length, hidden[0].name.toLowerCase())];
    return el("div.side", {},
      el("div.name", {}, badge(team), el("b", { title: name }, capital(name)), players && el("span.quiet.players", { title: players }, players)),
      el("div.quiet", {}, scores.length > 0 && el("span.score", { title: "Score" }, new Set(scores).size > 1 ? scores.join(" ") : scores[0]), counts.filter(Boolean).join(" + ")));
  });
}

/** Each counter by what it counts, scores first, with each seat's own under that seat's name. Those that have just changed are lit. */
function counterChips(replay, before, counters) {
  const groups = new Map();
  const isScore = (name) => /score|points/.test(name);
  for (const name of Object.keys(counters).sort().sort((a, b) => isScore(b) - isScore(a))) {
    const group = name.split(".")[0];
    groups.set(group, [...(groups.get(group) ?? []), name]);
  }
  return [...groups].map(([group, names]) => {
    const info = replay.counters[group] ?? { text: spoken(group) };
    if ((info.is_flag || info.bits) && !names.some((name) => counters[name])) return null;
    const changed = names.some((name) => before.counters[name] !== counters[name]);
    const seats = seatsOf(replay, sideOf(names[0].split(".")[1] ?? ""));
    const valueOf = (name) => {
      const value = counters[name] ?? 0;
      return info.bits ? membersOf(info, value).join(", ").replace(/the | zone/g, "") || "none" : info.is_flag ? (value ? "yes" : "no") : value;
    };
    const values = seats.length > 1
      ? seats.map((seat, at) => [at ? " · " : " – ", seatTag(replay, seat), ": ", el("b", {}, valueOf(`${group}.${seat}`))])
      : !info.is_flag && [" ", el("b", {}, valueOf(names[0]))];
    return el(`span.chip.${changed ? "lit" : ""}`, {}, capital(info.text.replace(/^its /, "")), values);
  });
}
