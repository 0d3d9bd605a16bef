//! Spatial algebra that knows its own zeros: no 6×6 product is ever formed.

mod articulated;
mod inertia;
mod placement;
mod turn;

pub use articulated::Articulated;
pub use inertia::Inertia;
pub(crate) use placement::Location;
pub use placement::Placement;
pub(crate) use turn::{Turn, Turned, Z};

use kinelet_math::{Real, Twist, Vector3, Wrench};

/// `a × b`, always inlined.
pub(crate) fn cross<T: Real>(a: &Vector3<T>, b: &Vector3<T>) -> Vector3<T> {
    Vector3::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
}

/// `v × m`: the rate of change of a motion `m` that is carried along by `v`.
pub(crate) fn cross_motion<T: Real>(v: &Twist<T>, m: &Twist<T>) -> Twist<T> {
    let linear = cross(&v.angular, &m.linear) + cross(&v.linear, &m.angular);
    Twist { linear, angular: cross(&v.angular, &m.angular) }
}

/// `v ×* f`: the rate of change of a momentum `f` that is carried along by `v`.
pub(crate) fn cross_force<T: Real>(v: &Twist<T>, f: &Wrench<T>) -> Wrench<T> {
    let torque = cross(&v.angular, &f.torque) + cross(&v.linear, &f.force);
    Wrench { force: cross(&v.angular, &f.force), torque }
}
