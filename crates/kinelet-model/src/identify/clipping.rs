//! Finding where a sensor's reading is held at an end of its range.

/// The distinct values nearest to an end that are compared. A signal with no more than these is a set
/// of steps, whose highest is as true as the others.
const LEVELS: usize = 8;
/// Fewer samples than this at one value may be chance.
const LEAST_SAMPLES: usize = 10;
/// A reading that is held for fewer samples in a row than this is a spike.
const LEAST_RUN: usize = 3;

/// The lowest and the highest of `values`, each if the signal is clipped there, and otherwise infinite.
/// They are from times when the robot moves, since at rest any torque may be constant.
pub(super) fn rails(values: &[f64]) -> [f64; 2] {
    [-1.0, 1.0].map(|side| {
        let rail = side * upper_rail(values.iter().map(|value| side * value));
        let is_held = values.windows(LEAST_RUN).any(|run| run == [rail; LEAST_RUN]);
        if is_held { rail } else { side * f64::INFINITY }
    })
}

fn upper_rail(values: impl Iterator<Item = f64>) -> f64 {
    // The highest values, falling, and how often each comes.
    let mut levels = Vec::<(f64, usize)>::new();
    for value in values {
        let place = levels.partition_point(|&(level, _)| level > value);
        match levels.get_mut(place) {
            Some((level, count)) if *level == value => *count += 1,
            _ => levels.insert(place, (value, 1)),
        }
        levels.truncate(LEVELS + 1);
    }
    // A noisy signal is ever rarer towards its peaks. A clean peak may pass this too, which costs the fit
    // only those samples.
    let piles_up = |count| count >= LEAST_SAMPLES && levels[1..4].iter().all(|it| count > it.1);
    match levels.first() {
        Some(&(rail, count)) if levels.len() > LEVELS && piles_up(count) => rail,
        _ => f64::INFINITY,
    }
}
