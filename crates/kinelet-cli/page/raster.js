// Shaded triangles with a depth buffer. WebGL is missing from many virtual and remote desktops.
import { element, penOf } from "./dom.js";
import { cross, dot, plus } from "./space.js";

/** @type {import("./data.js").Vector} To the right, down, and towards the viewer. */
const LIGHT = [0.3, -0.78, 0.55];
const MOST_PIXELS = 2e6;

export class Raster {
  #canvas = element("canvas", "");
  #image = new ImageData(1, 1);
  #pixels = new Uint32Array();
  #depths = new Float32Array();
  /** Its pixels along one of the page's. More than one smooths edges. */
  #density = 1;

  /**
   * @param {number} width In the page's pixels, as are all coordinates here.
   * @param {number} height
   */
  clear(width, height) {
    this.#density = Math.min(2, Math.sqrt(MOST_PIXELS / (width * height)));
    const [columns, rows] = [width, height].map((size) => Math.ceil(size * this.#density));
    if (columns !== this.#image.width || rows !== this.#image.height) {
      [this.#canvas.width, this.#canvas.height] = [columns, rows];
      this.#image = new ImageData(columns, rows);
      this.#pixels = new Uint32Array(this.#image.data.buffer);
      this.#depths = new Float32Array(columns * rows);
    }
    this.#pixels.fill(0);
    this.#depths.fill(-Infinity);
  }

  /**
   * @param {import("./data.js").Vector[]} points As the camera projects them.
   * @param {number[][]} triangles
   * @param {string} color `#rrggbb`
   * @param {number} lift Brings it forward, so that faces in one plane do not flicker.
   */
  draw(points, triangles, color, lift) {
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
    const scaled = points.map((point) => plus([0, 0, lift], point, this.#density));
    for (const corners of triangles) {
      const [a, b, c] = [scaled[corners[0]], scaled[corners[1]], scaled[corners[2]]];
      const normal = cross(plus(b, a, -1), plus(c, a, -1));
      if (Math.abs(normal[2]) < 1e-6) continue;
      const lit = (Math.sign(normal[2]) * dot(normal, LIGHT)) / Math.sqrt(dot(normal, normal));
      const [shade, shine] = [0.8 + 0.2 * Math.min(lit, 0), 0.5 * Math.max(lit, 0) ** 2];
      /** @param {number} channel */
      const level = (channel) => channel * shade * (1 - shine) + 255 * shine;
      this.#fill([a, b, c], normal, (255 << 24) | (level(blue) << 16) | (level(green) << 8) | level(red));
    }
  }

  /**
   * @param {import("./data.js").Vector[]} corners
   * @param {import("./data.js").Vector} normal
   * @param {number} pixel
   */
  #fill(corners, normal, pixel) {
    const [{ width, height }, pixels, depths] = [this.#image, this.#pixels, this.#depths];
    const [top, middle, bottom] = corners.sort((a, b) => a[1] - b[1]);
    const [perColumn, perRow] = [-normal[0] / normal[2], -normal[1] / normal[2]];
    for (let y = Math.max(Math.ceil(top[1]), 0); y < Math.min(bottom[1], height); y++) {
      const long = crossing(top, bottom, y);
      const short = y < middle[1] ? crossing(top, middle, y) : crossing(middle, bottom, y);
      const first = Math.max(Math.ceil(Math.min(long, short)), 0);
      const end = y * width + Math.min(Math.max(long, short), width);
      let depth = top[2] + (first - top[0]) * perColumn + (y - top[1]) * perRow;
      for (let index = y * width + first; index < end; index++, depth += perColumn) {
        if (depth > depths[index]) {
          depths[index] = depth;
          pixels[index] = pixel;
        }
      }
    }
  }

  /** @param {CanvasRenderingContext2D} pen */
  paint(pen) {
    penOf(this.#canvas).putImageData(this.#image, 0, 0);
    const { width, height } = this.#image;
    pen.drawImage(this.#canvas, 0, 0, width / this.#density, height / this.#density);
  }
}

/**
 * The x at which the edge from `a` to `b` crosses the row `y`.
 * @param {number[]} a
 * @param {number[]} b
 * @param {number} y
 */
function crossing(a, b, y) {
  return a[0] + ((b[0] - a[0]) * (y - a[1])) / (b[1] - a[1]);
}
