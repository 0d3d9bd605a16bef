//! The results of a fit, in words.

use crate::layout::{aligned, rounded, units};
use kinelet_model::identify::{Estimate, Evidence, Identification, JointFit};
use std::path::PathBuf;

/// For a terminal, with the verdict last.
pub(super) fn describe(fit: &Identification, [urdf, drives]: &[PathBuf; 2]) -> String {
    let mut values = vec![["", "", "fitted", "±", "file", "", ""].map(String::from).to_vec()];
    let mut unseen = Vec::new();
    for (name, estimates) in parts(fit) {
        let mut name = name.escape_debug().to_string();
        unseen.extend(unseen_names(estimates).map(|names| vec![format!("  {name}"), names]));
        for it in estimates.iter().filter(|it| it.evidence != Evidence::Unseen) {
            let [value, deviation, file] = [it.value, it.deviation, it.file].map(rounded);
            let (name, unit) = (std::mem::take(&mut name), it.unit.into());
            values.push(vec![name, it.name.into(), value, deviation, file, unit, note(it).into()]);
        }
    }
    let heading = ["joint", "RMS torque", "error before", "after", "gravity torque", ""];
    let mut errors = vec![heading.map(String::from).to_vec()];
    for it in &fit.joints {
        let [torque, before, after] = [it.torque, it.error_before, it.error_after].map(rounded);
        let (name, unit) = (it.name.escape_debug().to_string(), units(it.kind)[2].into());
        errors.push(vec![name, torque, before, after, gravity(it), unit]);
    }
    let paragraphs = [
        aligned(&values),
        [vec!["Not shown by the log, and left at the file's values:".into()], aligned(&unseen)]
            .concat(),
        method(fit).into_iter().map(|[label, text]| format!("{label}: {text}")).collect(),
        [vec!["On data that the fit did not see:".into()], aligned(&errors)].concat(),
        vec![format!("wrote {} and {}", urdf.display(), drives.display())],
    ];
    paragraphs.map(|lines| lines.join("\n")).join("\n\n")
}

/// A label and a text for each finding, for a page.
pub(crate) fn facts(fit: &Identification) -> Vec<[String; 2]> {
    let errors = fit.joints.iter().map(|it| {
        let [torque, before, after] = [it.torque, it.error_before, it.error_after].map(rounded);
        let (unit, gravity) = (units(it.kind)[2], gravity(it));
        let text = format!(
            "held-back RMS error {after} {unit}, was {before}, of {torque}; gravity torque {gravity}"
        );
        [it.name.clone(), text]
    });
    let values = parts(fit).map(|(name, estimates)| {
        let seen = estimates.iter().filter(|it| it.evidence != Evidence::Unseen).map(|it| {
            let [value, deviation, file] = [it.value, it.deviation, it.file].map(rounded);
            let note = if note(it).is_empty() { String::new() } else { format!(", {}", note(it)) };
            format!("{} {value} ± {deviation} {} (was {file}{note})", it.name, it.unit)
        });
        let unseen = unseen_names(estimates).map(|names| format!("not shown by the log: {names}"));
        [format!("{name}, fitted"), Vec::from_iter(seen.chain(unseen)).join("; ")]
    });
    errors.chain(method(fit)).chain(values).collect()
}

fn parts(fit: &Identification) -> impl Iterator<Item = (&str, &[Estimate])> {
    let links = fit.links.iter().map(|it| (&*it.name, &it.parameters[..]));
    links.chain(fit.joints.iter().map(|it| (&*it.name, &it.parameters[..])))
}

fn unseen_names(estimates: &[Estimate]) -> Option<String> {
    let unseen = estimates.iter().filter(|it| it.evidence == Evidence::Unseen);
    Some(Vec::from_iter(unseen.map(|it| it.name)).join(", ")).filter(|names| !names.is_empty())
}

fn note(estimate: &Estimate) -> &'static str {
    match estimate.evidence {
        Evidence::Combined => "shown only together with others",
        Evidence::Adjusted => "not shown; moved to keep the inertia possible",
        Evidence::Shown | Evidence::Unseen => "",
    }
}

fn gravity(joint: &JointFit) -> String {
    match joint.gravity > 1e-6 * joint.torque {
        true => format!("{} ± {}", rounded(joint.gravity), rounded(joint.gravity_deviation)),
        false => "0".into(),
    }
}

/// What the fit chose for itself.
fn method(fit: &Identification) -> Vec<[String; 2]> {
    let [cutoff, window, delay, deviation] =
        [fit.cutoff, 1e3 * fit.window, 1e3 * fit.delay.value, 1e3 * fit.delay.deviation]
            .map(rounded);
    let filter =
        format!("{} rows, low-passed at {cutoff} Hz and averaged over {window} ms", fit.rows);
    let delay = match fit.delay.evidence {
        Evidence::Unseen => "not shown by the log".into(),
        _ => format!("the torques are logged {delay} ± {deviation} ms after the positions"),
    };
    let mut facts = vec![["log".into(), filter], ["delay".into(), delay]];
    for joint in &fit.joints {
        for (other, ratio) in &joint.couplings {
            let (name, ratio) = (&joint.name, rounded(*ratio));
            let text = format!("the motor of {name:?} also turns with {other:?}, times {ratio}");
            facts.push(["coupling".into(), text]);
        }
    }
    let stuck = fit.joints.iter().map(|it| format!("{:?} {:.0}%", it.name, 100.0 * it.stuck));
    facts.push(["discounted as stuck".into(), Vec::from_iter(stuck).join(", ")]);
    let clipped = fit.joints.iter().filter(|it| it.clipped > 0.0);
    let clipped = clipped.map(|it| format!("{:?} {:.1}%", it.name, 100.0 * it.clipped));
    let clipped = Vec::from_iter(clipped).join(", ");
    facts.extend((!clipped.is_empty()).then(|| ["discounted as clipped".into(), clipped]));
    facts
}
