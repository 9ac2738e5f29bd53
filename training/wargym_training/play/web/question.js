// What the panel beside the table says: the question with its options, or the game's result.

/**
 * A button takes a click only if it is a first one that began on the button. So the second of a
 * double click does not answer the next question, nor the tap that opens a menu pick from it.
 */
function answerButton(kind, take, properties, ...children) {
  let pressed = false;
  const onclick = ({ detail }) => (detail === 0 || (detail === 1 && pressed)) && take();
  return el(kind, { ...properties, onpointerdown: () => (pressed = true), onclick }, children);
}

/** `look` shows it on the table. */
function optionButton({ title, facts }, take, look, { number, hinted, score = null } = {}) {
  return answerButton("button.option", take, { onpointermove: look, onfocus: look },
    number && el("kbd", {}, number),
    el("span", {}, el("span.title", {}, capital(title)), facts.map((fact) => el("small", {}, capital(fact)))),
    hinted && el("em", {}, "hint"), score !== null && el("b", {}, score.toFixed(2)));
}

const wordingCard = ({ title, facts }) => [el("b", {}, capital(title)), facts.map((fact) => el("div.quiet", {}, capital(fact)))];

function formationSwitch(formation, set) {
  const box = el("input", { type: "checkbox", checked: formation === "spread", onchange: () => set(box.checked ? "spread" : "close") });
  return el("label.formation", { title: "With gaps between the models, so that a blast hits fewer. Otherwise they stand in close order." }, box, "Spread out");
}

/** `callUp` lets another unit act first. */
function questionHead({ replay, question, roster }, callUp, formation) {
  const { seat, unit, name, when, reach, ground, note, waiting } = question;
  const part = roster[unit] ? rosterWords({ ...roster[unit], where: "" }).join(", ") : "";
  const tip = reach ? "Click in the ring, drag it, or take an option." : ground.length > 0 && "Click the shaded ground, or take an option.";
  const others = waiting.length > 0 && el("select", { "aria-label": "Another unit", onchange: ({ target }) => callUp(+target.value) },
    el("option", { selected: true, hidden: true }, "Another unit"), waiting.map(([value, unit]) => el("option", { value }, unit)));
  return [
    el("div.asking", {}, el("h2", {}, badge(replay.seats[seat]), name || seatName(replay, seat), el("span.quiet", {}, part && ` (${part})`, `: ${when}`)), others),
    note && el("p.quiet.tip", {}, note),
    (tip || formation) && el("div.asking", {}, el("p.quiet.tip", {}, tip), formation),
  ];
}

function resultPanel({ replay, seats, out, error }) {
  const { winners, finished, reason } = replay.outcome;
  const won = seats.some((seat) => winners.includes(seat));
  // A horde has no seat, so its win names no winner.
  const lost = winners.length > 0 || replay.outcome.scores[seats[0]] < 0;
  const drawn = Object.values(replay.outcome.scores).every((score) => score === 0) && new Set(Object.values(replay.seats)).size > 1;
  const verdict = !finished ? "Unfinished" : won ? "You win" : lost ? "You lose" : drawn ? "A draw" : `You score ${replay.outcome.scores[seats[0]]}`;
  const download = (form, label) => el("a", { href: `replay.${form}`, download: `replay.${form}` }, label);
  return [
    el("h2", {}, verdict), el("p", {}, withSeatNames(replay, reason)),
    !error && el("p.quiet", {}, `The replay is saved as ${out}`),
    el("div.row", {}, download("html", "Download as a page"), download("json", "Download the replay")),
  ];
}

const MOVEMENT_ROLLS = ["core.terrain.difficult", "core.move.run", "core.assault.consolidate"];

/**
 * The events that came of the person's choice at `from`, if they hold dice that matter and others then play on.
 * They end where the turn passes, or where another seat takes its own action.
 */
function ownResult({ replay, events, last }, from, seats) {
  const isOthers = ({ team, seat }) => team !== events[from].team || (seat && !seats.includes(seat) && replay.seats[seat] === team);
  const end = events.findIndex((event, at) => at > from && isOthers(event));
  if (end < 0 || end >= last) return null;
  const rolled = events.slice(from, end).findLastIndex(({ dice, slain, rule }) => slain || rule === "core.wound.allocation" || (dice && !MOVEMENT_ROLLS.includes(rule)));
  return rolled < 0 ? null : { from, to: from + rolled };
}
