// A game's events, and the table as it stood after any one of them. That index is a "moment".

const KEYFRAME_EVERY = 100;
const SET_UP = "set-up";

class Timeline {
  constructor(replay, events) {
    this.replay = replay;
    this.events = events;
    this.last = events.length - 1;
    // Deployment zones are chosen before anything is put down.
    const firstDown = events.findIndex(({ models }) => models);
    this.zonesChosen = firstDown < 0 ? this.last : this.actionStart(firstDown) - 1;
    this.keyframes = [];
    this.fallen = [];
    this.secrets = [];
    this.turns = [];
    this.strength = [[], []];
    const state = { models: new Map(), lines: new Map(), counters: {}, table: null };
    events.forEach((event, at) => {
      if (at % KEYFRAME_EVERY === 0) this.keyframes.push(Timeline.copy(state));
      for (const id of event.slain ?? []) {
        if (state.models.has(id)) this.fallen.push({ ...state.models.get(id), at });
      }
      this.apply(state, at);
      if (event.known_to >= 0) this.secrets.push(at);
      const name = event.phase === SET_UP ? "Set-up" : `Turn ${event.turn}`;
      if (name !== this.turns.at(-1)?.name) this.turns.push({ name, at });
      const wounds = [0, 0];
      for (const model of state.models.values()) wounds[model.team] += Math.max(0, model.wounds);
      wounds.forEach((total, team) => this.strength[team].push(total));
    });
  }

  static copy({ models, lines, counters, table }) {
    return { models: new Map(models), lines: new Map(lines), counters, table };
  }

  apply(state, at) {
    const event = this.events[at];
    for (const [id, unit, x, y, z, wounds, words] of event.models ?? []) {
      const [name, radius, full] = this.replay.cast[id];
      const stance = /facing=(\d+) length=([\d.]+)/.exec(words);
      state.models.set(id, {
        id, unit, x, y, z, wounds, name, radius, full,
        team: this.unitTeam(unit),
        words: words.split(" ").filter((word) => word && !word.includes("=")),
        facing: stance ? (stance[1] * TAU) / 360 : null,
        half: stance ? stance[2] / 2 : 0,
      });
    }
    for (const id of event.removed ?? []) state.models.delete(id);
    for (const id in event.profiles) state.lines.set(+id, this.replay.statlines[event.profiles[id]]);
    if (event.counters) state.counters = { ...state.counters, ...event.counters };
    state.table = this.replay.tables[at] ?? state.table;
  }

  /** Moment -1 is the bare table. */
  stateAt(moment) {
    const frame = Math.floor(Math.max(0, moment) / KEYFRAME_EVERY);
    const state = Timeline.copy(this.keyframes[frame]);
    for (let at = frame * KEYFRAME_EVERY; at <= moment; at++) this.apply(state, at);
    state.table ??= this.replay.tables[0] ?? { width: 48, depth: 48, pieces: [] };
    return state;
  }

  unitName(id) {
    return this.replay.units[id]?.[0] ?? "";
  }

  /** The names of the units aboard a transport: those that have boarded it, and not been seen since. */
  passengers(transport, moment) {
    const [aboard, boarding] = [new Set(), `boards ${this.unitName(transport)}`];
    for (const event of this.events.slice(0, moment + 1)) {
      for (const [, unit] of (aboard.size && event.models) || []) aboard.delete(unit);
      if (event.text === boarding && this.unitTeam(event.unit) === this.unitTeam(transport)) aboard.add(event.unit);
    }
    return [...aboard].map((unit) => this.unitName(unit));
  }

  unitTeam(id) {
    return this.replay.units[id]?.[1] ?? 0;
  }

  actionStart(moment) {
    return this.replay.actionStarts[Math.max(0, lastAtMost(this.replay.actionStarts, moment))];
  }

  actionEnd(moment) {
    return (this.replay.actionStarts[lastAtMost(this.replay.actionStarts, moment) + 1] ?? this.events.length) - 1;
  }

  turnAt(moment) {
    return lastAtMost(this.turns.map((turn) => turn.at), moment);
  }

  /** Milliseconds to play a run of events at normal speed; 0 if there is nothing to see. */
  duration(from, to) {
    let longest = 0;
    for (let at = from; at <= to; at++) {
      const event = this.events[at];
      const setting = event.phase === SET_UP;
      if (event.traces) longest = Math.max(longest, 800);
      if (event.models || event.removed) longest = Math.max(longest, setting ? 200 : 450);
      if (event.dice || at in this.replay.tables) longest = Math.max(longest, setting ? 120 : 260);
    }
    return longest;
  }
}

/** What one seat may know. The seat "" is a spectator, who knows all. */
class Eyes {
  constructor(replay, seat) {
    this.replay = replay;
    this.seat = Object.hasOwn(replay.seats, seat) ? seat : "";
    this.team = this.seat ? replay.seats[seat] : null;
  }

  reads(event) {
    return !this.seat || !(event.known_to >= 0) || event.known_to === this.team;
  }

  offers(event) {
    return !this.seat || this.replay.seats[event.seat] === this.team ? event.offers : undefined;
  }

  counts(name) {
    const side = this.replay.counters[name]?.seen_by;
    return !this.seat || !side || side === this.seat.replace(/_\d+$/, "");
  }
}

/** An option as the replay packs it. */
const unpackOffer = ([label, tag, place, target, score], index) =>
  ({ label, tag, place, target, score, index });
