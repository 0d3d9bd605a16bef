//! The meshes of a robot's links, whose files are opened only if they are to touch or be drawn.

use super::{HULL_TOLERANCE, Mesh, Point};
use crate::Error;
use kinelet_math::{Pose, sin_cos};
use kinelet_shape::{OwnedHull, ShapeError};
use std::path::PathBuf;
use std::sync::Arc;

/// From pole to pole of the points that stand for an ellipsoid. Each has twice as many points.
const RINGS: i32 = 24;
/// The thickness that a flat mesh collides with, as a fraction of its largest coordinate.
const SHEET: f64 = 1e-3;

/// A mesh, at a pose in its link's frame.
#[derive(Clone, Debug)]
pub(crate) struct LinkMesh {
    pub(crate) source: MeshSource,
    pub(crate) pose: Pose<f64>,
}

#[derive(Clone, Debug)]
pub(crate) enum MeshSource {
    /// With the scale of each axis.
    File(PathBuf, Point),
    Points(Arc<[Point]>),
    /// By its half axes.
    Ellipsoid(Point),
}

impl MeshSource {
    pub(crate) fn load(&self) -> Result<Mesh, Error> {
        match self {
            Self::File(file, scale) => Mesh::load(file, *scale),
            Self::Points(points) => Ok(Mesh::of_points(points.to_vec())),
            &Self::Ellipsoid([a, b, c]) => {
                let turn =
                    |step: i32| sin_cos(std::f64::consts::PI * f64::from(step) / f64::from(RINGS));
                let ring = |(radius, z): (f64, f64)| {
                    (0..2 * RINGS)
                        .map(turn)
                        .map(move |(y, x)| [a * radius * x, b * radius * y, c * z])
                };
                Ok(Mesh::of_points((0..=RINGS).map(turn).flat_map(ring).collect()))
            }
        }
    }

    /// The vertices of the simplified hull that it collides as, which builds in both precisions.
    pub(crate) fn load_hull(&self) -> Result<Mesh, Error> {
        let vertices = self.load()?.vertices;
        let hull = match simplified(&vertices) {
            Err(ShapeError::Flat) => simplified(&thickened(&vertices)),
            hull => hull,
        };
        hull.map(Mesh::of_points).map_err(|why| match self {
            Self::File(file, _) => Error::new(why).in_file(file),
            _ => Error::new(why),
        })
    }
}

fn simplified(points: &[Point]) -> Result<Vec<Point>, ShapeError> {
    let vertices = OwnedHull::simplified(points, HULL_TOLERANCE)?.as_hull().vertices().to_vec();
    OwnedHull::new(&Vec::from_iter(vertices.iter().map(|vertex| vertex.map(|x| x as f32))))?;
    Ok(vertices)
}

/// Each point as the corners of a small octahedron.
fn thickened(points: &[Point]) -> Vec<Point> {
    let half =
        points.as_flattened().iter().fold(0.0, |most: f64, x| most.max(x.abs())) * SHEET / 2.0;
    let around = |point: &Point| {
        let moved =
            |axis: usize, by: f64| [0, 1, 2].map(|i| point[i] + if i == axis { by } else { 0.0 });
        [0, 1, 2].map(|axis| [moved(axis, half), moved(axis, -half)])
    };
    points.iter().flat_map(around).flatten().collect()
}
