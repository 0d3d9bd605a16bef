//! Between the joints and their motors, which differ where a motor turns with several joints.

use super::Axis;
use anyhow::{Result, ensure};
use kinelet_model::{Effort, MotionRow};
use kinelet_robot::Coupling;

/// One row's results, for each axis.
pub(crate) struct Loading {
    pub(crate) tau: Vec<f64>,
    /// Its motor's torque times the gear ratio, and its speed over that.
    pub(crate) motor_tau: Vec<f64>,
    pub(super) motor_v: Vec<f64>,
    /// The joint torque that the row gives, or NaN.
    pub(crate) measured: Vec<f64>,
}

pub(crate) struct Motors<'a> {
    couplings: &'a [Coupling<f64>],
    /// Each motor's share of each joint's torque; empty with no couplings.
    shares: Vec<Vec<f64>>,
    /// What each axis has measured, and the joint torque for a unit of that.
    efforts: Vec<Option<(Effort, f64)>>,
}

impl Loading {
    pub(crate) fn new(axes: usize) -> Self {
        let [tau, motor_tau, motor_v, measured] = [(); 4].map(|()| vec![0.0; axes]);
        Self { tau, motor_tau, motor_v, measured }
    }
}

impl<'a> Motors<'a> {
    pub(crate) fn new(
        axes: &[Axis<'_>],
        couplings: &'a [Coupling<f64>],
        efforts: impl Iterator<Item = Option<Effort>>,
    ) -> Result<Self> {
        let efforts = axes.iter().zip(efforts).map(|(axis, effort)| match (effort?, axis.drive) {
            (Effort::Torque, _) => Some((Effort::Torque, 1.0)),
            (current, Some((drive, Some(_)))) => Some((current, drive.torque(1.0))),
            _ => None,
        });
        let shares = if couplings.is_empty() { Vec::new() } else { shares(axes.len(), couplings)? };
        Ok(Self { couplings, shares, efforts: efforts.collect() })
    }

    /// Whether an axis's torque can be compared with a measurement.
    pub(super) fn is_measured(&self, axis: usize) -> bool {
        self.efforts[axis].is_some()
    }

    /// Fills in all of `loading` from its `tau`.
    pub(crate) fn complete(&self, row: &MotionRow, loading: &mut Loading) {
        let Loading { tau, motor_tau, motor_v, measured } = loading;
        motor_tau.clone_from(tau);
        for (motor, shares) in motor_tau.iter_mut().zip(&self.shares) {
            *motor = shares.iter().zip(&*tau).map(|(share, tau)| share * tau).sum();
        }
        let own = |axis: usize| self.efforts[axis].map_or(f64::NAN, |it| it.1 * row.effort[axis]);
        measured.iter_mut().enumerate().for_each(|(axis, measured)| *measured = own(axis));
        motor_v.clone_from(&row.v);
        let is_current = |axis: usize| self.efforts[axis].is_some_and(|it| it.0 == Effort::Current);
        for &Coupling { motor, joint, ratio } in self.couplings {
            motor_v[motor] += ratio * row.v[joint];
            if is_current(joint) {
                measured[joint] += ratio * if is_current(motor) { own(motor) } else { f64::NAN };
            }
        }
    }
}

/// Inverts the matrix that gives the joints' torques from the motors', by Gauss-Jordan elimination.
fn shares(count: usize, couplings: &[Coupling<f64>]) -> Result<Vec<Vec<f64>>> {
    let identity_twice = |row| Vec::from_iter((0..2 * count).map(|k| f64::from(k % count == row)));
    let mut rows = Vec::from_iter((0..count).map(identity_twice));
    couplings.iter().for_each(|it| rows[it.joint][it.motor] += it.ratio);
    for k in 0..count {
        rows[k..].sort_by(|a, b| b[k].abs().total_cmp(&a[k].abs()));
        ensure!(
            rows[k][k].abs() > 1e-9,
            "the drives' couplings leave a motion that no motor drives"
        );
        let pivot = Vec::from_iter(rows[k].iter().map(|it| it / rows[k][k]));
        for row in rows.iter_mut().filter(|row| row[k] != 0.0) {
            let factor = row[k];
            row.iter_mut().zip(&pivot).for_each(|(it, pivot)| *it -= factor * pivot);
        }
        rows[k] = pivot;
    }
    Ok(rows.into_iter().map(|row| row[count..].to_vec()).collect())
}
