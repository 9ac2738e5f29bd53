// The ground and the models on it.

const GRID_EVERY = 6;

function drawGround(pen, table, pieces) {
  const { width, depth } = table;
  const { context, colours } = pen;
  const edge = [0, 0, width, 0, width, depth, 0, depth, 0, 0];
  pen.path(...edge).paint(colours.ground);
  for (let x = GRID_EVERY; x < width; x += GRID_EVERY) pen.path(x, 0, x, depth).paint(colours.grid, pen.hair);
  for (let y = GRID_EVERY; y < depth; y += GRID_EVERY) pen.path(0, y, width, y).paint(colours.grid, pen.hair);
  context.save();
  pen.path(...edge).context.clip();
  for (const index of table.pieces) {
    for (const [colour, line, numbers] of pieces[index].strokes) {
      (numbers.length === 3 ? pen.circle(...numbers) : pen.path(...numbers)).paint(colour, line);
    }
  }
  context.restore();
  pen.path(...edge).paint(colours.rim, 1.5 * pen.hair);
}

/** The outline of a model's base or hull, grown by some inches. */
function outline(pen, model, grow = 0) {
  if (!model.half) return pen.circle(model.x, model.y, model.radius + grow);
  const [long, wide] = [model.half + grow, model.radius + grow];
  const corners = [[long, wide], [long, -wide], [-long, -wide], [-long, wide], [long, wide]];
  return pen.path(...corners.flatMap(([ahead, aside]) => fromNose(model, ahead, aside)));
}

function fromNose(model, ahead, aside) {
  const [cos, sin] = [Math.cos(model.facing), Math.sin(model.facing)];
  return [model.x + ahead * cos - aside * sin, model.y + ahead * sin + aside * cos];
}

/** The point of a model's base or hull that is nearest to a place. */
function nearestOn(model, { x, y }) {
  const [dx, dy] = [x - model.x, y - model.y];
  if (!model.half) {
    const part = Math.min(1, (model.radius ?? 0) / (Math.hypot(dx, dy) || 1));
    return { x: model.x + dx * part, y: model.y + dy * part };
  }
  const [cos, sin] = [Math.cos(model.facing), Math.sin(model.facing)];
  const ahead = clamp(dx * cos + dy * sin, -model.half, model.half);
  const [nearX, nearY] = fromNose(model, ahead, clamp(dy * cos - dx * sin, -model.radius, model.radius));
  return { x: nearX, y: nearY };
}

const apart = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

function drawFallen(pen, model) {
  const { x, y } = model;
  const arm = 0.5 * Math.min(model.radius, 0.8);
  for (const lean of [arm, -arm]) {
    pen.path(x - arm, y - lean, x + arm, y + lean).paint(pen.team(model.team), 1.2 * pen.hair, 0.3);
  }
}

function drawFlames(pen, { id, x, y, radius }, alpha) {
  const tongues = Array.from({ length: 14 }, (_, n) => {
    const reach = radius + (n % 2 ? 0.08 : 0.32 + 0.14 * Math.sin(id + 2 * n));
    return [x + reach * Math.cos(id + (n * TAU) / 14), y + reach * Math.sin(id + (n * TAU) / 14)];
  });
  pen.circle(x, y, radius + 0.6).paint(pen.colours.fire, 0, 0.16 * alpha);
  pen.path(...tongues.flat()).paint(pen.colours.fire, 0, alpha);
}

