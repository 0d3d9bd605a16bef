//! Logs as evenly sampled, filtered runs, cut into overlapping windows.
//!
//! Positions are filtered so that they can be differentiated. Both sides of the equation of motion
//! are then averaged over the same Hann windows, which removes more noise and distorts neither.

use super::Log;
use super::filter::{low_pass, quantile, rates, resample, rms, without_spikes};
use std::f64::consts::{SQRT_2, TAU};
use std::ops::Range;

/// The parts of the data that are held back in turn.
pub(super) const FOLDS: usize = 5;
/// The cutoff, as a multiple of the motion's own frequency, where noise allows it.
const HARMONICS: f64 = 10.0;
/// A short log gets at least this many cycles of the cutoff, so that it has enough windows.
const LEAST_CYCLES: f64 = 150.0;
/// The time from one window to the next, in cycles of the cutoff. A window is twice as long.
const HOP: f64 = 0.75;
const SAMPLES_A_HOP: f64 = 8.0;
const WINDOWS_A_PIECE: usize = 25;
/// A joint counts as stuck below this share of its RMS speed.
const STUCK: f64 = 0.03;

/// Rows of a log with no gap among them.
struct Stretch<'a> {
    log: &'a Log,
    rows: Range<usize>,
    /// The mean time between them, s.
    step: f64,
}

/// A stretch, filtered and sampled evenly.
pub(super) struct Run {
    /// Its first sample's time, s.
    pub(super) start: f64,
    pub(super) step: f64,
    pub(super) q: Vec<Vec<f64>>,
    pub(super) effort: Vec<Vec<f64>>,
    /// For each joint, 1 where its effort is clipped and 0 elsewhere, filtered like that effort. Empty
    /// if it never is.
    pub(super) clipped: Vec<Vec<f64>>,
    pub(super) per_motor: Vec<bool>,
    /// The samples from one window to the next.
    pub(super) hop: usize,
}

/// Consecutive windows of one run.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) run: usize,
    /// The first window's first sample.
    pub(super) sample: usize,
    pub(super) windows: usize,
    pub(super) fold: usize,
}

/// How one joint moved, in its units.
#[derive(Clone, Copy, Default)]
pub(super) struct Activity {
    /// Root mean squares.
    pub(super) speed: f64,
    pub(super) acceleration: f64,
    /// The speed below which it may be stuck.
    pub(super) stuck: f64,
}

pub(super) struct Runs {
    pub(super) runs: Vec<Run>,
    pub(super) pieces: Vec<Piece>,
    pub(super) activity: Vec<Activity>,
    /// The filter's cutoff, Hz.
    pub(super) cutoff: f64,
}

impl Activity {
    /// Whether its speed is more than noise.
    pub(super) fn moves(&self) -> bool {
        self.speed > self.stuck
    }
}

impl Runs {
    /// With no `cutoff`, chooses one. `None` if the logs are too short for a single window.
    pub(super) fn new(logs: &[Log], cutoff: Option<f64>) -> Option<Self> {
        let stretches = Vec::from_iter(logs.iter().flat_map(stretches));
        let joints = stretches.first()?.log.q.len();
        let cutoff = cutoff.unwrap_or_else(|| choose_cutoff(&stretches, joints));
        let mut speed_noise = vec![0.0; joints];
        let runs = stretches.iter().map(|stretch| stretch.filtered(cutoff, &mut speed_noise));
        let mut all = Self { runs: runs.collect(), pieces: vec![], activity: vec![], cutoff };
        all.cut();
        all.activity = (0..joints).map(|j| all.activity_of(j, speed_noise[j])).collect();
        (!all.pieces.is_empty()).then_some(all)
    }

    /// A window's length, s.
    pub(super) fn window(&self) -> f64 {
        2.0 * HOP / self.cutoff
    }

    /// The longest delay that is looked for, s. As much is left off each end of a run, where the
    /// filter has not settled either.
    pub(super) fn longest_delay(&self) -> f64 {
        self.window().max(0.05)
    }

    pub(super) fn windows(&self) -> usize {
        self.pieces.iter().map(|piece| piece.windows).sum()
    }

    /// Pieces from all over the logs, with about `windows` in all.
    pub(super) fn sample(&self, windows: usize) -> Vec<Piece> {
        let share = windows as f64 / self.windows() as f64;
        // Multiples of the golden ratio are spread evenly, and keep time with no periodic motion.
        let is_taken = |k: usize| (k as f64 * 0.618_033_988_75).fract() < share;
        (0..self.pieces.len()).filter(|&k| is_taken(k)).map(|k| self.pieces[k]).collect()
    }

    /// Each fold is two separate tenths of the whole time.
    fn cut(&mut self) {
        let margin = |run: &Run| (self.longest_delay() / run.step).ceil() as usize + 2;
        let count = |run: &Run| {
            (run.q[0].len().saturating_sub(2 * margin(run)) / run.hop).saturating_sub(1)
        };
        let (total, mut done) = (self.runs.iter().map(count).sum::<usize>(), 0);
        let mut pieces = Vec::<Piece>::new();
        for (index, run) in self.runs.iter().enumerate() {
            for window in 0..count(run) {
                let fold = 2 * FOLDS * done / total % FOLDS;
                match pieces.last_mut().filter(|it| (it.run, it.fold) == (index, fold)) {
                    Some(piece) if piece.windows < WINDOWS_A_PIECE => piece.windows += 1,
                    _ => {
                        let sample = margin(run) + window * run.hop;
                        pieces.push(Piece { run: index, sample, windows: 1, fold });
                    }
                }
                done += 1;
            }
        }
        self.pieces = pieces;
    }

