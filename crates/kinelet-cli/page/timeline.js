// The cursor and the range of time that every plot and the playback share.
import { find } from "./dom.js";
import { clamp } from "./numbers.js";

/** Sends `cursor` when the time changes, and `range` when the zoom does. */
export class Timeline extends EventTarget {
  time = 0;
  from = 0;
  #playing = 0;
  #play = find("button", "play");
  #scrub = find("input", "scrub");

  /**
   * @param {number} start What the clock reads at time 0.
   * @param {number} duration
   */
  constructor(start, duration) {
    super();
    this.start = start;
    this.duration = duration;
    this.to = duration || 1;
    this.#play.onclick = () => (this.#playing ? this.#pause() : this.#resume());
    this.#scrub.oninput = () => {
      this.seek(this.from + (this.#scrub.valueAsNumber / 1000) * (this.to - this.from));
    };
    this.#move(0);
  }

  /** @param {number} time */
  seek(time) {
    this.#pause();
    this.#move(time);
  }

  /** With no range, shows the whole time. */
  zoom(from = 0, to = this.duration || 1) {
    // The times of points have the 24 bits of a float.
    if (to - from < 1e-6 * to) return;
    [this.from, this.to] = [from, to];
    this.dispatchEvent(new Event("range"));
    this.#move(this.time);
  }

  /** @param {number} time */
  #move(time) {
    this.time = clamp(time, this.from, Math.min(this.to, this.duration));
    const span = this.to - this.from;
    const decimals = clamp(Math.ceil(3 - Math.log10(span)), 3, 9);
    const text = `${(this.start + this.time).toFixed(decimals)} s`;
    this.#scrub.valueAsNumber = (1000 * (this.time - this.from)) / span;
    this.#scrub.ariaValueText = find("output", "time").value = text;
    this.dispatchEvent(new Event("cursor"));
  }

  #resume() {
    this.#play.textContent = "Pause";
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      const time = this.time + ((now - before) / 1000) * Number(find("select", "speed").value);
      before = now;
      this.#move(this.time >= Math.min(this.to, this.duration) ? this.from : time);
      this.#playing = requestAnimationFrame(advance);
    };
    advance();
  }

  #pause() {
    cancelAnimationFrame(this.#playing);
    this.#playing = 0;
    this.#play.textContent = "Play";
  }
}

/** The same for one plot whose other axis is not time, and which shares nothing. */
export class Abscissa extends EventTarget {
  start = 0;
  from = 0;
  to = 0;
  #whole;

  /**
   * @param {number} from
   * @param {number} to
   */
  constructor(from, to) {
    super();
    this.#whole = to > from ? [from, to] : [from - 1, from + 1];
    [this.from, this.to] = this.#whole;
    this.time = to;
  }

  /** @param {number} place */
  seek(place) {
    this.time = place;
    this.dispatchEvent(new Event("cursor"));
  }

  zoom(from = this.#whole[0], to = this.#whole[1]) {
    [this.from, this.to] = [from, to];
    this.dispatchEvent(new Event("range"));
  }
}
