//! The root of a function that changes sign, by Chandrupatla's method: inverse quadratic
//! interpolation where three points show that it is safe, and otherwise bisection. The first step is
//! a secant's.

use kinelet_math::{Real, abs, max, min, sqrt};

/// An argument, and the function's value there.
pub(super) type Point<T> = (T, T);

/// What `function` gives at an argument between those of `a` and `b`, neither negative, where its
/// second result is within `tolerance` of zero, or as near as rounding allows.
pub(super) fn find<T: Real, R>(
    mut a: Point<T>,
    mut b: Point<T>,
    tolerance: T,
    function: &dyn Fn(T) -> (R, T),
) -> (R, T) {
    // `a` is the newest point, `b` has the other sign, and `c` is the last to have been dropped.
    let mut c = a;
    let nearer = |a: Point<T>, b: Point<T>| if abs(a.1) < abs(b.1) { (a, b) } else { (b, a) };
    for round in 0..2 * T::BITS {
        let (best, other) = nearer(a, b);
        let (low, high) = (min(a.0, b.0), max(a.0, b.0));
        let resolution = T::EPSILON * best.0;
        let bracketed = (a.1 < T::ZERO) != (b.1 < T::ZERO);
        if abs(best.1) <= tolerance || high - low <= T::TWO * resolution || !bracketed {
            break;
        }
        let (place, height) = ((a.0 - b.0) / (c.0 - b.0), (a.1 - b.1) / (c.1 - b.1));
        let rest = T::ONE - height;
        let x = if round == 0 {
            best.0 + (other.0 - best.0) * (best.1 / (best.1 - other.1))
        } else if height * height < place && rest * rest < T::ONE - place {
            // Lagrange's form about the best point, which keeps a root near zero precise.
            let weight = |p: Point<T>, q: Point<T>| best.1 / (p.1 - best.1) * (q.1 / (p.1 - q.1));
            best.0 + (other.0 - best.0) * weight(other, c) + (c.0 - best.0) * weight(c, other)
        } else if high > T::of(4.0) * low {
            // The root may be decades below the top of the bracket.
            max(sqrt(low * high), high * T::of(0.125))
        } else {
            (low + high) * T::HALF
        };
        let x = min(max(low + resolution, x), high - resolution);
        let result = function(x);
        if abs(result.1) <= tolerance {
            return result;
        }
        let new = (x, result.1);
        if (new.1 < T::ZERO) == (a.1 < T::ZERO) {
            c = a;
        } else {
            (c, b) = (b, a);
        }
        a = new;
    }
    function(nearer(a, b).0.0)
}
