//! The rows that are held at a bound, with their multipliers.
//!
//! With `b` the bounds less the offsets, the shortest point on these rows is `w = Qᵀ z`, where
//! `z = L⁻¹ b`, and their multipliers are `λ = L⁻ᵀ z`. Then `w = Mᵀ λ`, so a lower bound's multiplier
//! must not be negative, nor an upper one's positive.

use kinelet_math::{Real, abs, max};
use kinelet_state::Arena;

use super::QpRow;
use super::dense::copy;
use super::factors::Factors;

/// The rounding error of a sum, as a fraction of the sizes of its terms.
pub(super) fn rounding<T: Real>() -> T {
    T::of(4.0) * T::EPSILON
}

/// An active row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member<T> {
    pub row: usize,
    /// 1 at the lower bound and −1 at the upper; 0 if they are equal.
    pub side: T,
    /// It keeps the sign of `side` throughout.
    pub multiplier: T,
    /// The bound, less the row's offset.
    pub level: T,
    norm: T,
    length: usize,
}

#[derive(Debug)]
pub(super) struct ActiveSet<'m, T> {
    factors: Factors<'m, T>,
    members: &'m mut [Member<T>],
    compliances: &'m mut [T],
    /// `z`, of which the first `solved` entries are up to date.
    coordinates: &'m mut [T],
    /// The multipliers at the shortest point.
    goals: &'m mut [T],
    /// `w`, with the terms of the first `summed` entries of `z`.
    point: &'m mut [T],
    solved: usize,
    summed: usize,
    /// How many of the rows are soft.
    soft: usize,
    /// Whether the last row is a combination of the others.
    dependent: bool,
}

impl<'m, T: Real> ActiveSet<'m, T> {
    pub(super) const fn words(capacity: usize, variables: usize) -> usize {
        Factors::<T>::words(capacity, variables)
            .saturating_add(Arena::words::<Member<T>>(capacity))
            .saturating_add(Arena::words::<T>(capacity).saturating_mul(3))
            .saturating_add(Arena::words::<T>(variables))
    }

