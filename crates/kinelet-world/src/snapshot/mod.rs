//! Saving a world's state, going back to it, and sending it elsewhere as bytes.
//!
//! State is a list of [sections](section::Section), each of integers and reals. One function
//! writes each section, whether to memory, to a count of its size, or to the hash.

mod bytes;
mod caches;
mod error;
mod hash;
mod physical;
mod restore;
mod ring;
mod section;
mod size;
mod topology;
mod write;

use kinelet_math::Real;
use kinelet_state::{NumericState, Time, Word};

pub use error::SnapshotError;
pub use restore::RestoreReport;
pub use ring::SnapshotRing;
pub use size::SnapshotSize;

use crate::World;

/// The state of a world and its lent components at one instant, in the caller's memory.
///
/// It holds what steps change, and inputs that are held: forces, and the targets of motors and
/// kinematic bodies. It holds no parameters, so restoring undoes no tuning. Without components,
/// lend `&()` and `&mut ()`.
///
/// ```
/// use kinelet_shape::MassProperties;
/// use kinelet_state::{Time, Word};
/// use kinelet_world::{BodyDef, Capacity, Snapshot, SnapshotSize, World};
///
/// const CAPACITY: Capacity = Capacity::new().bodies(1);
/// const SIZE: SnapshotSize = SnapshotSize::new(&CAPACITY);
/// let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
/// let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
/// world.add_body(&BodyDef::dynamic(MassProperties::UNIT))?;
///
/// let mut memory = [Word::UNINIT; SIZE.words::<f32>()];
/// let mut snapshot = Snapshot::new(&mut memory, SIZE)?;
/// snapshot.save(&world, &())?;
/// let before = world.hash();
/// world.step(Time::from_millis(1))?;
/// snapshot.restore(&mut world, &mut ())?;
/// assert_eq!(world.hash(), before);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Snapshot<'m, T: Real>(pub(crate) SnapshotRing<'m, T>);

impl<'m, T: Real> Snapshot<'m, T> {
    /// An empty snapshot in `memory`, which must have at least `size.words::<T>()` words.
    pub fn new(memory: &'m mut [Word], size: SnapshotSize) -> Result<Self, SnapshotError> {
        SnapshotRing::new(memory, size, 1).map(Self)
    }

    /// Replaces what it holds by the present state. If that is refused, it keeps what it held.
    pub fn save<C: NumericState<T> + ?Sized>(
        &mut self,
        world: &World<'_, T>,
        components: &C,
    ) -> Result<(), SnapshotError> {
        self.0.push(world, components)
    }

    /// Puts a world of the same topology, and its components, in the saved state. Handles stay
    /// valid, a fault is cleared, and unread contact events from after that time are dropped.
    ///
    /// If it is refused, neither the world nor any component has changed.
    pub fn restore<C: NumericState<T> + ?Sized>(
        &mut self,
        world: &mut World<'_, T>,
        components: &mut C,
    ) -> Result<RestoreReport, SnapshotError> {
        self.0.restore(0, world, components)
    }

    /// The world's time when it was saved; `None` if it is empty.
    pub fn time(&self) -> Option<Time> {
        self.0.time(0)
    }

    /// Writes it at the start of `bytes`, and returns the length. [`SnapshotSize::bytes`] is
    /// always enough.
    pub fn write_bytes(&self, bytes: &mut [u8]) -> Result<usize, SnapshotError> {
        self.0.write_bytes(0, bytes)
    }

    /// Replaces what it holds by the snapshot at the start of `bytes`, and returns that one's
    /// length. If the bytes are refused, it keeps what it held.
    pub fn read_bytes(&mut self, bytes: &[u8]) -> Result<usize, SnapshotError> {
        self.0.push_bytes(bytes)
    }
}
