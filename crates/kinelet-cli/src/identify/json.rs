//! `kinelet identify --json`.

use kinelet_model::identify::{Estimate, Identification};
use serde_json::{Map, Value, json};

/// The results of a fit as JSON text.
pub fn identification_json(fit: &Identification) -> String {
    let links =
        fit.links.iter().map(|it| json!({ "name": it.name, "parameters": all(&it.parameters) }));
    let joints = fit.joints.iter().map(|it| {
        let couplings = it.couplings.iter().map(|(name, ratio)| (name.clone(), json!(ratio)));
        json!({
            "name": it.name,
            "torque": it.torque,
            "error_before": it.error_before,
            "error_after": it.error_after,
            "gravity": it.gravity,
            "gravity_deviation": it.gravity_deviation,
            "stuck": it.stuck,
            "clipped": it.clipped,
            "couplings": Map::from_iter(couplings),
            "parameters": all(&it.parameters),
        })
    });
    let whole = json!({
        "rows": fit.rows,
        "cutoff": fit.cutoff,
        "window": fit.window,
        "delay": one(&fit.delay),
        "joints": Vec::from_iter(joints),
        "links": Vec::from_iter(links),
        "warnings": fit.warnings,
    });
    format!("{whole:#}")
}

fn one(it: &Estimate) -> Value {
    json!({
        "value": it.value,
        "deviation": it.deviation,
        "file": it.file,
        "unit": it.unit,
        "evidence": it.evidence.word(),
    })
}

fn all(estimates: &[Estimate]) -> Map<String, Value> {
    estimates.iter().map(|it| (it.name.to_owned(), one(it))).collect()
}
