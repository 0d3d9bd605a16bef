//! Peak and RMS torque and speed, against the limits.

use super::Axis;
use crate::layout::{aligned, rounded, units};
use kinelet_model::MotionRow;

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

    pub(super) fn add(&mut self, row: &MotionRow, tau: &[f64]) {
        if self.rows == 0 {
            self.span = [row.t; 2];
        }
        let (interval, is_second) = (row.t - self.span[1], self.rows == 1);
        self.ordered &= self.rows == 0 || interval > 0.0;
        self.duration += interval * if is_second { 2.0 } else { 1.0 };
        (self.span[1], self.rows) = (row.t, self.rows + 1);
        for (i, (record, axis)) in self.records.iter_mut().zip(self.axes).enumerate() {
            record.torque.add(tau[i], row.t, interval, is_second);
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

    pub(super) fn describe(&self, estimated: &[&str]) -> String {
        let [start, end] = self.span;
        let mut lines = vec![format!("{} rows, from {start} s to {end} s", self.rows)];
        match estimated.len() {
            0 => {}
            count if count == self.axes.len() => lines[0] += "; rates estimated from the rows",
            _ => lines[0] += &format!("; rates estimated for {estimated:?}"),
        }
        let mut cells = vec![
            ["joint", "", "peak", "RMS", "limit", "", "peak/limit"].map(String::from).to_vec(),
        ];
        let mut warnings = Vec::new();
        for (axis, record) in self.axes.iter().zip(&self.records) {
            let (name, limits) = (axis.joint.name(), &axis.limits);
            let [position, speed, effort] = units(limits.kind());
            let what = if position == "m" { "force" } else { "torque" };
            let mut rows = vec![
                (what, &record.torque, 1.0, limits.max_effort(), effort),
                ("speed", &record.speed, 1.0, limits.max_speed(), speed),
            ];
            for &(what, statistics, _, limit, unit) in rows.iter().filter(|row| row.1.peak > row.3)
            {
                let (peak, t, limit) =
                    (rounded(statistics.peak), statistics.peak_time, rounded(limit));
                warnings.push(format!(
                    "warning: joint {name:?}: its {what} reaches {peak} {unit} at {t} s, over its \
                     limit of {limit}"
                ));
            }
            if let Some((t, q)) = record.outside {
                let [q, lower, upper] = [q, limits.lower(), limits.upper()].map(rounded);
                warnings.push(format!(
                    "warning: joint {name:?}: at {t} s it is at {q} {position}, outside its range of \
                     {lower} to {upper}; if the column is not in {position}, put its unit in the header"
                ));
            }
            if let Some((drive, constant)) = axis.drive {
                let (ratio, most) = (drive.gear_ratio().abs(), drive.max_effort());
                rows.push(("motor torque", &record.torque, 1.0 / ratio, most, "N·m"));
                rows.push(("motor speed", &record.speed, ratio, f64::INFINITY, "rad/s"));
                rows.extend(
                    constant.map(|k| ("current", &record.torque, 1.0 / (ratio * k), most, "A")),
                );
            }
            for (index, (what, statistics, scale, limit, unit)) in rows.into_iter().enumerate() {
                let share = match limit > 0.0 && limit.is_finite() {
                    true => format!("{:.0}%", 100.0 * statistics.peak / limit),
                    false => String::new(),
                };
                let name = if index == 0 { name.escape_debug().to_string() } else { String::new() };
                let [peak, rms, limit] =
                    [statistics.peak, self.rms(statistics), limit].map(|x| rounded(x * scale));
                cells.push(vec![name, what.into(), peak, rms, limit, unit.into(), share]);
            }
        }
        [lines, aligned(&cells), warnings].concat().join("\n")
    }
}
