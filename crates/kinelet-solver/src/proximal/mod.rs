//! Rows solved by proximal iterations, each by Newton's method on the velocities.
//!
//! The solver works in *scaled* velocities. With `M⁻¹ = S Sᵀ`, a change in velocity is `S u`, a row
//! `J` is `B = J S`, and the mass matrix is the identity, so no ratio of masses reaches its
//! arithmetic. For the change `y` that forces alone would give, it finds `u` and impulses `λ` with
//!
//! `u = y + Bᵀ λ`, and `c = bias + B u + compliance λ` zero, or opposed by a bound on `λ`.
//!
//! Each *update* solves a slightly soft problem about the last impulses `λ̂`, in which
//! `λ = P(λ̂ − c / R)`. `P` projects on the bounds, and `R` is a small share of the row's inverse
//! mass. The limit is rigid, and redundant rows share their load as equal springs would. A friction
//! disc takes its radius from the last update, which keeps the soft problem convex, and does not lift
//! a sliding body as a projection on the whole cone would. Newton's matrix is `I + Bᵀ G B`, where `G`
//! is the slope of `−λ` in `c`. Rows that share no velocity are solved apart, as islands.
//!
//! A mass of 4 kg, so that `S` is 0.5, falls on a stop at 3 m/s:
//!
//! ```
//! use kinelet_solver::proximal::{Effort, Proximal, ProximalSize};
//! use kinelet_state::{Arena, Word};
//!
//! const SIZE: ProximalSize = ProximalSize::new(1, 1, 1);
//! let mut memory = [Word::UNINIT; SIZE.words::<f64>()];
//! let mut solver = Proximal::<f64>::new(&mut Arena::new(&mut memory), SIZE).unwrap();
//!
//! solver.clear(1);
//! let (stop, row) = solver.add_row(&[(0, [0.5])][..]).unwrap();
//! (row.bias[0], row.low) = (-3.0, 0.0);
//! solver.find_islands();
//! assert!(solver.solve(&Effort::new()).converged);
//! assert!((solver.rows()[stop as usize].impulse[0] - 12.0).abs() < 1e-4);
//! ```

mod hessian;
mod island;
mod newton;
mod row;

use kinelet_math::{Real, max, rolled};
use kinelet_state::Arena;

pub use row::{Cone, ProximalRow};

use island::{Island, Link};

const NONE: u32 = u32::MAX;

/// The scaled Jacobian `B` of `N` rows that are solved together: one, or the three of a point.
pub trait ScaledJacobian<T, const N: usize> {
    /// Calls `entry` with the index of each velocity that the rows reach, and their values there.
    /// Values for the same index add up. A falling order is the quickest.
    fn visit(&self, entry: impl FnMut(u32, [T; N]));
}

impl<T: Copy, const N: usize> ScaledJacobian<T, N> for [(u32, [T; N])] {
    fn visit(&self, mut entry: impl FnMut(u32, [T; N])) {
        self.iter().for_each(|&(index, values)| entry(index, values));
    }
}

/// One column of a row's Jacobian.
#[derive(Clone, Copy, Debug)]
struct Entry<T> {
    /// The caller's index of the velocity; once islands are found, its place within its island.
    index: u32,
    values: [T; 3],
}

/// The most that a [`Proximal`] can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProximalSize {
    velocities: usize,
    rows: usize,
    entries: usize,
}

impl ProximalSize {
    /// Room for `rows`, where the three of a point count as one, which reach `entries` velocities in
    /// all, out of `velocities`.
    pub const fn new(velocities: usize, rows: usize, entries: usize) -> Self {
        Self { velocities: if rows == 0 { 0 } else { velocities }, rows, entries }
    }

    /// Room for Newton's matrix: all of it, or a band. An island whose matrix is wider is solved by
    /// conjugate gradients, which are then the quicker.
    const fn matrix(&self) -> usize {
        let width = if self.velocities < 255 { self.velocities / 2 + 1 } else { 128 };
        self.velocities.saturating_mul(width)
    }

    /// The [`Word`](kinelet_state::Word)s that it takes from an arena.
    pub const fn words<T: Real>(&self) -> usize {
        Arena::words::<ProximalRow<T>>(self.rows)
            .saturating_add(Arena::words::<Entry<T>>(self.entries))
            .saturating_add(Arena::words::<Link>(self.velocities))
            .saturating_add(Arena::words::<Velocity<T>>(self.velocities))
            .saturating_add(Arena::words::<[u32; 2]>(self.velocities))
            .saturating_add(Arena::words::<T>(self.velocities))
            .saturating_add(Arena::words::<T>(self.matrix()))
    }
}

