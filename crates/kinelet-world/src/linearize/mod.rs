//! The `A` and `B` of a step, by central differences of the step itself.

mod chart;
mod coordinate;
mod definition;
mod elimination;
mod error;
mod motion;
mod trial;

use kinelet_math::Real;
use kinelet_math::nalgebra::{SMatrix, SVector};
use kinelet_state::{StateSize, Word};

pub use definition::{ControlInput, LinearizationDef, StateCoordinate};
pub use error::LinearizeError;

use crate::error::require;
use crate::{Capacity, Component, World};

/// A step near a world's present state and inputs: `x′ = A x + B u + drift`, where `x`, `x′` and `u`
/// are departures from those. The state has `X` entries and the input `U`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "Linearisation", alias = "Jacobian")]
pub struct Linearization<T: Real, const X: usize, const U: usize> {
    a: SMatrix<T, X, X>,
    b: SMatrix<T, X, U>,
    drift: SVector<T, X>,
}

impl<T: Real, const X: usize, const U: usize> Linearization<T, X, U> {
    /// The words of scratch that [`World::linearize_with`] needs, for a world of this capacity and
    /// lent components that save `components` ([`StateSize::ZERO`] without any).
    pub const fn words(capacity: &Capacity, components: StateSize) -> usize {
        trial::words::<T>(capacity, components, X)
    }

    /// How the state after the step depends on the state before it.
    pub const fn a(&self) -> &SMatrix<T, X, X> {
        &self.a
    }

    /// How it depends on the inputs.
    pub const fn b(&self) -> &SMatrix<T, X, U> {
        &self.b
    }

    /// How the step changes the present state, under the present inputs: zero at an equilibrium.
    pub const fn drift(&self) -> &SVector<T, X> {
        &self.drift
    }
}

impl<T: Real> World<'_, T> {
    /// Linearises a step about the present state and inputs. It takes `2 (X + U + 1)` trial steps,
    /// and leaves the world as it was, bit for bit.
    ///
    /// `X` must be twice the number of coordinates, and `U` the number of inputs. `scratch` needs
    /// [`Linearization::words`].
    pub fn linearize<const X: usize, const U: usize>(
        &mut self,
        definition: &LinearizationDef<'_, T>,
        scratch: &mut [Word],
    ) -> Result<Linearization<T, X, U>, LinearizeError> {
        self.linearize_with(definition, &mut (), scratch)
    }

    /// [`linearize`](Self::linearize), with lent components, whose state is put back too. `X` also
    /// counts the [lent states](LinearizationDef::lent_states).
    pub fn linearize_with<const X: usize, const U: usize>(
        &mut self,
        definition: &LinearizationDef<'_, T>,
        components: &mut (impl Component<T> + ?Sized),
        scratch: &mut [Word],
    ) -> Result<Linearization<T, X, U>, LinearizeError> {
        let states = 2 * definition.coordinates.len() + definition.lent_states.len();
        require(X == states, "X", "be twice the number of coordinates, plus the lent states")?;
        require(U == definition.inputs.len(), "U", "be the number of inputs")?;
        let (mut a, mut b, mut drift) = ([[T::ZERO; X]; X], [[T::ZERO; X]; U], [T::ZERO; X]);
        let columns = a.iter_mut().chain(&mut b).map(|column| column.as_mut_slice());
        trial::differentiate(self, components, definition, scratch, &mut { columns }, &mut drift)?;
        Ok(Linearization { a: a.into(), b: b.into(), drift: drift.into() })
    }
}
