//! The distance between two convex cores, by the method of Gilbert, Johnson and Keerthi.
//!
//! The differences `b − a` of their points form a convex set, whose point nearest the origin gives
//! the distance. A simplex inside that set moves towards the origin, one support point at a time.

use kinelet_math::{Real, Vector3, sqrt};

use crate::convex::Convex;

/// Polyhedra take a handful; a round rim gains about a bit each time.
const fn iterations<T: Real>() -> u32 {
    T::BITS
}

#[derive(Clone, Copy)]
pub(crate) struct Vertex<T> {
    pub(crate) difference: Vector3<T>,
    on_a: Vector3<T>,
}

/// Where a search stopped.
pub(crate) struct Search<T> {
    pub(crate) simplex: [Vertex<T>; 4],
    pub(crate) count: usize,
    /// The best unit direction seen, from `a` to `b`.
    pub(crate) normal: Vector3<T>,
    /// The gap along it. If it is positive, the cores are apart.
    pub(crate) gap: T,
    /// The point of `a` that is nearest to `b`.
    pub(crate) witness: Vector3<T>,
}

/// Starts along the unit `guess`, and stops early once the gap is known to exceed `limit`.
#[inline(never)]
pub(crate) fn search<T: Real>(
    a: &Convex<'_, T>,
    b: &Convex<'_, T>,
    guess: &Vector3<T>,
    limit: T,
    rounding: T,
) -> Search<T> {
    let zero = Vector3::zeros();
    let simplex = [Vertex { difference: zero, on_a: zero }; 4];
    let mut state = Search { simplex, count: 0, normal: *guess, gap: -T::INFINITY, witness: zero };
    let (mut toward, mut distance) = (*guess, T::INFINITY);
    // Near the end the distance changes by less than its rounding, while the normal still improves.
    let mut stalls = 0;
    for _ in 0..iterations::<T>() {
        let on_a = a.support(&toward);
        let difference = b.support(&-toward) - on_a;
        let gap = toward.dot(&difference);
        if gap > state.gap {
            (state.normal, state.gap) = (toward, gap);
        }
        if distance - state.gap <= rounding || gap > limit || stalls > 2 {
            break;
        }
        let nearest = state.absorb(&Vertex { difference, on_a });
        let length = sqrt(nearest.norm_squared());
        if length <= rounding {
            break;
        }
        stalls += u32::from(length >= distance);
        (toward, distance) = (nearest / length, length);
    }
    state
}

impl<T: Real> Search<T> {
    /// Adds a vertex, keeps only those that carry the point nearest the origin, and returns it.
    /// The new vertex is always among them.
    #[inline(never)]
    fn absorb(&mut self, new: &Vertex<T>) -> Vector3<T> {
        let (p, old) = (new.difference, self.simplex);
        let known = old.get(..self.count).unwrap_or(&[]);
        let (mut nearest, mut carriers) = (p, [(new, T::ZERO); 2]);
        let (mut count, mut enclosing) = (1, 0);
        for (i, first) in known.iter().enumerate() {
            let e = first.difference - p;
            let (along, ee) = (-p.dot(&e), e.norm_squared());
            if along > T::ZERO {
                let t = if along < ee { along / ee } else { T::ONE };
                let mut point = p + e * t;
                if along < ee {
                    // Rounding leaves a part along the edge, which matters when the rest is small.
                    point -= e * (point.dot(&e) / ee);
                }
                if point.norm_squared() < nearest.norm_squared() {
                    (nearest, carriers, count) = (point, [(first, t), (new, T::ZERO)], 2);
                }
            }
            if known.len() < 2 || (known.len() == 2 && i == 1) {
                continue;
            }
            let [second, third] = match i {
                0 => [&old[1], &old[2]],
                1 => [&old[2], &old[0]],
                _ => [&old[0], &old[1]],
            };
            let f = second.difference - p;
            let n = e.cross(&f);
            let (nn, height) = (n.norm_squared(), n.dot(&p));
            if nn <= T::EPSILON * T::EPSILON * T::of(64.0) * ee * f.norm_squared() {
                continue;
            }
            if known.len() == 3 && (height < T::ZERO) == (n.dot(&(third.difference - p)) > T::ZERO)
            {
                // The origin is on the inner side of this face, which is therefore not nearest.
                enclosing += 1;
                continue;
            }
            let across = n.cross(&p) / nn;
            let (s, t) = (-across.dot(&f), across.dot(&e));
            if s >= T::ZERO && t >= T::ZERO && s + t <= T::ONE {
                (nearest, carriers, count) = (n * (height / nn), [(first, s), (second, t)], 3);
                break;
            }
        }
        if enclosing == 3 {
            (self.simplex[3], self.count) = (*new, 4);
            return Vector3::zeros();
        }
        let [(first, s), (second, t)] = carriers;
        self.witness = new.on_a + (first.on_a - new.on_a) * s + (second.on_a - new.on_a) * t;
        (self.simplex[0], self.simplex[1], self.simplex[2]) = (*new, *first, *second);
        self.count = count;
        nearest
    }
}
