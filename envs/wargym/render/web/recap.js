// What a player turn came to, in sentences, in the order that it happened.

// Rules whose events bear on the result, and are told as they are logged.
const NEWSWORTHY = /\.(score|event|objective|beacon|bonus|resolution|game-length|seize-initiative)(\.|$)/;
const BOOKKEEPING = /^ev\.blip\./;
// Deeds that move nothing and harm nobody: each with its words, and whether it is good for the unit.
const DEEDS = [
  [/^is hidden by smoke$/, "used its smoke launchers"],
  [/^stands idle this turn$/, "stood idle", false],
  [/^passes the re-roll$/, "passed a failed test on its re-roll", true],
  [/^passes its orders test .*/, "passed its test, and obeyed an order"],
  [/^fails its orders test .*/, "failed its test to obey an order"],
  [/^hears it by vox$/, "passed the re-roll for its vox-caster, and obeyed"],
  [/^throws the chain of command/, "rolled a double 6, which ended this turn's orders", false],
  [/^is caught, and turns to fight on$/, "tried to flee, but was caught, and had to fight on", false],
  [/^passes its (combat|casualty) test on .*/, "passed a morale test, and stood firm", true],
  [/^passes its (combat|casualty) test with no roll$/, "needed no morale test, and stood firm"],
];
const LEAST_MOVE = 0.5;
const PLURAL = /[^siu][sz]( \w)?$/;
const PAST = { boards: "boarded", charges: "charged", leaves: "left", "cannot reach": "tried to charge, and could not reach", "starts in play": "will come on in turn 1, among the blips" };

const inPast = (text) => text.replace(/^(boards|charges|leaves|cannot reach|starts in play)\b/, (verb) => PAST[verb]);

