//! Three rows at one contact point, stored and solved together.
//!
//! The first row is solved by itself. The other two are then held within a disc, with one step
//! size for both, so that the result does not depend on how they are turned in their plane.

use crate::pool::rolled;
use kinelet_math::{Real, Vector3, Wrench, abs, max, sqrt, transpose_mul};

use super::block::Block;
use super::jacobian::{Coupling, Part};
use super::{Rows, dot3, dot6, regularisation};
use crate::body::Body;
use crate::pool::Span;
use crate::{BodyKind, World};

#[derive(Clone, Copy)]
pub(crate) struct Triple<T> {
    parts: Span,
    couplings: Span,
    /// Each row's residual is its bias plus its rate from `u` and `z`.
    pub(crate) bias: [T; 3],
    pub(crate) impulse: [T; 3],
    /// The impulse before any push.
    pub(crate) kept: [T; 3],
    /// Of the first row, and the largest of any direction in the plane of the others.
    pub(crate) inverse_masses: [T; 2],
    /// Their reciprocals; zero where nothing can move.
    pub(crate) masses: [T; 2],
    /// The rates of the second and third row for a unit impulse on the first.
    cross: [T; 2],
    /// The entries 00, 11, 22, 01, 02 and 12 of the mass of all three, unless some way is locked.
    mass: Option<[T; 6]>,
}

/// The entries of a symmetric 3×3 matrix that are kept.
const ENTRIES: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];

impl<T: Real> World<'_, T> {
    /// Stores the three rows whose unit forces put these loads on two bodies.
    #[inline(never)]
    pub(crate) fn triple(&mut self, sides: &[(u32, [Wrench<T>; 3]); 2]) -> Triple<T> {
        let (parts, couplings, bias) = self.store_rows(sides);
        let mut sums = [T::ZERO; 6];
        for rows in parts.of(&self.rows.parts).as_chunks::<3>().0 {
            rolled();
            for (sum, (r, c)) in sums.iter_mut().zip(ENTRIES) {
                *sum += dot6(&rows[r].values, &rows[c].values);
            }
        }
        let bare = sums[0] + sums[1] + sums[2];
        for rows in couplings.of(&self.rows.couplings).as_chunks::<3>().0 {
            rolled();
            for (sum, (r, c)) in sums.iter_mut().zip(ENTRIES) {
                *sum -= dot3(&rows[r].values, &rows[c].values);
            }
        }
        let mut triple = Triple { parts, couplings, bias, ..Triple::BLANK };
        triple.set_inverse_mass(&sums, bare);
        triple
    }
}

impl<T: Real> Triple<T> {
    pub(crate) const BLANK: Self = Self {
        parts: Span::EMPTY,
        couplings: Span::EMPTY,
        bias: [T::ZERO; 3],
        impulse: [T::ZERO; 3],
        kept: [T::ZERO; 3],
        inverse_masses: [T::ZERO; 2],
        masses: [T::ZERO; 2],
        cross: [T::ZERO; 2],
        mass: None,
    };

    /// What [`World::triple`] gives for forces along three perpendicular `directions` at a point of
    /// each of two [plain](Body::is_plain) bodies, at less than half the cost.
    #[inline(always)]
    pub(crate) fn set_plain(
        &mut self,
        rows: &mut Rows<'_, T>,
        sides: [(u32, &Body<T>, &Vector3<T>); 2],
        directions: &[Vector3<T>; 3],
    ) {
        let start = rows.parts.len();
        let (mut sums, mut velocity) = ([T::ZERO; 6], Vector3::zeros());
        for (side, (slot, body, lever)) in sides.into_iter().enumerate() {
            if body.kind == BodyKind::Fixed {
                continue;
            }
            let sign = if side == 0 { -T::ONE } else { T::ONE };
            velocity += body.free.shifted(lever).linear * sign;
            let Some(parts) = body.is_dynamic().then(|| rows.parts.grow_by::<3>()).flatten() else {
                continue;
            };
            let (root, lever) = (body.root.0 * sign, lever * sign);
            let mut turns = [[T::ZERO; 3]; 3];
            for k in 0..3 {
                let (along, turn) = (
                    directions[k] * root,
                    transpose_mul(&body.root.1, &lever.cross(&directions[k])),
                );
                parts[k].slot = slot;
                parts[k].values = [along.x, along.y, along.z, turn.x, turn.y, turn.z];
                turns[k] = turn.data.0[0];
                sums[k] += root * root;
            }
            sums.iter_mut()
                .zip(ENTRIES)
                .for_each(|(sum, (r, c))| *sum += dot3(&turns[r], &turns[c]));
        }
        (self.parts, self.couplings) = (Span::new(start, rows.parts.len()), Span::EMPTY);
        self.bias = [
            directions[0].dot(&velocity),
            directions[1].dot(&velocity),
            directions[2].dot(&velocity),
        ];
        self.impulse = [T::ZERO; 3];
        self.set_inverse_mass(&sums, sums[0] + sums[1] + sums[2]);
    }

