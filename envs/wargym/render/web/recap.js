// What a player turn came to, in sentences, in the order that it happened.

// Rules whose events bear on the result, and are told as they are logged.
const NEWSWORTHY = /\.(score|event|objective|beacon|bonus|resolution|game-length|seize-initiative)(\.|$)/;
const BOOKKEEPING = /^ev\.blip\./;
const LEAST_MOVE = 0.5;
const PLURAL = /[^siu][sz]( \w)?$/;
const PAST = { boards: "boarded", charges: "charged", leaves: "left", "cannot reach": "tried to charge, and could not reach", "starts in play": "will come on first, as a blip" };

const inPast = (text) => text.replace(/^(boards|charges|leaves|cannot reach|starts in play)\b/, (verb) => PAST[verb]);

/** The facts of one player turn. Each has its moment, and `words` about a unit or else an `item` of a `list`. */
class Tally {
  facts = [];
  revealed = new Set();

  constructor(timeline, { from, to }) {
    Object.assign(this, { timeline, state: timeline.stateAt(from) });
    const harms = new Harms(timeline);
    for (this.at = from + 1; this.at <= to; this.at++) {
      const event = timeline.events[this.at];
      harms.note(this.at, this.state);
      if (!(event.known_to >= 0)) this.noteDeed(event);
      this.noteMoves(event);
      timeline.apply(this.state, this.at);
    }
    const isUnderWay = to === timeline.last && !timeline.replay.outcome;
    this.facts = [...this.facts, ...harms.facts(isUnderWay), ...this.handovers(from, to)].sort((a, b) => a.at - b.at);
  }

  tell(unit, words, weight = 0.5) {
    this.facts.push({ at: this.at, unit, words, weight });
  }

  list(list, item) {
    this.facts.push({ at: this.at, list, weight: 0, ...item });
  }

  noteDeed({ unit, seat, phase, rule = "", text, models, removed = [], slain = [] }) {
    if (seat || !text || BOOKKEEPING.test(rule) || rule === "core.vehicle.damage") return;
    const left = removed.map((id) => this.state.models.get(id)).find((model) => model?.unit === unit && (isHidden(model) || !slain.includes(model.id)));
    if (left && isHidden(left)) {
      const what = text.replace(/^is (revealed as )?/, "");
      this.revealed.add(what);
      if (what === "a decoy") this.list("Revealed as decoys, and removed", { item: this.timeline.unitName(unit) });
      else this.tell(unit, `was revealed as ${what}`);
    } else if (left || /^(boards|charges|cannot reach) /.test(text) || NEWSWORTHY.test(rule) || (phase === SET_UP && !models)) {
      this.tell(unit, inPast(plainly(this.timeline.replay, text)), left && !text.startsWith("boards") ? 10 : 1);
    }
  }

  noteMoves({ phase, rule, models = [] }) {
    const { state, timeline } = this;
    for (const [unit, own] of Map.groupBy(models, ([, unit]) => unit)) {
      const [[id, , , , , , words]] = own;
      const [was, item] = [state.models.get(id), timeline.unitName(unit)];
      const gains = (word) => was && !was.words.includes(word) && words.split(" ").includes(word);
      if (gains("fleeing")) this.tell(unit, "failed a morale test, and broke", 3);
      if (gains("grounded")) this.tell(unit, "went to ground");
      if (was?.words.includes("fleeing") && !words.includes("fleeing")) this.tell(unit, "regrouped");
      if (was) {
        const gaps = own.filter(([id]) => state.models.has(id)).map(([id, , x, y]) => apart(state.models.get(id), { x, y }));
        const inches = gaps.reduce((a, b) => a + b) / gaps.length;
        const isFlight = rule === "core.morale.fall-back";
        if (inches < LEAST_MOVE || (phase === "assault" && !isFlight)) continue;
        this.list(isFlight ? "Fell back" : rule === "core.move.run" ? "Ran" : "Moved", isHidden(was) ? { noun: was.name } : { item: `${item} (${Math.round(inches)}″)` });
      } else if (state.aboard.has(unit)) {
        this.tell(unit, `got out of ${timeline.unitName(state.aboard.get(unit))}`);
      } else if (words.includes("unknown")) {
        this.list("New on the table", { noun: timeline.replay.cast[id][0] });
      } else if (!this.revealed.has(item)) {
        this.list("New on the table", { item });
      }
    }
  }

