//! The derivatives of inverse dynamics, and the centroidal momentum matrix, run once on symbols.
//!
//! The derivatives are in Singh, Russell and Wensing's form, whose equations are in `kinelet-robot`.

use super::equations::Equations;
use super::expression::{Expression, ONE, ZERO, constant};
use super::skeleton::path;
use super::spatial::{Inertia, Spatial, Vector};
use std::array::from_fn;

/// One of a joint's axes, in its body's frame.
#[derive(Clone, Copy)]
struct Axis<'g> {
    /// In `v`.
    index: usize,
    /// `S`, `Ψ̇`, `Ψ̈` and `Υ̇`.
    direction: Spatial<'g>,
    drift: Spatial<'g>,
    swing: Spatial<'g>,
    coriolis: Spatial<'g>,
}

/// The sums over all that a joint carries: `I`, `İ`, `h` and `f`.
#[derive(Clone, Copy)]
struct Subtree<'g> {
    inertia: Inertia<'g>,
    rate: Inertia<'g>,
    momentum: Spatial<'g>,
    force: Spatial<'g>,
}

impl<'g> Equations<'_, 'g> {
    /// `∂τ/∂q`, `∂τ/∂v` and `∂τ/∂a`; each row by row.
    pub(super) fn inverse_dynamics_derivatives(&self) -> Vec<Expression<'g>> {
        let n = self.model.velocities();
        let (axes, mut subtrees) = self.outward();
        let mut matrices = vec![ZERO; 3 * n * n];
        let mut add = |row: usize, column: usize, terms: [Expression<'g>; 3]| {
            for (matrix, term) in terms.into_iter().enumerate() {
                let entry = &mut matrices[(matrix * n + row) * n + column];
                *entry = *entry + term;
            }
        };
        for (i, coordinate) in self.model.coordinates().iter().enumerate() {
            add(i, i, [ZERO, ZERO, constant(coordinate.rotor_inertia())]);
        }
        for (body, link) in self.links.iter().enumerate().rev() {
            self.heading("The rows and columns of the joint of", link);
            let Subtree { inertia, rate, momentum, force } = subtrees[body];
            for axis in &axes[body] {
                let s = axis.direction;
                let (changing, carried) = (rate.times(s), cross_force(s, momentum));
                let mut forces = [
                    inertia.times(s),
                    changing + negated(carried),
                    rate.times(axis.drift)
                        + cross_force(axis.drift, momentum)
                        + inertia.times(axis.swing)
                        + cross_force(s, force),
                    changing + carried + inertia.times(axis.coriolis),
                ];
                for above in path(self.model, body).into_iter().rev() {
                    let [inertial, coupling, by_position, by_velocity] = forces;
                    for other in &axes[above] {
                        let along = |force| power(force, other.direction);
                        let row = [
                            power(coupling, other.drift) + power(inertial, other.swing),
                            along(coupling) + power(inertial, other.coriolis),
                            along(inertial),
                        ];
                        add(axis.index, other.index, row);
                        if above != body {
                            let column = [by_position, by_velocity, inertial].map(along);
                            add(other.index, axis.index, column);
                        }
                    }
                    forces = forces.map(|force| self.placements[above].force_up(force));
                }
            }
            if let Some(parent) = link.body.parent() {
                let (at, sum) = (&self.placements[body], &mut subtrees[parent]);
                sum.inertia = sum.inertia + at.inertia_up(&inertia);
                sum.rate = sum.rate + at.inertia_up(&rate);
                sum.momentum = sum.momentum + at.force_up(momentum);
                sum.force = sum.force + at.force_up(force);
            }
        }
        matrices
    }

    /// Each body's axes, and its own part of each sum.
    fn outward(&self) -> (Vec<Vec<Axis<'g>>>, Vec<Subtree<'g>>) {
        let world = [Spatial::ZERO, Spatial { linear: self.lift(), angular: Vector::ZERO }];
        let (mut motions, mut axes, mut subtrees) = (Vec::new(), Vec::new(), Vec::new());
        for (i, (link, at)) in self.links.iter().zip(&self.placements).enumerate() {
            self.heading("The motion of, and the force on,", link);
            let above = link.body.parent().map_or(world, |parent| motions[parent]);
            let [parent_v, parent_a] = above.map(|motion| at.motion_down(motion));
            let [rate, change] = ["v", "a"].map(|name| link.joint_motion(self.input(name)));
            let v = (parent_v + rate).named(&format!("velocity{i}"), &format!("omega{i}"));
            let a = parent_a + change + cross_motion(parent_v, rate);
            let a = a.named(&format!("acceleration{i}"), &format!("alpha{i}"));
            motions.push([v, a]);
            axes.push(Vec::from_iter(self.directions(i).map(|(index, direction)| {
                let drift = cross_motion(parent_v, direction);
                let swing = cross_motion(parent_a, direction) + cross_motion(parent_v, drift);
                Axis {
                    index,
                    direction,
                    drift,
                    swing,
                    coriolis: drift + cross_motion(v, direction),
                }
            })));
            let (inertia, momentum) = (link.inertia, link.inertia.times(v));
            let (rate, force) =
                (inertia_rate(&inertia, v, momentum), inertia.times(a) + cross_force(v, momentum));
            subtrees.push(Subtree { inertia, rate, momentum, force });
        }
        (axes, subtrees)
    }

    /// The index in `v`, and `S`, of each of a body's axes.
    fn directions(&self, body: usize) -> impl Iterator<Item = (usize, Spatial<'g>)> {
        let link = &self.links[body];
        let unit = move |own| link.joint_motion(|index| if index == own { ONE } else { ZERO });
        link.freedoms().map(move |(index, _)| (index, unit(index)))
    }

    /// For a unit of each entry of `v`, the momentum about the centre of mass, in the world's axes.
    /// Then that centre, and the mass.
    pub(super) fn centroidal_momentum_matrix(&self) -> Vec<Expression<'g>> {
        // Not the regrouped inertias, which leave out what cannot move.
        let own = self.links.iter().map(|link| Inertia::of(link.body.inertia().parameters()));
        let (mut composites, mut whole) = (Vec::from_iter(own), Inertia::of([0.0; 10]));
        let mut columns = vec![Spatial::ZERO; self.model.velocities()];
        for (body, link) in self.links.iter().enumerate().rev() {
            self.heading("The momentum of all that is carried by", link);
            let composite = composites[body].named(body);
            for (index, direction) in self.directions(body) {
                let to_world = path(self.model, body).into_iter().rev();
                let up = |force, above: usize| self.placements[above].force_up(force);
                columns[index] = columns[index] + to_world.fold(composite.times(direction), up);
            }
            let sum = link.body.parent().map_or(&mut whole, |parent| &mut composites[parent]);
            *sum = *sum + self.placements[body].inertia_up(&composite);
        }
        self.graph.heading("The same about the centre of mass.".to_owned());
        let per_mass = if whole.mass.factor > 0.0 { whole.mass.reciprocal() } else { ZERO };
        let center = (whole.moment * per_mass).named("center");
        let moved = |h: Spatial<'g>| Spatial { angular: h.angular - center.cross(h.linear), ..h };
        let columns = columns.into_iter().flat_map(|column| moved(column).to_array());
        columns.chain(center.0).chain([whole.mass]).collect()
    }
}

