//! The motion file of an input: a track of values in time for each column that drives a joint.

use super::axis::{Axis, CHANNELS};
use crate::Error;
use crate::error::{excerpt, suggest};
use crate::limits::{SCENE_MOTION_BYTES, SCENE_MOTION_VALUES, Total};
use crate::sheet::{Column, Dimension, Sheet, Wanted};
use crate::source::read_bytes;
use crate::table::Value;
use kinelet_state::Time;
use std::f64::consts::{PI, TAU};
use std::path::Path;
use std::sync::Arc;

/// Rows closer than this are samples of a log, and not waypoints.
const SAMPLED: Time = Time::from_millis(100);

/// The headings' ends for each channel, and then for an acceleration, which drives nothing.
const ENDINGS: [&[&str]; 4] = [&[".q", ""], &[".v"], &[".tau", ".effort"], &[".a"]];

#[derive(Clone, Debug)]
pub(crate) struct Track {
    /// One or more, from the file's first row. Tracks that have the same times share them.
    pub(crate) times: Arc<[Time]>,
    pub(crate) values: Arc<[f64]>,
    /// Zero unless it repeats.
    pub(crate) period: Time,
    pub(crate) eases: bool,
}

/// What an input wants of its file.
pub(super) struct Request<'a> {
    pub(super) axes: Vec<&'a Axis>,
    pub(super) channels: Vec<usize>,
    /// Whether it names one joint, whose headings may then be `q`, `v` and `tau` alone.
    pub(super) is_single: bool,
    pub(super) repeats: bool,
    pub(super) eases: bool,
}

/// A column that is being read.
struct Lane {
    axis: usize,
    channel: usize,
    column: Column,
    times: Vec<Time>,
    values: Vec<f64>,
}

/// The totals of a scene's motion files.
pub(super) struct Tracks {
    bytes: Total,
    values: Total,
}

impl Tracks {
    pub(super) fn new() -> Self {
        let values = Total::new(SCENE_MOTION_VALUES, "values of motions");
        Self { bytes: Total::new(SCENE_MOTION_BYTES, "motions"), values }
    }

    /// Each track, after its index in the request's axes and its channel.
    pub(super) fn load(
        &mut self,
        name: &Value,
        request: &Request,
        warnings: &mut Vec<Error>,
    ) -> Result<Vec<(usize, usize, Track)>, Error> {
        let file = name.file()?;
        self.bytes.add_file(&file).map_err(|why| name.error(why))?;
        let (lanes, end) =
            self.read(&file, request, warnings).map_err(|why| name.in_named_file(why))?;
        let period = if request.repeats { end } else { Time::ZERO };
        let mut shared = Arc::<[Time]>::from([]);
        let track = |Lane { axis, channel, times, mut values, .. }| {
            if channel == 0 && request.axes[axis].wraps {
                unwrap_turns(&times, &mut values);
            }
            if *shared != *times {
                shared = times.into();
            }
            let (times, values) = (shared.clone(), values.into());
            (axis, channel, Track { times, values, period, eases: request.eases })
        };
        Ok(lanes.into_iter().map(track).collect())
    }

    /// With the time of the last row.
    fn read(
        &mut self,
        file: &Path,
        request: &Request,
        warnings: &mut Vec<Error>,
    ) -> Result<(Vec<Lane>, Time), Error> {
        let bytes = read_bytes(file, SCENE_MOTION_BYTES)?;
        let mut sheet = Sheet::new(&bytes[..], file)?;
        let (clock, mut lanes) = find_lanes(&sheet, request, warnings)?;
        let mut last = Time::ZERO;
        while sheet.advance()? {
            if !lanes.iter().any(|lane| sheet.is_filled(lane.column)) {
                continue;
            }
            let (t, time) = (sheet.value(clock)?, Time::from_secs_f64(sheet.elapsed(clock)?));
            for lane in &mut lanes {
                if !sheet.is_filled(lane.column) {
                    continue;
                }
                let time = time.filter(|time| lane.times.last().is_none_or(|last| last <= time));
                let time = time.ok_or_else(|| {
                    let message = format!("`t` is {t}, which is before a row above, or too late");
                    sheet.error(message).with_help("sort the rows; a unit goes in the header")
                })?;
                let value = sheet.value(lane.column)?;
                if !(value as f32).is_finite() {
                    return Err(sheet.error(format!("{value:e} is too large")));
                }
                self.values.add(1).map_err(|why| sheet.error(why))?;
                lane.times.push(time);
                lane.values.push(value);
                last = last.max(time);
            }
        }
        lanes.retain(|lane| !lane.values.is_empty());
        if lanes.is_empty() {
            return Err(Error::new("it has no rows below its header").in_file(file));
        }
        Ok((lanes, last))
    }
}

