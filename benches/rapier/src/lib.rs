//! The scenes of `benches/scenes` in Rapier, each built from its [`Plan`].
#![no_std]

extern crate alloc;

mod joints;
mod plan;
mod setting;

pub use plan::Plan;
pub use setting::Setting;

use alloc::vec::Vec;
use plan::{Placement, Shape};
use rapier3d::prelude::*;

/// The step, s.
pub const STEP: f32 = 1e-3;

/// A point in the frame of a body.
pub type Anchor = (RigidBodyHandle, Vector);

pub struct Scene {
    pub world: PhysicsWorld,
    /// In the order of the plan, so the first is the ground.
    pub bodies: Vec<RigidBodyHandle>,
    /// The pairs of points that joints hold together.
    pub anchors: Vec<[Anchor; 2]>,
    pub hand: Option<Hand>,
    substeps: usize,
}

/// The coupler of `probe`.
#[derive(Default)]
pub struct Hand {
    steps: u32,
    /// All that it has applied, N·s.
    pub impulse: [f64; 3],
}

impl Scene {
    pub fn new(plan: &Plan, setting: Setting) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = plan.gravity.into();
        let hand = (plan.name == "probe").then(Hand::default);
        let parameters = &mut world.integration_parameters;
        parameters.length_unit = if hand.is_some() { 0.02 } else { 0.1 };
        parameters.max_ccd_substeps = 0;
        setting.apply(parameters);

        let bodies = plan.bodies.iter().map(|body| world.insert_body(rigid_body(body))).collect();
        let mut scene =
            Self { world, bodies, anchors: Vec::new(), hand, substeps: setting.substeps };
        plan.colliders.iter().for_each(|collider| scene.add_collider(collider));
        for &body in &scene.bodies {
            let PhysicsWorld { bodies, colliders, .. } = &mut scene.world;
            bodies[body].recompute_mass_properties_from_colliders(colliders);
        }
        scene.add_joints(plan, setting.multibody);
        scene
    }

    #[inline(never)]
    pub fn step(&mut self) {
        for _ in 0..self.substeps {
            if let Some(hand) = &mut self.hand {
                hand.pull(
                    &mut self.world.bodies[self.bodies[1]],
                    self.world.integration_parameters.dt,
                );
            }
            self.world.step();
        }
    }

    /// Whether Rapier has disabled a body for not being finite, or one is a kilometre away.
    pub fn has_diverged(&self) -> bool {
        let is_sound = |body: &RigidBody| body.is_enabled() && body.translation().length() < 1e3;
        !self.world.bodies.iter().all(|(_, body)| is_sound(body))
    }

    fn add_collider(&mut self, collider: &plan::Collider) {
        let body = self.bodies[collider.body];
        let mut place = self.world.bodies[body].position().inverse() * pose(collider.pose);
        let shape = match &collider.shape {
            Shape::Plane => SharedShape::halfspace(Vector::Z),
            Shape::Sphere(radius) => SharedShape::ball(*radius),
            Shape::Box([x, y, z]) => SharedShape::cuboid(x / 2.0, y / 2.0, z / 2.0),
            Shape::Cylinder([radius, length]) => {
                place.rotation *= Rotation::from_rotation_arc(Vector::Y, Vector::Z);
                SharedShape::cylinder(length / 2.0, *radius)
            }
            Shape::Hull(vertices) => {
                let vertices = Vec::from_iter(vertices.iter().map(|&vertex| vertex.into()));
                SharedShape::convex_hull(&vertices).expect("a solid")
            }
        };
        let groups = match collider.is_link {
            true => InteractionGroups::all()
                .with_memberships(Group::GROUP_2)
                .with_filter(Group::GROUP_1),
            false => InteractionGroups::all().with_memberships(Group::GROUP_1),
        };
        let built = ColliderBuilder::new(shape).position(place).density(0.0);
        let built = built.friction(collider.friction).collision_groups(groups);
        self.world.insert_collider(built, Some(body));
    }
}

impl Hand {
    fn pull(&mut self, ball: &mut RigidBody, seconds: f32) {
        let velocity = Vector::X * 0.02;
        let position = Vector::Z * 0.008 + velocity * (self.steps as f32 * seconds);
        self.steps += 1;
        let force = 1000.0 * (position - ball.translation()) - 10.0 * (ball.linvel() - velocity);
        // Only the host judges accuracy, and the chip would be charged for this.
        if cfg!(not(target_os = "none")) {
            (0..3).for_each(|axis| self.impulse[axis] += f64::from(force[axis] * seconds));
        }
        // The small-angle form, since an arctangent would be charged to Rapier.
        let angle = 2.0 * ball.rotation().xyz();
        ball.reset_forces(false);
        ball.add_force(force, false);
        ball.reset_torques(false);
        ball.add_torque(-0.1 * angle - 0.001 * ball.angvel(), false);
    }
}

fn rigid_body(body: &plan::Body) -> RigidBodyBuilder {
    let Some((mass, center, moments)) = body.inertia else { return RigidBodyBuilder::fixed() };
    let moments = Matrix::from_cols_array(&moments);
    let mass = MassProperties::with_inertia_matrix(center.into(), mass, moments);
    RigidBodyBuilder::dynamic()
        .pose(pose(body.pose))
        .linvel(Vector::from_slice(&body.velocity[..3]))
        .angvel(Vector::from_slice(&body.velocity[3..]))
        .additional_mass_properties(mass)
        .gyroscopic_forces_enabled(true)
        .can_sleep(false)
}

fn pose((position, rotation): Placement) -> Pose {
    Pose::from_parts(position.into(), Rotation::from_array(rotation))
}
