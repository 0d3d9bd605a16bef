//! Weighing a payload by recursive least squares.

use kinelet_math::{
    Cholesky, Real, Twist, Vector3, Wrench, abs, all_finite, max, min, norm, rotation, sqrt,
};
use kinelet_state::{
    Arena, NumericState, StateBuffer, StateError, StateReader, StateSize, Time, Word,
};

use super::LowPass;
use super::balance::Balance;
use crate::configuration::read_into;
use crate::spatial::cross;
use crate::{Dynamics, FrameId, Inertia, Loads, RobotError, Sample, task};

/// A joint's equation: the factors of the mass and of its moment along x, y and z, then the torque.
type Row<T> = [T; 5];

/// Finds the mass and the centre of mass of whatever is fixed to a frame, as the robot moves.
///
/// The torques that the model without a payload leaves unexplained are linear in those four
/// numbers. Both sides of that equation pass through the same low-pass filter, so no acceleration
/// is needed. The payload's inertia about its own centre is not found.
#[derive(Debug)]
pub struct PayloadEstimator<'m, T: Real> {
    frame: FrameId,
    balance: Balance<'m, T>,
    filter: LowPass<T>,
    memory: Time,
    min_speed: T,
    /// Each joint's row after each of the two filters.
    rows: &'m mut [[Row<T>; 2]],
    columns: &'m mut [Twist<T>],
    velocity: Twist<T>,
    /// The mean of `row rowᵀ` (its first four rows), and the seconds that it spans.
    products: [Row<T>; 4],
    span: T,
}

impl<'m, T: Real> PayloadEstimator<'m, T> {
    /// The size of its state, for a robot with this many entries in `v`.
    pub const fn state_size(velocities: usize) -> StateSize {
        StateSize::new(1, velocities.saturating_mul(12).saturating_add(27))
    }

    /// The words of memory for a robot with this many entries in `v`.
    pub const fn words(velocities: usize) -> usize {
        Balance::<T>::words(velocities)
            .saturating_add(Arena::words::<[Row<T>; 2]>(velocities))
            .saturating_add(Arena::words::<Twist<T>>(velocities))
    }

    /// An estimator for a payload on `frame`, in at least [`words`](Self::words) of `memory`.
    pub fn new(
        velocities: usize,
        frame: FrameId,
        memory: &'m mut [Word],
    ) -> Result<Self, RobotError> {
        let (small, mut arena) =
            (RobotError::Memory { needed: Self::words(velocities) }, Arena::new(memory));
        Ok(Self {
            frame,
            balance: Balance::new(velocities, &mut arena).ok_or(small)?,
            filter: LowPass::new(T::of(20.0), T::of(20.0))?,
            memory: Time::from_secs(10),
            min_speed: T::ZERO,
            rows: arena.take(velocities, [[T::ZERO; 5]; 2]).ok_or(small)?,
            columns: arena.take(velocities, Twist::ZERO).ok_or(small)?,
            velocity: Twist::ZERO,
            products: [[T::ZERO; 5]; 4],
            span: T::ZERO,
        })
    }

    /// Sets the filter's bandwidth, rad/s; 20 at first. Keep it above the motion's frequencies.
    pub fn set_bandwidth(&mut self, bandwidth: T) -> Result<(), RobotError> {
        self.filter = LowPass::new(bandwidth, bandwidth)?;
        Ok(())
    }

    /// Sets the time in which a sample's weight falls to 1/e; 10 s at first. Nothing is forgotten
    /// while no joint is used.
    pub fn set_memory(&mut self, memory: Time) -> Result<(), RobotError> {
        RobotError::require(memory > Time::ZERO, "the memory", "longer than zero")?;
        self.memory = memory;
        Ok(())
    }

    /// Leaves out each joint while it is slower than `speed` (rad/s or m/s); 0 at first. Set it for
    /// geared joints: one that sticks bears an unknown part of the load by friction.
    pub fn set_min_speed(&mut self, speed: T) -> Result<(), RobotError> {
        RobotError::require(speed >= T::ZERO, "the least speed", "zero or more")?;
        self.min_speed = speed;
        Ok(())
    }

