//! A fingerprint of the physical sections.

use kinelet_math::Real;
use kinelet_state::{Arena, NumericState, StateBuffer, StateSize, Word};

use super::error::SnapshotError;
use super::restore::save_components;
use super::section::{Sink, Written};
use crate::World;

/// 64-bit FNV-1a.
#[derive(Clone, Copy)]
struct Fnv(u64);

impl Fnv {
    #[inline(never)]
    fn add(&mut self, value: u64, bytes: usize) {
        for byte in value.to_le_bytes().into_iter().take(bytes) {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}

/// The two lists are hashed apart, so the order of writing one among the other does not matter.
struct Hasher {
    integers: Fnv,
    reals: Fnv,
}

impl<T: Real> Sink<T> for Hasher {
    #[inline(never)]
    fn integers(&mut self, values: &[u32]) -> Written {
        values.iter().for_each(|&value| self.integers.add(value.into(), 4));
        Ok(())
    }

    #[inline(never)]
    fn reals(&mut self, values: &[T]) -> Written {
        values.iter().for_each(|value| self.reals.add(value.to_raw(), size_of::<T>()));
        Ok(())
    }
}

impl<T: Real> World<'_, T> {
    /// A 64-bit hash of the physical state that a [`Snapshot`](crate::Snapshot) holds, without
    /// lent components. Equal runs give equal hashes on every target.
    pub fn hash(&self) -> u64 {
        self.hash_lists(&[], &[])
    }

    /// [`hash`](Self::hash), with the state of lent components; the same if they have none.
    ///
    /// If they have state, `scratch` needs `(StateSize::HEADER + StateSize::of(components))
    /// .words::<T>()` words.
    pub fn hash_with<C: NumericState<T> + ?Sized>(
        &self,
        components: &C,
        scratch: &mut [Word],
    ) -> Result<u64, SnapshotError> {
        if !components.has_state() {
            return Ok(self.hash());
        }
        let (size, given) = (StateSize::HEADER + StateSize::of(components), scratch.len());
        let mut buffer = StateBuffer::in_arena(&mut Arena::new(scratch), size)
            .ok_or(SnapshotError::Memory { needed: size.words::<T>(), given })?;
        save_components(components, &mut buffer)?;
        Ok(self.hash_lists(buffer.integers(), buffer.reals()))
    }

    #[inline(never)]
    fn hash_lists(&self, integers: &[u32], reals: &[T]) -> u64 {
        let start = Fnv(0xcbf2_9ce4_8422_2325);
        let hasher = &mut Hasher { integers: start, reals: start };
        // Hashing cannot fail.
        let _ = (self.write_clock(hasher), self.write_bodies(hasher));
        let _ = (self.write_joints(hasher), self.write_robots(hasher));
        let _ = (Sink::<T>::integers(hasher, integers), hasher.reals(reals));
        hasher.integers.add(hasher.reals.0, 8);
        hasher.integers.0
    }
}