    /// `bare` is the trace that the inverse mass would have without joints.
    #[inline(always)]
    fn set_inverse_mass(&mut self, sums: &[T; 6], bare: T) {
        // Below this, what the joints leave of an inverse mass is rounding.
        let floor = bare * (T::of(4.0) * regularisation());
        let [first, uu, vv, cross_u, cross_v, uv] = *sums;
        let half_gap = (uu - vv) * T::HALF;
        let largest = (uu + vv) * T::HALF + sqrt(half_gap * half_gap + uv * uv);
        let mass = |inverse: T| if inverse > floor { T::ONE / inverse } else { T::ZERO };
        (self.inverse_masses, self.masses) = ([first, largest], [mass(first), mass(largest)]);
        (self.cross, self.mass) = ([cross_u, cross_v], invert(sums, floor));
    }

    /// Makes the first row a spring; with no `softness`, one too weak to do anything.
    #[inline]
    pub(crate) fn soften(&mut self, softness: T) {
        self.mass = None;
        let inverse_mass = max(self.inverse_masses[0], T::ZERO) + softness;
        self.masses[0] = if softness > T::ZERO { T::ONE / inverse_mass } else { T::ZERO };
    }

    /// Begins the substep with `impulse` applied. The joints answer it when they next measure
    /// their errors.
    #[inline(always)]
    pub(crate) fn start(&mut self, impulse: [T; 3], rows: &mut Rows<'_, T>) {
        if self.masses[0] > T::ZERO {
            self.impulse = impulse;
            push_parts(self.parts.of(&rows.parts), rows.change, &impulse);
        }
    }

    /// What the push so far has added to the rows' rates.
    #[inline(always)]
    pub(crate) fn rates_since_kept(&self, rows: &Rows<'_, T>) -> [T; 3] {
        let mut rates = [T::ZERO; 3];
        for parts in self.parts.of(&rows.parts).as_chunks::<3>().0 {
            rolled();
            let slot = parts[0].slot as usize;
            if let Some((&(mut change), kept)) = rows.change.get(slot).zip(rows.kept.get(slot)) {
                super::add_scaled(&mut change, kept, -T::ONE);
                (0..3).for_each(|k| rates[k] += dot6(&parts[k].values, &change));
            }
        }
        rates
    }

    #[inline(always)]
    pub(crate) fn residuals(&self, rows: &Rows<'_, T>, blocks: &[Block<T>]) -> [T; 3] {
        let mut residuals = self.bias;
        for parts in self.parts.of(&rows.parts).as_chunks::<3>().0 {
            rolled();
            if let Some(change) = rows.change.get(parts[0].slot as usize) {
                (0..3).for_each(|k| residuals[k] += dot6(&parts[k].values, change));
            }
        }
        if !self.couplings.is_empty() {
            let through = joint_rates(self.couplings.of(&rows.couplings), blocks);
            (0..3).for_each(|k| residuals[k] += through[k]);
        }
        residuals
    }

    /// The impulses that would zero all three residuals, if there are such.
    #[inline(always)]
    pub(crate) fn unbounded(&self, residuals: &[T; 3]) -> Option<[T; 3]> {
        let ([a, b, c, ab, ac, bc], [x, y, z]) = (self.mass?, self.impulse);
        let step = |row: [T; 3]| dot3(&row, residuals);
        Some([x - step([a, ab, ac]), y - step([ab, b, bc]), z - step([ac, bc, c])])
    }

