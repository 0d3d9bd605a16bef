//! A linear model in the freedoms that a machine's contacts leave it.
//!
//! Whatever a step starts from, it ends with a velocity that the contacts allow. So in the block of
//! `A` from rates to rates, each row is a combination `N` of the freedoms' rows. Positions move along
//! `N` too. On a moving machine they also change which velocities are allowed, by `C`: a turn while
//! rolling gives a sideways speed. The whole state is then `T x`, with `T = [N 0; C N]`, and the model
//! is the freedoms' rows of `A T` and of `B`.

use kinelet_math::{Real, abs, max, sqrt};
use kinelet_solver::qp::dense::{add_scaled, dot, rows_mut};
use kinelet_solver::qp::{MatrixView, QpError};
use kinelet_state::{Arena, Word};

use crate::ControlError;
use crate::product::{add_times, add_transposed_times, zeroed};
use crate::regulator::matrix_words;

/// A rate of which a step keeps less than this, apart from the freedoms before it, is held.
const HELD: f64 = 1e-3;
/// A motion of which a step keeps more than this is a freedom.
const FREE: f64 = 0.1;

/// A rolling or standing machine's linear model, without the motions that its contacts forbid.
///
/// A linearisation has every coordinate of the free machine: eight for a two-wheeler. No input can
/// push it sideways or spin a wheel on the spot, so no regulator exists for that model. Name the
/// coordinates that can move independently, and this one has only their positions, then their
/// rates, then any states that followed the rates.
///
/// ```
/// use kinelet_control::ReducedModel;
/// use kinelet_state::Word;
///
/// // A wheel of 0.5 m, by its travel and its angle. A step of 0.1 s leaves it rolling.
/// let a = [
///     [1.0_f32, 0.0, 0.08, 0.01],
///     [0.0, 1.0, 0.16, 0.02],
///     [0.0, 0.0, 0.8, 0.1],
///     [0.0, 0.0, 1.6, 0.2],
/// ];
/// let b = [[0.01], [0.02], [0.2], [0.4]];
/// let mut memory = [Word::UNINIT; ReducedModel::<f32>::words(4, 1, 2, 1)];
/// let rolling = ReducedModel::new(&a, &b, 2, &[0], &mut memory)?;
/// assert!((rolling.a().get(0, 1) - 0.1).abs() < 1e-6);
/// assert!((rolling.basis().get(1, 0) - 2.0).abs() < 1e-6);
/// # Ok::<(), kinelet_control::ControlError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ReducedModel<'m, T> {
    a: MatrixView<'m, T>,
    b: MatrixView<'m, T>,
    basis: MatrixView<'m, T>,
    /// The index in the whole state of each entry of this one.
    kept: &'m [usize],
}

impl<'m, T: Real> ReducedModel<'m, T> {
    /// The words of memory for a model with this many states and inputs, and of so many
    /// `coordinates` this many `freedoms`.
    pub const fn words(states: usize, inputs: usize, coordinates: usize, freedoms: usize) -> usize {
        let size = states.saturating_sub(coordinates.saturating_sub(freedoms).saturating_mul(2));
        Arena::words::<usize>(size)
            .saturating_add(matrix_words::<T>(size, size))
            .saturating_add(matrix_words::<T>(size, inputs))
            .saturating_add(matrix_words::<T>(states, size))
            .saturating_add(matrix_words::<T>(freedoms, coordinates).saturating_mul(2))
            .saturating_add(Arena::words::<T>(states))
    }

