use std::time::Duration;

use kinelet_state::{StateBuffer, StateError, Time, Timer};

#[test]
fn arithmetic_saturates() {
    let second = Time::from_secs(1);
    assert_eq!(Time::ZERO - second, Time::ZERO);
    assert_eq!(Time::ZERO.since(second), None);
    for time in [Time::MAX + second, second * u64::MAX, Time::from_secs(u64::MAX)] {
        assert_eq!(time, Time::MAX);
    }
    assert_eq!(Time::from(Duration::MAX), Time::MAX);
}

#[test]
fn seconds_round_to_the_nearest_nanosecond_or_are_refused() {
    assert_eq!(Time::from_secs_f64(0.001), Some(Time::from_millis(1)));
    assert_eq!(Time::from_secs_f64(1.6e-9), Some(Time::from_nanos(2)));
    for seconds in [-1e-12, f64::NAN, f64::INFINITY, 2e10] {
        assert_eq!(Time::from_secs_f64(seconds), None);
    }
    assert_eq!(Time::from_millis(1).seconds::<f32>(), 0.001);
    assert_eq!(Time::from_secs(86_400).seconds::<f64>(), 86_400.0);
    assert_eq!(Time::MAX.seconds::<f64>(), 2f64.powi(64) / 1e9);
}

#[test]
fn time_prints_exactly() {
    for (nanos, text) in [(0, "0"), (1_000_000, "0.001"), (12_000_000_001, "12.000000001")] {
        assert_eq!(Time::from_nanos(nanos).to_string(), text);
    }
}

#[test]
fn timers_of_any_rate_and_width_give_the_exact_quotient() {
    let mut random = fastrand::Rng::with_seed(1);
    let rates = [(32_768, 1), (1_000_000, 1), (168_000_000, 1), (170_000_000, 7), (u32::MAX, 3)];
    for ((hertz, divider), bits) in
        rates.into_iter().flat_map(|r| [1, 16, 24, 32, 64].map(|b| (r, b)))
    {
        for (down, top) in [(false, u64::MAX >> (64 - bits)), (true, 999)] {
            let mut timer = Timer::prescaled(hertz, divider, bits).unwrap();
            if down {
                timer = timer.counting_down().with_top(top);
            }
            let (start, mut ticks) = (u128::from(top - top / 3 % 1_000), 0u128);
            for _ in 0..2_000 {
                let up = ((start + ticks) % (u128::from(top) + 1)) as u64;
                let nanos = ticks * u128::from(divider) * 1_000_000_000 / u128::from(hertz);
                let reading = if down { top - up } else { up };
                assert_eq!(timer.update(reading), Ok(Time::from_nanos(nanos as u64)));
                ticks += u128::from(random.u64(..=top.min(1 << 34)));
            }
        }
    }
}

#[test]
fn a_timer_refuses_impossible_settings_and_readings() {
    for (hertz, divider, bits) in [(0, 1, 32), (1, 0, 32), (1, 1, 0), (1, 1, 65)] {
        assert_eq!(Timer::prescaled(hertz, divider, bits), None);
    }
    let mut timer = Timer::new(1_000_000, 16).unwrap().starting_at(Time::from_secs(1));
    assert_eq!(timer.wrap_time(), Time::from_micros(65_535));
    timer.update(10).unwrap();
    let error = timer.update(65_536).unwrap_err();
    assert_eq!((error.reading(), error.top()), (65_536, 65_535));
    assert_eq!(timer.update(11), Ok(Time::from_micros(1_000_001)));
}

#[test]
fn a_timer_is_restored_with_its_fraction_of_a_nanosecond() {
    let mut timer = Timer::new(3, 8).unwrap();
    timer.update(0).and(timer.update(2)).unwrap();
    let mut integers = [0; 9];
    let mut saved = StateBuffer::<f32>::new(&mut integers, &mut []);
    saved.save(&timer).unwrap();
    let mut copy = Timer::new(3, 8).unwrap();
    saved.reader().restore(&mut copy).unwrap();
    assert_eq!(copy.update(3), Ok(Time::from_secs(1)));
    let mut other = Timer::new(4, 8).unwrap();
    assert_eq!(saved.reader().restore(&mut other), Err(StateError::Incompatible));
}
