//! A spanning tree of bodies and joints.

/// One line of a tree, listed depth first.
pub(super) struct Branch {
    pub(super) depth: usize,
    pub(super) node: usize,
    /// The edge that leads here; `None` at a root.
    pub(super) edge: Option<usize>,
    /// Whether the node is listed earlier, so that this edge closes a loop.
    pub(super) closes_loop: bool,
}

/// Walks `edges` from each of `roots` in turn, until every node that they reach is listed.
pub(super) fn span(
    nodes: usize,
    roots: impl Iterator<Item = usize>,
    edges: impl Iterator<Item = (usize, [usize; 2])>,
) -> Vec<Branch> {
    let mut neighbours = vec![Vec::new(); nodes];
    for (edge, [a, b]) in edges {
        neighbours[a].push((edge, b));
        neighbours[b].push((edge, a));
    }
    let (mut seen, mut walked) = (vec![false; nodes], std::collections::HashSet::new());
    let mut tree = Vec::new();
    for root in roots {
        // On the heap, since a chain may be thousands deep.
        let mut pending = if seen[root] { vec![] } else { vec![(0, root, None)] };
        while let Some((depth, node, edge)) = pending.pop() {
            if edge.is_some_and(|edge| !walked.insert(edge)) {
                continue;
            }
            let closes_loop = std::mem::replace(&mut seen[node], true);
            tree.push(Branch { depth, node, edge, closes_loop });
            if !closes_loop {
                let onward = neighbours[node].iter().rev();
                pending.extend(onward.map(|&(edge, next)| (depth + 1, next, Some(edge))));
            }
        }
    }
    tree
}
