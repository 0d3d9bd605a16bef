//! A motion that is good for identification.
//!
//! Each joint follows a Fourier series, faded in and out so that it starts and ends at rest:
//! `q = start + e(t) (middle + Σ aₖ sin(ωₖ t + φₖ))`. The amplitudes fill the joint's
//! range, as far as its speed limit allows. Series are drawn at random, a joint at a time, and kept if
//! they raise the determinant of the information matrix (a D-optimal design) within the effort limits.

use super::log::{driven_joints, in_robot};
use super::machine::Machine;
use super::matrix::Symmetric;
use super::runs::Activity;
use super::unknowns::Unknowns;
use crate::error::{excerpt, suggest};
use crate::{Error, Urdf};
use kinelet_robot::{Coordinate, CoordinateKind, Dynamics, Losses, RobotError};
use std::f64::consts::{PI, TAU};

/// The share of each limit that is used, which leaves room for a controller's error.
const RANGE: f64 = 0.9;
const SPEED: f64 = 0.8;
const EFFORT: f64 = 0.8;
/// About how many cycles each term of a series makes in 30 s.
const CYCLES: [f64; 6] = [1.0, 2.0, 3.0, 5.0, 8.0, 13.0];
/// The share of the time that each fade takes.
const FADE: f64 = 0.1;
/// The samples that judge a series, and that check the last one, for each 30 s.
const COARSE: f64 = 240.0;
const FINE: f64 = 6000.0;
const DRAWS: usize = 150;
/// A setting may pass a limit by this share of it, as when it is that limit rounded.
const ROUNDING: f64 = 0.01;

/// The settings of an [`Excitation`]: by default 30 s, from the pose nearest to 0 within the range.
#[derive(Clone, Debug, PartialEq)]
pub struct ExcitationDef {
    duration: f64,
    seed: u64,
    settings: Vec<(String, Setting)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Start(f64),
    Range(f64, f64),
    Speed(f64),
    Effort(f64),
}

/// A motion of every entry of `v`, which starts and ends at rest in one pose.
#[derive(Clone, Debug)]
pub struct Excitation {
    duration: f64,
    joints: Vec<Series>,
    warnings: Vec<String>,
}

#[derive(Clone, Debug, Default)]
struct Series {
    name: String,
    start: f64,
    range: [f64; 2],
    speed: f64,
    effort: f64,
    /// The share of its range and speed that it uses, lowered to keep within the effort limits.
    amplitude_share: f64,
    /// What the series swings about, from `start`.
    middle: f64,
    /// Each term's angular frequency, amplitude and phase.
    terms: Vec<[f64; 3]>,
}

impl Setting {
    /// The refusal of one that would widen a limit. It may be in degrees, and so be meant as a narrow one.
    fn beyond(self, limits: &Coordinate<f64>, joint: &str) -> Option<Error> {
        let (lower, upper) = (limits.lower(), limits.upper());
        let passes =
            |value: f64, limit: f64| value.is_finite() && value > limit + ROUNDING * limit.abs();
        let (speed, effort) = (limits.max_speed(), limits.max_force());
        let what = match self {
            Self::Range(from, to) if passes(-from, -lower) || passes(to, upper) => {
                format!("the range {from} to {to} is beyond its limits, {lower} to {upper}")
            }
            Self::Speed(most) if speed > 0.0 && passes(most, speed) => {
                format!("the speed {most} is beyond its limit, {speed}")
            }
            Self::Effort(most) if passes(most, effort) => {
                format!("the effort {most} is beyond its limit, {effort}")
            }
            _ => return None,
        };
        let help = "a limit can only be narrowed, in rad, m, s and N";
        Some(Error::new(format!("joint {:?}: {what}", excerpt(joint))).with_help(help))
    }
}

impl ExcitationDef {
    /// The defaults.
    pub fn new() -> Self {
        Self { duration: 30.0, seed: 0, settings: Vec::new() }
    }

    /// How long the motion takes, from 1 to 600 s.
    #[must_use]
    pub fn duration(self, duration: f64) -> Self {
        Self { duration, ..self }
    }

    /// Another seed gives another motion, such as one to check a fit on.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Where a joint starts and ends, rad or m.
    #[must_use]
    pub fn start(self, joint: &str, position: f64) -> Self {
        self.with(joint, Setting::Start(position))
    }

    /// Narrows a joint's range, rad or m.
    #[must_use]
    pub fn range(self, joint: &str, lower: f64, upper: f64) -> Self {
        self.with(joint, Setting::Range(lower, upper))
    }

