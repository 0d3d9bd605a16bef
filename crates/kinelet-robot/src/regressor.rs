//! Inverse dynamics as a linear function of the bodies' inertias, for identifying them.
//!
//! A body with angular velocity `ω`, angular acceleration `ω̇`, and an acceleration `α` of its origin
//! (less gravity) needs the force `m α + ω̇ × h + ω × (ω × h)` and the torque `I ω̇ + ω × I ω + h × α`.
//! A joint that gives the body the twist `(l, w)` takes `l · force + w · torque` of them, which is
//! linear in the mass `m`, the first moment `h` and the inertia `I` about the origin.

use kinelet_math::{Real, Twist, Vector3, transpose_mul};

use crate::algorithm::{Tree, Work};
use crate::spatial::cross;
use crate::{Freedom, Loads, Robot, RobotError};

impl<T: Real> Robot<'_, T> {
    /// The matrix `Y` for which `tau = Y π`, where `π` holds the ten
    /// [`parameters`](crate::Inertia::parameters) of each of [`Model::bodies`](crate::Model::bodies)
    /// in turn. `matrix` is filled row by row: one for each entry of `v`, ten columns for each body.
    ///
    /// `gravity` is in m/s², in world axes. Rotor inertias and losses are not in `Y`. The time is in
    /// proportion to the size of the matrix.
    pub fn torque_regressor(
        &mut self,
        gravity: &Vector3<T>,
        q: &[T],
        v: &[T],
        a: &[T],
        matrix: &mut [T],
    ) -> Result<(), RobotError> {
        RobotError::check_length("v", v, self.model().velocities())?;
        RobotError::check_length("a", a, self.model().velocities())?;
        let mut tree = self.tree();
        tree.place(q)?;
        tree.locate();
        tree.body_forces(&Loads::new().with_gravity(*gravity), v, a)?;
        fill(&tree, matrix, |body, joint| {
            let (spin, spin_rate) = (&body.velocity.angular, &body.acceleration.angular);
            let origin = body.acceleration.linear + cross(spin, &body.velocity.linear);
            let (l, w) = (&joint.linear, &joint.angular);
            let h = cross(l, spin_rate) + cross(spin, &cross(spin, l)) + cross(&origin, w);
            let inertia = [products(w, spin_rate), products(&cross(w, spin), spin)];
            let [xx, yy, zz, xy, xz, yz] = core::array::from_fn(|k| inertia[0][k] + inertia[1][k]);
            [l.dot(&origin), h.x, h.y, h.z, xx, yy, zz, xy, xz, yz]
        })
    }

    /// The same for the torques that hold the robot still. They depend only on the first four
    /// parameters, the mass and the mass times its centre, so each body has four columns.
    pub fn gravity_regressor(
        &mut self,
        gravity: &Vector3<T>,
        q: &[T],
        matrix: &mut [T],
    ) -> Result<(), RobotError> {
        let mut tree = self.tree();
        tree.place(q)?;
        tree.locate();
        fill(&tree, matrix, |body, joint| {
            let up = -transpose_mul(&body.location.axes, gravity);
            let h = cross(&up, &joint.angular);
            [joint.linear.dot(&up), h.x, h.y, h.z]
        })
    }
}

/// Sums into `matrix` the `N` columns of each body, for each joint that carries it. `columns` is
/// given the twist of a unit of that joint's velocity, in the body's frame.
fn fill<T: Real, const N: usize>(
    tree: &Tree<'_, T>,
    matrix: &mut [T],
    columns: impl Fn(&Work<T>, &Twist<T>) -> [T; N],
) -> Result<(), RobotError> {
    let bodies = tree.model.bodies();
    let size = tree.model.velocities().saturating_mul(bodies.len()).saturating_mul(N);
    RobotError::check_length("matrix", matrix, size)?;
    matrix.fill(T::ZERO);
    let blocks = matrix.as_chunks_mut::<N>().0;
    for (index, moved) in tree.work.iter().enumerate() {
        let (here, mut carrier) = (&moved.location, index);
        while let (Some(body), Some(work)) = (bodies.get(carrier), tree.work.get(carrier)) {
            let arm = transpose_mul(&here.axes, &(here.origin - work.location.origin));
            let [x, y, z] = work.location.axes.data.0;
            let (freedoms, slides): (&[_], _) = match body.freedom {
                Freedom::Hinge => (&[z], 0),
                Freedom::Slider => (&[z], 1),
                Freedom::Ball => (&[x, y, z], 0),
                Freedom::Floating => (&[x, y, z, x, y, z], 3),
            };
            for (k, (row, &axis)) in body.velocities().zip(freedoms).enumerate() {
                let axis = transpose_mul(&here.axes, &Vector3::from(axis)) * body.multiplier;
                let twist = match k < slides {
                    true => Twist::new(axis, Vector3::zeros()),
                    false => Twist::new(cross(&axis, &arm), axis),
                };
                if let Some(block) = blocks.get_mut(row * bodies.len() + index) {
                    block.iter_mut().zip(columns(moved, &twist)).for_each(|(sum, x)| *sum += x);
                }
            }
            carrier = body.parent;
        }
    }
    RobotError::check_finite(matrix)
}

/// What `xx, yy, zz, xy, xz, yz` are multiplied by in `aᵀ I b`.
fn products<T: Real>(a: &Vector3<T>, b: &Vector3<T>) -> [T; 6] {
    let (xy, xz, yz) = (a.x * b.y + a.y * b.x, a.x * b.z + a.z * b.x, a.y * b.z + a.z * b.y);
    [a.x * b.x, a.y * b.y, a.z * b.z, xy, xz, yz]
}
