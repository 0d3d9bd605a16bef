// Elements and canvases. Text only ever enters the page as a text node.

const COLORS = [
  "#3b7dd8", "#ee8a2b", "#2fa36b", "#d94f5c", "#8e6bd0", "#1fb0c0",
  "#c9a90f", "#dd6fb4", "#96694c", "#7f8b99", "#86b82e", "#5558c9",
];

/** @param {number} index */
export const colorOf = (index) => COLORS[index % COLORS.length];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 */
export function find(tag, id) {
  const found = document.querySelector(`${tag}#${id}`);
  if (!found) throw new Error(`the page has no ${tag}#${id}`);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (found);
}

/** The style sheet's colours, which follow the system's light or dark setting. */
export function theme() {
  const style = getComputedStyle(document.documentElement);
  const [card, ink, faint, rule, accent, alarm] = ["card", "ink", "faint", "rule", "accent", "alarm"]
    .map((name) => style.getPropertyValue(`--${name}`));
  return { card, ink, faint, rule, accent, alarm };
}

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}

/**
 * Clears a canvas, and gives it the screen's resolution and a pen that works in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function blank(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = penOf(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  return pen;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number[][]} points Each starts with its x and y.
 * @param {string} color
 * @param {number} width
 */
export function stroke(pen, points, color, width = 1) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke();
}

/**
 * A function that has `draw` called before the next paint, once however often it is asked.
 * @param {() => void} draw
 */
export function coalesced(draw) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      draw();
    });
  };
}
