// Zones and markers: their names, the reach of each marker, and the flags that counters put on them.

const THIN = 1.6; // a zone no broader than twice this is a marker or an edge, and is labelled from outside

/** The seats, or "" for a counter that is no seat's, whose sets hold a zone. */
function flagsOn(zone, replay, counters) {
  const holding = Object.keys(counters).filter((name) => membersOf(replay.counters[name.split(".")[0]], counters[name]).includes(zone.name));
  const seats = holding.map((name) => name.split(".")[1] ?? "");
  return seats.some(Boolean) ? seats.filter(Boolean) : seats;
}

const zonesOf = ({ replay, after }) => after.table.pieces.map((index) => replay.pieces[index]).filter((piece) => piece.zone);

/** Under the models. */
function drawReaches(pen, shown) {
  for (const { name, shape: [x, y, wide], round } of zonesOf(shown)) {
    if (!round || !Object.hasOwn(shown.replay.reaches, name)) continue;
    pen.circle(x, y, wide + shown.replay.reaches[name]).paint(pen.colours.goal, 0, 0.08).paint(pen.colours.goal, pen.hair, 0.55);
  }
}

/** Over the models, which may well stand on a marker. */
function drawZoneLabels(pen, shown) {
  const { replay, after, counters } = shown;
  const { colours, hair } = pen;
  for (const zone of zonesOf(shown)) {
    const [x, y, wide, deep, cos, sin] = zone.shape;
    const colour = zone.objective ? colours.goal : colours.paper;
    const [across, down] = zone.round ? [wide, wide] : [Math.abs(wide * cos) + Math.abs(deep * sin), Math.abs(wide * sin) + Math.abs(deep * cos)];
    const isEdge = !zone.round && Math.min(wide, deep) <= THIN;
    const isMarker = zone.round && wide <= THIN;
    if (isEdge) {
      const [east, south] = wide < deep ? [-deep * sin, deep * cos] : [wide * cos, wide * sin];
      pen.path(x - east, y - south, x + east, y + south).paint(colours.edge, 4 * hair, 0.9);
    }
    if (isMarker && zone.objective) {
      pen.path(x, y, x, y - 17 * hair).paint(colours.ink, 4 * hair).paint(colours.paper, 1.5 * hair);
      pen.path(x, y - 17 * hair, x + 11 * hair, y - 13 * hair, x, y - 9 * hair).paint(colours.ink, 2 * hair).paint(colour);
    }
    const top = isMarker ? y - (zone.objective ? 26 * hair : wide + 8 * hair) : isEdge ? y : y - down + (zone.round ? 0 : 10 * hair);
    const labelY = clamp(top, 8 * hair, after.table.depth - 8 * hair);
    const inward = isEdge && across < down ? Math.sign(after.table.width / 2 - x) * 3.2 * zone.name.length * hair : 0;
    pen.write(capital(zone.name), x + inward, labelY, 10, isEdge ? colours.edge : colour, 0.95, true);
    const holder = shown.holders?.[zone.name];
    if (holder >= 0) pen.write(`Held by ${capital(replay.teams[holder])}`, x, labelY - 15 * hair, 10, pen.team(holder), 1, true);
    flagsOn(zone, replay, counters).forEach((seat, row) => {
      const label = seat ? `⚑ ${seatName(replay, seat)}` : "⚑";
      pen.write(label, x, labelY + 15 * (row + 1) * hair, 10, seatColour(replay, seat) ?? colour, 1, true);
    });
  }
}
