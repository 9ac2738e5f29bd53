// Who was winning at each moment, by a critic's forecasts, and where the game turned.

const MOST_TURNS = 3;
const LEAST_SWING = 0.1; // of the chart's scale, within one player's turn
const EVEN = 0.1;

class Forecast {
  /** Each point has the first team's lead just after a moment. A seat gets only its own forecasts. */
  constructor({ replay, events, last }, eyes) {
    this.replay = replay;
    const leadOf = (scores) => {
      const seats = Object.keys(scores).filter((seat) => !eyes.seat || seat === eyes.seat);
      const means = [0, 1].flatMap((team) => {
        const own = seats.filter((seat) => replay.seats[seat] === team);
        return own.length ? [((team ? -1 : 1) * own.reduce((sum, seat) => sum + scores[seat], 0)) / own.length] : [];
      });
      return means.reduce((a, b) => a + b, 0) / means.length;
    };
    const point = (at, scores = {}) => ({ at, lead: leadOf(scores), turn: phaseOwner(events[Math.min(last, at + 1)]) });
    this.points = events.flatMap(({ forecast }, at) => (forecast ? [point(Math.max(0, at - 1), forecast)] : [])).filter(({ lead }) => !Number.isNaN(lead));
    if (this.points.length && replay.outcome) this.points.push(point(last, replay.outcome.scores));
    this.moments = this.points.map(({ at }) => at);
    const leads = this.points.map(({ lead }) => lead);
    this.top = Math.max(1, ...leads.map(Math.abs));
    this.isInPoints = this.top > 1;
    this.bottom = this.isInPoints && Math.min(...leads) >= 0 ? 0 : -this.top;
    this.turningPoints = this.findTurningPoints();
  }

  /** In each of the player turns that swung most, the end of the step that did most of it. */
  findTurningPoints() {
    const steps = this.points.slice(1, this.replay.outcome ? -1 : undefined).map(({ at, lead }, index) => ({ at, change: lead - this.points[index].lead, turn: this.points[index].turn }));
    const turns = [...Map.groupBy(steps, ({ turn }) => turn).values()].map((own) => {
      const swing = own.reduce((sum, { change }) => sum + change, 0);
      return { size: Math.abs(swing), at: own.reduce((best, step) => (step.change * swing > best.change * swing ? step : best)).at };
    });
    return turns.filter(({ size }) => size >= LEAST_SWING * this.top).sort((a, b) => b.size - a.size)
      .slice(0, MOST_TURNS).map(({ at }) => at).sort((a, b) => a - b);
  }

  leadAt(moment) {
    return this.points[Math.max(0, lastAtMost(this.moments, moment))].lead;
  }

  wordsAt(moment) {
    const lead = this.leadAt(moment);
    const team = lead < 0 && !this.isInPoints ? 1 : 0;
    const name = [badge(team), capital(this.replay.teams[team])];
    if (this.isInPoints) return [name, `, a score of about ${+lead.toFixed(1)}`];
    return Math.abs(lead) < EVEN ? "even" : [name, ` ahead, ${signed(Math.abs(lead))} of a sure win's +1`];
  }

  /** The line under the sides' names. `goTo` gets the next turning point, or else the first. */
  lineAt(moment, goTo) {
    const { turningPoints } = this;
    const isOver = this.replay.outcome && moment === this.moments.at(-1);
    const next = turningPoints.find((at) => at > moment) ?? turningPoints.find((at) => at < moment);
    return [
      !isOver && el("span", { title: "The final score that a trained network expects. It is a guess." }, el("span.quiet", {}, "Forecast: "), this.wordsAt(moment)),
      next !== undefined && el("button.link", { title: "Key: T", onclick: () => goTo(next) }, isOver ? "Where the game turned" : "Next turning point"),
    ];
  }
}

const phaseOwner = ({ turn, team, phase }) => (phase === SET_UP ? SET_UP : `${turn} ${team}`);
