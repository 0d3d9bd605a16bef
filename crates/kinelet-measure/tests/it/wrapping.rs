use std::f64::consts::TAU;

use kinelet_math::Real;
use kinelet_measure::*;
use kinelet_state::StateBuffer;

use crate::{assert_near, ms};

in_both_precisions!(whole_turns_are_counted_up_to_half_a_turn_a_sample);

fn whole_turns_are_counted_up_to_half_a_turn_a_sample<T: Real>() {
    for turns in [0.3, -0.3, 0.499, -0.499, 0.001] {
        let mut velocity = FilteredDifference::new(Unwrap::new(Input::<T>::new()), Time::ZERO);
        for step in 0..50_000 {
            let total = 0.0004 + turns * step as f64;
            let rate = velocity.sample(ms(step), T::of(TAU * (total - total.floor()))).unwrap();
            assert_eq!(velocity.operand().turns(), total.floor() as i64);
            assert_near(rate, if step == 0 { 0.0 } else { TAU * turns * 1e3 }, 2e-3);
        }
    }
}

#[test]
fn counters_of_any_width_follow_any_step_under_half_their_range() {
    let mut random = fastrand::Rng::with_seed(2);
    let widths = [2, 12, 16, 32, 63, 64].map(|bits| (WrappingCounter::with_bits(bits), 1 << bits));
    let moduli = [3, 4_000, 4_001].map(|n| (WrappingCounter::with_modulus(n), i128::from(n)));
    for (counter, modulus) in widths.into_iter().chain(moduli) {
        let (mut counter, mut count) = (counter.unwrap(), 1);
        let reach = ((modulus - 1) / 2).min(1 << 50);
        for _ in 0..2_000 {
            assert_eq!(counter.update(i128::rem_euclid(count, modulus) as u64), Ok(count as i64));
            count += [-reach, reach, random.i128(-reach..=reach)][random.usize(..3)];
        }
    }
}

#[test]
fn a_counter_is_homed_restored_and_unmoved_by_a_reading_out_of_range() {
    assert_eq!([0, 1, 65].map(WrappingCounter::with_bits), [None, None, None]);
    assert_eq!(WrappingCounter::with_modulus(2), None);
    let mut counter = WrappingCounter::with_bits(8).unwrap();
    counter.set_count(0);
    assert_eq!(counter.update(250), Ok(0));
    assert!(counter.update(256).is_err());
    assert_eq!(counter.update(4), Ok(10));

    let mut integers = [0; 9];
    let mut saved = StateBuffer::<f32>::new(&mut integers, &mut []);
    saved.save(&counter).unwrap();
    let mut copy = WrappingCounter::with_bits(8).unwrap();
    saved.reader().restore(&mut copy).unwrap();
    assert_eq!(copy.update(255), Ok(5));
}
