// <wargym-replay>: the board, the log and the controls, kept at one moment.

const SPEEDS = [0.5, 1, 2, 4, 8];
const STYLE_SHEET = new CSSStyleSheet();
STYLE_SHEET.replaceSync(STYLES);

class Viewer extends HTMLElement {
  moment = 0;
  speed = 1;
  playing = false;
  frameRequest = 0;

  connectedCallback() {
    if (this.shadowRoot) return;
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [STYLE_SHEET];
    this.whole = this.hasAttribute("whole");
    /** Resolves once the game is on show. A long page unpacks only the games that are looked at. */
    this.ready = new Promise((resolve) => (this.wake = resolve))
      .then(() => this.start())
      .catch((error) => {
        fill(this.shadowRoot, el("p.failure", {}, `This game cannot be shown: ${error.message}`));
        throw error;
      });
    const begin = () => {
      new IntersectionObserver((seen) => seen.some((it) => it.isIntersecting) && this.wake(), { rootMargin: "400px" }).observe(this);
      this.followLink();
    };
    if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", begin);
    else begin();
    window.addEventListener("hashchange", () => this.followLink());
    // A second click on one link changes no hash.
    document.addEventListener("click", ({ target }) => target.closest?.("a")?.href === location.href && this.followLink());
  }

  async start() {
    const bytes = Uint8Array.from(atob(this.querySelector("script").textContent), (letter) => letter.charCodeAt(0));
    const replay = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
    this.build();
    this.load(replay, replay.events);
    this.goTo(+this.getAttribute("moment"));
  }

  /** Links read #NAME@MOMENT or #NAME@MOMENT/SEAT. */
  async followLink() {
    const [, name, moment, seat] = /^#([^@]*)@(\d+)(?:\/([\w-]+))?$/.exec(location.hash) ?? [];
    if (name !== this.id) return;
    for (let node = this; node; node = node.parentElement) if (node.localName === "details") node.open = true;
    this.wake();
    await this.ready;
    this.scrollIntoView({ block: "center" });
    this.seeAs(seat ?? "");
    this.goTo(+moment);
  }

  build() {
    const goTo = (moment) => this.goTo(moment);
    const board = (this.board = new Board(this.whole));
    board.onPoint = (point, pointer) => this.point(point, pointer);
    board.onTap = (point, pointer) => this.tap(point, pointer);
    this.eventLog = new EventLog(goTo);
    this.scrubber = new Scrubber(goTo);
    this.captions = new Captions();
    const select = (label, onchange) => el("select", { title: label, "aria-label": label, onchange: ({ target }) => onchange(target.value) });
    const parts = (this.parts = {
      title: el("h1"),
      phase: el("div.phase"),
      eyes: select("Whose view", (seat) => this.seeAs(seat)),
      turn: select("Jump to a turn", (index) => this.goTo(this.timeline.turns[index].at)),
      speed: select("Speed", (speed) => (this.speed = +speed)),
      play: iconButton("play", "Play", () => this.togglePlay()),
      ruler: iconButton("ruler", "Measure", () => this.toggleRuler()),
      actions: el("div.actions"),
      sides: el("div.sides"),
      standing: el("div.standing", { hidden: true }),
      forecast: el("div.forecast"),
      counters: el("div.counters"),
      banner: el("div.banner", { hidden: true }),
      card: el("div.card", { hidden: true }),
      dialog: el("div.dialog", { hidden: true, role: "dialog" }),
    });
    fill(parts.speed, SPEEDS.map((speed) => el("option", { value: speed, selected: speed === 1 }, `${speed}×`)));
    parts.play.classList.add("main");
    parts.stage = el("div.stage", {}, board.ground, board.canvas, parts.banner, parts.card);
    parts.frame = el("div.frame", { tabIndex: 0 },
      el("header", {}, el("div.titles", {}, parts.title, parts.phase), parts.eyes, parts.actions,
        el("button.brief", { title: "How to win, and the keys. Key: ?", onclick: () => this.showHelp() }, "Briefing")),
      parts.stage,
      el("aside", {}, parts.sides, parts.standing, parts.counters, parts.forecast, this.eventLog.log, this.eventLog.rule),
      el("footer", {}, this.captions.node,
        el("div.transport", {},
          iconButton("back", "Step back", () => this.step(-1)), parts.play,
          iconButton("forward", "Step forward", () => this.step(1)), parts.speed, parts.turn),
        this.scrubber.node,
        el("div.tools", {}, parts.ruler,
          iconButton("closer", "Zoom in", () => board.magnify(1.5)),
          iconButton("further", "Zoom out", () => board.magnify(1 / 1.5)))),
      parts.dialog);
    fill(this.shadowRoot, parts.frame);
    // A control that kept the focus would take the arrows, Space and Enter for itself.
    const refocus = () => parts.dialog.hidden && parts.frame.focus({ preventScroll: true });
    parts.frame.addEventListener("change", ({ target }) => target.localName === "select" && parts.frame.focus({ preventScroll: true }));
    parts.frame.addEventListener("click", ({ target, detail }) => detail && target.closest("button") && refocus());
    (this.whole ? document : this).addEventListener("keydown", (event) => this.keyDown(event));
    fill(parts.actions,
      this.getAttribute("play") && el("button", { onclick: () => this.showTakeOver() }, "Take over"),
      location.protocol !== "about:" && (this.whole || this.id) && iconButton("link", "Link to this moment", () => this.showLink()));
  }

