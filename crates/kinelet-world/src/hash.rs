//! A fingerprint of the physical state.

use kinelet_math::Real;

use crate::World;

impl<T: Real> World<'_, T> {
    /// A 64-bit FNV-1a hash of the physical state. Equal runs give equal hashes on every target.
    pub fn hash(&self) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut add = |value: u64| {
            for byte in value.to_le_bytes() {
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        };
        add(self.time.as_nanos());
        for (_, body) in self.bodies.iter() {
            let state = &body.now;
            let pose = state.position.iter().chain(&state.remainder).chain(&state.rotation.coords);
            pose.chain(&state.velocity.to_array()).for_each(|value| add(value.to_raw()));
        }
        for (_, joint) in self.joints.iter() {
            add(joint.now.travel.turns() as u64);
            add(u64::from(joint.now.broken) | u64::from(joint.enabled) << 1);
        }
        self.robots.positions.iter().flat_map(|it| it.now).for_each(|value| add(value.to_raw()));
        self.robots.freedoms.iter().for_each(|it| add(it.now.velocity.to_raw()));
        hash
    }
}
