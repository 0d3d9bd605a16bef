//! Control laws on simulated machines, through quantised encoders. Run with `--nocapture` for the
//! figures.

use kinelet_math::{Real, Vector3, Wrench, norm};
use kinelet_robot::{
    CartesianImpedance, Controller, Drive, DriveDef, Dynamics, EncoderSide, Gains, Inertia,
};
use kinelet_robot::{
    JointTarget, Loads, Losses, MomentumObserver, PayloadEstimator, Robot, Sample,
};
use kinelet_state::Time;

use crate::mechanisms::*;
use crate::plant::{Electronics, Plant, TICK};
use crate::random::{memory, of};

const START: [f64; 3] = [0.2, 0.6, -1.2];
const PERIOD: Time = Time::from_millis(1);

/// The geared arm with its firmware.
struct Rig<T: Real> {
    plant: Plant<Robot<'static, f64>, 3>,
    truth: Loads<'static, f64>,
    electronics: Electronics<T, 3>,
    controller: Controller<'static, T, Robot<'static, T>>,
    tau: [T; 3],
}

impl<T: Real> Rig<T> {
    fn new(q: [f64; 3], payload: Inertia<f64>) -> Self {
        Self {
            plant: Plant::new(arm(), q, GEARBOX),
            truth: Loads::new().with_payload(HAND, payload),
            electronics: Electronics::new(arm_drives(), arm_drives(), &q),
            controller: controller(arm()),
            tau: [T::ZERO; 3],
        }
    }

    /// A tick under the command, with a `force` on the hand.
    fn advance(&mut self, force: Vector3<f64>) {
        let push = [(HAND, Wrench::new(force, Vector3::zeros()))];
        self.plant.tick(&self.truth.with_external(&push), &self.electronics.write(&self.tau));
        self.electronics.read(&self.plant.q);
    }

    /// Gravity compensation, and this fraction of the friction.
    fn float(&mut self, loads: &Loads<'_, T>, fraction: f64) {
        let (sensed, frictions) =
            (&self.electronics, [gearbox(fraction).smoothing(T::of(0.05)); 3]);
        self.controller.gravity_compensation(loads, &sensed.q, &mut self.tau).unwrap();
        self.controller
            .add_friction_compensation(&frictions, &sensed.smooth_v, &mut self.tau)
            .unwrap();
    }

    /// Computed torque along sinusoids from `START`, with friction from the desired velocity.
    fn wave(&mut self, loads: &Loads<'_, T>, tick: usize) {
        let (t, rates) = (tick as f64 * TICK, [2.1, 2.9, 3.7]);
        let position: [T; 3] = of([0, 1, 2].map(|i| START[i] + 0.3 * (1.0 - (rates[i] * t).cos())));
        let velocity = of(rates.map(|w| 0.3 * w * (w * t).sin()));
        let acceleration = of(rates.map(|w| 0.3 * w * w * (w * t).cos()));
        let gains = [Gains::critically_damped(T::of(30.0)); 3];
        let target =
            JointTarget::new(&position, &gains).velocity(&velocity).acceleration(&acceleration);
        let (sensed, frictions) = (&self.electronics, [gearbox(1.0).smoothing(T::of(0.02)); 3]);
        self.controller
            .computed_torque(loads, &target, &sensed.q, &sensed.smooth_v, &mut self.tau)
            .unwrap();
        self.controller.add_friction_compensation(&frictions, &velocity, &mut self.tau).unwrap();
    }

    /// Someone lifts the floating arm's hand by 0.15 m in a second, lowers it again and lets go while
    /// it still moves. Returns the mean upward force each way over the same stretch, and whether every
    /// encoder was still from 2 to 4 s afterwards.
    fn guide(&mut self, loads: &Loads<'_, T>, fraction: f64) -> ([f64; 2], bool) {
        let mut goal = self.plant.dynamics.frame_pose(HAND, &self.plant.q).unwrap().position;
        let mut means = [0.0; 2];
        for (mean, speed) in means.iter_mut().zip([0.15, -0.15]) {
            for tick in 0..1000 {
                let hand = self
                    .plant
                    .dynamics
                    .frame_motion(HAND, &self.plant.q, &self.plant.v, None)
                    .unwrap();
                goal.z += speed * TICK;
                let force = (goal - hand.pose.position) * 500.0
                    + (Vector3::z() * speed - hand.velocity.linear) * 40.0;
                *mean += if (350..650).contains(&tick) { force.z / 300.0 } else { 0.0 };
                self.float(loads, fraction);
                self.advance(force);
            }
        }
        let mut still = true;
        for tick in 0..4000 {
            let counts = self.electronics.counts;
            self.float(loads, fraction);
            self.advance(Vector3::zeros());
            still &= tick < 2000 || counts == self.electronics.counts;
        }
        (means, still)
    }