    /// Lowers a joint's speed limit, rad/s or m/s.
    #[must_use]
    pub fn max_speed(self, joint: &str, speed: f64) -> Self {
        self.with(joint, Setting::Speed(speed))
    }

    /// Lowers a joint's effort limit, N·m or N.
    #[must_use]
    pub fn max_force(self, joint: &str, force: f64) -> Self {
        self.with(joint, Setting::Effort(force))
    }

    fn with(mut self, joint: &str, setting: Setting) -> Self {
        self.settings.push((joint.to_owned(), setting));
        self
    }
}

impl Default for ExcitationDef {
    fn default() -> Self {
        Self::new()
    }
}

impl Excitation {
    /// Designs a motion for `robot`. It knows nothing of collisions: keep clear of them with ranges.
    /// A range, speed or effort beyond the robot's own limit is refused.
    pub fn new(robot: &Urdf, definition: &ExcitationDef) -> Result<Self, Error> {
        let mut memory = Vec::new();
        let model = robot.model::<f64>(&mut memory);
        let mut motion = Self::at_rest(robot, definition).map_err(|it| in_robot(robot, it))?;
        let machine = Machine::of_file(robot, &model);
        let idle = vec![Activity::default(); motion.joints.len()];
        let unknowns = Unknowns::new(robot, &model, &idle, vec![1e-3; idle.len()]);
        let overflow = |error| in_robot(robot, Error::new(error));
        if let Some(joint) = motion.overloaded(&machine, 1.0).map_err(overflow)? {
            let name = excerpt(&motion.joints[joint].name);
            let error = Error::new(format!(
                "joint {name:?} needs over 80% of its effort limit just to hold the starting pose"
            ));
            return Err(in_robot(robot, error.with_help("start from a pose that loads it less")));
        }
        motion.design(&machine, &unknowns, definition.seed).map_err(overflow)?;
        Ok(motion)
    }

    /// Its length, s.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The joints' names, in the order of `v`.
    pub fn joints(&self) -> impl Iterator<Item = &str> {
        self.joints.iter().map(|joint| &*joint.name)
    }

    /// The limits that it had to assume, and the joints that it can hardly move.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Each joint's position, velocity and acceleration at `t` (s). Before and after, it is at rest.
    pub fn at(&self, t: f64) -> impl Iterator<Item = [f64; 3]> {
        self.joints.iter().map(move |joint| joint.at(t, self.duration))
    }

    /// The limits, with no series yet.
    fn at_rest(robot: &Urdf, definition: &ExcitationDef) -> Result<Self, Error> {
        let (mut memory, duration) = (Vec::new(), definition.duration);
        if !(1.0..=600.0).contains(&duration) {
            return Err(Error::new(format!("the duration is {duration} s; it must be 1 to 600")));
        }
        let model = robot.model::<f64>(&mut memory);
        let names = Vec::from_iter(driven_joints(robot, &model)?.iter().map(|joint| joint.name()));
        if let Some((name, _)) = definition.settings.iter().find(|it| !names.contains(&&*it.0)) {
            let error = Error::new(format!("there is no joint {:?} to move", excerpt(name)));
            return Err(error.with_help(suggest(name, names)));
        }
        let (mut joints, mut warnings) = (Vec::new(), Vec::new());
        for (&name, limits) in names.iter().zip(model.coordinates()) {
            let refuse = |why: &str| Err(Error::new(format!("joint {:?}: {why}", excerpt(name))));
            let (mut start, [mut lower, mut upper]) = (None, [limits.lower(), limits.upper()]);
            let (mut speed, mut effort) = (limits.max_speed(), limits.max_force());
            let mut is_ranged = false;
            for (_, setting) in definition.settings.iter().filter(|it| it.0 == name) {
                if let Some(error) = setting.beyond(limits, name) {
                    return Err(error);
                }
                match *setting {
                    Setting::Start(at) if at.is_finite() => start = Some(at),
                    Setting::Range(from, to) if from <= to => {
                        (lower, upper) = (lower.max(from), upper.min(to));
                        is_ranged = true;
                    }
                    Setting::Speed(most) if most > 0.0 => {
                        // A limit of 0 in a file means that it is not known.
                        speed = if speed > 0.0 { speed.min(most) } else { most };
                    }
                    Setting::Effort(most) if most > 0.0 => effort = effort.min(most),
                    _ => return refuse("a range must rise, and a limit be positive"),
                }
            }
            let start = start.unwrap_or(0.0_f64.max(lower).min(upper));
            let slides = limits.kind() == CoordinateKind::Length;
            if !(lower <= start && start <= upper) {
                return refuse("its start and its range must be within its limits");
            } else if slides && !(upper - lower).is_finite() {
                return refuse("it slides without limits; give it a range");
            } else if !slides {
                if is_ranged && upper - lower > (1.0 + ROUNDING) * TAU {
                    warnings.push(format!(
                        "the range of joint {name:?} is over a turn, so half a turn each way is the most \
                         that is used; a range is in rad"
                    ));
                }
                // One turn shows all that a hinge can.
                (lower, upper) = (lower.max(start - PI), upper.min(start + PI));
            }
            if !(speed > 0.0 && speed.is_finite()) {
                speed = if slides { 0.1 } else { 1.0 };
                warnings
                    .push(format!("joint {name:?} has no speed limit, so {speed}/s is assumed"));
            }
            let (name, range) = (name.to_owned(), [lower, upper]);
            joints.push(Series {
                name,
                start,
                range,
                speed,
                effort,
                amplitude_share: 1.0,
                ..<_>::default()
            });
        }
        Ok(Self { duration, joints, warnings })
    }

