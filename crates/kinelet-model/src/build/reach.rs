//! Which shapes can ever touch, and the contact points that they are likely to need. A shape that
//! can touch nothing gets no collider, so that it costs a chip no memory, time or code.

use crate::Scene;
use crate::scene::body::{self, Body};
use crate::scene::joint::Link;
use crate::scene::material::Groups;
use crate::scene::shape::{Kind, Shape};
use std::collections::{BTreeMap, BTreeSet};

/// The pairs that each body has a share in, in a dense pile of balls and of anything else.
const PAIRS_OF_A_BALL: usize = 6;
const PAIRS_OF_A_BLOCK: usize = 3;
/// The faces of a mesh that one shape may rest on.
const FACES_OF_A_MESH: usize = 4;

pub(crate) struct Reach {
    /// For each body, the convex pieces that it may meet.
    partners: Vec<usize>,
}

/// What decides whether a body meets another, joints apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    groups: Groups,
    is_free: bool,
    /// The robot that it is a link of, unless that collides with itself.
    robot: Option<usize>,
}

impl Class {
    fn of(scene: &Scene, body: &Body) -> Self {
        let robot = match body.kind {
            body::Kind::Link { robot, .. } if !scene.robots[robot].self_collision => Some(robot),
            _ => None,
        };
        Self { groups: body.groups, is_free: body.is_free(), robot }
    }

    fn meets(self, other: Self) -> bool {
        self.groups.meets(other.groups)
            && (self.is_free || other.is_free)
            && (self.robot.is_none() || self.robot != other.robot)
    }
}

impl Reach {
    pub(super) fn of(scene: &Scene) -> Self {
        let mut classes = BTreeMap::<Class, usize>::new();
        for body in &scene.bodies {
            *classes.entry(Class::of(scene, body)).or_default() += pieces(body);
        }
        let met =
            |class: Class| classes.iter().filter(|it| class.meets(*it.0)).map(|it| it.1).sum();
        let met = BTreeMap::from_iter(classes.keys().map(|&class| (class, met(class))));
        let mut partners: Vec<usize> =
            scene.bodies.iter().map(|body| met[&Class::of(scene, body)]).collect();

        let mut exempt = BTreeSet::from_iter((0..partners.len()).map(|body| [body, body]));
        for joint in &scene.joints {
            let lasts = joint.break_force.is_none() && joint.break_torque.is_none();
            if let Link::Bodies { ends: [Some(a), Some(b)], .. } = joint.link
                && lasts
                && joint.collide != Some(true)
            {
                exempt.extend([[a, b], [b, a]]);
            }
        }
        for [a, b] in exempt {
            if Class::of(scene, &scene.bodies[a]).meets(Class::of(scene, &scene.bodies[b])) {
                partners[a] -= pieces(&scene.bodies[b]);
            }
        }
        for (partners, body) in partners.iter_mut().zip(&scene.bodies) {
            *partners *= usize::from(body.shape.is_some());
        }
        Self { partners }
    }

    pub(crate) fn can_touch(&self, body: usize) -> bool {
        self.partners[body] > 0
    }

    pub(super) fn colliders(&self) -> usize {
        self.partners.iter().filter(|&&partners| partners > 0).count()
    }

    /// The size of the pool of contact points.
    pub(super) fn points(&self, scene: &Scene) -> usize {
        let free = scene.bodies.iter().zip(&self.partners).filter(|(body, _)| body.is_free());
        let each =
            free.filter_map(|(body, &partners)| Some(points(body.shape.as_ref()?, partners)));
        match each.sum() {
            0 => 0,
            likely => scene.max_contacts.map_or(likely, |given| given as usize),
        }
    }
}

fn pieces(body: &Body) -> usize {
    body.shape.as_ref().map_or(0, |shape| match &shape.kind {
        Kind::Compound(parts) => parts.len(),
        Kind::Mesh(_) if !body.is_free() => FACES_OF_A_MESH,
        _ => 1,
    })
}

fn points(shape: &Shape, partners: usize) -> usize {
    match &shape.kind {
        Kind::Sphere { .. } => partners.min(PAIRS_OF_A_BALL),
        Kind::Capsule { .. } => 2 * partners.min(PAIRS_OF_A_BALL),
        Kind::Compound(parts) => parts.iter().map(|part| points(&part.0, partners)).sum(),
        _ => 4 * partners.min(PAIRS_OF_A_BLOCK),
    }
}