    /// Asserts that the arm is as light to lift as to lower, and stops when let go.
    fn assert_floats(payload: Inertia<f64>, loads: &Loads<'_, T>, q: [f64; 3]) {
        let guide = |fraction| Self::new(q, payload).guide(loads, fraction);
        let (([up, down], rests), ([plain, _], _)) = (guide(0.85), guide(0.0));
        println!("lifting takes {up:.2} N and lowering {down:.2} N; with friction, {plain:.2} N");
        assert!(rests, "it does not come to rest");
        assert!(up > 0.0 && down < 0.0 && up.max(-down) < 0.3 * plain);
        assert!((up + down).abs() < 0.2);
    }
}

fn a_geared_arm_floats_with_no_limit_cycle<T: Real>() {
    for q in [START, [-1.0, -0.5, 1.4]] {
        Rig::<T>::assert_floats(Inertia::ZERO, &Loads::new(), q);
    }
}

fn the_observer_feels_5_newtons_within_20_ms_and_nothing_in_free_motion<T: Real>() {
    let frictions = [gearbox::<T>(1.0).smoothing(T::of(0.04)); 3];
    let (loads, thresholds) = (Loads::new(), [T::of(1.2); 3]);
    let pushes = [
        (1300, [0.0, 0.0, -5.0]),
        (1900, [0.0, 0.0, 5.0]),
        (2500, [-3.0, 4.0, 0.0]),
        (6000, [3.0, -4.0, 0.0]),
    ];
    for (start, push) in pushes {
        let mut rig = Rig::<T>::new(START, Inertia::ZERO);
        let mut observer =
            MomentumObserver::new(3, T::ONE, memory(MomentumObserver::<T>::words(3))).unwrap();
        observer.set_bandwidth(T::of(200.0), T::of(200.0)).unwrap();
        let (mut felt, mut noise, mut mean) = (None, 0.0f64, Vector3::zeros());
        for tick in 0..start + 150 {
            rig.wave(&loads, tick);
            rig.advance(if tick < start { Vector3::zeros() } else { push.into() });
            let sample = Sample::new(PERIOD, &rig.electronics.q, &rig.electronics.v, &rig.tau);
            let with_friction = loads.with_losses(Losses::Given(&frictions));
            let torques =
                observer.update(rig.controller.dynamics_mut(), &with_friction, &sample).unwrap();
            if tick < start {
                noise =
                    torques.iter().fold(noise, |noise, torque| noise.max(torque.as_f64().abs()));
            }
            felt = felt.or(observer.contact(&thresholds).unwrap().map(|_| tick + 1));
            if tick >= start + 100 {
                let force = observer
                    .force_at(rig.controller.dynamics_mut(), HAND, &rig.electronics.q)
                    .unwrap();
                mean += force.map(T::as_f64) / 50.0;
            }
        }
        println!(
            "pushed at {start} ms, felt at {felt:?} as {mean:.2?} N; before it, at most {noise:.2} N·m"
        );
        assert!(felt.is_some_and(|tick| tick > start && tick <= start + 20));
        assert!(norm(&(mean - Vector3::from(push))) < 0.5);
    }
}

