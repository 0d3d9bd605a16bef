//! The timing of a straight line between two poses, from rest to rest.
//!
//! All joints follow one jerk-limited move of the fraction `s` of the way. Its top speed and
//! acceleration are searched for the least time in which inverse dynamics stays within the limits.

use anyhow::{Result, bail, ensure};
use kinelet_control::{Limits, MotionState, Move, Target};
use kinelet_math::sqrt;

/// The poses at which a line is looked at, and the instants in each phase of a move.
const POSES: u32 = 32;
const INSTANTS: u32 = 8;

/// Positions, velocities and accelerations.
pub(super) type State = [Vec<f64>; 3];

/// What a plan must keep within.
pub(super) struct Machine<'a> {
    /// For each joint, in rad or m and s.
    pub(super) max_speeds: Vec<f64>,
    pub(super) max_acceleration: f64,
    /// The name and the limit of each torque or force.
    pub(super) efforts: Vec<(String, f64)>,
    /// Computes those torques or forces for a state.
    pub(super) dynamics: &'a mut dyn FnMut(&State) -> Result<Vec<f64>>,
    /// Whether `dynamics` must be led from pose to pose, as a closed chain is.
    pub(super) is_led: bool,
    /// How much to use of each effort that is left after gravity and dry friction.
    pub(super) share: f64,
    /// The least time in which the acceleration builds up, s.
    pub(super) ramp: f64,
}

pub(super) struct Line<'a> {
    ends: [&'a [f64]; 2],
    motion: Move<f64>,
    /// The rows that it takes, and the seconds of `motion` that pass in one of ours.
    pub(super) rows: u64,
    pace: f64,
}

/// A line on a machine, while its timing is searched for.
struct Search<'s, 'a, 'm> {
    line: Line<'a>,
    machine: &'s mut Machine<'m>,
    allowed: Vec<f64>,
    /// The `s` that the machine was last asked about.
    place: f64,
}

impl<'a> Line<'a> {
    /// The quickest in whole rows of `step` seconds, but with at least `least` of them.
    pub(super) fn plan(
        ends: [&'a [f64]; 2],
        machine: &mut Machine<'_>,
        step: f64,
        least: u64,
        most: u64,
    ) -> Result<Self> {
        let line = Self { ends, motion: Move::at_rest(0.0), rows: least, pace: 1.0 };
        let mut search = Search { line, machine, allowed: Vec::new(), place: 0.0 };
        let acceleration = search.survey()?;
        if ends[0] != ends[1] {
            search.line.motion = search.quickest(acceleration)?;
        }
        // The search looked at some instants. Every row must hold, or the whole move is slowed.
        let seconds = search.line.motion.duration().seconds::<f64>();
        let mut rows = least.max((seconds / step).ceil() as u64);
        loop {
            ensure!(
                rows <= most,
                "the motion would have too many rows; check the times and the units, or lower `--rate`"
            );
            (search.line.rows, search.line.pace) = (rows, seconds / (rows.max(1) as f64 * step));
            let (motion, pace) = (search.line.motion, search.line.pace);
            let moving = if seconds > 0.0 { rows } else { 0 };
            if search.holds((0..=moving).map(|row| at(&motion, pace, row as f64 * step)))? {
                return Ok(search.line);
            }
            rows += rows / 100 + 1;
        }
    }

    /// The state in a row, from 0 to `rows`.
    pub(super) fn row(&self, row: u64, step: f64) -> State {
        let end = MotionState::at_rest(1.0);
        self.state(if row == self.rows {
            end
        } else {
            at(&self.motion, self.pace, row as f64 * step)
        })
    }

    fn state(
        &self,
        MotionState { position: s, velocity, acceleration }: MotionState<f64>,
    ) -> State {
        let ends = || self.ends[0].iter().zip(self.ends[1]);
        // From the nearer end, so that neither is passed by rounding.
        let between =
            |(a, b): (&f64, &f64)| if s < 0.5 { a + (b - a) * s } else { b - (b - a) * (1.0 - s) };
        let times = |rate: f64| ends().map(|(a, b)| (b - a) * rate).collect();
        [ends().map(between).collect(), times(velocity), times(acceleration)]
    }
}

/// The state of a move that is played at a `pace`, after so many of our `seconds`.
fn at(motion: &Move<f64>, pace: f64, seconds: f64) -> MotionState<f64> {
    let state = motion.at_seconds(seconds * pace);
    MotionState::new(state.position, state.velocity * pace, state.acceleration * pace * pace)
}

impl Search<'_, '_, '_> {
    fn efforts(&mut self, state: MotionState<f64>) -> Result<Vec<f64>> {
        let stride = 2.0 / f64::from(POSES);
        while self.machine.is_led && (state.position - self.place).abs() > stride {
            self.place += stride.copysign(state.position - self.place);
            (self.machine.dynamics)(&self.line.state(MotionState::at_rest(self.place)))?;
        }
        self.place = state.position;
        (self.machine.dynamics)(&self.line.state(state))
    }

