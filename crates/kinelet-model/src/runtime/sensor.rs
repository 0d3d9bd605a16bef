//! An ideal IMU or force-torque sensor. Measures add its noise, bias and delay.
//!
//! As in a real IMU, an acceleration is the change of velocity over the step. A load is likewise
//! the balance of momentum of all that lies beyond the sensor. Both are given in the sensor's axes
//! at the middle of the step.

use super::load::{Load, Sums};
use kinelet_math::{Pose, Real, Vector3, Wrench, rotation};
use kinelet_state::{NumericState, StateBuffer, StateError, StateReader, Time};
use kinelet_world::{BodyHandle, World};

#[derive(Clone, Debug)]
pub(crate) struct Sensor<T: Real, S> {
    body: BodyHandle,
    /// The sensor's pose in its body's frame.
    mount: Pose<T>,
    /// The loads beyond a force-torque sensor; `None` for an IMU.
    loads: Option<S>,
    /// The momentum at the last sample.
    last: Option<Instant<T>>,
    /// Specific force and angular velocity, or force and torque.
    pub(crate) reading: [T; 6],
}

#[derive(Clone, Copy, Debug)]
struct Instant<T: Real> {
    pose: Pose<T>,
    /// What lies beyond would have this momentum after half a step of free fall. An IMU has a unit
    /// mass at its own place.
    momentum: Wrench<T>,
}

impl<T: Real, S: AsRef<[Load<T>]>> Sensor<T, S> {
    pub(crate) fn imu(body: BodyHandle, mount: Pose<T>) -> Self {
        Self { body, mount, loads: None, last: None, reading: [T::ZERO; 6] }
    }

    pub(crate) fn force_torque(body: BodyHandle, mount: Pose<T>, loads: S) -> Self {
        Self { loads: Some(loads), ..Self::imu(body, mount) }
    }

    /// Reads the world after a `step`. The first reading is as if nothing accelerated.
    #[inline(never)]
    pub(crate) fn sample(&mut self, world: &World<'_, T>, step: Time) {
        let Ok(body) = world.body(self.body) else {
            self.reading = [T::of(f64::NAN); 6];
            return;
        };
        let (pose, h) = (body.pose() * self.mount, step.seconds::<T>());
        let mut sums = Sums { momentum: Wrench::ZERO, weight: Wrench::ZERO, applied: Wrench::ZERO };
        match &self.loads {
            Some(loads) => {
                loads.as_ref().iter().for_each(|it| _ = it.add(world, pose.position, &mut sums));
            }
            None => {
                sums.momentum.force = body.point_velocity(self.mount.position);
                sums.weight.force = world.gravity();
            }
        }
        let fall = sums.weight * (h * T::HALF);
        let now = Instant { pose, momentum: sums.momentum + fall };
        let last = self.last.replace(now).unwrap_or(now);

        let travel = pose.position - last.pose.position;
        let turn = rotation::to_vector(&(pose.rotation * last.pose.rotation.inverse()));
        let inward = (rotation::from_vector(&(turn * T::HALF)) * last.pose.rotation).inverse();
        let impulse = sums.momentum - fall - last.momentum.shifted(&travel);
        let needed = impulse.shifted(&(travel * -T::HALF)) * (T::ONE / h);
        let [first, second]: [Vector3<T>; 2] = match self.loads {
            Some(_) => {
                let borne = sums.applied - needed;
                [inward * borne.force, inward * borne.torque]
            }
            None => [inward * needed.force, pose.rotation.inverse() * body.velocity().angular],
        };
        self.reading = Wrench::new(first, second).to_array();
    }
}

impl<T: Real, S> NumericState<T> for Sensor<T, S> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        let last = self.last.unwrap_or(Instant { pose: Pose::IDENTITY, momentum: Wrench::ZERO });
        buffer.push_vector(&last.pose.position)?;
        buffer.push_vector(&last.pose.rotation.coords)?;
        buffer.push_reals(&last.momentum.to_array())
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let (position, [x, y, z, w]) = (reader.read_vector::<3>()?, reader.read_array()?);
        let pose = Pose::new(position, rotation::from_wxyz_unchecked(w, x, y, z));
        self.last = Some(Instant { pose, momentum: Wrench::from_array(reader.read_array()?) });
        Ok(())
    }
}
