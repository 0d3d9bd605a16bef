//! The discrete algebraic Riccati equation.
//!
//! The structure-preserving doubling algorithm doubles the horizon in each round, so a 1 kHz loop
//! takes some fifteen. Newton's method (Hewer's) then refines the result. It sums the cost of the
//! closed loop, which also proves that the gain stabilises.

use kinelet_math::{Real, abs, all_finite, max, sqrt};
use kinelet_solver::qp::dense::{add_scaled, copy, dot, inverse_root, rows, rows_mut};

use crate::ControlError;
use crate::product::{add_product, add_product_transposed, add_transposed_product};
use crate::product::{cut, symmetrize, zeroed};
use crate::regulator::Regulator;

/// What a gain does with motion that has no cost, and neither grows nor dies away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Drifting {
    Refused,
    Allowed,
}

/// The length of the scratch that [`solve`] needs.
pub(crate) const fn scratch_length(states: usize, inputs: usize) -> usize {
    crate::regulator::scratch_length(states, inputs).saturating_mul(2)
}

/// The longest horizon is two to this power. Over a longer one, rounding would decide whether a
/// motion that should stay the same dies away.
fn doublings<T: Real>() -> u32 {
    if T::BITS == 32 { 22 } else { 44 }
}

fn largest<T: Real>(values: &[T]) -> T {
    values.iter().fold(T::ZERO, |most, &value| max(most, abs(value)))
}

fn diagonal<T: Real>(matrix: &[T], n: usize) -> impl Iterator<Item = T> {
    rows(matrix, n).enumerate().filter_map(|(i, row)| row.get(i).copied())
}

/// Finds the `cost` `P` of an endless horizon, and its `gain` `K`.
pub(crate) fn solve<T: Real>(
    regulator: &Regulator<'_, T>,
    drifting: Drifting,
    cost: &mut [T],
    gain: &mut [T],
    scratch: &mut [T],
) -> Result<(), ControlError> {
    copy(cost, regulator.q);
    let drifts = match double(regulator, cost, scratch) {
        Some(true) if refine(regulator, cost, gain, scratch).is_some() => return Ok(()),
        Some(false) if drifting == Drifting::Allowed => return Ok(()),
        settles => settles == Some(false),
    };
    // With a weight on every state, only the pair itself can be at fault. Any gain that stabilises
    // will do as a start for Newton's method.
    let n = regulator.states;
    let weight = largest(regulator.r) / max(dot(regulator.b, regulator.b), T::MIN_POSITIVE);
    for (i, row) in rows_mut(zeroed(cost), n).enumerate() {
        row.iter_mut().skip(i).take(1).for_each(|entry| *entry = weight * T::of(1e-2));
    }
    if double(regulator, cost, scratch) != Some(true)
        || improve(regulator, cost, gain, scratch).is_none()
    {
        return Err(ControlError::Unstabilizable);
    }
    if drifts || refine(regulator, cost, gain, scratch).is_none() {
        return Err(ControlError::Unweighted);
    }
    Ok(())
}

/// Turns the `cost` of one step into that of an endless horizon, and says whether all motion then dies
/// away. `None` if the cost grows without bound.
///
/// From `G = B R⁻¹ Bᵀ`, each round takes `W = 1 + G H`, and `A ← A W⁻¹ A`, `G ← G + A W⁻¹ G Aᵀ`,
/// `H ← H + Aᵀ H W⁻¹ A`.
fn double<T: Real>(regulator: &Regulator<'_, T>, h: &mut [T], scratch: &mut [T]) -> Option<bool> {
    let (n, m) = (regulator.states, regulator.inputs);
    let (kept, scratch) = scratch.split_at_mut_checked(2 * n * n)?;
    let [a, g] = cut(kept, [n * n; 2])?;
    let [root, reach] = cut(scratch, [m * m, n * m])?;
    inverse_root(&|i, j| regulator.r.get(i * m + j).copied().unwrap_or(T::ZERO), m, root).ok()?;
    add_product(zeroed(reach), T::ONE, regulator.b, root, [m, m]);
    add_product_transposed(zeroed(g), reach, reach, [n, m]);
    copy(a, regulator.a);

    let ([w, x, y], square) = (cut(scratch, [n * n; 3])?, [n, n]);
    let mut growth = T::INFINITY;
    for _ in 0..doublings::<T>() {
        for (i, row) in rows_mut(zeroed(w), n).enumerate() {
            *row.get_mut(i)? = T::ONE;
        }
        add_product(w, T::ONE, g, h, square);
        copy(x, a);
        copy(y, g);
        eliminate(w, [x, y], n)?;
        add_product(zeroed(w), T::ONE, a, y, square);
        add_product_transposed(g, w, a, square);
        add_product(zeroed(w), T::ONE, h, x, square);
        add_transposed_product(zeroed(y), a, w, square);
        add_scaled(h, T::ONE, y);
        growth = largest(y);
        add_product(zeroed(w), T::ONE, a, x, square);
        copy(a, w);
        symmetrize(g, n);
        symmetrize(h, n);
        all_finite(&*h).then_some(())?;
        if all_finite(&*a) && largest(a) <= T::EPSILON {
            return Some(true);
        }
    }
    (growth <= sqrt(T::EPSILON) * largest(h)).then_some(false)
}

