"""The collision meshes of `example-robot-data`, read by trimesh and pycollada, against Qhull."""

from pathlib import Path

import collada
import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from shipped_tools import ROBOTS, Array, Programs, RefusedError, verdict

# A hull holds its mesh when it is scaled by 1.01.
LOST = 1 - 1.01**-3
ROUNDING = 1e-4


def points(file: Path) -> Array:
    if file.suffix.lower() != ".dae":
        mesh = trimesh.load_mesh(file, process=False)
        return np.array(mesh.vertices[np.unique(mesh.faces)], dtype=np.float64)
    document = collada.Collada(str(file), ignore=[collada.common.DaeError])
    parts = [
        part.vertex[np.unique(part.vertex_index)]
        for geometry in document.scene.objects("geometry")
        for part in geometry.primitives()
        if len(part) and not isinstance(part, collada.lineset.BoundLineSet)
    ]
    return np.array(np.concatenate(parts) * (document.assetInfo.unitmeter or 1), dtype=np.float64)


def check_hulls(programs: Programs) -> bool:
    files: set[Path] = set()
    for urdf in sorted(ROBOTS.rglob("*.urdf")):
        try:
            robot = programs.inspect(urdf)
        except RefusedError as error:
            print(f"     {urdf.name} is refused: {str(error).splitlines()[0].split('.urdf')[-1]}")
            continue
        files |= {Path(mesh) for link in robot["links"] for mesh in link["meshes"]}
        if any("missing meshes" in warning for warning in robot["warnings"]):
            print(f"     {urdf.name} has missing meshes")
    losses, counts, wrong = [], [], 0
    for file in sorted(files):
        try:
            hulls = programs.ask("hull", file)
        except RefusedError as error:
            print(f"     {error}")
            wrong += 1
            continue
        volume = ConvexHull(points(file)).volume
        own = [1 - hull["volume"] / volume for hull in hulls]
        if not all(-ROUNDING <= loss <= LOST for loss in own):
            print(f"     {file} loses {own} of its volume")
            wrong += 1
        losses += own
        counts += [hull["vertices"] for hull in hulls]
    print(f"     vertices: median {np.median(counts):.0f}, most {max(counts)}")
    figures = {
        "refused or wrong": (float(wrong), 0.0),
        "median loss of volume": (float(np.median(losses)), LOST),
        "largest loss": (max(losses), LOST),
    }
    return verdict(f"{len(files)} meshes in f32 and f64", figures)