    pub(super) fn new(capacity: usize, variables: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            factors: Factors::new(capacity, variables, arena)?,
            members: arena.take(capacity, Member::default())?,
            compliances: arena.take(capacity, T::ZERO)?,
            coordinates: arena.take(capacity, T::ZERO)?,
            goals: arena.take(capacity, T::ZERO)?,
            point: arena.take(variables, T::ZERO)?,
            solved: 0,
            summed: 0,
            soft: 0,
            dependent: false,
        })
    }

    pub(super) fn members(&self) -> &[Member<T>] {
        self.members.get(..self.factors.count()).unwrap_or_default()
    }

    /// To move the bounds.
    pub(super) fn members_mut(&mut self) -> &mut [Member<T>] {
        (self.solved, self.summed) = (0, 0);
        self.members.get_mut(..self.factors.count()).unwrap_or_default()
    }

    /// What was member `index` before [`clear`](Self::clear), until as many have been added again.
    pub(super) fn former(&self, index: usize) -> Option<Member<T>> {
        self.members.get(index).copied()
    }

    pub(super) fn is_dependent(&self) -> bool {
        self.dependent
    }

    pub(super) fn clear(&mut self) {
        self.factors.truncate(0, 0);
        (self.solved, self.summed, self.soft, self.dependent) = (0, 0, 0, false);
    }

    /// Adds row `index`, whose `entries` have no trailing zeros, at the bound on `side`.
    pub(super) fn add(
        &mut self,
        index: usize,
        row: &QpRow<T>,
        entries: &[T],
        side: T,
        multiplier: T,
    ) -> Option<()> {
        let k = self.factors.count();
        let level = row.bound(side) - row.offset;
        *self.members.get_mut(k)? =
            Member { row: index, side, multiplier, level, norm: row.norm, length: entries.len() };
        *self.compliances.get_mut(k)? = row.compliance;
        let compliances = self.compliances.get(..if self.soft > 0 { k } else { 0 })?;
        self.factors.push(entries, row.norm, row.compliance, compliances)?;
        self.soft += usize::from(row.compliance > T::ZERO);
        self.judge_last()
    }

    pub(super) fn remove(&mut self, index: usize) -> Option<Member<T>> {
        let (count, member) = (self.factors.count(), *self.members().get(index)?);
        self.soft -= usize::from(*self.compliances.get(index)? > T::ZERO);
        self.factors.remove(index)?;
        for i in index + 1..count {
            *self.members.get_mut(i - 1)? = *self.members.get(i)?;
            *self.compliances.get_mut(i - 1)? = *self.compliances.get(i)?;
        }
        (self.solved, self.summed) = (self.solved.min(index), 0);
        let width = self.members().iter().fold(0, |width, member| member.length.max(width));
        self.factors.truncate(count - 1, width);
        self.dependent &= index + 1 < count;
        if self.dependent {
            self.judge_last()?;
        }
        Some(member)
    }

    /// Decides whether the last row's distance from the others is only rounding.
    fn judge_last(&mut self) -> Option<()> {
        let (norm, pivot) = (self.members().last()?.norm, self.factors.last_pivot());
        let is_hard = *self.compliances.get(self.factors.count() - 1)? == T::ZERO;
        self.dependent = false;
        if is_hard && pivot <= norm * T::of(0.01) {
            self.factors.express_last()?;
            self.dependent = pivot <= self.combined_noise(&|member| member.norm);
        }
        if self.dependent {
            self.factors.flatten_last();
        }
        Some(())
    }

    /// The rounding error of the last row's `size` less the combination of the others'.
    fn combined_noise(&self, size: &dyn Fn(&Member<T>) -> T) -> T {
        let weights = self.factors.combination().iter().copied().chain([T::ONE]);
        let terms = self.members().iter().zip(weights);
        rounding::<T>() * terms.fold(T::ZERO, |sum, (member, d)| sum + abs(d) * size(member))
    }

    /// For a dependent last row: by how much it falls below its bound while the others are at theirs,
    /// or 0 if that is within rounding, given the `size` of the numbers in each row's value.
    pub(super) fn shortfall(&self, size: &dyn Fn(&Member<T>) -> T) -> T {
        let own = self.members().last().map_or(T::ZERO, |last| last.level);
        let terms = self.members().iter().zip(self.factors.combination());
        let shortfall = terms.fold(own, |rest, (member, &d)| rest - d * member.level);
        if abs(shortfall) > self.combined_noise(size) { shortfall } else { T::ZERO }
    }

    /// For a dependent last row: moves force onto it from the others, in the direction `sign`, which
    /// leaves the point where it is. Returns the first to be relieved of all of it. If there is none,
    /// the combination proves that the bounds contradict each other (Farkas's lemma).
    pub(super) fn exchange(&mut self, sign: T) -> Option<usize> {
        let noise = self.combined_noise(&|member| member.norm);
        let (last, others) = self.members.get_mut(..self.factors.count())?.split_last_mut()?;
        let combination = self.factors.combination();
        let (mut step, mut blocker) = (T::INFINITY, None);
        for (i, (member, &d)) in others.iter().zip(combination).enumerate() {
            let relief = member.side * sign * d;
            if relief * member.norm > noise && abs(member.multiplier) < step * relief {
                (step, blocker) = (abs(member.multiplier) / relief, Some(i));
            }
        }
        blocker?;
        last.multiplier += step * sign;
        for (member, &d) in others.iter_mut().zip(combination) {
            member.push(-step * sign * d);
        }
        blocker
    }

    /// Moves the multipliers towards those of the shortest point. Returns the first that would change
    /// sign on the way, and stops there.
    pub(super) fn advance(&mut self) -> Option<usize> {
        self.solve_coordinates()?;
        let members = self.members.get_mut(..self.factors.count())?;
        let goals = self.goals.get_mut(..members.len())?;
        copy(goals, self.coordinates);
        self.factors.solve_upper(goals);
        let (mut step, mut blocker) = (T::ONE, None);
        for (i, (member, &goal)) in members.iter().zip(goals.iter()).enumerate() {
            if goal * member.side < T::ZERO {
                let fraction = member.multiplier / (member.multiplier - goal);
                if fraction <= step {
                    (step, blocker) = (fraction, Some(i));
                }
            }
        }
        for (member, &goal) in members.iter_mut().zip(goals.iter()) {
            match blocker {
                Some(_) => member.push(step * (goal - member.multiplier)),
                None => member.multiplier = goal,
            }
        }
        blocker
    }

    fn solve_coordinates(&mut self) -> Option<()> {
        let coordinates = self.coordinates.get_mut(..self.factors.count())?;
        for (z, member) in coordinates.iter_mut().zip(self.members.iter()).skip(self.solved) {
            *z = member.level;
        }
        self.factors.solve_lower(coordinates, self.solved);
        self.solved = coordinates.len();
        Some(())
    }

    /// Finds the shortest [`point`](Self::point).
    pub(super) fn locate(&mut self) -> Option<()> {
        self.solve_coordinates()?;
        if self.summed == 0 {
            self.point.fill(T::ZERO);
        }
        self.factors.accumulate(self.coordinates.get(..self.solved)?, self.summed, self.point)?;
        self.summed = self.solved;
        Some(())
    }

    /// The point last located, without its trailing zeros.
    pub(super) fn point(&self) -> &[T] {
        self.point.get(..self.factors.width()).unwrap_or_default()
    }
}

impl<T: Real> Member<T> {
    /// Adds to the multiplier, which rounding must not carry through zero.
    fn push(&mut self, change: T) {
        self.multiplier += change;
        if self.side != T::ZERO {
            self.multiplier = max(self.multiplier * self.side, T::ZERO) * self.side;
        }
    }
}
