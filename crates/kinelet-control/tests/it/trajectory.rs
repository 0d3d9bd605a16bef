//! Several axes, tick by tick, in `f32`.

use std::f32::consts::TAU;

use fastrand::Rng;
use kinelet_control::{Limits, MoveError, Target, Trajectory};
use kinelet_state::{Time, Word};

const TICK: Time = Time::from_millis(1);

fn trajectory(limits: &[Limits<f32>]) -> Trajectory<'static, f32> {
    let memory = vec![Word::UNINIT; Trajectory::<f32>::words(limits.len())].leak();
    Trajectory::new(limits, &vec![0.0; limits.len()], memory).unwrap()
}

#[test]
fn axes_arrive_together_unless_told_not_to() {
    let mut axes = trajectory(&[Limits::new(1.0, 2.0, 10.0), Limits::new(5.0, 9.0, 90.0)]);
    let durations =
        |axes: &Trajectory<f32>| [0, 1].map(|i| axes.moves()[i].duration().seconds::<f32>());
    axes.move_to(&[3.0, -0.1]).unwrap();
    assert!(durations(&axes).iter().all(|seconds| (seconds - 3.7).abs() < 1e-5));
    axes.move_at(&[1.0, -0.1]).unwrap();
    assert!(durations(&axes).iter().all(|seconds| (seconds - 0.7).abs() < 1e-5));
    axes.set_synchronized(false);
    axes.move_at(&[1.0, -0.1]).unwrap();
    assert!((durations(&axes)[1] - 2.0 * (0.1_f32 / 90.0).sqrt()).abs() < 1e-5);
}

#[test]
fn no_retargeting_is_refused_or_passes_a_limit() {
    let rates = [[2.0, 10.0, 200.0], [0.5, 30.0, 50.0], [4.0, 3.0, 5000.0]];
    let mut axes = trajectory(&rates.map(|[v, a, j]| Limits::new(v, a, j).range(-1.0, 0.5)));
    let mut rng = Rng::with_seed(2);
    for tick in 0..200_000 {
        // Spells in which the target changes in nearly every tick, and spells in which it is reached.
        if rng.u32(..if tick / 5000 % 2 == 0 { 2 } else { 400 }) == 0 {
            let targets = rates.map(|[v, ..]| match rng.u8(..5) {
                0 => Target::Velocity(v * (rng.f32() * 2.0 - 1.0)),
                1 => Target::Velocity(0.0),
                _ => Target::Position((rng.f32() * 3.0 - 1.75).clamp(-1.0, 0.5)),
            });
            let state = format!("{:?}", [axes.position(), axes.velocity(), axes.acceleration()]);
            axes.retarget(&targets).unwrap_or_else(|e| panic!("{e}: {state} to {targets:?}"));
        }
        let before = [axes.position(), axes.velocity(), axes.acceleration()].map(<[f32]>::to_vec);
        axes.step(TICK);
        let after = [axes.position(), axes.velocity(), axes.acceleration()];
        for (i, rates) in rates.iter().enumerate() {
            assert!((-1.0..=0.5).contains(&after[0][i]));
            for k in 0..3 {
                let rate = (after[k][i] - before[k][i]).abs() * 1000.0;
                assert!(rate <= rates[k] * 1.003, "tick {tick}, axis {i}, order {k}: {rate}");
            }
        }
    }
}

#[test]
fn replanning_in_every_tick_follows_the_same_path() {
    let limits = [Limits::new(1.0, 2.0, 10.0); 2];
    let (mut once, mut always) = (trajectory(&limits), trajectory(&limits));
    once.move_to(&[2.0, 0.3]).unwrap();
    for tick in 0..2800 {
        always.move_to(&[2.0, 0.3 + 1e-6 * (tick % 2) as f32]).unwrap();
        once.step(TICK);
        always.step(TICK);
        assert!((0..2).all(|i| (once.position()[i] - always.position()[i]).abs() < 1e-3), "{tick}");
    }
}

#[test]
fn a_refused_target_leaves_the_move_going() {
    let mut axes = trajectory(&[Limits::new(1.0, 2.0, 10.0).range(-2.0, 2.0); 2]);
    axes.move_to(&[1.0, 1.0]).unwrap();
    axes.step(Time::from_millis(500));
    assert_eq!(axes.move_to(&[0.0, 3.0]), Err(MoveError::TargetOutsideLimits { axis: 1 }));
    assert_eq!(axes.move_to(&[0.0]), Err(MoveError::Length { needed: 2, given: 1 }));
    axes.step(axes.remaining());
    assert_eq!(axes.position(), [1.0, 1.0]);
}

#[test]
fn a_shaft_keeps_its_angle_through_thirty_thousand_turns() {
    let mut shaft = trajectory(&[Limits::new(400.0, 100.0, 1000.0)]);
    shaft.move_at(&[320.0]).unwrap();
    let (mut turns, mut last) = (0.0, 0.0);
    for tick in 0..600_000 {
        shaft.step(TICK);
        if shaft.position()[0] > TAU {
            shaft.shift(0, -TAU).unwrap();
            turns += 1.0;
        }
        let angle = turns * f64::from(TAU) + f64::from(shaft.position()[0]);
        assert!(tick < 3300 || (angle - last - 0.32).abs() < 2e-6);
        last = angle;
    }
    // Speeding up takes 3.3 s, at half the speed on average.
    assert!((last / (320.0 * (600.0 - 1.65)) - 1.0).abs() < 2e-7);
}
