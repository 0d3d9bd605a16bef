use super::shape::constant_pose;
use super::staged::{Staged, call, chain, plain, real, time, vector};
use super::{Builder, Stop, refused};
use crate::scene::coupler;
use kinelet_math::{Pose, Real, Twist, rotation};
use kinelet_state::Time;
use kinelet_world::{Coupler, CouplerDef, HapticDevice};
use std::collections::HashMap;

/// A hand's poses in time, which are in flash in generated code.
pub(crate) type Path<'s, T> = &'s [(Time, Pose<T>)];

impl<'s, T: Real> Builder<'s, T> {
    pub(super) fn add_couplers(&mut self) -> Result<(), Stop> {
        let (scene, mut paths) = (self.scene, HashMap::new());
        for given in &scene.couplers {
            let refused = refused(scene, &given.place);
            self.listing.heading("Coupler", &given.name);
            let definition = self.define_coupler(given);
            let definition = self.listing.bind("coupler", definition);
            let made = call!(Coupler::new(self.world.borrow(), definition.borrow())).question();
            let mut coupler = self.listing.bind_mut("coupler", made.map_err(&refused)?);

            let start = given
                .path
                .as_ref()
                .map_or_else(|| self.start_of_hand(given), |path| path.samples[0].1);
            let start = self.listing.bind("hand", constant_pose(&start));
            let [linear, angular] = given.velocity.map(vector);
            let set = call!(coupler.set_device(start, call!(Twist::new(linear, angular))));
            self.listing.run(set.question().map_err(&refused)?);
            self.couplers.push(self.listing.keep("coupler", &given.name, coupler));

            let path = given.path.as_ref().map(|path| {
                paths.entry(&path.file).or_insert_with(|| self.store_path(&path.samples)).clone()
            });
            self.paths.push(path);
        }
        Ok(())
    }

    fn store_path(&mut self, samples: Path<'_, f64>) -> Staged<Path<'s, T>> {
        let values = samples.iter().map(|(at, pose)| (*at, round(pose)));
        let codes = samples
            .iter()
            .map(|(at, pose)| format!("({}, {})", time(*at).code, constant_pose::<T>(pose).code));
        let code = self.listing.array("PATH", "(Time, Pose<Scalar>)", codes);
        Staged::new(&*self.storage.alloc_slice_fill_iter(values), code)
    }

    fn define_coupler(&self, given: &coupler::Coupler) -> Staged<CouplerDef<T>> {
        let [stiffness, damping, angular_stiffness, angular_damping] =
            given.gains.map(|gain| gain.map(real));
        let device = given.device.map(|device| {
            let [mass, damping, max_stiffness] = device.map(real);
            call!(HapticDevice::new(mass, damping, max_stiffness))
        });
        chain!(
            call!(CouplerDef::new(self.end(Some(given.body)))),
            period: Some(time(self.scene.step())),
            engage_time: Some(time(given.engage_time)),
            at: given.at.map(vector),
            device: device,
            stiffness: stiffness,
            damping: damping,
            angular_stiffness: angular_stiffness,
            angular_damping: angular_damping,
            axes: given.axes.map(|axes| Staged::array(axes.map(plain))),
            max_force: given.max_force.map(real),
            max_torque: given.max_torque.map(real),
            scale: given.scale.map(real),
            force_scale: given.force_scale.map(real),
            offset: given.path.as_ref().map(|_| constant_pose(&given.frame.pose())),
        )
    }

    /// By default the hand starts where the body is held, so that nothing pulls.
    fn start_of_hand(&self, given: &coupler::Coupler) -> Pose<f64> {
        let body = self.world.value.body(self.bodies[given.body].value).expect("it was added");
        let own = self.scene.bodies[given.body].frame.pose();
        let held = given.at.map_or(body.center_of_mass().map(T::as_f64), |at| {
            own.position + own.rotation * kinelet_math::Vector3::from(at)
        });
        let turn = given.frame.rpy.map_or(own.rotation, rotation::from_rpy);
        Pose::new(given.frame.position.map_or(held, Into::into), turn)
    }
}

/// The value of [`constant_pose`], without the cost of its code.
fn round<T: Real>(pose: &Pose<f64>) -> Pose<T> {
    let [x, y, z, w] = <[f64; 4]>::from(pose.rotation.coords).map(T::of);
    Pose::new(pose.position.map(T::of), rotation::from_wxyz_unchecked(w, x, y, z))
}
