//! A model that owns its data, and lends it in either precision.
//!
//! It is always built in `f64` and then rounded, as generated code is, so a model loaded on the
//! host has the same bits as the one in flash.

use kinelet_math::{Pose, Real, rotation};
use kinelet_robot::{Body, Coordinate, Frame, Inertia, Joint, Model, Placement};
use kinelet_state::{Arena, Word};

#[derive(Clone, Debug)]
pub(super) struct Parts {
    bodies: Vec<Body<f64>>,
    coordinates: Vec<Coordinate<f64>>,
    joints: Vec<(String, Joint<'static, f64>)>,
    frames: Vec<(String, Frame<'static, f64>)>,
    ground: Inertia<f64>,
}

impl Parts {
    pub(super) fn of(model: &Model<'_, f64>) -> Self {
        Self {
            bodies: model.bodies().to_vec(),
            coordinates: model.coordinates().to_vec(),
            joints: model.joints().iter().map(|j| (j.name().to_owned(), joint("", j))).collect(),
            frames: model.frames().iter().map(|f| (f.name().to_owned(), frame("", f))).collect(),
            ground: *model.ground(),
        }
    }

    /// Gives a coordinate more damping, dry friction and rotor inertia.
    pub(super) fn add_to_coordinate(&mut self, index: usize, [damping, friction, rotor]: [f64; 3]) {
        let c = self.coordinates[index];
        let limits = [c.lower(), c.upper(), c.max_speed(), c.max_force()];
        let drive = [c.damping() + damping, c.friction() + friction, c.rotor_inertia() + rotor];
        self.coordinates[index] = Coordinate::from_parts(c.kind(), c.position(), limits, drive)
            .with_spring(c.stiffness(), c.rest_position());
    }

    pub(super) fn words<T: Real>(&self) -> usize {
        Arena::words::<Body<T>>(self.bodies.len())
            + Arena::words::<Coordinate<T>>(self.coordinates.len())
            + Arena::words::<Joint<'_, T>>(self.joints.len())
            + Arena::words::<Frame<'_, T>>(self.frames.len())
            + Arena::words::<Inertia<T>>(1)
    }

    /// `memory` has at least [`words`](Self::words).
    pub(super) fn lend<'a, T: Real>(&'a self, memory: &'a mut [Word]) -> Model<'a, T> {
        let arena = &mut Arena::new(memory);
        Model::from_parts(
            fill(arena, self.bodies.iter().map(body)),
            fill(arena, self.coordinates.iter().map(coordinate)),
            fill(arena, self.joints.iter().map(|(name, j)| joint(name, j))),
            fill(arena, self.frames.iter().map(|(name, f)| frame(name, f))),
            &fill(arena, [inertia(&self.ground)].into_iter())[0],
        )
        .expect("these are the parts of a model")
    }
}

fn fill<'a, U: Copy>(arena: &mut Arena<'a>, items: impl ExactSizeIterator<Item = U>) -> &'a [U] {
    let (count, mut items) = (items.len(), items.peekable());
    let Some(&first) = items.peek() else { return &[] };
    let slots = arena.take(count, first).expect("the memory was sized for it");
    slots.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
    slots
}

fn body<T: Real>(body: &Body<f64>) -> Body<T> {
    let (at, turn) = (body.placement(), |turn: [f64; 2]| turn.map(T::of));
    let translation = at.translation().map(T::of);
    let placement =
        Placement::from_parts(translation, at.swing().map(turn), turn(at.tilt()), turn(at.spin()));
    let (position, velocity) = (body.position(), body.velocities().start);
    let (multiplier, inertia) = (T::of(body.multiplier()), inertia(body.inertia()));
    Body::from_parts(
        body.parent(),
        body.freedom(),
        position,
        velocity,
        multiplier,
        placement,
        inertia,
    )
}

fn inertia<T: Real>(inertia: &Inertia<f64>) -> Inertia<T> {
    Inertia::from_parameters(inertia.parameters().map(T::of))
}

fn coordinate<T: Real>(c: &Coordinate<f64>) -> Coordinate<T> {
    let limits = [c.lower(), c.upper(), c.max_speed(), c.max_force()].map(T::of);
    let drive = [c.damping(), c.friction(), c.rotor_inertia()].map(T::of);
    Coordinate::from_parts(c.kind(), c.position(), limits, drive)
        .with_spring(T::of(c.stiffness()), T::of(c.rest_position()))
}

fn joint<'a, T: Real>(name: &'a str, joint: &Joint<'_, f64>) -> Joint<'a, T> {
    let mimic = joint.mimic().map(|(multiplier, offset)| (T::of(multiplier), T::of(offset)));
    Joint::from_parts(name, joint.kind(), joint.positions().start, joint.velocities().start, mimic)
}

fn frame<'a, T: Real>(name: &'a str, frame: &Frame<'_, f64>) -> Frame<'a, T> {
    let ([position], [coordinates]) =
        (frame.pose().position.data.0, frame.pose().rotation.coords.data.0);
    let [x, y, z, w] = coordinates.map(T::of);
    let pose = Pose::new(position.map(T::of), rotation::from_wxyz_unchecked(w, x, y, z));
    Frame::from_parts(name, frame.body(), pose)
}
