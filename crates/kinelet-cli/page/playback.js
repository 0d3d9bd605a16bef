// The mechanism in 3D, at the cursor's time.
import { nearest, unpack } from "./data.js";
import { blank, coalesced, colorOf, element, find } from "./dom.js";
import { clamp, roundUp, written } from "./numbers.js";
import { CONTACT_COLOR, FORCE_COLOR, Overlay } from "./overlay.js";
import { Raster } from "./raster.js";
import { triangulate, unpackMesh } from "./solids.js";
import { Bounds, Camera, transform, turn, vectorAt } from "./space.js";

/** @typedef {import("./data.js").Frame<Float32Array>} Moment */

const VIEWS = {
  Front: { yaw: 0, pitch: 0 },
  Side: { yaw: Math.PI / 2, pitch: 0 },
  Top: { yaw: 0, pitch: Math.PI / 2 },
  Reset: { yaw: 0.55, pitch: 0.38 },
};
const FIXED_COLOR = "#a9b2bf";

/** @type {(frame: Moment, part: number) => Float32Array} */
const poseOf = (frame, part) => frame.poses.subarray(7 * part, 7 * part + 7);

/** @type {(frame: Moment, spot: import("./data.js").Spot) => import("./data.js").Vector} */
const locate = (frame, [part, point]) => transform(poseOf(frame, part), point);

export class Playback {
  #canvas = find("canvas", "view");
  #raster = new Raster();
  /** The scale fits the view that was last chosen, so that orbiting does not change it. */
  #view = { ...VIEWS.Reset, fitted: VIEWS.Reset, zoom: 1, pan: [0, 0] };
  #refresh = coalesced(() => this.#draw());
  #recording;
  #timeline;
  #frames;
  #solids;
  #colors;
  /** For each bone, whether it must stand for its link, having no shape around it. */
  #bare;
  /** Points on what moves, which the view should hold. */
  #outline;
  /** Around those points through the whole run. */
  #whole = new Bounds();
  /** The greatest size of those points in any one frame, m. */
  #size = 0;
  #typicalForce;
  #layers;

