//! Gravity and a payload, which a `Robot` keeps; losses and external wrenches, which a call is given.

use super::{Robot, find_frame, with_robot};
use crate::array::{Array, ReadOnly};
use crate::error::refused;
use kinelet_math::{Real, Wrench, all_finite};
use kinelet_model::Urdf;
use kinelet_robot::{
    Coupling, FrameId, Inertia, JointFriction, Loads, Losses, Model, Transmission,
};
use pyo3::prelude::*;
use std::collections::BTreeMap;

/// The loads that last from call to call.
pub(crate) struct Standing<T: Real> {
    loads: Loads<'static, T>,
    /// The drives' whole laws.
    pub(crate) frictions: Vec<JointFriction<T>>,
    /// `None` if one involves a joint that is not in `v`.
    couplings: Option<Vec<Coupling<T>>>,
    offsets: Vec<T>,
}

/// The argument `losses`.
#[derive(Clone, Copy)]
pub(crate) enum LossesChoice {
    None,
    Damping,
    Model,
    Drives,
}

/// Wrenches by the name of a frame.
pub(crate) type Wrenches = BTreeMap<String, Array>;

impl<T: Real> Standing<T> {
    /// For the entries of the tree's `v` that `indices` lists.
    pub(super) fn new(urdf: &Urdf, indices: &[usize]) -> Self {
        fn pick<U: Copy>(all: Vec<U>, indices: &[usize]) -> Vec<U> {
            indices.iter().map(|&index| all[index]).collect()
        }
        let place = |index| indices.iter().position(|&it| it == index);
        let renumber = |Coupling { motor, joint, ratio }| {
            Some(Coupling { motor: place(motor)?, joint: place(joint)?, ratio })
        };
        Self {
            loads: Loads::under(urdf.gravity().map(T::of)),
            frictions: pick(urdf.frictions(), indices),
            couplings: urdf.couplings().into_iter().map(renumber).collect(),
            offsets: pick(urdf.torque_offsets(), indices),
        }
    }

    pub(crate) fn transmission(&self) -> PyResult<Transmission<'_, T>> {
        let couplings = self.couplings.as_deref();
        let couplings =
            couplings.ok_or_else(|| refused("a motor is coupled to a passive joint"))?;
        Ok(Transmission::new(&self.frictions, couplings, &self.offsets))
    }

    pub(crate) fn loads(&self, losses: LossesChoice) -> Loads<'_, T> {
        self.loads.with_losses(match losses {
            LossesChoice::None => Losses::None,
            LossesChoice::Damping => Losses::Damping,
            LossesChoice::Model => Losses::Model,
            LossesChoice::Drives => Losses::Given(&self.frictions),
        })
    }
}

pub(crate) fn wrenches<T: Real>(
    model: &Model<'_, T>,
    given: Option<&Wrenches>,
) -> PyResult<Vec<(FrameId, Wrench<T>)>> {
    let read = |(frame, wrench): (&String, &Array)| {
        Ok((find_frame(model, frame)?, Wrench::from_array(wrench.fixed(frame)?)))
    };
    given.into_iter().flatten().map(read).collect()
}

impl FromPyObject<'_, '_> for LossesChoice {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(wanted) = object.extract::<bool>() {
            return Ok(if wanted { Self::Model } else { Self::None });
        }
        match object.extract::<&str>() {
            Ok("damping") => Ok(Self::Damping),
            Ok("drives") => Ok(Self::Drives),
            _ => Err(refused("`losses` must be True, False, \"damping\" or \"drives\"")),
        }
    }
}

#[pymethods]
impl Robot {
    /// Gravity, m/s², in world axes; the file's until it is set. A URDF's is 9.81 along -z.
    #[getter]
    fn gravity(&self, py: Python<'_>) -> ReadOnly {
        ReadOnly(with_robot!(self, py, |it| Array::of(it.standing.loads.gravity().iter().copied())))
    }

    #[setter]
    fn set_gravity(&self, py: Python<'_>, gravity: Array) -> PyResult<()> {
        with_robot!(self, py, |it| {
            let loads = it.standing.loads.with_gravity(gravity.fixed::<_, 3>("gravity")?);
            if !all_finite(loads.gravity()) {
                return Err(refused("`gravity` must be finite"));
            }
            it.standing.loads = loads;
            Ok(())
        })
    }

    /// Fixes a payload to `frame`, in place of any other: its mass (kg), its centre in that frame
    /// (m), and `xx, yy, zz, xy, xz, yz` of its inertia about that centre (kg·m²).
    #[pyo3(signature = (frame, mass, center=None, inertia=None))]
    fn set_payload(
        &self,
        py: Python<'_>,
        frame: &str,
        mass: f64,
        center: Option<Array>,
        inertia: Option<Array>,
    ) -> PyResult<()> {
        let center = center.map_or(Ok([0.0; 3]), |center| center.fixed("center"))?;
        let inertia = inertia.map_or(Ok([0.0; 6]), |inertia| inertia.fixed("inertia"))?;
        if !Inertia::new(mass, [0.0; 3], inertia).is_physical() || !all_finite(&center) {
            return Err(refused(
                "a payload must be finite, with a mass and an inertia that a body could have",
            ));
        }
        with_robot!(self, py, |it| {
            let payload = Inertia::new(Real::of(mass), center.map(Real::of), inertia.map(Real::of));
            it.standing.loads =
                it.standing.loads.with_payload(find_frame(&it.model, frame)?, payload);
            Ok(())
        })
    }

    /// Takes the payload off.
    fn remove_payload(&self, py: Python<'_>) {
        with_robot!(self, py, |it| it.standing.loads = it.standing.loads.without_payload());
    }
}
