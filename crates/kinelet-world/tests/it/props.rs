//! Floors, solids and materials for the tests of contact.

pub(super) use kinelet_solver::{Friction, Restitution};

use super::rig::*;
use kinelet_shape::{MeshNode, TriangleMesh};

pub(super) type Solid = Shape<'static, T>;

pub(super) const STAGE: Capacity = ROOMY.colliders(12).contact_events(8).pairs(3);

pub(super) fn rough(coefficient: T) -> Material<T> {
    Material::new().friction(Friction::new(coefficient).unwrap())
}

pub(super) fn bouncy(coefficient: T) -> Material<T> {
    rough(0.0).restitution(Restitution::new(coefficient).unwrap())
}

pub(super) fn cube(side: T) -> Solid {
    Shape::cuboid([side; 3])
}

/// A square of `cells` by `cells` pairs of triangles in z = 0, `side` across, about the origin.
pub(super) fn tiles(side: T, cells: u32) -> Solid {
    let place = |i: u32| side * (i as T / cells as T - 0.5);
    let corners = (0..(cells + 1).pow(2)).map(|i| (i % (cells + 1), i / (cells + 1)));
    let vertices = Vec::from_iter(corners.map(|(x, y)| [place(x), place(y), 0.0])).leak();
    let triangles = Vec::from_iter((0..cells * cells).flat_map(|cell| {
        let a = cell + cell / cells;
        [[a, a + 1, a + cells + 2], [a, a + cells + 2, a + cells + 1]]
    }));
    let neighbors = vec![[0; 3]; triangles.len()].leak();
    let nodes = vec![MeshNode::from_parts([0.0; 3], [0.0; 3], 0); 2 * triangles.len()].leak();
    let mesh = TriangleMesh::build(vertices, triangles.leak(), neighbors, nodes).unwrap();
    Shape::mesh(Box::leak(Box::new(mesh)))
}

/// A world in which a whole experiment is turned by `frame`. Methods take and give vectors in the
/// experiment's own axes.
pub(super) struct Stage {
    pub(super) rig: Rig,
    pub(super) frame: Rotation,
    pub(super) material: Material<T>,
}

impl Stage {
    pub(super) fn empty(frame: Rotation, gravity: V, material: Material<T>) -> Self {
        let mut rig = Rig::with(STAGE);
        rig.set_gravity(frame * gravity).unwrap();
        Self { rig, frame, material }
    }

    /// A floor at z = 0 that falls by `angle` towards x.
    pub(super) fn slope(frame: Rotation, angle: T, material: Material<T>) -> Self {
        let mut stage = Self::empty(frame, v(angle.sin(), 0.0, -angle.cos()) * G, material);
        stage.scenery(Shape::plane(), Pose::IDENTITY);
        stage
    }

    pub(super) fn floor(material: Material<T>) -> Self {
        Self::slope(Rotation::identity(), 0.0, material)
    }

    pub(super) fn scenery(&mut self, shape: Solid, pose: Pose<T>) -> ColliderHandle {
        let collider = ColliderDef::new(GROUND, shape).pose(Pose::new(O, self.frame) * pose);
        self.rig.add_collider(&collider.material(self.material)).unwrap()
    }

    pub(super) fn clothe(&mut self, body: BodyHandle, shape: Solid) -> ColliderHandle {
        self.rig.add_collider(&ColliderDef::new(body, shape).material(self.material)).unwrap()
    }

    pub(super) fn place(&mut self, shape: Solid, mass: T, pose: Pose<T>) -> BodyHandle {
        let body = BodyDef::dynamic(MassProperties::from_mass(&shape, mass).unwrap());
        let body = self.rig.add(body.pose(Pose::new(O, self.frame) * pose));
        self.clothe(body, shape);
        body
    }

    pub(super) fn put(&mut self, shape: Solid, mass: T, position: V) -> BodyHandle {
        self.place(shape, mass, Pose::at(position))
    }

    pub(super) fn launch(&mut self, body: BodyHandle, linear: V, angular: V) {
        let velocity = Twist::new(self.frame * linear, self.frame * angular);
        self.rig.b_mut(body).set_velocity(velocity).unwrap();
    }

    pub(super) fn position(&self, body: BodyHandle) -> V {
        self.frame.inverse() * self.b(body).center_of_mass()
    }

    pub(super) fn velocity(&self, body: BodyHandle) -> V {
        self.frame.inverse() * self.b(body).velocity().linear
    }

    pub(super) fn spin(&self, body: BodyHandle) -> V {
        self.frame.inverse() * self.b(body).velocity().angular
    }

    pub(super) fn force(&self, body: BodyHandle) -> V {
        self.frame.inverse() * self.contact_force(body).unwrap()
    }

    pub(super) fn collider_of(&self, body: BodyHandle) -> ColliderHandle {
        self.colliders().find(|(_, collider)| collider.body() == body).unwrap().0
    }
}

impl std::ops::Deref for Stage {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl std::ops::DerefMut for Stage {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.rig
    }
}
