//! The report of `kinelet identify`.

use super::Page;
use super::envelope::Envelope;
use super::plot::Plot;
use crate::identify::text;
use crate::layout::units;
use crate::output::Output;
use anyhow::Result;
use kinelet_model::identify::Identification;
use std::path::Path;

/// `warnings` are those about the files.
pub(crate) fn write_identification(
    out: Output,
    robot: &Path,
    fit: &Identification,
    warnings: impl Iterator<Item = String>,
) -> Result<()> {
    let (mut plots, count) = (Vec::new(), 8 * fit.joints.len());
    let fill = |mut plot: Plot, names: &[&str], rows: Vec<(f64, Vec<f64>)>| {
        for (column, name) in names.iter().enumerate() {
            let mut signal = Envelope::one_of(count);
            rows.iter().for_each(|(at, values)| signal.push(*at, values[column]));
            plot.series.push(((*name).to_owned(), signal));
        }
        plot
    };
    for joint in &fit.joints {
        let [_, speed, effort] = units(joint.kind);
        let plot = |title| Plot::new(&joint.name, title, effort);
        let torques = joint.trace.iter().map(|it| (it.t, vec![it.measured, it.before, it.after]));
        let errors = joint
            .trace
            .iter()
            .map(|it| (it.t, vec![0.0, it.before - it.measured, it.after - it.measured]));
        let frictions =
            joint.friction.iter().map(|it| (it.speed, vec![it.measured, it.before, it.after]));
        let names = ["measured", "before", "after"];
        plots.push(fill(plot("Held-back torque"), &names, torques.collect()));
        plots.push(fill(plot("Predicted less measured"), &names, errors.collect()));
        if !joint.friction.is_empty() {
            let curve = Plot { against: Some(speed), ..plot("Friction against speed") };
            plots.push(fill(curve, &names, frictions.collect()));
        }
    }
    let trace = &fit.joints[0].trace;
    let page = Page {
        subject: robot,
        span: [trace.first(), trace.last()].map(|end| end.map_or(0.0, |it| it.t)),
        facts: text::facts(fit),
        warnings: warnings.chain(fit.warnings.iter().cloned()).collect(),
        fault: None,
        plots,
        playback: None,
    };
    page.write(out)
}
