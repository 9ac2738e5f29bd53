// Words on the table. Each takes the first of its places that hides no model and no other label.

const LABEL_HEIGHT = 15; // pixels
const MOST_NAMED = 30; // units, beyond which their names would bury the table
const DAMAGE_MARKS = ["immobilised", "stunned", "shaken"];

class Labels {
  taken = [];

  constructor(pen, models) {
    Object.assign(this, { pen, models });
  }

  /** Where there is no room it is left out. One that is `needed` would rather lie on models. */
  put(text, places, colour, needed = false) {
    const { pen, taken } = this;
    const [across, down] = [(3 * text.length + 4) * pen.hair, (LABEL_HEIGHT / 2) * pen.hair];
    const { width, depth } = pen.camera.table;
    const [left, right] = [0, pen.camera.width].map((x) => pen.camera.toTable({ x, y: 0 }).x);
    const inView = (x) => (x > left && x < right ? clamp(x, left + across, right - across) : x);
    const boxes = places(across, down).map(([x, y]) => ({ x: inView(clamp(x, across, width - across)), y: clamp(y, 0, depth), across, down }));
    const meets = (box, { x, y }, wide, deep) => Math.abs(x - box.x) < across + wide && Math.abs(y - box.y) < down + deep;
    const free = boxes.filter((box) => !taken.some((other) => meets(box, other, other.across, other.down)));
    const hides = (box) => this.models.some((model) => meets(box, model, ...Array(2).fill(0.8 * Math.max(model.radius, model.half))));
    const box = free.find((box) => !hides(box)) ?? (needed && (free[0] ?? boxes[0]));
    if (!box) return null;
    taken.push(box);
    pen.write(text, box.x, box.y, 10, colour, 0.95, true);
    return box;
  }
}

/** The places below, above and beside some models. */
function around(models) {
  const reach = (model) => Math.max(model.radius, model.half);
  const [[west, east], [north, south]] = ["x", "y"].map((axis) =>
    [Math.min(...models.map((model) => model[axis] - reach(model))), Math.max(...models.map((model) => model[axis] + reach(model)))]);
  const [x, y] = [(west + east) / 2, (north + south) / 2];
  return (across, down) => [[x, south + 1.2 * down], [x, north - 1.2 * down], [east + 1.05 * across, y], [west - 1.05 * across, y]];
}

/** How many markers are in a stack, and what only one team knows of a unit. */
function drawNotes(labels, board) {
  const { pen, models } = labels;
  for (const model of models.filter(isHidden)) {
    const stack = board.stackOf(model);
    if (stack.length > 1 && stack[0] === model) labels.put(`×${stack.length}`, around([model]), pen.colours.paper, true);
  }
  for (const [unit, text] of pen.camera.scale < 7 ? [] : board.shown.notes) {
    const own = models.filter((model) => model.unit === unit);
    const words = text.replace(/^is (secretly )?/, "");
    if (own.length && board.stackOf(own[0]).length < 2) labels.put(words.length > 22 ? `${words.slice(0, 21)}…` : words, around(own), pen.colours.paper);
  }
}

/** With each vehicle's damage and passengers, and its part in the scenario. The team's colour stands for its name. */
function drawUnitNames(labels, timeline, { aboard }, roster) {
  const { pen, models } = labels;
  const units = Map.groupBy(models.filter((model) => !isHidden(model)), ({ unit }) => unit);
  if (pen.camera.scale < 7 || units.size > MOST_NAMED) return;
  const short = (unit) => timeline.unitName(unit).replace(`${capital(timeline.replay.teams[timeline.unitTeam(unit)])} `, "");
  for (const [unit, own] of units) {
    const riders = passengersOf(aboard, unit).map(short);
    const damage = DAMAGE_MARKS.find((mark) => own[0].words.includes(mark));
    const extras = [...(roster[unit]?.notes ?? []), damage, own[0].words.includes("smoking") && "in smoke", riders.length && `carrying ${riders.join(", ")}`].filter(Boolean);
    const name = short(unit);
    const colour = pen.team(own[0].team);
    if (!(extras.length && labels.put([name, ...extras].join(", "), around(own), colour))) labels.put(name, around(own), colour);
  }
}
