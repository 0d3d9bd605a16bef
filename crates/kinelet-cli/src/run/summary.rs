//! The figures of a whole run, taken at every step.

use crate::layout::rounded;
use kinelet_math::{Real, Vector3, norm};
use kinelet_model::{Error, Simulation};
use kinelet_robot::LinkJointKind;
use kinelet_world::{BodyKind, Pool, StepReport};
use serde_json::{Value, json};
use std::fmt::Write;

/// The most joints, and the most bodies, that the text lists.
const LISTED: usize = 12;
/// The most steps that may fail to converge without a warning. The summary counts them all the same.
const BRIEF: u64 = 10;
/// The share of a speed limit that may be reached without a warning.
const SPEED_MARGIN: f64 = 1.01;

pub(super) struct Summary<'s> {
    steps: u64,
    initial: Conserved,
    peak_kinetic: f64,
    energy_error: f64,
    angular_momentum_error: f64,
    /// The widest that any joint has been open, m, and its name.
    gap: Option<(f64, &'s str)>,
    /// The deepest that any two shapes have overlapped, m.
    penetration: Option<f64>,
    /// The most contact points that found no room in one step, and the steps in which any did.
    dropped_contacts: (u32, u64),
    /// The most substeps and Newton iterations in one step, and their sums over the run.
    most_work: [u32; 2],
    work: [u64; 2],
    /// The steps in which a solve did not converge.
    unconverged: u64,
    /// The joint that has gone furthest past its speed limit: its name, its speed, that limit, and
    /// whether it has a motor.
    overspeed: Option<(String, f64, f64, bool)>,
    /// The least and greatest of each of [`coordinates`].
    travel: Vec<[f64; 2]>,
}

/// What a scene with no losses and no outside forces keeps.
struct Conserved {
    kinetic: f64,
    energy: f64,
    /// About the origin.
    angular_momentum: Vector3<f64>,
}

impl Conserved {
    fn of<T: Real>(simulation: &Simulation<'_, T>) -> Self {
        let world = simulation.world();
        let wide = |vector: Vector3<T>| vector.map(T::as_f64);
        let momenta = world.bodies().map(|(_, body)| {
            wide(body.angular_momentum())
                + wide(body.center_of_mass()).cross(&wide(body.momentum()))
        });
        let kinetic = world.kinetic_energy().as_f64();
        let energy = kinetic + world.potential_energy().as_f64();
        Self { kinetic, energy, angular_momentum: momenta.sum() }
    }
}

impl<'s> Summary<'s> {
    pub(super) fn start<T: Real>(simulation: &Simulation<'s, T>) -> Self {
        let mut summary = Self {
            steps: 0,
            initial: Conserved::of(simulation),
            peak_kinetic: 0.0,
            energy_error: 0.0,
            angular_momentum_error: 0.0,
            gap: None,
            penetration: None,
            dropped_contacts: (0, 0),
            most_work: [0; 2],
            work: [0; 2],
            unconverged: 0,
            overspeed: None,
            travel: vec![[f64::INFINITY, f64::NEG_INFINITY]; coordinates(simulation).count()],
        };
        summary.observe(simulation);
        summary
    }

    pub(super) fn add_step<T: Real>(&mut self, simulation: &Simulation<'s, T>, report: StepReport) {
        self.steps += 1;
        let (most, steps) = &mut self.dropped_contacts;
        *most = report.dropped_contacts.max(*most);
        *steps += u64::from(report.dropped_contacts > 0);
        for (k, count) in [report.substeps, report.iterations].into_iter().enumerate() {
            self.most_work[k] = self.most_work[k].max(count);
            self.work[k] += u64::from(count);
        }
        self.unconverged += u64::from(report.unconverged > 0);
        self.observe(simulation);
    }

    /// What to tell the user if the pool of contact points was ever full.
    fn overflow<T: Real>(&self, simulation: &Simulation<'s, T>) -> Option<String> {
        let (most @ 1.., steps) = self.dropped_contacts else { return None };
        let room = simulation.world().capacity().size(Pool::Contacts);
        let message = format!(
            "the pool of {room} contact points was full in {steps} steps, so up to {most} of the \
             shallowest were left out"
        );
        let help = format!("set `max_contacts = {}` or more", room + most as usize);
        Some(format!("{message}\n  help: {help}"))
    }

    /// A warning if solves failed, or the energy had drifted, for longer than a few impacts can explain.
    fn contradiction(&self) -> Option<String> {
        (self.unconverged > BRIEF).then(|| {
            format!(
                "in {} of {} steps the contacts, loops, limits and motors could not all be met, or jointed \
                 bodies had gained or lost energy with no cause\n  help: if bodies sink or slip, look for something that is crushed, \
                 jammed or driven against a stop with no limit on its force, or raise `iterations` under [solver]; if the energy \
                 drifts, look for a very light link that carries a heavy one, and try a shorter step or `--precision f64`",
                self.unconverged, self.steps
            )
        })
    }

