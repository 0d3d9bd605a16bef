//! Vectors, inertias and changes of frame, over expressions.

use super::expression::{Expression, ONE, ZERO, constant};
use std::array::from_fn;
use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub(super) struct Vector<'g>(pub(super) [Expression<'g>; 3]);

/// A motion or a force.
#[derive(Clone, Copy)]
pub(super) struct Spatial<'g> {
    pub(super) linear: Vector<'g>,
    pub(super) angular: Vector<'g>,
}

/// A 3×3 matrix, by rows.
pub(super) type Matrix<'g> = [Vector<'g>; 3];

/// Mass, mass times its centre, and the inertia matrix about the origin.
#[derive(Clone, Copy)]
pub(super) struct Inertia<'g> {
    pub(super) mass: Expression<'g>,
    pub(super) moment: Vector<'g>,
    pub(super) rotational: Matrix<'g>,
}

/// One factor of a rotation.
#[derive(Clone, Copy)]
pub(super) enum Turn<'g> {
    About { axis: usize, cos: Expression<'g>, sin: Expression<'g> },
    Any(Matrix<'g>),
}

/// A body's frame in its parent's: a translation, then each turn.
pub(super) struct Placement<'g> {
    pub(super) translation: Vector<'g>,
    pub(super) turns: Vec<Turn<'g>>,
}

impl<'g> Vector<'g> {
    pub(super) const ZERO: Self = Self([ZERO; 3]);

    pub(super) fn along_z(size: Expression<'g>) -> Self {
        Self([ZERO, ZERO, size])
    }

    pub(super) fn dot(self, other: Self) -> Expression<'g> {
        (0..3).fold(ZERO, |sum, i| sum + self.0[i] * other.0[i])
    }

    pub(super) fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self(from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]))
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self(from_fn(|i| self.0[i].named(&format!("{name}_{}", ["x", "y", "z"][i]))))
    }
}

pub(super) fn times<'g>(matrix: &Matrix<'g>, vector: Vector<'g>) -> Vector<'g> {
    Vector(matrix.map(|row| row.dot(vector)))
}

fn transposed<'g>(matrix: &Matrix<'g>) -> Matrix<'g> {
    from_fn(|i| Vector(matrix.map(|row| row.0[i])))
}

/// From a function of row and column, which is asked for the upper triangle.
fn symmetric<'g>(at: impl Fn(usize, usize) -> Expression<'g>) -> Matrix<'g> {
    from_fn(|i| Vector(from_fn(|j| at(i.min(j), i.max(j)))))
}

impl Add for Vector<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Sub for Vector<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Neg for Vector<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(Neg::neg))
    }
}

impl<'g> Mul<Expression<'g>> for Vector<'g> {
    type Output = Self;

    fn mul(self, factor: Expression<'g>) -> Self {
        Self(self.0.map(|x| x * factor))
    }
}

impl<'g> Spatial<'g> {
    pub(super) const ZERO: Self = Self { linear: Vector::ZERO, angular: Vector::ZERO };

    pub(super) fn from_array([a, b, c, d, e, f]: [Expression<'g>; 6]) -> Self {
        Self { linear: Vector([a, b, c]), angular: Vector([d, e, f]) }
    }

    pub(super) fn to_array(self) -> [Expression<'g>; 6] {
        let ([a, b, c], [d, e, f]) = (self.linear.0, self.angular.0);
        [a, b, c, d, e, f]
    }

    pub(super) fn named(self, linear: &str, angular: &str) -> Self {
        Self { linear: self.linear.named(linear), angular: self.angular.named(angular) }
    }
}

impl Add for Spatial<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl<'g> Inertia<'g> {
    /// From `kinelet_robot::Inertia::parameters`.
    pub(super) fn of(parameters: [f64; 10]) -> Self {
        let [mass, x, y, z, xx, yy, zz, xy, xz, yz] = parameters.map(constant);
        let rotational = [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]].map(Vector);
        Self { mass, moment: Vector([x, y, z]), rotational }
    }

    /// The momentum of a velocity.
    pub(super) fn times(&self, motion: Spatial<'g>) -> Spatial<'g> {
        Spatial {
            linear: motion.linear * self.mass + motion.angular.cross(self.moment),
            angular: times(&self.rotational, motion.angular) + self.moment.cross(motion.linear),
        }
    }

    pub(super) fn named(&self, body: usize) -> Self {
        let axes = ["x", "y", "z"];
        let name = |i: usize, j: usize| format!("inertia{body}_{}{}", axes[i], axes[j]);
        let rotational = symmetric(|i, j| self.rotational[i].0[j].named(&name(i, j)));
        Self { mass: self.mass, moment: self.moment.named(&format!("moment{body}")), rotational }
    }

    /// The parallel axis theorem, for a body moved by `p`.
    fn moved(&self, p: Vector<'g>) -> Self {
        let (before, after) = (self.moment, self.moment + p * self.mass);
        let outer = |i: usize, j: usize| after.0[i] * p.0[j] + p.0[i] * before.0[j];
        let rotational = symmetric(|i, j| match (i + 1, i + 2) {
            (a, b) if i == j => self.rotational[i].0[i] + outer(a % 3, a % 3) + outer(b % 3, b % 3),
            _ => self.rotational[i].0[j] - outer(i, j),
        });
        Self { mass: self.mass, moment: after, rotational }
    }
}

impl Add for Inertia<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let rotational = from_fn(|i| self.rotational[i] + other.rotational[i]);
        Self { mass: self.mass + other.mass, moment: self.moment + other.moment, rotational }
    }
}

