//! The scenes of `benches/scenes` in Rapier, all but `quadruped`.
#![no_std]

extern crate alloc;

use alloc::vec::Vec;
use rapier3d::prelude::*;

/// The step, s.
pub const STEP: f32 = 1e-3;
/// Each scene's name, its steps, and what fills an empty world with it.
pub const SCENES: [(&str, u32, Build); 6] = [
    ("tumble", 10_000, Scene::tumble),
    ("probe", 2_000, Scene::probe),
    ("four-bar", 10_000, Scene::four_bar),
    ("chain", 2_000, |scene| scene.chain(0.1)),
    ("heavy-chain", 2_000, |scene| scene.chain(100.0)),
    ("stack", 10_000, Scene::stack),
];
/// Each choice of settings, under its name in the report.
pub const SETTINGS: [(&str, Tune); 3] = [
    ("Rapier", |_| {}),
    ("Rapier 1 iteration", |settings| settings.num_solver_iterations = 1),
    ("Rapier tuned", |settings| {
        settings.warmstart_joints = true;
        settings.contact_softness.natural_frequency = 300.0;
        settings.static_contact_softness.natural_frequency = 300.0;
    }),
];

pub type Build = fn(&mut Scene);
pub type Tune = fn(&mut IntegrationParameters);
/// A point in the frame of a body.
pub type Anchor = (RigidBodyHandle, Vector);

pub struct Scene {
    pub world: PhysicsWorld,
    /// The dynamic bodies, in the order of the scene file.
    pub bodies: Vec<RigidBodyHandle>,
    /// The pairs of points that joints hold together.
    pub joints: Vec<[Anchor; 2]>,
    pub hand: Option<Hand>,
}

/// The hand of `probe`.
#[derive(Default)]
pub struct Hand {
    steps: u32,
    /// What it applied in the last step, N.
    pub force: Vector,
}

impl Scene {
    pub fn new(build: Build, tune: Tune) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::NEG_Z * 9.81;
        let settings = &mut world.integration_parameters;
        (settings.dt, settings.length_unit, settings.max_ccd_substeps) = (STEP, 0.1, 0);
        tune(settings);
        let mut scene = Self { world, bodies: Vec::new(), joints: Vec::new(), hand: None };
        build(&mut scene);
        scene
    }

    #[inline(never)]
    pub fn step(&mut self) {
        if let Some(hand) = &mut self.hand {
            hand.pull(&mut self.world.bodies[self.bodies[0]]);
        }
        self.world.step();
    }

    fn tumble(&mut self) {
        self.world.gravity = Vector::ZERO;
        let spinning = awake().angvel(Vector::new(0.01, 10.0, 0.01));
        self.add_box(spinning, Vector::new(0.3, 0.2, 0.1), 1.0);
    }

    fn probe(&mut self) {
        self.world.gravity = Vector::ZERO;
        self.world.integration_parameters.length_unit = 0.02;
        self.hand = Some(Hand::default());
        self.add_floor();
        self.add_solid(Vector::Z * 0.01, ColliderBuilder::ball(0.01).mass(0.05));
    }

    fn stack(&mut self) {
        self.add_floor();
        for level in 0..5 {
            let centre = Vector::Z * 0.05 + Vector::new(0.005, 0.0, 0.1) * level as f32;
            self.add_solid(centre, ColliderBuilder::cuboid(0.05, 0.05, 0.05).mass(1.0));
        }
    }

    fn four_bar(&mut self) {
        let ground = self.world.insert_body(RigidBodyBuilder::fixed());
        let corners = [(0.1, 0.0), (0.3, 0.25), (0.4, 0.0)].map(|(x, z)| Vector::new(x, 0.0, z));
        let (mut from, mut end) = (Vector::ZERO, (ground, Vector::ZERO));
        for to in corners {
            end = self.add_link(end, [from, to], from.distance(to) * 0.02 * 0.02 * 2700.0);
            from = to;
        }
        self.joints.push([end, (ground, from)]);
        self.join(RevoluteJointBuilder::new(Vector::Y).into());
    }

    fn chain(&mut self, last_mass: f32) {
        let mut end = (self.world.insert_body(RigidBodyBuilder::fixed()), Vector::ZERO);
        for link in 1..=10 {
            let span = [link - 1, link].map(|tenths| Vector::X * (tenths as f32 / 10.0));
            end = self.add_link(end, span, if link == 10 { last_mass } else { 0.1 });
        }
        self.join(SphericalJointBuilder::new().into());
    }

    /// Hangs a bar on `previous`, and gives its far end.
    fn add_link(&mut self, previous: Anchor, [from, to]: [Vector; 2], mass: f32) -> Anchor {
        let length = from.distance(to);
        let turn = Rotation::from_rotation_arc(Vector::X, (to - from).normalize());
        let body = awake().pose(Pose::from_parts(from.midpoint(to), turn));
        let link = self.add_box(body, Vector::new(length, 0.02, 0.02), mass);
        let reach = Vector::X * (0.5 * length);
        self.joints.push([previous, (link, -reach)]);
        (link, reach)
    }

    fn join(&mut self, mut joint: GenericJoint) {
        for [a, b] in &self.joints {
            joint.set_local_anchor1(a.1).set_local_anchor2(b.1);
            self.world.insert_impulse_joint(a.0, b.0, joint);
        }
    }

    /// With no collider, so that Rapier is not charged for looking for contacts.
    fn add_box(&mut self, body: RigidBodyBuilder, size: Vector, mass: f32) -> RigidBodyHandle {
        let moments = (Vector::splat(size.length_squared()) - size * size) * (mass / 12.0);
        let properties = MassProperties::new(Vector::ZERO, mass, moments);
        let handle = self.world.insert_body(body.additional_mass_properties(properties));
        self.bodies.push(handle);
        handle
    }

    fn add_solid(&mut self, centre: Vector, shape: ColliderBuilder) {
        self.bodies.push(self.world.insert(awake().translation(centre), shape.friction(0.5)).0);
    }

    fn add_floor(&mut self) {
        let plane = ColliderBuilder::new(SharedShape::halfspace(Vector::Z));
        self.world.insert_collider(plane.friction(0.5), None);
    }
}

impl Hand {
    fn pull(&mut self, ball: &mut RigidBody) {
        let velocity = Vector::X * 0.02;
        let position = Vector::Z * 0.008 + velocity * (self.steps as f32 * STEP);
        self.steps += 1;
        self.force = 1000.0 * (position - ball.translation()) - 10.0 * (ball.linvel() - velocity);
        // The small-angle form, since an arctangent would be charged to Rapier.
        let angle = 2.0 * ball.rotation().xyz();
        ball.reset_forces(false);
        ball.add_force(self.force, false);
        ball.reset_torques(false);
        ball.add_torque(-0.1 * angle - 0.001 * ball.angvel(), false);
    }
}

fn awake() -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().gyroscopic_forces_enabled(true).can_sleep(false)
}
