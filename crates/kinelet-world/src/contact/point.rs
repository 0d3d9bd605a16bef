//! One contact point as the solver sees it, and the law of Coulomb friction.

use kinelet_math::{Real, Vector3, abs, norm};

use super::Material;
use super::record::Record;
use crate::body::zero;
use crate::pool::NONE;
use crate::solve::{Arm, Block, Impulse, Law, RECOVERY, Rows, Stored, Triple};

/// A slip slower than this share of the speed that the normal force gives in one substep is the
/// solver's own error, and does not end static friction.
pub(super) const CREEP: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Point<T: Real> {
    /// Its force on the second body.
    pub(super) sliding: Triple<T>,
    /// The rows of that force: on two plain bodies, or else stored.
    pub(super) arms: [Arm<T>; 2],
    pub(super) stored: Stored,
    /// The normal row's softness.
    pub(super) softness: T,
    /// The further rate that undoes an overlap. It moves poses and leaves no velocity.
    push: T,
    /// The bias before any push.
    pub(super) kept_bias: Vector3<T>,
    /// The coefficient of friction at this substep's slip speed.
    pub(super) friction: T,
    /// Whether its material resists turning, so that its `Turning` is in use.
    pub(super) turns: bool,
    pub(super) normal: Vector3<T>,
    /// The speed at which the surfaces were closing before the substep.
    pub(super) approach: T,
    /// What a bounce adds to the bias along the normal, if there is to be one.
    pub(super) bounce: Option<T>,
    pub(super) slip: Vector3<T>,
    pub(super) colliders: [u32; 2],
    pub(super) bodies: [u32; 2],
    pub(super) feature: u32,
    pub(super) position: Vector3<T>,
    pub(super) levers: [Vector3<T>; 2],
    pub(super) separation: T,
    /// The overlap or slip that is too small to start a push for.
    pub(super) slop: T,
    /// The separation within which it is found at any speed.
    pub(super) skin: T,
    pub(super) material: Material<T>,
    /// This point's record from the last substep, and the first record of its pair.
    pub(super) record: u32,
    pub(super) first_record: u32,
    /// Whether its pair of colliders turned out to be touching.
    pub(super) touching: bool,
}

impl<T: Real> Point<T> {
    pub(super) const BLANK: Self = Self {
        sliding: Triple::BLANK,
        softness: T::ZERO,
        push: T::ZERO,
        kept_bias: zero(),
        arms: [Arm::BLANK; 2],
        stored: Stored::EMPTY,
        friction: T::ZERO,
        turns: false,
        normal: zero(),
        approach: T::ZERO,
        bounce: None,
        slip: zero(),
        colliders: [0; 2],
        bodies: [0; 2],
        feature: 0,
        position: zero(),
        levers: [zero(); 2],
        separation: T::ZERO,
        slop: T::ZERO,
        skin: T::ZERO,
        material: Material::new(),
        record: NONE,
        first_record: NONE,
        touching: false,
    };

    /// Completes the rows' laws, given its last record and the velocity of the second surface over the
    /// first. Returns whether an overlap or a slip is large enough to call for a push.
    #[inline(always)]
    pub(super) fn set_laws(
        &mut self,
        old: Option<&Record<T>>,
        velocity: &Vector3<T>,
        push_out: T,
        h: T,
    ) -> bool {
        let pressed = old.map_or(T::ZERO, |old| self.normal.dot(&old.force));
        let law =
            self.normal_law(pressed > T::ZERO && old.is_some_and(|old| old.steady), push_out, h);
        let opening = self.normal.dot(velocity);
        (self.approach, self.bounce) = (-opening, None);
        if self.material.compliance.is_some() {
            self.sliding.soften(law.softness);
        } else if self.material.restitution.can_bounce() {
            let restitution = self.material.restitution.at_velocity(-opening);
            self.bounce = (restitution > T::ZERO).then(|| restitution * opening - law.bias);
        }
        (self.softness, self.push) = (law.softness, law.push);
        self.sliding.bias += self.normal * law.bias;

        let mut slip_speed = T::ZERO;
        let held = old.filter(|old| old.stuck).or_else(|| {
            slip_speed = norm(&(velocity - self.normal * opening));
            let creep = T::of(CREEP) * pressed * h * self.sliding.inverse_masses[0];
            old.filter(|_| slip_speed < creep)
        });
        self.slip = held.map_or(zero(), |old| old.slip);
        self.friction =
            self.material.friction.at_velocity(if held.is_some() { T::ZERO } else { slip_speed });
        law.push != T::ZERO && abs(self.separation) > self.slop
            || self.slip.dot(&self.slip) > self.slop * self.slop
    }