impl<'g> Turn<'g> {
    /// The rotation of a quaternion of any length but zero.
    pub(super) fn of_quaternion(vector: Vector<'g>, w: Expression<'g>) -> Self {
        let scale = constant(2.0) * (vector.dot(vector) + w * w).reciprocal();
        let (v, scaled) = (vector.0, (vector * scale).0);
        let entry = |i: usize, j: usize| match (j + 3 - i) % 3 {
            0 => {
                ONE - (scaled[(i + 1) % 3] * v[(i + 1) % 3] + scaled[(i + 2) % 3] * v[(i + 2) % 3])
            }
            1 => scaled[i.min(j)] * v[i.max(j)] - scaled[3 - i - j] * w,
            _ => scaled[i.min(j)] * v[i.max(j)] + scaled[3 - i - j] * w,
        };
        Self::Any(from_fn(|i| Vector(from_fn(|j| entry(i, j)))))
    }

    fn reversed(self) -> Self {
        match self {
            Self::About { axis, cos, sin } => Self::About { axis, cos, sin: -sin },
            Self::Any(matrix) => Self::Any(transposed(&matrix)),
        }
    }

    fn vector(&self, Vector(mut v): Vector<'g>) -> Vector<'g> {
        match *self {
            Self::About { axis, cos, sin } => {
                let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
                (v[i], v[j]) = (cos * v[i] - sin * v[j], sin * v[i] + cos * v[j]);
                Vector(v)
            }
            Self::Any(matrix) => times(&matrix, Vector(v)),
        }
    }

    /// `R A Rᵀ`, for a symmetric `A`.
    fn matrix(&self, a: &Matrix<'g>) -> Matrix<'g> {
        let half = transposed(&a.map(|column| self.vector(column)));
        let mut whole = half.map(|row| self.vector(row));
        // Shorter, but it would hide from constant folding that a quarter turn only swaps entries.
        if let Self::About { axis, cos, sin } = *self
            && (cos * sin).as_constant() != Some(0.0)
        {
            let (i, j, two) = ((axis + 1) % 3, (axis + 2) % 3, constant(2.0));
            let (gap, ij, ss, cs) = (a[i].0[i] - a[j].0[j], a[i].0[j], sin * sin, cos * sin);
            let moved = ss * gap + two * cs * ij;
            (whole[i].0[i], whole[j].0[j]) = (a[i].0[i] - moved, a[j].0[j] + moved);
            whole[i.min(j)].0[i.max(j)] = cs * gap + (ONE - two * ss) * ij;
        }
        symmetric(|i, j| whole[i].0[j])
    }
}

impl<'g> Placement<'g> {
    /// From the body's axes to the parent's.
    pub(super) fn turn_up(&self, vector: Vector<'g>) -> Vector<'g> {
        self.turns.iter().rev().fold(vector, |vector, turn| turn.vector(vector))
    }

    /// From the parent's axes to the body's.
    pub(super) fn turn_down(&self, vector: Vector<'g>) -> Vector<'g> {
        self.turns.iter().fold(vector, |vector, turn| turn.reversed().vector(vector))
    }

    pub(super) fn motion_down(&self, motion: Spatial<'g>) -> Spatial<'g> {
        let linear = self.turn_down(motion.linear + motion.angular.cross(self.translation));
        Spatial { linear, angular: self.turn_down(motion.angular) }
    }

    pub(super) fn force_up(&self, force: Spatial<'g>) -> Spatial<'g> {
        let linear = self.turn_up(force.linear);
        Spatial { linear, angular: self.turn_up(force.angular) + self.translation.cross(linear) }
    }

    pub(super) fn inertia_up(&self, inertia: &Inertia<'g>) -> Inertia<'g> {
        let turns = self.turns.iter().rev();
        let rotational = turns.fold(inertia.rotational, |matrix, turn| turn.matrix(&matrix));
        let moment = self.turn_up(inertia.moment);
        Inertia { mass: inertia.mass, moment, rotational }.moved(self.translation)
    }
}
