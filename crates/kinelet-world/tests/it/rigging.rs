//! Robot models, and a world that holds one.

pub(super) use kinelet_robot::{Inertia, LinkDef, LinkJointDef, Model};

use super::props::STAGE;
use super::rig::*;

pub(super) type Link = LinkDef<'static, T>;

pub(super) fn model(links: &[Link]) -> Model<'static, T> {
    let memory = vec![Word::UNINIT; Model::words_for(links)].leak();
    Model::build(links.to_vec().leak(), memory).unwrap()
}

/// A mass with three equal moments about `center`.
pub(super) fn blob(mass: T, center: V, moment: T) -> Inertia<T> {
    Inertia::new(mass, center, [moment, moment, moment, 0.0, 0.0, 0.0])
}

/// A hinge about y, which gravity turns forwards.
pub(super) fn pitch(name: &'static str) -> LinkJointDef<'static, T> {
    LinkJointDef::continuous(name, [0.0, 1.0, 0.0])
}

/// The torque of gravity on a level [`pendulum`], and its inertia about its joint.
pub(super) const LEVEL_TORQUE: T = 2.0 * G * 0.25;
pub(super) const SWING_INERTIA: T = 0.01 + 2.0 * 0.25 * 0.25;

/// An "arm" of 2 kg along x, with its "tip" 0.5 m out.
pub(super) fn pendulum(joint: LinkJointDef<'static, T>) -> Model<'static, T> {
    model(&[
        Link::new("arm", joint).inertia(blob(2.0, v(0.25, 0.0, 0.0), 0.01)),
        Link::new("tip", LinkJointDef::fixed("end").at([0.5, 0.0, 0.0])).parent("arm"),
    ])
}

pub(super) struct Cell {
    pub(super) rig: Rig,
    pub(super) handle: RobotHandle,
}

impl Cell {
    pub(super) fn new(model: Model<'static, T>) -> Self {
        Self::turned(model, Rotation::identity())
    }

    /// With the mount and gravity both turned by `frame`.
    pub(super) fn turned(model: Model<'static, T>, frame: Rotation) -> Self {
        let mut cell = Self::mounted(model, Pose::new(O, frame));
        cell.set_gravity(frame * v(0.0, 0.0, -G)).unwrap();
        cell
    }

    pub(super) fn mounted(model: Model<'static, T>, mount: Pose<T>) -> Self {
        let mut rig = Rig::with(STAGE.robot(&model));
        let handle = rig.add_robot(&RobotDef::new(model).mount(mount)).unwrap();
        Self { rig, handle }
    }

    pub(super) fn r(&self) -> RobotRef<'_, 'static, T> {
        self.rig.robot(self.handle).unwrap()
    }

    pub(super) fn r_mut(&mut self) -> RobotMut<'_, 'static, T> {
        self.rig.robot_mut(self.handle).unwrap()
    }

    pub(super) fn q(&self, index: usize) -> T {
        self.r().position(index).unwrap()
    }

    pub(super) fn rate(&self, index: usize) -> T {
        self.r().velocity(index).unwrap()
    }

    pub(super) fn link(&mut self, name: &str) -> BodyHandle {
        let frame = self.r().model().find_frame(name).unwrap();
        self.rig.add_link(self.handle, frame).unwrap()
    }
}

impl std::ops::Deref for Cell {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl std::ops::DerefMut for Cell {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.rig
    }
}
