// Signals against time, with the shared cursor.
import { nearest, unpack } from "./data.js";
import { blank, coalesced, colorOf, element, stroke, theme } from "./dom.js";
import { clamp, ticks, written } from "./numbers.js";
import { Abscissa } from "./timeline.js";

const MARGIN = { left: 58, right: 14, top: 8, bottom: 18 };

/** One line, and its entry in the legend. */
class Series {
  shown = true;
  readout = element("output", "");

  /**
   * @param {import("./data.js").PlotData["series"][number]} data
   * @param {string} color
   */
  constructor(data, color) {
    this.color = color;
    this.points = unpack(data.points);
    const swatch = element("i", "");
    swatch.style.background = color;
    this.readout.ariaLive = "off";
    this.entry = element("button", "", swatch, element("bdi", "", data.name), this.readout);
  }

  /**
   * The index of the point nearest to a time.
   * @param {number} time
   */
  at(time) {
    return nearest(this.points.length / 2, (k) => this.points[2 * k], time);
  }

  /**
   * The points from one time to another, and one more on each side.
   * @param {number} from
   * @param {number} to
   */
  between(from, to) {
    const numbers = this.points.subarray(2 * Math.max(this.at(from) - 1, 0), 2 * this.at(to) + 4);
    const length = numbers.length / 2;
    const points = Array.from({ length }, (_, k) => [numbers[2 * k], numbers[2 * k + 1]]);
    return points.filter(([, value]) => Number.isFinite(value));
  }
}

export class Plot {
  #canvas = element("canvas", "");
  /** All but the cursor, which is all that playing changes. */
  #still = element("canvas", "");
  #stale = true;
  #visible = false;
  #range = [0, 1];
  /** @type {number[] | null} The times at the ends of a drag that will zoom. */
  #selection = null;
  #refresh = coalesced(() => this.#draw());
  #data;
  #timeline;
  #series;