  load(replay, events, holdings) {
    const { parts } = this;
    this.timeline = new Timeline(replay, events, holdings);
    this.captions.load(this.timeline);
    const { width, depth } = this.timeline.stateAt(this.timeline.last).table;
    parts.frame.style.setProperty("--shape", clamp(width / depth, 0.9, 1.6));
    for (const [name, colour] of Object.entries(replay.colours)) parts.frame.style.setProperty(`--${name}`, colour);
    fill(parts.title, replay.title);
    fill(parts.turn, this.timeline.turns.map(({ name }, value) => el("option", { value }, name)));
    fill(parts.eyes, el("option", { value: "" }, "See everything"),
      Object.keys(replay.seats).map((value) => el("option", { value }, `See as ${seatName(replay, value)}`)));
    this.setEyes(this.eyes?.seat ?? "");
  }

  setEyes(seat) {
    this.eyes = new Eyes(this.timeline.replay, seat);
    this.parts.eyes.value = this.eyes.seat;
    this.forecast = new Forecast(this.timeline, this.eyes);
    fill(this.parts.forecast).hidden = !this.forecast.points.length;
    this.scrubber.load(this.timeline, this.forecast, this.captions.all);
  }

  seeAs(seat) {
    this.setEyes(seat);
    this.goTo(this.moment);
  }

  // Moving through the game.

  goTo(moment) {
    this.pause();
    this.show(clamp(moment, 0, this.timeline.last));
  }

  /** Show a moment, with the marks of all that has happened since `from`. */
  show(moment, from = this.timeline.actionStart(moment), time = 1) {
    const { timeline, eyes, parts } = this;
    const { replay, events } = timeline;
    this.moment = moment;
    const [before, after] = [timeline.stateAt(from - 1), timeline.stateAt(moment)];
    const run = events.slice(from, moment + 1).filter((event) => eyes.reads(event));
    const secrets = timeline.secrets.filter((at) => at <= moment && eyes.reads(events[at]));
    const counters = Object.fromEntries(Object.entries(after.counters).filter(([name]) => eyes.counts(name.split(".")[0])));
    this.board.ruler = null;
    this.board.show({
      replay, before, after, time, counters,
      deployment: moment >= timeline.zonesChosen && events[moment].phase,
      traces: run.flatMap((event) => tracesOf(event, [before, after])),
      charging: new Set(run.filter(({ text }) => text.startsWith("charges")).map(({ unit }) => unit)),
      fallen: timeline.fallen.filter(({ at }) => at <= moment),
      notes: new Map(secrets.map((at) => [events[at].unit, events[at].text])),
      ...this.choiceAt(moment),
    });

    const ended = Boolean(replay.outcome) && moment === timeline.last;
    const phase = phaseName(replay, events[moment]);
    fill(parts.phase, events[moment].phase !== SET_UP && badge(events[moment].team), phase);
    fill(parts.sides, sideCards(replay, this.agents(), after, ended, this.roster()));
    if (!parts.forecast.hidden) fill(parts.forecast, this.forecast.lineAt(moment, (at) => this.goTo(at)));
    this.captions.show(moment);
    const tallies = JSON.stringify([before.counters, counters]);
    if (tallies !== this.tallies) fill(parts.counters, counterChips(replay, before, counters));
    this.tallies = tallies;
    fill(parts.banner, ended && withSeatNames(replay, replay.outcome.reason)).hidden = !ended;
    parts.turn.value = timeline.turnAt(moment);
    parts.card.hidden = true;
    if (this.dialogIsOfMoment) parts.dialog.hidden = true;
    this.scrubber.show(moment, phase);
    this.eventLog.show(timeline, eyes, moment);
  }