/// How hard a solve tries.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effort<T> {
    /// The most Newton iterations for one island. Default 200.
    pub iterations: u32,
    /// The error in any row's rate that is small enough, as a share of the largest rate that the
    /// island's rows have to stop, or of 1 if that is less. Default 3e-5, and 1e-7 in `f64`.
    pub tolerance: T,
}

impl<T: Real> Effort<T> {
    /// The defaults.
    pub fn new() -> Self {
        Self { iterations: 200, tolerance: T::of(if T::BITS == 32 { 3e-5 } else { 1e-7 }) }
    }
}

impl<T: Real> Default for Effort<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// How a solve went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[must_use]
pub struct Progress {
    /// The Newton iterations, summed over the islands. None if the first impulses were right.
    pub iterations: u32,
    /// False if some row's rate is still wrong by over a hundredth of what the rows had to stop.
    pub converged: bool,
}

/// One scaled velocity, at its place.
#[derive(Clone, Copy, Debug)]
struct Velocity<T> {
    /// `y`.
    free: T,
    /// What [`Proximal::retire`] has added to `y`.
    retired: T,
    /// `u`.
    change: T,
    /// `u − y − Bᵀ λ`.
    gradient: T,
}

/// The rows of one step, and the scratch to solve them in.
///
/// In each step: [`clear`](Self::clear), [`add_row`](Self::add_row),
/// [`find_islands`](Self::find_islands), [`set_free`](Self::set_free), [`solve`](Self::solve). Laws and
/// free changes may then be altered and solved for again, from the impulses found so far.
#[derive(Debug)]
pub struct Proximal<'m, T> {
    rows: &'m mut [ProximalRow<T>],
    row_count: usize,
    entries: &'m mut [Entry<T>],
    entry_count: usize,
    /// In the caller's order.
    links: &'m mut [Link],
    velocity_count: usize,
    /// These three are in the islands' order.
    velocities: &'m mut [Velocity<T>],
    envelope: &'m mut [[u32; 2]],
    step: &'m mut [T],
    matrix: &'m mut [T],
    /// The first place of the island whose factors are in `matrix`.
    factored: u32,
    /// Whether the impulses are still those that the caller started them from.
    is_warm_start: bool,
    /// Whether these rows are solved as far as rounding allows.
    is_exact: bool,
}

impl<'m, T: Real> Proximal<'m, T> {
    /// `None` unless the arena has [`ProximalSize::words`].
    pub fn new(arena: &mut Arena<'m>, size: ProximalSize) -> Option<Self> {
        let o = T::ZERO;
        let still = Velocity { free: o, retired: o, change: o, gradient: o };
        Some(Self {
            rows: arena.take(size.rows, ProximalRow::EMPTY)?,
            row_count: 0,
            entries: arena.take(size.entries, Entry { index: 0, values: [o; 3] })?,
            entry_count: 0,
            links: arena.take(size.velocities, Link::UNUSED)?,
            velocity_count: 0,
            velocities: arena.take(size.velocities, still)?,
            envelope: arena.take(size.velocities, [0; 2])?,
            step: arena.take(size.velocities, o)?,
            matrix: arena.take(size.matrix(), o)?,
            factored: NONE,
            is_warm_start: true,
            is_exact: false,
        })
    }

    /// Drops every row, and starts with this many velocities.
    #[inline]
    pub fn clear(&mut self, velocities: usize) {
        (self.row_count, self.entry_count, self.velocity_count) = (0, 0, velocities);
        (self.factored, self.is_warm_start, self.is_exact) = (NONE, true, false);
    }

    /// Has these rows solved as far as rounding allows, whatever the tolerance.
    pub fn solve_exactly(&mut self) {
        self.is_exact = true;
    }

    /// Whether [`solve_exactly`](Self::solve_exactly) has been called for these rows.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Adds `count` velocities, and returns the index of the first.
    #[inline]
    pub fn add_velocities(&mut self, count: usize) -> u32 {
        self.velocity_count += count;
        (self.velocity_count - count) as u32
    }

    /// Adds one row, or three, that hold their rates at zero, and returns their index and their law to
    /// change. `None` if there is no room, or an index is not that of a velocity.
    #[inline]
    pub fn add_row<const N: usize>(
        &mut self,
        jacobian: &(impl ScaledJacobian<T, N> + ?Sized),
    ) -> Option<(u32, &mut ProximalRow<T>)> {
        const { assert!(N == 1 || N == 3, "rows come singly or in threes") };
        let room = self.entries.get_mut(self.entry_count..)?;
        let (mut count, mut lowest, mut is_sorted) = (0, NONE, true);
        let mut diagonal = [T::ZERO; 3];
        jacobian.visit(|index, values| {
            (0..N).for_each(|k| diagonal[k] += values[k] * values[k]);
            if let Some(entry) = room.get_mut(count) {
                entry.index = index;
                entry.values = core::array::from_fn(|k| values.get(k).copied().unwrap_or(T::ZERO));
            }
            (count, is_sorted, lowest) = (count + 1, is_sorted && index < lowest, index);
        });
        self.finish_row(count, is_sorted.then_some(diagonal), N == 3)
    }

