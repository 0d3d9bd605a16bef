//! A robot as a module: its model as data, and its dynamics as straight-line code, which `c` also
//! prints as C.
//!
//! The straight-line code is what is left of the usual recursive algorithms (`equations`) after
//! running them on symbols (`expression`) with the robot's constants (`skeleton`).

mod c;
mod derivatives;
mod drives;
mod equations;
mod expression;
mod listing;
mod skeleton;
mod spatial;
mod specialized;

pub use c::GeneratedC;

use super::Generated;
use super::model::{Data, indent, literal};
use crate::limits::SPECIALIZED_FREEDOMS;
use crate::{Error, Precision, Urdf};
use kinelet_robot::{Freedom, Model};
use std::path::PathBuf;

const IMPORTS: &str = "\
use ::kinelet::math::{Arithmetic, Pose, Twist, Vector3, Wrench, mul, rotation, transpose_mul};
use ::kinelet::robot::{
    Body, ChainDef, ClosedChain, Coordinate, CoordinateKind, DriveDef, Dynamics,
    EncoderSide, Frame, FrameId, FrameMotion, Freedom, Inertia, Joint, JointFriction,
    LinkJointKind, Loads, Loop, Model, Placement, Robot, RobotError,
};
";

/// What [`Urdf::generate`] writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RobotForm {
    /// The model as data, and dynamics specialised to it. Firmware holds only what it calls.
    #[default]
    Specialized,
    /// The model as data alone.
    Data,
    /// `Specialized`, and also the derivatives of dynamics and the centroidal momentum matrix. It is
    /// some five times as long to compile.
    Derivatives,
}

impl Urdf {
    /// This robot as `no_std` Rust.
    ///
    /// # Errors
    /// The specialised form is for robots with 1 to 64 degrees of freedom, counting mimic joints,
    /// and no ball joint.
    pub fn generate(&self, form: RobotForm, precision: Precision) -> Result<Generated, Error> {
        let (mut memory, inputs) = (Vec::new(), Vec::from_iter(self.inputs().map(Into::into)));
        let (model, file): (_, &PathBuf) = (self.model::<f64>(&mut memory), &inputs[0]);
        let data = Data { model: &model, precision };
        let gravity = format!(
            "/// The file's gravity, m/s^2, for `Loads::under`.\npub const GRAVITY: [Scalar; 3] = [{}];\n",
            data.numbers(self.gravity())
        );
        let mut module =
            format!("{IMPORTS}\n{}\n{gravity}\n{}", data.write(), drives::write(self, &data));
        if form != RobotForm::Data {
            check_fits(&model).map_err(|error| {
                error.in_file(file).with_help("generate the model as data, with `--form data`")
            })?;
            module = format!("{module}\n{}", specialized::write(&model, form, precision));
        }
        let code = super::enclose(file, &module);
        Ok(Generated { code, inputs, warnings: self.warnings().to_vec() })
    }
}

/// Refuses a model that has no straight-line form.
fn check_fits(model: &Model<'_, f64>) -> Result<(), Error> {
    let freedoms = model.bodies().iter().map(|body| body.velocities().len()).sum();
    if !(1..=SPECIALIZED_FREEDOMS).contains(&freedoms) {
        return Err(Error::new(format!(
            "it has {freedoms} degrees of freedom; specialised code is for 1 to {SPECIALIZED_FREEDOMS}"
        )));
    }
    if model.bodies().iter().any(|body| body.freedom() == Freedom::Ball) {
        return Err(Error::new("it has a ball joint, for which there is no specialised code"));
    }
    Ok(())
}
