// Who harmed whom and how, and which attacks came to nothing, read from the events of one player turn.

// By rule, what harms a unit other than an attack.
const MISHAPS = {
  "core.terrain.dangerous": "dangerous terrain",
  "core.shoot.gets-hot": "its own overheating gun",
  "core.psyker.perils": "Perils of the Warp",
  "core.assault.no-retreat": "the extra wounds that a beaten unit takes if it stays in the fight (No Retreat)",
  "core.codex.waaagh": "trampling in the Waaagh!",
};
const AIMED = / at (.*): (\d+) of \d+ hit/;
const WOUNDING = /^S\d+ against (.*) \(T\d+\): (\d*)/;
const PIERCING = /^S\d+ against the \w+ of (.*) \(\d+\): (?:\d+ (glances|penetrates))?/;
const UNSEEN_END = /\bis lost\b/; // of a unit that is not on the table
const ENDS = {
  "flees off the table": "fled off the table, and will not come back",
  "is lost": "was among the slain", // a character, whose model is counted with its squad's
  "is lost, but for its characters": "had no models left but the characters with it",
  "is trapped, and destroyed": "had no room to fall back, and so was destroyed",
};
const AND = new Intl.ListFormat("en-GB");

/** A bout is one unit's shooting, or one combat. In it each unit has one harm for each sort of cause. */
class Harms {
  harms = [];
  attacks = [];
  latestHarm = new Map();

  constructor(timeline) {
    this.timeline = timeline;
    this.newBout();
  }

  newBout() {
    this.bout = { attacks: new Map(), harms: new Map(), threats: [], pursuers: [], initiative: Infinity };
  }

  /** `state` is the table just before the event. */
  note(at, state) {
    const event = this.timeline.events[at];
    if (event.phase !== this.timeline.events[at - 1]?.phase) this.newBout();
    if (event.seat && event.text.startsWith("tank shock")) this.tank = event.unit;
    if (event.seat) this.order = event;
    else this.noteThreat(event, at);
    this.noteHarm(event, at, state);
    if (!event.seat && event.text && !/^core\.(save|wound|shoot\.to-wound)/.test(event.rule) && !event.slain) this.lastWord = event.text;
  }

  attackBy({ unit, phase }, at) {
    if (phase !== "assault" && this.bout.attacks.size && !this.bout.attacks.has(unit)) this.newBout();
    const { bout } = this;
    if (!bout.attacks.has(unit)) {
      const ordered = this.order?.unit === unit && /^shoot at (.*?)(,| with |$)/.exec(this.order.text)?.[1];
      bout.attacks.set(unit, { unit, bout, phase, targets: new Set(ordered ? [ordered] : []), wounds: 0, saves: 0, why: "nothing hit" });
      this.attacks.push(bout.attacks.get(unit));
    }
    return Object.assign(bout.attacks.get(unit), { at });
  }

