//! Seeded moves with limits over four decades. `KINELET_MOVES` sets how many.

use fastrand::Rng;
use kinelet_control::{Limits, MotionState, Move, Target};
use kinelet_math::Real;
use kinelet_state::Time;

/// The limits of velocity, acceleration and jerk, a start and a target.
#[derive(Debug)]
struct Case {
    limits: [f64; 3],
    start: [f64; 3],
    target: Target<f64>,
}

fn draw(rng: &mut Rng) -> Case {
    let mut decades = || 10_f64.powf(rng.f64() * 4.0 - 2.0);
    let ([v, a, j], reach) = ([decades(), 10.0 * decades(), 100.0 * decades()], decades());
    // Zeros and values right on a limit are where cases meet. One start in eight is outside.
    let mut within = |size: f64| match rng.u8(..16) {
        0 | 1 => 0.0,
        2 => size,
        3 => -size,
        4 => size * (rng.f64() * 6.0 - 3.0),
        5 => size * (rng.f64() - 0.5) * 1e-4,
        _ => size * (rng.f64() * 2.0 - 1.0),
    };
    let start = [within(reach), within(v), within(a.min(10.0 * (v * j).sqrt()))];
    let (position, velocity) = (within(reach), within(v).clamp(-v, v));
    let target =
        if rng.u8(..4) == 0 { Target::Velocity(velocity) } else { Target::Position(position) };
    Case { limits: [v, a, j], start, target }
}

fn wide<T: Real>(state: MotionState<T>) -> [f64; 3] {
    [state.position, state.velocity, state.acceleration].map(T::as_f64)
}

/// Checks the start, the end, the limits once within them, and that there is no jump. Returns the
/// largest fraction by which a limit is passed.
fn check<T: Real>(case: &Case, motion: &Move<T>) -> f64 {
    let ([v_max, a_max, j_max], epsilon) = (case.limits, T::EPSILON.as_f64());
    let [low, high] = motion.extent().map(T::as_f64);
    let switches = Vec::from_iter(motion.switches().map(Time::as_nanos));
    let at = |nanos| wide(motion.at(Time::from_nanos(nanos)));
    let settled = |[_, v, a]: [f64; 3]| v + a * a.abs() / (2.0 * j_max);
    let fastest = switches
        .iter()
        .map(|&t| at(t))
        .fold(0.0, |most: f64, state| most.max(state[1].abs()).max(settled(state).abs()));
    let hardest = switches.iter().fold(0.0, |most: f64, &t| most.max(at(t)[2].abs()));
    // Rounding, and what can happen in the nanosecond by which each of two knots is placed late.
    let (late, hardest_late) = (2e-9, hardest + 2e-9 * j_max);
    let noise = [
        64.0 * epsilon * low.abs().max(high.abs()) + late * (fastest + late * hardest_late),
        32.0 * epsilon * fastest + late * hardest_late,
        32.0 * epsilon * hardest + late * j_max,
    ];
    let agree = |a: [f64; 3], b: [f64; 3], what: &str| {
        let near = (0..3).all(|k| (a[k] - b[k]).abs() <= noise[k]);
        assert!(near, "{what}: {a:?} is not {b:?} to {noise:?} in {case:?}");
    };
    agree(at(0), case.start, "start");
    let end = at(motion.duration().as_nanos());
    match case.target {
        Target::Position(position) => assert_eq!(end, [T::of(position).as_f64(), 0.0, 0.0]),
        Target::Velocity(velocity) => assert_eq!(end[1..], [T::of(velocity).as_f64(), 0.0]),
        _ => unreachable!(),
    }

    let (mut excess, mut inside) = (0.0_f64, [false; 2]);
    for pair in switches.windows(2) {
        let (from, span) = (at(pair[0]), pair[1] - pair[0]);
        let jerk = motion.jerk_at(Time::from_nanos(pair[0])).as_f64();
        excess = excess.max(jerk.abs() / j_max - 1.0);
        let crest = ((-from[2] / jerk * 1e9) as u64).min(span);
        let mut offsets = [0, span / 2, span / 2 + 1, crest, span];
        offsets.sort_unstable();
        for offset in offsets {
            let (t, state, [p, v, a]) = (offset as f64 * 1e-9, at(pair[0] + offset), from);
            let position = p + t * (v + t * (a / 2.0 + t * jerk / 6.0));
            agree(state, [position, v + t * (a + t * jerk / 2.0), a + t * jerk], "jump");
            let held = low - noise[0] <= state[0] && state[0] <= high + noise[0];
            assert!(held, "{state:?} is outside the extent in {case:?}");
            inside[0] |= state[1].abs().max(settled(state).abs()) <= v_max;
            inside[1] |= state[2].abs() <= a_max;
            if inside[0] {
                excess = excess.max(state[1].abs() / v_max - 1.0);
            }
            if inside[1] {
                excess = excess.max(state[2].abs() / a_max - 1.0);
            }
        }
    }
    assert!(excess < 1e-5, "a limit is passed by {excess} in {case:?}");
    excess
}

fn try_many<T: Real>() {
    let count = std::env::var("KINELET_MOVES").map_or(20_000, |count| count.parse().unwrap());
    let (mut rng, mut excess) = (Rng::with_seed(1), 0.0_f64);
    for _ in 0..count {
        let case = draw(&mut rng);
        let ([v, a, j], [p0, v0, a0]) = (case.limits.map(T::of), case.start.map(T::of));
        let (limits, start) = (Limits::new(v, a, j), MotionState::new(p0, v0, a0));
        let target = match case.target {
            Target::Position(position) => Target::Position(T::of(position)),
            Target::Velocity(velocity) => Target::Velocity(T::of(velocity)),
            _ => unreachable!(),
        };
        let quickest = Move::new(start, target, &limits).unwrap();
        excess = excess.max(check(&case, &quickest));

        let least = quickest.duration().seconds::<f64>();
        let wanted = least * (1.0 + 10_f64.powf(rng.f64() * 9.0 - 7.0));
        let duration = Time::from_secs_f64(wanted).unwrap();
        let slower = Move::with_duration(start, target, &limits, duration).unwrap();
        excess = excess.max(check(&case, &slower));
        let taken = slower.duration().seconds::<f64>();
        let stop = Move::new(start, Target::Velocity(T::ZERO), &limits).unwrap();
        let only_brakes = least <= stop.duration().seconds::<f64>() * (1.0 + 1e-5) + 2e-8
            || least <= 1.001 * (a0 / j).as_f64().abs();
        let on_time = (taken - wanted).abs() <= 1e-5 * wanted + 2e-8;
        assert!(on_time || only_brakes && taken == least, "{taken} s for {wanted} s in {case:?}");
    }
    println!("{count} moves in f{}: no limit is passed by more than {excess:.1e} of it", T::BITS);
}

#[test]
fn random_moves_are_smooth_and_within_limits_in_f32() {
    try_many::<f32>();
}

#[test]
fn random_moves_are_smooth_and_within_limits_in_f64() {
    try_many::<f64>();
}