    fn speeding(&self) -> Option<String> {
        let (name, speed, limit, has_motor) = self.overspeed.as_ref()?;
        let help = match has_motor {
            true => "lower its gains, or move its target gradually",
            false => {
                "no servo holds it back; give its robot a `controller` of the kind `pd`, or the \
                      joint more damping"
            }
        };
        Some(format!(
            "joint {name} reaches a speed of {}, over its limit of {limit}; a simulation does not enforce \
             that\n  help: {help}",
            rounded(*speed)
        ))
    }

    /// What went wrong during the run, short of a fault.
    pub(super) fn warnings<T: Real>(&self, simulation: &Simulation<'s, T>) -> Vec<String> {
        let skipped = simulation.skipped_sample().map(|error| error.to_string());
        let warnings = [skipped, self.overflow(simulation), self.contradiction(), self.speeding()];
        warnings.into_iter().flatten().collect()
    }

    fn observe<T: Real>(&mut self, simulation: &Simulation<'s, T>) {
        let now = Conserved::of(simulation);
        self.peak_kinetic = self.peak_kinetic.max(now.kinetic);
        self.energy_error = self.energy_error.max((now.energy - self.initial.energy).abs());
        let turned = norm(&(now.angular_momentum - self.initial.angular_momentum));
        self.angular_momentum_error = self.angular_momentum_error.max(turned);
        let depths = simulation.world().contacts().map(|contact| contact.depth().as_f64());
        self.penetration = depths.chain(self.penetration).reduce(f64::max);
        for (Coordinate { q, .. }, [low, high]) in coordinates(simulation).zip(&mut self.travel) {
            (*low, *high) = (low.min(q), high.max(q));
        }
        for joint in coordinates(simulation) {
            let worst =
                self.overspeed.as_ref().map_or(SPEED_MARGIN, |(_, speed, limit, _)| speed / limit);
            if joint.max_speed > 0.0 && joint.speed > joint.max_speed * worst {
                self.overspeed =
                    Some((joint.full_name(), joint.speed, joint.max_speed, joint.has_motor));
            }
        }
        for (name, handle) in simulation.joints() {
            let Ok(joint) = simulation.world().joint(handle) else { continue };
            let gap = joint.gap().as_f64();
            if !joint.is_broken() && self.gap.is_none_or(|(widest, _)| gap > widest) {
                self.gap = Some((gap, name));
            }
        }
    }

    pub(super) fn to_json<T: Real>(
        &self,
        simulation: &Simulation<'s, T>,
        nanos_per_step: f64,
        fault: Option<&Error>,
    ) -> Value {
        // A ratio to zero is not finite, which JSON has as null.
        let initial_momentum = norm(&self.initial.angular_momentum);
        json!({
            "steps": self.steps,
            "time": simulation.world().time().seconds::<f64>(),
            "precision": format!("f{}", T::BITS),
            "hash": format!("{:016x}", simulation.hash()),
            "ns_per_step": nanos_per_step,
            "initial_energy": self.initial.energy,
            "final_energy": Conserved::of(simulation).energy,
            "peak_kinetic_energy": self.peak_kinetic,
            "max_energy_error": self.energy_error,
            "max_relative_energy_error": self.energy_error / self.peak_kinetic,
            "max_relative_angular_momentum_error": self.angular_momentum_error / initial_momentum,
            "max_gap": self.gap.map_or(0.0, |gap| gap.0),
            "max_gap_joint": self.gap.map(|gap| gap.1),
            "max_penetration": self.penetration.unwrap_or(0.0),
            "max_dropped_contacts": self.dropped_contacts.0,
            "mean_substeps": self.work[0] as f64 / self.steps.max(1) as f64,
            "max_substeps": self.most_work[0],
            "mean_iterations": self.work[1] as f64 / self.steps.max(1) as f64,
            "max_iterations": self.most_work[1],
            "unconverged_steps": self.unconverged,
            "broken_joints": broken(simulation),
            "fault": fault.map(Error::to_string),
        })
    }

