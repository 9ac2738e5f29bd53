// Who was winning at each moment, by a critic's forecasts, and where the game turned.

const MOST_TURNS = 3;
const LEAST_SWING = 0.1; // of the chart's scale, within one player's turn
const EDGE = 60; // the least outlook, as it is shown, that is more than even
const LIKELY = 75; // above this a win is likelier than not, however likely a draw is
const REASONS_GIVEN = 3;
const MOMENTOUS = 10; // the weight of a fact such as a unit leaving the table
const FORECAST_IS = "A bot's forecast for the game's end: ";
const FORECAST_MEANS = "A trained network's guess at how the game will end: 100 is a sure win, 50 a draw or an even game, and 0 a sure loss. It is not the score as it stands.";

class Forecast {
  /** Each point has the first team's lead just after a moment. A seat gets only its own forecasts. */
  constructor(timeline, eyes) {
    const { replay, events, last, playerTurns } = timeline;
    Object.assign(this, { timeline, replay });
    const leadOf = (scores) => {
      const seats = Object.keys(scores).filter((seat) => !eyes.seat || seat === eyes.seat);
      const means = [0, 1].flatMap((team) => {
        const own = seats.filter((seat) => replay.seats[seat] === team);
        return own.length ? [((team ? -1 : 1) * own.reduce((sum, seat) => sum + scores[seat], 0)) / own.length] : [];
      });
      return means.reduce((a, b) => a + b, 0) / means.length;
    };
    const point = (at, scores = {}) => ({ at, lead: leadOf(scores), turn: playerTurns.findLast(({ from }) => from <= at) });
    this.points = events.flatMap(({ forecast }, at) => (forecast ? [point(Math.max(0, at - 1), forecast)] : [])).filter(({ lead }) => !Number.isNaN(lead));
    if (this.points.length && replay.outcome) this.points.push(point(last, replay.outcome.scores));
    this.moments = this.points.map(({ at }) => at);
    const leads = this.points.map(({ lead }) => lead);
    this.top = Math.max(1, ...leads.map(Math.abs));
    this.isInPoints = this.top > 1;
    this.bottom = this.isInPoints && Math.min(...leads) >= 0 ? 0 : -this.top;
    this.turningPoints = this.findTurningPoints();
  }

  /** The player turns that swung most, each at its end. */
  findTurningPoints() {
    const points = this.points.slice(0, this.replay.outcome ? -1 : undefined);
    const steps = points.slice(1).map(({ at, lead }, index) => ({ at, lead, change: lead - points[index].lead, turn: points[index].turn }));
    const turns = [...Map.groupBy(steps, ({ turn }) => turn)].filter(([turn]) => turn.name !== SET_UP).map(([turn, own]) => {
      const swing = own.reduce((sum, { change }) => sum + change, 0);
      const { at } = own.at(-1);
      return { at, turn, size: Math.abs(swing), before: own.at(-1).lead - swing, after: own.at(-1).lead };
    });
    return turns.filter(({ size }) => size >= LEAST_SWING * this.top).sort((a, b) => b.size - a.size)
      .slice(0, MOST_TURNS).sort((a, b) => a.at - b.at);
  }

  leadAt(moment) {
    return this.points[Math.max(0, lastAtMost(this.moments, moment))].lead;
  }

  wordsAt(moment) {
    const lead = this.leadAt(moment);
    return this.isInPoints ? [badge(0), capital(this.replay.teams[0]), `, a score of about ${+lead.toFixed(1)}`] : outlookWords(this.replay, lead);
  }

  /** How the forecast moved, and what happened in that player turn. */
  reasonFor(point) {
    const { turn, before, after } = point;
    const team = after < before && !this.isInPoints ? 1 : 0;
    const name = capital(this.replay.teams[team]);
    const swing = this.isInPoints ? `the forecast score went from ${+before.toFixed(1)} to ${+after.toFixed(1)}`
      : `${name}'s outlook rose from ${outlookOf(before, team)} to ${outlookOf(after, team)}`;
    const isGreatest = this.turningPoints.length > 1 && this.turningPoints.every(({ size }) => size <= point.size);
    return el("div.turning", {}, el("b", {}, `Turning point ${this.turningPoints.indexOf(point) + 1} of ${this.turningPoints.length}${isGreatest ? ", the greatest" : ""}. `),
      `In ${turn.name}, ${swing}.`, this.evidenceFor(point, +(after < before)));
  }

  /** What in a player turn went a team's way, and then the worst that did not. */
  evidenceFor({ turn, at: end }, team) {
    const facts = this.timeline.factsOf(turn).filter(({ at }) => at <= end);
    const weightiest = (some, most) => some.toSorted((a, b) => b.weight - a.weight).slice(0, most).sort((a, b) => a.at - b.at);
    const good = weightiest(facts.filter(({ favours, weight }) => favours === team || (favours === undefined && weight >= MOMENTOUS)), REASONS_GIVEN);
    const bad = weightiest(facts.filter(({ favours, weight }) => favours === 1 - team && weight >= 1), 1);
    return [
      good.every(({ weight }) => weight < 1) && el("div.quiet", {}, "No loss or score explains this. The bot also weighs where units stand, and the turns left."),
      linesOf(this.timeline, good),
      linesOf(this.timeline, bad).map((line) => (line.prepend(el("span.quiet", {}, "Against that: ")), line)),
    ];
  }

  /** `goTo` gets the next turning point, or else the first. From the game's end it gets the greatest. */
  lineAt(moment, goTo) {
    const { turningPoints } = this;
    const isOver = this.replay.outcome && moment === this.moments.at(-1);
    const here = turningPoints.find(({ at }) => at === moment);
    const next = isOver ? turningPoints.toSorted((a, b) => b.size - a.size)[0] : turningPoints.find(({ at }) => at > moment) ?? turningPoints.find(({ at }) => at < moment);
    return [
      !isOver && el("span", { title: FORECAST_MEANS }, el("span.quiet", {}, FORECAST_IS), this.wordsAt(moment)),
      next && el("button", { title: "Key: T", onclick: () => goTo(next.at) }, isOver ? "Show where the game turned" : "Next turning point"),
      here && this.reasonFor(here),
    ];
  }
}

/** Out of 100, with a draw as half a win. */
const outlookOf = (lead, team) => Math.round(50 + (team ? -50 : 50) * clamp(lead, -1, 1));

/** For the first team's lead. A forecast cannot tell a sure draw from an even game. */
function outlookWords(replay, lead) {
  const team = +(lead < 0);
  const name = capital(replay.teams[team]);
  const outlook = outlookOf(lead, team);
  const verdict = outlook < EDGE ? "a draw, or too close to call" : [badge(team), name, outlook > LIKELY ? " is likely to win" : " has the edge"];
  return [verdict, el("span.quiet", {}, ` (${name}'s outlook is ${outlook} of 100; a draw is 50)`)];
}
