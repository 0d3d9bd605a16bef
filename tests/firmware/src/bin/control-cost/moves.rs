//! The instructions of planning and sampling the moves of seven axes, with limits over four decades.

use core::array::from_fn;
use core::hint::black_box;
use kinelet_control::{Limits, MotionState, Target, Trajectory};
use kinelet_firmware::Counter;
use kinelet_math::{exp, min, sqrt};
use kinelet_state::{Time, Word};

const AXES: usize = 7;
const PLANS: u32 = 1000;

/// Whether they are within their budgets.
pub fn measure(counter: &mut Counter) -> bool {
    let mut seed = 1_u32;
    let mut uniform = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed as i32) as f32 / 2_147_483_648.0
    };
    let mut memory = [Word::UNINIT; Trajectory::<f32>::words(AXES)];
    let (mut total, mut worst_plan, mut sample, mut worst_step) = (0, 0, u32::MAX, 0);
    for plan in 0..PLANS {
        // In every other plan the limits are within one decade, as an arm's are.
        let spread = if plan % 2 == 0 { 4.6 } else { 1.15 };
        let rates: [_; AXES] =
            from_fn(|_| [1.0, 10.0, 100.0].map(|size| size * exp(spread * uniform())));
        let limits = rates.map(|[v, a, j]| Limits::new(v, a, j).range(-1e9, 1e9));
        let states = rates.map(|[v, a, j]| {
            MotionState::new(uniform(), v * uniform(), min(a, 2.0 * sqrt(v * j)) * uniform())
        });
        let targets =
            states.map(|s| Target::Position(s.position + uniform() * exp(spread * uniform())));
        let mut axes = Trajectory::new(&limits, &[0.0; AXES], &mut memory).unwrap();
        let (planned, count) =
            counter.count(|| axes.restart(black_box(&states), black_box(&targets)));
        planned.unwrap();
        (total, worst_plan) = (total + count, worst_plan.max(count));

        // The move in thirty ticks, of which most start a new phase on some axis, and the last on all.
        let tick = Time::from_nanos(axes.remaining().as_nanos() / 30 + 1);
        for _ in 0..if plan < 50 { 30 } else { 0 } {
            worst_step = worst_step.max(counter.count(|| axes.step(black_box(tick))).1);
            let nanosecond = Time::from_nanos(1);
            sample = sample.min(counter.count(|| axes.step(black_box(nanosecond))).1);
        }
    }
    defmt::println!(
        "seven axes: {} bytes; a plan {} on average and {} at worst; \
         a step {} an axis, and at worst {}",
        8 * Trajectory::<f32>::words(AXES),
        total / PLANS,
        worst_plan,
        sample.div_ceil(AXES as u32),
        worst_step.div_ceil(AXES as u32),
    );
    worst_plan < 40_000 && sample < 100 * AXES as u32
}