    /// From a step whose state is the positions of so many `coordinates`, their rates, and any
    /// others, in at least [`words`](Self::words) of `memory`. `freedoms` has the indices of one
    /// coordinate for each way in which the machine can move.
    pub fn new<'a>(
        a: impl Into<MatrixView<'a, T>>,
        b: impl Into<MatrixView<'a, T>>,
        coordinates: usize,
        freedoms: &[usize],
        memory: &'m mut [Word],
    ) -> Result<Self, ControlError> {
        let (a, b) = (a.into(), b.into());
        let (states, inputs, n, k) = (a.rows(), b.columns(), coordinates, freedoms.len());
        a.check("a", states, states)?;
        b.check("b", states, inputs)?;
        QpError::require(n <= states / 2, "the coordinates", "at most half as many as the states")?;
        let listed = (1..=n).contains(&k) && freedoms.iter().all(|&index| index < n);
        QpError::require(listed, "the freedoms", "the indices of some of the coordinates")?;

        let (size, mut arena) = (states - 2 * (n - k), Arena::new(memory));
        let small = QpError::Memory { needed: Self::words(states, inputs, n, k) };
        let kept = arena.take(size, 0).ok_or(small)?;
        let order = freedoms.iter().copied().chain(freedoms.iter().map(|index| n + index));
        kept.iter_mut().zip(order.chain(2 * n..states)).for_each(|(kept, index)| *kept = index);
        let mut take =
            |rows: usize, columns| arena.take(rows.saturating_mul(columns), T::ZERO).ok_or(small);
        let (new_a, new_b, basis) = (take(size, size)?, take(size, inputs)?, take(size, states)?);
        let (orthonormal, motions, stepped) = (take(k, n)?, take(k, n)?, take(1, states)?);

        let rates = |i, j| a.get(n + i, n + j);
        find_motions(&rates, freedoms, orthonormal, motions, zeroed(stepped))?;
        let motion = MatrixView::from_rows(motions, k, n);
        check_complete(&rates, freedoms, &motion)?;

        // `basis` and `new_a` are filled a column at a time, so they are stored transposed.
        let columns = rows_mut(basis, states).zip(rows_mut(new_a, size));
        for (j, ((column, new_column), &own)) in columns.zip(kept.iter()).enumerate() {
            let along = |i: usize| match own {
                _ if j < k => motion.get(j, i),
                _ if j < 2 * k => motion.get(j - k, i.wrapping_sub(n)),
                _ => T::of_i32(i32::from(i == own)),
            };
            column.iter_mut().enumerate().for_each(|(i, entry)| *entry = along(i));
            step(&a, column, stepped);
            if j < k {
                let rate = |i: usize| stepped.get(n + i).copied().unwrap_or(T::ZERO);
                for (i, entry) in column.iter_mut().skip(n).take(n).enumerate() {
                    let shares = freedoms.iter().enumerate();
                    *entry =
                        shares.fold(rate(i), |rest, (l, &f)| rest - motion.get(l, i) * rate(f));
                }
                step(&a, column, stepped);
            }
            gather(kept, stepped, new_column);
        }
        for (row, &own) in rows_mut(new_b, inputs).zip(kept.iter()) {
            row.iter_mut().enumerate().for_each(|(j, entry)| *entry = b.get(own, j));
        }
        let model = Self {
            a: MatrixView::from_rows(new_a, size, size).transposed(),
            b: MatrixView::from_rows(new_b, size, inputs),
            basis: MatrixView::from_rows(basis, size, states).transposed(),
            kept,
        };
        model.a.check("a", size, size).or(Err(QpError::NotFinite))?;
        Ok(model)
    }

    /// How the reduced state after a step depends on that before it.
    pub fn a(&self) -> MatrixView<'m, T> {
        self.a
    }

    /// How it depends on the inputs.
    pub fn b(&self) -> MatrixView<'m, T> {
        self.b
    }

    /// The matrix that gives the whole state from the reduced one.
    pub fn basis(&self) -> MatrixView<'m, T> {
        self.basis
    }

    /// Picks the entries of the `reduced` state out of a `whole` state, or out of a drift.
    pub fn reduce(&self, whole: &[T], reduced: &mut [T]) -> Result<(), ControlError> {
        QpError::check_length("the whole state", whole, self.basis.rows())?;
        QpError::check_length("the reduced state", reduced, self.kept.len())?;
        gather(self.kept, whole, reduced);
        Ok(())
    }
}