/** Team 0 is solid and team 1 a ring, so that they differ without colour. */
function drawModel(pen, model, line, alpha = 1) {
  const { x, y, radius, words } = model;
  const { colours, hair } = pen;
  const colour = pen.team(model.team);
  const has = (word) => words.includes(word);
  const unknown = has("unknown");
  const down = model.wounds <= 0;
  if (!unknown && (has("inside") || has("held") || down)) alpha *= 0.55;

  if (has("burning")) drawFlames(pen, model, alpha);
  const drop = 0.08 + Math.min(0.4, model.z * 0.08);
  const casts = model.z > 0 || radius > 9 * hair; // a small shadow is not worth a crowd's time
  if (casts) outline(pen, { ...model, x: x + drop, y: y + drop }).paint("#000", 0, 0.35 * alpha);
  if (unknown) {
    pen.circle(x, y, radius + 0.55).paint(colour, 0, 0.14 * alpha);
    pen.dashed(() => pen.paint(colour, hair, 0.9 * alpha));
  }
  if (model.team === 0) {
    outline(pen, model).paint(colour, 0, alpha).paint(colours.ink, 0.7 * hair, 0.8 * alpha);
  } else {
    const band = Math.max(1.3 * hair, Math.min(0.2, 0.3 * radius));
    outline(pen, model).paint(colours.hollow, 0, alpha);
    outline(pen, model, -band / 2).paint(colour, band, alpha);
  }

  const ink = model.team === 0 ? colours.ink : colour;
  const full = Math.max(line?.wounds ?? model.full, model.wounds);
  if (line?.traits.includes("monstrous")) {
    const spikes = Array.from({ length: 18 }, (_, n) => [(n % 2 ? 0.52 : 0.84) * radius, (n * TAU) / 18 - TAU / 4]);
    pen.path(...spikes.flatMap(([reach, turn]) => [x + reach * Math.cos(turn), y + reach * Math.sin(turn)]));
    pen.paint(ink, 0, 0.22 * alpha);
  }
  for (const aside of model.half ? [0.7 * radius, -0.7 * radius] : []) {
    const track = [-0.8, 0.8].flatMap((part) => fromNose(model, part * model.half, aside));
    pen.path(...track).paint(ink, 0.22 * radius, 0.3 * alpha);
  }
  if (model.facing !== null) {
    const [nose, wing] = [0.72 * (model.half || radius), 0.4 * radius];
    const chevron = [[nose - wing, -wing], [nose, 0], [nose - wing, wing]];
    pen.path(...chevron.flatMap((point) => fromNose(model, ...point))).paint(ink, 0.16, alpha);
  } else if (full > 1 && (model.wounds < full || radius > 9 * hair)) {
    const gap = Math.min(0.3, 1.6 / full);
    for (let wound = 0; wound < Math.min(full, 40); wound++) {
      const [start, each] = [(wound * TAU) / full - TAU / 4, TAU / full];
      pen.circle(x, y, radius + 2.2 * hair, start + gap / 2, start + each - gap / 2);
      pen.paint(wound < model.wounds ? colours.paper : colours.ink, 1.5 * hair, 0.9 * alpha);
    }
  }
  const size = Math.min(22, (1.25 * radius) / hair);
  const letter = size >= 13 && model.facing === null ? [...model.name][0] : "";
  const label = unknown ? "?" : has("fleeing") ? "!" : full > 1 ? String(model.wounds) : letter;
  if (down) pen.path(x - radius, y + radius, x + radius, y - radius).paint(colours.paper, 1.5 * hair);
  else if (label && size >= 6.5) pen.write(label, x, y, size, ink, alpha);
  else if (line?.traits.includes("leader")) pen.circle(x, y, 0.3 * radius).paint(ink, 0, alpha);

  if (has("held")) pen.dashed(() => outline(pen, model, 4 * hair).paint(colours.paper, 1.3 * hair));
  if (has("grounded")) {
    pen.path(x - radius, y + radius + 2 * hair, x + radius, y + radius + 2 * hair).paint(colours.paper, 1.3 * hair);
  }
  if (model.z > 0) {
    const [top, wing] = [y - radius - 6 * hair, 3 * hair];
    pen.path(x - wing, top + wing, x, top, x + wing, top + wing).paint(colours.paper, 1.2 * hair, alpha);
  }
}

/** Three dots for passengers, and an orange rim for damage that lasts. */
function drawVehicleState(pen, model, isLoaded) {
  if (DAMAGE_MARKS.some((mark) => model.words.includes(mark))) pen.dashed(() => outline(pen, model, 2.5 * pen.hair).paint(pen.colours.fire, 2 * pen.hair));
  for (const back of isLoaded ? [0.1, -0.25, -0.6] : []) {
    pen.circle(...fromNose(model, back * (model.half || model.radius), 0), 0.28).paint(pen.colours.paper).paint(pen.colours.ink, 0.7 * pen.hair);
  }
}
