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
//! An island of a few independent equalities needs none of this, and is solved at once.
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

mod direct;
mod hessian;
mod island;
mod jacobian;
mod newton;
mod row;

use core::ops::Range;

use kinelet_math::{Real, max, rolled};
use kinelet_state::Arena;

pub use jacobian::ScaledJacobian;
pub use row::{Cone, ProximalRow};

use island::{Extent, Island, Link};
use jacobian::{Jacobians, Span};

const NONE: u32 = u32::MAX;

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

    const fn islands(&self) -> usize {
        if self.rows < self.velocities { self.rows } else { self.velocities }
    }

    /// Room for Newton's matrix, or for a direct solve.
    const fn matrix(&self) -> usize {
        let newton = hessian::room(self.velocities);
        let direct = if self.rows == 0 { 0 } else { direct::room(self.velocities) };
        if newton > direct { newton } else { direct }
    }

    /// The [`Word`](kinelet_state::Word)s that it takes from an arena.
    pub const fn words<T: Real>(&self) -> usize {
        Arena::words::<ProximalRow<T>>(self.rows)
            .saturating_add(Jacobians::<T>::words(self.entries))
            .saturating_add(Arena::words::<Link>(self.velocities))
            .saturating_add(Arena::words::<Extent>(self.islands()))
            .saturating_add(Arena::words::<[u32; 2]>(self.velocities))
            .saturating_add(Arena::words::<T>(self.velocities).saturating_mul(5))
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

/// The rows of one step, and the scratch to solve them in.
///
/// In each step: [`clear`](Self::clear), [`add_row`](Self::add_row),
/// [`find_islands`](Self::find_islands), [`set_free`](Self::set_free), [`solve`](Self::solve). Laws and
/// free changes may then be altered and solved for again, from the impulses found so far.
#[derive(Debug)]
pub struct Proximal<'m, T> {
    rows: &'m mut [ProximalRow<T>],
    row_count: usize,
    jacobians: Jacobians<'m, T>,
    /// In the caller's order.
    links: &'m mut [Link],
    velocity_count: usize,
    islands: &'m mut [Extent],
    island_count: usize,
    /// These four are in the islands' order: `y`, the part of it that is from [`retire`](Self::retire),
    /// `u`, and the gradient `u − y − Bᵀ λ`.
    free: &'m mut [T],
    retired: &'m mut [T],
    change: &'m mut [T],
    gradient: &'m mut [T],
    /// These three serve one island at a time.
    step: &'m mut [T],
    envelope: &'m mut [[u32; 2]],
    matrix: &'m mut [T],
    /// The island whose factors are in `matrix`.
    factored: u32,
    /// Whether the impulses are still those that the caller started them from.
    is_warm_start: bool,
    /// Whether these rows are solved as far as rounding allows.
    is_exact: bool,
}

impl<'m, T: Real> Proximal<'m, T> {
    /// `None` unless the arena has [`ProximalSize::words`].
    pub fn new(arena: &mut Arena<'m>, size: ProximalSize) -> Option<Self> {
        let mut vector = || arena.take(size.velocities, T::ZERO);
        Some(Self {
            free: vector()?,
            retired: vector()?,
            change: vector()?,
            gradient: vector()?,
            step: vector()?,
            rows: arena.take(size.rows, ProximalRow::EMPTY)?,
            row_count: 0,
            jacobians: Jacobians::new(arena, size.entries)?,
            links: arena.take(size.velocities, Link::UNUSED)?,
            velocity_count: 0,
            islands: arena.take(size.islands(), Extent::EMPTY)?,
            island_count: 0,
            envelope: arena.take(size.velocities, [0; 2])?,
            matrix: arena.take(size.matrix(), T::ZERO)?,
            factored: NONE,
            is_warm_start: true,
            is_exact: false,
        })
    }

