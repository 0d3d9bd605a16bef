//! Linkages with loops, seen from their driven joints.

mod assembly;
mod definition;
mod reduced;

pub use definition::{ChainDef, Loop};

use kinelet_math::{Real, Twist};
use kinelet_state::{Arena, NumericState, StateBuffer, StateError, StateReader, StateSize, Word};

use crate::configuration::{copy, read_into};
use crate::{Coordinate, CoordinateKind, Dynamics, RobotError};

/// A tree whose loops are closed: a five-bar, a delta, a leg with a parallelogram.
///
/// It implements [`Dynamics`] with `q`, `v` and `tau` for the driven joints alone, so every control
/// law takes it. Each call walks the driven joints in a straight line from a starting pose while
/// it keeps the loops closed, and never steps across a singular pose. So it stays on the branch it
/// was assembled on, or fails with [`RobotError::Unreachable`] or [`RobotError::Singular`].
///
/// The starting pose is the assembly until [`follow`](Self::follow) moves it, and is the only
/// state. Calls with the same `q` share one solution.
#[derive(Debug)]
pub struct ClosedChain<'m, T: Real, D> {
    tree: D,
    loops: &'m [Loop],
    driven: &'m [usize],
    passive: &'m mut [usize],
    coordinates: &'m mut [Coordinate<T>],
    iterations: u32,
    margin: T,
    /// The longest lever in the assembly, m, and the distance that rounding is relative to.
    size: T,
    extent: T,
    /// The squared length of each passive column in the assembly.
    scales: &'m mut [T],
    start: &'m mut [T],

    /// Whether `q`, `jacobian`, `factors` and `ratios` are those of a closed pose.
    solved: bool,
    /// The whole tree's state and torques.
    q: &'m mut [T],
    v: &'m mut [T],
    a: &'m mut [T],
    tau: &'m mut [T],
    spare: &'m mut [T],
    columns: &'m mut [Twist<T>],
    gaps: &'m mut [Twist<T>],
    /// For each loop, the rate of its gap for each coordinate; now and an iteration ago.
    jacobian: &'m mut [Twist<T>],
    last_jacobian: &'m mut [Twist<T>],
    /// Of `Jₚᵀ Jₚ`, where `Jₚ` is the passive columns.
    factors: &'m mut [T],
    /// For each driven joint, the rate of every passive one.
    ratios: &'m mut [T],
    correction: &'m mut [T],
    mass_matrix: &'m mut [T],
}

impl<T: Real> ClosedChain<'_, T, ()> {
    /// The size of its state, for a tree with this many coordinates.
    pub const fn state_size(velocities: usize) -> StateSize {
        StateSize::new(0, velocities)
    }

    /// The words of memory for a tree with this many coordinates, of which `driven` have motors,
    /// and this many loops.
    pub const fn words(velocities: usize, driven: usize, loops: usize) -> usize {
        let passive = velocities.saturating_sub(driven);
        Arena::words::<usize>(passive)
            .saturating_add(Arena::words::<Coordinate<T>>(driven))
            .saturating_add(Arena::words::<T>(velocities).saturating_mul(6))
            .saturating_add(Arena::words::<T>(passive).saturating_mul(2))
            .saturating_add(Arena::words::<T>(passive.saturating_mul(passive)))
            .saturating_add(Arena::words::<T>(passive.saturating_mul(driven)))
            .saturating_add(Arena::words::<T>(driven.saturating_mul(driven)))
            .saturating_add(Arena::words::<Twist<T>>(velocities))
            .saturating_add(Arena::words::<Twist<T>>(loops))
            .saturating_add(
                Arena::words::<Twist<T>>(loops.saturating_mul(velocities)).saturating_mul(2),
            )
    }
}

