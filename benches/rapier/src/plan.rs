//! A scene as `bench-kinelet --plan` describes it. Poses, anchors and axes are in the world, at the start.

use alloc::string::String;
use alloc::vec::Vec;
use serde::Deserialize;

/// A position, and a quaternion's x, y, z and w.
pub type Placement = ([f32; 3], [f32; 4]);

#[derive(Deserialize)]
pub struct Plan {
    /// The benchmark's, from the name of the file.
    #[serde(skip)]
    pub name: String,
    pub steps: u32,
    pub gravity: [f32; 3],
    /// The first is the ground.
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub colliders: Vec<Collider>,
}

#[derive(Deserialize)]
pub struct Body {
    pub pose: Placement,
    /// Of the centre of mass, and then angular.
    #[serde(default)]
    pub velocity: [f32; 6],
    /// The mass, its centre, and the inertia about that, in the body's frame. The ground has none.
    pub inertia: Option<(f32, [f32; 3], [f32; 9])>,
}

#[derive(Deserialize)]
pub struct Joint {
    pub kind: Kind,
    pub bodies: [usize; 2],
    pub anchor: [f32; 3],
    pub axis: [f32; 3],
    #[serde(default)]
    pub drive: Drive,
    /// Another joint, and this one's travel for a unit of that one's.
    pub mimics: Option<(usize, f32)>,
}

#[derive(Deserialize, PartialEq)]
pub enum Kind {
    Hinge,
    Slider,
    Ball,
}

#[derive(Default, Deserialize)]
pub struct Drive {
    pub limits: Option<[f32; 2]>,
    pub damping: f32,
    pub friction: f32,
    pub rotor_inertia: f32,
    /// A position motor's target, stiffness, damping and most force.
    pub motor: Option<[f32; 4]>,
}

#[derive(Deserialize)]
pub struct Collider {
    pub body: usize,
    pub pose: Placement,
    pub shape: Shape,
    pub friction: f32,
    /// Robots' links do not meet each other.
    pub is_link: bool,
}

#[derive(Deserialize)]
pub enum Shape {
    Plane,
    Sphere(f32),
    Box([f32; 3]),
    /// The radius, and the length along z.
    Cylinder([f32; 2]),
    Hull(Vec<[f32; 3]>),
}

impl Plan {
    pub fn parse(path: &str, json: &[u8]) -> Result<Self, serde_json::Error> {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".json");
        Ok(Self { name: name.into(), ..serde_json::from_slice(json)? })
    }

    /// Whether a joint has what only Rapier's multibody joints can express.
    pub fn needs_multibody(&self) -> bool {
        self.joints.iter().any(|Joint { drive, mimics, .. }| {
            mimics.is_some() || drive.damping + drive.friction + drive.rotor_inertia > 0.0
        })
    }
}
