//! Arithmetic on positions, which for a floating or ball joint are not a vector.

use kinelet_math::{
    Pose, Real, Twist, UnitQuaternion, Vector3, add_compensated, rotation, sin_cos, sqrt,
};
use kinelet_state::{StateError, StateReader};

use crate::spatial::cross;
use crate::{Coordinate, CoordinateKind, RobotError};

/// `N` values from `start` on.
pub(crate) fn chunk<T, const N: usize>(values: &[T], start: usize) -> Option<&[T; N]> {
    values.get(start..)?.first_chunk()
}

pub(crate) fn chunk_mut<T, const N: usize>(values: &mut [T], start: usize) -> Option<&mut [T; N]> {
    values.get_mut(start..)?.first_chunk_mut()
}

/// The value at `index`, or 0 past the end: an empty slice stands for all zeros.
pub(crate) fn at<T: Real>(values: &[T], index: usize) -> T {
    values.get(index).copied().unwrap_or(T::ZERO)
}

pub(crate) fn add_at<T: Real>(values: &mut [T], index: usize, increment: T) {
    if let Some(value) = values.get_mut(index) {
        *value += increment;
    }
}

/// The six values from `start` on, or zeros past the end.
pub(crate) fn twist_at<T: Real>(values: &[T], start: usize) -> Twist<T> {
    chunk(values, start).map_or(Twist::ZERO, |&six| Twist::from_array(six))
}

/// The three values from `start` on, or zeros past the end.
pub(crate) fn vector_at<T: Real>(values: &[T], start: usize) -> Vector3<T> {
    chunk(values, start).map_or(Vector3::zeros(), |&three| three.into())
}

/// Copies as much as both have.
pub(crate) fn copy<T: Copy>(from: &[T], to: &mut [T]) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to = from);
}

/// Fills `values` from saved state.
pub(crate) fn read_into<T: Real>(
    reader: &mut StateReader<'_, T>,
    values: &mut [T],
) -> Result<(), StateError> {
    copy(reader.read_reals(values.len())?, values);
    Ok(())
}

pub(crate) fn read_pose<T: Real>(q: &[T], start: usize) -> Option<Pose<T>> {
    let &[x, y, z, i, j, k, w] = chunk(q, start)?;
    Some(Pose::new([x, y, z], rotation::from_wxyz(w, i, j, k)?))
}

pub(crate) fn read_rotation<T: Real>(q: &[T], start: usize) -> Option<UnitQuaternion<T>> {
    let &[i, j, k, w] = chunk(q, start)?;
    rotation::from_wxyz(w, i, j, k)
}

pub(crate) fn neutral<T: Real>(
    coordinates: &[Coordinate<T>],
    positions: usize,
    q: &mut [T],
) -> Result<(), RobotError> {
    RobotError::check_length("q", q, positions)?;
    q.fill(T::ZERO);
    for coordinate in coordinates {
        match coordinate.kind {
            CoordinateKind::Floating(0) => add_at(q, coordinate.position.saturating_add(6), T::ONE),
            CoordinateKind::Ball(0) => add_at(q, coordinate.position.saturating_add(3), T::ONE),
            _ => {}
        }
    }
    Ok(())
}

