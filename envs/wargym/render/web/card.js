// What floats over the table: a model's profile, a piece's rules, and small dialogs.

function modelCard(timeline, model, line, note, aboard, listed) {
  const full = line?.wounds ?? model.full;
  const state = [
    full > 1 && `${model.wounds} of ${plural(full, "wound")}`,
    model.z > 0 && `${+model.z.toFixed(1)}″ up`,
    ...model.words.map((word) => (word === "unknown" ? "not yet revealed" : spoken(word))),
  ].filter(Boolean);
  const [name, unit] = [line?.name ?? model.name, timeline.unitName(model.unit)];
  const seat = timeline.replay.commanders[model.unit];
  return [
    el("div", {}, badge(model.team), unit.includes(name) ? el("b", {}, unit) : [el("b", {}, name), el("span.quiet", {}, ` of ${unit}`)]),
    seatColour(timeline.replay, seat) && el("div.quiet", {}, "Played by ", seatTag(timeline.replay, seat)),
    aboard.length > 0 && el("div", {}, `Carries ${aboard.map((unit) => timeline.unitName(unit)).join(", ")}`),
    listed && el("div.state", {}, capital(rosterWords(listed).join(", "))),
    line?.stats.length > 0 && el("div.stats", {},
      line.stats.map(([stat, value]) => el("span", {}, el("small", {}, stat), el("b", {}, value)))),
    line?.weapons.map(([weapon, words]) => el("div", {}, `${weapon} `, el("span.quiet", {}, words))),
    line?.traits.length > 0 && el("div.quiet", {}, line.traits.map(spoken).join(", ")),
    state.length > 0 && el("div.state", {}, state.join(" · ")),
    note && el("div", {}, el("span.secret", {}, "secret"), note),
    el("div.quiet", {}, `at (${model.x.toFixed(1)}, ${model.y.toFixed(1)})`),
  ];
}

const stackCard = (timeline, models, notes) =>
  models.map(({ team, unit }) => el("div", {}, badge(team), el("b", {}, timeline.unitName(unit)), " ", notes.get(unit)));

const pieceCard = ({ name, words }) => [el("b", {}, capital(name)), words && el("div.quiet", {}, words)];

/** Put a card beside a point, `aside` pixels further off than usual, and within its parent. */
function float(card, point, children, aside = 0) {
  fill(card, children).hidden = false;
  const { clientWidth: width, clientHeight: height } = card.parentNode;
  const beside = (at, size, room, gap) => clamp(at + gap + size < room ? at + gap : at - gap - size, 4, Math.max(4, room - size - 4));
  card.style.left = card.style.top = "0";
  const [left, top] = [beside(point.x, card.offsetWidth, width, 16 + aside), beside(point.y, card.offsetHeight, height, 16)];
  [card.style.left, card.style.top] = [`${left}px`, `${top}px`];
}

/** Text with a button that copies it. Where the clipboard is barred, the text is selected instead. */
function copyable(text) {
  const code = el("code", {}, text);
  const button = el("button", {}, "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
    }
  };
  return el("div.copyable", {}, code, button);
}

/** Quoted for the reader's shell. cmd.exe keeps single quotes, and acts on % inside double ones. */
function shellWord(word) {
  if (/^[\w.-]+$/.test(word)) return word;
  if (navigator.userAgent.includes("Windows")) return `"${word.replaceAll('"', '""').replaceAll("%", '"^%"')}"`;
  return `'${word.replaceAll("'", "'\\''")}'`;
}

const keyTable = (keys) => el("div.keys", {}, keys.map(([key, does]) => [el("kbd", {}, key), el("span", {}, does)]));

const LEGEND =
  "Squares of the grid are 6″. A number and the ring round it are wounds left, a cross is a model " +
  "slain, ? is a marker not yet revealed, ! is falling back, a caret is above ground, and a line " +
  "beneath is gone to ground. Dots on a vehicle are passengers, and an orange rim is damage. An arrow after a name is a unit heading for safety. A flag is a marker, held from within its ring. A die that is struck out was rolled again. Diamonds and cross-hairs are options: the brighter, the better they scored.";
