//! The search for a peer's cheapest setting that is as accurate as Kinelet.
//!
//! A peer offers a scene at many settings, each with a rough measure of its `work`. They are judged from
//! the least work upwards, and only as far as it takes.

use crate::Figures;
use crate::records::{error, is_default, number};
use crate::targets::Bounds;
use anyhow::Result;
use serde_json::Value;

/// The errors that count as being as accurate: within each target, or within Kinelet's own error where
/// that is larger. Where Kinelet is better than its target, a peer need not be.
pub fn bounds(targets: &Bounds, ours: &Figures) -> Bounds {
    let bound = |(key, target): (&String, &f64)| {
        (key.clone(), number(ours, key).map_or(*target, |error| error.max(*target)))
    };
    targets.iter().map(bound).collect()
}

/// Gives the index and the description of each setting that it tries, with `accuracy`, `diverged`,
/// `as_accurate` and whether it is `worth_timing`. `judge` runs one, and gives its errors or null.
pub fn search(
    settings: &[(usize, Figures)],
    bounds: &Bounds,
    mut judge: impl FnMut(usize) -> Result<Value>,
) -> Result<Vec<(usize, Figures)>> {
    let work = |setting: &Figures| number(setting, "work").unwrap_or(1.0);
    let mut settings = settings.to_vec();
    settings.sort_by(|a, b| work(&a.1).total_cmp(&work(&b.1)));
    let (mut tried, mut most_work) = (Vec::new(), f64::INFINITY);
    for (index, mut setting) in settings {
        if work(&setting) > most_work && !is_default(&setting) {
            continue;
        }
        let accuracy = judge(index)?;
        let diverged = accuracy.is_null();
        setting.insert("accuracy".into(), accuracy);
        let holds = |(key, bound): (&String, _)| error(&setting, key).is_some_and(|it| it <= bound);
        let as_accurate = bounds.iter().map(|(key, bound)| (key, *bound)).all(holds);
        if as_accurate {
            // Work is only a guess at time, so a setting with twice as much may yet be faster.
            most_work = most_work.min(2.0 * work(&setting));
        }
        let timed = !diverged && (as_accurate || is_default(&setting) || work(&setting) == 1.0);
        let flags = [("diverged", diverged), ("as_accurate", as_accurate), ("worth_timing", timed)];
        setting.extend(flags.map(|(key, flag)| (key.into(), flag.into())));
        tried.push((index, setting));
    }
    Ok(tried)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::records::flag;
    use serde_json::{from_value, json};

    #[test]
    fn a_peer_is_held_to_the_target_or_to_a_larger_error_of_ours() {
        let targets = Bounds::from([("gap".into(), 2.0), ("slip".into(), 2.0)]);
        let ours = from_value(json!({ "gap": 1.0, "slip": 3.0 })).unwrap();
        assert_eq!(Vec::from_iter(bounds(&targets, &ours).into_values()), [2.0, 3.0]);
    }

    #[test]
    fn the_search_ends_soon_after_the_first_setting_that_meets_every_bound() {
        let offered = [
            ("P", 32, json!({ "gap": 9, "slip": 9 })),
            ("P, dear", 16, json!({ "gap": 0, "slip": 0 })),
            ("P, next", 8, json!({ "gap": 1, "slip": 2 })),
            ("P, enough", 4, json!({ "gap": 1, "slip": 1 })),
            ("P, silent", 2, json!({ "gap": 0 })),
            ("P, unstable", 1, Value::Null),
        ];
        let describe = |at: usize| json!({ "engine": offered[at].0, "work": offered[at].1 });
        let settings = Vec::from_iter((0..6).map(|at| (at, from_value(describe(at)).unwrap())));
        let bounds = Bounds::from([("gap".into(), 1.0), ("slip".into(), 1.0)]);
        let tried = search(&settings, &bounds, |at| Ok(offered[at].2.clone())).unwrap();
        let with = |key| Vec::from_iter(tried.iter().filter(|it| flag(&it.1, key)).map(|it| it.0));
        assert_eq!(Vec::from_iter(tried.iter().map(|it| it.0)), [5, 4, 3, 2, 0]);
        assert_eq!([with("as_accurate"), with("diverged")], [[3], [5]]);
        assert_eq!(with("worth_timing"), [3, 0]);
    }
}
