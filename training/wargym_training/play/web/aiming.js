// Looking before a move: the unit's reach, and the route and formation that the server works out.

const LOOK_DELAY = 50; // milliseconds for which the pointer must rest

class Aiming {
  preview = null;
  asked = 0;

  /** `version` gives that of the state on show, and `redraw` paints the table again. */
  constructor(version, redraw) {
    Object.assign(this, { version, redraw });
  }

  show(preview) {
    clearTimeout(this.timer);
    this.asked++;
    if (preview === this.preview) return;
    this.preview = preview;
    this.redraw();
  }

  /** Ask about a point or an option. Only the latest question gets its answer. */
  look(path, about, then, delay = LOOK_DELAY) {
    clearTimeout(this.timer);
    const [number, version] = [++this.asked, this.version()];
    this.timer = setTimeout(async () => {
      const answer = await askServer(path, { version, ...about }).catch((error) => ({ refusal: error.message }));
      if (answer && number === this.asked) then(answer);
    }, delay);
  }

  draw(pen, question, waiting) {
    const { colours, hair } = pen;
    const { reach, ground = [] } = question ?? {};
    for (const area of ground) drawArea(pen, area, colours.paper, 0.13, 0.7);
    for (const model of waiting) outline(pen, model, 3 * hair).paint(colours.paper, hair, 0.55);
    if (reach) {
      pen.circle(reach.x, reach.y, reach.usual).paint(colours.paper, 0, 0.07).paint(colours.paper, hair, 0.6);
      if (reach.furthest > reach.usual) pen.dashed(() => pen.circle(reach.x, reach.y, reach.furthest).paint(colours.paper, hair, 0.4));
    }
    if (!this.preview?.bases) return;
    pen.path(...this.preview.route.flat()).paint(colours.goal, 2 * hair);
    for (const [x, y, radius] of this.preview.bases) pen.circle(x, y, radius).paint(colours.goal, 0, 0.35).paint(colours.goal, hair);
  }
}
