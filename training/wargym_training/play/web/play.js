// <wargym-play>: the viewer, over a game that is still going on, with the person's options.

const LONGEST_CATCH_UP = 6000; // milliseconds in which to show all that the agents did
const LOG_DEPTH = 120; // events, which is about a turn
const OWN = "own"; // what follows came of a choice that the person made
const CRAMPED = 9; // pixels to an inch, below which the table zooms in on the options

class Player extends Viewer {
  offers = [];
  picked = 0;
  hinted = -1;
  busy = false;
  result = null; // the person's own dice, while they are on show
  aiming = new Aiming(() => this.state.version, () => this.board.draw());

  async start() {
    this.build();
    const { parts } = this;
    const order = (label, key, action) => el("button", { title: `Key: ${key}`, onclick: action }, label);
    Object.assign(parts, {
      question: el("section.question", { "aria-label": "Your decision" }),
      recap: el("div.recap"),
      notice: el("div.notice", { role: "status", hidden: true }),
      undo: order("Undo", "U", () => this.order("undo")),
      hint: order("Hint", "H", () => this.hint()),
      finish: order("Bot: finish phase", "F", () => this.order("finish", 0, true)),
      save: order("Save", "S", () => this.save()),
    });
    parts.frame.classList.add("playing");
    parts.counters.after(parts.recap, parts.question);
    parts.stage.append(parts.notice);
    this.pointing = new Pointing(this);
    fill(parts.actions, parts.undo, parts.hint, parts.finish, parts.save);
    Object.assign(this.eventLog, { depth: LOG_DEPTH, namesRules: false });
    this.board.onGrab = (model, point) => this.pointing.grab(model, point);
    this.board.overlay = (pen) => {
      if (!this.present) return;
      drawUnitNames(pen, this.timeline, this.board.models);
      this.aiming.draw(pen, this.state.question, this.board.models.filter((model) => this.pointing.isWaiting(model)));
    };
    this.receive(await askServer("state"));
    if (!this.state.undoable && this.state.question) this.showHelp();
  }

  // Giving orders.

  async send(action, value, then, more = {}) {
    if (this.busy) return;
    this.setBusy(true);
    this.notify("");
    try {
      const { version, epoch } = this.state;
      then(await askServer(action, { version, epoch, known: this.timeline.events.length, value, ...more }));
    } catch (error) {
      if (error.stale) this.receive(await askServer("state"));
      this.notify(error.message);
    } finally {
      this.setBusy(false);
    }
  }

  order(action, value = 0, onward = false, more = {}) {
    return this.send(action, value, (state) => this.receive(state, onward), more);
  }

  choose(index) {
    return this.order("choose", index, OWN);
  }

  callUp(unit) {
    this.asked = null; // so that the list of units is reset even if this is refused
    this.ask();
    return this.order("unit", unit);
  }

  branch() {
    const before = this.state.out;
    return this.send("rewind", this.moment, (state) => {
      this.receive(state);
      if (state.out !== before && !state.error) this.notify(`The old line stays in ${before}. This one is ${state.out}`);
    });
  }

  save() {
    return this.send("save", 0, ({ out }) => this.notify(`Saved as ${out}`));
  }

  hint() {
    return this.send("hint", 0, ({ index, offers }) => {
      this.offers = offers.map(unpackOffer);
      this.hinted = index;
      this.asked = null;
      this.arrive();
      this.pick(index, true);
    });
  }

  setBusy(busy) {
    this.busy = busy;
    this.parts.frame.ariaBusy = busy;
  }

  notify(text) {
    fill(this.parts.notice, text).hidden = !text;
  }