    /// Drops every row, and starts with this many velocities.
    #[inline]
    pub fn clear(&mut self, velocities: usize) {
        (self.row_count, self.island_count, self.velocity_count) = (0, 0, velocities);
        self.jacobians.end_with(Span::EMPTY);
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
        let velocities = self.velocity_count.min(self.links.len());
        let (span, diagonal) = self.jacobians.write(jacobian, velocities)?;
        let row = self.rows.get_mut(self.row_count)?;
        row.reset(span, N == 3, diagonal);
        self.jacobians.end_with(span);
        self.row_count += 1;
        Some((self.row_count as u32 - 1, row))
    }

    /// Adds a row with the Jacobian of the last one, such as a motor beside a limit.
    #[inline]
    pub fn repeat_row(&mut self) -> Option<(u32, &mut ProximalRow<T>)> {
        let [.., last, row] = self.rows.get_mut(..=self.row_count)? else { return None };
        row.reset(last.span, last.is_triple, last.diagonal);
        row.inverse_mass = last.inverse_mass;
        self.row_count += 1;
        Some((self.row_count as u32 - 1, row))
    }

    /// Takes back the last row that [`add_row`](Self::add_row) added.
    pub fn remove_last_row(&mut self) {
        self.row_count = self.row_count.saturating_sub(1);
        self.jacobians.end_with(self.rows().last().map_or(Span::EMPTY, |row| row.span));
    }

    /// `J M⁻¹ Jᵀ` of the three rows at `index`.
    #[inline(never)]
    pub fn delassus(&self, index: u32) -> [[T; 3]; 3] {
        let Some(row) = self.rows.get(index as usize) else { return [[T::ZERO; 3]; 3] };
        let ([a, b, c], [mut ab, mut ac, mut bc]) = (row.diagonal, [T::ZERO; 3]);
        for [x, y, z] in rolled(self.jacobians.values(row.span)) {
            (ab, ac, bc) = (ab + *x * *y, ac + *x * *z, bc + *y * *z);
        }
        [[a, ab, ac], [ab, b, bc], [ac, bc, c]]
    }

    /// The inverse mass of one combination of the three rows at `index`, precise even if it is small.
    pub fn inverse_mass_along(&self, index: u32, combination: &[T; 3]) -> T {
        let span = self.rows.get(index as usize).map_or(Span::EMPTY, |row| row.span);
        let values = rolled(self.jacobians.values(span)).map(|values| dot(values, combination));
        values.fold(T::ZERO, |sum, value| sum + value * value)
    }

    /// Multiplies one combination of the three rows at `index`, a unit vector, by `factor`.
    pub fn stretch(&mut self, index: u32, combination: &[T; 3], factor: T) {
        let Some(row) = self.rows.get_mut(index as usize) else { return };
        row.diagonal = [T::ZERO; 3];
        for values in rolled(self.jacobians.values_mut(row.span)) {
            let more = dot(values, combination) * (factor - T::ONE);
            for k in 0..3 {
                values[k] += combination[k] * more;
                row.diagonal[k] += values[k] * values[k];
            }
        }
    }

    /// Makes one of the three rows at `index` empty, for one whose Jacobian is only rounding.
    pub fn erase(&mut self, index: u32, lane: usize) {
        let Some(row) = self.rows.get_mut(index as usize) else { return };
        row.diagonal[lane % 3] = T::ZERO;
        rolled(self.jacobians.values_mut(row.span)).for_each(|values| values[lane % 3] = T::ZERO);
    }

    /// The rows, in the order that they were added.
    #[inline]
    pub fn rows(&self) -> &[ProximalRow<T>] {
        self.rows.get(..self.row_count).unwrap_or_default()
    }

    /// The rows, to change their laws.
    #[inline]
    pub fn rows_mut(&mut self) -> &mut [ProximalRow<T>] {
        self.rows.get_mut(..self.row_count).unwrap_or_default()
    }

