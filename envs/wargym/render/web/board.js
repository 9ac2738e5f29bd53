// The table on a canvas, with its zooming, measuring and pointing.

const DRAG = 5; // pixels, beyond which a press is no longer a tap
const DOUBLE_TAP = 400; // milliseconds, within which a second tap in one place is ignored
const REACH = { mouse: 4, touch: 14, pen: 8 }; // pixels by which a pointer may miss a model

class Board {
  camera = new Camera();
  ground = el("canvas.table");
  groundKey = "";
  pointers = new Map();
  measuring = false;
  ruler = null;
  shown = null;
  /** Both get a point of the screen, or null when the pointer has left, and the kind of pointer. */
  onPoint = () => {};
  onTap = () => {};
  /** Given the model under a press, a function that follows a drag of it; or nothing, to pan. */
  onGrab = () => {};
  /** Draws over the models. */
  overlay = () => {};

  constructor(ownsWheel) {
    const canvas = el("canvas.table", { role: "img", "aria-label": "The table, from above" });
    this.canvas = canvas;
    new ResizeObserver(([{ contentRect }]) => {
      Object.assign(this.camera, { width: contentRect.width, height: contentRect.height });
      this.draw();
    }).observe(canvas);
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.drag(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    canvas.onpointerleave = (event) => event.pointerType === "mouse" && this.onPoint(null);
    const zoom = (event) => {
      if (!(ownsWheel || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.magnify(Math.exp(-clamp(event.deltaY, -40, 40) / 200), this.pointOf(event));
    };
    // A finger on a model that can be dragged must not scroll the page.
    const hold = ({ touches }) => touches.length === 1 && this.gesture?.carry;
    canvas.addEventListener("touchmove", (event) => hold(event) && event.preventDefault(), { passive: false });
    canvas.addEventListener("wheel", zoom, { passive: false });
  }

  pointOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  magnify(factor, point) {
    this.camera.magnify(factor, point);
    this.onPoint(null);
    this.draw();
  }

  press(event) {
    if (event.button) return;
    const point = this.pointOf(event);
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, point);
    const measures = (this.measuring || event.shiftKey) && this.pointers.size === 1;
    this.gesture = { start: point, measures, moved: this.pointers.size > 1 };
    if (!measures && !this.gesture.moved) this.gesture.carry = this.onGrab(this.modelAt(point, event.pointerType), point);
    this.ruler = null;
    this.draw();
  }

  drag(event) {
    const [point, before] = [this.pointOf(event), this.pointers.get(event.pointerId)];
    if (!before) return this.onPoint(point, event.pointerType);
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.pointers.set(event.pointerId, point);
    this.gesture.moved ||= apart(point, this.gesture.start) > DRAG;
    if (!this.gesture.moved) return;
    if (this.gesture.carry) return this.gesture.carry(point, event.pointerType, false);
    this.onPoint(null);
    if (other) {
      this.camera.magnify(apart(point, other) / (apart(before, other) || 1), other);
    } else if (this.gesture.measures) {
      const snap = (at) => this.modelAt(at, event.pointerType) ?? this.camera.toTable(at);
      this.ruler = [snap(this.gesture.start), snap(point)];
    } else {
      this.camera.pan(point.x - before.x, point.y - before.y);
    }
    this.draw();
  }

  release(event) {
    if (!this.pointers.delete(event.pointerId)) return;
    if (event.type !== "pointerup") return;
    const [point, last] = [this.pointOf(event), this.lastTap];
    if (this.gesture.moved) return this.gesture.carry?.(point, event.pointerType, true);
    this.lastTap = { ...point, time: event.timeStamp };
    if (!(last && event.timeStamp - last.time < DOUBLE_TAP && apart(last, point) <= DRAG)) this.onTap(point, event.pointerType);
  }

  get models() {
    return [...this.shown.after.models.values()];
  }

  /** A model with any markers that lie on it, if it is one itself. */
  stackOf(model) {
    return isHidden(model) ? this.models.filter((other) => isHidden(other) && apart(other, model) < 0.1) : [model];
  }

  modelAt(point, pointer) {
    const place = this.camera.toTable(point);
    const near = (model) => apart(nearestOn(model, place), place) * this.camera.scale <= (REACH[pointer] ?? 4);
    return this.models.filter(near).sort((a, b) => apart(a, place) - apart(b, place) || b.half - a.half)[0];
  }

  /** The topmost piece of terrain at a point, or failing that a zone. */
  pieceAt(point) {
    const place = this.camera.toTable(point);
    const found = this.shown.after.table.pieces.map((index) => this.shown.replay.pieces[index]).filter(({ shape, round }) => covers(shape, round, place));
    return found.findLast((piece) => !piece.zone) ?? found[0];
  }

  /** `shown` has the replay, the states `before` and `after`, what came between, and the `time`. */
  show(shown) {
    this.shown = shown;
    this.draw();
  }

  draw() {
    const { shown, camera } = this;
    if (!shown || camera.width < 2) return;
    const { replay, before, after, time, traces } = shown;
    const table = traces.length && time < 0.6 ? before.table : after.table;
    camera.table = table;
    camera.settle();
    this.canvas.classList.toggle("held", camera.zoom > 1 || this.measuring);

    // Scenery has thousands of strokes and seldom changes, so it has a canvas of its own.
    const key = [camera.scale, camera.left, camera.top, camera.width, camera.height, window.devicePixelRatio].join();
    if (key !== this.groundKey || table !== this.groundTable) {
      drawGround(new Pen(this.ground, camera, replay.colours), table, replay.pieces);
      [this.groundKey, this.groundTable] = [key, table];
    }
    const pen = new Pen(this.canvas, camera, replay.colours);
    drawDeployment(pen, shown);
    drawReaches(pen, shown);
    for (const model of shown.fallen) drawFallen(pen, model);
    this.drawModels(pen);
    drawTraces(pen, traces, time);
    if (shown.choice) drawOffers(pen, shown.choice, [...shown.choice.state.models.values()]);
    const labels = new Labels(pen, this.models);
    drawZoneLabels(labels, shown);
    if (time === 1 || traces.length) drawNotes(labels, this); // or else the models are on their way
    this.overlay(pen, labels);
    if (this.ruler) drawRuler(pen, ...this.ruler);
  }

  drawModels(pen) {
    const { replay, before, after, time, traces, charging, doer } = this.shown;
    const pace = through(time, 0, traces.length ? 0.4 : 1);
    const gone = pace * pace * (3 - 2 * pace);
    const landed = through(time, traces.length ? 0.65 : 0, 1);
    const standing = [];
    for (const model of after.models.values()) {
      const was = before.models.get(model.id);
      let now = model;
      if (was && was !== model) {
        const place = { x: mix(was.x, model.x, gone), y: mix(was.y, model.y, gone) };
        now = time < 1 ? { ...model, ...place, wounds: landed ? model.wounds : was.wounds } : model;
        drawTrail(pen, was, now, charging.has(model.unit));
      }
      standing.push([now, was ? 1 : pace]);
    }
    for (const was of before.models.values()) {
      if (after.models.has(was.id)) continue;
      if (landed < 1) standing.push([was, 1 - landed]);
      else outline(pen, was).paint(pen.team(was.team), pen.hair, 0.55);
    }
    standing.sort(([a], [b]) => a.z - b.z);
    for (const [model] of standing) {
      if (model.unit === doer) outline(pen, model, 4 * pen.hair).paint(pen.colours.goal, 0, 0.45);
    }
    for (const [model, alpha] of standing) {
      drawModel(pen, model, after.lines.get(model.id), alpha);
      const colour = seatColour(replay, replay.commanders[model.unit]);
      if (colour) outline(pen, model).paint(colour, 2 * pen.hair, alpha);
      if (model.facing !== null) drawVehicleState(pen, model, passengersOf(after.aboard, model.unit).length > 0);
    }
  }
}
