//! Steadying light links that their joints pull too hard for the substep to follow.
//!
//! A force `F` on a lever `r` turns a body back into line with a stiffness of up to `k = |F| |r|`.
//! The solver's rows leave that stiffness out, so once `h² k` nears the body's moment of inertia the
//! corrections stop converging, and the link flutters until a joint tears. Stepping it implicitly
//! amounts to an angular damping of `h k`. That damping acts here against the body's mean spin of the
//! last few substeps, so it stops the flutter and hardly slows a smooth motion. Like a
//! flywheel it can give energy back, but no more than it has taken.

use kinelet_math::{Real, max, min, norm};

use super::JointKind;
use crate::World;
use crate::body::zero;
use crate::pool::hidden;

/// The square of the least error, as a share of a joint's size, that counts as a strain.
const STRAINED_SQUARED: f64 = 1e-11;
/// The damping just after a strain, as a multiple of `h k`. The rest is a margin for a rising force.
const FULL: f64 = 2.0;
/// What each substep keeps of that multiple, so that a link that needs no damping is rid of it.
const FADE: f64 = 0.998;
/// The most that `h² k` counts for, as a share of the world's mass times the square of the body's size.
/// No load gives more; the forces within a loop near a singular pose would, and the damping would lock it.
const HEAVIEST: f64 = 0.01;
/// How far the mean spin moves towards the latest one in each substep.
const FOLLOW: f64 = 0.25;

/// What a world remembers of corrections that did not converge.
#[derive(Clone, Copy)]
pub(crate) struct Strain<T> {
    /// The damping as a multiple of `h k`; zero while all is well.
    pub(crate) level: T,
    /// The energy, J, that the damping has taken, less what it has given back.
    pub(crate) taken: T,
    /// Whether the bodies have their mean spins.
    pub(crate) has_means: bool,
    /// Whether this substep's impulses are in doubt, and must be kept from adding energy. It is
    /// never false while there is a `level`.
    pub(crate) doubtful: bool,
}

impl<T: Real> Strain<T> {
    pub(crate) const NONE: Self =
        Self { level: T::ZERO, taken: T::ZERO, has_means: false, doubtful: false };

    /// Takes in the square of the worst error that the corrections gave up on.
    #[inline(always)]
    pub(crate) fn note(&mut self, worst: T) {
        if worst > T::of(STRAINED_SQUARED) {
            (self.level, self.doubtful) = (T::of(FULL), true);
        }
    }
}

impl<T: Real> World<'_, T> {
    /// Damps each body whose joints' last forces are too stiff for it.
    #[cold]
    #[inline(never)]
    pub(super) fn steady_links(&mut self, h: T) {
        let Strain { level, taken, has_means, .. } = self.strain;
        // In debt, the means fall behind, and so take energy until it is paid.
        let kept = if taken < T::ZERO { T::of(1.0 - FOLLOW) } else { T::ONE };
        let mut mass = T::ZERO;
        for body in self.bodies.others_mut().filter(|body| body.is_dynamic()) {
            mass += body.inertia.given.mass();
            let spin = body.now.velocity.angular;
            let lag = if has_means { body.mean_spin() - spin } else { zero() };
            body.set_mean_spin((spin + lag * T::of(1.0 - FOLLOW)) * kept);
        }
        let mut damped = false;
        for (_, joint) in self.joints.iter().filter(|(_, joint)| joint.kind != JointKind::Gear) {
            let Some(bodies) = self.bodies.pair(joint.bodies) else { continue };
            let levers = joint.rows(bodies, true).levers;
            let [force, torque] = joint.now.forces.map(|load| norm(&load.into()));
            for (&index, lever) in joint.bodies.iter().zip(&levers).take(hidden(2)) {
                let Some(body) = self.bodies.at_mut(index).filter(|body| body.is_dynamic()) else {
                    continue;
                };
                let most = mass * body.inertia.size * body.inertia.size * T::of(HEAVIEST) / (h * h);
                let damping =
                    body.damping_against(level * min(force * norm(lever) + torque, most), h);
                if damping > T::ZERO {
                    body.drag[1] += damping;
                    body.load.torque += body.mean_spin() * damping;
                    (body.loaded, damped) = (true, true);
                }
            }
        }
        self.report.steadied += u32::from(damped);
        // The substep after a strain closes what gaps it left, and so is in doubt too.
        self.strain = match damped || level == T::of(FULL) {
            true => Strain { level: level * T::of(FADE), taken, has_means: true, doubtful: true },
            false => Strain::NONE,
        };
    }

    /// Books this substep's damping, and returns the energy that it gave and had not taken, J.
    #[inline(always)]
    pub(super) fn book_steadying(&mut self, h: T) -> T {
        let mut taken = T::ZERO;
        for body in self.bodies.others_mut().filter(|body| body.joints > 0 && body.is_dynamic()) {
            // For one substep, the damping is a flywheel that starts at the mean spin.
            let (spin, mean) = (&body.next.velocity.angular, &body.mean_spin());
            taken += T::HALF * h * body.drag[1] * (spin.dot(spin) - mean.dot(mean));
        }
        if !self.strain.has_means {
            return T::ZERO;
        }
        self.strain.taken += taken;
        max(-max(taken, self.strain.taken), T::ZERO)
    }
}
