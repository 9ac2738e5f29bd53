// Which part of the table is on screen. The table is in inches, and the screen in CSS pixels.

const TABLE_MARGIN = 14;
const CLOSEST = 70; // pixels to an inch

class Camera {
  width = 1;
  height = 1;
  table = { width: 48, depth: 48 };
  zoom = 1;
  centre = { x: 24, y: 24 };

  get widest() {
    const [across, down] = [this.width, this.height].map((size) => Math.max(9, size - 2 * TABLE_MARGIN));
    return Math.min(across / this.table.width, down / this.table.depth);
  }

  /** Keep as much of the table in view as the zoom allows. */
  settle() {
    this.zoom = clamp(this.zoom, 1, Math.max(1, CLOSEST / this.widest));
    this.scale = this.widest * this.zoom;
    const within = (value, pixels, inches) => {
      const half = Math.min(inches / 2, (pixels / 2 - TABLE_MARGIN) / this.scale);
      return clamp(value, half, inches - half);
    };
    this.centre = {
      x: within(this.centre.x, this.width, this.table.width),
      y: within(this.centre.y, this.height, this.table.depth),
    };
    this.left = this.width / 2 - this.centre.x * this.scale;
    this.top = this.height / 2 - this.centre.y * this.scale;
  }

  toScreen({ x, y }) {
    return { x: this.left + x * this.scale, y: this.top + y * this.scale };
  }

  toTable({ x, y }) {
    return { x: (x - this.left) / this.scale, y: (y - this.top) / this.scale };
  }

  pan(across, down) {
    this.centre = { x: this.centre.x - across / this.scale, y: this.centre.y - down / this.scale };
    this.settle();
  }

  /** Zoom, keeping what is at a point of the screen where it is. */
  magnify(factor, point = { x: this.width / 2, y: this.height / 2 }) {
    const held = this.toTable(point);
    this.zoom *= factor;
    this.settle();
    const now = this.toScreen(held);
    this.pan(point.x - now.x, point.y - now.y);
  }

  /** Show some places, from no closer than `scale`. */
  frame(places, scale) {
    const [xs, ys] = [places.map(({ x }) => x), places.map(({ y }) => y)];
    const [west, east, north, south] = [xs, ys].flatMap((all) => [Math.min(...all), Math.max(...all)]);
    const fits = Math.min(this.width / (east - west + 6), this.height / (south - north + 6));
    this.zoom = Math.min(scale, fits) / this.widest;
    this.centre = { x: (west + east) / 2, y: (north + south) / 2 };
    this.settle();
  }
}

/** Drawing in inches. `hair` is one pixel. */
class Pen {
  constructor(canvas, camera, colours) {
    const ratio = sharpen(canvas, camera.width, camera.height);
    const zoom = ratio * camera.scale;
    Object.assign(this, { camera, colours, ratio, hair: 1 / camera.scale });
    this.context = canvas.getContext("2d");
    this.context.resetTransform();
    this.context.clearRect(0, 0, canvas.width, canvas.height);
    this.context.setTransform(zoom, 0, 0, zoom, ratio * camera.left, ratio * camera.top);
    this.context.lineCap = this.context.lineJoin = "round";
    this.context.globalAlpha = 1;
  }

  team(team) {
    return this.colours[`team${team}`];
  }

  /** Fill the current path, or with a width stroke it. */
  paint(colour, width = 0, alpha = 1) {
    const context = this.context;
    context.globalAlpha = alpha;
    if (width) {
      context.strokeStyle = colour;
      context.lineWidth = width;
      context.stroke();
    } else {
      context.fillStyle = colour;
      context.fill();
    }
    return this;
  }

  circle(x, y, radius, from = 0, to = TAU) {
    this.context.beginPath();
    this.context.arc(x, y, Math.max(0, radius), from, to);
    return this;
  }

  path(...numbers) {
    this.context.beginPath();
    for (let at = 0; at < numbers.length; at += 2) this.context.lineTo(numbers[at], numbers[at + 1]);
    return this;
  }

  dashed(draw) {
    this.context.setLineDash([3 * this.hair, 4 * this.hair]);
    draw();
    this.context.setLineDash([]);
  }

  /** `size` is in pixels. With `plate`, the text lies on a dark label. */
  write(text, x, y, size, colour, alpha = 1, plate = false) {
    const context = this.context;
    const at = this.camera.toScreen({ x, y });
    context.save();
    context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    context.font = `${plate ? 500 : 700} ${size}px system-ui, sans-serif`;
    [context.textAlign, context.textBaseline] = ["center", "middle"];
    if (plate) {
      const width = context.measureText(text).width + 8;
      if (at.x > 0 && at.x < this.camera.width) at.x = clamp(at.x, width / 2, this.camera.width - width / 2);
      context.beginPath();
      context.roundRect(at.x - width / 2, at.y - size * 0.72, width, size * 1.44, 3);
      this.paint(this.colours.ink, 0, 0.82 * alpha);
    }
    context.globalAlpha = alpha;
    context.fillStyle = colour;
    context.fillText(text, at.x, at.y + size * 0.06);
    context.restore();
  }
}