fn gather<T: Real>(indices: &[usize], from: &[T], to: &mut [T]) {
    to.iter_mut().zip(indices).for_each(|(to, &i)| *to = from.get(i).copied().unwrap_or(T::ZERO));
}

/// `after = A before`.
fn step<T: Real>(a: &MatrixView<'_, T>, before: &[T], after: &mut [T]) {
    for (i, after) in after.iter_mut().enumerate() {
        *after = before.iter().enumerate().fold(T::ZERO, |sum, (j, &x)| sum + a.get(i, j) * x);
    }
}

/// Writes `Nᵀ` to `motions`: for each freedom, the rates when it alone of them moves at 1.
///
/// The columns of the block `P` of `rates` are allowed velocities, and so is `P q` for any `q`. With
/// the freedoms' rows of `P` made `orthonormal` by Gram and Schmidt's method, each such `P q` leaves
/// the freedoms before its own at rest. Elimination does the same for those after it.
fn find_motions<T: Real>(
    rates: &dyn Fn(usize, usize) -> T,
    freedoms: &[usize],
    orthonormal: &mut [T],
    motions: &mut [T],
    scratch: &mut [T],
) -> Result<(), ControlError> {
    let n = motions.len().checked_div(freedoms.len()).unwrap_or(0);
    for (l, &coordinate) in freedoms.iter().enumerate() {
        let held = ControlError::Held { coordinate };
        let (earlier, own) = orthonormal.split_at_mut_checked(l * n).ok_or(held)?;
        let (own, shares) = (own.get_mut(..n).ok_or(held)?, scratch.get_mut(..l).ok_or(held)?);
        own.iter_mut().enumerate().for_each(|(j, entry)| *entry = rates(coordinate, j));
        let whole = sqrt(dot(own, own));
        for _ in 0..2 {
            add_times(zeroed(shares), T::ONE, earlier, own);
            add_transposed_times(own, -T::ONE, earlier, shares);
        }
        let rest = sqrt(dot(own, own));
        if rest <= max(T::of(HELD), whole * T::of(1e3) * T::EPSILON) {
            return Err(held);
        }
        own.iter_mut().for_each(|entry| *entry /= rest);

        let (others, motion) = motions.split_at_mut_checked(l * n).ok_or(held)?;
        let motion = motion.get_mut(..n).ok_or(held)?;
        for (i, entry) in motion.iter_mut().enumerate() {
            let sum = own.iter().enumerate().fold(T::ZERO, |sum, (j, &q)| sum + rates(i, j) * q);
            let place = freedoms.iter().position(|&freedom| freedom == i);
            *entry = match place.filter(|&place| place <= l) {
                Some(place) => T::of_i32(i32::from(place == l)),
                None => sum / rest,
            };
        }
        for other in rows_mut(others, n) {
            add_scaled(other, -*other.get(coordinate).ok_or(held)?, motion);
        }
    }
    Ok(())
}

/// Refuses `freedoms` that leave one out. What their `motion` does not explain of `rates` is a
/// projection, whose trace counts the missing ones in any units.
fn check_complete<T: Real>(
    rates: &dyn Fn(usize, usize) -> T,
    freedoms: &[usize],
    motion: &MatrixView<'_, T>,
) -> Result<(), ControlError> {
    let (mut trace, mut most, mut coordinate) = (T::ZERO, T::ZERO, 0);
    for i in 0..motion.columns() {
        let shares = freedoms.iter().enumerate();
        let rest = shares.fold(rates(i, i), |rest, (l, &f)| rest - motion.get(l, i) * rates(f, i));
        trace += rest;
        if abs(rest) > most {
            (most, coordinate) = (abs(rest), i);
        }
    }
    if abs(trace) <= T::of(FREE) { Ok(()) } else { Err(ControlError::Free { coordinate }) }
}
