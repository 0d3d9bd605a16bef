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
    /// The most corrections and sweeps in one step.
    work: (u32, u32),
    /// The steps in which the sweeps ran out.
    unsettled: u64,
    /// The steps in which a link was damped to keep it from fluttering.
    steadied: u64,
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
            work: (0, 0),
            unsettled: 0,
            steadied: 0,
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
        self.work = (report.corrections.max(self.work.0), report.sweeps.max(self.work.1));
        self.unsettled += u64::from(report.unsettled > 0);
        self.steadied += u64::from(report.steadied > 0);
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

    /// A warning if the sweeps ran out so often that impacts cannot be the cause.
    fn starvation(&self) -> Option<String> {
        (self.unsettled > (self.steps / 2).max(100)).then(|| {
            format!(
                "the sweeps ran out in {} of {} steps, so bodies may sink, creep or slip\n  \
                 help: raise `substeps`, or `sweeps` under [solver]; a heavy body on a light one needs both",
                self.unsettled, self.steps
            )
        })
    }

    /// A warning if links were damped for longer than one jerk calls for.
    fn flutter(&self) -> Option<String> {
        (self.steadied > 10).then(|| {
            format!(
                "in {} of {} steps a light link was pulled harder than the step can follow, and was \
                 damped, which takes some energy\n  help: raise `substeps`",
                self.steadied, self.steps
            )
        })
    }

    /// What went wrong during the run, short of a fault.
    pub(super) fn warnings<T: Real>(&self, simulation: &Simulation<'s, T>) -> Vec<String> {
        let skipped = simulation.skipped_sample().map(|error| error.to_string());
        let warnings = [skipped, self.overflow(simulation), self.starvation(), self.flutter()];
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
            "max_corrections": self.work.0,
            "max_sweeps": self.work.1,
            "unsettled_steps": self.unsettled,
            "steadied_steps": self.steadied,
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
            let name = joint.robot.map_or(joint.name.into(), |it| format!("{it}/{}", joint.name));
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
        if let (sweeps @ 1.., unsettled) = (self.work.1, self.unsettled) {
            line(
                "sweeps",
                format!("at most {sweeps} in a step; they ran out in {unsettled} steps"),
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
}

/// Of the scene's joints, and then of those that move its robots.
fn coordinates<'a, T: Real>(
    simulation: &'a Simulation<'_, T>,
) -> impl Iterator<Item = Coordinate<'a>> {
    let own = simulation.joints().filter_map(|(name, handle)| {
        let joint = simulation.world().joint(handle).ok()?;
        let unit = crate::inspect::coordinate_unit(joint.kind())?;
        Some(Coordinate { robot: None, name, unit, q: joint.position().as_f64() })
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
            let q = robot.position(joint.velocities().start).ok()?.as_f64();
            Some(Coordinate { robot: Some(name), name: joint.name(), unit, q })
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
