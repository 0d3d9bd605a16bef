//! The fingerprint by which a snapshot is known to fit a world.
//!
//! Stored snapshots carry it, so neither what it covers nor how it is mixed may ever change.

use kinelet_math::Real;
use kinelet_robot::CoordinateKind;

use crate::joint::Detail;
use crate::pool::NONE;
use crate::{BodyKind, JointKind, World};

struct Fingerprint(u64);

impl Fingerprint {
    #[inline(always)]
    fn add<const N: usize>(&mut self, values: [u32; N]) {
        for value in values {
            self.0 =
                (self.0.rotate_left(32) ^ u64::from(value)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }
}

/// A joint's number in the fingerprint. A new kind goes at the end of [`JointKind`], and so gets the next.
const fn number_of(kind: JointKind) -> u32 {
    16 + kind as u32
}

impl<T: Real> World<'_, T> {
    /// Covers what there is and what it connects; not its dimensions, nor the world's capacity, nor
    /// the order in which the solver takes it.
    pub(super) fn topology(&self) -> u64 {
        let mut print = Fingerprint(1);
        for (key, body) in self.bodies.iter().skip(1) {
            match body.kind {
                BodyKind::Dynamic => print.add([1, key.index]),
                BodyKind::Kinematic => print.add([2, key.index]),
                BodyKind::Fixed => print.add([3, key.index]),
                BodyKind::Link => print.add([4, key.index, body.link.robot, body.link.carrier]),
            }
        }
        for (key, joint) in self.mechanisms.joints.iter() {
            let [a, b] = match &joint.detail {
                Detail::Gear(gear) => gear.joints,
                _ => joint.bodies,
            };
            print.add([number_of(joint.kind), key.index, a, b]);
        }
        for (key, spring) in self.mechanisms.springs.iter() {
            print.add([48, key.index, spring.bodies[0], spring.bodies[1]]);
        }
        for (key, collider) in self.contacts.colliders.iter() {
            print.add([64, key.index, collider.body]);
        }
        for model in self.mechanisms.robots.robots.iter().filter_map(|robot| robot.model.as_ref()) {
            print.add([80]);
            for body in model.bodies() {
                print.add([81, body.parent().map_or(NONE, |parent| parent as u32)]);
            }
            for coordinate in model.coordinates() {
                print.add([match coordinate.kind() {
                    CoordinateKind::Angle => 82,
                    CoordinateKind::Length => 83,
                    _ => 84,
                }]);
            }
        }
        print.0
    }
}

#[test]
fn kinds_of_joint_keep_the_numbers_that_stored_snapshots_have() {
    use JointKind::*;
    let kinds = [Fixed, Hinge, Slider, Ball, Universal, Cylindrical, Planar, Distance, Gear];
    assert_eq!(kinds.map(number_of), [16, 17, 18, 19, 20, 21, 22, 23, 24]);
}
