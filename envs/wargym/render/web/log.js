// The log, with its dice, rules and scored options.

const EARLIER_SHOWN = 14;
const DICE_SHOWN = 60;
const BEST_SHOWN = 5;
const ORIGINS = { written: "as the scenario's author wrote it", ruling: "a ruling, where the author is silent", house: "house content", base: "base game" };

/** A die that is no D6 shows its number. One that was rolled again is struck out. */
function diceOf({ dice, text, sides = {}, rerolled = [] }) {
  const needed = /needing (\d)\+|a (\d)\+ save/.exec(text)?.slice(1).find(Boolean) ?? 0;
  const shown = dice.slice(0, DICE_SHOWN).map((face, at) => {
    const [sort, again] = [sides[at], rerolled.includes(at)];
    const value = sort ? `D${sort}: ${sort === 3 ? Math.ceil(face / 2) : face}` : face;
    const die = sort || face > 6 ? el("i.die.other", {}, value) : el(`i.die.face${face}.${face < needed ? "failed" : ""}`);
    if (again) Object.assign(die, { title: "Rolled again" }).classList.add("rerolled");
    return { die, words: again ? `${value} (rolled again)` : value };
  });
  const more = dice.length - DICE_SHOWN;
  return el("span.dice", { role: "img", "aria-label": `Dice: ${shown.map(({ words }) => words).join(", ")}` },
    shown.map(({ die }) => die), more > 0 && ` +${more}`);
}

function scoreTable(offers, chosen, all, toggle) {
  const scored = offers.filter(({ score }) => score !== null).sort((a, b) => b.score - a.score);
  if (!scored.length) return null;
  const [best, worst] = [scored[0].score, scored.at(-1).score];
  const rows = scored.filter(({ index }, rank) => all || rank < BEST_SHOWN || index === chosen).map((offer) => {
    const row = el(`div.offer.${offer.index === chosen ? "chosen" : ""}`, { title: `${offer.label} (${offer.tag})` },
      el("span", {}, offer.label), el("b", {}, offer.score.toFixed(2)));
    row.style.setProperty("--bar", `${best > worst ? (100 * (offer.score - worst)) / (best - worst) : 0}%`);
    return row;
  });
  return el("div.offers", {}, el("div.quiet", {}, `How it scored its ${offers.length} options`), rows,
    scored.length > BEST_SHOWN && el("button.link", { onclick: toggle }, all ? "Show the best" : "Show all"));
}

class EventLog {
  log = el("div.log", { role: "log", "aria-live": "off" });
  rule = el("div.rule");
  allOffers = false;
  namesRules = true; // a designer needs their ids, and a player only their text
  isMinor = () => false; // whether only the whole log has an event
  depth = EARLIER_SHOWN; // earlier events, until the whole log is asked for

  constructor(goTo) {
    this.goTo = goTo;
  }

  /** The action that `moment` is part of, up to that moment, after a few earlier events. */
  show(timeline, eyes, moment, whole = false) {
    this.replay = timeline.replay;
    this.again = () => this.show(timeline, eyes, moment, whole);
    const start = timeline.actionStart(moment);
    const [earlier, current] = [[], []];
    let [last, rule] = [null, ""];
    const first = whole ? 0 : Math.max(0, start - this.depth);
    for (let at = first; at <= moment; at++) {
      const event = timeline.events[at];
      if (!eyes.reads(event) || !event.text || (!whole && this.isMinor(event) && at !== start)) continue;
      const rows = at < start ? earlier : current;
      const heading = phaseName(this.replay, event);
      if (!last || heading !== phaseName(this.replay, last)) rows.push(el("h3", {}, heading));
      rows.push(this.row(timeline, event, at, at === start || event.seat || !last || event.slain || event.actor !== last?.actor, at === moment));
      const offers = at >= start && eyes.offers(event);
      if (offers) rows.push(scoreTable(offers.map(unpackOffer), event.chosen ?? 0, this.allOffers, () => this.toggle()));
      [last, rule] = [event, event.rule ?? rule];
    }
    const now = el("div.now", {}, current);
    const all = !whole && (first > 0 || !this.namesRules) && el("button.link.all", { onclick: () => this.show(timeline, eyes, moment, true) }, "Show the whole log");
    const below = whole && this.log.scrollHeight - this.log.scrollTop;
    fill(this.log, all, el("div.earlier", {}, earlier), current.length > 0 && now);
    this.explain(this.namesRules ? rule : "");
    const ended = moment === timeline.actionEnd(moment) && current.length > 0;
    // Scrolling lays the page out, so it is done once for each frame, however often this is called.
    cancelAnimationFrame(this.scrolling);
    this.scrolling = requestAnimationFrame(() => {
      this.log.scrollTop = whole ? this.log.scrollHeight - below : ended ? now.offsetTop - 8 : this.log.scrollHeight;
    });
  }

  toggle() {
    this.allOffers = !this.allOffers;
    this.again();
  }

  /** Only the `latest` row lists the rules that shaped its result, beside the one that gave it. */
  row(timeline, event, at, named, latest) {
    const team = event.unit >= 0 ? timeline.unitTeam(event.unit) : this.replay.seats[event.seat];
    const who = event.actor ?? (event.seat && seatName(this.replay, event.seat));
    const text = plainly(this.replay, event.text);
    const ids = event.rule ? [event.rule, ...(event.also ?? [])] : [];
    const explain = (id) => (click) => {
      click.stopPropagation();
      this.explain(id);
    };
    return el(`div.event.${event.seat ? "choice" : ""}`, { onclick: () => this.goTo(at) },
      named && who && [team !== undefined && badge(team), el("b", {}, who)],
      event.seat && el("span.quiet", { title: seatName(this.replay, event.seat) }, " chooses: "),
      named && who && !event.seat ? afterName(who, text) : text, " ",
      event.known_to >= 0 && el("span.secret", {}, "secret"),
      event.dice && diceOf(event),
      ids.slice(0, latest && this.namesRules ? ids.length : 1).map((id) => el("button.id", { onclick: explain(id), onmouseenter: explain(id) }, this.namesRules ? id : "why?")),
      this.namesRules && !latest && ids.length > 1 && el("button.id", { title: ids.slice(1).join(", ") }, `and ${ids.length - 1} more`));
  }

  explain(id) {
    const [origin, text] = Object.hasOwn(this.replay.rules, id) ? this.replay.rules[id] : [];
    if (!text) return fill(this.rule, el("span.quiet", {}, "Point at a rule in the log to read it here."));
    fill(this.rule, el("code", {}, id), el("span.quiet", {}, ` ${ORIGINS[origin] ?? origin}`), el("div", {}, text));
  }
}
