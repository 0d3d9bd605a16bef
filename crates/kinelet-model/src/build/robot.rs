use super::staged::{Staged, call, chain, plain, real};
use super::{Builder, Stop, refused};
use crate::generate::Identifiers;
use crate::scene::body::Body;
use crate::urdf::FrictionLaw;
use kinelet_math::Real;
use kinelet_robot::{FrameId, JointFriction};
use kinelet_world::{BodyHandle, Motor, RobotDef};

impl<T: Real> Builder<'_, T> {
    pub(super) fn add_robots(&mut self) -> Result<(), Stop> {
        let (scene, mut modules) = (self.scene, Identifiers::default());
        for robot in &scene.robots {
            let refused = refused(scene, &robot.place);
            self.listing.heading("Robot", &robot.name);
            let model = robot.urdf.model_in::<T>(self.storage);
            let model =
                Staged::new(model, format!("models::{}::MODEL", modules.unique(&robot.name)));
            let definition = chain!(call!(RobotDef::new(model)), self_collision: robot.self_collision.then(|| plain(true)));
            let (definition, world) = (self.listing.bind("robot", definition), &mut self.world);
            let added = call!(world.add_robot(definition.borrow())).question().map_err(&refused)?;
            let handle = self.listing.keep("robot", &robot.name, added);

            let added = call!(world.robot_mut(handle.clone())).question().map_err(&refused)?;
            let mut added = self.listing.bind_mut("robot", added);
            let (q, v) = (
                self.listing.bind("q", reals::<T>(&robot.q)),
                self.listing.bind("v", reals(&robot.v)),
            );
            self.listing
                .run(call!(added.set_state(q.borrow(), v.borrow())).question().map_err(&refused)?);
            for (index, law) in
                robot.urdf.frictions.iter().enumerate().filter(|(_, law)| !law.is_plain())
            {
                let law = self.listing.bind("friction", friction::<T>(law));
                self.listing.run(
                    call!(added.set_friction(plain(index), law)).question().map_err(&refused)?,
                );
            }
            for servo in &robot.servos {
                let [target, stiffness, damping, cap] =
                    [servo.target, servo.stiffness, servo.damping, servo.max_force].map(real::<T>);
                let motor = call!(Motor::position(target, stiffness, damping, cap));
                let motor = chain!(motor, with_velocity: (servo.velocity != 0.0).then(|| real::<T>(servo.velocity)));
                let set = call!(added.set_motor(plain(servo.index), motor)).question();
                self.listing.run(set.map_err(&refused)?);
            }
            for &(index, torque) in &robot.torques {
                let set = call!(added.set_torque(plain(index), real(torque))).question();
                self.listing.run(set.map_err(&refused)?);
            }
            self.robots.push(handle);
        }
        Ok(())
    }

    pub(super) fn add_link(
        &mut self,
        body: &Body,
        robot: usize,
        frame: usize,
    ) -> Result<Staged<BodyHandle>, Stop> {
        let (robot, world) = (self.robots[robot].clone(), &mut self.world);
        let added = call!(world.add_link(robot, call!(FrameId::new(plain(frame))))).question();
        added.map_err(refused(self.scene, &body.place))
    }
}

fn friction<T: Real>(law: &FrictionLaw) -> Staged<JointFriction<T>> {
    let pairs = [law.coulomb, law.viscous, law.load_ratio, law.stribeck];
    let [[a, b], [c, d], [e, f], [excess, speed]] = pairs.map(|pair| pair.map(real::<T>));
    let law = Staged::new(JointFriction::NONE, "JointFriction::NONE");
    let law = call!(law.coulomb(a, b));
    let law = call!(law.viscous(c, d));
    let law = call!(law.load_ratio(e, f));
    call!(law.stribeck(excess, speed))
}

fn reals<T: Real>(values: &[f64]) -> Staged<Vec<T>> {
    let mut codes = Vec::new();
    let values = values.iter().map(|&value| real(value).pass(&mut codes)).collect();
    Staged::new(values, format!("[{}]", codes.join(", ")))
}
