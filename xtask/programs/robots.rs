//! Compares generated robots with the same robots loaded as data. The `robots` check writes
//! `cases.rs`, with a `case!` for each, and compiles this against the `kinelet` crate alone.

use kinelet::math::{Pose, Real, Twist, Wrench, rotation};
use kinelet::model::{Urdf, UrdfOptions};
use kinelet::robot::*;
use kinelet::state::Word;

/// Allowed error, in units of the last place of `max(1, the largest expected value)`.
const ROUNDING: f64 = 100.0;

/// Forward dynamics multiplies that by the condition number of the mass matrix. The reference data
/// allows it this much more too.
const CONDITION: f64 = 100.0;

/// Where forward dynamics is among the [`answers`].
const FORWARD: usize = 5;

/// Gives a frame's three axes and its origin.
type Locate<T> = fn(FrameId, &[T]) -> Option<[[T; 3]; 4]>;

macro_rules! case {
    ($name:literal, $code:literal, $urdf:literal, $options:expr $(, $check:ident)*) => {{
        mod robot {
            include!($code);
        }
        let urdf = Urdf::load($urdf, &$options).unwrap();
        let mut memory = Vec::new();
        assert!(urdf.model(&mut memory) == robot::MODEL, "{}: the model differs", $name);
        assert_eq!(urdf.frictions(), robot::FRICTIONS, "{}", $name);
        let mut scratch = [Word::UNINIT; robot::WORDS];
        let mut data = Robot::new(robot::MODEL, &mut scratch).unwrap();
        let locate = |frame, q: &[_]| robot::equations::frame_location(frame, q.try_into().unwrap());
        let [worst, forward] = compare(&mut data, &mut robot::Specialized, &robot::FRICTIONS, locate);
        $($check!(robot, urdf);)*
        println!("  {}: within {worst:.0} units in the last place; forward, {forward:.0}", $name);
        assert!(worst <= ROUNDING && forward <= ROUNDING * CONDITION);
    }};
}

macro_rules! has_the_arms_drives {
    ($robot:ident, $urdf:ident) => {
        let drives = [$robot::drives::WAIST, $robot::drives::SHOULDER, $robot::drives::ELBOW];
        assert!($urdf.drives().iter().map(|drive| drive.drive().definition()).eq(drives));
        assert_eq!($robot::MODEL.joints()[$robot::joints::ELBOW].name(), "elbow");
        assert_eq!($robot::MODEL.find_frame("tool"), Some($robot::frames::TOOL));
    };
}

macro_rules! closes_as_the_file_says {
    ($robot:ident, $urdf:ident) => {
        let (mut words, mut memory) = ([Word::UNINIT; $robot::CHAIN_WORDS], Vec::new());
        let mut ours = ClosedChain::new($robot::Specialized, &$robot::CHAIN, &mut words).unwrap();
        let mut files = $urdf.chain().unwrap().close($robot::Specialized, &mut memory).unwrap();
        assert_eq!(
            ours.tree_positions(&[2.0, 1.2]).unwrap(),
            files.tree_positions(&[2.0, 1.2]).unwrap()
        );
    };
}

/// With a payload and a wrench on each frame in turn, and friction that grows with the load.
macro_rules! has_the_derivatives {
    ($robot:ident, $urdf:ident) => {
        const N: usize = $robot::VELOCITIES;
        let (model, mut scratch) = ($robot::MODEL, [Word::UNINIT; $robot::WORDS]);
        let mut data = Robot::new(model, &mut scratch).unwrap();
        let mut memory = vec![Word::UNINIT; Derivatives::words_for(&model)];
        let mut expected = Derivatives::new(&model, &mut memory).unwrap();
        let laws = [JointFriction::new(0.4, 0.2).load_ratio(0.2, 0.3).smoothing(0.6); N];
        let payload = Inertia::new(0.5, [0.02, -0.05, 0.03], [3e-3, 4e-3, 5e-3, 1e-4, 2e-4, 3e-4]);
        let (mut spread, frames) =
            ((1..).map(|k| 1.5 * f64::from(k * k).sin()), model.frames().len());
        let same = |found: &[f64], expected: &[f64]| {
            let size = expected.iter().fold(1.0, |size, x| x.abs().max(size));
            let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-11 * size);
            assert!(near, "{found:?} is not {expected:?}");
        };
        for index in 0..frames {
            let [q, v, x, wrench] =
                [model.positions(), N, N, 6].map(|n| Vec::from_iter(spread.by_ref().take(n)));
            let wrenches = [(
                FrameId::new((index + 3) % frames),
                Wrench::from_array(wrench.try_into().unwrap()),
            )];
            let loaded =
                Loads::new().with_payload(FrameId::new(index), payload).with_external(&wrenches);
            for loads in [&Loads::new(), &loaded.with_losses(Losses::Given(&laws))] {
                let (mut y, mut found, mut code) =
                    ([0.0; N], [[[0.0; N]; N]; 3], $robot::Specialized);
                for is_forward in [false, true] {
                    if is_forward {
                        data.forward_dynamics_derivatives(loads, &q, &v, &x, &mut expected)
                            .unwrap();
                        code.forward_dynamics_derivatives(loads, &q, &v, &x, &mut y, &mut found)
                            .unwrap();
                    } else {
                        data.inverse_dynamics_derivatives(loads, &q, &v, &x, &mut expected)
                            .unwrap();
                        code.inverse_dynamics_derivatives(loads, &q, &v, &x, &mut y, &mut found)
                            .unwrap();
                    }
                    same(&y, expected.value());
                    same(found[0].as_flattened(), expected.by_position());
                    same(found[1].as_flattened(), expected.by_velocity());
                    same(found[2].as_flattened(), expected.by_input());
                }
                let [mut ours, mut theirs] = [[Wrench::ZERO; N]; 2];
                let center = code.centroidal_momentum_matrix(loads, &q, &mut ours).unwrap();
                same(
                    center.as_slice(),
                    data.centroidal_momentum_matrix(loads, &q, &mut theirs).unwrap().as_slice(),
                );
                same(
                    ours.map(|it| it.to_array()).as_flattened(),
                    theirs.map(|it| it.to_array()).as_flattened(),
                );
            }
        }
    };
}