    /// The rate that undoes its overlap and its slip. One point calls for a push, but all take part
    /// in it, or a face would be asked to bend.
    #[inline(always)]
    pub(super) fn push_rate(&self, h: T) -> Vector3<T> {
        let back = self.slip * (-T::of(RECOVERY) / h);
        back + self.normal * (self.push - self.normal.dot(&back))
    }

    /// Applies its last forces for `seconds`, as a first guess. The joints answer them when they
    /// next measure their errors.
    #[inline(always)]
    pub(super) fn start(&mut self, old: &Record<T>, seconds: T, rows: &mut Rows<'_, T>) {
        let whole = old.force * seconds;
        let normal = self.normal.dot(&whole);
        if normal > T::ZERO && self.sliding.masses[0] > T::ZERO {
            self.sliding.impulse = Impulse { whole, normal, grips: old.stuck };
            self.apply(&whole, rows, &mut []);
        }
    }

    /// Adds to `rate` what the impulses so far make of the surfaces' velocity.
    #[inline(always)]
    pub(super) fn add_rate(&self, rate: &mut Vector3<T>, rows: &Rows<'_, T>, blocks: &[Block<T>]) {
        self.arms.iter().for_each(|arm| arm.add_rate(rate, rows.change));
        if !self.stored.parts.is_empty() {
            *rate += self.stored.rate(rows, blocks);
        }
    }

    #[inline(always)]
    fn apply(&self, impulse: &Vector3<T>, rows: &mut Rows<'_, T>, blocks: &mut [Block<T>]) {
        self.arms.iter().for_each(|arm| arm.push(impulse, rows.change));
        if !self.stored.parts.is_empty() {
            self.stored.push(*impulse, rows, blocks);
        }
    }

    /// `loaded` says whether the point carried a steady force in the last substep.
    #[inline(always)]
    fn normal_law(&self, loaded: bool, push_out: T, h: T) -> Law<T> {
        let gap = self.separation;
        if let Some((stiffness, damping)) = self.material.compliance {
            // The damper has nothing to act on until they touch.
            let damping = if gap > self.slop { T::ZERO } else { damping };
            return Law::spring(stiffness, damping, gap, T::ZERO, h);
        }
        let law = Law::stop(gap, push_out, h);
        if !(loaded && gap > T::ZERO && gap < self.skin * T::of(0.1)) {
            return law;
        }
        // This gap is the error of sweeps that stopped early. Fed back into the velocities, on top
        // of a warm start, it would set a stack rocking; so close it as an overlap is opened.
        Law { bias: T::ZERO, push: -law.bias * T::of(RECOVERY), ..law }
    }

    /// The speed that the normal impulse has given, which is the scale of all else at this point.
    #[inline(always)]
    pub(super) fn speed_scale(&self) -> T {
        self.sliding.impulse.normal * self.sliding.inverse_masses[0]
    }

    /// Clamps the normal impulse, then holds the tangential one within its disc. Returns the
    /// largest change in speed that this made.
    #[inline(always)]
    pub(crate) fn sweep(&mut self, rows: &mut Rows<'_, T>, blocks: &mut [Block<T>]) -> T {
        let mut residual = self.sliding.bias;
        self.add_rate(&mut residual, rows, blocks);
        let (triple, n) = (&self.sliding, &self.normal);
        // A point that is sliding finds its grip again by the bounded step.
        let may_stick = triple.impulse.grips || triple.impulse.normal == T::ZERO;
        let sticking = if may_stick { triple.sticking(&residual, n, self.friction) } else { None };
        let impulse = sticking.unwrap_or_else(|| {
            let old = triple.impulse.normal;
            let normal = old - (n.dot(&residual) + self.softness * old) * triple.masses[0];
            if normal > T::ZERO {
                triple.bounded(&residual, n, normal, self.friction * normal)
            } else {
                Impulse::ZERO
            }
        });
        let (change, size) = self.sliding.set(impulse);
        if size != T::ZERO {
            self.apply(&change, rows, blocks);
        }
        size
    }
}
