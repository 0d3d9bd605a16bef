//! Measured tosses of an acrylic cube on a table, from the DAIR Lab's `dair_pll`. The friction and the
//! restitution are measured too, and nothing is fitted.

use super::*;
use kinelet_math::Quaternion;

const SIDE: f64 = 0.1048;
/// The camera's frames in a second, and the steps in each.
const FRAME_RATE: f64 = 148.0;
const STEPS: usize = 7;

/// One row: the toss, a quaternion, a position, an angular velocity in body axes, and a velocity.
struct Frame(Vec<f64>);

impl Frame {
    fn vector(&self, first: usize) -> Vector {
        Vector::from_column_slice(&self.0[first..first + 3])
    }

    fn rotation(&self) -> Rotation {
        Rotation::new_normalize(Quaternion::from_parts(self.0[1], self.vector(2)))
    }
}

/// The mean errors over one toss: of position, in sides, and of angle, in degrees.
fn errors(frames: &[Frame]) -> (f64, f64) {
    let (start, (roll, pitch, yaw)) = (&frames[0], frames[0].rotation().euler_angles());
    let surface = |body: Table| body.with("friction", 0.18).with("restitution", 0.125);
    let cube = solid("cube", cuboid([SIDE; 3]), 0.37)
        .with("inertia", [8.1e-4; 3])
        .at(start.vector(5))
        .with("rpy", [roll, pitch, yaw])
        .spinning(start.rotation() * start.vector(8))
        // The recorded velocity is a backward difference, so it is half a frame old.
        .moving(start.vector(11) - G / (2.0 * FRAME_RATE) * Z);
    let run = Machine::lasting(frames.len() as f64 / FRAME_RATE)
        .with("step", 1.0 / (FRAME_RATE * STEPS as f64))
        .body(surface(floor(0.0)))
        .body(surface(cube))
        .run();
    let poses = run.vectors("cube.").into_iter().zip(run.rotations("cube")).step_by(STEPS);
    let (positions, angles): (Vec<_>, Vec<_>) = poses
        .zip(frames)
        .map(|((position, rotation), frame)| {
            (
                (position - frame.vector(5)).norm() / SIDE,
                rotation.angle_to(&frame.rotation()).to_degrees(),
            )
        })
        .unzip();
    (mean(&positions), mean(&angles))
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn a_tossed_cube_moves_as_a_real_one_did() {
    let folder = std::env::var("KINELET_REFERENCE").expect("KINELET_REFERENCE is set");
    let mut reader = csv::Reader::from_path(format!("{folder}/tosses/cube.csv")).unwrap();
    let rows =
        reader.records().map(|row| row.unwrap().iter().map(|it| it.parse().unwrap()).collect());
    let frames = Vec::from_iter(rows.map(Frame));
    let (positions, angles): (Vec<_>, Vec<_>) =
        frames.chunk_by(|a, b| a.0[0] == b.0[0]).map(errors).unzip();
    let (position, angle) = (mean(&positions), mean(&angles));
    println!("{} tosses: mean errors of {position:.3} sides and {angle:.1}°", positions.len());
    assert_at_most(position, 0.135);
    assert_at_most(angle, 20.0);
}
