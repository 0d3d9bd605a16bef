//! The loops of a robot's drives file or MJCF file, and the pose in which they start closed.

use crate::Urdf;
use crate::urdf::mjcf::Equality;
use kinelet_math::{Pose, Twist, Vector3, rotation};
use kinelet_robot::{Dynamics, FrameId, Loop, RobotError};

/// The most sweeps that close an MJCF file's loops, and the gap, m or rad, at which they stop or
/// which they may leave.
const SWEEPS: usize = 2_000;
const CLOSED: f64 = 1e-10;
const OPEN: f64 = 1e-5;

/// A loop, with the place and the z axis of its frames in the world at the start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Closure {
    pub(super) of: Loop,
    pub(super) anchor: [f64; 3],
    pub(super) axis: [f64; 3],
}

/// Sets the passive entries of `q` and `v` from the driven ones.
pub(super) fn close(urdf: &Urdf, q: &mut [f64], v: &mut [f64]) -> Result<Vec<Closure>, RobotError> {
    let Some(chain) = urdf.chain() else { return Ok(Vec::new()) };
    let (mut memory, mut chain_memory) = (Vec::new(), Vec::new());
    let mut closed = chain.close(urdf.robot::<f64>(&mut memory), &mut chain_memory)?;
    let driven = |all: &[f64]| Vec::from_iter(chain.driven().iter().map(|&index| all[index]));
    let (positions, rates) = (driven(q), driven(v));
    q.copy_from_slice(closed.tree_positions(&positions)?);
    v.copy_from_slice(closed.tree_velocities(&positions, &rates)?);
    let closure = |&of: &Loop| {
        let pose = closed.frame_pose(of.frames()[0], &positions)?;
        Ok(Closure {
            of,
            anchor: pose.position.into(),
            axis: (pose.rotation * Vector3::z()).into(),
        })
    };
    chain.loops().iter().map(closure).collect()
}

/// Moves `q` the least that closes an MJCF file's equalities, which a keyframe leaves a little open.
/// This is Kaczmarz's method: each row of each equality in turn takes a Newton step of its own.
pub(super) fn close_equalities(urdf: &Urdf, q: &mut [f64]) -> Result<Vec<Closure>, String> {
    let equalities = urdf.setup.as_ref().map_or(&[][..], |setup| &setup.equalities);
    let mut memory = Vec::new();
    let mut robot = urdf.robot::<f64>(&mut memory);
    let mut gap = f64::INFINITY;
    for _ in 0..SWEEPS {
        let gaps = equalities.iter().map(|equality| kaczmarz_sweep(&mut robot, equality, q));
        gap = gaps.sum::<Result<f64, _>>().map_err(|why| why.to_string())?;
        if gap <= CLOSED {
            break;
        }
    }
    if gap > OPEN {
        return Err(format!(
            "its equalities cannot be met near its starting pose: a gap of {gap:.1e} m or rad is left"
        ));
    }
    let closure = |&Equality { links, frames, is_weld }: &Equality| {
        let [a, b] = links.map(FrameId::new);
        let anchor =
            (robot.frame_pose(a, q).map_err(|why| why.to_string())? * frames[0]).position.into();
        Ok(Closure {
            of: if is_weld { Loop::Fixed(a, b) } else { Loop::Ball(a, b) },
            anchor,
            axis: [0.0; 3],
        })
    };
    equalities.iter().map(closure).collect()
}

/// One sweep over an equality's rows. Gives its largest gap before that.
fn kaczmarz_sweep(
    robot: &mut kinelet_robot::Robot<'_, f64>,
    equality: &Equality,
    q: &mut [f64],
) -> Result<f64, RobotError> {
    let mut end = |k: usize| -> Result<(Pose<f64>, Vec<[f64; 6]>), RobotError> {
        let mut columns = vec![Twist::ZERO; robot.velocities()];
        let link = robot.frame_jacobian(FrameId::new(equality.links[k]), q, &mut columns)?;
        let lever = link.rotation * equality.frames[k].position;
        Ok((
            link * equality.frames[k],
            columns.iter().map(|it| it.shifted(&lever).to_array()).collect(),
        ))
    };
    let ((a, of_a), (b, of_b)) = (end(0)?, end(1)?);
    let turn = rotation::to_vector(&(b.rotation * a.rotation.inverse()));
    let gaps = Twist::new(b.position - a.position, turn).to_array();
    let (gaps, mut step) = (&gaps[..if equality.is_weld { 6 } else { 3 }], vec![0.0; of_a.len()]);
    for (k, gap) in gaps.iter().enumerate().filter(|(_, gap)| gap.abs() > CLOSED / 100.0) {
        let row = Vec::from_iter(of_a.iter().zip(&of_b).map(|(a, b)| b[k] - a[k]));
        let dot = |other: &[f64]| row.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
        // The gap's own square damps a row that the joints can hardly move.
        let amount = -(gap + dot(&step)) / (dot(&row) + gap * gap + 1e-12);
        step.iter_mut().zip(&row).for_each(|(step, slope)| *step += amount * slope);
    }
    robot.model().integrate(q, &step, 1.0)?;
    Ok(gaps.iter().fold(0.0, |most, gap| gap.abs().max(most)))
}
