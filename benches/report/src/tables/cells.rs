//! Figures and verdicts as the cells of tables.

use crate::Figures;
use crate::markdown::{rounded, whole};
use crate::records::{flag, number, text};
use crate::targets::Target;

/// What stands for a peer's setting that is as accurate, if the search found none.
pub(super) const NONE: &str = "none";
/// How far a cost may pass its target and still be called near it.
const NEAR: f64 = 1.1;

/// A figure of the firmware, with its target if it has one.
pub(super) fn bounded(target: &Target, record: &Figures, key: &str) -> String {
    let bound = cell(target.chip.get(key), |&bound| format!(" ({})", whole(bound)));
    cell(number(record, key), whole) + &bound
}

/// The verdict on those of the firmware's `figures`, each a key and a label, that have a target.
pub(super) fn costs_verdict(target: &Target, record: &Figures, figures: &[(&str, &str)]) -> String {
    let over = |slack: f64| {
        let is_over = move |key: &str| {
            let bound = target.chip.get(key);
            bound.is_some_and(|bound| number(record, key).is_none_or(|it| it > bound * slack))
        };
        Vec::from_iter(figures.iter().filter(|it| is_over(it.0)).map(|it| it.1.to_owned()))
    };
    match (over(NEAR), over(1.0)) {
        (far, near) if far.is_empty() && !near.is_empty() => {
            format!("within a tenth ({})", near.join(", "))
        }
        (far, _) => verdicts(far.into_iter()),
    }
}

/// A speed-up, and the verdict on it.
pub(super) fn against(speed_up: Option<f64>, target: f64) -> [String; 2] {
    let verdict = speed_up.map_or("no peer", |ratio| verdict(ratio >= target));
    [cell(speed_up, ratio), format!("{target}×: {verdict}")]
}

pub(super) fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "**not met**" }
}

pub(super) fn verdicts(missed: impl Iterator<Item = String>) -> String {
    match Vec::from_iter(missed).join(", ") {
        missed if missed.is_empty() => verdict(true).into(),
        missed => format!("{} ({missed})", verdict(false)),
    }
}

/// What to call a figure of accuracy, and the factor from SI to the unit in that name.
pub(super) fn error_label(key: &str) -> (&str, f64) {
    match key {
        "max_relative_energy_error" => ("energy, relative", 1.0),
        "max_relative_angular_momentum_error" => ("angular momentum, relative", 1.0),
        "max_energy_error" => ("energy, J", 1.0),
        "max_gap" => ("gap, µm", 1e6),
        "max_penetration" => ("penetration, µm", 1e6),
        "top_moved" => ("top moved, µm", 1e6),
        "slip" => ("slip, µm", 1e6),
        "normal_force_error" => ("normal force, %", 100.0),
        "friction_force_error" => ("friction force, %", 100.0),
        "weight_error" => ("weight, %", 100.0),
        "precession_error" => ("precession, %", 100.0),
        "tip_error" => ("tip, µm", 1e6),
        _ => (key, 1.0),
    }
}

pub(super) fn time(case: Option<&Figures>, scale: f64) -> String {
    cell(case, |case| unless_diverged(case, cell(number(case, "ns"), |ns| rounded(ns * scale))))
}

pub(super) fn unless_diverged(case: &Figures, figure: String) -> String {
    if flag(case, "diverged") { "diverges".into() } else { figure }
}

pub(super) fn cell<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map(show).unwrap_or_default()
}

pub(super) fn ratio(ratio: f64) -> String {
    format!("{ratio:.2}×")
}

pub(super) fn code(name: &str) -> String {
    format!("`{name}`")
}

pub(super) fn spaced(name: &str) -> String {
    name.replace('_', " ")
}

/// A peer's settings, without its name.
pub(super) fn setting(case: &Figures) -> String {
    text(case, "engine").split_once(", ").map_or("its defaults", |halves| halves.1).into()
}
