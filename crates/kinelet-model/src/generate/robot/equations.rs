//! The recursive algorithms, run once on symbols.

use super::expression::{Expression, Graph, ONE, ZERO, constant};
use super::skeleton::{Link, path};
use super::spatial::{Matrix, Placement, Spatial, Vector, times};
use kinelet_robot::{Freedom, Model};
use std::array::from_fn;
use std::cmp::Ordering;

type Values<'g> = Vec<Expression<'g>>;

/// A robot at the posture that the generated function calls `at`.
pub(super) struct Equations<'a, 'g> {
    pub(super) graph: &'g Graph,
    pub(super) model: &'a Model<'a, f64>,
    pub(super) links: &'a [Link<'g>],
    pub(super) placements: Vec<Placement<'g>>,
}

impl<'a, 'g> Equations<'a, 'g> {
    pub(super) fn new(graph: &'g Graph, model: &'a Model<'a, f64>, links: &'a [Link<'g>]) -> Self {
        let mut hinges = 0..;
        let placements = links.iter().map(|link| {
            let turn = || {
                let hinge = hinges.next().unwrap_or(0);
                ["sin", "cos"].map(|function| graph.input(format!("{function}[{hinge}]")))
            };
            link.placement(|i| graph.input(format!("q[{i}]")), turn)
        });
        Self { graph, model, links, placements: placements.collect() }
    }

    pub(super) fn input(&self, name: &'static str) -> impl Fn(usize) -> Expression<'g> {
        move |i| self.graph.input(format!("{name}[{i}]"))
    }

    /// The acceleration of the world that stands in for gravity.
    pub(super) fn lift(&self) -> Vector<'g> {
        -Vector(from_fn(self.input("gravity")))
    }

    pub(super) fn heading(&self, what: &str, link: &Link<'g>) {
        self.graph.heading(format!("{what} {}.", link.title));
    }

    /// Each rotor's inertia times its entry of `rates`.
    fn rotors(&self, rates: &'static str) -> Values<'g> {
        let coordinates = self.model.coordinates().iter().enumerate();
        coordinates.map(|(i, c)| constant(c.rotor_inertia()) * self.input(rates)(i)).collect()
    }

    /// Newton and Euler's laws, with the true acceleration of each body's origin.
    pub(super) fn inverse_dynamics(&self) -> Values<'g> {
        let world = (Vector::ZERO, Vector::ZERO, self.lift(), [Vector::ZERO; 3]);
        let (mut motions, mut forces) = (Vec::new(), Vec::new());
        for (i, (link, at)) in self.links.iter().zip(&self.placements).enumerate() {
            self.heading("The motion of, and the force on,", link);
            let (omega, alpha, origin, field) = link.body.parent().map_or(world, |i| motions[i]);
            let [rate, change] = ["v", "a"].map(|name| link.joint_motion(self.input(name)));
            let carried = at.turn_down(omega);
            let omega = (carried + rate.angular).named(&format!("omega{i}"));
            let alpha = at.turn_down(alpha) + change.angular + carried.cross(rate.angular);
            let alpha = alpha.named(&format!("alpha{i}"));
            let origin = at.turn_down(origin + times(&field, at.translation))
                + change.linear
                + (carried + omega).cross(rate.linear);
            let origin = origin.named(&format!("acceleration{i}"));
            let field = acceleration_field(omega, alpha);
            motions.push((omega, alpha, origin, field));

            let inertia = &link.inertia;
            let force = Spatial {
                linear: origin * inertia.mass + times(&field, inertia.moment),
                angular: euler(&inertia.rotational, omega, alpha, &field)
                    + inertia.moment.cross(origin),
            };
            forces.push(force.named(&format!("force{i}"), &format!("torque{i}")));
        }
        let mut tau = self.rotors("a");
        for (i, (link, at)) in self.links.iter().zip(&self.placements).enumerate().rev() {
            self.heading("The load on the joint of", link);
            add(&mut tau, link.project(forces[i]));
            if let Some(parent) = link.body.parent() {
                forces[parent] = forces[parent] + at.force_up(forces[i]);
            }
        }
        tau
    }

    /// Gravity acts on the mass and the first moment of all that a joint carries.
    pub(super) fn gravity_torques(&self) -> Values<'g> {
        let mut lifts = Vec::new();
        for (i, (link, at)) in self.links.iter().zip(&self.placements).enumerate() {
            self.heading("Minus gravity, in the axes of", link);
            let above = link.body.parent().map_or(self.lift(), |parent| lifts[parent]);
            lifts.push(at.turn_down(above).named(&format!("lift{i}")));
        }
        let mut carried =
            Vec::from_iter(self.links.iter().map(|l| (l.inertia.mass, l.inertia.moment)));
        let mut tau = vec![ZERO; self.model.velocities()];
        for (i, (link, at)) in self.links.iter().zip(&self.placements).enumerate().rev() {
            self.heading("The weight on the joint of", link);
            let (mass, moment) = (carried[i].0, carried[i].1.named(&format!("moment{i}")));
            let support = Spatial { linear: lifts[i] * mass, angular: moment.cross(lifts[i]) };
            add(&mut tau, link.project(support));
            if let Some(parent) = link.body.parent() {
                let moment = at.turn_up(moment) + at.translation * mass;
                carried[parent] = (carried[parent].0 + mass, carried[parent].1 + moment);
            }
        }
        tau
    }

