// The engine's names in a player's words.

const SEAT_COLOURS = ["#ffffff", "#8be06a", "#c79bff", "#ffb03a"];

const sideOf = (seat) => seat.replace(/_\d+$/, "");
const seatNumber = (seat) => +seat.slice(sideOf(seat).length + 1);
const spoken = (name) => name.replace(/[_-]/g, " ");
const seatsOf = (replay, side) => Object.keys(replay.seats).filter((seat) => sideOf(seat) === side);
const isShared = (replay, seat) => seatsOf(replay, sideOf(seat)).length > 1;

/** "Monster" for the only seat of its side. One of several is "Hero 2", or its one unit's name. */
function seatName(replay, seat) {
  if (!isShared(replay, seat)) return capital(spoken(sideOf(seat)));
  const units = Object.keys(replay.commanders).filter((id) => replay.commanders[id] === seat);
  return (units.length === 1 && replay.units[units[0]]?.[0]) || `${capital(spoken(sideOf(seat)))} ${seatNumber(seat)}`;
}

const withSeatNames = (replay, text) =>
  text.replace(/\b[\w-]+_\d+\b/g, (word) => (Object.hasOwn(replay.seats, word) ? seatName(replay, word) : word));

// The log's terse phrases, each with a plainer one.
const PLAINER = [
  [/^is slowed to (.*)/, "rolls for difficult terrain, and may move $1"],
  [/^damage roll at \+0:/, "damage roll:"],
  [/^gives chase, with (\d+) against (\d+) to get away/, (_, chase, flight) =>
    `gives chase with ${chase} (D6 + Initiative) against the fleeing unit's ${flight}, and ${+chase < +flight ? "is too slow" : "catches it"}`],
  [/^wait for (.*)/, "let $1 act first"],
  [/^(S\d+ against the \w+ of .*) \((\d+)\): (\d+) (\w+)$/, "$1 (armour $2): a total of $3, which $4"],
  [/^leaves over the safe edge, with (\d+) who score/, "leaves by the safe edge. Runners who reached it: $1"], // in older replays
  [/\bcasualty test\b/, "morale test"],
  [/\b1 wounds\b/, "1 wound"],
  [/ has (\d+) W left$/, (_, count) => ` has ${plural(+count, "wound")} left`],
];

const plainly = (replay, text) => PLAINER.reduce((said, [terse, plain]) => said.replace(terse, plain), withSeatNames(replay, text));

/** What tells apart the models of players who share a side. */
const seatColour = (replay, seat) => (seat && isShared(replay, seat) ? SEAT_COLOURS[seatNumber(seat) % SEAT_COLOURS.length] : null);

function seatTag(replay, seat) {
  const [tag, colour] = [el("span", {}, seatName(replay, seat)), seatColour(replay, seat)];
  if (colour) Object.assign(tag.style, { borderBottom: `2px solid ${colour}`, boxShadow: "0 1px var(--edging)" });
  return tag;
}

/** The members of a counter that is a set. */
const membersOf = (info, value) => (info?.bits ?? []).filter((_, bit) => (value >> bit) & 1);

/** An event's text as it reads after the name of who acted, which it may itself begin with. */
function afterName(who, text) {
  if (text.startsWith(`${who} `)) return text.slice(who.length);
  const stem = who.replace(/ \d+$/, "");
  if (text.startsWith(`${stem} `)) return text.slice(stem.length);
  return /^\p{Lu}|^[^:]* at .*: |^an? /u.test(text) ? `: ${text}` : ` ${text}`;
}

function phaseName(replay, { turn, team, phase }) {
  return phase === SET_UP ? "Set-up" : `Turn ${turn} · ${capital(replay.teams[team])} · ${phase}`;
}
