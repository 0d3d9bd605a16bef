//! A model's constants, arranged so that as many as possible are zero or one.

use super::expression::{Expression, ZERO, constant};
use super::spatial::{Inertia, Placement, Spatial, Turn, Vector};
use crate::Precision;
use kinelet_robot::{Body, Freedom, Model};

/// A body of the model.
pub(super) struct Link<'g> {
    pub(super) body: Body<f64>,
    /// For comments.
    pub(super) title: String,
    /// Regrouped: it gives the robot's dynamics, but is not this body's alone.
    pub(super) inertia: Inertia<'g>,
    translation: [f64; 3],
    /// The cosine and sine of the turns about z, x and z.
    turns: [[f64; 2]; 3],
}

pub(super) fn links<'g>(model: &Model<'_, f64>, precision: Precision) -> Vec<Link<'g>> {
    // A right angle written as 1.57079632679 leaves terms of 5e-12, which `f32` cannot see.
    let noise = match precision {
        Precision::F32 => f64::from(f32::EPSILON) / 4.0,
        Precision::F64 => f64::EPSILON * 4.0,
    };
    let mut links = Vec::from_iter(model.bodies().iter().enumerate().map(|(index, body)| {
        let frame = model.frames().iter().find(|frame| frame.body() == Some(index));
        let title = match frame {
            Some(frame) => format!("body {index}, \"{}\"", frame.name().escape_default()),
            None => format!("body {index}"),
        };
        Link::new(body, title, noise)
    }));

    // What is symmetric about a hinge's axis, and has no inertia about it, does not notice the hinge
    // turn. So it can ride on the parent, which leaves most bodies with no mass term at all.
    for index in (0..links.len()).rev() {
        let link = &mut links[index];
        if link.body.freedom() == Freedom::Hinge {
            let own = &link.inertia;
            let [mass, z, yy] =
                [own.mass, own.moment.0[2], own.rotational[1].0[1]].map(|x| x.factor);
            let part = [mass, 0.0, 0.0, z, yy, yy, 0.0, 0.0, 0.0, 0.0];
            link.inertia = link.inertia + Inertia::of(part.map(|x| -x));
            let carried = link.at_rest().inertia_up(&Inertia::of(part));
            if let Some(parent) = link.body.parent() {
                links[parent].inertia = links[parent].inertia + carried;
            }
        }
    }
    links
}

/// Zeroes what is within `noise` of it, relative to the largest value.
fn clean(values: &mut [f64], noise: f64) {
    let floor = noise * values.iter().fold(0.0, |size, x| x.abs().max(size));
    values.iter_mut().filter(|x| x.abs() <= floor).for_each(|x| *x = 0.0);
}

impl<'g> Link<'g> {
    fn new(body: &Body<f64>, title: String, noise: f64) -> Self {
        let square = |[cos, sin]: [f64; 2]| match (cos.abs() <= noise, sin.abs() <= noise) {
            (true, _) => [0.0, sin.signum()],
            (_, true) => [cos.signum(), 0.0],
            _ => [cos, sin],
        };
        let at = body.placement();
        let (mut swing, tilt, mut spin) =
            (at.swing().unwrap_or([1.0, 0.0]), square(at.tilt()), at.spin());
        if tilt[1] == 0.0 {
            // The swing and the spin are about one line.
            let (cos, sin) = (swing[0], swing[1] * tilt[0]);
            spin = [cos * spin[0] - sin * spin[1], sin * spin[0] + cos * spin[1]];
            swing = [1.0, 0.0];
        }
        let (mut translation, mut parameters) = (at.translation(), body.inertia().parameters());
        clean(&mut translation, noise);
        clean(&mut parameters[1..4], noise);
        clean(&mut parameters[4..], noise);
        let (inertia, turns) = (Inertia::of(parameters), [square(swing), tilt, square(spin)]);
        Self { body: *body, title, inertia, translation, turns }
    }

    fn at_rest(&self) -> Placement<'g> {
        let turn = |(axis, [cos, sin]): (_, [f64; 2])| Turn::About {
            axis,
            cos: constant(cos),
            sin: constant(sin),
        };
        let turns = [2, 0, 2].into_iter().zip(self.turns).map(turn).collect();
        Placement { translation: Vector(self.translation.map(constant)), turns }
    }

    /// Its frame in its parent's. `q` reads a position, and `turn` its hinge's sine and cosine.
    pub(super) fn placement(
        &self,
        q: impl Fn(usize) -> Expression<'g>,
        turn: impl FnOnce() -> [Expression<'g>; 2],
    ) -> Placement<'g> {
        let (mut placement, first) = (self.at_rest(), self.body.position());
        let three = |start: usize| Vector([start, start + 1, start + 2].map(&q));
        match self.body.freedom() {
            Freedom::Hinge => {
                let ([s, c], [cos, sin]) = (turn(), self.turns[2].map(constant));
                placement.turns[2] =
                    Turn::About { axis: 2, cos: cos * c - sin * s, sin: sin * c + cos * s };
            }
            Freedom::Slider => {
                let slide = Vector::along_z(constant(self.body.multiplier()) * q(first));
                placement.translation = placement.translation + placement.turn_up(slide);
            }
            _ => {
                placement.translation = placement.translation + placement.turn_up(three(first));
                placement.turns.push(Turn::of_quaternion(three(first + 3), q(first + 6)));
            }
        }
        placement
    }

    /// For each of its freedoms, the index in `v` and the component of a 6-vector that it moves.
    pub(super) fn freedoms(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let first = match self.body.freedom() {
            Freedom::Hinge => 5,
            Freedom::Slider => 2,
            _ => 0,
        };
        self.body.velocities().zip(first..)
    }

    /// `S rates`: its motion relative to its parent, in its own frame.
    pub(super) fn joint_motion(&self, rate: impl Fn(usize) -> Expression<'g>) -> Spatial<'g> {
        let mut six = [ZERO; 6];
        for (index, component) in self.freedoms() {
            six[component] = constant(self.body.multiplier()) * rate(index);
        }
        Spatial::from_array(six)
    }

    /// `Sᵀ force`, with each entry's index in `v`.
    pub(super) fn project(
        &self,
        force: Spatial<'g>,
    ) -> impl Iterator<Item = (usize, Expression<'g>)> {
        let (six, multiplier) = (force.to_array(), constant(self.body.multiplier()));
        self.freedoms().map(move |(index, component)| (index, multiplier * six[component]))
    }
}

/// The bodies from the world down to this one.
pub(super) fn path(model: &Model<'_, f64>, body: usize) -> Vec<usize> {
    let mut path =
        Vec::from_iter(std::iter::successors(Some(body), |&i| model.bodies()[i].parent()));
    path.reverse();
    path
}