    /// The composite rigid body algorithm; row by row.
    pub(super) fn mass_matrix(&self) -> Values<'g> {
        let n = self.model.velocities();
        let mut lower = vec![ZERO; n * n];
        for (i, coordinate) in self.model.coordinates().iter().enumerate() {
            lower[i * n + i] = constant(coordinate.rotor_inertia());
        }
        let mut composites = Vec::from_iter(self.links.iter().map(|link| link.inertia));
        for (i, link) in self.links.iter().enumerate().rev() {
            self.heading("The inertia carried by", link);
            let composite = composites[i].named(i);
            for (column, _) in link.freedoms() {
                let unit = link.joint_motion(|index| if index == column { ONE } else { ZERO });
                let mut force = composite.times(unit);
                for above in path(self.model, i).into_iter().rev() {
                    for (row, entry) in self.links[above].project(force) {
                        let copies = match (above == i, row.cmp(&column)) {
                            (true, Ordering::Less) => 0.0,
                            // A mimic joint on its leader's path: both triangles land here.
                            (false, Ordering::Equal) => 2.0,
                            _ => 1.0,
                        };
                        let slot = &mut lower[row.max(column) * n + row.min(column)];
                        *slot = *slot + constant(copies) * entry;
                    }
                    force = self.placements[above].force_up(force);
                }
            }
            if let Some(parent) = link.body.parent() {
                composites[parent] = composites[parent] + self.placements[i].inertia_up(&composite);
            }
        }
        let entry = |i: usize, j: usize| lower[i * n + j].named(&format!("m{i}_{j}"));
        (0..n * n).map(|k| entry((k / n).max(k % n), (k / n).min(k % n))).collect()
    }

    /// With `h` the momentum of all that a joint carries, `p = Sᵀ h`, and it drifts by
    /// `−Sᵀ (v ×* h)` less the gravity torque. Gives `p`, then the drift.
    pub(super) fn generalized_momentum(&self) -> Values<'g> {
        let mut drift = Vec::from_iter(self.gravity_torques().into_iter().map(|tau| -tau));
        let mut velocities = Vec::new();
        for (i, (link, at)) in self.links.iter().zip(&self.placements).enumerate() {
            self.heading("The velocity of", link);
            let above = link.body.parent().map_or(Spatial::ZERO, |parent| velocities[parent]);
            let velocity = at.motion_down(above) + link.joint_motion(self.input("v"));
            velocities.push(velocity.named(&format!("velocity{i}"), &format!("omega{i}")));
        }
        let (mut momentum, mut below) = (self.rotors("v"), vec![Spatial::ZERO; self.links.len()]);
        for (i, (link, at)) in self.links.iter().zip(&self.placements).enumerate().rev() {
            self.heading("The momentum carried by", link);
            let (v, h) = (velocities[i], link.inertia.times(velocities[i]) + below[i]);
            let h = h.named(&format!("linear{i}"), &format!("angular{i}"));
            add(&mut momentum, link.project(h));
            let angular = h.angular.cross(v.angular) + h.linear.cross(v.linear);
            add(&mut drift, link.project(Spatial { linear: h.linear.cross(v.angular), angular }));
            if let Some(parent) = link.body.parent() {
                below[parent] = below[parent] + at.force_up(h);
            }
        }
        [momentum, drift].concat()
    }

    /// `M = Lᵀ D L`, eliminating from the leaves so that separate branches stay separate. Gives
    /// `M⁻¹ force`, then `D`.
    pub(super) fn solve(&self) -> Values<'g> {
        let n = self.model.velocities();
        let mut matrix = vec![vec![ZERO; n]; n];
        for body in 0..self.links.len() {
            let path = path(self.model, body);
            for i in self.links[body].body.velocities() {
                for j in path.iter().flat_map(|&above| self.links[above].body.velocities()) {
                    let (i, j) = (i.max(j), i.min(j));
                    matrix[i][j] = self.graph.input(format!("m[{i}][{j}]"));
                }
            }
        }
        let mut x = Vec::from_iter((0..n).map(self.input("force")));
        for k in (0..n).rev() {
            self.graph.heading(format!("Eliminate coordinate {k}."));
            let inverse = matrix[k][k].named(&format!("pivot{k}")).reciprocal();
            for i in (0..k).rev() {
                let ratio = (matrix[k][i] * inverse).named(&format!("l{k}_{i}"));
                for j in 0..=i {
                    matrix[i][j] = matrix[i][j] - ratio * matrix[k][j];
                }
                (x[i], matrix[k][i]) = (x[i] - ratio * x[k], ratio);
            }
            x[k] = x[k] * inverse;
        }
        self.graph.heading("Substitute back.".to_owned());
        for k in 0..n {
            x[k] = (0..k).fold(x[k], |sum, i| sum - matrix[k][i] * x[i]).named(&format!("x{k}"));
        }
        x.into_iter().chain((0..n).map(|k| matrix[k][k])).collect()
    }
}