/// `remainder` may be empty. Leaves `q` alone if an input is refused.
pub(crate) fn integrate<T: Real>(
    coordinates: &[Coordinate<T>],
    positions: usize,
    q: &mut [T],
    remainder: &mut [T],
    v: &[T],
    seconds: T,
) -> Result<(), RobotError> {
    RobotError::check_length("q", q, positions)?;
    RobotError::check_length("v", v, coordinates.len())?;
    RobotError::check_finite(v)?;
    RobotError::check_finite(&[seconds])?;
    let mut add =
        |q: &mut [T], index: usize, step: T| match (q.get_mut(index), remainder.get_mut(index)) {
            (Some(q), Some(rest)) => (*q, *rest) = add_compensated(*q, *rest, step),
            (Some(q), None) => *q += step,
            _ => {}
        };
    for (i, (coordinate, &rate)) in coordinates.iter().zip(v).enumerate() {
        let start = coordinate.position;
        match coordinate.kind {
            CoordinateKind::Angle | CoordinateKind::Length => add(q, start, rate * seconds),
            CoordinateKind::Floating(0) => {
                let turned = read_pose(q, start).ok_or(RobotError::NotFinite)?.rotation;
                let Twist { linear, angular } = twist_at(v, i) * seconds;
                let (a, b) = screw_factors(angular.dot(&angular));
                let step = turned * bend(&linear, &angular, a, b);
                for (k, &step) in step.data.0[0].iter().enumerate() {
                    add(q, start + k, step);
                }
                if let Some(slot) = chunk_mut(q, start + 3) {
                    *slot = (turned * rotation::from_vector(&angular)).coords.data.0[0];
                }
            }
            CoordinateKind::Ball(0) => {
                let turned = read_rotation(q, start).ok_or(RobotError::NotFinite)?;
                let step = rotation::from_vector(&(vector_at(v, i) * seconds));
                if let Some(slot) = chunk_mut(q, start) {
                    *slot = (turned * step).coords.data.0[0];
                }
            }
            CoordinateKind::Floating(_) | CoordinateKind::Ball(_) => {}
        }
    }
    Ok(())
}

pub(crate) fn difference<T: Real>(
    coordinates: &[Coordinate<T>],
    positions: usize,
    from: &[T],
    to: &[T],
    v: &mut [T],
) -> Result<(), RobotError> {
    RobotError::check_length("from", from, positions)?;
    RobotError::check_length("to", to, positions)?;
    RobotError::check_length("v", v, coordinates.len())?;
    v.fill(T::ZERO);
    for (i, coordinate) in coordinates.iter().enumerate() {
        let start = coordinate.position;
        match coordinate.kind {
            CoordinateKind::Angle | CoordinateKind::Length => {
                add_at(v, i, at(to, start) - at(from, start));
            }
            CoordinateKind::Floating(0) => {
                let poses = read_pose(from, start).zip(read_pose(to, start));
                let (from, to) = poses.ok_or(RobotError::NotFinite)?;
                let angular = rotation::to_vector(&(from.rotation.inverse() * to.rotation));
                let square = angular.dot(&angular);
                // (1 + a W + b W²)⁻¹ = 1 − W/2 + c W², and W³ = −θ² W gives c.
                let (a, b) = screw_factors(square);
                let c = (a * T::HALF - b) / (T::ONE - b * square);
                let c = if square < T::ONE {
                    c
                } else {
                    (T::ONE - (T::ONE - b * square) / (a + a)) / square
                };
                let linear =
                    bend(&from.inverse_transform_point(&to.position), &angular, -T::HALF, c);
                if let Some(slot) = chunk_mut(v, i) {
                    *slot = Twist { linear, angular }.to_array();
                }
            }
            CoordinateKind::Ball(0) => {
                let turns = read_rotation(from, start).zip(read_rotation(to, start));
                let (from, to) = turns.ok_or(RobotError::NotFinite)?;
                if let Some(slot) = chunk_mut(v, i) {
                    *slot = rotation::to_vector(&(from.inverse() * to)).data.0[0];
                }
            }
            CoordinateKind::Floating(_) | CoordinateKind::Ball(_) => {}
        }
    }
    RobotError::check_finite(v)
}

/// `(1 + a W + b W²) x`, with `W = turn×`.
fn bend<T: Real>(x: &Vector3<T>, turn: &Vector3<T>, a: T, b: T) -> Vector3<T> {
    let once = cross(turn, x);
    x + once * a + cross(turn, &once) * b
}

/// `(1 − cos θ) / θ²` and `(θ − sin θ) / θ³`, from `θ²`.
fn screw_factors<T: Real>(square: T) -> (T, T) {
    if square * square * square < T::of(4096.0) * T::EPSILON {
        let series = |a: f64, b: f64, c: f64| T::of(a) - square * (T::of(b) - square * T::of(c));
        return (
            series(0.5, 1.0 / 24.0, 1.0 / 720.0),
            series(1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0),
        );
    }
    let angle = sqrt(square);
    let (sin, cos) = sin_cos(angle * T::HALF);
    ((sin + sin) * sin / square, (angle - (sin + sin) * cos) / (square * angle))
}
