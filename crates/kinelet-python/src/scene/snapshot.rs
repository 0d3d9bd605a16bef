//! Saving and restoring, in the bytes that firmware reads and writes.

use super::{Running, Scene, with_scene};
use crate::error::refused;
use kinelet_math::Real;
use kinelet_state::Word;
use kinelet_world::{Snapshot, SnapshotError};
use pyo3::prelude::*;

impl<T: Real> Running<'_, T> {
    fn save(&self) -> Result<Vec<u8>, SnapshotError> {
        let size = self.simulation.snapshot_size();
        let (mut memory, mut bytes) =
            (vec![Word::UNINIT; size.words::<T>()], vec![0; size.bytes::<T>()]);
        let mut snapshot = Snapshot::new(&mut memory, size)?;
        self.simulation.save(&mut snapshot)?;
        let length = snapshot.write_bytes(&mut bytes)?;
        bytes.truncate(length);
        Ok(bytes)
    }

    fn restore(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        let size = self.simulation.snapshot_size();
        let mut memory = vec![Word::UNINIT; size.words::<T>()];
        let mut snapshot = Snapshot::new(&mut memory, size)?;
        snapshot.read_bytes(bytes)?;
        self.simulation.restore(&mut snapshot).map(drop)
    }
}

#[pymethods]
impl Scene {
    /// A snapshot as firmware writes one. It holds measures only if the scene has a sensor, or an
    /// input that reads a column.
    fn save(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        with_scene!(self, py, |it| it.save()).map_err(refused)
    }

    /// Goes back to what `save`, or this scene's firmware, saved. If that is refused, nothing changes.
    fn restore(&self, py: Python<'_>, snapshot: &[u8]) -> PyResult<()> {
        with_scene!(self, py, |it| it.restore(snapshot)).map_err(refused)
    }
}
