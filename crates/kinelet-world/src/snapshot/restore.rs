//! Going back to a saved state, wholly or not at all.

use kinelet_math::{Real, all_finite};
use kinelet_state::{NumericState, StateBuffer, StateError, StateReader, StateSize};

use super::caches::{SOLVER_VERSION, contacts_size};
use super::error::SnapshotError;
use super::section::{Image, Section, Written};
use crate::{Pool, World};

/// How a restore went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct RestoreReport {
    /// Whether warm starts or contacts were left out, because another version of the solver wrote
    /// them or there is no room for them. The physical state is exact all the same, but later steps
    /// will differ slightly from the saved run's.
    pub caches_dropped: bool,
}

/// Fills `buffer` with the components' section, which is empty if they have no state.
pub(super) fn save_components<T: Real, C: NumericState<T> + ?Sized>(
    components: &C,
    buffer: &mut StateBuffer<'_, T>,
) -> Result<(), SnapshotError> {
    if !components.has_state() {
        return Ok(());
    }
    buffer.save(components).map_err(|error| match error {
        StateError::Overflow { .. } => SnapshotError::Full,
        error => SnapshotError::Component(error),
    })
}

fn restore_components<T: Real, C: NumericState<T> + ?Sized>(
    components: &mut C,
    mut reader: StateReader<'_, T>,
) -> Written {
    match (components.has_state(), reader.remaining() != StateSize::ZERO) {
        (true, true) => reader.restore(components),
        (false, false) => Ok(()),
        _ => Err(StateError::Incompatible),
    }
}

impl<T: Real> World<'_, T> {
    /// `spare` keeps the components' present state until the restore is sure to succeed.
    pub(super) fn restore<C: NumericState<T> + ?Sized>(
        &mut self,
        image: &Image<'_, T>,
        components: &mut C,
        spare: &mut StateBuffer<'_, T>,
    ) -> Result<RestoreReport, SnapshotError> {
        self.check_image(image)?;
        save_components(components, spare)?;
        restore_components(components, image.reader(Section::Components))
            .map_err(SnapshotError::Component)
            .and_then(|()| self.read_image(image))
            .inspect_err(|_| _ = restore_components(components, spare.reader()))
    }

    #[inline(never)]
    fn check_image(&self, image: &Image<'_, T>) -> Result<(), SnapshotError> {
        let own = self.contents();
        if image.contents.topology != own.topology {
            return Err(SnapshotError::Topology);
        }
        let sound = Section::PHYSICAL.into_iter().all(|section| {
            image.contents.size(section) == own.size(section) && all_finite(image.lists(section).1)
        });
        (sound && self.check_physical(image).is_ok()).then_some(()).ok_or(SnapshotError::Invalid)
    }

    #[inline(never)]
    fn read_image(&mut self, image: &Image<'_, T>) -> Result<RestoreReport, SnapshotError> {
        self.read_physical(image).map_err(|_| SnapshotError::Invalid)?;
        self.contacts.events.forget_after(self.time);
        let caches = [Section::WarmStarts, Section::Contacts].map(|section| image.lists(section));
        Ok(RestoreReport { caches_dropped: !self.read_caches(caches) })
    }
}

/// The same state as a [`Snapshot`](crate::Snapshot) has, so that a world can be saved among other
/// components. It always takes the room of a full pool of contacts. Only [`World::step`] advances it.
impl<T: Real> NumericState<T> for World<'_, T> {
    fn has_state(&self) -> bool {
        true
    }

    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        self.write_sections(&StateBuffer::new(&mut [], &mut []), buffer)?;
        let [used, all] =
            [self.contacts.records().len(), self.capacity.size(Pool::Contacts)].map(contacts_size);
        (used.integers()..all.integers()).try_for_each(|_| buffer.push_u32(0))?;
        buffer.push_reals_with(all.reals().saturating_sub(used.reals()), |it| it.fill(T::ZERO))
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let mut contents = self.contents();
        contents.sizes[Section::Contacts as usize] =
            contacts_size(self.capacity.size(Pool::Contacts));
        let size = contents.total();
        let (integers, reals) =
            (reader.read_integers(size.integers())?, reader.read_reals(size.reals())?);
        let image = Image { contents: &contents, integers, reals };
        let restored = self.check_image(&image).and_then(|()| self.read_image(&image));
        restored.map(drop).map_err(|_| StateError::Invalid)
    }

    fn state_version(&self) -> u32 {
        (self.topology() >> 32) as u32 ^ SOLVER_VERSION
    }
}
