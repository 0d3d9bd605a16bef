//! What a picture of a scene needs, and its world does not keep.

use super::appearance::Appearances;
use super::{Listing, Shapes, Stop};
use crate::scene::joint::Link;
use crate::{Error, Simulation, Storage};
use kinelet_math::{Pose, Real};
use kinelet_shape::Shape;
use kinelet_world::{BodyHandle, JointHandle};
use std::collections::HashSet;

/// Something that a scene fixes to its bodies, for drawing. Points are in m, in their body's frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Fixture<'s> {
    /// A body's shape, whether or not it can touch anything, unless it is a link's own and the link
    /// has visual meshes.
    #[non_exhaustive]
    Shape {
        /// The body, in whose frame the shape is.
        body: BodyHandle,
        /// The shape.
        shape: Shape<'s, f64>,
    },
    /// A visual mesh of a robot's link, or else a collision mesh that the scene does not use.
    #[non_exhaustive]
    LinkMesh {
        /// The robot's index in [`Simulation::robots`].
        robot: usize,
        /// The index of the link's frame.
        link: usize,
        /// In that frame.
        pose: Pose<f64>,
        /// The vertices.
        vertices: &'s [[f64; 3]],
        /// Their indices.
        triangles: &'s [[u32; 3]],
    },
    /// A collision shape that the scene does not use, of a link that has no visual mesh.
    #[non_exhaustive]
    LinkShape {
        /// The robot's index in [`Simulation::robots`].
        robot: usize,
        /// The index of the link's frame.
        link: usize,
        /// In that frame.
        pose: Pose<f64>,
        /// The shape.
        shape: Shape<'s, f64>,
    },
    /// The axis of a joint that has one.
    #[non_exhaustive]
    Axis {
        /// The joint.
        joint: JointHandle,
        /// In world axes, at the starting pose.
        direction: [f64; 3],
    },
    /// A spring.
    #[non_exhaustive]
    Spring {
        /// Its bodies, and the point on each.
        ends: [(BodyHandle, [f64; 3]); 2],
    },
    /// Where a coupler holds its body.
    #[non_exhaustive]
    Grip {
        /// Its index in [`Simulation::couplers`].
        coupler: usize,
        /// The body.
        body: BodyHandle,
        /// The point; `None` for the centre of mass.
        at: Option<[f64; 3]>,
    },
    /// A constant force.
    #[non_exhaustive]
    Force {
        /// The body that it acts on.
        body: BodyHandle,
        /// Where it acts; `None` for the centre of mass.
        at: Option<[f64; 3]>,
        /// N, in world axes.
        force: [f64; 3],
    },
}

impl<'s, T: Real> Simulation<'s, T> {
    /// What the scene fixes to its bodies. Hulls and meshes are built in `storage`.
    pub fn fixtures(&self, storage: &'s Storage) -> Result<Vec<Fixture<'s>>, Error> {
        let (scene, mut fixtures) = (self.scene, Vec::new());
        let mut shapes = Shapes::new(scene, &storage.0);
        let (mut appearances, mut hidden) = (Appearances::new(&storage.0), HashSet::new());
        for (robot, given) in scene.robots.iter().enumerate() {
            for (link, own) in given.urdf.links().iter().enumerate() {
                let body = given.shaped_links.get(&link).copied();
                let drawn = appearances.of_link((robot, link), own, body.is_some());
                hidden.extend(body.filter(|_| !drawn.is_empty()));
                fixtures.extend(drawn);
            }
        }
        for (index, (given, &body)) in scene.bodies.iter().zip(&self.bodies).enumerate() {
            let Some(shape) = given.shape.as_ref().filter(|_| !hidden.contains(&index)) else {
                continue;
            };
            match shapes.make(shape, &mut Listing::default()) {
                Ok(shape) => fixtures.push(Fixture::Shape { body, shape: shape.value }),
                Err(Stop::Mistake(error)) => return Err(error),
                Err(Stop::Full(..)) => unreachable!("a shape takes nothing from a pool"),
            }
        }
        for (given, &joint) in scene.joints.iter().zip(&self.joints) {
            if let Link::Bodies { axes: [direction, _], .. } = given.link
                && direction != [0.0; 3]
            {
                fixtures.push(Fixture::Axis { joint, direction });
            }
        }
        fixtures.extend(scene.springs.iter().map(|spring| {
            let body = |k: usize| spring.ends[k].map_or(BodyHandle::WORLD, |at| self.bodies[at]);
            Fixture::Spring { ends: [0, 1].map(|k| (body(k), spring.points[k])) }
        }));
        fixtures.extend(scene.forces.iter().map(|given| Fixture::Force {
            body: self.bodies[given.body],
            at: given.at,
            force: given.force,
        }));
        fixtures.extend(scene.couplers.iter().enumerate().map(|(coupler, given)| Fixture::Grip {
            coupler,
            body: self.bodies[given.body],
            at: given.at,
        }));
        Ok(fixtures)
    }
}
