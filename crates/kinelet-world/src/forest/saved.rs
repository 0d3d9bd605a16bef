//! The forest in a snapshot's cache: what a later step needs beyond the bodies' states to repeat its bits.

use kinelet_math::{Real, Wrench, abs, rotation};
use kinelet_state::{StateError, StateReader, StateSize};

use super::energy::Balance;
use super::{Coordinate, Forest, Stale};
use crate::body::{Bodies, zero};
use crate::joint::Joints;
use crate::robot::check_size;

const NODE_REALS: usize = 10;
const AXIS_REALS: usize = 6;

impl<T: Real> Forest<'_, T> {
    /// What this many nodes, axes and mimic joints take.
    pub(crate) const fn saved_size([nodes, axes, mimics]: [usize; 3]) -> StateSize {
        let reals =
            nodes.saturating_mul(NODE_REALS).saturating_add(axes.saturating_mul(AXIS_REALS));
        StateSize::new(4, reals.saturating_add(mimics).saturating_add(4))
    }

    /// The nodes and the axes that are saved. Those that the plan does not use are zeros, so that the
    /// size does not depend on which joints act.
    fn saved_counts(&self, bodies: &Bodies<'_, T>) -> [usize; 2] {
        let attached =
            bodies.others().filter(|body| body.is_dynamic() && body.is_attached()).count();
        [self.robot_share[0] + attached, self.robot_share[1] + 6 * attached]
    }

    /// The nodes and the axes that will outlive the next substep's start.
    fn lasting(&self) -> [usize; 2] {
        if self.stale == Stale::Everything {
            self.robot_share
        } else {
            [self.nodes.len(), self.axes.len()]
        }
    }

    pub(crate) fn saved_flags(&self) -> [u32; 4] {
        [self.stale as u32, self.is_cut.into(), self.is_continuous.into(), self.is_smooth.into()]
    }

    pub(crate) fn save(
        &self,
        bodies: &Bodies<'_, T>,
        write: &mut dyn FnMut(&[T]) -> Result<(), StateError>,
    ) -> Result<(), StateError> {
        let ([nodes, axes], lasting) = (self.saved_counts(bodies), self.lasting());
        for index in 0..nodes {
            let node = self.nodes.get(index).filter(|_| index < lasting[0]);
            let (rotation, load) =
                node.map_or((rotation::identity(), Wrench::ZERO), |it| (it.rotation, it.last_load));
            write(rotation.coords.as_slice())?;
            write(&load.to_array())?;
        }
        for index in 0..axes {
            let own = self.coordinates.get(index).filter(|_| index < lasting[1]).copied();
            let own = own.unwrap_or(Coordinate::along(zero()));
            write(&[own.position, own.remainder, own.velocity])?;
            write(&[own.acceleration, own.jerk, own.last_force])?;
        }
        let Balance { kinetic, error, drift, peak } = self.balance;
        write(&[kinetic, error, drift, peak])?;
        self.mimics.iter().try_for_each(|mimic| write(&[mimic.force]))
    }

    /// Reads the flags and the reals, once the bodies and joints have been restored.
    pub(crate) fn restore(
        &mut self,
        reader: &mut StateReader<'_, T>,
        bodies: &mut Bodies<'_, T>,
        joints: &mut Joints<'_, T>,
    ) -> Result<(), StateError> {
        let stale = [Stale::Nothing, Stale::Velocities, Stale::Everything]
            .get(reader.read_u32()? as usize)
            .copied();
        let (stale, is_cut) = (stale.ok_or(StateError::Invalid)?, reader.read_bool()?);
        self.plan(bodies, joints, is_cut);
        (self.stale, self.is_continuous, self.is_smooth) =
            (stale, reader.read_bool()?, reader.read_bool()?);
        let ([nodes, axes], lasting) = (self.saved_counts(bodies), self.lasting());
        for index in 0..nodes {
            let ([x, y, z, w], load) = (reader.read_array()?, reader.read_array()?);
            if abs(x * x + y * y + z * z + w * w - T::ONE) > T::of(0.01) {
                return Err(StateError::Invalid);
            }
            if let Some(node) = self.nodes.get_mut(index).filter(|_| index < lasting[0]) {
                let saved = rotation::from_wxyz_unchecked(w, x, y, z);
                // A hinge's placement is a parameter, and only its sign is state.
                if node.turns_freely || saved.coords == -node.rotation.coords {
                    node.rotation = saved;
                }
                node.last_load = Wrench::from_array(load);
            }
        }
        for index in 0..axes {
            let (state, history): ([T; 3], _) = (reader.read_array()?, reader.read_array()?);
            state.into_iter().try_for_each(check_size).map_err(|_| StateError::Invalid)?;
            if let Some(own) = self.coordinates.get_mut(index).filter(|_| index < lasting[1]) {
                [own.position, own.remainder, own.velocity] = state;
                [own.acceleration, own.jerk, own.last_force] = history;
            }
        }
        let [kinetic, error, drift, peak] = reader.read_array()?;
        self.balance = Balance { kinetic, error, drift, peak };
        self.mimics
            .iter_mut()
            .try_for_each(|mimic| reader.read_real().map(|force| mimic.force = force))?;
        self.place(0..lasting[0]);
        if !self.puts_bodies_back(bodies, lasting[0]) {
            // Masses or dimensions have been tuned since, so the bodies' own states decide.
            self.stale = Stale::Everything;
        }
        Ok(())
    }

    /// Whether the first `count` nodes put every dynamic body just where it is.
    fn puts_bodies_back(&self, bodies: &Bodies<'_, T>, count: usize) -> bool {
        bodies.others().filter(|body| body.is_dynamic() && (body.node as usize) < count).all(
            |body| {
                let mut carried = *body;
                self.node(body.node).into_iter().for_each(|node| node.carry(&mut carried));
                (carried.now.position, carried.now.rotation.coords)
                    == (body.now.position, body.now.rotation.coords)
            },
        )
    }
}
