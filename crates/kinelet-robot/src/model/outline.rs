//! The shape of a tree of definitions: names resolved, links in depth-first order.

use kinelet_math::Real;

use super::NONE;
use crate::{LinkDef, LinkJointKind, ModelError, ModelProblem};

/// What drives a joint.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source<T> {
    /// Nothing: it stands at this position.
    Locked(T),
    /// Coordinates of its own.
    Free,
    /// The joint of another link, which is free.
    Mimic { leader: usize, multiplier: T, offset: T },
}

/// What is known of the link at the same index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node<T> {
    pub parent: usize,
    pub source: Source<T>,
    /// A free joint's first indices in `q` and `v`.
    pub position: usize,
    pub velocity: usize,
    /// The link that comes after it, depth first.
    pub next: usize,
    first_child: usize,
    sibling: usize,
    reached: bool,
}

impl<T> Node<T> {
    pub(super) const BLANK: Self = Self {
        parent: NONE,
        source: Source::Free,
        position: 0,
        velocity: 0,
        next: NONE,
        first_child: NONE,
        sibling: NONE,
        reached: false,
    };
}

/// Fills `nodes`, and returns the first link. `sorted` is scratch of the same length.
pub(super) fn outline<'a, T: Real>(
    links: &[LinkDef<'a, T>],
    nodes: &mut [Node<T>],
    sorted: &mut [usize],
) -> Result<usize, ModelError<'a>> {
    let by_link = Index::new(sorted, |i| links.get(i).map_or("", |link| link.name));
    if let Some(name) = by_link.duplicate(|_| true) {
        return Err(ModelError { name, problem: ModelProblem::DuplicateLink });
    }
    // Backwards, so that pushing each link on its parent's list leaves siblings in order.
    let mut first = NONE;
    for (i, link) in links.iter().enumerate().rev() {
        let missing =
            |name| ModelError { name: link.name, problem: ModelProblem::MissingParent(name) };
        let parent =
            link.parent.map_or(Ok(NONE), |name| by_link.find(name).ok_or(missing(name)))?;
        let head = nodes.get_mut(parent).map_or(&mut first, |parent| &mut parent.first_child);
        let sibling = core::mem::replace(head, i);
        if let Some(node) = nodes.get_mut(i) {
            (node.parent, node.sibling) = (parent, sibling);
        }
    }

    let by_joint = Index::new(sorted, |i| links.get(i).map_or("", |link| link.joint.name));
    if let Some(name) = by_joint.duplicate(|name| !name.is_empty()) {
        return Err(ModelError { name, problem: ModelProblem::DuplicateJoint });
    }
    for (link, node) in links.iter().zip(nodes.iter_mut()) {
        node.source = source(links, link, |name| by_joint.find(name))
            .map_err(|problem| ModelError { name: link.joint.name, problem })?;
    }

    let (mut at, mut position, mut velocity) = (first, 0, 0);
    while let (Some(link), Some(&node)) = (links.get(at), nodes.get(at)) {
        let (mut next, mut climber) = (node.first_child, at);
        while let (NONE, Some(above)) = (next, nodes.get(climber)) {
            (next, climber) = (above.sibling, above.parent);
        }
        if let Some(slot) = nodes.get_mut(at) {
            *slot = Node { position, velocity, next, reached: true, ..node };
        }
        if matches!(node.source, Source::Free) {
            position += link.joint.kind.positions();
            velocity += link.joint.kind.velocities();
        }
        at = next;
    }
    match links.iter().zip(nodes).find(|(_, node)| !node.reached) {
        Some((link, _)) => Err(ModelError { name: link.name, problem: ModelProblem::Cycle }),
        None => Ok(first),
    }
}

/// Follows a joint's leaders to one that is free or locked.
fn source<'a, T: Real>(
    links: &[LinkDef<'a, T>],
    link: &LinkDef<'a, T>,
    find: impl Fn(&str) -> Option<usize>,
) -> Result<Source<T>, ModelProblem<'a>> {
    let (mut joint, mut leader, mut multiplier, mut offset) = (&link.joint, NONE, T::ONE, T::ZERO);
    for _ in links {
        let fixed = (joint.kind == LinkJointKind::Fixed).then_some(T::ZERO);
        if let Some(at) = fixed.or(joint.locked) {
            return Ok(Source::Locked(multiplier * at + offset));
        }
        if joint.kind.velocities() > 1 && (leader != NONE || joint.mimic.is_some()) {
            break;
        }
        let Some((name, scale, shift)) = joint.mimic else {
            let mimic = Source::Mimic { leader, multiplier, offset };
            return Ok(if leader == NONE { Source::Free } else { mimic });
        };
        leader = find(name).filter(|_| !name.is_empty()).unwrap_or(NONE);
        joint = &links.get(leader).ok_or(ModelProblem::MissingLeader(name))?.joint;
        (multiplier, offset) = (multiplier * scale, multiplier * shift + offset);
    }
    Err(ModelProblem::Mimic)
}

/// Indices sorted by name, so that a model of `n` links is built in `n log n`.
struct Index<'s, F> {
    sorted: &'s [usize],
    name: F,
}

impl<'s, 'a, F: Fn(usize) -> &'a str> Index<'s, F> {
    /// A heap sort: `core`'s sorts keep a path to a panic.
    fn new(sorted: &'s mut [usize], name: F) -> Self {
        let sink = |heap: &mut [usize], mut at: usize| loop {
            let key = |slot: usize| heap.get(slot).map(|&i| name(i));
            let child = if key(2 * at + 2) > key(2 * at + 1) { 2 * at + 2 } else { 2 * at + 1 };
            let sinks = key(child) > key(at);
            match heap.get_disjoint_mut([at, child]) {
                Ok([above, below]) if sinks => core::mem::swap(above, below),
                _ => break,
            }
            at = child;
        };
        sorted.iter_mut().enumerate().for_each(|(i, slot)| *slot = i);
        (0..sorted.len() / 2).rev().for_each(|at| sink(sorted, at));
        let mut heap = &mut *sorted;
        while let Some((last, rest @ [_, ..])) = heap.split_last_mut() {
            core::mem::swap(last, &mut rest[0]);
            sink(rest, 0);
            heap = rest;
        }
        Self { sorted, name }
    }

    fn find(&self, name: &str) -> Option<usize> {
        let slot = self.sorted.binary_search_by(|&i| (self.name)(i).cmp(name)).ok()?;
        self.sorted.get(slot).copied()
    }

    fn duplicate(&self, counts: impl Fn(&str) -> bool) -> Option<&'a str> {
        let names = || self.sorted.iter().map(|&i| (self.name)(i));
        names().zip(names().skip(1)).find(|(a, b)| a == b && counts(a)).map(|(name, _)| name)
    }
}
