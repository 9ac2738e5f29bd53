// The slider through a game, over a chart of who was winning, or else of the wounds that each team has lost.

class Scrubber {
  chart = el("canvas");
  slider = el("input", { type: "range", min: 0, "aria-label": "Moment" });
  node = el("div.scrubber", {}, this.chart, this.slider);

  constructor(goTo) {
    this.slider.oninput = () => goTo(this.slider.valueAsNumber);
    new ResizeObserver(() => this.draw()).observe(this.node);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  load(timeline, forecast, captions) {
    Object.assign(this, { timeline, forecast, captions });
    this.node.title = forecast.points.length ? "A bot's forecast of who will win. Dots are where the game turned." : "Lines: the wounds that each side has lost on the table";
    this.slider.max = timeline.last;
    this.draw();
  }

  show(moment, words) {
    this.slider.value = moment;
    this.slider.setAttribute("aria-valuetext", words);
  }

  draw() {
    const { timeline, chart } = this;
    const { clientWidth: width, clientHeight: height } = this.node;
    if (!timeline || !width) return;
    const ratio = sharpen(chart, width, height);
    const context = chart.getContext("2d");
    const style = getComputedStyle(this.node);
    const colours = (this.colours = Object.fromEntries(["under", "text", "dim", "side0", "side1", "goal", "ink"].map((name) => [name, style.getPropertyValue(`--${name}`)])));
    const across = (moment) => 2 + ((width - 4) * moment) / Math.max(1, timeline.last);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, width, height);
    context.font = "10px system-ui, sans-serif";
    timeline.turns.forEach(({ name, at }, index) => {
      const [left, right] = [across(at), across(timeline.turns[index + 1]?.at ?? timeline.last)];
      context.fillStyle = colours.text + (index % 2 ? "14" : "08");
      context.fillRect(left, 0, right - left, height);
      const label = [name, name.replace(/\D/g, "")].find((text) => context.measureText(text).width + 5 < right - left);
      context.fillStyle = colours.dim;
      context.fillText(label ?? "", left + 3, height - 3);
    });
    if (this.forecast.points.length) this.drawForecast(context, across, height);
    else this.drawLosses(context, width, height);
    const heading = this.forecast.points.length ? "Who is expected to win" : "Wounds that each side has lost";
    context.fillStyle = `${colours.under}cc`;
    context.fillRect(5, 0, context.measureText(heading).width + 6, 13);
    context.fillStyle = colours.text;
    context.fillText(heading, 8, 10);
    context.textAlign = "center";
    for (const { at, number } of this.captions) {
      const x = clamp(across(at), 7, width - 7);
      context.beginPath();
      context.arc(x, 21, 7, 0, TAU);
      context.fillStyle = colours.goal;
      context.fill();
      context.fillStyle = colours.ink;
      context.fillText(number, x, 24.5);
    }
    context.textAlign = "start";
  }

  /** The first team's colour above the level of a draw, and the second's below. */
  drawForecast(context, across, height) {
    const { points, top, bottom, turningPoints } = this.forecast;
    const { colours } = this;
    const down = (lead) => mix(height - 13, 2, (lead - bottom) / (top - bottom));
    const line = new Path2D();
    for (const { at, lead } of points) line.lineTo(across(at), down(lead));
    const area = new Path2D(line);
    for (const { at } of [points.at(-1), points[0]]) area.lineTo(across(at), down(0));
    [0, height].forEach((edge, team) => {
      context.save();
      context.beginPath();
      context.rect(0, down(0), context.canvas.width, edge - down(0));
      context.clip();
      [context.fillStyle, context.strokeStyle, context.lineWidth] = [`${colours[`side${team}`]}66`, colours[`side${team}`], 1.4];
      context.fill(area);
      context.stroke(line);
      context.restore();
    });
    context.fillStyle = `${colours.text}30`;
    context.fillRect(0, down(0), context.canvas.width, 1);
    context.fillStyle = colours.text;
    for (const { at } of turningPoints) {
      context.beginPath();
      context.arc(across(at), down(this.forecast.leadAt(at)), 3, 0, TAU);
      context.fill();
    }
  }

  drawLosses(context, width, height) {
    const { timeline } = this;
    const most = Math.max(1, ...timeline.woundsLost.map((wounds) => wounds.at(-1)));
    timeline.woundsLost.forEach((wounds, team) => {
      context.beginPath();
      for (let x = 2; x <= width - 2; x++) {
        const moment = Math.round(((x - 2) / (width - 4)) * timeline.last);
        context.lineTo(x, mix(height - 14, 3, wounds[moment] / most));
      }
      context.setLineDash(team ? [4, 2] : []);
      [context.strokeStyle, context.lineWidth] = [this.colours[`side${team}`], 1.4];
      context.stroke();
    });
    context.setLineDash([]);
  }
}
