//! A ready-made block with a diagonal mass matrix.

use kinelet_math::Real;

use crate::Variables;
use crate::slice::{add_scaled, copy};

/// A block of `N` velocities, each with a mass of its own: a flywheel, a particle, a ball.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Diagonal<T, const N: usize> {
    inverse_masses: [T; N],
    velocities: [T; N],
}

impl<T: Real, const N: usize> Diagonal<T, N> {
    /// Masses in kg or kg·m², and velocities in m/s or rad/s. `None` unless every mass is positive
    /// and finite.
    pub fn new(masses: [T; N], velocities: [T; N]) -> Option<Self> {
        let positive = masses.iter().all(|&mass| mass >= T::MIN_POSITIVE && mass < T::INFINITY);
        positive.then(|| Self { inverse_masses: masses.map(|mass| T::ONE / mass), velocities })
    }

    /// The velocities, m/s or rad/s.
    pub const fn velocities(&self) -> [T; N] {
        self.velocities
    }

    /// The velocities, to change.
    pub const fn velocities_mut(&mut self) -> &mut [T; N] {
        &mut self.velocities
    }
}

impl<T: Real, const N: usize> Variables<T> for Diagonal<T, N> {
    fn dimension(&self) -> usize {
        N
    }
    fn read_velocities(&self, velocities: &mut [T]) {
        copy(velocities, &self.velocities);
    }
    fn add_velocities(&mut self, change: &[T]) {
        add_scaled(&mut self.velocities, change, T::ONE);
    }
    fn apply_inverse_mass(&self, impulse: &[T], change: &mut [T]) {
        for ((change, &impulse), &inverse) in
            change.iter_mut().zip(impulse).zip(&self.inverse_masses)
        {
            *change = inverse * impulse;
        }
    }
}
