// What happens between two moments, and options. `time` runs from 0 to 1, where marks linger.

function drawTrail(pen, from, to, charging) {
  const [colour, hair] = [pen.team(to.team), pen.hair];
  if (apart(from, to) < 0.3) return;
  const tip = nearestOn(to, from);
  if (!charging) {
    outline(pen, from).paint(colour, hair, 0.22);
    pen.dashed(() => pen.path(from.x, from.y, tip.x, tip.y).paint(colour, hair, 0.5));
    return;
  }
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const barb = (turn) => [tip.x - 0.55 * Math.cos(angle + turn), tip.y - 0.55 * Math.sin(angle + turn)];
  pen.path(from.x, from.y, tip.x, tip.y).paint(colour, 0.22, 0.45);
  pen.path(...barb(0.6), tip.x, tip.y, ...barb(-0.6)).paint(colour, 0.18, 0.9);
}

const TRACES = {
  shot(pen, [x, y, toX, toY, , missed], time) {
    const along = (part) => [mix(x, toX, part), mix(y, toY, part)];
    const head = through(time, 0, 0.6);
    pen.path(x, y, ...along(head)).paint(pen.colours.spark, pen.hair, 0.45);
    if (head < 1) pen.path(...along(Math.max(0, head - 0.2)), ...along(head)).paint("#fff", 2 * pen.hair);
    else if (!missed) drawSpark(pen, toX, toY, mix(0.8, 0.4, through(time, 0.6, 1)));
  },

  blow(pen, [x, y, toX, toY], time) {
    const angle = Math.atan2(toY - y, toX - x);
    const reach = Math.max(0.5, Math.hypot(toX - x, toY - y) - 0.3);
    const sweep = Math.min(0.7, 0.6 / reach);
    pen.circle(x, y, reach, angle - sweep, angle - sweep + 2 * sweep * through(time, 0, 0.6));
    pen.paint("#fff", mix(3, 1.6, time) * pen.hair, mix(1, 0.75, time));
  },

  blast(pen, [, , x, y, radius], time) {
    const grown = radius * Math.sqrt(through(time, 0.3, 0.75));
    pen.circle(x, y, grown).paint(pen.colours.fire, 0, mix(0.7, 0.16, time));
    pen.paint(pen.colours.fire, 1.5 * pen.hair, 0.9);
    pen.circle(x, y, 0.55 * grown).paint(pen.colours.spark, 0, 1 - time);
    if (grown) drawSpark(pen, x, y, Math.min(0.9, 0.5 * grown));
  },

  flame(pen, [x, y, toX, toY, radius], time) {
    const angle = Math.atan2(toY - y, toX - x);
    for (const [part, colour] of [[1, pen.colours.fire], [0.6, pen.colours.spark]]) {
      const reach = part * through(time, 0, 0.6);
      pen.circle(mix(x, toX, reach), mix(y, toY, reach), radius * reach, angle - 1.75, angle + 1.75);
      pen.context.lineTo(x, y);
      pen.paint(colour, 0, mix(0.85, 0.3, time));
    }
  },
};

function drawSpark(pen, x, y, size) {
  const points = Array.from({ length: 8 }, (_, n) => {
    const reach = n % 2 ? 0.28 * size : size;
    return [x + reach * Math.cos(0.4 + (n * TAU) / 8), y + reach * Math.sin(0.4 + (n * TAU) / 8)];
  });
  pen.path(...points.flat()).paint(pen.colours.spark, 0, 0.95);
}

/** An event's attacks. A shot stops at the edge of a base, and knows whether it missed. */
function tracesOf({ traces = [], text }, states) {
  return traces.map(([sort, x, y, toX, toY, radius]) => {
    const aim = { x: toX, y: toY };
    const struck = sort === "shot" && states.flatMap(({ models }) => [...models.values()]).find((model) => apart(model, aim) < 0.02);
    const end = struck ? nearestOn(struck, { x, y }) : aim;
    return [sort, x, y, end.x, end.y, radius, / 0 of \d+ hit/.test(text)];
  });
}

