//! The joints that a motion moves, and what is measured on each.

use crate::layout::units;
use kinelet_model::Urdf;
use kinelet_robot::{Coordinate, CoordinateKind, Drive, Joint, Model};

/// A joint that the motion moves.
pub(crate) struct Axis<'a> {
    pub(crate) joint: Joint<'a, f64>,
    pub(crate) limits: Coordinate<f64>,
    /// With `--drives`; and its torque constant, if the file gives one.
    pub(crate) drive: Option<(Drive<f64>, Option<f64>)>,
}

/// A quantity in proportion to a joint's torque or to its speed.
pub(crate) struct Gauge {
    pub(crate) what: &'static str,
    pub(crate) unit: &'static str,
    /// In `unit`; infinite if there is none.
    pub(crate) limit: f64,
    pub(super) of_speed: bool,
    pub(super) scale: f64,
}

impl<'a> Axis<'a> {
    /// The driven joints of a closed chain, or else every joint with a coordinate of its own.
    pub(crate) fn all(urdf: &Urdf, model: &Model<'a, f64>, with_drives: bool) -> Vec<Self> {
        let mut joints = Vec::from_iter(model.joints().iter().filter(|it| it.mimic().is_none()));
        if let Some(chain) = urdf.chain() {
            let owner = |index| joints.iter().copied().find(|it| it.velocities().contains(index));
            joints = chain.driven().iter().filter_map(owner).collect();
        }
        let axis = |&joint: &Joint<'a, f64>| {
            let index = joint.velocities().start;
            let drive = urdf.drives().iter().find(|it| with_drives && it.coordinate() == index);
            let drive = drive.map(|drive| (drive.drive(), drive.torque_constant()));
            Self { joint, limits: model.coordinates()[index], drive }
        };
        joints.into_iter().map(axis).collect()
    }

    /// The joint's own torque and speed, then its motor's.
    pub(crate) fn gauges(&self) -> Vec<Gauge> {
        let [_, speed, effort] = units(self.limits.kind());
        let what = if self.limits.kind() == CoordinateKind::Length { "force" } else { "torque" };
        let of_torque = |what, unit, scale: f64, limit: f64| Gauge {
            what,
            unit,
            limit: limit * scale,
            of_speed: false,
            scale,
        };
        let of_speed =
            |what, unit, scale, limit| Gauge { what, unit, limit, of_speed: true, scale };
        let mut gauges = vec![
            of_torque(what, effort, 1.0, self.limits.max_force()),
            of_speed("speed", speed, 1.0, self.limits.max_speed()),
        ];
        if let Some((drive, constant)) = self.drive {
            let (ratio, most) = (drive.gear_ratio().abs(), drive.max_force());
            gauges.push(of_torque("motor torque", "N·m", 1.0 / ratio, most));
            gauges.push(of_speed("motor speed", "rad/s", ratio, f64::INFINITY));
            gauges.extend(constant.map(|k| of_torque("current", "A", 1.0 / (ratio * k), most)));
        }
        gauges
    }
}
