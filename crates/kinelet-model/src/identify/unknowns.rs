//! What is fitted: its order in one vector, the file's values, and how far each may be from them.
//!
//! First come the ten parameters of each body, in the frame of the link that its joint carries, and
//! then the [`Term`]s of each joint's drive.

use super::filter::rms;
use super::matrix::dot;
use super::pseudo_inertia::{self, PseudoInertia};
use super::runs::Activity;
use crate::Urdf;
use kinelet_math::Pose;
use kinelet_robot::{Coupling, Inertia, Model};

/// A drive's unknowns, as its joint feels them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Term {
    Rotor,
    Coulomb,
    /// In both directions, unless the [`Law`] has them apart.
    Viscous,
    ViscousBackward,
    LoadRatio,
    Stribeck,
    Offset,
}

pub(super) const TERMS: usize = 7;

/// The form of one drive's friction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Law {
    pub(super) smoothing: f64,
    pub(super) stribeck_speed: Option<f64>,
    pub(super) by_direction: bool,
    pub(super) by_load: bool,
}

/// All that the torques are not linear in.
#[derive(Clone, Debug)]
pub(super) struct Structure {
    pub(super) laws: Vec<Law>,
    pub(super) couplings: Vec<Coupling<f64>>,
    /// How much later than the positions the log has the torques, s.
    pub(super) delay: f64,
}

/// One body's ten unknowns.
pub(super) struct Block {
    /// The link that its joint carries, and that link's pose in the body.
    pub(super) link: usize,
    pub(super) pose: Pose<f64>,
    /// The body's parameters for a unit of each unknown.
    pub(super) basis: [[f64; 10]; 10],
    /// A body of about its mass and size.
    pub(super) typical: PseudoInertia,
    /// Whether it only stands between two joints of one MJCF body, and so stays massless.
    pub(super) is_virtual: bool,
}

pub(super) struct Unknowns {
    pub(super) blocks: Vec<Block>,
    pub(super) file: Vec<f64>,
    /// The standard deviation of each about the file's value, before the log is seen.
    pub(super) prior_deviation: Vec<f64>,
    /// The least and the most that each may be.
    pub(super) bounds: Vec<[f64; 2]>,
    /// The size of each joint's torque.
    pub(super) torques: Vec<f64>,
}

impl Block {
    /// Turns a row of the regressor for the body's parameters into one for the unknowns.
    pub(super) fn columns(&self, of_body: &[f64]) -> [f64; 10] {
        self.basis.each_ref().map(|unit| dot(unit, of_body))
    }
}

impl Structure {
    /// The file's, with as little smoothing as the log can show where the file has none.
    pub(super) fn of_file(robot: &Urdf, activity: &[Activity]) -> Self {
        let laws = robot.frictions.iter().zip(activity).map(|(law, activity)| Law {
            smoothing: if law.smoothing > 0.0 { law.smoothing } else { 0.02 * activity.speed },
            stribeck_speed: (law.stribeck[0] > 0.0).then_some(law.stribeck[1]),
            by_direction: law.viscous[0] != law.viscous[1],
            by_load: law.load_ratio != [0.0; 2],
        });
        Self { laws: laws.collect(), couplings: robot.motor_couplings(), delay: 0.0 }
    }

    /// Each joint that turns this motor, with its ratio.
    pub(super) fn turning(&self, motor: usize) -> impl Iterator<Item = (usize, f64)> {
        let others = self.couplings.iter().filter(move |it| it.motor == motor);
        [(motor, 1.0)].into_iter().chain(others.map(|it| (it.joint, it.ratio)))
    }

    /// Each motor that this joint turns, with its ratio.
    pub(super) fn turned_by(&self, joint: usize) -> impl Iterator<Item = (usize, f64)> {
        let others = self.couplings.iter().filter(move |it| it.joint == joint);
        [(joint, 1.0)].into_iter().chain(others.map(|it| (it.motor, it.ratio)))
    }
}