  agents() {
    return this.timeline.replay.agents;
  }

  /** What is known of each unit beyond what the table shows, by id. A replay has none. */
  roster() {}

  /** The unit that is acting, and the options that were scored for it. */
  choiceAt(moment) {
    const start = this.timeline.actionStart(moment);
    const event = this.timeline.events[start];
    const offers = this.eyes.offers(event)?.map(unpackOffer);
    return {
      doer: this.eyes.reads(event) ? event.unit : undefined,
      choice: offers && { offers, unit: event.unit, picked: event.chosen ?? 0, taken: moment > start, state: this.timeline.stateAt(start) },
    };
  }

  /** One action on or back; with `fine`, one event. */
  step(direction, fine = false) {
    const { timeline, moment } = this;
    if (direction > 0 && !fine && moment < timeline.last) {
      this.pause();
      return this.animate(timeline.actionEnd(moment + 1), 1.5, () => {});
    }
    let to = fine || direction > 0 ? moment + direction : timeline.actionStart(moment) - 1;
    while (timeline.events[to] && !this.eyes.reads(timeline.events[to])) to += direction;
    this.goTo(to);
  }

  animate(to, speed, then, linger = 0) {
    const from = this.moment + 1;
    const lasts = this.timeline.duration(from, to) / speed;
    const still = !lasts || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const started = performance.now();
    this.show(to, Math.min(from, this.timeline.actionStart(to)), still ? 1 : 0);
    const tick = () => {
      const time = lasts ? clamp((performance.now() - started) / lasts, 0, 1) : 1;
      this.board.show({ ...this.board.shown, time: still ? 1 : time });
      if (time < 1 || performance.now() - started < lasts + linger) this.frameRequest = requestAnimationFrame(tick);
      else then();
    };
    this.frameRequest = requestAnimationFrame(tick);
  }

  /** Play to the end, passing quickly over actions with nothing to see. */
  play(speed = null) {
    const { timeline } = this;
    this.pause();
    if (this.moment >= timeline.last) this.show(0);
    this.setPlaying(true);
    const next = () => {
      if (this.moment >= timeline.last) return this.arrive();
      let to = timeline.actionEnd(this.moment + 1);
      const isTold = () => this.captions.at(to).length > 0;
      while (to < timeline.last && !isTold() && timeline.duration(this.moment + 1, to) === 0) to = timeline.actionEnd(to + 1);
      this.animate(to, speed ?? this.speed, next, isTold() ? CAPTION_TIME : 0);
    };
    next();
  }

  arrive() {
    this.goTo(this.timeline.last);
  }

  pause() {
    cancelAnimationFrame(this.frameRequest);
    this.setPlaying(false);
  }

  togglePlay() {
    if (this.playing) this.goTo(this.moment);
    else this.play();
  }

  setPlaying(playing) {
    if (playing === this.playing) return;
    this.playing = playing;
    const button = fill(this.parts.play, icon(playing ? "pause" : "play"));
    button.title = button.ariaLabel = playing ? "Pause" : "Play";
  }

  jumpTurn(direction) {
    const { turns, last } = this.timeline;
    const index = this.timeline.turnAt(direction < 0 ? this.moment - 1 : this.moment) + (direction > 0);
    this.goTo(turns[Math.max(0, index)]?.at ?? last);
  }

  // Pointing and keys.