fn half_a_kilogram_is_found_within_2_percent_and_then_floats<T: Real>() {
    let center = Vector3::new(0.05, 0.02, -0.03);
    let payload = Inertia::new(0.5, center, [4e-4, 4e-4, 4e-4, 0.0, 0.0, 0.0]);
    let (mut rig, frictions) = (Rig::<T>::new(START, payload), [gearbox(1.0); 3]);
    let mut estimator =
        PayloadEstimator::new(3, HAND, memory(PayloadEstimator::<T>::words(3))).unwrap();
    estimator.set_min_speed(T::of(0.1)).unwrap();
    assert_eq!(estimator.estimate(), None);
    for tick in 0..4000 {
        rig.wave(&Loads::new(), tick);
        rig.advance(Vector3::zeros());
        let sample = Sample::new(PERIOD, &rig.electronics.q, &rig.electronics.v, &rig.tau);
        let loads = Loads::new().with_losses(Losses::Given(&frictions));
        estimator.update(rig.controller.dynamics_mut(), &loads, &sample).unwrap();
    }
    let found = estimator.estimate().unwrap();
    let miss = norm(&(found.center_of_mass().map(T::as_f64) - center));
    println!("found {} kg, its centre off by {miss:.4} m", found.mass());
    assert!((found.mass().as_f64() - 0.5).abs() < 0.01 && miss < 0.01);

    Rig::<T>::assert_floats(payload, &Loads::new().with_payload(HAND, found), START);
    let ([_, lowering], _) = Rig::<T>::new(START, payload).guide(&Loads::new(), 0.85);
    assert!(lowering > 3.0, "without the estimate, the hand must hold the payload up");
}

fn a_five_bar_pushes_on_a_wall_within_1_percent<T: Real>() {
    fn drives<T: Real>() -> [Drive<T>; 2] {
        let encoder = EncoderSide::Joint(T::of(16384.0));
        [Drive::new(DriveDef::new().torque_constant(T::of(0.1)).encoder(encoder)).unwrap(); 2]
    }
    for normal in [Vector3::z(), Vector3::new(0.6, 0.0, 0.8), -Vector3::x()] {
        let mut plant = Plant::new(five_bar(true), [1.9, 1.24], [0.001, 0.0, 0.0]);
        let (mut sensed, mut controller) =
            (Electronics::new(drives(), drives(), &plant.q), controller(five_bar::<T>(true)));
        let wall = plant.dynamics.frame_pose(PEN, &plant.q).unwrap().position.dot(&normal) + 0.002;

        // Free along the normal, and held along the wall.
        let (soft, stiff) = (Gains::new(T::ZERO, T::of(8.0)), Gains::new(T::of(300.0), T::of(8.0)));
        let target = CartesianImpedance::new(
            PEN,
            controller.dynamics_mut().frame_pose(PEN, &sensed.q).unwrap(),
        )
        .axes(kinelet_math::rotation::from_rpy(of([0.0, f64::atan2(normal.x, normal.z), 0.0])))
        .linear([stiff, Gains::ZERO, soft])
        .wrench(Wrench::new((normal * 5.0).map(T::of), Vector3::zeros()));
        let (mut tau, mut worst) = ([T::ZERO; 2], 0.0f64);
        for tick in 0..1000 {
            controller.dynamics_mut().follow(&sensed.q).unwrap();
            let saturation = controller.cartesian_impedance(
                &Loads::new(),
                &target,
                &sensed.q,
                &sensed.smooth_v,
                &mut tau,
            );
            assert!(!saturation.unwrap().is_saturated());
            plant.dynamics.follow(&plant.q).unwrap();
            let pen = plant.dynamics.frame_motion(PEN, &plant.q, &plant.v, None).unwrap();
            let depth = pen.pose.position.dot(&normal) - wall;
            let force = if depth > 0.0 {
                (5000.0 * depth + 20.0 * pen.velocity.linear.dot(&normal)).max(0.0)
            } else {
                0.0
            };
            let reaction = [(PEN, Wrench::new(-normal * force, Vector3::zeros()))];
            plant.tick(&Loads::new().with_external(&reaction), &sensed.write(&tau));
            sensed.read(&plant.q);
            worst = if tick < 500 { 0.0 } else { worst.max((force / 5.0 - 1.0).abs()) };
        }
        println!("the force is off by at most {:.2}%", 100.0 * worst);
        assert!(worst < 0.01);
    }
}

both_precisions!(
    a_geared_arm_floats_with_no_limit_cycle,
    the_observer_feels_5_newtons_within_20_ms_and_nothing_in_free_motion,
    half_a_kilogram_is_found_within_2_percent_and_then_floats,
    a_five_bar_pushes_on_a_wall_within_1_percent,
);