/// A body's three axes and its origin in the world, from those of its `parent`.
pub(super) fn location<'g>(graph: &'g Graph, link: &Link<'g>) -> Values<'g> {
    let turn = || ["sin", "cos"].map(|name| graph.input(name.to_owned()));
    let at = link.placement(|i| graph.input(format!("q[{i}]")), turn);
    // The parent's x, y, z and origin are the columns.
    let entry = |row: usize, column: usize| match link.body.parent() {
        Some(_) => graph.input(format!("{}[{row}]", ["x", "y", "z", "origin"][column])),
        None if row == column => ONE,
        None => ZERO,
    };
    let rows: Matrix<'g> = from_fn(|row| Vector(from_fn(|column| entry(row, column))));
    let origin = Vector(from_fn(|row| entry(row, 3))) + times(&rows, at.translation);
    let rows = rows.map(|row| at.turn_down(row));
    (0..3).flat_map(|column| rows.map(|row| row.0[column])).chain(origin.0).collect()
}

/// The angle of a body's joint, if it is a hinge.
pub(super) fn hinge_angle<'g>(graph: &'g Graph, link: &Link<'g>) -> Option<Expression<'g>> {
    let position = || graph.input(format!("q[{}]", link.body.position()));
    (link.body.freedom() == Freedom::Hinge).then(|| constant(link.body.multiplier()) * position())
}

fn add<'g>(sums: &mut [Expression<'g>], terms: impl Iterator<Item = (usize, Expression<'g>)>) {
    terms.for_each(|(index, term)| sums[index] = sums[index] + term);
}

/// `[α]× + [ω]×²`, which gives the acceleration of a point of the body relative to its origin.
fn acceleration_field<'g>(Vector(w): Vector<'g>, Vector(alpha): Vector<'g>) -> Matrix<'g> {
    let entry = |i: usize, j: usize| match (j + 3 - i) % 3 {
        0 => -(w[(i + 1) % 3] * w[(i + 1) % 3] + w[(i + 2) % 3] * w[(i + 2) % 3]),
        1 => w[i] * w[j] - alpha[3 - i - j],
        _ => w[i] * w[j] + alpha[3 - i - j],
    };
    from_fn(|i| Vector(from_fn(|j| entry(i, j))))
}

/// `I α + ω × I ω`, in terms that the acceleration field shares.
fn euler<'g>(
    inertia: &Matrix<'g>,
    Vector(w): Vector<'g>,
    Vector(alpha): Vector<'g>,
    field: &Matrix<'g>,
) -> Vector<'g> {
    let at = |i: usize, j: usize| inertia[i].0[j];
    Vector(from_fn(|i| {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        at(i, i) * alpha[i] + (at(k, k) - at(j, j)) * (w[j] * w[k]) - at(i, j) * field[k].0[i]
            + at(i, k) * field[j].0[i]
            + at(j, k) * (w[j] * w[j] - w[k] * w[k])
    }))
}