impl Unknowns {
    pub(super) fn new(
        robot: &Urdf,
        model: &Model<'_, f64>,
        activity: &[Activity],
        torques: Vec<f64>,
    ) -> Self {
        let mut all =
            Self { blocks: vec![], file: vec![], prior_deviation: vec![], bounds: vec![], torques };
        all.add_bodies(model, robot.is_mjcf());
        for (joint, activity) in activity.iter().enumerate() {
            all.add_drive(robot, model, joint, activity);
        }
        all
    }

    /// How many belong to the bodies.
    pub(super) fn inertial(&self) -> usize {
        10 * self.blocks.len()
    }

    pub(super) fn index(&self, joint: usize, term: Term) -> usize {
        self.inertial() + TERMS * joint + term as usize
    }

    fn add_bodies(&mut self, model: &Model<'_, f64>, is_mjcf: bool) {
        let bodies = model.bodies();
        // A body that the file makes a point, or leaves out, is still given room to be fitted.
        let positive = |x: f64, otherwise| if x > 0.0 { x } else { otherwise };
        let offsets = bodies.iter().filter(|body| body.parent().is_some());
        let offset = rms(offsets.flat_map(|body| body.placement().translation())) * 3f64.sqrt();
        let least_radius = 0.25 * positive(offset, 0.1);
        let strongest = self.torques.iter().fold(0.0, |most, it| it.max(most));
        let implied = 0.1 * strongest / (9.81 * 4.0 * least_radius);
        let least_mass = 0.1 * (model.moving_mass() / bodies.len() as f64).max(implied);

        for (index, body) in bodies.iter().enumerate() {
            let link = model.frames().iter().position(|frame| frame.body() == Some(index));
            let link = link.expect("a hinge or a slider carries a link");
            let pose = *model.frames()[link].pose();
            let file = body.inertia().transformed(&pose.inverse()).parameters();
            let is_virtual = is_mjcf && file[0] == 0.0;
            let mass = if is_virtual { 1e-9 * least_mass } else { file[0].max(least_mass) };
            let squared = (0.5 * (file[4] + file[5] + file[6]) / mass).max(least_radius.powi(2));
            self.file.extend(file);
            self.prior_deviation.push(mass);
            self.prior_deviation.extend([mass * squared.sqrt(); 3]);
            self.prior_deviation.extend([mass * squared; 6]);
            self.bounds.extend([[f64::NEG_INFINITY, f64::INFINITY]; 10]);
            let basis = std::array::from_fn(|k| {
                let unit = Inertia::from_parameters(std::array::from_fn(|i| f64::from(i == k)));
                unit.transformed(&pose).parameters()
            });
            let typical = pseudo_inertia::ball(mass, mass * squared / 3.0);
            self.blocks.push(Block { link, pose, basis, typical, is_virtual });
        }
    }

    fn add_drive(&mut self, robot: &Urdf, model: &Model<'_, f64>, joint: usize, motion: &Activity) {
        let (law, torque) = (&robot.frictions[joint], self.torques[joint]);
        let mean = |[forward, backward]: [f64; 2]| 0.5 * (forward + backward);
        let per = |rate: f64| torque / if motion.moves() { rate } else { 1.0 };
        let rotor = model.coordinates()[joint].rotor_inertia();
        // While a joint moves, a difference between the directions looks just like an offset.
        let offset = robot.torque_offsets::<f64>()[joint] + 0.5 * (law.coulomb[0] - law.coulomb[1]);
        let positive = [0.0, f64::INFINITY];
        let terms: [_; TERMS] = [
            (rotor, if rotor > 0.0 { rotor } else { per(motion.acceleration) }, positive),
            (mean(law.coulomb), torque, positive),
            (law.viscous[0], per(motion.speed), positive),
            (law.viscous[1], per(motion.speed), positive),
            (mean(law.load_ratio), 0.3, [0.0, 0.99]),
            (law.stribeck[0], torque, positive),
            (offset, 0.05 * torque, [f64::NEG_INFINITY, f64::INFINITY]),
        ];
        for (file, prior_deviation, bounds) in terms {
            self.file.push(file);
            self.prior_deviation.push(prior_deviation);
            self.bounds.push(bounds);
        }
    }
}