    /// Takes a sample. Any payload in `loads` is ignored, so the estimate can be applied while this
    /// runs. A sample that is refused, or after no time, changes nothing.
    ///
    /// Take none while the robot is touched. A steady push cannot be told from weight, and an arm
    /// that compensated for it would rise when let go.
    pub fn update(
        &mut self,
        dynamics: &mut (impl Dynamics<T> + ?Sized),
        loads: &Loads<'_, T>,
        sample: &Sample<'_, T>,
    ) -> Result<(), RobotError> {
        let stepped = self.balance.measure(dynamics, &loads.without_payload(), sample)?;
        let pose = dynamics.frame_jacobian(self.frame, sample.q, self.columns)?;
        let velocity = task::combine(self.columns, sample.v);
        if stepped {
            let seconds: T = sample.elapsed.seconds();
            let Twist { linear, angular } = (velocity - self.velocity) * (T::ONE / seconds);
            let (felt, w) = (linear - loads.gravity(), velocity.angular);
            let [x, y, z] = rotation::to_matrix(&pose.rotation).data.0.map(|axis| {
                let e = Vector3::from(axis);
                Wrench::new(cross(&angular, &e) + cross(&w, &cross(&w, &e)), cross(&e, &felt))
            });
            self.filter.set_step(sample.elapsed);
            self.learn(&[Wrench::new(felt, Vector3::zeros()), x, y, z], sample.v, seconds);
        }
        if stepped || !self.balance.is_primed() {
            self.balance.accept();
            self.velocity = velocity;
        }
        Ok(())
    }

    /// `wrenches` are those that a unit of each unknown takes to move.
    fn learn(&mut self, wrenches: &[Wrench<T>; 4], v: &[T], seconds: T) {
        let (mut products, mut used) = ([[T::ZERO; 5]; 4], false);
        let joints = self.columns.iter().zip(self.balance.unexplained.iter()).zip(v);
        for ([middle, row], ((column, &torque), &v)) in self.rows.iter_mut().zip(joints) {
            // Zeroing both sides before the filter keeps the equation true after it.
            let mut input = [T::ZERO; 5];
            if abs(v) >= self.min_speed {
                (0..4).for_each(|k| input[k] = wrenches[k].power(column));
                (input[4], used) = (-torque, true);
            }
            (0..5).for_each(|k| self.filter.feed(input[k], &mut middle[k], &mut row[k]));
            for i in 0..4 {
                (i..5).for_each(|j| products[i][j] += row[i] * row[j]);
            }
        }
        if used && all_finite(products.as_flattened()) {
            // A mean, unlike a sum or a covariance, stays bounded however long this runs.
            self.span = min(self.span + seconds, max(self.memory.seconds(), seconds));
            let share = seconds / self.span;
            for (mean, &new) in
                self.products.as_flattened_mut().iter_mut().zip(products.as_flattened())
            {
                *mean += share * (new - *mean);
            }
        }
    }

    /// The payload in the frame, as a point mass, for [`Loads::with_payload`]. `None` until its
    /// weight or inertia has loaded a joint.
    ///
    /// A part of the centre that the motion has not shown, such as its height in a single pose, is
    /// taken as zero.
    pub fn estimate(&self) -> Option<Inertia<T>> {
        let p = &self.products;
        let moments = p[1][1] + p[2][2] + p[3][3];
        let ridge = if moments > T::ZERO { T::of(2e-5) * moments } else { T::ONE };
        let mut normal = [[T::ZERO; 4]; 4];
        for i in 0..4 {
            (i..4).for_each(|j| normal[i][j] = p[i][j]);
            normal[i][i] += if i > 0 { ridge } else { T::ZERO };
        }
        let solution = Cholesky::<T, 4>::new(&normal.into())?.solve(&p.map(|row| row[4]).into());
        let [[mass, x, y, z]] = solution.data.0;
        if mass <= T::ZERO {
            return Some(Inertia::ZERO);
        }
        // Noise over a mass near zero must not put the centre far beyond the robot's own reach.
        let (moment, reach) = (Vector3::new(x, y, z), T::TWO * sqrt(p[0][0] / max(moments, ridge)));
        let payload = Inertia::point(mass, moment / max(mass, norm(&moment) / reach));
        payload.is_valid().then_some(payload)
    }

    /// Forgets everything, such as when the gripper opens or closes.
    pub fn reset(&mut self) {
        self.balance.reset();
        self.rows.fill([[T::ZERO; 5]; 2]);
        (self.velocity, self.products, self.span) = (Twist::ZERO, [[T::ZERO; 5]; 4], T::ZERO);
    }
}

impl<T: Real> NumericState<T> for PayloadEstimator<'_, T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        self.balance.save(buffer)?;
        self.rows.iter().try_for_each(|rows| buffer.push_reals(rows.as_flattened()))?;
        buffer.push_reals(&self.velocity.to_array())?;
        buffer.push_reals(self.products.as_flattened())?;
        buffer.push_real(self.span)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.balance.restore(reader)?;
        self.rows.iter_mut().try_for_each(|rows| read_into(reader, rows.as_flattened_mut()))?;
        self.velocity = Twist::from_array(reader.read_array()?);
        read_into(reader, self.products.as_flattened_mut())?;
        self.span = reader.read_real()?;
        Ok(())
    }
}
