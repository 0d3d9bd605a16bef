//! Blocks of velocities, and the names that rows give them.

use kinelet_math::Real;

/// A block of velocities with a symmetric positive definite inverse mass: a particle, a rigid
/// body, a whole robot.
///
/// Units and axes are the block's own, and a row's Jacobian must use the same. A rigid body has
/// six: the velocity of its centre of mass (m/s), then its angular velocity (rad/s), in world axes.
/// Solvers pass slices of exactly [`dimension`](Self::dimension) entries.
///
/// ```
/// use kinelet_solver::Variables;
///
/// struct Flywheel {
///     inertia: f32,
///     rate: f32,
/// }
///
/// impl Variables<f32> for Flywheel {
///     fn dimension(&self) -> usize {
///         1
///     }
///     fn read_velocities(&self, velocities: &mut [f32]) {
///         velocities.fill(self.rate);
///     }
///     fn add_velocities(&mut self, change: &[f32]) {
///         self.rate += change.iter().sum::<f32>();
///     }
///     fn apply_inverse_mass(&self, impulse: &[f32], change: &mut [f32]) {
///         change.fill(impulse.iter().sum::<f32>() / self.inertia);
///     }
/// }
/// ```
#[doc(alias = "ChLcpVariables")]
pub trait Variables<T: Real> {
    /// The number of velocities.
    fn dimension(&self) -> usize;

    /// Overwrites `velocities` with the current ones.
    fn read_velocities(&self, velocities: &mut [T]);

    /// Adds to the velocities. A solve calls this once, at its end.
    fn add_velocities(&mut self, change: &[T]);

    /// Overwrites `change` with `M⁻¹ impulse`.
    fn apply_inverse_mass(&self, impulse: &[T], change: &mut [T]);

    /// Whether impulses move the block. If not, rows still see its velocities, as they would a
    /// conveyor's, and neither its inverse mass nor `add_velocities` is called.
    fn is_dynamic(&self) -> bool {
        true
    }
}

impl<T: Real, V: Variables<T> + ?Sized> Variables<T> for &mut V {
    fn dimension(&self) -> usize {
        (**self).dimension()
    }
    fn read_velocities(&self, velocities: &mut [T]) {
        (**self).read_velocities(velocities);
    }
    fn add_velocities(&mut self, change: &[T]) {
        (**self).add_velocities(change);
    }
    fn apply_inverse_mass(&self, impulse: &[T], change: &mut [T]) {
        (**self).apply_inverse_mass(impulse, change);
    }
    fn is_dynamic(&self) -> bool {
        (**self).is_dynamic()
    }
}

/// How a row names a block: by its place in the slice of [`Variables`] that a solver is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Block {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl Block {
    /// No block: an end that is fixed. Its Jacobian is ignored.
    pub const GROUND: Self = Self { index: u32::MAX, generation: 0 };

    /// The block at `index`.
    pub const fn new(index: usize) -> Self {
        // An index too large to hold must name a missing block, never another one or the ground.
        let last = u32::MAX - 1;
        Self { index: if index < last as usize { index as u32 } else { last }, generation: 0 }
    }

    /// The same place with a tag, by which a pool that reuses places can tell a stale name. The
    /// solvers of this crate ignore it.
    #[must_use]
    pub const fn with_generation(self, generation: u32) -> Self {
        Self { generation, ..self }
    }

    /// The place; `None` for the ground.
    pub const fn index(self) -> Option<usize> {
        if self.index == u32::MAX { None } else { Some(self.index as usize) }
    }

    /// The tag; 0 unless set.
    pub const fn generation(self) -> u32 {
        self.generation
    }
}

impl From<usize> for Block {
    fn from(index: usize) -> Self {
        Self::new(index)
    }
}