/// `İ = v ×* I − I v×`, for a body with the momentum `h`.
fn inertia_rate<'g>(inertia: &Inertia<'g>, v: Spatial<'g>, h: Spatial<'g>) -> Inertia<'g> {
    // The rotational part is N + Nᵀ + 2 (v·c) 1, where N = ω× J − v cᵀ.
    let c = inertia.moment;
    let n: [_; 3] = from_fn(|j| v.angular.cross(inertia.rotational[j]) - v.linear * c.0[j]);
    let entry = |i: usize, j: usize| match i == j {
        true => constant(2.0) * (n[i].0[i] + v.linear.dot(c)),
        false => n[i].0[j] + n[j].0[i],
    };
    Inertia {
        mass: ZERO,
        moment: h.linear,
        rotational: from_fn(|i| Vector(from_fn(|j| entry(i, j)))),
    }
}

fn cross_motion<'g>(v: Spatial<'g>, m: Spatial<'g>) -> Spatial<'g> {
    let linear = v.angular.cross(m.linear) + v.linear.cross(m.angular);
    Spatial { linear, angular: v.angular.cross(m.angular) }
}

fn cross_force<'g>(v: Spatial<'g>, f: Spatial<'g>) -> Spatial<'g> {
    let angular = v.angular.cross(f.angular) + v.linear.cross(f.linear);
    Spatial { linear: v.angular.cross(f.linear), angular }
}

fn power<'g>(force: Spatial<'g>, motion: Spatial<'g>) -> Expression<'g> {
    force.linear.dot(motion.linear) + force.angular.dot(motion.angular)
}

fn negated(force: Spatial<'_>) -> Spatial<'_> {
    Spatial { linear: -force.linear, angular: -force.angular }
}