  /**
   * @param {import("./data.js").PlotData} data
   * @param {import("./timeline.js").Timeline} timeline
   */
  constructor(data, timeline) {
    this.#data = data;
    this.#series = data.series.map((series, index) => new Series(series, colorOf(index)));
    const places = this.#series[0]?.points ?? [];
    this.#timeline = data.against ? new Abscissa(places[0], places[places.length - 2]) : timeline;
    const heading = element("h2", "", element("bdi", "", data.title), element("span", "", data.unit));
    const legend = element("div", "legend", ...this.#series.map((series) => series.entry));
    this.figure = element("figure", "card", element("figcaption", "", heading, legend), this.#canvas);
    if (data.recorded > data.series.length) {
      const note = `The ${data.series.length} of ${data.recorded} with the greatest peaks.`;
      this.figure.append(element("p", "note", note));
    }
    this.#canvas.role = "img";
    this.#canvas.ariaLabel = data.against ? data.title : `${data.title} against time`;
    this.#listen();
    this.#read();
  }

  #listen() {
    const [canvas, timeline] = [this.#canvas, this.#timeline];
    const redraw = () => {
      this.#stale = true;
      this.#refresh();
    };
    timeline.addEventListener("range", redraw);
    timeline.addEventListener("cursor", () => this.#read());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
    new ResizeObserver(redraw).observe(canvas);
    new IntersectionObserver((entries) => {
      this.#visible = entries[entries.length - 1].isIntersecting;
      this.#refresh();
    }, { rootMargin: "100%" }).observe(canvas);
    for (const series of this.#series) {
      series.entry.ariaPressed = "true";
      series.entry.onclick = () => {
        series.shown = !series.shown;
        series.entry.ariaPressed = String(series.shown);
        redraw();
      };
    }

    /** @param {PointerEvent} event */
    const timeOf = (event) => {
      const along = (event.offsetX - MARGIN.left) / (canvas.clientWidth - MARGIN.left - MARGIN.right);
      return timeline.from + clamp(along, 0, 1) * (timeline.to - timeline.from);
    };
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#selection = event.shiftKey ? [timeOf(event), timeOf(event)] : null;
      timeline.seek(timeOf(event));
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      if (this.#selection) this.#selection[1] = timeOf(event);
      timeline.seek(timeOf(event));
    };
    canvas.onpointerup = () => {
      const ends = this.#selection;
      this.#selection = null;
      if (ends && ends[0] !== ends[1]) timeline.zoom(Math.min(...ends), Math.max(...ends));
    };
    canvas.ondblclick = () => timeline.zoom();
  }

  /** Brings the legend's values, and soon the picture, to the cursor. */
  #read() {
    for (const series of this.#series) {
      const value = series.points.at(2 * series.at(this.#timeline.time) + 1);
      series.readout.value = value === undefined ? "none" : written(value);
    }
    this.#refresh();
  }

  /**
   * Where a time and a value are on the canvas.
   * @param {number} width
   * @param {number} height
   * @returns {(point: number[]) => number[]}
   */
  #placing(width, height) {
    const [{ from, to }, [low, high]] = [this.#timeline, this.#range];
    return ([time, value]) => [
      MARGIN.left + ((time - from) / (to - from)) * (width - MARGIN.left - MARGIN.right),
      MARGIN.top + ((high - value) / (high - low)) * (height - MARGIN.top - MARGIN.bottom),
    ];
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!this.#visible || !width) return;
    if (this.#stale) this.#drawStill(width, height);
    this.#stale = false;
    const pen = blank(this.#canvas, width, height);
    const [place, colors] = [this.#placing(width, height), theme()];
    pen.drawImage(this.#still, 0, 0, width, height);
    const { time, from, to } = this.#timeline;
    stroke(pen, this.#range.map((value) => place([time, value])), colors.ink);
    for (const series of this.#series.filter((series) => series.shown)) {
      const index = 2 * series.at(time);
      const point = [series.points[index], series.points[index + 1]];
      if (point[0] < from || point[0] > to * (1 + 1e-7)) continue;
      const [x, y] = place(point);
      pen.beginPath();
      pen.arc(x, y, 3, 0, 2 * Math.PI);
      pen.fillStyle = series.color;
      pen.fill();
    }
    if (this.#selection) {
      const [left, right] = this.#selection.map((end) => place([end, 0])[0]);
      pen.globalAlpha = 0.15;
      pen.fillStyle = colors.accent;
      pen.fillRect(left, MARGIN.top, right - left, height - MARGIN.top - MARGIN.bottom);
    }
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  #drawStill(width, height) {
    const { start, from, to } = this.#timeline;
    const shown = this.#series.filter((series) => series.shown);
    const lines = shown.map((series) => series.between(from, to));
    const levels = this.#data.limits.flatMap(([, level]) => [level, -level]);
    const [low, high] = (this.#range = rangeOf(lines.flat().map((point) => point[1]).concat(levels)));
    const pen = blank(this.#still, width, height);
    const [place, colors] = [this.#placing(width, height), theme()];

    pen.fillStyle = colors.faint;
    pen.textAlign = "right";
    for (const value of ticks(low, high, 5)) {
      stroke(pen, [place([from, value]), place([to, value])], colors.rule);
      pen.fillText(written(value, 7), MARGIN.left - 6, place([from, value])[1], MARGIN.left - 6);
    }
    pen.textAlign = "center";
    const room = 60 + 7 * Math.max(Math.log10(Math.abs(start + to) / (to - from)), 0);
    for (const clock of ticks(start + from, start + to, width / room)) {
      const [bottom, top] = [low, high].map((value) => place([clock - start, value]));
      stroke(pen, [bottom, top], colors.rule);
      pen.fillText(`${written(clock, 14)} ${this.#data.against ?? "s"}`, top[0], height - 7);
    }

    pen.beginPath();
    pen.rect(MARGIN.left, 0, width - MARGIN.left - MARGIN.right, height - MARGIN.bottom);
    pen.clip();
    lines.forEach((line, index) => stroke(pen, line.map(place), shown[index].color, 1.5));
    pen.setLineDash([5, 4]);
    pen.fillStyle = colors.alarm;
    pen.textAlign = "right";
    for (const level of levels) stroke(pen, [place([from, level]), place([to, level])], colors.alarm);
    this.#data.limits.forEach(([name, level], index) => {
      const [x, y] = place([to, index % 2 ? -level : level]);
      pen.fillText(`${name} ±${written(level)}`, x - 3, y + (index % 2 ? -8 : 9));
    });
  }
}

/**
 * The ends of an axis that holds `values`, with a margin.
 * @param {number[]} values
 */
function rangeOf(values) {
  const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const high = values.reduce((a, b) => Math.max(a, b), low);
  // A level signal's rounding noise is not blown up to fill the plot.
  const size = Math.max(Math.abs(low), Math.abs(high));
  const margin = Math.max(0.05 * (high - low), 1e-5 * size) || 1;
  return [low - margin, high + margin];
}
