// Vectors, poses and the camera. z is up.

/** @typedef {import("./data.js").Vector} Vector */
/** @typedef {ArrayLike<number>} Pose A position, then a quaternion's x, y, z and w. */

/** @type {(a: Vector, b: Vector, factor?: number) => Vector} `a` plus `factor` times `b`. */
export const plus = (a, b, factor = 1) =>
  [a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]];

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) =>
  [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(numbers: ArrayLike<number>, first?: number) => Vector} */
export const vectorAt = (numbers, first = 0) =>
  [numbers[first], numbers[first + 1], numbers[first + 2]];

/** @type {(pose: Pose, direction: Vector) => Vector} */
export function turn(pose, direction) {
  const axis = vectorAt(pose, 3);
  return plus(direction, cross(axis, plus(cross(axis, direction), direction, pose[6])), 2);
}

/** @type {(pose: Pose, point: Vector) => Vector} */
export const transform = (pose, point) => plus(vectorAt(pose), turn(pose, point));

/** The least box around some points. */
export class Bounds {
  /** @type {Vector} */
  low = [Infinity, Infinity, Infinity];
  /** @type {Vector} */
  high = [-Infinity, -Infinity, -Infinity];

  /** @param {Vector} point */
  add(point) {
    for (let k = 0; k < 3; k++) {
      this.low[k] = Math.min(this.low[k], point[k]);
      this.high[k] = Math.max(this.high[k], point[k]);
    }
  }

  /** @returns {Vector} */
  get center() {
    const center = plus(this.low, plus(this.high, this.low, -1), 0.5);
    return center.every(Number.isFinite) ? center : [0, 0, 0];
  }

  /** The diagonal, or 0 if it is empty. */
  get size() {
    const size = Math.hypot(...plus(this.high, this.low, -1));
    return Number.isFinite(size) ? size : 0;
  }

  /** @returns {Vector[]} */
  get corners() {
    const ends = [this.low, this.high];
    return [0, 1, 2, 3, 4, 5, 6, 7].map((k) => [ends[k & 1][0], ends[(k >> 1) & 1][1], ends[k >> 2][2]]);
  }
}

/** A parallel projection, so that one scale holds across the picture. */
export class Camera {
  /**
   * @param {{ yaw: number, pitch: number }} angles Both 0 to look along y.
   * @param {Vector} target The point that is drawn at `middle`.
   * @param {number[]} middle
   * @param {number} scale Pixels to a metre.
   */
  constructor({ yaw, pitch }, target, middle, scale) {
    this.target = target;
    this.middle = middle;
    this.scale = scale;
    /** @type {Vector} */
    this.right = [Math.cos(yaw), Math.sin(yaw), 0];
    /** @type {Vector} */
    this.out = [Math.sin(yaw) * Math.cos(pitch), -Math.cos(yaw) * Math.cos(pitch), Math.sin(pitch)];
    this.up = cross(this.out, this.right);
  }

  /**
   * A direction's components to the right, down, and towards the viewer.
   * @param {Vector} direction
   * @returns {Vector}
   */
  along(direction) {
    return [dot(direction, this.right), -dot(direction, this.up), dot(direction, this.out)];
  }

  /**
   * The same for a point, in pixels.
   * @param {Vector} point
   */
  project(point) {
    const offset = this.along(plus(point, this.target, -1));
    return plus([this.middle[0], this.middle[1], 0], offset, this.scale);
  }
}
