//! The inertia of a body with others hanging from it on free joints.

use kinelet_math::{Matrix6, Real, Symmetric, Vector3, Wrench};

use super::turn::{Turn, Turned};
use super::{Inertia, cross};

/// The symmetric 6×6 matrix for which `force = M v + Hᵀ ω` and `torque = H v + I ω`.
#[derive(Clone, Copy, Debug)]
pub struct Articulated<T: Real> {
    /// `M`.
    linear: Symmetric<T>,
    /// The columns of `H`.
    coupling: [Vector3<T>; 3],
    /// `I`.
    angular: Symmetric<T>,
}

impl<T: Real> Articulated<T> {
    /// No inertia.
    pub const ZERO: Self = Self {
        linear: Symmetric::ZERO,
        coupling: [Vector3::new(T::ZERO, T::ZERO, T::ZERO); 3],
        angular: Symmetric::ZERO,
    };

    /// That of a rigid body, in the same frame.
    #[inline]
    pub fn rigid(inertia: &Inertia<T>) -> Self {
        let (h, o) = (inertia.moment, T::ZERO);
        Self {
            linear: Symmetric { diagonal: [inertia.mass; 3], off: [o; 3] },
            coupling: [[o, h.z, -h.y].into(), [-h.z, o, h.x].into(), [h.y, -h.x, o].into()],
            angular: inertia.rotational,
        }
    }

    /// That of a point at the origin, whose `mass` differs with the direction.
    pub(crate) const fn point_mass(mass: Symmetric<T>) -> Self {
        Self { linear: mass, ..Self::ZERO }
    }

    /// `M`.
    pub(crate) const fn linear(&self) -> &Symmetric<T> {
        &self.linear
    }

    /// The forces for unit accelerations about x, y and z.
    pub(crate) fn turning_columns(&self) -> [Wrench<T>; 3] {
        let ([x, y, z], [a, b, c]) = (&self.coupling, self.angular.rows());
        [
            Wrench::new([x.x, y.x, z.x], a),
            Wrench::new([x.y, y.y, z.y], b),
            Wrench::new([x.z, y.z, z.z], c),
        ]
    }

    /// Adds a symmetric 6×6 matrix, linear part first, that is given about the point at `offset`.
    pub fn add_matrix(&mut self, matrix: &Matrix6<T>, offset: &Vector3<T>) {
        let m = &matrix.data.0;
        let other = Self {
            linear: Symmetric::from_fn(|i, j| m[i][j]),
            coupling: [0, 1, 2].map(|j| Vector3::new(m[j][3], m[j][4], m[j][5])),
            angular: Symmetric::from_fn(|i, j| m[i + 3][j + 3]),
        };
        self.add_moved(&other, offset);
    }

    /// The force for a unit acceleration about `direction` if it `turns`, or else along it.
    pub(crate) fn column(&self, direction: &Vector3<T>, turns: bool) -> Wrench<T> {
        let ([x, y, z], d) = (&self.coupling, direction);
        if turns {
            Wrench::new([x.dot(d), y.dot(d), z.dot(d)], self.angular.times(d))
        } else {
            Wrench::new(self.linear.times(d), x * d.x + y * d.y + z * d.z)
        }
    }

    /// The sum of the three moments of inertia.
    pub(crate) fn angular_trace(&self) -> T {
        self.angular_size() + self.angular.diagonal[2]
    }

    /// The force for a unit acceleration about z.
    pub(crate) fn about_z(&self) -> Wrench<T> {
        let [x, y, z] = &self.coupling;
        Wrench::new([x.z, y.z, z.z], self.angular.rows()[2])
    }

    /// The force for a unit acceleration along z.
    pub(crate) fn along_z(&self) -> Wrench<T> {
        Wrench::new(self.linear.rows()[2], self.coupling[2])
    }

    /// The moments of inertia about x and y together: what rounding in that about z is relative to.
    pub(crate) fn angular_size(&self) -> T {
        self.angular.diagonal[0] + self.angular.diagonal[1]
    }

