use super::Builder;
use super::shape::constant_pose;
use super::staged::{Staged, call, exact, real, vector};
use crate::runtime::load::Load;
use crate::runtime::sensor::Sensor;
use crate::scene::joint::{self, Link};
use crate::scene::names::End;
use crate::scene::sensor::Kind;
use kinelet_math::{Pose, Real, Vector3, Wrench, direction};
use kinelet_robot::Inertia;
use kinelet_world::BodyRef;

/// A sensor on the host. In generated code, its loads are an array.
pub(crate) type HostSensor<T> = Sensor<T, Vec<Load<T>>>;

impl<T: Real> Builder<'_, T> {
    pub(super) fn add_sensors(&mut self) {
        for given in &self.scene.sensors {
            self.listing.heading("Sensor", &given.name);
            let (body, mount, loads) = match given.kind {
                Kind::Imu { body } => (body, given.mount, None),
                Kind::AtJoint { joint, body } => {
                    let handle = self.joints[joint].value;
                    let anchor = self.world.value.joint(handle).expect("it was added").anchors()[1];
                    let anchor = self.state(body).pose().inverse_transform_point(&anchor);
                    let mount = Pose::new(anchor.map(T::as_f64), given.mount.rotation);
                    (body, mount, Some(vec![self.joint_load(joint, -1.0)]))
                }
                Kind::AtLink { body, ref beyond, ref masses } => {
                    (body, given.mount, Some(self.loads_on(beyond, masses)))
                }
            };
            let (body, count) = (self.end(Some(body)), loads.as_ref().map_or(0, Vec::len));
            let mount = self.listing.bind("mount", constant_pose(&mount));
            let sensor = match loads {
                Some(loads) => {
                    let mut codes = Vec::new();
                    let values = Vec::from_iter(loads.into_iter().map(|it| it.pass(&mut codes)));
                    let loads = Staged::new(values, format!("[\n{}]", codes.join(", \n")));
                    let loads = self.listing.bind("loads", loads);
                    call!(Sensor::force_torque(body, mount, loads))
                }
                None => call!(Sensor::imu(body, mount)),
            };
            self.sensors.push((self.listing.keep("sensor", &given.name, sensor), count));
        }
    }

    /// The masses of some links, and all that the scene puts on them.
    fn loads_on(&self, links: &[usize], masses: &[(usize, Inertia<f64>)]) -> Vec<Staged<Load<T>>> {
        let (scene, mut loads) = (self.scene, Vec::new());
        // What joins two of the links puts no load on them as a whole.
        let sign = |ends: [End; 2]| match ends.map(|end| end.is_some_and(|it| links.contains(&it)))
        {
            [false, true] => Some(1.0),
            [true, false] => Some(-1.0),
            _ => None,
        };
        for &(body, mass) in masses {
            let parameters = Staged::array(mass.parameters().map(real));
            loads.push(call!(Load::mass(self.end(Some(body)), parameters)));
        }
        for &body in links.iter().filter(|&&body| self.reach.can_touch(body)) {
            loads.push(call!(Load::Contacts(self.end(Some(body)))));
        }
        for (index, joint) in scene.joints.iter().enumerate() {
            if let Link::Bodies { ends, .. } = joint.link {
                loads.extend(sign(ends).map(|sign| self.joint_load(index, sign)));
            }
        }
        for (spring, handle) in scene.springs.iter().zip(&self.springs) {
            let Some(sign) = sign(spring.ends) else { continue };
            let ends = Staged::array(spring.ends.map(|end| self.end(end)));
            let points = Staged::array(spring.points.map(vector));
            loads.push(call!(Load::spring(handle.clone(), real(sign), ends, points)));
        }
        for force in scene.forces.iter().filter(|force| links.contains(&force.body)) {
            let state = self.state(force.body);
            let center = state.pose().inverse_transform_point(&state.center_of_mass());
            let at = force.at.map_or(Staged::array(<[T; 3]>::from(center).map(exact)), vector);
            let body = self.end(Some(force.body));
            loads.push(call!(Load::force(body, at, vector(force.force), vector(force.torque))));
        }
        loads
    }

    fn joint_load(&self, index: usize, sign: f64) -> Staged<Load<T>> {
        let (joint, none) = (&self.scene.joints[index], Vector3::zeros());
        let mut drive = Wrench::ZERO;
        if let Link::Bodies { ends: [_, b], axes: [axis, _], .. } = joint.link {
            let axis = direction(&Vector3::from(axis)).map_or(none, |axis| axis.map(T::of));
            let axis = b.map_or(axis, |b| self.state(b).pose().rotation.inverse() * axis);
            match joint.kind {
                joint::Kind::Hinge => drive.torque = axis,
                joint::Kind::Slider => drive.force = axis,
                _ => {}
            }
        }
        let (drive, damping) = (drive.to_array().map(exact), real(joint.damping.unwrap_or(0.0)));
        call!(Load::joint(self.joints[index].clone(), real(sign), Staged::array(drive), damping))
    }

    fn state(&self, body: usize) -> BodyRef<'_, T> {
        self.world.value.body(self.bodies[body].value).expect("it was added")
    }
}
