//! One axis, against times and distances that are known in closed form.

use kinelet_control::{Limits, MotionState, Move, MoveError, Target};
use kinelet_state::Time;

fn seconds(start: [f64; 3], target: Target<f64>, limits: &Limits<f64>) -> f64 {
    let start = MotionState::new(start[0], start[1], start[2]);
    Move::new(start, target, limits).unwrap().duration().seconds()
}

#[test]
fn moves_from_rest_take_the_textbook_times() {
    let time =
        |distance, v, a, j| seconds([0.0; 3], Target::Position(distance), &Limits::new(v, a, j));
    // Every limit is reached; only the jerk's; all but the velocity's; all but the acceleration's.
    assert!((time(3.0, 1.0, 2.0, 10.0) - (3.0 + 0.5 + 0.2)).abs() < 1e-8);
    assert!((time(-2.0, f64::INFINITY, 9.0, 1.0) - 4.0).abs() < 1e-8);
    assert!((time(6.0, 9.0, 1.0, 1.0) - 6.0).abs() < 1e-8);
    assert!((time(5.0, 1.0, 9.0, 4.0) - (5.0 + 1.0)).abs() < 1e-8);
    assert_eq!(time(0.0, 1.0, 1.0, 1.0), 0.0);
}

#[test]
fn the_rest_of_a_quickest_move_is_the_quickest() {
    let limits = Limits::new(1.5, 2.0, 5.0);
    for (velocity, acceleration, target) in [(0.0, 0.0, 4.0), (1.2, 1.0, 0.1), (1.4, -1.9, 0.7)] {
        let target = Target::Position(target);
        let whole =
            Move::new(MotionState::new(0.0, velocity, acceleration), target, &limits).unwrap();
        let duration = whole.duration().seconds::<f64>();
        for k in 0..50 {
            let time = duration * f64::from(k) / 50.0;
            let rest = Move::new(whole.at_seconds(time), target, &limits).unwrap();
            assert!((rest.duration().seconds::<f64>() - (duration - time)).abs() < 1e-4, "{time}");
        }
    }
}

#[test]
fn a_start_that_is_too_fast_brakes_at_once() {
    let limits = Limits::new(1.0_f64, 2.0, 10.0);
    let motion =
        Move::new(MotionState::new(0.0, 3.0, 0.0), Target::Position(50.0), &limits).unwrap();
    // The ramp sheds 0.2 m/s in 0.2 s, and the other 1.8 m/s take 0.9 s.
    assert!((motion.at(Time::from_millis(1100)).velocity - 1.0).abs() < 1e-8);
    assert_eq!(motion.at(Time::from_secs(10)).velocity, 1.0);
}

#[test]
fn overshoot_past_a_position_limit_is_refused() {
    // From 2 m/s, a ramp of 0.2 s covers 0.4 − 0.04 / 3 m, and braking from 1.8 m/s 0.81 m.
    let (start, turn) = (MotionState::new(0.0_f64, 2.0, 0.0), 0.4 - 0.04 / 3.0 + 0.81);
    let plan = |upper| {
        Move::new(start, Target::Position(-3.0), &Limits::new(2.0, 2.0, 10.0).range(-3.0, upper))
    };
    assert!((plan(turn + 1e-6).unwrap().extent()[1] - turn).abs() < 1e-12);
    assert_eq!(plan(turn - 1e-6).unwrap_err(), MoveError::Overshoot { axis: 0 });
}

#[test]
fn a_start_past_a_position_limit_comes_back() {
    let limits = Limits::new(1.0_f32, 2.0, 10.0).range(-1.0, 1.0);
    for target in [Target::Position(1.0), Target::Velocity(0.5)] {
        let motion = Move::new(MotionState::new(1.2, 0.3, 0.0), target, &limits).unwrap();
        assert_eq!(motion.at(Time::ZERO).position, 1.2);
        assert_eq!(motion.at(motion.duration()), MotionState::at_rest(1.0));
    }
}

#[test]
fn a_velocity_ends_at_the_position_limit_ahead() {
    let limits = Limits::new(2.0_f32, 2.0, 10.0).range(-4.0, 1.0);
    let motion = Move::new(MotionState::at_rest(0.0), Target::Velocity(-0.5), &limits).unwrap();
    assert_eq!(motion.at(Time::from_secs(3)).velocity, -0.5);
    assert_eq!(motion.at(Time::from_secs(60)), MotionState::at_rest(-4.0));
}

#[test]
fn a_move_of_ten_hours_ends_smoothly_in_f32() {
    let limits = Limits::new(1e-3_f32, 0.01, 0.1);
    let motion = Move::new(MotionState::at_rest(36.0), Target::Position(0.0), &limits).unwrap();
    let before_end = |millis| motion.at(motion.duration() - Time::from_millis(millis));
    for millis in 0..300 {
        let step = before_end(millis).acceleration - before_end(millis + 1).acceleration;
        assert!(step.abs() <= 0.1 * 1e-3 * 1.0001);
    }
    assert!((before_end(1).position / (0.1 * 1e-9 / 6.0) - 1.0).abs() < 1e-4);
}

#[test]
fn bad_input_is_named() {
    let (rest, good) = (MotionState::at_rest(0.0), Limits::new(1.0, 1.0, 1.0));
    let error = |start, target, limits| Move::new(start, target, &limits).unwrap_err().to_string();
    let there = Target::Position(1.0);
    assert!(error(rest, there, Limits::new(1.0, 1.0, 0.0)).contains("jerk limit must be positive"));
    assert!(error(rest, there, Limits::new(f64::NAN, 1.0, 1.0)).contains("velocity limit"));
    assert!(error(rest, there, good.range(2.0, -2.0)).contains("lower limit"));
    assert!(error(rest, there, good.range(-0.5, 0.5)).contains("outside the limits"));
    assert!(error(rest, Target::Velocity(-1.1), good).contains("outside the limits"));
    assert!(error(rest, Target::Position(f64::NAN), good).contains("target must be finite"));
    assert!(error(MotionState::at_rest(f64::INFINITY), there, good).contains("start"));
    assert!(error(rest, Target::Position(1e300), good).contains("thirty years"));
    assert!(error(MotionState::new(0.0, 1e200, 1e200), there, good).contains("thirty years"));
}
