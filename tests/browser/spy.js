// Notes the bases that are really painted on the table, in inches from its painted corner.
// It knows nothing of the viewer but its colours.

window.painted = { table: null, bases: [] };
const FILLS = { "#ff7062": 0, "#12293a": 1 };
const GROUND = "#363d38";
const proto = CanvasRenderingContext2D.prototype;
let path = [];

function after(name, note) {
  const real = proto[name];
  proto[name] = function (...values) {
    note.apply(this, values);
    return real.apply(this, values);
  };
}

function onScreen(context, x, y, radius) {
  const { a, d, e, f } = context.getTransform();
  return [a * x + e, d * y + f, a * radius];
}

// Nobody looks at the pixels, which are most of a frame's cost.
for (const name of ["fill", "stroke", "fillText", "clearRect", "lineTo"]) proto[name] = () => {};
Object.defineProperty(proto, "font", { set() {} });

after("beginPath", () => (path = []));
after("clearRect", () => (painted.bases = []));
after("arc", function (x, y, radius) { path.push([x, y, radius]); });
after("lineTo", function (x, y) { path.push([x, y, 0]); });
after("fill", function () {
  const colour = this.fillStyle;
  if (colour === GROUND) painted.table = [path[0], path[2]].map((point) => onScreen(this, ...point));
  if (!(colour in FILLS) || this.globalAlpha < 0.5) return;
  const [one, opposite] = [path[0], path[2] ?? path[0]];
  painted.bases.push([FILLS[colour], ...onScreen(this, (one[0] + opposite[0]) / 2, (one[1] + opposite[1]) / 2, one[2])]);
});

/** Each base as team, x, y and radius; a hull's radius is 0. */
window.basesOn = (width, depth) => {
  const [[left, top], [right, bottom]] = painted.table;
  const [across, down] = [width / (right - left), depth / (bottom - top)];
  if (Math.abs(across / down - 1) > 1e-4) throw new Error("The table is stretched.");
  return painted.bases.map(([team, x, y, radius]) => [team, (x - left) * across, (y - top) * down, radius * across]);
};