  noteThreat(event, at) {
    const { unit = -1, rule, text, traces } = event;
    const { timeline } = this;
    const [wounding, piercing] = [WOUNDING.exec(text), PIERCING.exec(text)];
    if (rule === "core.assault.initiative") {
      const initiative = +(/\d+/.exec(text)?.[0] ?? Infinity);
      if (initiative >= this.bout.initiative) this.newBout();
      Object.assign(this.bout, { initiative, threats: [] });
    } else if (rule === "core.assault.resolution") {
      this.newBout();
    } else if (text.startsWith("gives chase")) {
      const [chase, flight] = text.match(/\d+/g).map(Number);
      if (chase >= flight) this.bout.pursuers.push(unit);
    } else if (text.startsWith("blows up") || rule === "core.codex.ramshackle") {
      this.bout.explosion = `the explosion of ${timeline.unitName(unit)}`;
    } else if (Object.hasOwn(MISHAPS, rule)) {
      this.bout.threats.push({ team: timeline.unitTeam(unit), victim: timeline.unitName(unit), hazard: MISHAPS[rule] });
    } else if (wounding || piercing) {
      const victim = (wounding ?? piercing)[1];
      const wounds = wounding ? +wounding[2] : +Boolean(piercing[2]);
      if (unit < 0) return wounds && this.bout.threats.push({ victim, hazard: this.bout.explosion ?? `"${this.lastWord}"` });
      const attack = this.attackBy(event, at);
      if (!attack.targets.size) attack.targets.add(victim);
      attack.wounds += wounds;
      if (!attack.wounds) attack.why = wounding ? "no hit wounded" : "no hit got through the armour";
      else if (wounds) attack.why = wounding ? "every wound was saved" : "cover stopped what hit";
      if (wounds) this.bout.threats.push({ victim, team: 1 - timeline.unitTeam(unit), attack });
    } else if (traces && unit >= 0) {
      const attack = this.attackBy(event, at);
      const [, target, hits] = AIMED.exec(text) ?? [];
      if (target) attack.targets.add(target);
      if (hits > 0 && attack.why === "nothing hit") attack.why = "its hits had no effect";
    } else if (/^core\.(save|vehicle\.cover)/.test(rule)) {
      for (const { attack } of this.threatsTo(unit)) if (attack) Object.assign(attack, { at, saves: attack.saves + 1 });
    }
  }

  /** Blows at one Initiative are all struck before any model falls, so several units may share a harm. */
  threatsTo(unit) {
    const { timeline, bout: { threats } } = this;
    const named = threats.filter(({ victim }) => victim === timeline.unitName(unit));
    const found = named.length ? named : threats.filter(({ team }) => team === timeline.unitTeam(unit));
    return found.at(-1)?.hazard ? found.slice(-1) : found.filter(({ attack }) => attack);
  }

  harmTo(unit, at, threats = this.threatsTo(unit)) {
    const attacks = threats.flatMap(({ attack }) => attack ?? []);
    const hazard = attacks.length ? "" : threats[0]?.hazard ?? `"${this.lastWord}"`;
    const key = `${unit} ${hazard}`;
    if (!this.bout.harms.has(key)) {
      this.bout.harms.set(key, { unit, hazard, slain: 0, hurt: 0, damage: new Set(), by: new Set(), phase: this.timeline.events[at].phase });
      this.harms.push(this.bout.harms.get(key));
    }
    const harm = Object.assign(this.bout.harms.get(key), { at });
    for (const attack of attacks) harm.by.add(Object.assign(attack, { harmed: true }).unit);
    this.latestHarm.set(unit, harm);
    return harm;
  }

  noteHarm({ unit, seat, rule, text, slain = [], models = [] }, at, { models: before }) {
    const fallen = slain.map((id) => before.get(id)).filter((model) => model && !isHidden(model));
    if (rule === "core.vehicle.damage" || rule === "core.codex.ramshackle") {
      this.noteDamage(unit, text, at);
    } else if (text.endsWith(" is slain")) {
      const isLast = fallen.length > 0 && ![...before.values()].some((model) => model.unit === unit && !slain.includes(model.id));
      const isCrushed = rule === "core.vehicle.tank-shock";
      const harm = isCrushed ? Object.assign(this.harmTo(unit, at, [{ attack: { unit: this.tank } }]), { isCrushed }) : this.harmTo(unit, at);
      Object.assign(harm, { slain: harm.slain + 1, end: isLast ? "was destroyed" : "" });
    } else if (!seat) {
      const units = Map.groupBy(fallen, (model) => model.unit);
      if (UNSEEN_END.test(text) && unit >= 0 && !units.has(unit)) units.set(unit, []);
      for (const [owner, own] of units) this.noteEnd(owner, own.length, owner === unit ? text : `was removed ("${text}")`, at);
    }
    for (const [id, owner, , , , wounds] of models) {
      const was = before.get(id);
      if (was && wounds > 0 && wounds < was.wounds && was.full > 1) this.harmTo(owner, at).hurt += was.wounds - wounds;
    }
  }

