// Shapes as triangles.
import { unpack } from "./data.js";
import { vectorAt } from "./space.js";

/** @typedef {{ vertices: import("./data.js").Vector[], triangles: number[][] }} Mesh */

/**
 * In the shape's own frame. A plane has none.
 * @param {import("./data.js").Shape} shape
 * @param {Mesh[]} meshes
 * @param {number} sides Around a round shape; a multiple of 4.
 * @returns {Mesh}
 */
export function triangulate(shape, meshes, sides) {
  switch (shape.kind) {
    case "plane":
      return { vertices: [], triangles: [] };
    case "mesh":
      return meshes[shape.index];
    case "box": {
      const [x, y, z] = shape.size;
      const { vertices, triangles } = lathe(barrel(Math.SQRT1_2, z), 4);
      return { vertices: vertices.map((at) => [at[0] * x, at[1] * y, at[2]]), triangles };
    }
    case "cylinder":
      return lathe(barrel(shape.radius, shape.length), sides);
    case "capsule": {
      const cap = Array.from({ length: sides / 4 + 1 }, (_, k) => {
        const angle = (2 * Math.PI * k) / sides;
        return [shape.radius * Math.sin(angle), shape.length / 2 + shape.radius * Math.cos(angle)];
      });
      return lathe([...cap, ...cap.map(([radius, z]) => [radius, -z]).reverse()], sides);
    }
  }
}

/**
 * @param {import("./data.js").Recording["meshes"][number]} packed
 * @returns {Mesh}
 */
export function unpackMesh(packed) {
  const [vertices, triangles] = [packed.vertices, packed.triangles].map(unpack).map((numbers) =>
    Array.from({ length: numbers.length / 3 }, (_, k) => vectorAt(numbers, 3 * k)));
  return { vertices, triangles };
}

/**
 * @param {number} radius
 * @param {number} length
 */
function barrel(radius, length) {
  return [[0, length / 2], [radius, length / 2], [radius, -length / 2], [0, -length / 2]];
}

/**
 * Turns an outline about z.
 * @param {number[][]} outline Radii and heights.
 * @param {number} sides
 */
function lathe(outline, sides) {
  /** @type {Mesh} */
  const mesh = { vertices: [], triangles: [] };
  outline.forEach(([radius, z], ring) => {
    for (let side = 0; side < sides; side++) {
      const angle = (2 * Math.PI * (side + 0.5)) / sides;
      mesh.vertices.push([radius * Math.cos(angle), radius * Math.sin(angle), z]);
      const [a, b] = [ring * sides + side, ring * sides + ((side + 1) % sides)];
      if (ring > 0) mesh.triangles.push([a, b, a - sides], [b, b - sides, a - sides]);
    }
  });
  return mesh;
}