/// The column of time, and those that drive something.
fn find_lanes(
    sheet: &Sheet<'_>,
    request: &Request,
    warnings: &mut Vec<Error>,
) -> Result<(Column, Vec<Lane>), Error> {
    let wanted = Vec::from_iter(request.axes.iter().flat_map(|it| wanted(it, request.is_single)));
    let header = sheet.columns(&wanted)?;
    let (mut lanes, mut unused) = (Vec::new(), Vec::new());
    for (axis, found) in header.found.chunks(ENDINGS.len()).enumerate() {
        let (own, before, mut refused) = (request.axes[axis], lanes.len(), None);
        let units = Vec::from_iter(found[..2].iter().flatten().map(Column::is_si));
        if units.contains(&Some(false)) && units.contains(&None) {
            let message = format!("joint {:?} has a unit on only one column", excerpt(&own.name));
            return Err(sheet
                .error(message)
                .with_help("give each its own, as in `elbow.v (deg/s)`"));
        }
        for channel in (0..CHANNELS.len()).filter(|it| request.channels.contains(it)) {
            match (found[channel], own.refusals[channel]) {
                (Some(column), None) => {
                    lanes.push(Lane { axis, channel, column, times: vec![], values: vec![] });
                }
                (Some(_), Some(why)) => refused = refused.or(Some(why)),
                (None, _) => {}
            }
        }
        if let Some(why) = refused.filter(|_| lanes.len() == before) {
            let message = format!("joint {:?} does not follow it: {why}", excerpt(&own.name));
            unused.push((own.is_idle(), sheet.error(message)));
        }
    }
    let help = |heading: &str| suggest(heading, wanted.iter().map(|it| it.names[0].as_str()));
    if lanes.is_empty() {
        let help = help(header.unknown.first().map_or("", String::as_str));
        let none = sheet.error("it has no column for any of the input's joints").with_help(help);
        return Err(unused.into_iter().next().map_or(none, |(_, why)| why));
    }
    warnings.extend(unused.into_iter().filter(|(is_idle, _)| !is_idle).map(|(_, why)| why));
    if let (Some(first), false) = (header.unknown.first(), request.is_single) {
        let all = excerpt(&header.unknown.join(", "));
        let message = format!("these columns are not recognised, and not used: {all}");
        warnings.push(sheet.error(message).with_help(help(first)));
    }
    Ok((header.time, lanes))
}

fn wanted(axis: &Axis, is_single: bool) -> [Wanted; 4] {
    let (travel, effort): (fn(usize) -> Dimension, _) = match axis.slides {
        true => (Dimension::Length, Dimension::Force),
        false => (Dimension::Angle, Dimension::Torque),
    };
    let dimensions = [travel(0), travel(1), effort, travel(2)];
    [0, 1, 2, 3].map(|k| {
        let full = ENDINGS[k].iter().map(|ending| format!("{}{ending}", axis.own_name));
        let bare = is_single.then(|| ENDINGS[k][0][1..].to_owned());
        Wanted { names: full.chain(bare).collect(), dimension: dimensions[k] }
    })
}

/// Has a logged angle that stays within a turn of zero take the short way round between samples.
fn unwrap_turns(times: &[Time], angles: &mut [f64]) {
    if angles.iter().any(|angle| angle.abs() > 1.001 * TAU) {
        return;
    }
    let mut turns = 0.0;
    for k in 1..angles.len() {
        let (step, interval) = (angles[k] + turns - angles[k - 1], times[k] - times[k - 1]);
        if step.abs() > PI && Time::ZERO < interval && interval < SAMPLED {
            turns -= (step / TAU).round() * TAU;
        }
        angles[k] += turns;
    }
}
