//! Peak and RMS torque and speed, against the limits.

use super::Loading;
use super::axis::{Axis, Gauge};
use super::findings::{Findings, Reading};
use crate::layout::{rounded, units};
use kinelet_model::MotionRow;

/// The time constant of each of the lags that smooth a measured torque and its error, s. Four in a
/// row pass half the power at 10 Hz, and take out the noise of a twice-differenced encoder.
const SMOOTHING: f64 = 0.00692;

pub(super) struct Summary<'a> {
    axes: &'a [Axis<'a>],
    records: Vec<Record>,
    rows: u64,
    /// The first and the latest time, s, and whether each was after the one before.
    span: [f64; 2],
    ordered: bool,
    /// The time that the rows so far stand for, s.
    duration: f64,
}

#[derive(Clone, Default)]
struct Record {
    torque: Statistics,
    speed: Statistics,
    /// Its motor's, as the joint feels them.
    motor_torque: Statistics,
    motor_speed: Statistics,
    /// The measured torque, and the predicted less that.
    comparison: Option<[Smoothed; 2]>,
    /// The first time and position outside the joint's range.
    outside: Option<(f64, f64)>,
}

#[derive(Clone, Default)]
struct Statistics {
    peak: f64,
    peak_time: f64,
    squares: f64,
    timed_squares: f64,
}

/// A signal that is smoothed, and its statistics after that.
#[derive(Clone, Default)]
struct Smoothed {
    lags: [f64; 4],
    peak: f64,
    timed_squares: f64,
    duration: f64,
}

impl Smoothed {
    fn add(&mut self, mut value: f64, interval: f64) {
        // Rows that are out of order have no neighbours to be smoothed with.
        let interval = if interval > 0.0 { interval } else { 10.0 * SMOOTHING };
        let share = -kinelet_math::exp_m1(-interval / SMOOTHING);
        for lag in &mut self.lags {
            *lag += share * (value - *lag);
            value = *lag;
        }
        self.peak = self.peak.max(value.abs());
        self.timed_squares += value * value * interval;
        self.duration += interval;
    }

    fn reading(&self, what: &'static str, unit: &'static str) -> Reading {
        let rms = kinelet_math::sqrt(self.timed_squares / self.duration);
        Reading { what, unit, peak: self.peak, rms, limit: f64::INFINITY }
    }
}

impl Statistics {
    /// A row stands for the `interval` before it, and the first for the one after it.
    fn add(&mut self, value: f64, t: f64, interval: f64, is_second: bool) {
        if value.abs() > self.peak {
            (self.peak, self.peak_time) = (value.abs(), t);
        }
        let first = if is_second { self.squares } else { 0.0 };
        self.timed_squares += (first + value * value) * interval;
        self.squares += value * value;
    }
}

impl<'a> Summary<'a> {
    pub(super) fn new(axes: &'a [Axis<'a>]) -> Self {
        let records = vec![Record::default(); axes.len()];
        Self { axes, records, rows: 0, span: [0.0; 2], ordered: true, duration: 0.0 }
    }

    pub(super) fn add(&mut self, row: &MotionRow, loading: &Loading) {
        if self.rows == 0 {
            self.span = [row.t; 2];
        }
        let (interval, is_second) = (row.t - self.span[1], self.rows == 1);
        self.ordered &= self.rows == 0 || interval > 0.0;
        self.duration += interval * if is_second { 2.0 } else { 1.0 };
        (self.span[1], self.rows) = (row.t, self.rows + 1);
        for (i, (record, axis)) in self.records.iter_mut().zip(self.axes).enumerate() {
            record.torque.add(loading.tau[i], row.t, interval, is_second);
            record.motor_torque.add(loading.motor_tau[i], row.t, interval, is_second);
            record.motor_speed.add(loading.motor_v[i], row.t, interval, is_second);
            // The first row's acceleration is the least sure, and has no interval to be weighed by.
            if loading.measured[i].is_finite() && self.rows > 1 {
                let [measured, error] = record.comparison.get_or_insert_default();
                measured.add(loading.measured[i], interval);
                error.add(loading.tau[i] - loading.measured[i], interval);
            }
            record.speed.add(row.v[i], row.t, interval, is_second);
            if !(axis.limits.lower()..=axis.limits.upper()).contains(&row.q[i]) {
                record.outside.get_or_insert((row.t, row.q[i]));
            }
        }
    }

    /// Over time, so that uneven rows do not bias it; over rows if the times are not in order.
    fn rms(&self, statistics: &Statistics) -> f64 {
        kinelet_math::sqrt(match self.ordered && self.rows > 1 {
            true => statistics.timed_squares / self.duration,
            false => statistics.squares / self.rows as f64,
        })
    }

    pub(super) fn findings(&self, estimated: &[&str]) -> Findings {
        let [start, end] = self.span;
        let mut extent = format!("{} rows, from {start} s to {end} s", self.rows);
        match estimated.len() {
            0 => {}
            count if count == self.axes.len() => extent += "; rates estimated from the rows",
            _ => extent += &format!("; rates estimated for {estimated:?}"),
        }
        if self.records.iter().any(|record| record.comparison.is_some()) {
            extent += "; `measured` and `error` are low-passed at 10 Hz";
        }
        let (mut joints, mut warnings) = (Vec::new(), Vec::new());
        for (axis, record) in self.axes.iter().zip(&self.records) {
            let (name, mut readings) = (axis.joint.name(), Vec::new());
            for (index, gauge) in axis.gauges().into_iter().enumerate() {
                let Gauge { what, unit, limit, of_speed, scale } = gauge;
                let statistics = match (index < 2, of_speed) {
                    (true, false) => &record.torque,
                    (true, true) => &record.speed,
                    (false, false) => &record.motor_torque,
                    (false, true) => &record.motor_speed,
                };
                let (peak, rms) = (statistics.peak * scale, self.rms(statistics) * scale);
                readings.push(Reading { what, unit, peak, rms, limit });
                // The motor's limits are part of the joint's.
                if index < 2 && peak > limit {
                    let (peak, t, limit) = (rounded(peak), statistics.peak_time, rounded(limit));
                    warnings.push(format!(
                        "joint {name:?}: its {what} reaches {peak} {unit} at {t} s, over its limit \
                         of {limit}"
                    ));
                }
            }
            if let Some([measured, error]) = &record.comparison {
                let [.., unit] = units(axis.limits.kind());
                readings.extend([measured.reading("measured", unit), error.reading("error", unit)]);
            }
            if let Some((t, q)) = record.outside {
                let [unit, ..] = units(axis.limits.kind());
                let [q, lower, upper] = [q, axis.limits.lower(), axis.limits.upper()].map(rounded);
                warnings.push(format!(
                    "joint {name:?}: at {t} s it is at {q} {unit}, outside its range of {lower} to \
                     {upper}; if the column is not in {unit}, put its unit in the header"
                ));
            }
            joints.push((name.to_owned(), readings));
        }
        Findings { extent, joints, warnings }
    }
}