    fn design(
        &mut self,
        machine: &Machine,
        unknowns: &Unknowns,
        seed: u64,
    ) -> Result<(), RobotError> {
        let (mut random, duration) = (fastrand::Rng::with_seed(seed), self.duration);
        self.joints.iter_mut().for_each(|joint| joint.draw(&mut random, duration));
        self.fit_effort_limits(machine, COARSE)?;
        let mut best = self.information(machine, unknowns)?;
        for draw in 0..DRAWS {
            let (index, mut trial) = (draw % self.joints.len(), self.clone());
            let joint = &mut trial.joints[index];
            joint.amplitude_share = (1.5 * joint.amplitude_share).min(1.0);
            joint.draw(&mut random, duration);
            if trial.overloaded(machine, COARSE)?.is_none() {
                let information = trial.information(machine, unknowns)?;
                if information > best {
                    (*self, best) = (trial, information);
                }
            }
        }
        self.fit_effort_limits(machine, FINE)?;
        for joint in self.joints.iter().filter(|joint| joint.amplitude_share < 0.2) {
            self.warnings.push(format!("the effort limits let joint {:?} move little", joint.name));
        }
        Ok(())
    }

    /// Shrinks the whole motion towards its start until it is within the effort limits.
    fn fit_effort_limits(&mut self, machine: &Machine, samples: f64) -> Result<(), RobotError> {
        while self.overloaded(machine, samples)?.is_some() {
            for joint in &mut self.joints {
                // It ends at rest, which is within them.
                joint.shrink(if joint.amplitude_share < 1e-3 { 0.0 } else { 0.9 });
            }
        }
        Ok(())
    }

    /// `q`, `v` and `a` at even times, so many for each 30 s.
    fn states(&self, samples: f64) -> impl Iterator<Item = [Vec<f64>; 3]> {
        let count = (samples * (self.duration / 30.0).max(1.0)) as usize;
        (0..count).map(move |k| {
            let all = Vec::from_iter(self.at(self.duration * k as f64 / count as f64));
            [0, 1, 2].map(|order| all.iter().map(|state| state[order]).collect())
        })
    }

    /// A joint whose torque passes its share of the limit.
    fn overloaded(&self, machine: &Machine, samples: f64) -> Result<Option<usize>, RobotError> {
        let mut scratch = Vec::new();
        let mut robot = machine.robot(&mut scratch);
        let [mut lossless, mut tau] = [(); 2].map(|()| vec![0.0; self.joints.len()]);
        for [q, v, a] in self.states(samples) {
            robot.inverse_dynamics(&machine.loads, &q, &v, &a, &mut lossless)?;
            machine.transmission().torques(&machine.coordinates, &v, &a, &lossless, &mut tau)?;
            Losses::Model.add_springs(&machine.coordinates, &q, &mut tau);
            let is_over = |(tau, joint): (&f64, &Series)| tau.abs() > EFFORT * joint.effort;
            if let Some(joint) = tau.iter().zip(&self.joints).position(is_over) {
                return Ok(Some(joint));
            }
        }
        Ok(None)
    }

