//! A simulated machine with joints that truly stick, and the electronics around it.

use kinelet_math::Real;
use kinelet_robot::{Drive, Dynamics, Loads, Losses};

/// The control period, s.
pub(crate) const TICK: f64 = 1e-3;
const SUBSTEPS: usize = 4;

pub(crate) struct Plant<D, const N: usize> {
    pub dynamics: D,
    pub q: [f64; N],
    pub v: [f64; N],
    /// Dry, viscous and load-dependent friction.
    pub friction: [f64; 3],
    /// How much more dry friction there is at rest.
    pub stiction: f64,
}

impl<D: Dynamics<f64>, const N: usize> Plant<D, N> {
    pub(crate) fn new(dynamics: D, q: [f64; N], friction: [f64; 3]) -> Self {
        Self { dynamics, q, v: [0.0; N], friction, stiction: 0.15 }
    }

    /// One tick under `tau`. Dry friction is the bounded impulse that comes nearest to stopping
    /// each joint, so a stuck joint has no velocity at all.
    pub(crate) fn tick(&mut self, loads: &Loads<'_, f64>, tau: &[f64; N]) {
        let (h, [dry, viscous, ratio]) = (TICK / SUBSTEPS as f64, self.friction);
        let inertial = loads.with_gravity([0.0; 3]).with_external(&[]).with_losses(Losses::None);
        let mut mobility = [[0.0; N]; N];
        for (i, row) in mobility.iter_mut().enumerate() {
            let unit: [f64; N] = core::array::from_fn(|j| f64::from(i == j));
            self.dynamics.forward_dynamics(&inertial, &self.q, &[0.0; N], &unit, row).unwrap();
        }
        let mut impulses = [0.0; N];
        for _ in 0..SUBSTEPS {
            let (v0, mut a) = (self.v, [0.0; N]);
            let driving: [f64; N] = core::array::from_fn(|i| tau[i] - viscous * v0[i]);
            self.dynamics.forward_dynamics(loads, &self.q, &v0, &driving, &mut a).unwrap();
            (0..N).for_each(|i| self.v[i] += h * a[i]);
            impulses.fill(0.0);
            for i in (0..N).cycle().take(40 * N) {
                let excess = if v0[i].abs() < 1e-6 { self.stiction } else { 0.0 };
                let load = driving[i] + impulses[i] / h;
                let bound = h * (dry * (1.0 + excess) + ratio * load.abs());
                let next = (impulses[i] - self.v[i] / mobility[i][i]).clamp(-bound, bound);
                (0..N).for_each(|j| self.v[j] += mobility[i][j] * (next - impulses[i]));
                impulses[i] = next;
            }
            (0..N).for_each(|i| self.q[i] += h * self.v[i]);
        }
    }
}

/// What firmware knows: positions from counts, and velocities from their differences.
pub(crate) struct Electronics<T, const N: usize> {
    drives: [Drive<T>; N],
    truth: [Drive<f64>; N],
    pub counts: [i64; N],
    pub q: [T; N],
    pub v: [T; N],
    /// `v` after a 5 ms lag.
    pub smooth_v: [T; N],
}

impl<T: Real, const N: usize> Electronics<T, N> {
    pub(crate) fn new(drives: [Drive<T>; N], truth: [Drive<f64>; N], q: &[f64; N]) -> Self {
        let (counts, zero) = (core::array::from_fn(|i| truth[i].count(q[i])), [T::ZERO; N]);
        let mut electronics = Self { drives, truth, counts, q: zero, v: zero, smooth_v: zero };
        electronics.read(q);
        electronics
    }

    pub(crate) fn read(&mut self, q: &[f64; N]) {
        for i in 0..N {
            let count = self.truth[i].count(q[i]);
            self.q[i] = self.drives[i].position(count);
            self.v[i] = self.drives[i].velocity(T::of_i64(count - self.counts[i]) / T::of(TICK));
            self.smooth_v[i] += (self.v[i] - self.smooth_v[i]) * T::of(0.2);
            self.counts[i] = count;
        }
    }

    /// The torques that the motors make when `tau` is commanded.
    pub(crate) fn write(&self, tau: &[T; N]) -> [f64; N] {
        core::array::from_fn(|i| {
            self.truth[i].torque(self.drives[i].current(tau[i]).unwrap().as_f64())
        })
    }
}