  /** With `onward`, what has happened since the last state is played through. */
  receive(state, onward = false) {
    const { parts } = this;
    const { replay, question } = state;
    const was = this.timeline?.last ?? 0;
    this.pause();
    this.state = state;
    this.offers = question?.offers.map(unpackOffer) ?? [];
    [this.picked, this.hinted, this.asked] = [0, -1, null];
    this.load(replay, [...(this.timeline?.events.slice(0, replay.since) ?? []), ...replay.events]);
    parts.eyes.hidden = !replay.outcome;
    parts.undo.disabled = !state.undoable;
    parts.hint.disabled = parts.finish.disabled = !question;
    this.notify(state.error);
    fill(parts.standing, el("span.quiet", {}, "If it ended now: "), withSeatNames(replay, state.standing));

    const { timeline } = this;
    // At the end the secret events come to light, and so the moments are numbered afresh.
    const unveiled = replay.outcome ? timeline.events.flatMap((event, at) => (new Eyes(replay, state.seats[0]).reads(event) ? [at] : [])) : null;
    const from = (unveiled?.[was] ?? was) - 1;
    fill(parts.recap, latestRecap(timeline, replay.seats[state.seats[0]], state.ordered));
    if (!onward || from < 0 || from >= timeline.last) return this.arrive();
    const result = onward === OWN && !replay.outcome ? ownResult(timeline, from + 1, state.seats) : null;
    this.moment = from;
    if (result) this.showResult(result);
    else this.catchUp();
  }

  /** Stay on the person's own dice until told to go on. */
  showResult(result) {
    this.result = result;
    this.animate(result.to, 1, () => {});
  }

  /** Play through all that is left to be seen. */
  catchUp() {
    const { timeline } = this;
    const starts = timeline.replay.actionStarts.filter((start) => start > this.moment);
    const lasts = starts.reduce((sum, start) => sum + timeline.duration(start, timeline.actionEnd(start)), 0);
    if (!lasts || matchMedia("(prefers-reduced-motion: reduce)").matches) return this.arrive();
    this.play(Math.max(1.5 * this.speed, lasts / LONGEST_CATCH_UP));
    this.catchingUp = true;
    this.ask();
  }

  // The pending decision.

  get present() {
    return this.moment === this.timeline.last && !this.playing;
  }

  pause() {
    super.pause();
    this.catchingUp = false;
    this.result = null;
  }

  arrive() {
    super.arrive();
    const { camera, models } = this.board;
    const places = this.offers.map((offer) => offerPlace(offer, models)).filter(Boolean);
    if (camera.width < 2 || camera.widest >= CRAMPED) return;
    if (places.length) camera.frame([...places, ...models.filter(({ unit }) => unit === this.state.question.unit)], 2 * CRAMPED);
    else if (!this.state.question) camera.zoom = 1;
    this.board.draw();
  }

  show(moment, ...rest) {
    super.show(moment, ...rest);
    this.ask();
    this.pointing.closeMenu();
    this.parts.recap.hidden = !this.present;
    this.parts.standing.hidden = !(this.state.standing && this.present);
    this.aiming.show(null);
  }

  choiceAt(moment) {
    const { question } = this.state;
    if (!question || !this.present) return super.choiceAt(moment);
    const state = this.timeline.stateAt(moment);
    return { holders: this.state.holders, doer: question.unit, choice: { offers: this.offers, unit: question.unit, picked: this.picked, state } };
  }