  /** A roll's result may turn into another, so this goes by what the vehicle then suffers. */
  noteDamage(unit, text, at) {
    const isRoll = text.startsWith("damage roll");
    const earlier = this.latestHarm.get(unit);
    const isNew = isRoll || !earlier || (text === "is immobilised" && this.threatsTo(unit).length > 0);
    const harm = isNew ? this.harmTo(unit, at) : Object.assign(earlier, { at });
    if (/: (shaken|stunned)$/.test(text)) {
      const next = this.timeline.events.slice(at + 1, at + 60).flatMap(({ models = [] }) => models).find(([, owner]) => owner === unit);
      harm.damage.add(text.endsWith("stunned") && (next?.[6].includes("stunned") ?? true) ? "stunned" : "shaken");
    }
    if (text === "is immobilised") harm.damage.add("immobilised");
    if (text.startsWith("loses ")) harm.damage.add(text.replace("loses", "lost"));
    if (text === "is wrecked") Object.assign(harm, { slain: 1, isVehicle: true, end: "was wrecked" });
    if (text.startsWith("blows up") || text === "is gone") Object.assign(harm, { slain: 1, isVehicle: true, end: "was blown up" });
  }

  /** A unit that is lost without being wounded. The event's own words say how. */
  noteEnd(unit, slain, text, at) {
    const by = text === "is run down" ? this.bout.pursuers.splice(0) : [];
    const end = by.length ? `was caught as it fled, and destroyed in a sweeping advance by ${this.namesOf(by)}`
      : Object.hasOwn(ENDS, text) ? ENDS[text] : text.replace(/^is /, "was ");
    this.harms.push({ unit, at, slain, hurt: 0, end, by: new Set(by), isTold: true });
  }

  namesOf(units) {
    return AND.format([...units].map((unit) => this.timeline.unitName(unit)));
  }

  wordsFor({ slain, hurt, damage, end, by, hazard, phase, isTold, isCrushed }) {
    if (isTold) return slain > 1 ? `${end}, losing ${slain} models` : end;
    const losses = [slain && plural(slain, "model"), hurt && plural(hurt, "wound")].filter(Boolean);
    const what = end ? (slain > 1 ? `${end} (${slain} models)` : end) : losses.length ? `lost ${losses.join(" and ")}` : `was damaged${damage.size ? ` (${[...damage].join(", ")})` : ""}`;
    const link = !end && losses.length ? "to" : "by";
    const names = this.namesOf(by);
    if (isCrushed) return `${what} under the tracks of ${names}`;
    if (hazard) return `${what} ${hazard.startsWith('"') ? "after" : link} ${hazard}`;
    return phase === "assault" ? `${what} in close combat with ${names}` : `${what} ${link} ${phase === "shooting" ? "fire from " : ""}${names}`;
  }

  /** Each with its moment, unit and words, a `weight` for how much it matters, and the team that it `favours`. */
  facts(isUnderWay) {
    const foeOf = (unit) => 1 - this.timeline.unitTeam(unit);
    const failure = ({ at, unit, bout, phase, targets, wounds, saves, why }) => {
      const whom = targets.size ? `${phase === "assault" ? " " : " at "}${AND.format(targets)}` : "";
      const isPending = isUnderWay && bout === this.bout && wounds > saves;
      const result = isPending ? `, with ${plural(wounds - saves, "wound")} yet to be saved or suffered` : `, and did no harm (${why})`;
      return { at, unit, weight: 0.5, favours: isPending ? undefined : foeOf(unit), isHarmless: !isPending, words: `${phase === "assault" ? "attacked" : "fired"}${whom}${result}` };
    };
    return [
      ...this.harms.map((harm) => ({ ...harm, favours: foeOf(harm.unit), weight: 1 + harm.slain + harm.hurt + (harm.end ? 10 : harm.damage?.has("immobilised") ? 5 : 0), words: this.wordsFor(harm) })),
      ...this.attacks.filter(({ harmed }) => !harmed).map(failure),
    ];
  }
}
