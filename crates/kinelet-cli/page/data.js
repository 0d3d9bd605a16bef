// What the command writes into the page. Times are in seconds from `Report.start`.

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string} version
 * @property {number} start
 * @property {number} duration
 * @property {[string, string][]} facts Labels and their texts.
 * @property {string[]} warnings
 * @property {string | null} fault
 * @property {PlotData[]} plots
 * @property {Recording | null} playback
 */

/**
 * @typedef {object} PlotData
 * @property {string} section
 * @property {string} title
 * @property {string} unit
 * @property {string | null} against The unit of the other axis, if that is not time.
 * @property {number} recorded How many series there were, before the smaller ones were left out.
 * @property {{ name: string, stretch: number, points: Packed }[]} series Times and values in turn:
 *   the lowest and highest of each `stretch` samples.
 * @property {[string, number][]} limits Names, and levels on either side of zero.
 */

/**
 * Things are fixed to parts, which are bodies and robots' links; part 0 is the world.
 * @typedef {object} Recording
 * @property {{ name: string, fixed: boolean }[]} parts
 * @property {{ part: number, pose: number[], shape: Shape }[]} solids
 * @property {{ vertices: Packed, triangles: Packed }[]} meshes
 * @property {{ name: string, ends: [Spot, Spot], axis: Vector | null }[]} joints The axis is in the
 *   frame of the second end.
 * @property {[Spot, Spot][]} bones The lines of a robot's skeleton.
 * @property {[Spot, Spot][]} springs
 * @property {{ at: Spot, force: Vector }[]} loads Constant, in world axes.
 * @property {number} stride The steps from one frame to the next.
 * @property {Frame<Packed>[]} frames
 */

/**
 * @template Numbers
 * @typedef {object} Frame
 * @property {number} time
 * @property {Numbers} poses For each part, its position and its quaternion's x, y, z and w.
 * @property {Numbers} reactions For each of the first joints, the force on its second end; NaN once
 *   it has broken.
 * @property {Numbers} contacts For each, its point and its force.
 */

/**
 * @typedef {{ kind: "capsule" | "cylinder", radius: number, length: number }
 *   | { kind: "box", size: Vector } | { kind: "mesh", index: number } | { kind: "plane" }} Shape
 */

/** @typedef {[number, Vector]} Spot A part, and a point in its frame. */
/** @typedef {[number, number, number]} Vector */
/** @typedef {string} Packed Little-endian 32-bit floats in base 64. */

/** @param {Packed} packed */
export function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
  return new Float32Array(bytes.buffer);
}

/**
 * The index of the time nearest to `time`, among `count` in rising order.
 * @param {number} count
 * @param {(index: number) => number} timeOf
 * @param {number} time
 */
export function nearest(count, timeOf, time) {
  let [low, high] = [0, count - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (timeOf(middle) <= time) low = middle;
    else high = middle;
  }
  return time - timeOf(low) <= timeOf(high) - time ? low : high;
}
