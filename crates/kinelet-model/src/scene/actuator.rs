//! A robot's servos, and how an MJCF file's actuators become one servo and one torque for each coordinate.

use crate::Urdf;
use crate::urdf::mjcf::{Actuator, Keyframe};
use std::collections::BTreeMap;

/// The PD control of one joint.
#[derive(Clone, Debug)]
pub(crate) struct Servo {
    /// The joint's index in `v`.
    pub(crate) index: usize,
    pub(crate) target: f64,
    pub(crate) velocity: f64,
    pub(crate) stiffness: f64,
    pub(crate) damping: f64,
    pub(crate) max_force: f64,
}

/// The actuators at a keyframe's controls.
#[derive(Default)]
pub(super) struct Controls {
    pub(super) servos: Vec<Servo>,
    /// Constant torques, each with its index in `v`.
    pub(super) torques: Vec<(usize, f64)>,
    /// The indices in `v` that have servos which saturate apart, and so are only approximated by one.
    pub(super) merged: Vec<usize>,
}

/// The torque `constant − stiffness q − damping v`, kept within `range`.
#[derive(Clone, Copy, Default)]
struct AffineTorque {
    constant: f64,
    stiffness: f64,
    damping: f64,
    range: [f64; 2],
}

impl AffineTorque {
    fn of(actuator: &Actuator, control: f64) -> Self {
        let Actuator { gain, bias, stiffness, damping, range, torques, .. } = *actuator;
        let constant = gain * control.max(range[0]).min(range[1]) + bias;
        let range = [f64::NEG_INFINITY, f64::INFINITY];
        Self { constant, stiffness, damping, range }.within(torques)
    }

    fn is_servo(&self) -> bool {
        self.stiffness != 0.0 || self.damping != 0.0
    }

    /// With one more limit. The range of a torque that does not vary is that torque alone.
    fn within(self, [low, high]: [f64; 2]) -> Self {
        let limited = |torque: f64| torque.max(low).min(high);
        let constant = limited(self.constant);
        match self.is_servo() {
            true => Self { range: self.range.map(limited), ..self },
            false => Self { constant, range: [constant; 2], ..self },
        }
    }

    /// Whether two servos reach their limits at the same states, so that their sum is one law too.
    fn saturates_with(&self, other: &Self) -> bool {
        let shape = |it: &Self| {
            let [low, high] = it.range.map(|end| end - it.constant);
            [it.stiffness, low, high].map(|x| x / (it.stiffness + it.damping))
        };
        let is_unlimited = |it: &Self| it.range.iter().all(|end| end.is_infinite());
        let is_same = |(a, b): (f64, f64)| (a - b).abs() <= 1e-9 * a.abs().min(b.abs());
        (is_unlimited(self) && is_unlimited(other))
            || shape(self).into_iter().zip(shape(other)).all(is_same)
    }
}

/// The sum of `laws`, within `±limit`. Clears `is_exact` if one law cannot give that.
fn sum(laws: &[AffineTorque], limit: f64, is_exact: &mut bool) -> AffineTorque {
    let servos = Vec::from_iter(laws.iter().filter(|law| law.is_servo()));
    *is_exact &= servos.windows(2).all(|pair| pair[0].saturates_with(pair[1]));
    let add = |a: AffineTorque, b: &AffineTorque| AffineTorque {
        constant: a.constant + b.constant,
        stiffness: a.stiffness + b.stiffness,
        damping: a.damping + b.damping,
        range: [a.range[0] + b.range[0], a.range[1] + b.range[1]],
    };
    laws.iter().fold(AffineTorque::default(), add).within([-limit, limit])
}

/// The indices in `v` that the file's actuators drive.
pub(super) fn actuated(urdf: &Urdf) -> Vec<usize> {
    urdf.setup.iter().flat_map(|setup| &setup.actuators).map(|it| it.coordinate).collect()
}

/// Limits each actuator, then the sum on each joint, and then that on each coordinate.
pub(super) fn controls(urdf: &Urdf, keyframe: Option<&Keyframe>) -> Controls {
    let (mut controls, mut memory) = (Controls::default(), Vec::new());
    let (Some(setup), Some(keyframe)) = (&urdf.setup, keyframe) else { return controls };
    let mut all = BTreeMap::<usize, BTreeMap<usize, (f64, Vec<AffineTorque>)>>::new();
    for it in &setup.actuators {
        let joint = all.entry(it.coordinate).or_default().entry(it.joint);
        let (_, laws) = joint.or_insert((it.joint_limit, Vec::new()));
        laws.push(AffineTorque::of(it, keyframe.controls[it.control]));
    }
    let coordinates = urdf.model::<f64>(&mut memory).coordinates();
    for (index, joints) in all {
        let mut is_exact = true;
        let laws = joints.values().map(|(limit, laws)| sum(laws, *limit, &mut is_exact));
        let laws = Vec::from_iter(laws);
        let AffineTorque { constant, stiffness, damping, range: [low, high] } =
            sum(&laws, coordinates[index].max_force(), &mut is_exact);
        controls.merged.extend((!is_exact).then_some(index));
        // A servo's limit is the same both ways, so the middle of the range is a torque beside it.
        let (middle, max_force) = (0.5 * (low + high), 0.5 * (high - low));
        let middle = if middle.is_finite() { middle } else { 0.0 };
        controls.torques.extend((middle != 0.0).then_some((index, middle)));
        let servo = Servo { index, target: 0.0, velocity: 0.0, stiffness, damping, max_force };
        if stiffness > 0.0 {
            controls.servos.push(Servo { target: (constant - middle) / stiffness, ..servo });
        } else if damping > 0.0 {
            controls.servos.push(Servo { velocity: (constant - middle) / damping, ..servo });
        }
    }
    controls
}
