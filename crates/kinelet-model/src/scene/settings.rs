//! The keys at the top of a scene file.

use crate::Error;
use crate::limits::STEPS;
use crate::table::Table;
use kinelet_state::Time;

pub(super) const SETTINGS: [&str; 7] =
    ["format", "step", "duration", "gravity", "substeps", "precision", "max_contacts"];

/// In TOML, a setting written at the end of the file belongs to the last table.
pub(super) fn refuse_stray_settings(table: &Table) -> Result<(), Error> {
    match SETTINGS.iter().find_map(|key| table.get(key)) {
        Some(setting) => Err(setting
            .error("this is a setting of the whole scene")
            .with_help("move it to the top of the file, above the first table")),
        None => Ok(()),
    }
}

/// The length of a step, and the number of steps.
pub(super) fn read_timing(root: &Table) -> Result<(Time, u64), Error> {
    let in_range = |x| (1e-9..=3600.0).contains(&x);
    let step = root.optional("step", |step| step.such_that(in_range, "from 1e-9 to 3600 s"))?;
    let step = step.and_then(Time::from_secs_f64).unwrap_or(Time::from_millis(1));
    let duration = root.require("duration", "2.0")?;
    let seconds = duration.such_that(|x| (0.0..=1e9).contains(&x), "from 0 to 1e9 s")?;
    let steps = (seconds / step.seconds::<f64>()).round() as u64;
    if steps > STEPS {
        let message = format!("makes {steps} steps; the limit is {STEPS}");
        return Err(duration.error(message).with_help("shorten it, or lengthen `step`"));
    }
    if steps == 0 && seconds > 0.0 {
        return Err(duration.refuse(format!("at least one step, {step}")));
    }
    Ok((step, steps))
}
