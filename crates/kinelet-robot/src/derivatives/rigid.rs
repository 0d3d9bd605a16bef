//! The derivatives of the Newton-Euler algorithm, in Singh, Russell and Wensing's form.
//!
//! An axis `S` on a body that moves with `v`, whose parent moves with `vₚ` and `aₚ`, has
//! `Ψ̇ = vₚ × S`, `Ψ̈ = aₚ × S + vₚ × Ψ̇` and `Υ̇ = Ψ̇ + v × S`. All that axis `i` carries has the inertia
//! `I`, its rate of change `İ`, the momentum `h` and the force `f`. With `B m = İ m + m ×* h`, and
//! axis `j` on the same body or nearer the root:
//!
//! ```text
//! ∂τᵢ/∂qⱼ = Sᵢᵀ (B Ψ̇ⱼ + I Ψ̈ⱼ)     ∂τⱼ/∂qᵢ = Sⱼᵀ (B Ψ̇ᵢ + I Ψ̈ᵢ + Sᵢ ×* f)
//! ∂τᵢ/∂vⱼ = Sᵢᵀ (B Sⱼ + I Υ̇ⱼ)     ∂τⱼ/∂vᵢ = Sⱼᵀ (B Sᵢ + I Υ̇ᵢ)
//! ```
//!
//! The left column alone holds within one body. Each quantity stays in its own body's frame, since in
//! the world's a light wrist's inertia would be lost in the rounding of `f32`.

use kinelet_math::{Real, Twist, Vector3};

use super::Direction;
use crate::algorithm::Tree;
use crate::spatial::{cross, cross_force, cross_motion};
use crate::{Inertia, Loads, RobotError};

/// The derivatives of the torques, row by row.
#[derive(Debug)]
pub(super) struct Matrices<'m, T> {
    pub position: &'m mut [T],
    pub velocity: &'m mut [T],
    pub input: &'m mut [T],
}

/// One of a joint's axes, in its body's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis<T: Real> {
    /// `S`.
    direction: Direction<T>,
    /// `Ψ̇`, `Ψ̈` and `Υ̇`.
    drift: Twist<T>,
    swing: Twist<T>,
    coriolis: Twist<T>,
}

impl<T: Real> Axis<T> {
    pub(super) const ZERO: Self = Self {
        direction: Direction::ZERO,
        drift: Twist::ZERO,
        swing: Twist::ZERO,
        coriolis: Twist::ZERO,
    };
}

/// What a body's scratch lacks of all that it carries.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subtree<T: Real> {
    /// `İ`. It has no mass, and moves between frames as an inertia does.
    rate: Inertia<T>,
    first_axis: usize,
}

impl<T: Real> Subtree<T> {
    pub(super) const ZERO: Self = Self { rate: Inertia::ZERO, first_axis: 0 };
}

/// `İ = v ×* I − I v×`, for a body with the linear momentum `p`.
fn rate<T: Real>(inertia: &Inertia<T>, velocity: &Twist<T>, p: &Vector3<T>) -> Inertia<T> {
    let [_, _, _, _, xx, yy, zz, xy, xz, yz] = inertia.parameters();
    let (v, c) = (&velocity.linear, &inertia.moment);
    // The rotational part is N + Nᵀ + 2 (v·c) 1, where N = ω× J − v cᵀ.
    let column = |j: [T; 3], c: T| cross(&velocity.angular, &j.into()) - v * c;
    let (x, y, z) =
        (column([xx, xy, xz], c.x), column([xy, yy, yz], c.y), column([xz, yz, zz], c.z));
    let along = v.dot(c);
    let [xx, yy, zz] = [x.x, y.y, z.z].map(|own| (own + along) * T::TWO);
    Inertia::from_parameters([T::ZERO, p.x, p.y, p.z, xx, yy, zz, x.y + y.x, x.z + z.x, y.z + z.y])
}

/// Fills the matrices for the links alone, after `body_forces` and `joint_forces`.
pub(super) fn differentiate<T: Real>(
    tree: &mut Tree<'_, T>,
    loads: &Loads<'_, T>,
    subtrees: &mut [Subtree<T>],
    axes: &mut [Axis<T>],
    matrices: &mut Matrices<'_, T>,
) -> Result<(), RobotError> {
    tree.start_composites(loads)?;
    for matrix in [&mut matrices.position, &mut matrices.velocity, &mut matrices.input] {
        matrix.fill(T::ZERO);
    }
    outward(tree, loads.gravity(), subtrees, axes)
        .and_then(|()| inward(tree, subtrees, axes, matrices))
        .ok_or(RobotError::invalid("the derivatives' memory", "made for this model"))
}