impl<'m, T: Real, D: Dynamics<T>> ClosedChain<'m, T, D> {
    /// Assembles `tree`, which must have no floating joint, in at least
    /// [`words`](ClosedChain::words) of `memory`.
    ///
    /// # Errors
    /// [`RobotError::Unreachable`] if the loops do not close near the assembly, or too many joints
    /// are driven; [`RobotError::Singular`] if the assembly is singular, or too few are.
    pub fn new(
        tree: D,
        definition: &ChainDef<'m, T>,
        memory: &'m mut [Word],
    ) -> Result<Self, RobotError> {
        let &ChainDef { loops, driven, assembly, iterations, margin } = definition;
        let (n, margin, require) =
            (tree.velocities(), margin.unwrap_or(T::of(0.01)), RobotError::require);
        let floats = tree.coordinates().iter().any(Coordinate::floats);
        require(!floats, "a closed chain's tree", "without floating or ball joints")?;
        let once =
            |&index: &usize| index < n && driven.iter().filter(|&&i| i == index).count() == 1;
        require(
            driven.iter().all(once),
            "each driven joint",
            "a coordinate of the tree, listed once",
        )?;
        require(margin > T::ZERO && margin < T::ONE, "the singular margin", "between 0 and 1")?;
        require(iterations > 0, "the number of iterations", "at least 1")?;
        RobotError::check_length("assembly", assembly, n)?;

        let needed = ClosedChain::<T, ()>::words(n, driven.len(), loops.len());
        let mut chain = Self::allocate(tree, definition, margin, &mut Arena::new(memory))
            .ok_or(RobotError::Memory { needed })?;
        let others = (0..n).filter(|i| !driven.iter().any(|d| d == i));
        chain.passive.iter_mut().zip(others).for_each(|(slot, i)| *slot = i);
        for (position, (slot, &i)) in chain.coordinates.iter_mut().zip(driven).enumerate() {
            if let Some(&coordinate) = chain.tree.coordinates().get(i) {
                *slot = Coordinate { position, ..coordinate };
            }
        }
        chain.assemble(assembly)?;
        Ok(chain)
    }

    fn allocate(
        tree: D,
        definition: &ChainDef<'m, T>,
        margin: T,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let (n, d, loops) = (tree.velocities(), definition.driven.len(), definition.loops.len());
        let m = n.checked_sub(d)?;
        let blank = Coordinate::from_parts(CoordinateKind::Angle, 0, [T::ZERO; 4], [T::ZERO; 3]);
        Some(Self {
            tree,
            loops: definition.loops,
            driven: definition.driven,
            passive: arena.take(m, 0)?,
            coordinates: arena.take(d, blank)?,
            iterations: definition.iterations,
            margin,
            size: T::ONE,
            extent: T::ONE,
            scales: arena.take(m, T::ZERO)?,
            start: arena.take(n, T::ZERO)?,
            solved: false,
            q: arena.take(n, T::ZERO)?,
            v: arena.take(n, T::ZERO)?,
            a: arena.take(n, T::ZERO)?,
            tau: arena.take(n, T::ZERO)?,
            spare: arena.take(n, T::ZERO)?,
            columns: arena.take(n, Twist::ZERO)?,
            gaps: arena.take(loops, Twist::ZERO)?,
            jacobian: arena.take(loops.checked_mul(n)?, Twist::ZERO)?,
            last_jacobian: arena.take(loops.checked_mul(n)?, Twist::ZERO)?,
            factors: arena.take(m.checked_mul(m)?, T::ZERO)?,
            ratios: arena.take(m.checked_mul(d)?, T::ZERO)?,
            correction: arena.take(m, T::ZERO)?,
            mass_matrix: arena.take(d.checked_mul(d)?, T::ZERO)?,
        })
    }

    /// The open tree.
    pub const fn tree_mut(&mut self) -> &mut D {
        &mut self.tree
    }

    /// The positions of all the tree's joints, given those of the driven ones.
    pub fn tree_positions(&mut self, q: &[T]) -> Result<&[T], RobotError> {
        self.close(q)?;
        Ok(self.q)
    }

    /// The velocities of all the tree's joints, given the state of the driven ones.
    pub fn tree_velocities(&mut self, q: &[T], v: &[T]) -> Result<&[T], RobotError> {
        self.close_moving(q, v)?;
        Ok(self.v)
    }

    /// Makes the pose at `q` the one that later calls start from. Call it first in each tick: the
    /// loops then close in two or three iterations, and along the path that the mechanism took.
    pub fn follow(&mut self, q: &[T]) -> Result<(), RobotError> {
        self.close(q)?;
        copy(self.q, self.start);
        Ok(())
    }
}

impl<T: Real, D> NumericState<T> for ClosedChain<'_, T, D> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_reals(self.start)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.solved = false;
        read_into(reader, self.start)
    }
}
