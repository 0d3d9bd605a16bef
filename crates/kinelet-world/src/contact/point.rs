//! One contact point as the solver sees it, and the law of Coulomb friction.

use kinelet_math::{Real, Vector3, abs, clamp, max, sqrt};

use super::Material;
use super::record::Record;
use crate::body::zero;
use crate::pool::NONE;
use crate::solve::{Block, Law, RECOVERY, Rows, Triple};

/// A slip slower than this share of the speed that the normal force gives in one substep is the
/// solver's own error, and does not end static friction.
pub(super) const CREEP: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Point<T: Real> {
    /// The forces along the normal and two tangents.
    pub(super) sliding: Triple<T>,
    /// The normal row's softness.
    pub(super) softness: T,
    /// The further rate that undoes an overlap. It moves poses and leaves no velocity.
    push: T,
    /// The biases before any push.
    pub(super) kept_bias: [T; 3],
    /// The coefficient of friction at this substep's slip speed.
    pub(super) friction: T,
    /// The torques about the same three directions, if the material resists turning.
    pub(super) turning: Option<Triple<T>>,
    pub(super) normal: Vector3<T>,
    pub(super) tangents: [Vector3<T>; 2],
    /// The speed at which the surfaces were closing before the substep.
    pub(super) approach: T,
    /// The normal row's bias for a bounce, if there is to be one.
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
        kept_bias: [T::ZERO; 3],
        friction: T::ZERO,
        turning: None,
        normal: zero(),
        tangents: [zero(); 2],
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
        &[opening, along_u, along_v]: &[T; 3],
        push_out: T,
        h: T,
    ) -> bool {
        let pressed = old.map_or(T::ZERO, |old| self.normal.dot(&old.force));
        let law =
            self.normal_law(pressed > T::ZERO && old.is_some_and(|old| old.steady), push_out, h);
        (self.approach, self.bounce) = (-opening, None);
        if self.material.compliance.is_some() {
            self.sliding.soften(law.softness);
        } else if self.material.restitution.can_bounce() {
            let restitution = self.material.restitution.at_velocity(-opening);
            self.bounce =
                (restitution > T::ZERO).then(|| self.sliding.bias[0] + restitution * opening);
        }
        (self.softness, self.push) = (law.softness, law.push);
        self.sliding.bias[0] += law.bias;

        let slip_speed = sqrt(along_u * along_u + along_v * along_v);
        let creep = T::of(CREEP) * pressed * h * self.sliding.inverse_masses[0];
        let held = old.filter(|old| old.stuck || slip_speed < creep);
        self.slip = held.map_or(zero(), |old| old.slip);
        self.friction =
            self.material.friction.at_velocity(if held.is_some() { T::ZERO } else { slip_speed });
        law.push != T::ZERO && abs(self.separation) > self.slop
            || self.slip.dot(&self.slip) > self.slop * self.slop
    }

    /// The rates that undo its overlap and its slip. One point calls for a push, but all take part
    /// in it, or a face would be asked to bend.
    #[inline(always)]
    pub(super) fn push_rates(&self, h: T) -> [T; 3] {
        let back = self.slip * (-T::of(RECOVERY) / h);
        [self.push, self.tangents[0].dot(&back), self.tangents[1].dot(&back)]
    }

    /// Applies its last forces for `seconds`, as a first guess.
    #[inline(always)]
    pub(super) fn start(&mut self, old: &Record<T>, seconds: T, rows: &mut Rows<'_, T>) {
        let [normal, u, v] = self.resolve(&(old.force * seconds));
        self.sliding.start([max(normal, T::ZERO), u, v], rows);
        if self.turning.is_some() {
            self.start_turning(old, seconds, rows);
        }
    }

    #[inline(never)]
    fn start_turning(&mut self, old: &Record<T>, seconds: T, rows: &mut Rows<'_, T>) {
        let torques = self.resolve(&(old.torque * seconds));
        self.turning.iter_mut().for_each(|turning| turning.start(torques, rows));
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

    /// The components of a world vector along the normal and the tangents.
    #[inline(always)]
    pub(super) fn resolve(&self, vector: &Vector3<T>) -> [T; 3] {
        [self.normal.dot(vector), self.tangents[0].dot(vector), self.tangents[1].dot(vector)]
    }

    #[inline(always)]
    pub(super) fn compose(&self, &[n, u, v]: &[T; 3]) -> Vector3<T> {
        self.normal * n + self.tangents[0] * u + self.tangents[1] * v
    }

    /// The speed that the normal impulse has given, which is the scale of all else at this point.
    #[inline(always)]
    pub(super) fn speed_scale(&self) -> T {
        self.sliding.impulse[0] * self.sliding.inverse_masses[0]
    }

    /// Whether friction has some grip to spare.
    #[inline(always)]
    pub(super) fn is_stuck(&self) -> bool {
        let [normal, u, v] = self.sliding.impulse;
        let grip = self.friction * normal;
        u * u + v * v < grip * grip * (T::ONE - T::of(64.0) * T::EPSILON)
    }

    /// Clamps the normal impulse, then holds the tangential one within its disc. Returns the
    /// largest change in speed that this made.
    #[inline(always)]
    pub(crate) fn sweep(&mut self, rows: &mut Rows<'_, T>, blocks: &mut [Block<T>]) -> T {
        let triple = &mut self.sliding;
        let mut residuals = triple.residuals(rows, blocks);
        residuals[0] += self.softness * triple.impulse[0];
        let grips = |&[normal, u, v]: &[T; 3]| {
            normal > T::ZERO && u * u + v * v < (self.friction * normal) * (self.friction * normal)
        };
        let impulse = triple.unbounded(&residuals).filter(grips).unwrap_or_else(|| {
            let normal = max(triple.impulse[0] - residuals[0] * triple.masses[0], T::ZERO);
            triple.bounded(&residuals, normal, self.friction * normal)
        });
        let change = triple.set(rows, blocks, impulse);
        if self.turning.is_some() {
            return max(change, self.sweep_turning(rows, blocks));
        }
        change
    }

    #[inline(never)]
    fn sweep_turning(&mut self, rows: &mut Rows<'_, T>, blocks: &mut [Block<T>]) -> T {
        let Some(triple) = &mut self.turning else { return T::ZERO };
        let normal = self.sliding.impulse[0];
        let residuals = triple.residuals(rows, blocks);
        let grip = self.material.spinning * normal;
        let spin = clamp(triple.impulse[0] - residuals[0] * triple.masses[0], -grip, grip);
        let change = triple.set(
            rows,
            blocks,
            triple.bounded(&residuals, spin, self.material.rolling * normal),
        );
        // An angular speed, as a speed at the longer lever of a body that moves.
        let lever = &self.levers[1];
        abs(change) * sqrt(lever.dot(lever))
    }
}