  point(point, pointer) {
    const { board, parts } = this;
    const model = point && board.modelAt(point, pointer);
    const piece = point && !model && board.pieceAt(point);
    const { after, notes } = board.shown;
    const stack = model && board.stackOf(model);
    if (stack?.length > 1) float(parts.card, point, stackCard(this.timeline, stack, notes));
    else if (model) float(parts.card, point, modelCard(this.timeline, model, after.lines.get(model.id), notes.get(model.unit), passengersOf(after.aboard, model.unit), this.roster()?.[model.unit]));
    else if (piece) float(parts.card, point, pieceCard(piece));
    else parts.card.hidden = true;
  }

  tap(point, pointer) {
    this.point(point, pointer);
  }

  toggleRuler() {
    const { board } = this;
    [board.measuring, board.ruler] = [!board.measuring, null];
    this.parts.ruler.ariaPressed = board.measuring;
    board.canvas.classList.toggle("measuring", board.measuring);
    board.draw();
  }

  /** Each key, as `KeyboardEvent.key` spells it, with what it does. */
  keys({ shiftKey }) {
    return {
      " ": () => this.togglePlay(),
      ArrowLeft: () => this.step(-1, shiftKey),
      ArrowRight: () => this.step(1, shiftKey),
      "[": () => this.jumpTurn(-1),
      "]": () => this.jumpTurn(1),
      Home: () => this.goTo(0),
      End: () => this.goTo(this.timeline.last),
      t: () => this.parts.forecast.querySelector("button")?.click(),
      m: () => this.toggleRuler(),
      "+": () => this.board.magnify(1.5),
      "=": () => this.board.magnify(1.5),
      "-": () => this.board.magnify(1 / 1.5),
      0: () => this.board.magnify(0),
      "?": () => this.showHelp(),
      Escape: () => this.dismiss(),
    };
  }

  dismiss() {
    const { dialog, card, frame } = this.parts;
    dialog.hidden = card.hidden = true;
    if (this.board.measuring) this.toggleRuler();
    frame.focus({ preventScroll: true });
  }

  keyDown(event) {
    const target = event.composedPath()[0].localName;
    const native = target === "select" || (["button", "a", "summary"].includes(target) && [" ", "Enter"].includes(event.key));
    const action = this.timeline && this.keys(event)[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || native || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // Dialogs.

  showDialog(title, ...children) {
    const { dialog } = this.parts;
    const close = iconButton("close", "Close", () => this.dismiss());
    this.dialogIsOfMoment = true;
    dialog.ariaLabel = title;
    fill(dialog, el("h2", {}, title, close), children).hidden = false;
    dialog.scrollTop = 0;
    close.focus({ preventScroll: true });
  }

  keyHelp() {
    return [
      ["Space", "play or pause"],
      ["← →", "one action; with Shift, one event"],
      ["[ ]", "one turn; Home and End go all the way"],
      ["T", "the next turning point, in a game that has a forecast"],
      ["M", "measure by dragging; Shift and drag also does. Esc stops"],
      ["+ − 0", `zoom, as do a pinch and ${this.whole ? "" : "Ctrl with "}the wheel`],
    ];
  }

  briefing() {
    return briefingOf(this.timeline, this.board.shown.after, this.roster());
  }

  showHelp() {
    this.showDialog("Briefing", this.briefing(),
      el("details", {}, el("summary", {}, "Keys and marks"), keyTable(this.keyHelp()), el("p.quiet", {}, LEGEND)));
    this.dialogIsOfMoment = false;
  }

  showLink() {
    this.goTo(this.moment);
    const link = new URL(`#${this.id}@${this.moment}${this.eyes.seat && `/${this.eyes.seat}`}`, location.href);
    history.replaceState(null, "", link);
    this.showDialog("Link to this moment", copyable(link.href));
  }

  showTakeOver() {
    this.goTo(this.moment);
    const seats = this.eyes.seat ? [this.eyes.seat] : Object.keys(this.timeline.replay.seats);
    const command = (seat) => `${this.getAttribute("play")} --at ${this.moment} --seat ${shellWord(seat)}`;
    this.showDialog("Take over from this moment", el("p.quiet", {}, "Run one of these where this page was made."),
      seats.map((seat) => [el("b", {}, `As ${seatName(this.timeline.replay, seat)}`), copyable(command(seat))]));
  }
}

if (!customElements.get("wargym-replay")) customElements.define("wargym-replay", Viewer);