    /// Makes a row of the last `count` entries, whose `diagonal` is known if they are in falling order.
    #[inline(never)]
    fn finish_row(
        &mut self,
        mut count: usize,
        diagonal: Option<[T; 3]>,
        is_triple: bool,
    ) -> Option<(u32, &mut ProximalRow<T>)> {
        let entries = self.entries.get_mut(self.entry_count..)?.get_mut(..count)?;
        let diagonal = diagonal.unwrap_or_else(|| {
            count = sort_and_merge(entries);
            let square = |sum: [T; 3], it: &Entry<T>| {
                core::array::from_fn(|k| sum[k] + it.values[k] * it.values[k])
            };
            rolled(entries.iter().take(count)).fold([T::ZERO; 3], square)
        });
        let known = self.velocity_count.min(self.links.len());
        if entries.first().is_some_and(|highest| highest.index as usize >= known) {
            return None;
        }
        let row = self.rows.get_mut(self.row_count)?;
        let span = [self.entry_count as u32, (self.entry_count + count) as u32];
        row.reset(span, is_triple, diagonal);
        (self.entry_count, self.row_count) = (self.entry_count + count, self.row_count + 1);
        Some((self.row_count as u32 - 1, row))
    }

    /// Adds a row with the Jacobian of the last one, such as a motor beside a limit.
    #[inline]
    pub fn repeat_row(&mut self) -> Option<(u32, &mut ProximalRow<T>)> {
        let [.., last, row] = self.rows.get_mut(..=self.row_count)? else { return None };
        row.reset(last.entries, last.is_triple, last.diagonal);
        row.inverse_mass = last.inverse_mass;
        self.row_count += 1;
        Some((self.row_count as u32 - 1, row))
    }

    /// Takes back the last row that [`add_row`](Self::add_row) added.
    pub fn remove_last_row(&mut self) {
        if let Some(row) = self.rows().last() {
            (self.entry_count, self.row_count) = (row.entry_range().start, self.row_count - 1);
        }
    }

    /// `J M⁻¹ Jᵀ` of the three rows at `index`.
    #[inline(never)]
    pub fn delassus(&self, index: u32) -> [[T; 3]; 3] {
        let Some(row) = self.rows.get(index as usize) else { return [[T::ZERO; 3]; 3] };
        let ([a, b, c], [mut ab, mut ac, mut bc]) = (row.diagonal, [T::ZERO; 3]);
        for Entry { values: [x, y, z], .. } in
            self.entries.get(row.entry_range()).unwrap_or_default()
        {
            (ab, ac, bc) = (ab + *x * *y, ac + *x * *z, bc + *y * *z);
        }
        [[a, ab, ac], [ab, b, bc], [ac, bc, c]]
    }

    /// The inverse mass of one combination of the three rows at `index`, precise even if it is small.
    pub fn inverse_mass_along(&self, index: u32, combination: &[T; 3]) -> T {
        let entries =
            self.rows.get(index as usize).and_then(|row| self.entries.get(row.entry_range()));
        let values =
            entries.unwrap_or_default().iter().map(|entry| dot(&entry.values, combination));
        values.fold(T::ZERO, |sum, value| sum + value * value)
    }

    /// Multiplies one combination of the three rows at `index`, a unit vector, by `factor`.
    pub fn stretch(&mut self, index: u32, combination: &[T; 3], factor: T) {
        let Some(row) = self.rows.get_mut(index as usize) else { return };
        row.diagonal = [T::ZERO; 3];
        for entry in rolled(self.entries.get_mut(row.entry_range()).unwrap_or_default()) {
            let more = dot(&entry.values, combination) * (factor - T::ONE);
            for k in 0..3 {
                entry.values[k] += combination[k] * more;
                row.diagonal[k] += entry.values[k] * entry.values[k];
            }
        }
    }

    /// Makes one of the three rows at `index` empty, for one whose Jacobian is only rounding.
    pub fn erase(&mut self, index: u32, lane: usize) {
        let Some(row) = self.rows.get_mut(index as usize) else { return };
        row.diagonal[lane % 3] = T::ZERO;
        let entries = self.entries.get_mut(row.entry_range()).unwrap_or_default();
        entries.iter_mut().for_each(|entry| entry.values[lane % 3] = T::ZERO);
    }

