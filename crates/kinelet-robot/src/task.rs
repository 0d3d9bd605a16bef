//! Damped least squares through a Jacobian.

use kinelet_math::{Cholesky, Real, Twist, Wrench, max};

use crate::RobotError;

/// `J x`.
#[inline]
pub(crate) fn combine<T: Real>(columns: &[Twist<T>], x: &[T]) -> Twist<T> {
    columns.iter().zip(x).fold(Twist::ZERO, |sum, (&column, &x)| sum + column * x)
}

/// The lever arm, m, at which the Jacobian's turns and travels weigh the same; 1 if it lacks either.
pub(crate) fn lever<T: Real>(columns: &[Twist<T>]) -> T {
    let (linear, angular) = columns.iter().fold((T::ZERO, T::ZERO), |(linear, angular), c| {
        (linear + c.linear.dot(&c.linear), angular + c.angular.dot(&c.angular))
    });
    if linear > T::ZERO && angular > T::ZERO {
        kinelet_math::sqrt(linear / angular)
    } else {
        T::ONE
    }
}

/// The wrench `W (W J Jᵀ W + λ²)⁻¹ W b`, where `W` weighs the linear and the angular rows.
///
/// `λ²` is `damping`, plus enough to outweigh rounding. `Jᵀ` of the result solves `J x = b`.
pub(crate) fn solve<T: Real>(
    columns: &[Twist<T>],
    [linear, angular]: [T; 2],
    damping: T,
    b: &Twist<T>,
) -> Result<Wrench<T>, RobotError> {
    let weigh = |twist: &Twist<T>| Twist::new(twist.linear * linear, twist.angular * angular);
    let mut gram = [[T::ZERO; 6]; 6];
    for column in columns {
        let column = weigh(column).to_array();
        for i in 0..6 {
            for j in i..6 {
                gram[i][j] += column[i] * column[j];
            }
        }
    }
    let trace = (0..6).fold(T::ZERO, |sum, i| sum + gram[i][i]);
    let floor = if trace > T::ZERO { T::of(16.0) * T::EPSILON * trace } else { T::ONE };
    (0..6).for_each(|i| gram[i][i] += max(damping, floor));
    let factors = Cholesky::<T, 6>::new(&gram.into()).ok_or(RobotError::NotFinite)?;
    let solution = weigh(&Twist::from_vector(&factors.solve(&weigh(b).to_vector())));
    Ok(Wrench::new(solution.linear, solution.angular))
}

/// The sum of the squares of the weighted Jacobian's entries: the scale for its damping.
pub(crate) fn size_squared<T: Real>(columns: &[Twist<T>], [linear, angular]: [T; 2]) -> T {
    columns.iter().fold(T::ZERO, |sum, c| {
        sum + c.linear.dot(&c.linear) * linear * linear
            + c.angular.dot(&c.angular) * angular * angular
    })
}

/// The wrench whose `Jᵀ` is nearest to `tau`. It fades, rather than grows, in directions where the
/// Jacobian is under a thousandth of its size.
pub(crate) fn wrench_of<T: Real>(
    columns: &[Twist<T>],
    weights: [T; 2],
    tau: &[T],
) -> Result<Wrench<T>, RobotError> {
    solve(columns, weights, T::of(1e-6) * size_squared(columns, weights), &combine(columns, tau))
}