    fn activity_of(&self, joint: usize, speed_noise: f64) -> Activity {
        let all = self.pieces.iter().flat_map(|piece| {
            let run = &self.runs[piece.run];
            let samples = piece.sample..piece.sample + piece.windows * run.hop;
            samples.map(move |k| rates(&run.q[joint], k, run.step))
        });
        let speed = rms(all.clone().map(|(v, _)| v));
        let stuck = (STUCK * speed).max(3.0 * speed_noise).max(1e-7);
        Activity { speed, acceleration: rms(all.map(|(_, a)| a)), stuck }
    }
}

/// Cuts a log where its time jumps or goes back, and drops what is too short to filter.
fn stretches(log: &Log) -> Vec<Stretch<'_>> {
    // Rows may come in bursts, so this is not the median.
    let usual = quantile(log.t.windows(2).map(|pair| pair[1] - pair[0]), 0.9);
    let (mut stretches, mut first) = (Vec::new(), 0);
    for times in log.t.chunk_by(|a, b| a < b && b - a < 8.0 * usual) {
        if times.len() >= 32 {
            let step = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64;
            stretches.push(Stretch { log, rows: first..first + times.len(), step });
        }
        first += times.len();
    }
    stretches
}

impl Stretch<'_> {
    fn even(&self, values: &[f64]) -> Vec<f64> {
        resample(&self.log.t[self.rows.clone()], values, self.step)
    }

    fn positions(&self, joint: usize) -> Vec<f64> {
        self.even(&without_spikes(&self.log.q[joint][self.rows.clone()]))
    }

    fn duration(&self) -> f64 {
        self.step * self.rows.len() as f64
    }

    /// Also raises `speed_noise` to the noise that is left in each joint's speed.
    fn filtered(&self, cutoff: f64, speed_noise: &mut [f64]) -> Run {
        let stride = (HOP / cutoff / SAMPLES_A_HOP / self.step).max(1.0) as usize;
        let (step, cycles) = (self.step * stride as f64, (cutoff * self.step).min(0.3));
        let thin = |values: Vec<f64>| Vec::from_iter(values.into_iter().step_by(stride));
        let q = speed_noise.iter_mut().enumerate().map(|(joint, noise)| {
            let raw = self.positions(joint);
            let smooth = low_pass(&raw, cycles);
            // White noise of the size that the filter took out would leave this in the speed.
            let removed = rms(raw.iter().zip(&smooth).map(|(raw, smooth)| raw - smooth));
            *noise = noise.max(removed * TAU * cutoff * (2.0 * cycles / 3.0).sqrt());
            thin(smooth)
        });
        let efforts = self.log.effort.iter().map(|effort| self.even(&effort[self.rows.clone()]));
        let clipped = self.log.effort.iter().enumerate().map(|(joint, efforts)| {
            let flags = efforts[self.rows.clone()].iter().map(|&it| self.log.is_clipped(joint, it));
            match flags.clone().any(|is_clipped| is_clipped) {
                true => thin(low_pass(&self.even(&Vec::from_iter(flags.map(f64::from))), cycles)),
                false => Vec::new(),
            }
        });
        Run {
            clipped: clipped.collect(),
            start: self.log.start + self.log.t[self.rows.start],
            step,
            q: q.collect(),
            effort: efforts.map(|effort| thin(low_pass(&effort, cycles))).collect(),
            per_motor: self.log.per_motor.clone(),
            hop: ((HOP / cutoff / step).round() as usize).max(2),
        }
    }
}

/// The median of the cutoffs that suit each joint, Hz.
///
/// A filtered motion's frequency is its RMS acceleration over its RMS speed. That is level while a
/// higher cutoff lets in no more signal, and rises steeply once it lets in noise. So the ratio of
/// the cutoff to the frequency peaks where noise begins to matter.
fn choose_cutoff(stretches: &[Stretch<'_>], joints: usize) -> f64 {
    let duration: f64 = stretches.iter().map(Stretch::duration).sum();
    let rows: usize = stretches.iter().map(|it| it.rows.len()).sum();
    let highest = 0.25 * rows as f64 / duration;
    let lowest = (10.0 / duration).max(highest / 512.0).min(highest);
    let suited = (0..joints).filter_map(|joint| {
        let positions = Vec::from_iter(stretches.iter().map(|it| it.positions(joint)));
        let frequency = |cutoff: f64| {
            let (mut speed, mut acceleration) = (0.0, 0.0);
            for (stretch, q) in stretches.iter().zip(&positions) {
                let cycles = (cutoff * stretch.step).min(0.3);
                let (q, margin) = (low_pass(q, cycles), (1.0 / cycles) as usize);
                for k in (margin..q.len().saturating_sub(margin)).step_by(1 + margin / 8) {
                    let (v, a) = rates(&q, k, stretch.step);
                    (speed, acceleration) = (speed + v * v, acceleration + a * a);
                }
            }
            (acceleration / speed).sqrt() / TAU
        };
        let ladder = std::iter::successors(Some(highest), |it| Some(it / SQRT_2));
        let tried = ladder.take_while(|&it| it >= lowest).map(|it| (it, frequency(it)));
        // Noise alone has a frequency near the cutoff.
        let clear = Vec::from_iter(tried.filter(|it| it.0 > 2.5 * it.1 && it.1 > 0.0));
        let (noisy, _) = clear.iter().max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)))?;
        // The lowest cutoff that keeps the motion leaves out its vibration too.
        let (_, fundamental) = clear.last()?;
        Some((noisy / 1.3).min((HARMONICS * fundamental).max(LEAST_CYCLES / duration)))
    });
    Some(quantile(suited, 0.5)).filter(|&cutoff| cutoff > 0.0).unwrap_or(highest / 2.0)
}
