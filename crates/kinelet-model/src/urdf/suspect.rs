//! Warnings of valid URDF that its writer is unlikely to have meant.

use super::Warnings;
use crate::error::excerpt;
use crate::xml::Element;

/// Each element with optional parts that change the dynamics: its tag, children and attributes.
const PARTS: [(&str, &[&str], &[&str]); 10] = [
    ("robot", &["link", "joint", "transmission"], &[]),
    ("link", &["inertial", "collision"], &[]),
    ("inertial", &["origin"], &[]),
    ("collision", &["origin", "geometry"], &[]),
    ("joint", &["origin", "axis", "limit", "dynamics", "mimic"], &[]),
    ("origin", &[], &["xyz", "rpy"]),
    ("axis", &[], &["xyz"]),
    ("limit", &[], &["lower", "upper", "effort", "velocity"]),
    ("dynamics", &[], &["damping", "friction"]),
    ("mimic", &[], &["multiplier", "offset"]),
];

/// Looks through an element and those within it.
pub(super) fn check(element: &Element<'_>, warnings: &mut Warnings) {
    let Some((_, tags, keys)) = PARTS.iter().find(|part| part.0 == element.tag()) else { return };
    for key in element.attribute_names() {
        if let Some(meant) = near(key, keys) {
            let message = || format!("<{} {}> is ignored", element.tag(), excerpt(key));
            warnings.add(|| element.error(message()).with_help(format!("did you mean `{meant}`?")));
        }
    }
    if has_degrees(element) {
        warnings.add(|| element.error("its angles look like degrees").with_help("use radians"));
    }
    for child in element.elements() {
        if let Some(meant) = near(child.tag(), tags) {
            let message = || format!("<{}> is ignored", excerpt(child.tag()));
            warnings.add(|| child.error(message()).with_help(format!("did you mean <{meant}>?")));
        } else if tags.contains(&child.tag()) {
            let named = child.attribute("name").filter(|_| element.tag() == "robot");
            let named = named.and_then(|_| child.clone().named().ok());
            check(&named.map_or(child, |(_, named)| named), warnings);
        }
    }
}

/// The one of `known` that `word` misses by its case or by one letter.
fn near(word: &str, known: &[&'static str]) -> Option<&'static str> {
    let is_near = |name: &&str| {
        word.len().abs_diff(name.len()) <= 1
            && strsim::osa_distance(&word.to_lowercase(), name) <= 1
    };
    known.iter().copied().find(is_near).filter(|_| !known.contains(&word))
}

fn has_degrees(element: &Element<'_>) -> bool {
    let in_degrees = |angle: f64| (15.0..=360.0).contains(&angle.abs()) && angle % 5.0 == 0.0;
    match (element.tag(), element.attribute("type"), element.child("limit")) {
        ("origin", ..) => {
            matches!(element.numbers::<3>("rpy"), Ok(Some(rpy)) if rpy.into_iter().any(in_degrees))
        }
        ("joint", Some("revolute"), Some(limit)) => ["lower", "upper"]
            .iter()
            .any(|key| limit.bound(key).ok().flatten().is_some_and(in_degrees)),
        _ => false,
    }
}
