//! Which geoms touch, and with what friction: their own attributes, `<exclude>` and `<pair>`.

use super::Document;
use super::body::Bodies;
use super::defaults::Layered;
use crate::Error;
use crate::urdf::Warnings;
use std::collections::{HashMap, HashSet};

/// A geom's attributes of contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Surface {
    /// `contype` and `conaffinity`.
    pub(super) filter: [u32; 2],
    priority: f64,
    dimensions: u8,
    /// Sliding, spinning and rolling.
    friction: [f64; 3],
}

/// The friction that a contact has: a coefficient, and then two lengths, m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ContactFriction {
    pub(crate) sliding: f64,
    pub(crate) spinning: f64,
    pub(crate) rolling: f64,
}

/// Geoms of one body that collide alike. They are the shapes of one link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider {
    pub(crate) link: usize,
    /// Whether it is everything below z = 0 of its link.
    pub(crate) is_plane: bool,
    /// Whether later geoms may join it: it is no plane, and in no `<pair>`.
    pub(super) is_shared: bool,
    /// Its body's own link.
    pub(crate) body: usize,
    /// The first of the bodies that are welded to its own, and that of the bodies that carry it.
    pub(super) welds: [usize; 2],
    pub(super) surface: Surface,
}

#[derive(Clone, Debug)]
pub(crate) struct Contacts {
    pub(crate) colliders: Vec<Collider>,
    /// Of bodies' links, and of colliders, with the lower index first.
    excluded: HashSet<[usize; 2]>,
    pairs: HashMap<[usize; 2], ContactFriction>,
}

impl Surface {
    pub(super) fn read(it: &Layered<'_>) -> Result<Self, Error> {
        let mask = |key| match it.number(key)?.unwrap_or(1.0) {
            bits if bits.fract() == 0.0 && bits.abs() <= f64::from(u32::MAX) => {
                Ok(bits as i64 as u32)
            }
            _ => Err(it.with(key).error(format!("`{key}` must be a whole number of 32 bits"))),
        };
        Ok(Self {
            filter: [mask("contype")?, mask("conaffinity")?],
            priority: it.number("priority")?.unwrap_or(0.0),
            dimensions: dimensions(it)?,
            friction: friction(it, [1.0, 0.005, 0.0001])?,
        })
    }
}

fn dimensions(it: &Layered<'_>) -> Result<u8, Error> {
    Ok(it.choice("condim", &[("1", 1), ("3", 3), ("4", 4), ("6", 6)])?.unwrap_or(3))
}

fn friction<const N: usize>(it: &Layered<'_>, defaults: [f64; N]) -> Result<[f64; N], Error> {
    let values =
        Some(it.leading("friction", defaults)?).filter(|values| values.iter().all(|&x| x >= 0.0));
    values.ok_or_else(|| it.with("friction").error("`friction` must not be negative"))
}

impl ContactFriction {
    /// `condim` says how many of the three act.
    fn new(dimensions: u8, [sliding, spinning, rolling]: [f64; 3]) -> Self {
        let from = |least, value| if dimensions >= least { value } else { 0.0 };
        Self { sliding: from(3, sliding), spinning: from(4, spinning), rolling: from(6, rolling) }
    }
}

impl Collider {
    /// Against a surface that is not in the file, and that has friction.
    pub(crate) fn contact_friction(&self) -> ContactFriction {
        ContactFriction::new(self.surface.dimensions.max(3), self.surface.friction)
    }
}

impl Contacts {
    /// The names of the geoms that a `<pair>` has, each of which needs a collider of its own.
    pub(super) fn paired_geoms<'d>(document: &Document<'d>) -> HashSet<&'d str> {
        let pairs = document.entries("contact").into_iter().filter(|it| it.tag() == "pair");
        pairs.flat_map(|pair| ["geom1", "geom2"].map(|key| pair.attribute(key))).flatten().collect()
    }

    pub(super) fn read<'d>(
        document: &Document<'d>,
        bodies: &Bodies<'d>,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let (mut excluded, mut pairs) = (HashSet::new(), HashMap::new());
        for entry in document.entries("contact") {
            if entry.tag() == "exclude" {
                let find =
                    |key| bodies.body_names.find(&entry, key).map(|it| bodies.bodies[it].link);
                excluded.insert(ordered(find("body1")?, find("body2")?));
            } else if entry.tag() == "pair" {
                let (it, find) = (document.defaults.apply(&entry, None)?, |key| {
                    bodies.geom_names.find(&entry, key)
                });
                let [sliding, across, spinning, rolling, rolling_across] =
                    friction(&it, [1.0, 1.0, 0.005, 0.0001, 0.0001])?;
                let dimensions = dimensions(&it)?;
                let contact_friction =
                    ContactFriction::new(dimensions, [sliding, spinning, rolling]);
                if contact_friction
                    != ContactFriction::new(dimensions, [across, spinning, rolling_across])
                {
                    let message = format!(
                        "friction that differs by direction is not supported, so its first direction's \
                         is used for both: {} in sliding, and {} in rolling",
                        contact_friction.sliding, contact_friction.rolling
                    );
                    let help = "a pair's `friction` is two sliding coefficients (1 if left out), a \
                                spinning one, and two rolling ones";
                    warnings.add(|| entry.error(message).with_help(help));
                }
                if let (Some(a), Some(b)) = (find("geom1")?, find("geom2")?) {
                    pairs.insert(ordered(a, b), contact_friction);
                }
            }
        }
        Ok(Self { colliders: bodies.colliders.clone(), excluded, pairs })
    }

    /// The links of each `<pair>`, with the lower index first.
    pub(crate) fn paired_links(&self) -> HashSet<[usize; 2]> {
        let link = |collider: usize| self.colliders[collider].link;
        self.pairs.keys().map(|&[a, b]| ordered(link(a), link(b))).collect()
    }

    /// The friction with which two colliders meet; `None` if they pass through each other.
    pub(crate) fn between(&self, a: usize, b: usize) -> Option<ContactFriction> {
        if let Some(&contact_friction) = self.pairs.get(&ordered(a, b)) {
            return Some(contact_friction);
        }
        let (a, b) = (&self.colliders[a], &self.colliders[b]);
        // A body does not touch its parent, unless that is the world.
        let carries = |a: &Collider, b: &Collider| a.welds[0] == b.welds[1] && a.welds[0] != 0;
        let is_exempt = a.welds[0] == b.welds[0]
            || carries(a, b)
            || carries(b, a)
            || self.excluded.contains(&ordered(a.body, b.body));
        let (a, b) = (&a.surface, &b.surface);
        if is_exempt || (a.filter[0] & b.filter[1]) | (b.filter[0] & a.filter[1]) == 0 {
            return None;
        }
        let [a, b] = if a.priority > b.priority {
            [a, a]
        } else if b.priority > a.priority {
            [b, b]
        } else {
            [a, b]
        };
        Some(ContactFriction::new(
            a.dimensions.max(b.dimensions),
            [0, 1, 2].map(|k| a.friction[k].max(b.friction[k])),
        ))
    }
}

fn ordered(a: usize, b: usize) -> [usize; 2] {
    [a.min(b), a.max(b)]
}