/** The facts of one player turn. Each has its moment, and `words` about a unit or else an `item` of a `list`. */
class Tally {
  facts = [];
  revealed = new Set();
  givingWay = new Set();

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
    const losses = harms.facts(isUnderWay);
    // The engine gets passengers out before it logs the wreck that made them leave.
    for (const fact of this.facts.filter(({ transport }) => transport >= 0)) {
      const wreck = losses.find(({ unit, end, at }) => unit === fact.transport && end && at >= fact.at && timeline.actionStart(at) <= fact.at);
      if (wreck) Object.assign(fact, { at: wreck.at, isSequel: 1, words: `had to get out of what was left of ${timeline.unitName(wreck.unit)}` });
    }
    this.facts = [...this.facts, ...losses, ...this.handovers(from, to)].sort((a, b) => a.at - b.at || (a.isSequel ?? 0) - (b.isSequel ?? 0));
  }

  tell(unit, words, weight = 0.5, more = {}) {
    this.facts.push({ at: this.at, unit, words, weight, ...more });
  }

  /** News that is good or bad for a unit's team, or neither. */
  tellFortune(unit, words, isGood, weight = 0.5) {
    const team = this.timeline.unitTeam(unit);
    this.tell(unit, words, weight, isGood === undefined ? {} : { favours: isGood ? team : 1 - team });
  }

  list(list, item) {
    this.facts.push({ at: this.at, list, weight: 0, ...item });
  }

  noteDeed({ unit, seat, phase, rule = "", text, dice, models, removed = [], slain = [] }) {
    const { replay } = this.timeline;
    if (seat && /^(deploy and go |call the Waaagh)/.test(text)) this.tell(-1, `${seatName(replay, seat)} chose to ${text}`);
    if (seat || !text || BOOKKEEPING.test(rule) || rule === "core.vehicle.damage") return;
    if (rule === "core.codex.combat-tactics") this.givingWay.add(unit);
    const deed = DEEDS.find(([logged]) => logged.test(text));
    if (deed) return this.tellFortune(unit, deed[1], deed[2]);
    const left = removed.map((id) => this.state.models.get(id)).find((model) => model?.unit === unit && (isHidden(model) || !slain.includes(model.id)));
    if (left && isHidden(left)) {
      const what = text.replace(/^is (revealed as )?/, "");
      this.revealed.add(what);
      if (what === "a decoy") this.list("Revealed as decoys, and removed", { item: this.timeline.unitName(unit) });
      else this.tell(unit, `was revealed as ${what}`);
    } else if (left || /^(boards|charges|cannot reach) /.test(text) || NEWSWORTHY.test(rule) || (phase === SET_UP && !models)) {
      const scorer = replay.teams.findIndex((team) => text.startsWith(`${team} scores `));
      const roll = rule.endsWith(".game-length") && dice?.length === 1 ? ` (the die showed ${dice[0]})` : "";
      this.tell(unit, inPast(plainly(replay, text)) + roll, left && !text.startsWith("boards") ? 10 : 1, scorer < 0 ? {} : { favours: scorer });
    }
  }

  noteMoves({ phase, rule, models = [] }) {
    const { state, timeline } = this;
    for (const [unit, own] of Map.groupBy(models, ([, unit]) => unit)) {
      const [[id, , , , , , words]] = own;
      const [was, item] = [state.models.get(id), timeline.unitName(unit)];
      const gains = (word) => was && !was.words.includes(word) && words.split(" ").includes(word);
      if (gains("fleeing")) this.tellFortune(unit, this.givingWay.delete(unit) ? "chose to fall back" : "failed a morale test, and broke", false, 3);
      if (gains("grounded")) this.tell(unit, "went to ground");
      if (was?.words.includes("fleeing") && !words.includes("fleeing")) this.tellFortune(unit, "regrouped", true);
      if (was) {
        const gaps = own.filter(([id]) => state.models.has(id)).map(([id, , x, y]) => apart(state.models.get(id), { x, y }));
        const inches = gaps.reduce((a, b) => a + b) / gaps.length;
        // A move through dangerous terrain is first seen with that test.
        const isTested = rule === "core.terrain.dangerous";
        const isFlight = rule === "core.morale.fall-back" || (isTested && words.includes("fleeing"));
        const isRun = rule === "core.move.run" || (isTested && phase === "shooting");
        if (inches < LEAST_MOVE || (phase === "assault" && !isFlight)) continue;
        this.list(isFlight ? "Fell back" : isRun ? "Ran" : "Moved", isHidden(was) ? { noun: was.name } : { item: `${item} (${Math.round(inches)}″)` });
      } else if (state.aboard.has(unit)) {
        const transport = state.aboard.get(unit);
        this.tell(unit, `got out of ${timeline.unitName(transport)}`, 0.5, { transport });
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
      return [{ at, words, weight: 10, favours: team ? holder : 1 - was }];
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
    const said = PLURAL.test(name) ? words.replace(/^was /, "were ").replace("but was caught", "but were caught").replace("as it fled", "as they fled") : words;
    return name ? el(kind, {}, badge(timeline.unitTeam(unit)), el("b", {}, name), afterName(name, said)) : el(kind, {}, capital(words));
  });
}

/** For the events after the moment `from`, up to and with `to`. */
function recapOf(timeline, from, to) {
  const turns = timeline.playerTurns.filter((turn) => turn.to > from && turn.from < to);
  return linesOf(timeline, turns.flatMap((turn) => timeline.factsOf(turn)).filter(({ at }) => at > from && at <= to));
}

/** Each side's losses, if they take more than one line. */
function tollOf(timeline, facts) {
  const losses = facts.filter(({ slain }) => slain);
  const tolls = [...Map.groupBy(losses, ({ unit }) => timeline.unitTeam(unit))].map(([team, own]) => {
    const counts = [...Map.groupBy(own, ({ isVehicle }) => (isVehicle ? "vehicle" : "model"))]
      .map(([noun, all]) => plural(all.reduce((sum, { slain }) => sum + slain, 0), noun));
    return `${capital(timeline.replay.teams[team])} lost ${AND.format(counts)}`;
  });
  return losses.length > 1 && el("div.quiet", {}, `In all, ${tolls.join("; ")}.`);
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
