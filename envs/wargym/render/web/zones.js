// Zones and markers: their names, the reach of each marker, and the flags that counters put on them.

const CONTESTED = 2; // in place of the team that holds a marker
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
function drawZoneLabels(labels, shown) {
  const { replay, counters } = shown;
  const { pen } = labels;
  const { colours, hair } = pen;
  for (const zone of zonesOf(shown).sort((a, b) => b.objective - a.objective)) {
    const [x, y, wide, deep, cos, sin] = zone.shape;
    const colour = zone.objective ? colours.goal : colours.paper;
    const tall = zone.round ? wide : Math.abs(wide * sin) + Math.abs(deep * cos);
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
    const ring = tall + (Object.hasOwn(replay.reaches, zone.name) ? replay.reaches[zone.name] : 0);
    const first = isMarker ? y - (zone.objective ? 26 * hair : wide + 8 * hair) : isEdge ? y : y - tall + (zone.round ? 0 : 10 * hair);
    const rivals = isMarker ? zonesOf(shown).filter((other) => other !== zone && other.objective) : [];
    const isOwn = ([atX, atY]) => rivals.every(({ shape }) => Math.hypot(shape[0] - atX, shape[1] - atY) > Math.hypot(x - atX, y - atY));
    const places = (across, down) => {
      const others = isEdge ? [-4, 4, -8, 8].map((rows) => [x, y + rows * down])
        : [1, 3, 5, 7].flatMap((rows) => [[x, y - ring - rows * down], [x, y + ring + rows * down]]).concat([[x + ring + across, y], [x - ring - across, y]]);
      const own = [[x, first], ...others].filter(isOwn);
      return own.length ? own : [[x, first]];
    };
    const holder = shown.holders?.[zone.name];
    const isHeld = holder === 0 || holder === 1;
    const state = isHeld ? `: held by ${capital(replay.teams[holder])}` : holder === CONTESTED ? ": contested" : "";
    const box = labels.put(capital(zone.name) + state, places, isHeld ? pen.team(holder) : isEdge ? colours.edge : colour, true);
    flagsOn(zone, replay, counters).forEach((seat, row) => {
      const under = (_, down) => [[box.x, box.y + 2 * (row + 1) * down]];
      labels.put(seat ? `⚑ ${seatName(replay, seat)}` : "⚑", under, seatColour(replay, seat) ?? colour, true);
    });
  }
}