/// Divides both `sides` from the left by `matrix`, which is lost: Gauss-Jordan elimination with partial
/// pivoting.
fn eliminate<T: Real>(matrix: &mut [T], sides: [&mut [T]; 2], n: usize) -> Option<()> {
    let [x, y] = sides;
    for k in 0..n {
        let (mut best, mut size) = (k, T::ZERO);
        for (i, row) in rows(matrix, n).enumerate().skip(k) {
            if abs(*row.get(k)?) > size {
                (best, size) = (i, abs(*row.get(k)?));
            }
        }
        (size > T::ZERO).then_some(())?;
        let scale = T::ONE / *matrix.get(best * n + k)?;
        for side in [&mut *matrix, &mut *x, &mut *y] {
            let mut from_pivot = rows_mut(side.get_mut(k * n..)?, n);
            let pivot = from_pivot.next()?;
            if let Some(other) = (best > k).then(|| from_pivot.nth(best - k - 1)).flatten() {
                pivot.iter_mut().zip(other).for_each(|(a, b)| core::mem::swap(a, b));
            }
            pivot.iter_mut().for_each(|entry| *entry *= scale);
        }
        for i in (0..n).filter(|&i| i != k) {
            let factor = *matrix.get(i * n + k)?;
            for side in [&mut *matrix, &mut *x, &mut *y] {
                let [own, pivot] =
                    side.get_disjoint_mut([i * n..i * n + n, k * n..k * n + n]).ok()?;
                add_scaled(own, -factor, pivot);
            }
        }
    }
    Some(())
}

/// Newton's method, until the cost stops falling. `None` if a gain does not stabilise.
fn refine<T: Real>(
    regulator: &Regulator<'_, T>,
    cost: &mut [T],
    gain: &mut [T],
    scratch: &mut [T],
) -> Option<()> {
    let (n, m) = (regulator.states, regulator.inputs);
    for round in 0..T::BITS {
        let (before, scratch) = scratch.split_at_mut_checked(n)?;
        before.iter_mut().zip(diagonal(cost, n)).for_each(|(before, entry)| *before = entry);
        improve(regulator, cost, gain, scratch)?;
        let mut changes = diagonal(cost, n).zip(before).map(|(now, before)| (*before - now, now));
        // The first cost is an estimate, and may be too low. Every later one is a true cost.
        let fall = |change: T| if round == 0 { abs(change) } else { change };
        if changes.all(|(change, now)| fall(change) <= sqrt(T::EPSILON) * now) {
            break;
        }
    }
    let (root, scratch) = scratch.split_at_mut_checked(m * m)?;
    regulator.gain(cost, gain, root, scratch)
}

/// Finds the best `gain` for the `cost`, then that gain's own cost by Smith's doubling. `None` if it
/// does not stabilise.
fn improve<T: Real>(
    regulator: &Regulator<'_, T>,
    cost: &mut [T],
    gain: &mut [T],
    scratch: &mut [T],
) -> Option<()> {
    let (n, m) = (regulator.states, regulator.inputs);
    let (root, rest) = scratch.split_at_mut_checked(m * m)?;
    regulator.gain(cost, gain, root, rest)?;
    let (power, scratch) = scratch.split_at_mut_checked(n * n)?;
    regulator.close(gain, power, cost, scratch)?;
    let product = scratch.get_mut(..n * n)?;
    for _ in 0..doublings::<T>() {
        add_product(zeroed(product), T::ONE, cost, power, [n, n]);
        add_transposed_product(cost, power, product, [n, n]);
        symmetrize(cost, n);
        add_product(zeroed(product), T::ONE, power, power, [n, n]);
        copy(power, product);
        (all_finite(&*power) && all_finite(&*cost)).then_some(())?;
        if largest(power) <= T::EPSILON {
            return Some(());
        }
    }
    None
}