  /**
   * @param {import("./data.js").Recording} recording
   * @param {import("./timeline.js").Timeline} timeline
   */
  constructor(recording, timeline) {
    this.#recording = recording;
    this.#timeline = timeline;
    this.#frames = recording.frames.map(({ time, poses, reactions, contacts }) =>
      ({ time, poses: unpack(poses), reactions: unpack(reactions), contacts: unpack(contacts) }));
    const meshes = recording.meshes.map(unpackMesh);
    const sides = recording.solids.length > 40 ? 12 : 32;
    this.#solids = recording.solids.map(({ part, pose, shape }) => {
      const { vertices, triangles } = triangulate(shape, meshes, sides);
      return { part, vertices: vertices.map((vertex) => transform(pose, vertex)), triangles };
    });
    let moving = 0;
    this.#colors = recording.parts.map((part) => (part.fixed ? FIXED_COLOR : colorOf(moving++)));
    this.#bare = recording.bones.map((bone) => !this.#isCovered(bone));
    this.#outline = this.#findOutline();
    for (const frame of this.#frames) {
      const bounds = this.#boundsIn(frame);
      this.#size = Math.max(this.#size, bounds.size);
      for (const corner of [bounds.low, bounds.high]) this.#whole.add(corner);
    }
    this.#typicalForce = this.#findTypicalForce();
    this.#layers = {
      joints: this.#toggle("Joints", true),
      contacts: this.#toggle("Contacts", true),
      forces: this.#toggle("Forces", true),
      names: this.#toggle("Names", recording.parts.length + recording.joints.length <= 16),
      follow: this.#toggle("Follow", this.#size > 0 && this.#whole.size > 30 * this.#size),
    };
    this.#listen();
  }

  /**
   * Whether the shapes of a bone's part span half its length. A leg may have only a ball for a foot.
   * @param {import("./data.js").Spot[]} bone
   */
  #isCovered(bone) {
    const [shapes, span] = [new Bounds(), new Bounds()];
    for (const { part, vertices } of this.#solids) {
      if (part === bone[0][0]) for (const vertex of vertices) shapes.add(vertex);
    }
    for (const end of bone) span.add(locate(this.#frames[0], end));
    return shapes.size > span.size / 2;
  }

  #findOutline() {
    const { parts, joints, springs, bones } = this.#recording;
    const spots = [...joints.map((joint) => joint.ends), ...springs, ...bones].flat();
    const anyMoves = parts.some((part) => !part.fixed);
    for (const { part, vertices } of this.#solids) {
      if (vertices.length === 0 || (anyMoves && parts[part].fixed)) continue;
      const bounds = new Bounds();
      for (const vertex of vertices) bounds.add(vertex);
      for (const corner of bounds.corners) spots.push([part, corner]);
    }
    parts.forEach(({ fixed }, part) => fixed || spots.push([part, [0, 0, 0]]));
    return spots;
  }

  /** @param {Moment} frame */
  #boundsIn(frame) {
    const bounds = new Bounds();
    for (const spot of this.#outline) bounds.add(locate(frame, spot));
    return bounds;
  }

  /** A round force that most are under, so that one impact does not shrink every other arrow. */
  #findTypicalForce() {
    const sizes = this.#frames
      .flatMap((frame) => [...this.#forcesIn(frame), ...contactsIn(frame)])
      .map(({ force }) => Math.hypot(...force))
      .filter((size) => size > 0 && size < Infinity)
      .sort((a, b) => a - b);
    return sizes.length ? roundUp(0.8 * sizes[Math.floor(0.9 * sizes.length)]) : 0;
  }

  /** @param {Moment} frame */
  #forcesIn(frame) {
    const { joints, loads } = this.#recording;
    const reactions = joints.slice(0, frame.reactions.length / 3)
      .map((joint, k) => ({ at: joint.ends[1], force: vectorAt(frame.reactions, 3 * k) }));
    return [...reactions, ...loads].map(({ at, force }) => ({ point: locate(frame, at), force }));
  }

  /**
   * @param {string} name
   * @param {boolean} checked
   */
  #toggle(name, checked) {
    const box = Object.assign(element("input", ""), { type: "checkbox", checked });
    box.onchange = this.#refresh;
    find("span", "layers").append(element("label", "", box, name));
    return box;
  }

  #listen() {
    const canvas = this.#canvas;
    /** @type {(right: number, down: number, zoom?: number) => void} */
    const orbit = (right, down, zoom = 1) => {
      this.#view.yaw -= right / 150;
      this.#view.pitch = clamp(this.#view.pitch + down / 150, -Math.PI / 2, Math.PI / 2);
      this.#view.zoom *= zoom;
      this.#view.pan = this.#view.pan.map((offset) => offset * zoom);
      this.#refresh();
    };
    for (const [name, angles] of Object.entries(VIEWS)) {
      const button = element("button", "", name);
      button.onclick = () => {
        this.#view = { ...angles, fitted: angles, zoom: 1, pan: [0, 0] };
        this.#refresh();
      };
      find("span", "views").append(button);
    }
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = ({ pointerId, shiftKey, buttons, movementX, movementY }) => {
      if (!canvas.hasPointerCapture(pointerId)) return;
      if (buttons === 1 && !shiftKey) return orbit(movementX, movementY);
      this.#view.pan = [this.#view.pan[0] + movementX, this.#view.pan[1] + movementY];
      this.#refresh();
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      orbit(0, 0, Math.exp(-clamp(event.deltaY, -100, 100) / 500));
    }, { passive: false });
    /** @type {Record<string, [number, number, number?] | undefined>} */
    const keys = {
      ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15],
      "+": [0, 0, 1.25], "-": [0, 0, 0.8],
    };
    canvas.onkeydown = (event) => {
      const move = keys[event.key];
      if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      orbit(...move);
    };
    this.#timeline.addEventListener("cursor", this.#refresh);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", this.#refresh);
    new ResizeObserver(this.#refresh).observe(canvas);
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!width || !height) return;
    const frames = this.#frames;
    const frame = frames[nearest(frames.length, (k) => frames[k].time, this.#timeline.time)];
    const follow = this.#layers.follow.checked;
    const target = (follow ? this.#boundsIn(frame) : this.#whole).center;
    const size = (follow ? 2 * this.#size : this.#whole.size) || 1;
    const { pan, zoom, fitted } = this.#view;
    const seen = new Bounds();
    const unit = new Camera(fitted, target, [0, 0], 1);
    for (const corner of this.#whole.corners) seen.add(unit.project(corner));
    const [across, down] = [0, 1].map((k) =>
      (follow || !seen.size ? size : Math.max(seen.high[k] - seen.low[k], 0.2 * size)));
    const scale = zoom * Math.min((0.85 * width) / across, (0.85 * height) / down);
    const camera = new Camera(this.#view, target, [width / 2 + pan[0], height / 2 + pan[1]], scale);

    const pen = blank(this.#canvas, width, height);
    const overlay = new Overlay(pen, camera);
    for (const { part, pose, shape } of this.#recording.solids) {
      if (shape.kind !== "plane") continue;
      overlay.plane((point) => locate(frame, [part, transform(pose, point)]), target, 0.45 * size);
    }
    this.#raster.clear(width, height);
    for (const { part, vertices, triangles } of this.#solids) {
      const pose = poseOf(frame, part);
      const points = vertices.map((vertex) => camera.project(transform(pose, vertex)));
      this.#raster.draw(points, triangles, this.#colors[part], 0.05 * (part % 8));
    }
    this.#raster.paint(pen);
    this.#annotate(overlay, frame);
    overlay.key(width, height, this.#typicalForce);
    const { stride } = this.#recording;
    find("p", "frame").textContent =
      `Frame at ${written(frame.time, 7)} s${stride > 1 ? `, one in ${stride} steps` : ""}. ` +
      "Drag to orbit, Shift-drag to pan, scroll to zoom.";
  }

  /**
   * @param {Overlay} overlay
   * @param {Moment} frame
   */
  #annotate(overlay, frame) {
    const [{ parts, joints, springs, bones }, layers] = [this.#recording, this.#layers];
    const { card, ink, faint, alarm } = overlay.colors;
    const solid = new Set(this.#solids.map(({ part }) => part));
    const skeletal = new Set(bones.map((bone) => bone[0][0]));
    bones.forEach((bone, k) => {
      const ends = bone.map((end) => locate(frame, end));
      if (this.#bare[k]) overlay.line(ends, this.#colors[bone[0][0]], 7);
      else if (layers.joints.checked) overlay.line(ends, faint, 1);
    });
    for (const spring of springs) overlay.spring(spring.map((end) => locate(frame, end)));
    parts.forEach(({ name, fixed }, part) => {
      if (fixed || skeletal.has(part)) return;
      const origin = locate(frame, [part, [0, 0, 0]]);
      if (!solid.has(part)) {
        overlay.triad(origin, (axis) => turn(poseOf(frame, part), axis));
        overlay.disc(origin, 6, this.#colors[part], card);
      }
      if (layers.names.checked) overlay.label(origin, name);
    });
    (layers.joints.checked ? joints : []).forEach(({ name, ends, axis }, k) => {
      const broken = Number.isNaN(frame.reactions[3 * k]);
      const [color, points] = [broken ? alarm : ink, ends.map((end) => locate(frame, end))];
      // A body with no shape hangs on a line, or it would seem to float.
      ends.forEach(([part], end) => {
        if (parts[part].fixed || solid.has(part) || skeletal.has(part)) return;
        overlay.line([points[end], locate(frame, [part, [0, 0, 0]])], this.#colors[part], 3);
      });
      if (!broken) overlay.line(points, faint, 1.5);
      if (axis) overlay.axis(points[1], turn(poseOf(frame, ends[1][0]), axis), color);
      for (const point of points) overlay.disc(point, 3.5, card, color);
      if (layers.names.checked) overlay.label(points[1], broken ? `${name} (broken)` : name);
    });
    for (const { point, force } of layers.forces.checked ? this.#forcesIn(frame) : []) {
      overlay.arrow(point, force, this.#typicalForce, FORCE_COLOR);
    }
    for (const { point, force } of layers.contacts.checked ? contactsIn(frame) : []) {
      overlay.arrow(point, force, this.#typicalForce, CONTACT_COLOR);
      overlay.disc(point, 3, CONTACT_COLOR, card);
    }
  }
}

/** @param {Moment} frame */
function contactsIn({ contacts }) {
  return Array.from({ length: contacts.length / 6 }, (_, k) =>
    ({ point: vectorAt(contacts, 6 * k), force: vectorAt(contacts, 6 * k + 3) }));
}
