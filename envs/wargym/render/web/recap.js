// What some events came to, in a sentence for each unit.

const VEHICLE_DAMAGE = "core.vehicle.damage";
const DAMAGE_SURVIVED = /: (shaken|stunned|weapon destroyed|immobilised)$/;
// By rule, what harms a unit other than an enemy's attack.
const MISHAPS = { "core.terrain.dangerous": "dangerous terrain", "core.shoot.gets-hot": "its own overheating gun", "core.psyker.perils": "Perils of the Warp" };
// Rules whose events bear on the result, and are told as they are logged.
const NEWSWORTHY = /\.(score|event|objective|beacon|bonus|game-length|seize-initiative)(\.|$)/;
const LEAST_MOVE = 0.5;
const WOUNDS = /against (.*) \(T\d+\): [1-9]/;
const PLURAL = /[^siu][sz]( \w)?$/;
const AND = new Intl.ListFormat("en-GB");

const inPast = (text) => text.replace(/^(board|charge|leave)s\b/, (_, verb) => ({ board: "boarded", charge: "charged", leave: "left" })[verb]);

/** Adds up events one by one. */
class Tally {
  harms = new Map();
  deeds = [];
  moves = new Map();
  arrivals = new Set();
  hiddenArrivals = [];
  decoys = [];
  fighters = new Set();
  harmers = new Set();
  attackers = [null, null]; // each team's latest in this phase
  wounders = []; // blows at one Initiative are all struck before any model falls
  mishap = null;
  revealed = new Set();

  constructor(timeline, from, to) {
    Object.assign(this, { timeline, state: timeline.stateAt(from) });
    for (let at = from + 1; at <= to; at++) {
      const event = timeline.events[at];
      if (event.phase !== timeline.events[at - 1]?.phase) [this.attackers, this.wounders, this.mishap] = [[null, null], [], null];
      this.noteCause(event);
      this.noteHarm(event);
      if (!(event.known_to >= 0)) this.noteDeed(event);
      this.noteMoves(event);
      timeline.apply(this.state, at);
    }
  }

  noteCause({ unit, seat, phase, rule, text, traces }) {
    const team = this.timeline.unitTeam(unit);
    const name = this.timeline.unitName(unit);
    if (traces && text.startsWith("blows up")) {
      this.attackers = [0, 1].map(() => ({ unit, name: `the explosion of ${name}` }));
    } else if (traces && name) {
      [this.attackers[team], this.mishap] = [{ unit, name }, null];
      this.fighters.add(unit);
    } else if (seat && name && phase !== "assault" && this.attackers[team]?.unit !== unit) {
      this.attackers[team] = null;
    }
    if (rule === "core.assault.initiative") this.wounders = [];
    if (phase === "assault" && WOUNDS.test(text)) this.wounders.push({ unit, name, victim: WOUNDS.exec(text)[1] });
    if (Object.hasOwn(MISHAPS, rule)) this.mishap = { unit, name: MISHAPS[rule] };
  }

  harmTo(unit) {
    if (!this.harms.has(unit)) this.harms.set(unit, { slain: 0, hurt: 0, damage: new Set(), by: new Set() });
    const harm = this.harms.get(unit);
    const wounders = this.wounders.filter(({ victim }) => victim === this.timeline.unitName(unit));
    const attackers = wounders.length ? wounders : [this.attackers[1 - this.timeline.unitTeam(unit)]];
    if (this.mishap?.unit === unit) harm.by.add(this.mishap.name);
    for (const cause of this.mishap?.unit === unit ? [] : attackers.filter((cause) => cause && cause.unit !== unit)) {
      harm.by.add(cause.name);
      this.harmers.add(cause.unit);
    }
    return harm;
  }

  noteHarm({ unit, rule, text, slain = [], models = [] }) {
    const before = this.state.models;
    const survived = rule === VEHICLE_DAMAGE && DAMAGE_SURVIVED.exec(text);
    if (survived) this.harmTo(unit).damage.add(survived[1]);
    for (const id of slain) if (before.has(id)) this.harmTo(before.get(id).unit).slain++;
    for (const [id, owner, , , , wounds, words] of models) {
      const was = before.get(id);
      if (was && words.includes("immobilised") && !was.words.includes("immobilised")) this.harmTo(owner).damage.add("immobilised");
      if (was && wounds < was.wounds && was.full > 1) this.harmTo(owner).hurt += was.wounds - wounds;
    }
  }

  noteDeed({ unit, seat, phase, rule = "", text, models, removed = [], slain = [] }) {
    if (seat || !text) return;
    const left = removed.filter((id) => !slain.includes(id)).map((id) => this.state.models.get(id)).find((model) => model?.unit === unit);
    if (left && isHidden(left)) {
      const what = text.replace(/^is /, "");
      this.revealed.add(what);
      if (what === "a decoy") this.decoys.push(unit);
      else this.deeds.push([unit, `was revealed as ${what}`]);
    } else if (left || /^(boards|charges) /.test(text) || NEWSWORTHY.test(rule) || (phase === SET_UP && !models)) {
      this.deeds.push([unit, inPast(plainly(this.timeline.replay, text))]);
    }
  }

