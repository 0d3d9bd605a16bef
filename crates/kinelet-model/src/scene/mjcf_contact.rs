//! The rules by which an MJCF file's geoms meet, as a scene's surfaces, groups and pairs.

use super::body::Body;
use super::material::{Friction, Groups, Pair, Surface};
use super::robot::Robot;
use crate::error::excerpt;
use crate::limits::PAIRS;
use crate::source::Source;
use crate::urdf::mjcf::ContactFriction;
use std::collections::{HashMap, HashSet};

pub(super) fn surface(contact_friction: ContactFriction) -> Surface {
    let given = |length| Some(length).filter(|&length| length > 0.0);
    let friction = Some(Friction::Coulomb(contact_friction.sliding));
    Surface {
        friction,
        spinning: given(contact_friction.spinning),
        rolling: given(contact_friction.rolling),
        ..Surface::default()
    }
}

/// One of a file's colliders in a scene.
pub(super) struct Member {
    /// Its index among the file's colliders, and among the scene's bodies.
    pub(super) collider: usize,
    pub(super) body: usize,
    /// Whether the scene leaves its groups, and its friction, to the file.
    pub(super) keeps_groups: bool,
    pub(super) keeps_friction: bool,
}

/// A pair for each two members that MuJoCo's rule, the larger friction, gives another than the world's.
pub(super) fn add_pairs(
    robot: &mut Robot,
    members: &[Member],
    pairs: &mut Vec<Pair>,
    source: &Source,
) {
    let Some(contacts) = robot.urdf.setup.as_ref().map(|setup| &setup.contacts) else { return };
    let members = Vec::from_iter(members.iter().filter(|it| it.keeps_friction));
    let given: HashSet<_> =
        pairs.iter().flat_map(|pair| [pair.bodies, [pair.bodies[1], pair.bodies[0]]]).collect();
    for (count, a) in members.iter().enumerate() {
        for b in &members[..count] {
            let Some(contact_friction) = contacts.between(a.collider, b.collider) else { continue };
            if given.contains(&[a.body, b.body])
                || [a, b].iter().all(|it| {
                    contacts.colliders[it.collider].contact_friction() == contact_friction
                })
            {
                continue;
            }
            if pairs.len() == PAIRS {
                let message = format!(
                    "over {PAIRS} pairs of its geoms differ in friction, so the rest have the geometric mean"
                );
                return robot.warnings.push(source.error(&robot.place, message));
            }
            let surface = Surface {
                spinning: Some(contact_friction.spinning),
                rolling: Some(contact_friction.rolling),
                ..surface(contact_friction)
            };
            pairs.push(Pair {
                place: robot.place.clone(),
                bodies: [b.body, a.body],
                surface,
                collides: true,
            });
        }
    }
}

/// Gives members the groups that part those which the file keeps apart, and no others.
///
/// Of two that must not meet, the later leaves the group of the earlier out of those that it meets.
/// A member joins the first group on which all other members can still agree. New groups are taken
/// from `free`, the highest first. When none is left, a member is parted from others by `pairs`.
pub(super) fn assign_groups(
    robot: &mut Robot,
    members: &[Member],
    bodies: &mut [Body],
    free: &mut u32,
    pairs: &mut Vec<Pair>,
    source: &Source,
) {
    let Some(contacts) = robot.urdf.setup.as_ref().map(|setup| &setup.contacts) else { return };
    let (members, mut memory) =
        (Vec::from_iter(members.iter().filter(|it| it.keeps_groups)), Vec::new());
    let model = robot.urdf.model::<f64>(&mut memory);
    let carrier = |it: &Member| model.frames()[contacts.colliders[it.collider].link].body();
    let carries = |a: Option<usize>, b: Option<usize>| {
        a.is_some() && b.is_some_and(|b| model.bodies()[b].parent() == a)
    };
    // Each group's bit, and whether each member must meet it. The first is that of every other shape.
    let mut groups = vec![(Groups::DEFAULT.0, vec![Some(true); members.len()])];
    let (mut parted, mut neighbors) = (Vec::new(), Vec::new());
    for (own, member) in members.iter().enumerate() {
        let must_meet = Vec::from_iter(members.iter().enumerate().map(|(index, other)| {
            let (a, b) = (carrier(member), carrier(other));
            let meets = contacts.between(member.collider, other.collider).is_some();
            // The world itself keeps a link from its own body and from its neighbours.
            let is_apart = a == b || carries(a, b) || carries(b, a);
            if meets && is_apart && a != b && index > own {
                neighbors.push([member.body, other.body]);
            }
            (!is_apart && (meets || index > own)).then_some(meets)
        }));
        let agrees = |known: &[Option<bool>]| {
            known.iter().zip(&must_meet).all(|(a, b)| a.zip(*b).is_none_or(|(a, b)| a == b))
        };
        let index = groups.iter().position(|group| agrees(&group.1)).unwrap_or(groups.len());
        if index == groups.len() {
            let Some(bit) = free.checked_ilog2() else {
                let refused = members.iter().zip(&must_meet).filter(|it| *it.1 == Some(false));
                parted.extend(refused.map(|(other, _)| [member.body, other.body]));
                continue;
            };
            *free -= 1 << bit;
            groups.push((1 << bit, vec![None; members.len()]));
        }
        groups[index]
            .1
            .iter_mut()
            .zip(&must_meet)
            .for_each(|(known, meets)| *known = known.or(*meets));
        bodies[member.body].groups.0 = groups[index].0;
    }
    for (own, member) in members.iter().enumerate() {
        let refused = groups.iter().filter(|group| group.1[own] == Some(false));
        bodies[member.body].groups.1 = refused.fold(u32::MAX, |meets, group| meets & !group.0);
    }
    if let Some((&[a, b], others)) = neighbors.split_first().filter(|_| robot.self_collision) {
        let mut message = format!(
            "contact between neighbouring links is not supported, so {:?} and {:?} pass through each \
             other, though its file has them meet",
            excerpt(&bodies[a].name),
            excerpt(&bodies[b].name)
        );
        if !others.is_empty() {
            message += &format!("; likewise {} more pairs", others.len());
        }
        let help = "give the joint between them a `range` that ends where they touch";
        robot.warnings.push(source.error(&robot.place, message).with_help(help));
    }
    parted.retain(|pair| robot.self_collision || pair.iter().any(|&body| !bodies[body].is_free()));
    exclude(robot, &parted, pairs, source);
}

/// Keeps each two of `parted` from meeting, whether or not the scene has a pair of them.
fn exclude(robot: &mut Robot, parted: &[[usize; 2]], pairs: &mut Vec<Pair>, source: &Source) {
    let ordered = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
    let given: HashMap<_, _> = pairs.iter().map(|pair| ordered(pair.bodies)).zip(0..).collect();
    for &bodies in parted {
        if let Some(&index) = given.get(&ordered(bodies)) {
            let pair: &mut Pair = &mut pairs[index];
            pair.collides = false;
        } else if pairs.len() < PAIRS {
            let (place, surface) = (robot.place.clone(), Surface::default());
            pairs.push(Pair { place, bodies, surface, collides: false });
        } else {
            let message = format!(
                "its contact filters and exclusions need over 32 groups and {PAIRS} pairs, so some \
                 geoms meet that should not"
            );
            let help = "add `self_collision = false`";
            return robot.warnings.push(source.error(&robot.place, message).with_help(help));
        }
    }
}