    pub(super) fn to_text<T: Real>(&self, simulation: &Simulation<'s, T>, nanos: f64) -> String {
        let world = simulation.world();
        let mut text = String::new();
        let mut line = |label: &str, rest: String| _ = writeln!(text, "{label:<9} {rest}");
        let (steps, seconds, micros) = (self.steps, world.time().seconds::<f64>(), nanos / 1e3);
        line("run", format!("{seconds} s in {steps} steps, f{}, {micros:.2} µs a step", T::BITS));

        let joints = coordinates(simulation).zip(&self.travel).map(|(joint, &[low, high])| {
            let name = joint.full_name();
            let ([low, high, q], unit) = ([low, high, joint.q].map(fixed), joint.unit);
            ("joint", format!("{name} ranges from {low} to {high} {unit}, ends at {q}"))
        });
        let bodies = simulation.bodies().filter_map(|(name, handle)| {
            let body = world.body(handle).ok().filter(|body| body.kind() != BodyKind::Fixed)?;
            let [x, y, z] = <[T; 3]>::from(body.pose().position).map(|x| fixed(x.as_f64()));
            Some(("body", format!("{name} ends at ({x}, {y}, {z}) m")))
        });
        for mut parts in [Vec::from_iter(joints), Vec::from_iter(bodies)].map(Vec::into_iter) {
            parts.by_ref().take(LISTED).for_each(|(label, rest)| line(label, rest));
            if let more @ 1.. = parts.len() {
                line("", format!("and {more} more, which --csv gives"));
            }
        }

        let (peak, error) = (rounded(self.peak_kinetic), rounded(self.energy_error));
        line(
            "energy",
            format!("kinetic peaks at {peak} J; the total changes by at most {error} J"),
        );
        if let Some((gap, joint)) = self.gap {
            line("gap", format!("at most {} m, in joint {joint}", rounded(gap)));
        }
        if let Some(depth) = self.penetration {
            line("contact", format!("shapes overlap by at most {} m", rounded(depth)));
        }
        let [substeps, iterations] = self.most_work;
        if substeps > 1 || iterations > 0 {
            let failed = match self.unconverged {
                0 => String::new(),
                steps => format!("; {steps} steps did not converge"),
            };
            line(
                "work",
                format!(
                    "at most {substeps} substeps and {iterations} iterations in a step{failed}"
                ),
            );
        }
        if let names @ [_, ..] = &broken(simulation)[..] {
            line("broken", names.join(", "));
        }
        line("hash", format!("{:016x}", simulation.hash()));
        text
    }
}

/// Where a hinge or slider is now.
struct Coordinate<'s> {
    robot: Option<&'s str>,
    name: &'s str,
    unit: &'static str,
    q: f64,
    speed: f64,
    max_speed: f64,
    has_motor: bool,
}

impl Coordinate<'_> {
    fn full_name(&self) -> String {
        self.robot.map_or(self.name.into(), |robot| format!("{robot}/{}", self.name))
    }
}

/// Of the scene's joints, and then of those that move its robots.
fn coordinates<'a, T: Real>(
    simulation: &'a Simulation<'_, T>,
) -> impl Iterator<Item = Coordinate<'a>> {
    let own = simulation.joints().filter_map(|(name, handle)| {
        let joint = simulation.world().joint(handle).ok()?;
        let unit = crate::inspect::coordinate_unit(joint.kind())?;
        let (q, speed) = (joint.position().as_f64(), joint.velocity().as_f64().abs());
        let (max_speed, has_motor) = (f64::INFINITY, joint.motor().is_some());
        Some(Coordinate { robot: None, name, unit, q, speed, max_speed, has_motor })
    });
    let robots = simulation.robots().filter_map(|(name, handle)| {
        let robot = simulation.world().robot(handle).ok()?;
        let joints = robot.model().joints().iter().filter(|joint| joint.mimic().is_none());
        Some(joints.filter_map(move |joint| {
            let unit = match joint.kind() {
                LinkJointKind::Hinge | LinkJointKind::Continuous => "rad",
                LinkJointKind::Slider => "m",
                _ => return None,
            };
            let index = joint.velocities().start;
            let (q, speed) =
                (robot.position(index).ok()?.as_f64(), robot.velocity(index).ok()?.as_f64().abs());
            let max_speed = robot.model().coordinates()[index].max_speed().as_f64();
            let has_motor = robot.motor(index).ok()?.is_some();
            let (robot, name) = (Some(name), joint.name());
            Some(Coordinate { robot, name, unit, q, speed, max_speed, has_motor })
        }))
    });
    own.chain(robots.flatten())
}

/// Four decimals, with no sign on what rounds to zero.
fn fixed(value: f64) -> String {
    format!("{:.4}", if value.abs() < 5e-5 { 0.0 } else { value })
}

fn broken<'s, T: Real>(simulation: &Simulation<'s, T>) -> Vec<&'s str> {
    let is_broken = |handle| simulation.world().joint(handle).is_ok_and(|joint| joint.is_broken());
    simulation.joints().filter(|joint| is_broken(joint.1)).map(|joint| joint.0).collect()
}
