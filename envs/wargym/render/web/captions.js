// What the page that embeds a replay has to say about some of its moments.

const CAPTION_TIME = 2000; // milliseconds for which play lingers on one

class Captions {
  node = el("div.caption", { role: "status", hidden: true });

  load(timeline) {
    this.timeline = timeline;
    this.all = (timeline.replay.captions ?? []).map(([at, text], index) => ({ at, text, number: index + 1 }));
    this.node.hidden = !this.all.length;
  }

  /** Those whose action is the one on show. */
  at(moment) {
    return this.all.filter(({ at }) => this.timeline.actionStart(at) === this.timeline.actionStart(moment));
  }

  show(moment) {
    const lines = this.at(moment).map(({ number, text }) => el("div", {}, `${number}. ${text}`));
    fill(this.node, lines.length ? lines : el("span.quiet", {}, "The numbers on the slider mark the moments to see."));
  }
}
