//! The couplings and torque offsets of a robot's drives, by index in `v`.

use crate::{Urdf, UrdfDrive};
use kinelet_math::Real;
use kinelet_robot::Coupling;
use std::collections::BTreeMap;

impl Urdf {
    /// Every motor that turns with another joint than its own.
    pub fn motor_couplings<T: Real>(&self) -> Vec<Coupling<T>> {
        self.couplings_of(self.drives().iter())
    }

    /// Those of them that a drives file has, for `Transmission::new`. The others have no rotor, and
    /// the friction that the URDF gives their joints is the joints' own.
    pub fn couplings<T: Real>(&self) -> Vec<Coupling<T>> {
        self.couplings_of(self.drives().iter().filter(|drive| drive.is_in_file))
    }

    fn couplings_of<'a, T: Real>(
        &self,
        drives: impl Iterator<Item = &'a UrdfDrive>,
    ) -> Vec<Coupling<T>> {
        let (mut memory, mut couplings) = (Vec::new(), Vec::new());
        let model = self.model::<f64>(&mut memory);
        for drive in drives {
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

    /// For a world, whose joints each have losses of their own: gives each joint those of the other
    /// motors that it turns. Says whether that is exact, as it is when two joints' shares of the
    /// motors cancel, and no motor has dry friction.
    pub(crate) fn share_coupled_drives(&mut self) -> bool {
        let (couplings, mut memory) = (self.couplings::<f64>(), Vec::new());
        let coordinates = self.model::<f64>(&mut memory).coordinates().to_vec();
        let (mut crossed, mut is_exact) = (BTreeMap::<_, [f64; 2]>::new(), true);
        for &Coupling { motor, joint, ratio } in &couplings {
            let own = coordinates[motor];
            let [damping, rotor] = [own.damping(), own.rotor_inertia()].map(|it| it * ratio);
            let friction = own.friction() * ratio.abs();
            self.add_to_coordinate(joint, [damping * ratio, friction, rotor * ratio]);
            let sums = crossed.entry([motor.min(joint), motor.max(joint)]).or_default();
            *sums = [sums[0] + damping, sums[1] + rotor];
            let is_alone = couplings.iter().filter(|it| it.motor == motor).count() == 1;
            is_exact &= friction == 0.0 && (is_alone || [damping, rotor] == [0.0; 2]);
        }
        is_exact && crossed.values().all(|sums| *sums == [0.0; 2])
    }
}