fn main() {
    include!(env!("KINELET_CASES"));
}

/// Everything that a `Dynamics` can be asked.
fn answers<T: Real>(
    robot: &mut dyn Dynamics<T>,
    loads: &Loads<'_, T>,
    frame: FrameId,
    [q, v, a]: &[Vec<T>; 3],
) -> [Result<Vec<T>, RobotError>; 9] {
    let n = robot.velocities();
    let filled = |count, fill: &mut dyn FnMut(&mut [T]) -> Result<(), RobotError>| {
        let mut values = vec![T::TWO; count];
        fill(&mut values).map(|()| values)
    };
    let flat = |pose: Pose<T>| {
        [pose.position.as_slice(), rotation::to_matrix(&pose.rotation).as_slice()].concat()
    };
    let mut columns = vec![Twist::from_array([T::TWO; 6]); n];
    let jacobian = robot.frame_jacobian(frame, q, &mut columns);
    let mut motion = |a| {
        let motion = robot.frame_motion(frame, q, v, a)?;
        Ok([motion.velocity.to_array(), motion.acceleration.to_array()].concat())
    };
    [
        motion(Some(a)),
        motion(None),
        filled(n, &mut |tau| robot.inverse_dynamics(loads, q, v, a, tau)),
        filled(n, &mut |tau| robot.gravity_torques(loads, q, tau)),
        filled(n * n, &mut |matrix| robot.mass_matrix(loads, q, matrix)),
        filled(n, &mut |change| robot.forward_dynamics(loads, q, v, a, change)),
        filled(2 * n, &mut |both| {
            let (momentum, drift) = both.split_at_mut(n);
            robot.generalized_momentum(loads, q, v, momentum, drift)
        }),
        robot.frame_pose(frame, q).map(flat),
        jacobian.map(|pose| columns.iter().flat_map(Twist::to_array).chain(flat(pose)).collect()),
    ]
}

/// The largest difference in all but forward dynamics, and in that, with a payload and a wrench on
/// each frame in turn. Bad input must be refused alike.
fn compare<T: Real>(
    data: &mut Robot<'_, T>,
    generated: &mut dyn Dynamics<T>,
    frictions: &[JointFriction<T>],
    locate: Locate<T>,
) -> [f64; 2] {
    let (model, mut count, mut worst) = (*data.model(), 0.0_f64, [0.0_f64; 2]);
    let mut spread = || {
        count += 1.0;
        T::of(1.5 * (count * count).sin())
    };
    let mut differ = |found: &[T], expected: &[T], forward: bool| {
        let worst = &mut worst[usize::from(forward)];
        let size = expected.iter().fold(1.0, |size, x| x.as_f64().abs().max(size));
        for (&found, &expected) in found.iter().zip(expected) {
            let error = (found - expected).as_f64().abs() / size / T::EPSILON.as_f64();
            *worst = if error.is_nan() { f64::INFINITY } else { worst.max(error) };
        }
    };
    let (frames, n) = (model.frames().len(), model.velocities());
    for index in 0..=frames {
        let (frame, other) = (FrameId::new(index), FrameId::new((index + 3) % frames));
        let state = [model.positions(), n, n].map(|n| Vec::from_iter((0..n).map(|_| spread())));
        let center = [(); 3].map(|()| spread() * T::of(0.05));
        let payload =
            Inertia::new(T::HALF, center, [3e-3, 4e-3, 5e-3, 1e-4, 2e-4, 3e-4].map(T::of));
        let wrenches = [(other, Wrench::from_array([(); 6].map(|()| spread())))];
        let bare = Loads::under([(); 3].map(|()| spread() * T::of(5.0)));
        let loaded = bare.with_payload(frame, payload).with_external(&wrenches);
        let mut cases = vec![(bare, state.clone())];
        cases.push((loaded.with_losses(Losses::Given(frictions)), state.clone()));
        for (which, short) in (0..3).flat_map(|i| [(i, true), (i, false)]).filter(|_| index == 0) {
            let mut bad = state.clone();
            bad[which].pop();
            bad[which].extend((!short).then_some(T::INFINITY));
            cases.push((bare, bad));
        }
        for (loads, state) in &cases {
            let expected = answers(data, loads, frame, state);
            let found = answers(generated, loads, frame, state);
            for (which, (found, expected)) in found.iter().zip(&expected).enumerate() {
                match (found, expected) {
                    (Ok(found), Ok(expected)) => differ(found, expected, which == FORWARD),
                    // The data path does not look at a rate that the answer does not depend on.
                    (Err(RobotError::NotFinite), Ok(_))
                        if state[1..].concat().contains(&T::INFINITY) => {}
                    _ => assert_eq!(found, expected),
                }
            }
        }
        match (locate(frame, &state[0]), data.frame_pose(frame, &state[0])) {
            (Some(location), Ok(pose)) => {
                differ(
                    location.as_flattened(),
                    rotation::to_matrix(&pose.rotation).as_slice(),
                    false,
                );
                differ(&location[3], pose.position.as_slice(), false);
            }
            (location, pose) => assert!(location.is_none() && pose.is_err() && index == frames),
        }
    }
    worst
}