    /// `ln det (1 + Σ yᵀ y / σ²)` for the bodies' parameters, each over its prior deviation, plus the
    /// same for each joint's speed, which shows its viscous friction.
    fn information(&self, machine: &Machine, unknowns: &Unknowns) -> Result<f64, RobotError> {
        let (width, mut scratch) = (unknowns.inertial(), Vec::new());
        let (mut robot, mut sum) = (machine.robot(&mut scratch), Symmetric::zeros(width));
        let mut regressor = vec![0.0; width * self.joints.len()];
        let (mut rows, mut speeds) = (Vec::new(), vec![1e-12; self.joints.len()]);
        for [q, v, a] in self.states(COARSE).step_by(self.stride()) {
            robot.torque_regressor(machine.loads.gravity(), &q, &v, &a, &mut regressor)?;
            let blocks = unknowns.blocks.iter().cycle().zip(regressor.chunks(10));
            rows.extend(blocks.flat_map(|(block, of_body)| block.columns(of_body)));
            speeds.iter_mut().zip(v).for_each(|(sum, v)| *sum += v * v);
        }
        rows.iter_mut()
            .zip(unknowns.prior_deviation[..width].iter().cycle())
            .for_each(|(y, s)| *y *= s);
        for joint in 0..self.joints.len() {
            // The noise is taken as 2% of what gravity would ask of the joint's own link.
            let body = machine.bodies().iter().position(|it| it.velocities().start == joint);
            let noise = 0.02 * 9.81 * unknowns.prior_deviation[10 * body.unwrap_or(0) + 1];
            let own = rows.chunks(width).skip(joint).step_by(self.joints.len());
            own.for_each(|row| sum.add_outer(1.0 / (noise * noise), row));
        }
        (0..width).for_each(|k| sum[(k, k)] += 1.0);
        let factor = sum.cholesky().ok_or(RobotError::NotFinite)?;
        Ok(factor.log_determinant() + speeds.iter().map(|it| it.ln()).sum::<f64>())
    }

    /// A long motion is judged on no more samples than a short one.
    fn stride(&self) -> usize {
        (self.duration / 30.0).max(1.0) as usize
    }
}

impl Series {
    /// Takes new terms, and scales them to the limits.
    fn draw(&mut self, random: &mut fastrand::Rng, duration: f64) {
        let [lower, upper] = self.range;
        let (center, reach) = (0.5 * (lower + upper), 0.5 * RANGE * (upper - lower));
        let (pace, steepness) = (0.7 + 0.6 * random.f64(), 1.5 * random.f64());
        // A joint that can cross its range quickly is asked to, up to a point.
        let pace = pace * (self.speed / reach).clamp(0.5, 1.5) * TAU / 30.0;
        self.terms = Vec::from_iter(CYCLES.map(|cycles| {
            [pace * cycles, (0.3 + random.f64()) * cycles.powf(-steepness), TAU * random.f64()]
        }));
        let count = (FINE / 4.0 * (duration / 30.0).max(1.0)) as usize;
        let times = (0..=count).map(|k| duration * k as f64 / count as f64);
        let swings = times.clone().map(|t| self.swing(t)[0]);
        let (low, high) = swings.fold((0.0, 0.0), |(low, high), x| (x.min(low), x.max(high)));
        let scale = 2.0 * reach / (high - low);
        self.terms.iter_mut().for_each(|term| term[1] *= scale);
        self.middle = center - self.start - 0.5 * scale * (low + high);

        let fastest = times.map(|t| self.at(t, duration)[1].abs()).fold(0.0, f64::max);
        let amplitude_share = self.amplitude_share;
        self.shrink(amplitude_share * (SPEED * self.speed / fastest).min(1.0));
        self.amplitude_share = amplitude_share;
    }

    /// Towards the start, so that it stays within the range.
    fn shrink(&mut self, share: f64) {
        self.terms.iter_mut().for_each(|term| term[1] *= share);
        (self.middle, self.amplitude_share) = (self.middle * share, self.amplitude_share * share);
    }

    /// The sum of the terms, and its two rates.
    fn swing(&self, t: f64) -> [f64; 3] {
        self.terms.iter().fold([0.0; 3], |[x, v, a], &[rate, amplitude, phase]| {
            let (sin, cos) = kinelet_math::sin_cos(rate * t + phase);
            [x + amplitude * sin, v + amplitude * rate * cos, a - amplitude * rate * rate * sin]
        })
    }

    fn at(&self, t: f64, duration: f64) -> [f64; 3] {
        // The fade is the quintic step, whose first two rates are 0 at both ends.
        let rate = if 2.0 * t < duration { 1.0 } else { -1.0 } / (FADE * duration);
        let u = (t.min(duration - t) * rate.abs()).clamp(0.0, 1.0);
        let fade = u * u * u * (10.0 - u * (15.0 - 6.0 * u));
        let slope = 30.0 * (u * (1.0 - u)).powi(2) * rate;
        let curvature = 60.0 * u * (1.0 - u) * (1.0 - 2.0 * u) * rate * rate;
        let [x, v, a] = self.swing(t);
        let x = x + self.middle;
        [self.start + fade * x, slope * x + fade * v, curvature * x + 2.0 * slope * v + fade * a]
    }
}