    fn holds(&mut self, states: impl Iterator<Item = MotionState<f64>>) -> Result<bool> {
        for state in states {
            let efforts = self.efforts(state)?;
            if efforts.iter().zip(&self.allowed).any(|(effort, allowed)| effort.abs() > *allowed) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Sets the efforts that are allowed, from those at rest and at a crawl. Gives the acceleration
    /// of `s` that would take all of one of them.
    fn survey(&mut self) -> Result<f64> {
        let count = self.machine.efforts.len();
        let (mut standing, mut inertias) = (vec![0.0_f64; count], vec![0.0_f64; count]);
        for s in (0..=POSES).map(|pose| f64::from(pose) / f64::from(POSES)) {
            let still = self.efforts(MotionState::at_rest(s))?;
            let crawling = self.efforts(MotionState::new(s, 1e-9, 0.0))?;
            let starting = self.efforts(MotionState::new(s, 0.0, 1.0))?;
            for i in 0..count {
                standing[i] = standing[i].max(still[i].abs()).max(crawling[i].abs());
                inertias[i] = inertias[i].max((starting[i] - still[i]).abs());
            }
        }
        let mut acceleration = f64::INFINITY;
        for (i, (name, limit)) in self.machine.efforts.iter().enumerate() {
            let (needed, limit) = (standing[i], *limit);
            if limit == 0.0 && (needed > 0.0 || inertias[i] > 0.0) {
                bail!(
                    "{name} is 0, so it cannot follow a path; give the joint a drive, or lock it"
                );
            }
            ensure!(
                needed < limit || needed == 0.0,
                "{name} is {limit}, but gravity and friction take {} on the way here, at any speed",
                crate::layout::rounded(needed)
            );
            self.allowed.push(needed + self.machine.share * (limit - needed));
            acceleration = acceleration.min(self.allowed[i] / inertias[i]);
        }
        // Slightly under the limit, so that rounding cannot pass it.
        Ok(acceleration * (1.0 - 1e-9))
    }

    /// The quickest move, with at most this `acceleration`, whose efforts hold at some instants.
    fn quickest(&mut self, acceleration: f64) -> Result<Move<f64>> {
        let (mut speed, mut acceleration) = (f64::INFINITY, acceleration);
        let [from, to] = self.line.ends;
        for ((from, to), max_speed) in from.iter().zip(to).zip(&self.machine.max_speeds) {
            // Slightly under the limit, so that rounding cannot pass it.
            let per_length = (1.0 - 1e-12) / (to - from).abs();
            speed = speed.min(max_speed * per_length);
            acceleration = acceleration.min(self.machine.max_acceleration * per_length);
        }
        let acceleration = acceleration.min(speed / self.machine.ramp);
        ensure!(acceleration.is_finite(), "nothing limits the way here; give `--max-acceleration`");
        let jerk = acceleration / self.machine.ramp;
        let mut attempt = |speed, acceleration| -> Result<Option<Move<f64>>> {
            let limits = Limits::new(speed, acceleration, jerk);
            let motion = Move::new(MotionState::at_rest(0.0), Target::Position(1.0), &limits)?;
            let switches = Vec::from_iter(motion.switches().map(|time| time.seconds::<f64>()));
            let instants = switches.windows(2).flat_map(|pair| {
                (0..INSTANTS)
                    .map(|k| pair[0] + (pair[1] - pair[0]) * f64::from(k) / f64::from(INSTANTS))
            });
            Ok(self.holds(instants.map(|seconds| motion.at_seconds(seconds)))?.then_some(motion))
        };

        // A lower top speed may leave more effort for accelerating.
        let (mut best, mut speed) = (None::<Move<f64>>, speed.min(sqrt(acceleration)));
        while best.is_none_or(|best| best.duration().seconds::<f64>() > 1.0 / speed) {
            let (mut low, mut high) = (acceleration * 1e-6, acceleration);
            let mut found = attempt(speed, high)?;
            let is_last = found.is_some();
            while !is_last && high > 1.01 * low {
                let middle = sqrt(low * high);
                match attempt(speed, middle)? {
                    Some(motion) => (low, found) = (middle, Some(motion)),
                    None => high = middle,
                }
            }
            best = best.into_iter().chain(found).min_by_key(Move::duration);
            speed *= 0.9;
            if is_last {
                break;
            }
            ensure!(speed > 1e-6, "a torque is at its limit on the way here, even at a crawl");
        }
        Ok(best.expect("the loop ends with one"))
    }
}