    /// The masses along x and y together: what rounding in that along z is relative to.
    pub(crate) fn linear_size(&self) -> T {
        self.linear.diagonal[0] + self.linear.diagonal[1]
    }

    /// `self − a bᵀ`, for parallel `a` and `b`.
    pub(crate) fn minus_outer(&self, a: &Wrench<T>, b: &Wrench<T>) -> Self {
        let ([x, y, z], n, f) = (self.coupling, a.torque, b.force);
        Self {
            linear: self.linear.minus_outer(&a.force, &f),
            coupling: [x - n * f.x, y - n * f.y, z - n * f.z],
            angular: self.angular.minus_outer(&n, &b.torque),
        }
    }

    /// Adds `other`, moved by `p`: with `P = p×`, `H' = H + P M` and `I' = I + P Hᵀ + (P H'ᵀ)ᵀ`.
    #[inline(always)]
    pub(crate) fn add_moved(&mut self, other: &Self, p: &Vector3<T>) {
        let (m, h) = (other.linear.rows(), other.coupling);
        let column = |j: usize| h[j] + cross(p, &m[j].into());
        let moved = [column(0), column(1), column(2)];
        let crossed_rows = |[x, y, z]: [Vector3<T>; 3]| -> [[T; 3]; 3] {
            let row = |a, b, c| cross(p, &Vector3::new(a, b, c)).data.0[0];
            [row(x.x, y.x, z.x), row(x.y, y.y, z.y), row(x.z, y.z, z.z)]
        };
        let (before, after) = (crossed_rows(h), crossed_rows(moved));
        let gained = Symmetric::from_fn(|i, j| before[j][i] + after[i][j]);
        self.linear = self.linear + other.linear;
        self.angular = self.angular + (other.angular + gained);
        for j in 0..3 {
            self.coupling[j] += moved[j];
        }
    }

    /// The same for a [`point_mass`](Self::point_mass), for which `H` and `I` are zero.
    pub(crate) fn add_point_mass(&mut self, mass: &Symmetric<T>, p: &Vector3<T>) {
        let m = mass.rows();
        let [x, y, z] = [cross(p, &m[0].into()), cross(p, &m[1].into()), cross(p, &m[2].into())];
        let row = |a, b, c| cross(p, &Vector3::new(a, b, c)).data.0[0];
        let gained = [row(x.x, y.x, z.x), row(x.y, y.y, z.y), row(x.z, y.z, z.z)];
        self.linear = self.linear + *mass;
        self.angular = self.angular + Symmetric::from_fn(|i, j| gained[i][j]);
        let [a, b, c] = &mut self.coupling;
        (*a, *b, *c) = (*a + x, *b + y, *c + z);
    }

    pub(crate) fn matrix(&self) -> Matrix6<T> {
        let (m, i) = (self.linear.rows(), self.angular.rows());
        let mut columns = [[T::ZERO; 6]; 6];
        for column in 0..3 {
            for row in 0..3 {
                let coupling = self.coupling[column].data.0[0][row];
                columns[column][row] = m[column][row];
                columns[column][row + 3] = coupling;
                columns[row + 3][column] = coupling;
                columns[column + 3][row + 3] = i[column][row];
            }
        }
        columns.into()
    }
}

impl<T: Real> Turned<T> for Articulated<T> {
    #[inline(always)]
    fn turned<const AXIS: usize>(self, turn: Turn<T>) -> Self {
        let (i, j) = ((AXIS + 1) % 3, (AXIS + 2) % 3);
        let [x, y, z] = self.coupling;
        let mut h = [x.turned::<AXIS>(turn), y.turned::<AXIS>(turn), z.turned::<AXIS>(turn)];
        (h[i], h[j]) = (h[i] * turn.cos - h[j] * turn.sin, h[i] * turn.sin + h[j] * turn.cos);
        Self {
            linear: self.linear.turned::<AXIS>(turn),
            coupling: h,
            angular: self.angular.turned::<AXIS>(turn),
        }
    }
}