  handovers(from, to) {
    const { holdings, replay } = this.timeline;
    return holdings.flatMap(([at, holders], index) => Object.entries(at > from && at <= to ? holders : {}).flatMap(([marker, holder]) => {
      const was = holdings[index - 1]?.[1][marker] ?? -1;
      const name = /^the |\d$/.test(marker) ? marker : `the ${marker}`;
      const [team, old] = [holder, was].map((one) => replay.teams[one] && capital(replay.teams[one]));
      if (holder === was || !(team || old)) return [];
      const words = team ? `${team} now holds ${name}${old ? `, taken from ${old}` : ""}`
        : `${old} no longer holds ${name}${holder === CONTESTED ? ": it is contested" : ""}`;
      return [{ at, words, weight: 10 }];
    }));
  }
}

/** Items of one list that follow one another share a line. Lines after the moment `ordered` are marked. */
function linesOf(timeline, facts, ordered = Infinity) {
  const runs = [];
  for (const fact of facts) {
    if (fact.list && fact.list === runs.at(-1)?.[0].list) runs.at(-1).push(fact);
    else runs.push([fact]);
  }
  return runs.map((run) => {
    const [{ unit, words, list }] = run;
    const kind = `div.${run.at(-1).at > ordered ? "fresh" : ""}`;
    if (list) {
      const counted = [...Map.groupBy(run.filter(({ noun }) => noun), ({ noun }) => noun)].map(([noun, all]) => plural(all.length, noun.toLowerCase()));
      return el(kind, {}, el("span.quiet", {}, `${list}: `), [...run.flatMap(({ item }) => item ?? []), ...counted].join(", "));
    }
    const name = timeline.unitName(unit);
    const said = PLURAL.test(name) ? words.replace(/^was /, "were ").replace("as it fled", "as they fled") : words;
    return name ? el(kind, {}, badge(timeline.unitTeam(unit)), el("b", {}, name), afterName(name, said)) : el(kind, {}, capital(words));
  });
}

/** For the events after the moment `from`, up to and with `to`. With `most`, only so many of the weightiest. */
function recapOf(timeline, from, to, most = Infinity) {
  const turns = timeline.playerTurns.filter((turn) => turn.to > from && turn.from < to);
  const facts = turns.flatMap((turn) => timeline.factsOf(turn)).filter(({ at }) => at > from && at <= to);
  const kept = new Set(facts.toSorted((a, b) => b.weight - a.weight).slice(0, most));
  return linesOf(timeline, facts.filter((fact) => kept.has(fact)));
}

/** Each side's losses, if they take more than one line. */
function tollOf(timeline, facts) {
  const losses = facts.filter(({ slain }) => slain);
  const tolls = [...Map.groupBy(losses, ({ unit }) => timeline.unitTeam(unit))]
    .map(([team, own]) => `${capital(timeline.replay.teams[team])} lost ${plural(own.reduce((sum, { slain }) => sum + slain, 0), "model")}`);
  return losses.length > 1 && el("div.quiet", {}, `In all, ${AND.format(tolls)}.`);
}

/** The last player turns up to a moment, the latest at the foot. */
function storyOf(timeline, moment, ordered, most) {
  return timeline.playerTurns.filter(({ from }) => from < moment).slice(-most).map((turn) => {
    const facts = timeline.factsOf(turn).filter(({ at }) => at <= moment);
    if (!facts.length && turn.to >= moment) return null;
    const lines = facts.length ? linesOf(timeline, facts, ordered ?? Infinity) : el("div.quiet", {}, "Nothing changed.");
    return el("section", {}, el("h3", {}, turn.name), lines, tollOf(timeline, facts));
  });
}