  /** Fill the panel: with the options, a result, or the way back from an earlier moment. */
  ask() {
    const { question, replay } = this.state;
    const earlier = this.moment < this.timeline.last;
    const subject = this.result ? "dice" : this.catchingUp ? "wait" : earlier ? "earlier" : question ? "options" : replay.outcome ? "result" : "wait";
    if (subject === this.asked) return;
    this.asked = subject;
    const panel = this.parts.question;
    if (subject === "dice") {
      const { from, to } = this.result;
      const rows = this.timeline.events.slice(from + 1, to + 1).map((event, at) => event.text && this.eventLog.row(this.timeline, event, from + 1 + at, true, false));
      fill(panel, el("div.asking", {}, el("h2", {}, "Your result"), answerButton("button.main", () => this.catchUp(), { title: "Key: Enter" }, "Continue")),
        el("div.outcome", {}, el("div.recap", {}, recapOf(this.timeline, from, to)), rows));
    } else if (subject === "earlier") {
      fill(panel, el("h2", {}, "An earlier moment"), el("div.row", {},
        el("button.main", { onclick: () => this.arrive() }, "Back to the present"),
        el("button", { onclick: () => this.branch() }, "Play on from here")));
    } else if (subject === "options") {
      this.buttons = this.offers.map((offer) => this.offerButton(offer));
      fill(panel, questionHead(replay, question, (unit) => this.callUp(unit)), el("div.options", {}, this.buttons));
      this.markPicked();
    } else if (subject === "result") {
      fill(panel, resultPanel(this.state));
    } else {
      fill(panel, el("h2", {}, this.catchingUp ? "The game goes on" : "The game has stopped"));
    }
  }

  offerButton({ index, score }) {
    const marks = { number: index + 1, hinted: index === this.hinted, score };
    return optionButton(this.state.question.wordings[index], () => this.choose(index), () => this.pick(index), marks);
  }

  markPicked() {
    this.buttons.forEach((button, index) => button.classList.toggle("picked", index === this.picked));
  }

  pick(index, reveal = false) {
    if (!this.offers.length || this.asked !== "options" || (index === this.picked && !reveal)) return;
    this.picked = (index + this.offers.length) % this.offers.length;
    this.markPicked();
    const button = this.buttons[this.picked];
    if (reveal) button.parentNode.scrollTop = button.offsetTop - button.parentNode.clientHeight / 2;
    if (!this.present) return;
    this.aiming.show(null);
    this.board.show({ ...this.board.shown, ...this.choiceAt(this.moment) });
    if (this.offers[this.picked].place) this.aiming.look("preview", { value: this.picked }, (preview) => this.aiming.show(preview));
  }

  point(point, pointer) {
    if (!this.pointing.hover(point, pointer)) super.point(point, pointer);
  }

  tap(point, pointer) {
    if (this.catchingUp) this.arrive();
    else if (!this.pointing.tap(point, pointer)) super.point(point, pointer);
  }

  dismiss() {
    super.dismiss();
    this.pointing.closeMenu();
  }

  // The briefing and the keys.

  agents() {
    return { ...super.agents(), ...Object.fromEntries(this.state.seats.map((seat) => [seat, "you"])) };
  }

  briefing() {
    const { replay, seats, offTable } = this.state;
    return [
      el("p", {}, badge(replay.seats[seats[0]]), el("b", {}, `You play ${seats.map((seat) => seatName(replay, seat)).join(", ")}.`)),
      super.briefing(offTable),
      el("p", {}, el("button.main", { onclick: () => this.dismiss() }, "To the table")),
    ];
  }

  keys(event) {
    const choose = (index) => this.asked === "options" && index < this.offers.length && this.choose(index);
    const { undo, hint, finish, save } = this.parts;
    const { menu } = this.pointing;
    return {
      ...super.keys(event),
      ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, () => choose(index)])),
      ArrowUp: () => this.pick(this.picked - 1, true),
      ArrowDown: () => this.pick(this.picked + 1, true),
      Enter: () => (this.result ? this.catchUp() : menu.hidden ? choose(this.picked) : menu.querySelector(".option").click()),
      End: () => this.arrive(),
      " ": () => (this.result ? this.catchUp() : this.catchingUp ? this.arrive() : this.togglePlay()),
      u: () => undo.click(),
      h: () => hint.click(),
      f: () => finish.click(),
      s: () => save.click(),
    };
  }

  keyHelp() {
    return [
      ["↑ ↓ Enter", "pick an option, and take it; or click it on the table"],
      ["1 to 9", "take that option"],
      ["U H F S", "undo, hint, let the bot finish this phase, save"],
      ...super.keyHelp(),
    ];
  }
}

customElements.define("wargym-play", Player);
