//! One set of values for a robot and its drives, which predicts torques as firmware would.

use super::unknowns::{Structure, Term, Unknowns};
use crate::Urdf;
use crate::urdf::FrictionLaw;
use kinelet_robot::{
    Body, Coordinate, Coupling, Inertia, JointFriction, Loads, Losses, Model, Robot, Transmission,
};
use kinelet_state::Word;

/// An offset of up to this share of the dry friction is put down to a difference in that friction
/// between the directions. A log of a moving joint cannot tell the two apart.
const ASYMMETRY: f64 = 0.2;

#[derive(Clone)]
pub(super) struct Machine {
    bodies: Vec<Body<f64>>,
    pub(super) coordinates: Vec<Coordinate<f64>>,
    pub(super) laws: Vec<FrictionLaw>,
    pub(super) frictions: Vec<JointFriction<f64>>,
    pub(super) couplings: Vec<Coupling<f64>>,
    pub(super) offsets: Vec<f64>,
    /// The file's gravity, and no losses.
    pub(super) loads: Loads<'static, f64>,
}

impl Machine {
    pub(super) fn of_file(robot: &Urdf, model: &Model<'_, f64>) -> Self {
        Self {
            bodies: model.bodies().to_vec(),
            coordinates: model.coordinates().to_vec(),
            laws: robot.frictions.clone(),
            frictions: robot.frictions(),
            couplings: robot.couplings(),
            offsets: robot.torque_offsets(),
            loads: Loads::under(robot.gravity()).with_losses(Losses::None),
        }
    }

    /// The same robot with these `values` of the unknowns.
    pub(super) fn with(&self, unknowns: &Unknowns, structure: &Structure, values: &[f64]) -> Self {
        let blocks = unknowns.blocks.iter().zip(values.as_chunks::<10>().0);
        let bodies = self.bodies.iter().zip(blocks).map(|(it, (block, &parameters))| {
            let inertia = Inertia::from_parameters(parameters).transformed(&block.pose);
            let (at, rate, gain) = (it.position(), it.velocities().start, it.multiplier());
            Body::from_parts(it.parent(), it.freedom(), at, rate, gain, *it.placement(), inertia)
        });
        let (mut coordinates, mut laws, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for (joint, (it, form)) in self.coordinates.iter().zip(&structure.laws).enumerate() {
            let value = |term| values[unknowns.index(joint, term)];
            let limits = [it.lower(), it.upper(), it.max_speed(), it.max_force()];
            let drive = [0.0, 0.0, value(Term::Rotor)];
            let coordinate = Coordinate::from_parts(it.kind(), it.position(), limits, drive);
            coordinates.push(coordinate.with_spring(it.stiffness(), it.rest_position()));
            let (coulomb, offset) = (value(Term::Coulomb), value(Term::Offset));
            // A coupled motor's friction reaches other joints, and an offset does not.
            let is_coupled = structure.turning(joint).count() > 1;
            let most = if is_coupled { 0.0 } else { ASYMMETRY * coulomb.abs() };
            let difference = offset.max(-most).min(most);
            let backward = if form.by_direction { Term::ViscousBackward } else { Term::Viscous };
            laws.push(FrictionLaw {
                coulomb: [coulomb + difference, coulomb - difference],
                viscous: [value(Term::Viscous), value(backward)],
                load_ratio: [if form.by_load { value(Term::LoadRatio) } else { 0.0 }; 2],
                stribeck: form.stribeck_speed.map_or([0.0, 1.0], |at| [value(Term::Stribeck), at]),
                smoothing: form.smoothing,
            });
            offsets.push(offset - difference);
        }
        let frictions = laws.iter().map(FrictionLaw::friction).collect();
        let (couplings, loads) = (structure.couplings.clone(), self.loads);
        Self { bodies: bodies.collect(), coordinates, laws, frictions, couplings, offsets, loads }
    }

    pub(super) fn bodies(&self) -> &[Body<f64>] {
        &self.bodies
    }

    pub(super) fn robot<'a>(&'a self, scratch: &'a mut Vec<Word>) -> Robot<'a, f64> {
        let model = Model::from_parts(&self.bodies, &self.coordinates, &[], &[], &Inertia::ZERO)
            .expect("these are the parts of a model");
        scratch.resize(Robot::words_for(&model), Word::UNINIT);
        Robot::new(model, scratch).expect("the scratch was sized for it")
    }

    pub(super) fn transmission(&self) -> Transmission<'_, f64> {
        Transmission::new(&self.frictions, &self.couplings, &self.offsets)
    }
}
