// The lines of the 3D view: planes, joints, springs, arrows, names and scales.
import { stroke, theme } from "./dom.js";
import { roundUp, written } from "./numbers.js";
import { dot, plus } from "./space.js";

/** @typedef {import("./data.js").Vector} Point In the world. */

export const CONTACT_COLOR = "#e0249a";
export const FORCE_COLOR = "#e23b2e";
/** The length, in pixels, of an arrow for the force in the key. */
const ARROW = 60;
const AXIS_COLORS = ["#d94f5c", "#2fa36b", "#3b7dd8"];
/** @type {Point[]} */
const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

export class Overlay {
  colors = theme();
  #pen;
  #camera;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {import("./space.js").Camera} camera
   */
  constructor(pen, camera) {
    this.#pen = pen;
    this.#camera = camera;
    pen.lineCap = "round";
  }

  /**
   * @param {Point[]} points
   * @param {string} color
   * @param {number} width
   */
  line(points, color, width) {
    stroke(this.#pen, points.map((point) => this.#camera.project(point)), color, width);
  }

  /**
   * The part of a plane that is nearest to `center`, as a grid.
   * @param {(point: Point) => Point} place From the plane's frame to the world.
   * @param {Point} center
   * @param {number} reach m
   */
  plane(place, center, reach) {
    const [pen, cell, cells] = [this.#pen, roundUp(reach / 8), 8];
    const origin = place([0, 0, 0]);
    const [u, v] = [place([1, 0, 0]), place([0, 1, 0])]
      .map((tip) => Math.round(dot(plus(center, origin, -1), plus(tip, origin, -1)) / cell));
    /** @type {(i: number, j: number) => Point} */
    const at = (i, j) => place([(u + i) * cell, (v + j) * cell, 0]);
    pen.globalAlpha = 0.22;
    for (let k = -cells; k <= cells; k++) {
      this.line([at(k, -cells), at(k, cells)], this.colors.faint, 1);
      this.line([at(-cells, k), at(cells, k)], this.colors.faint, 1);
    }
    const rim = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([i, j]) => at(i * cells, j * cells));
    this.line(rim, this.colors.faint, 1);
    pen.globalAlpha = 0.07;
    pen.fillStyle = this.colors.faint;
    pen.fill();
    pen.globalAlpha = 1;
  }

  /**
   * @param {Point} point
   * @param {number} radius In pixels.
   * @param {string} fill
   * @param {string} rim
   */
  disc(point, radius, fill, rim) {
    const [pen, [x, y]] = [this.#pen, this.#camera.project(point)];
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [fill, rim, 1.5];
    pen.fill();
    pen.stroke();
  }

  /**
   * A direction through a point, at a fixed size on the screen.
   * @param {Point} point
   * @param {Point} direction
   * @param {string} color
   */
  axis(point, direction, color) {
    const half = 20 / this.#camera.scale / Math.hypot(...direction);
    this.line([plus(point, direction, -half), plus(point, direction, half)], color, 1.5);
  }

  /**
   * A frame's axes, at a fixed size on the screen.
   * @param {Point} origin
   * @param {(axis: Point) => Point} turn From the frame's axes to the world's.
   */
  triad(origin, turn) {
    AXES.forEach((axis, k) => {
      this.line([origin, plus(origin, turn(axis), 22 / this.#camera.scale)], AXIS_COLORS[k], 1.5);
    });
  }

  /** @param {Point[]} ends */
  spring(ends) {
    const [a, b] = ends.map((end) => this.#camera.project(end));
    const span = plus(b, a, -1);
    const width = 5 / (Math.hypot(span[0], span[1]) || 1);
    const coils = Array.from({ length: 15 }, (_, k) => {
      const side = k === 0 || k === 14 ? 0 : (-1) ** k;
      return plus(plus(a, span, 0.15 + 0.05 * k), [-span[1], span[0], 0], side * width);
    });
    stroke(this.#pen, [a, ...coils, b], this.colors.ink, 1.3);
  }

  /**
   * @param {Point} point
   * @param {Point} force
   * @param {number} typical The force in the key. Past twice that, an arrow is cut short and dashed.
   * @param {string} color
   */
  arrow(point, force, typical, color) {
    const size = Math.hypot(...force);
    const tail = this.#camera.project(point);
    const factor = ARROW * Math.min(1 / typical, 2 / size);
    this.#pen.setLineDash(size > 2 * typical ? [5, 5] : []);
    this.#flatArrow(tail, plus(tail, this.#camera.along(force), factor), color);
    this.#pen.setLineDash([]);
  }

  /**
   * @param {Point} point
   * @param {string} name
   */
  label(point, name) {
    const [pen, [x, y]] = [this.#pen, this.#camera.project(point)];
    [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [this.colors.card, this.colors.ink, 3];
    pen.strokeText(name, x + 9, y - 11);
    pen.fillText(name, x + 9, y - 11);
  }

  /**
   * The world's axes, and the scales of length and force.
   * @param {number} width
   * @param {number} height
   * @param {number} typical The force of an arrow of standard length, or 0 if there are none.
   */
  key(width, height, typical) {
    const [pen, { faint }] = [this.#pen, this.colors];
    pen.textAlign = "center";
    AXIS_COLORS.forEach((color, k) => {
      const direction = this.#camera.along(AXES[k]);
      const [origin, tip, [x, y]] = [0, 22, 30].map((far) => plus([36, height - 36, 0], direction, far));
      stroke(pen, [origin, tip], color, 1.5);
      pen.fillStyle = color;
      pen.fillText("xyz"[k], x, y);
    });
    const metres = roundUp(50 / this.#camera.scale);
    const [left, right, y] = [width - 8 - metres * this.#camera.scale, width - 8, height - 10];
    stroke(pen, [[left, y - 4], [left, y], [right, y], [right, y - 4]], faint);
    if (typical) this.#flatArrow([right - ARROW, y - 20], [right, y - 20], faint);
    pen.textAlign = "right";
    pen.fillStyle = faint;
    pen.fillText(`${written(metres)} m`, left - 8, y - 1);
    if (typical) pen.fillText(`${written(typical)} N`, right - ARROW - 8, y - 20);
  }

  /**
   * @param {number[]} tail On the screen.
   * @param {number[]} tip
   * @param {string} color
   */
  #flatArrow(tail, tip, color) {
    const [dx, dy] = [tip[0] - tail[0], tip[1] - tail[1]];
    const length = Math.hypot(dx, dy);
    if (!(length > 2)) return;
    const head = Math.min(7 / length, 0.5);
    const barb = (/** @type {number} */ side) =>
      [tip[0] - head * (dx + side * dy), tip[1] - head * (dy - side * dx)];
    stroke(this.#pen, [tail, tip], color, 2);
    this.#pen.setLineDash([]);
    stroke(this.#pen, [barb(0.5), tip, barb(-0.5)], color, 2);
  }
}
