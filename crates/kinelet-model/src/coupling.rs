//! A drives file's couplings and torque offsets, by index in `v`.

use crate::Urdf;
use kinelet_math::Real;
use kinelet_robot::Coupling;

impl Urdf {
    /// The motors that turn with other joints than their own, for `Transmission::new`.
    pub fn couplings<T: Real>(&self) -> Vec<Coupling<T>> {
        let (mut memory, mut couplings) = (Vec::new(), Vec::new());
        let model = self.model::<f64>(&mut memory);
        for drive in self.drives() {
            for (name, ratio) in &drive.coupling {
                // A locked joint turns no motor.
                let Some(joint) = model.find_joint(name) else { continue };
                let (motor, joint) = (drive.coordinate(), joint.velocities().start);
                couplings.push(Coupling { motor, joint, ratio: T::of(ratio / drive.gear_ratio) });
            }
        }
        couplings
    }

    /// What each entry of `tau` reads when its drive gives no torque, for `Transmission::new`.
    pub fn torque_offsets<T: Real>(&self) -> Vec<T> {
        let mut offsets = vec![T::ZERO; self.frictions.len()];
        self.drives().iter().for_each(|it| offsets[it.coordinate()] = T::of(it.torque_offset));
        offsets
    }
}
