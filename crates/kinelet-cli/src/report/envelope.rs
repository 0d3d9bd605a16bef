//! A signal of any length in bounded memory, with its peaks intact.

/// A time, s, and a value.
type Point = [f64; 2];

/// The lowest and the highest sample of each stretch of a signal, and its two ends. When there are
/// too many stretches, neighbours merge.
#[derive(Clone, Debug)]
pub(super) struct Envelope {
    stretches: Vec<Extremes>,
    most_stretches: usize,
    /// The samples in each stretch but the last.
    width: u64,
    samples: u64,
    ends: Option<[Point; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Extremes {
    low: Point,
    high: Point,
}

impl Extremes {
    /// A level stretch keeps both of its ends.
    fn merged(self, later: Self) -> Self {
        Self {
            low: if later.low[1] < self.low[1] { later.low } else { self.low },
            high: if later.high[1] >= self.high[1] { later.high } else { self.high },
        }
    }
}

impl Envelope {
    /// One of `count` signals, which share about 64 MB.
    pub(super) fn one_of(count: usize) -> Self {
        let most_stretches = (2_000_000 / count.max(1)).clamp(16, 2048);
        Self { stretches: Vec::new(), most_stretches, width: 1, samples: 0, ends: None }
    }

    /// Leaves out a value that is not finite.
    pub(super) fn push(&mut self, time: f64, value: f64) {
        if !value.is_finite() {
            return;
        }
        let point = [time, value];
        self.ends = Some([self.ends.map_or(point, |ends| ends[0]), point]);
        let sample = Extremes { low: point, high: point };
        match self.stretches.last_mut() {
            Some(last) if !self.samples.is_multiple_of(self.width) => *last = last.merged(sample),
            _ => self.stretches.push(sample),
        }
        self.samples += 1;
        self.thin_to(self.most_stretches);
    }

    pub(super) fn thin_to(&mut self, stretches: usize) {
        while self.stretches.len() > stretches.max(1) {
            let pairs = self.stretches.chunks(2);
            self.stretches = pairs.map(|pair| pair[0].merged(pair[pair.len() - 1])).collect();
            self.width *= 2;
        }
    }

    /// How many samples each pair of points stands for.
    pub(super) fn width(&self) -> u64 {
        self.width
    }

    /// The greatest size of a sample.
    pub(super) fn peak(&self) -> f64 {
        self.stretches.iter().fold(0.0, |peak, it| peak.max(it.high[1]).max(-it.low[1]))
    }

    /// The samples that were kept, in order.
    pub(super) fn points(&self) -> Vec<Point> {
        let extremes = self.stretches.iter().flat_map(|it| [it.low, it.high]);
        let mut points = Vec::from_iter(self.ends.into_iter().flatten().chain(extremes));
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        points.dedup();
        points
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_samples_keep_their_spikes_and_their_ends() {
        let signal = |step: u32| match step {
            123_457 => 50.0,
            123_458 => -40.0,
            876_543 => 7.0,
            _ => f64::from(step % 7) / 10.0,
        };
        let mut envelope = Envelope::one_of(1);
        (0..1_000_000).for_each(|step| envelope.push(step.into(), signal(step)));
        for stretches in [2048, 16] {
            envelope.thin_to(stretches);
            let points = envelope.points();
            assert!(points.len() <= 2 * stretches + 2 && points.is_sorted_by(|a, b| a[0] < b[0]));
            assert!(points.iter().all(|&[time, value]| value == signal(time as u32)));
            for step in [0, 123_457, 123_458, 876_543, 999_999] {
                assert!(points.contains(&[step.into(), signal(step)]), "{step}");
            }
        }
        assert_eq!(envelope.peak(), 50.0);
    }

    #[test]
    fn a_short_signal_is_kept_whole() {
        let mut envelope = Envelope::one_of(1);
        (0..4000).for_each(|step| envelope.push(step.into(), f64::from(step * step % 11)));
        envelope.push(4000.0, f64::NAN);
        assert_eq!(envelope.points().len(), 4000);
    }
}