/** A volley's attacks land one after another. */
function drawTraces(pen, traces, time) {
  traces.forEach(([sort, ...numbers], index) => {
    const delay = (0.35 * index) / traces.length;
    const own = through(time, delay, delay + 0.6);
    if (own > 0 && Object.hasOwn(TRACES, sort)) TRACES[sort](pen, numbers, own);
  });
}

/** Where on the table an option is: at its place, or on the middlemost model of its target. */
function offerPlace(offer, models) {
  if (offer.place) return { x: offer.place[0], y: offer.place[1] };
  return middleOf(models.filter((model) => model.unit === offer.target));
}

function middleOf(models) {
  const mean = (name) => models.reduce((sum, model) => sum + model[name], 0) / models.length;
  const centre = { x: mean("x"), y: mean("y") };
  return models.reduce((best, m) => (!best || apart(m, centre) < apart(best, centre) ? m : best), null);
}

/** Each score's place among the others, from 0 for the worst to 1 for the best. */
function standings(offers) {
  const scores = [...new Set(offers.map(({ score }) => score))].filter((score) => score !== null);
  scores.sort((a, b) => a - b);
  return offers.map(({ score }) => (score === null ? null : scores.indexOf(score) / Math.max(1, scores.length - 1)));
}

/** Places are diamonds and targets are cross-hairs; the better an option scored, the brighter. */
function drawOffers(pen, { offers, unit, picked, taken }, models) {
  const { colours, hair } = pen;
  const ranks = standings(offers);
  const doer = middleOf(models.filter((model) => model.unit === unit));
  for (const offer of [...offers.filter(({ index }) => index !== picked), offers.find(({ index }) => index === picked)]) {
    const at = offer && offerPlace(offer, models);
    if (!at) continue;
    const { x, y } = at;
    const [rank, isPicked] = [ranks[offers.indexOf(offer)], offer.index === picked];
    const colour = isPicked || rank !== null ? colours.goal : colours.paper;
    const alpha = isPicked ? 1 : rank === null ? 0.85 : mix(0.25, 1, rank * rank);
    if (isPicked && doer) pen.dashed(() => pen.path(doer.x, doer.y, x, y).paint(colour, 1.5 * hair));
    if (isPicked && doer && offer.place) outline(pen, { ...doer, x, y }).paint(colour, hair, 0.7);
    if (offer.place) {
      const size = (isPicked ? 7 : mix(3, 6, rank ?? 0.6)) * hair;
      pen.path(x - size, y, x, y - size, x + size, y, x, y + size, x - size, y);
      // Once it is taken, the unit stands there.
      if (!(isPicked && taken)) pen.paint(colours.ink, 2.5 * hair, 0.6 * alpha).paint(colour, 0, alpha);
      if (isPicked) pen.circle(x, y, 11 * hair).paint(colour, 1.5 * hair);
      continue;
    }
    const reach = Math.max(at.radius, at.half) + 6 * hair;
    pen.circle(x, y, reach).paint(colour, (isPicked ? 2.2 : 1.4) * hair, alpha);
    for (const [dx, dy] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
      const [near, far] = [reach - 2 * hair, reach + 5 * hair];
      pen.path(x + dx * near, y + dy * near, x + dx * far, y + dy * far).paint(colour, 1.6 * hair, alpha);
    }
  }
}

/** From base edge to base edge where an end is on a model, height included, as the rules measure. */
function drawRuler(pen, start, end) {
  let [from, to] = [start, end];
  for (let pass = 0; pass < 24; pass++) {
    from = nearestOn(start, to);
    to = nearestOn(end, from);
  }
  const inches = Math.hypot(apart(from, to), (start.z ?? 0) - (end.z ?? 0));
  const { colours, hair } = pen;
  pen.path(from.x, from.y, to.x, to.y).paint(colours.ink, 4 * hair, 0.6).paint(colours.paper, 1.5 * hair);
  for (const { x, y } of [from, to]) pen.circle(x, y, 3 * hair).paint(colours.paper);
  pen.write(`${inches.toFixed(1)}″`, (from.x + to.x) / 2, (from.y + to.y) / 2 - 14 * hair, 14, colours.paper, 1, true);
}
