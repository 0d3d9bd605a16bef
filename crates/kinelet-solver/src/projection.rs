//! The projected step `x ← Π(x − c / g)`, whose fixed points are the solutions.
//!
//! Its length `g |Δx|` is the complementarity residual. That is `|c|` for a row inside its set, and
//! zero for a row that `c` presses against its limit.

use kinelet_math::{Real, abs, all_finite, clamp, max, sqrt};

use crate::constraint::allowed;
use crate::limit::{Limit, Order, Role};
use crate::{Constraint, RowDefect, SolveError};

/// Where a pass reads each row, and what it does with the new impulse.
pub(crate) trait Pass<T> {
    /// The row's impulse and residual.
    fn read(&self, row: usize) -> (T, T);
    fn write(&mut self, row: usize, impulse: T);
}

/// Steps each row in turn by `length` times its natural step, and gives the largest residual met.
/// With `relaxed`, a contact is projected on its whole cone; without, the normal is clamped and the
/// friction rows then see that load.
#[inline]
pub(crate) fn step<T: Real>(
    limits: &[Limit<T>],
    length: T,
    relaxed: bool,
    pass: &mut impl Pass<T>,
) -> T {
    let (mut worst, mut load) = (T::ZERO, T::ZERO);
    for (row, limit) in limits.iter().enumerate() {
        let (low, high) = match limit.role {
            Role::Partner => continue,
            Role::Interval | Role::Normal => (limit.low, limit.high),
            Role::Friction | Role::Disc => (-limit.high * load, limit.high * load),
        };
        let (x, mut c) = pass.read(row);
        let step = length * limit.step;
        let mut trial = x - step * c;
        if limit.role == Role::Disc {
            let (y, d) = pass.read(row + 1);
            let trial = [trial, y - step * d];
            let ([u, v], error) = match onto_disc(trial, high) {
                Some([u, v]) => ([u, v], limit.weight * hypot(u - x, v - y)),
                None if step == T::ZERO => (trial, T::ZERO),
                None => (trial, hypot(c, d)),
            };
            pass.write(row, u);
            pass.write(row + 1, v);
            worst = max(worst, error);
            continue;
        }
        if relaxed && limit.role == Role::Normal {
            let lifted = lifted_load(limits, row, trial, length, pass);
            c -= limit.weight * (lifted - trial);
            trial = lifted;
        }
        let impulse = clamp(trial, low, high);
        pass.write(row, impulse);
        worst = max(worst, interval_residual(limit.weight, x, c, low, high));
        if limit.role == Role::Normal {
            load = impulse;
        }
    }
    worst
}

/// `g |x − clamp(x − c / g)|`, in a form where a large `x` cannot swallow `c`.
pub(crate) fn interval_residual<T: Real>(g: T, x: T, c: T, low: T, high: T) -> T {
    // With g = 0 an infinite bound gives NaN, which `clamp` ignores as it would the infinity.
    abs(clamp(c, g * (x - high), g * (x - low)))
}

/// The normal impulse of the point of the whole cone nearest to the trial point: the `n` that
/// minimises `gₙ (n − trial)² + Σ gⱼ max(0, |tⱼ| − μⱼ n)²`.
fn lifted_load<T: Real>(
    limits: &[Limit<T>],
    normal: usize,
    trial: T,
    length: T,
    pass: &impl Pass<T>,
) -> T {
    let Some((head, rest)) = limits.get(normal..).and_then(<[_]>::split_first) else {
        return trial;
    };
    let friction = || (normal + 1..).zip(rest).take_while(|(_, limit)| limit.is_friction());
    let mut load = trial;
    // The slope is piecewise linear, so Newton's method from below ends within one pass a piece.
    for _ in friction() {
        let (mut pull, mut stiffness) = (T::ZERO, head.weight);
        for (row, limit) in friction() {
            let trial_of = |row| {
                let (x, c) = pass.read(row);
                x - length * limit.step * c
            };
            let size = match limit.role {
                Role::Partner => continue,
                Role::Disc => hypot(trial_of(row), trial_of(row + 1)),
                _ => abs(trial_of(row)),
            };
            if size > limit.high * load {
                pull += limit.weight * limit.high * (size - limit.high * trial);
                stiffness += limit.weight * limit.high * limit.high;
            }
        }
        let next = trial + pull / stiffness;
        if next > load {
            load = next;
        } else {
            break;
        }
    }
    load
}

fn hypot<T: Real>(x: T, y: T) -> T {
    sqrt(x * x + y * y)
}

/// The nearest point of the disc; `None` for a point that is on it already.
fn onto_disc<T: Real>([x, y]: [T; 2], radius: T) -> Option<[T; 2]> {
    let size = hypot(x, y);
    (size > radius).then(|| {
        let scale = radius / size;
        [x * scale, y * scale]
    })
}

/// Brings the impulses of a list of rows within their limits, as a Gauss-Seidel sweep does: it
/// clamps each normal, then scales each pair of friction rows onto its disc. An inactive row gets
/// zero. No velocity changes.
#[doc(alias = "Project")]
pub fn project<T: Real, C: Constraint<T>>(rows: &mut [C]) -> Result<(), SolveError> {
    let limit_of = |order: &mut Order<T>, row: &C| {
        order.push(row.row().kind(), row.row().is_active().then(|| allowed(row)))
    };
    let mut order = Order::START;
    for (index, row) in rows.iter().enumerate() {
        if limit_of(&mut order, row)?.active && !all_finite(&[row.row().impulse()]) {
            return Err(RowDefect::NotFinite.at(index));
        }
    }
    order.finish()?;
    let (mut order, mut load) = (Order::START, T::ZERO);
    let mut disc: Option<(&mut T, T)> = None;
    for row in rows {
        let Limit { role, active, low, high, .. } = limit_of(&mut order, row)?;
        let impulse = &mut row.row_mut().impulse;
        if !active {
            *impulse = T::ZERO;
        }
        match role {
            Role::Interval | Role::Normal => {
                *impulse = clamp(*impulse, low, high);
                load = *impulse;
            }
            Role::Friction => *impulse = clamp(*impulse, -high * load, high * load),
            Role::Disc => disc = Some((impulse, high)),
            Role::Partner => {
                if let Some((first, coefficient)) = disc.take()
                    && let Some(point) =
                        onto_disc([*first, *impulse], max(coefficient, high) * load)
                {
                    [*first, *impulse] = point;
                }
            }
        }
    }
    Ok(())
}