/// Finds each axis's rates, and each body's own momentum and `İ`.
fn outward<T: Real>(
    tree: &mut Tree<'_, T>,
    gravity: &Vector3<T>,
    subtrees: &mut [Subtree<T>],
    axes: &mut [Axis<T>],
) -> Option<()> {
    let (world, mut count) = ((Twist::ZERO, Twist::new(-gravity, Vector3::zeros())), 0);
    for (i, (body, subtree)) in tree.model.bodies().iter().zip(subtrees).enumerate() {
        let above = tree.work.get(body.parent).map_or(world, |p| (p.velocity, p.acceleration));
        let own = tree.work.get_mut(i)?;
        let (velocity, acceleration) =
            (own.placement.motion_down(&above.0), own.placement.motion_down(&above.1));
        own.momentum = own.composite.times(&own.velocity);
        *subtree = Subtree {
            rate: rate(&own.composite, &own.velocity, &own.momentum.force),
            first_axis: count,
        };
        for k in 0..body.freedom.velocities() {
            let direction = Direction::of(body, k);
            let drift = direction.carried_by(&velocity);
            let swing = direction.carried_by(&acceleration) + cross_motion(&velocity, &drift);
            let coriolis = drift + direction.carried_by(&own.velocity);
            *axes.get_mut(count)? = Axis { direction, drift, swing, coriolis };
            count += 1;
        }
    }
    Some(())
}

/// Sums each subtree, and carries four forces for each of its axes to the root.
fn inward<T: Real>(
    tree: &mut Tree<'_, T>,
    subtrees: &mut [Subtree<T>],
    axes: &[Axis<T>],
    matrices: &mut Matrices<'_, T>,
) -> Option<()> {
    let (bodies, n) = (tree.model.bodies(), tree.model.velocities());
    let position = &mut *matrices.position;
    let velocity = matrices.velocity.get_mut(..position.len())?;
    let input = matrices.input.get_mut(..position.len())?;
    for (index, body) in bodies.iter().enumerate().rev() {
        let (own, Subtree { rate, first_axis }) = (tree.work.get(index)?, *subtrees.get(index)?);
        for (i, axis) in body.velocities().zip(axes.get(first_axis..)?) {
            let (inertia, s) = (&own.composite, &axis.direction);
            let (changing, carried) = (s.momentum(&rate), s.carry(&own.momentum));
            // I S, Bᵀ S, and the two that the right column of the equations projects.
            let mut forces = [
                s.momentum(inertia),
                changing - carried,
                rate.times(&axis.drift)
                    + cross_force(&axis.drift, &own.momentum)
                    + inertia.times(&axis.swing)
                    + s.carry(&own.force),
                changing + carried + inertia.times(&axis.coriolis),
            ];
            let (mut at, mut link) = (index, body);
            loop {
                let [inertial, coupling, by_position, by_velocity] = &forces;
                for (j, other) in link.velocities().zip(axes.get(subtrees.get(at)?.first_axis..)?) {
                    let (s, place) = (&other.direction, i * n + j);
                    let mass = s.project(inertial);
                    *position.get_mut(place)? +=
                        coupling.power(&other.drift) + inertial.power(&other.swing);
                    *velocity.get_mut(place)? +=
                        s.project(coupling) + inertial.power(&other.coriolis);
                    *input.get_mut(place)? += mass;
                    if at != index {
                        *position.get_mut(j * n + i)? += s.project(by_position);
                        *velocity.get_mut(j * n + i)? += s.project(by_velocity);
                        *input.get_mut(j * n + i)? += mass;
                    }
                }
                let Some(parent) = bodies.get(link.parent) else { break };
                let placement = &tree.work.get(at)?.placement;
                forces.iter_mut().for_each(|force| *force = placement.force_up(force));
                (at, link) = (link.parent, parent);
            }
        }
        if let Ok([own, parent]) = tree.work.get_disjoint_mut([index, body.parent]) {
            parent.composite = parent.composite + own.placement.inertia_up(&own.composite);
            parent.momentum += own.placement.force_up(&own.momentum);
            let above = &mut subtrees.get_mut(body.parent)?.rate;
            *above = *above + own.placement.inertia_up(&rate);
        }
    }
    Some(())
}