    /// The velocity with this index, if a row reaches it.
    fn place(&self, index: u32) -> Option<usize> {
        let link = self.links.get(index as usize).filter(|_| self.island_count > 0)?;
        Some(link.place as usize)
    }

    /// Sets the scaled change `y` that forces alone would give a velocity. It starts as zero.
    #[inline]
    pub fn set_free(&mut self, index: u32, free: T) {
        if let Some(at) = self.place(index)
            && let (Some(sum), Some(retired)) = (self.free.get_mut(at), self.retired.get(at))
        {
            *sum = free + *retired;
        }
    }

    /// The places of the `K` velocities from `first` on, in falling order, if one row reaches them all.
    fn block<const K: usize>(&self, first: u32) -> Option<Range<usize>> {
        let start = self.place(first.wrapping_add(K as u32 - 1))?;
        debug_assert!(start == NONE as usize || self.place(first) == Some(start + K - 1));
        Some(start..start.wrapping_add(K))
    }

    /// [`set_free`](Self::set_free) for the `K` velocities from `first` on, such as a body's, if any row that
    /// reaches one of them reaches all.
    #[inline]
    pub fn set_free_block<const K: usize>(&mut self, first: u32, free: [T; K]) {
        if let Some(places) = self.block::<K>(first)
            && let (Some(sums), Some(retired)) =
                (self.free.get_mut(places.clone()), self.retired.get(places))
        {
            for ((sum, retired), free) in sums.iter_mut().zip(retired).zip(free.into_iter().rev()) {
                *sum = free + *retired;
            }
        }
    }

    /// [`change`](Self::change) for such a block.
    #[inline]
    pub fn block_change<const K: usize>(&self, first: u32) -> Option<[T; K]> {
        let falling: &[T; K] = self.change.get(self.block::<K>(first)?)?.first_chunk()?;
        Some(core::array::from_fn(|k| falling[K - 1 - k]))
    }

    /// The scaled change `u` that the last solve found; `None` if no row reaches this velocity.
    #[inline]
    pub fn change(&self, index: u32) -> Option<T> {
        self.change.get(self.place(index)?).copied()
    }

    /// Solves every island, starting from the rows' impulses.
    pub fn solve(&mut self, effort: &Effort<T>) -> Progress {
        let mut progress = Progress { iterations: 0, converged: true };
        let effort = &Effort {
            tolerance: if self.is_exact { T::ZERO } else { effort.tolerance },
            ..*effort
        };
        let relax = core::mem::take(&mut self.is_warm_start);
        for index in 0..self.island_count {
            if let Some(mut island) = Island::at(self, index) {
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
        if let Some(island) = self.islands.get(row.island as usize)
            && let Some(jacobian) = self.jacobians.all().part(row.span, row.is_triple)
        {
            for vector in rolled([&mut *self.free, &mut *self.retired]) {
                let own = vector.get_mut(island.first_place as usize..).unwrap_or_default();
                jacobian.add_impulse(impulse, own);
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
        let results = self.change.iter_mut().zip(&mut *self.gradient).take(self.velocity_count);
        for ((free, retired), (change, gradient)) in
            rolled(self.free.iter_mut().zip(&mut *self.retired).zip(results))
        {
            // With `u = y + Bᵀ λ` taken away, `y` is `−Bᵀ λ`.
            *free += *gradient - *change;
            (*retired, *change, *gradient) = (T::ZERO, T::ZERO, T::ZERO);
        }
    }
}

fn dot<T: Real>(a: &[T; 3], b: &[T; 3]) -> T {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn inner<T: Real>(a: &[T], b: &[T]) -> T {
    rolled(a.iter().zip(b)).fold(T::ZERO, |sum, (a, b)| sum + *a * *b)
}

fn largest<T: Real>([a, b, c]: [T; 3]) -> T {
    max(kinelet_math::abs(a), max(kinelet_math::abs(b), kinelet_math::abs(c)))
}