  noteMoves({ phase, models = [] }) {
    const { state, timeline } = this;
    for (const [unit, own] of Map.groupBy(models, ([, unit]) => unit)) {
      const [[id, , , , , , words]] = own;
      const was = state.models.get(id);
      const gains = (word) => was && !was.words.includes(word) && words.split(" ").includes(word);
      if (gains("fleeing")) this.deeds.push([unit, "broke, and fell back"]);
      if (gains("grounded")) this.deeds.push([unit, "went to ground"]);
      if (was) {
        const gaps = own.filter(([id]) => state.models.has(id)).map(([id, , x, y]) => apart(state.models.get(id), { x, y }));
        const before = this.moves.get(unit) ?? { inches: 0, was };
        if (phase !== "assault") this.moves.set(unit, { was, inches: before.inches + gaps.reduce((a, b) => a + b) / gaps.length });
      } else if (state.aboard.has(unit)) {
        this.deeds.push([unit, `got out of ${timeline.unitName(state.aboard.get(unit))}`]);
      } else if (words.includes("unknown")) {
        this.hiddenArrivals.push(timeline.replay.cast[id][0]);
      } else if (!this.revealed.has(timeline.unitName(unit))) {
        this.arrivals.add(unit);
      }
    }
  }

  about(unit, words) {
    const name = this.timeline.unitName(unit);
    const said = PLURAL.test(name) ? words.replace(/^was /, "were ") : words;
    return name ? el("div", {}, badge(this.timeline.unitTeam(unit)), el("b", {}, name), afterName(name, said)) : el("div", {}, capital(words));
  }

  /** The worst first. */
  losses() {
    const standing = new Set([...this.state.models.values()].map(({ unit }) => unit));
    const weighed = [...this.harms].map(([unit, harm]) => ({ ...harm, unit, isGone: harm.slain > 0 && !standing.has(unit) && !this.state.aboard.has(unit) }));
    return weighed.sort((a, b) => b.isGone - a.isGone || b.slain + b.hurt - a.slain - a.hurt).map(({ unit, slain, hurt, damage, by, isGone }) => {
      const [what, link] = isGone ? ["was destroyed", "by"] : slain ? [`lost ${plural(slain, "model")}`, "to"]
        : hurt ? [`lost ${plural(hurt, "wound")}`, "to"] : [`was damaged (${[...damage].join(", ")})`, "by"];
      return this.about(unit, by.size ? `${what} ${link} ${AND.format(by)}` : what);
    });
  }

  lines() {
    const name = (unit) => this.timeline.unitName(unit);
    const list = (heading, items) => items.length > 0 && el("div", {}, el("span.quiet", {}, `${heading}: `), items.join(", "));
    const counted = (nouns) => [...Map.groupBy(nouns, (noun) => noun)].map(([noun, all]) => plural(all.length, noun.toLowerCase()));
    const moved = [...this.moves].filter(([, { inches }]) => inches >= LEAST_MOVE).sort(([, a], [, b]) => b.inches - a.inches);
    return [
      ...this.losses(),
      ...this.deeds.map(([unit, words]) => this.about(unit, words)),
      list("Revealed as decoys, and removed", this.decoys.map(name)),
      list("Attacked, but did no harm", [...this.fighters].filter((unit) => !this.harmers.has(unit)).map(name)),
      list("New on the table", [...[...this.arrivals].map(name), ...counted(this.hiddenArrivals)]),
      list("Moved", [
        ...moved.filter(([, { was }]) => !isHidden(was)).map(([unit, { inches }]) => `${name(unit)} (${Math.round(inches)}″)`),
        ...counted(moved.filter(([, { was }]) => isHidden(was)).map(([, { was }]) => was.name)),
      ]),
    ].filter(Boolean);
  }
}

/** For the events after the moment `from`, up to and with `to`. */
const recapOf = (timeline, from, to) => new Tally(timeline, from, to).lines();

/** Each player turn up to a moment, the latest first. What followed the moment `ordered` in the latest stands apart. */
function storyOf(timeline, moment, ordered, most) {
  const turns = timeline.playerTurns.filter(({ from }) => from < moment).slice(-most).reverse();
  return turns.flatMap(({ name, from, to }, age) => {
    const end = Math.min(to, moment);
    const split = age === 0 && ordered !== null && ordered > from && ordered < end ? ordered : end;
    const [recent, lines] = [split < end ? recapOf(timeline, split, end) : [], recapOf(timeline, from, split)];
    const section = (heading, rows) => (rows.length ? [el("section", {}, el("h3", {}, heading), rows)] : []);
    return [
      ...section("Since your last order", recent),
      ...section(recent.length ? `Earlier in ${name}` : name, lines.length || age === 0 ? lines : [el("div.quiet", {}, "Nothing changed.")]),
    ];
  });
}
