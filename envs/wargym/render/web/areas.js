// Ground with holes in it: deployment zones, and where a point may be picked.

function covers([midX, midY, wide, deep, cos, sin], round, { x, y }) {
  const [along, across] = [(x - midX) * cos + (y - midY) * sin, (y - midY) * cos - (x - midX) * sin];
  return round ? Math.hypot(along, across) <= wide : Math.abs(along) <= wide && Math.abs(across) <= deep;
}

/** Add a patch's outline to the current path. */
function tracePatch({ context }, [x, y, wide, deep, cos, sin, round, gap]) {
  context.save();
  context.transform(cos, sin, -sin, cos, x, y);
  context.roundRect(-wide - gap, -deep - gap, 2 * (wide + gap), 2 * (deep + gap), round ? wide + gap : gap);
  context.restore();
}

function drawArea(pen, { inside, outside }, colour, shade, rim) {
  const { context, hair, camera: { table } } = pen;
  const clip = (patch, inverted) => {
    context.beginPath();
    if (inverted) context.rect(-1000, -1000, 2000, 2000);
    tracePatch(pen, patch);
    context.clip("evenodd");
  };
  context.save();
  clip([table.width / 2, table.depth / 2, table.width / 2, table.depth / 2, 1, 0, false, 0], false);
  clip(inside, false);
  for (const patch of outside) clip(patch, true);
  [inside, ...outside].forEach((patch, isHole) => {
    context.beginPath();
    tracePatch(pen, patch);
    if (!isHole) pen.paint(colour, 0, shade);
    pen.paint(colour, 2 * hair, rim); // half of which is clipped away
  });
  context.restore();
}

/** Shaded and named while the armies deploy. Missions may score by them, so a faint rim stays. */
function drawDeployment(pen, { replay, deployment }) {
  if (!deployment) return;
  const isNow = deployment === SET_UP;
  replay.deployment.forEach((areas, team) => {
    for (const area of areas) {
      drawArea(pen, area, pen.team(team), isNow ? 0.1 : 0, isNow ? 0.8 : 0.25);
      if (isNow) pen.write(`${capital(replay.teams[team])} deploys here`, area.inside[0], area.inside[1], 11, pen.team(team), 0.9, true);
    }
  });
}