    /// The rows, in the order that they were added.
    #[inline(always)]
    pub fn rows(&self) -> &[ProximalRow<T>] {
        self.rows.get(..self.row_count).unwrap_or_default()
    }

    /// The rows, to change their laws.
    #[inline(always)]
    pub fn rows_mut(&mut self) -> &mut [ProximalRow<T>] {
        self.rows.get_mut(..self.row_count).unwrap_or_default()
    }

    /// The velocity with this index, if a row reaches it.
    #[inline(always)]
    fn place(&self, index: u32) -> Option<usize> {
        let link = self.links.get(index as usize).filter(|_| self.row_count > 0)?;
        Some(link.place as usize)
    }

    /// Sets the scaled change `y` that forces alone would give a velocity. It starts as zero.
    #[inline(always)]
    pub fn set_free(&mut self, index: u32, free: T) {
        if let Some(velocity) = self.place(index).and_then(|at| self.velocities.get_mut(at)) {
            velocity.free = free;
        }
    }

    /// The scaled change `u` that the last solve found; `None` if no row reaches this velocity.
    #[inline(always)]
    pub fn change(&self, index: u32) -> Option<T> {
        Some(self.velocities.get(self.place(index)?)?.change)
    }

    /// Solves every island, starting from the rows' impulses.
    pub fn solve(&mut self, effort: &Effort<T>) -> Progress {
        let mut progress = Progress { iterations: 0, converged: true };
        let effort = &Effort {
            tolerance: if self.is_exact { T::ZERO } else { effort.tolerance },
            ..*effort
        };
        let relax = core::mem::take(&mut self.is_warm_start);
        for index in 0..if self.row_count > 0 { self.velocity_count } else { 0 } {
            if let Some(mut island) = Island::led_by(self, index) {
                let own = island.solve(effort, relax);
                progress.iterations += own.iterations;
                progress.converged &= own.converged;
            }
        }
        progress
    }

    /// Makes a row's impulse part of the free change, and zero in the row: for an impact that is
    /// over, and that later solves cannot take back. Returns that impulse.
    pub fn retire(&mut self, index: u32) -> [T; 3] {
        let Some(row) = self.rows.get_mut(index as usize) else { return [T::ZERO; 3] };
        let impulse = core::mem::replace(&mut row.impulse, [T::ZERO; 3]);
        let velocities = self.velocities.get_mut(row.first_place as usize..).unwrap_or_default();
        for entry in rolled(self.entries.get(row.entry_range()).unwrap_or_default()) {
            if let Some(velocity) = velocities.get_mut(entry.index as usize) {
                velocity.retired += dot(&entry.values, &impulse);
            }
        }
        impulse
    }

    /// Takes the last solution as the state of rest, so that a further solve finds only what altered
    /// biases add to it. Each bias becomes its row's present rate, and each friction bound stays as it
    /// is. This is how errors in position are corrected under the loads that the rows carry.
    #[inline(never)]
    pub fn rebase(&mut self) {
        let mut last_load = T::ZERO;
        for row in rolled(self.rows.iter_mut().take(self.row_count)) {
            row.bias = row.rate();
            row.freeze_friction(&mut last_load);
        }
        for velocity in rolled(self.velocities.iter_mut().take(self.velocity_count)) {
            // With `u = y + Bᵀ λ` taken away, `y` is `−Bᵀ λ`.
            velocity.free += velocity.retired + velocity.gradient - velocity.change;
            (velocity.retired, velocity.change, velocity.gradient) = (T::ZERO, T::ZERO, T::ZERO);
        }
    }
}

/// Puts entries in falling order of index, adds up those of one index, and returns how many are left.
#[inline(never)]
fn sort_and_merge<T: Real>(entries: &mut [Entry<T>]) -> usize {
    let mut count = 0;
    for next in rolled(0..entries.len()) {
        let Some(&entry) = entries.get(next) else { break };
        let Some(sorted) = entries.get_mut(..=count) else { break };
        let at = sorted.iter().take(count).take_while(|it| it.index > entry.index).count();
        match sorted.get_mut(at..) {
            Some([same, _, ..]) if same.index == entry.index => {
                (0..3).for_each(|k| same.values[k] += entry.values[k]);
            }
            later => {
                later.into_iter().flatten().fold(entry, |held, it| core::mem::replace(it, held));
                count += 1;
            }
        }
    }
    count
}

#[inline(always)]
fn dot<T: Real>(a: &[T; 3], b: &[T; 3]) -> T {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn largest<T: Real>([a, b, c]: [T; 3]) -> T {
    max(kinelet_math::abs(a), max(kinelet_math::abs(b), kinelet_math::abs(c)))
}
