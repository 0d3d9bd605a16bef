//! The Franka Panda with its fingers locked, as data and as generated code.

mod panda_f32 {
    include!(concat!(env!("KINELET_GENERATED"), "/panda_f32.rs"));
}
mod panda_f64 {
    include!(concat!(env!("KINELET_GENERATED"), "/panda_f64.rs"));
}

use bench_engine::{Case, timed};
use kinelet::math::Real;
use kinelet::model::{Error, Urdf, UrdfOptions};
use kinelet::robot::*;
use kinelet::state::{Time, Word};
use std::array::from_fn;
use std::hint::black_box;
use std::path::Path;

const N: usize = 7;
// As in `python/engine.py`.
const CALLS: [&str; 4] = ["inverse", "gravity", "mass_matrix", "forward"];
const STATES: usize = 256;
/// The states whose results are compared.
const CHECKED: usize = 16;
const REPEATS: usize = 4096;

/// The positions of every state, and the velocities and accelerations (or torques) that all share.
struct Inputs<T> {
    q: [[T; N]; STATES],
    v: [T; N],
    a: [T; N],
}

impl<T: Real> Inputs<T> {
    fn new() -> Self {
        let spread = |start| from_fn(|joint| T::of(2.5 * ((start + 5 * joint) as f64).sin()));
        Self { q: from_fn(|state| spread(37 * state)), v: spread(1), a: spread(2) }
    }
}

pub fn cases(urdf: &Path) -> Result<Vec<Case<'static>>, Error> {
    let whole = Urdf::load(urdf, &UrdfOptions::new().ignore_mimic(true))?;
    let expected = CALLS.map(|call| nine_joints(&whole, call).expect("a sound model"));
    let locked = Urdf::load(urdf, &UrdfOptions::new().lock("panda_finger_joint1", 0.0))?;
    let locked: &'static Urdf = Box::leak(Box::new(locked));
    let forms = [
        form::<f32, _>("Kinelet data", &expected, || locked.robot(Box::leak(Box::default()))),
        form::<f64, _>("Kinelet data", &expected, || locked.robot(Box::leak(Box::default()))),
        form::<f32, _>("Kinelet generated", &expected, || panda_f32::Specialized),
        form::<f64, _>("Kinelet generated", &expected, || panda_f64::Specialized),
    ];
    Ok(forms.into_iter().flatten().collect())
}

fn form<T: Real, D: Dynamics<T> + 'static>(
    engine: &str,
    expected: &[Vec<f64>; 4],
    make: impl Fn() -> D,
) -> Vec<Case<'static>> {
    let mut cases = Vec::new();
    for (call, expected) in CALLS.into_iter().zip(expected) {
        let (mut arm, inputs) = (make(), Inputs::<T>::new());
        let loads = Loads::new().with_losses(Losses::None);
        let mut result = vec![T::ZERO; expected.len() / CHECKED];
        let mut evaluate = move |states: std::ops::Range<usize>| {
            let (Inputs { q, v, a }, loads, out) = black_box((&inputs, &loads, &mut result[..]));
            let mut states = states.map(|state| black_box(&q[state % STATES][..]));
            match call {
                "inverse" => states.try_for_each(|q| arm.inverse_dynamics(loads, q, v, a, out)),
                "gravity" => states.try_for_each(|q| arm.gravity_torques(loads, q, out)),
                "mass_matrix" => states.try_for_each(|q| arm.mass_matrix(loads, q, out)),
                _ => states.try_for_each(|q| arm.forward_dynamics(loads, q, v, a, out)),
            }
            .expect("finite inputs");
            Vec::from_iter(out.iter().map(|entry| entry.as_f64()))
        };
        let results = Vec::from_iter((0..CHECKED).flat_map(|state| evaluate(state..state + 1)));
        let run = move || timed(|| _ = black_box(evaluate(0..REPEATS)));
        let case = crate::case::<T>(call, engine, REPEATS as u64, run);
        cases.push(case.with("results", results).with("expected", expected.clone()));
    }
    cases.push(control_tick(engine, make()).expect("enough memory"));
    cases
}

/// Forward kinematics, a momentum observer and computed torque.
fn control_tick<T: Real, D: Dynamics<T> + 'static>(
    engine: &str,
    arm: D,
) -> Result<Case<'static>, RobotError> {
    let memory = |words| vec![Word::UNINIT; words].leak();
    let mut laws = Controller::new(arm, memory(Controller::<T, _>::words(N)))?;
    let mut observer =
        MomentumObserver::new(N, T::of(200.0), memory(MomentumObserver::<T>::words(N)))?;
    let (inputs, gains) = (Inputs::<T>::new(), [Gains::new(T::of(100.0), T::of(20.0)); N]);
    let hand = FrameId::new(panda_f32::MODEL.frames().len() - 1);
    let (loads, mut torques) = (Loads::new().with_losses(Losses::None), [T::ZERO; N]);
    let mut tick = move |state: usize| {
        let (Inputs { q, v, a }, loads, hand) = black_box((&inputs, &loads, hand));
        let target = JointTarget::new(&q[0], &gains).velocity(v).acceleration(a);
        let q = &q[state % STATES];
        black_box(laws.dynamics_mut().frame_pose(hand, q)?);
        let sample = Sample::new(Time::from_millis(1), q, v, a);
        black_box(observer.update(laws.dynamics_mut(), loads, &sample)?);
        laws.computed_torque(loads, &target, q, v, black_box(&mut torques)).map(drop)
    };
    let run = move || timed(|| (0..REPEATS).try_for_each(&mut tick).expect("finite inputs"));
    Ok(crate::case::<T>("control_tick", engine, REPEATS as u64, run))
}

/// What a call should give in each checked state: from the whole robot in `f64`, with its fingers
/// at rest at 0.
fn nine_joints(urdf: &Urdf, call: &str) -> Result<Vec<f64>, RobotError> {
    const ALL: usize = N + 2;
    let widen = |arm: &[f64; N]| from_fn::<_, ALL, _>(|joint| *arm.get(joint).unwrap_or(&0.0));
    let (inputs, loads) = (Inputs::<f64>::new(), Loads::new().with_losses(Losses::None));
    let (mut memory, mut expected) = (Vec::new(), Vec::new());
    let mut robot = urdf.robot::<f64>(&mut memory);
    for q in inputs.q[..CHECKED].iter().map(widen) {
        let (v, a, rest) = (widen(&inputs.v), widen(&inputs.a), [0.0; ALL]);
        let (mut torques, mut matrix) = ([0.0; ALL], [0.0; ALL * ALL]);
        robot.mass_matrix(&loads, &q, &mut matrix)?;
        let mass: [[f64; N]; N] = from_fn(|row| from_fn(|column| matrix[row * ALL + column]));
        let (v, a) = match call {
            "inverse" => (v, a),
            "forward" => (v, rest),
            _ => (rest, rest),
        };
        robot.inverse_dynamics(&loads, &q, &v, &a, &mut torques)?;
        match call {
            "mass_matrix" => expected.extend(mass.as_flattened()),
            "forward" => {
                let mass = kinelet::math::nalgebra::SMatrix::<f64, N, N>::from(mass);
                let net: [f64; N] = from_fn(|joint| inputs.a[joint] - torques[joint]);
                let factors = mass.cholesky().expect("a mass matrix is positive definite");
                expected.extend(factors.solve(&kinelet::math::nalgebra::SVector::from(net)).iter());
            }
            _ => expected.extend(&torques[..N]),
        }
    }
    Ok(expected)
}