    /// The impulses with the first set to `first`, and the other two stepped within `radius`.
    #[inline(always)]
    pub(crate) fn bounded(&self, residuals: &[T; 3], first: T, radius: T) -> [T; 3] {
        let old = self.impulse;
        let step = first - old[0];
        let u = old[1] - (residuals[1] + self.cross[0] * step) * self.masses[1];
        let v = old[2] - (residuals[2] + self.cross[1] * step) * self.masses[1];
        let square = u * u + v * v;
        if square > radius * radius {
            let shrink = radius / sqrt(square);
            return [first, u * shrink, v * shrink];
        }
        [first, u, v]
    }

    /// Sets the impulses. Returns the largest change in rate that this made.
    #[inline(always)]
    pub(crate) fn set(
        &mut self,
        rows: &mut Rows<'_, T>,
        blocks: &mut [Block<T>],
        new: [T; 3],
    ) -> T {
        let old = core::mem::replace(&mut self.impulse, new);
        let change = [new[0] - old[0], new[1] - old[1], new[2] - old[2]];
        let size = abs(change[0]) * self.inverse_masses[0]
            + (abs(change[1]) + abs(change[2])) * self.inverse_masses[1];
        if size != T::ZERO {
            push_parts(self.parts.of(&rows.parts), rows.change, &change);
            if !self.couplings.is_empty() {
                push_joints(self.couplings.of(&rows.couplings), blocks, &change);
            }
        }
        size
    }
}

/// The inverse of a symmetric matrix, if its least eigenvalue is clearly above `floor`.
#[inline(always)]
fn invert<T: Real>(&[a, b, c, ab, ac, bc]: &[T; 6], floor: T) -> Option<[T; 6]> {
    let minors = [b * c - bc * bc, a * c - ac * ac, a * b - ab * ab];
    let others = [ac * bc - ab * c, ab * bc - ac * b, ab * ac - a * bc];
    let determinant = a * minors[0] + ab * others[0] + ac * others[1];
    // The determinant over the sum of these minors is within a factor three of that eigenvalue.
    let trace = minors[0] + minors[1] + minors[2];
    let clear = T::of(16.0) * floor;
    (trace > clear * (a + b + c) && determinant > clear * trace).then(|| {
        let k = T::ONE / determinant;
        [minors[0] * k, minors[1] * k, minors[2] * k, others[0] * k, others[1] * k, others[2] * k]
    })
}

/// `u += Bᵀ λ`.
#[inline(always)]
fn push_parts<T: Real>(parts: &[Part<T>], change: &mut [[T; 6]], impulse: &[T; 3]) {
    for [a, b, c] in parts.as_chunks::<3>().0 {
        rolled();
        if let Some(change) = change.get_mut(a.slot as usize) {
            (0..6)
                .for_each(|k| change[k] += dot3(&[a.values[k], b.values[k], c.values[k]], impulse));
        }
    }
}

/// `Y z`.
#[inline(never)]
fn joint_rates<T: Real>(couplings: &[Coupling<T>], blocks: &[Block<T>]) -> [T; 3] {
    let mut rates = [T::ZERO; 3];
    for rows in couplings.as_chunks::<3>().0 {
        rolled();
        if let Some(block) = blocks.get(rows[0].block as usize) {
            (0..3).for_each(|k| rates[k] += dot3(&rows[k].values, &block.work));
        }
    }
    rates
}

/// `z −= Yᵀ λ`.
#[inline(never)]
fn push_joints<T: Real>(couplings: &[Coupling<T>], blocks: &mut [Block<T>], impulse: &[T; 3]) {
    for [a, b, c] in couplings.as_chunks::<3>().0 {
        rolled();
        if let Some(block) = blocks.get_mut(a.block as usize) {
            for k in 0..3 {
                block.work[k] -= dot3(&[a.values[k], b.values[k], c.values[k]], impulse);
            }
        }
    }
}
