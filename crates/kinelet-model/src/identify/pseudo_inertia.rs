//! The pseudo-inertia `J = ∫ [1 x]ᵀ [1 x] dm`, a 4×4 matrix that is linear in a body's ten
//! parameters. A body can exist if and only if `J` is positive semidefinite.

use kinelet_math::nalgebra::{Matrix4, Vector4};

pub(super) type PseudoInertia = Matrix4<f64>;

/// From the parameters of `Inertia::parameters`.
pub(super) fn of(parameters: &[f64]) -> PseudoInertia {
    let [m, x, y, z, xx, yy, zz, xy, xz, yz] = std::array::from_fn(|k| parameters[k]);
    let half = 0.5 * (xx + yy + zz);
    [[m, x, y, z], [x, half - xx, -xy, -xz], [y, -xy, half - yy, -yz], [z, -xz, -yz, half - zz]]
        .into()
}

/// The inverse of [`of`].
pub(super) fn parameters(j: &PseudoInertia) -> [f64; 10] {
    let [[m, x, y, z], [_, xx, xy, xz], [_, _, yy, yz], [.., zz]] = j.data.0;
    [m, x, y, z, yy + zz, xx + zz, xx + yy, -xy, -xz, -yz]
}

/// A `mass` at the origin, with a second moment of `moment` along each axis.
pub(super) fn ball(mass: f64, moment: f64) -> PseudoInertia {
    Matrix4::from_diagonal(&Vector4::new(mass, moment, moment, moment))
}

/// The lower triangular `L` of `J = L Lᵀ`; `None` unless `J` is positive definite.
pub(super) fn factor(j: &PseudoInertia) -> Option<Matrix4<f64>> {
    j.cholesky().map(|factor| factor.unpack())
}

/// `J⁻¹`; `None` unless `J` is positive definite.
pub(super) fn inverse(j: &PseudoInertia) -> Option<Matrix4<f64>> {
    j.cholesky().map(|factor| factor.inverse())
}

/// `j` plus the least of `padding`, by doublings from `share`, that makes it positive definite.
pub(super) fn padded(j: &PseudoInertia, padding: &PseudoInertia, share: f64) -> PseudoInertia {
    let shares =
        std::iter::successors(Some(share), |it| Some(2.0 * it).filter(|it| it.is_finite()));
    shares.map(|share| j + padding * share).find(|it| factor(it).is_some()).unwrap_or(*padding)
}
