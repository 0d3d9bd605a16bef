//! One contact point as the solver sees it, and the law of Coulomb friction.

use kinelet_math::{Real, Vector3, abs, clamp, max, sqrt};

use super::Material;
use crate::body::zero;
use crate::pool::NONE;
use crate::solve::{Block, Law, RECOVERY, Rows, Triple};

#[derive(Clone, Copy)]
pub(crate) struct Point<T: Real> {
    /// The forces along the normal and two tangents.
    pub(super) sliding: Triple<T>,
    /// The normal row's softness.
    pub(super) softness: T,
    /// The further rates that undo an overlap and a slip. They move poses and leave no velocity.
    pub(super) push: [T; 3],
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
    /// The overlap or slip that is too small to undo.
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
        push: [T::ZERO; 3],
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

    /// `loaded` says whether the point carried a steady force in the last substep.
    #[inline(always)]
    pub(super) fn normal_law(&self, loaded: bool, push_out: T, h: T) -> Law<T> {
        let gap = self.separation;
        if let Some((stiffness, damping)) = self.material.compliance {
            // The damper has nothing to act on until they touch.
            let damping = if gap > self.slop { T::ZERO } else { damping };
            return Law::spring(stiffness, damping, gap, T::ZERO, h);
        }
        let law = Law::stop(gap, self.slop, push_out, h);
        if !(loaded && gap > T::ZERO && gap < self.skin * T::of(0.1)) {
            return law;
        }
        // This gap is the error of sweeps that stopped early. Fed back into the velocities, on top
        // of a warm start, it would set a stack rocking; so close it as an overlap is opened.
        let push = if gap > self.slop { -law.bias * T::of(RECOVERY) } else { T::ZERO };
        Law { bias: T::ZERO, push, ..law }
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
        let normal = max(triple.impulse[0] - residuals[0] * triple.masses[0], T::ZERO);
        let change = triple.update(rows, blocks, &residuals, normal, self.friction * normal);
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
        let change = triple.update(rows, blocks, &residuals, spin, self.material.rolling * normal);
        // An angular speed, as a speed at the longer lever of a body that moves.
        let lever = &self.levers[1];
        abs(change) * sqrt(lever.dot(lever))
    }
}
