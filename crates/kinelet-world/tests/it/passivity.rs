//! A simulated hand and device around the coupler: no work comes back that was not put in.

use super::props::*;
use super::rig::*;

/// A 3-axis device. Its force is held for a tick, and is a tick late.
#[derive(Clone, Copy, Debug)]
struct Device {
    mass: T,
    damping: T,
    /// The encoder's resolution, m, and each axis's dry friction, N.
    count: f64,
    friction: f64,
}

fn device(mass: T, damping: T) -> Device {
    Device { mass, damping, count: 1e-5, friction: 0.0 }
}

const RADIUS: T = 0.01;

/// A hand: a spring to a point that leans towards the corner and shakes.
#[derive(Clone, Copy, Debug)]
struct Hand {
    stiffness: f64,
    lean: [f64; 3],
    shake: [f64; 3],
    hertz: f64,
    damping: f64,
    ticks: u32,
}

const STILL: Hand = Hand {
    stiffness: 100.0,
    lean: [0.0; 3],
    shake: [0.0; 3],
    hertz: 0.0,
    damping: 0.0,
    ticks: 1000,
};

/// The most work, J, that the handle has ever given back beyond what it was given, starting at rest
/// with the tool touching three walls.
fn most_returned(
    device: Device,
    hand: Hand,
    (frame, shape, mass, friction): (Rotation, Solid, T, T),
    tune: impl Fn(CouplerDef<T>) -> CouplerDef<T>,
) -> f64 {
    let mut stage = Stage::empty(frame, O, rough(friction));
    for normal in [V::x(), V::y(), V::z()] {
        let facing = Rotation::rotation_between(&V::z(), &normal).unwrap();
        stage.scenery(Shape::plane(), Pose::new(normal * -RADIUS, facing));
    }
    let def = CouplerDef::new(stage.put(shape, mass, O)).offset(Pose::new(O, frame));
    let def = def.device(HapticDevice::new(device.mass, device.damping, 1e5));
    let mut coupler = Coupler::new(&stage, &tune(def.engage_time(Time::from_millis(50)))).unwrap();

    let zero = Vector3::<f64>::zeros();
    let (mut x, mut speed, mut last, mut held) = (zero, zero, zero, zero);
    let (mut work, mut returned) = (0.0, 0.0_f64);
    for tick in 0..hand.ticks {
        let reading = x.map(|x| (x / device.count).round() * device.count);
        let velocity = (reading - std::mem::replace(&mut last, reading)) / 1e-3;
        coupler.set_device_position(reading.map(T::of), velocity.map(T::of)).unwrap();
        stage.step_with(STEP, &mut coupler).unwrap();
        for part in 0..10 {
            let (t, h) = (f64::from(tick * 10 + part) * 1e-4, 1e-4);
            let phase = std::f64::consts::TAU * hand.hertz * t;
            let aim = Vector3::from_fn(|i, _| {
                hand.lean[i] * (t * 10.0).min(1.0) + hand.shake[i] * (phase + i as f64).sin()
            });
            let grip = (aim - x) * hand.stiffness - speed * hand.damping;
            let force = grip + held - speed * device.damping.as_f64();
            let mobility = h / device.mass.as_f64();
            let (free, most) = (speed + force * mobility, device.friction * mobility);
            let change = force * mobility - free.map(|speed| speed.clamp(-most, most));
            work += grip.dot(&(speed + change / 2.0)) * h;
            speed += change;
            x += speed * h;
            returned = returned.max(-work);
        }
        held = coupler.wrench(&stage).force.map(T::as_f64);
    }
    returned
}

fn hands() -> impl Iterator<Item = Hand> {
    let (wall, corner) = ([0.01, 0.01, -0.004], [-0.004; 3]);
    [0.0, 1.0, 7.0, 16.0, 29.0].into_iter().flat_map(move |hertz| {
        [
            Hand { stiffness: 100.0, lean: wall, shake: [0.0, 0.0, 0.01], hertz, ..STILL },
            Hand { stiffness: 1500.0, lean: corner, shake: [0.006, 0.003, 0.002], hertz, ..STILL },
        ]
    })
}

#[test]
fn default_coupler_returns_no_more_work_than_it_was_given() {
    let ball = Shape::sphere(RADIUS);
    let [level, inverted, askew] = frames();
    for (device, scene) in [
        (device(0.1, 2.0), (level, ball, 0.05, 0.0)),
        (device(0.3, 12.0), (askew, ball, 0.5, 0.5)),
        (device(0.04, 0.5), (inverted, ball, 0.005, 0.3)),
        (device(0.15, 5.0), (askew, cube(2.0 * RADIUS), 0.1, 0.4)),
    ] {
        for hand in hands() {
            assert_eq!(most_returned(device, hand, scene, |def| def), 0.0, "{device:?} {hand:?}");
        }
    }
}

#[test]
fn damping_of_two_k_t_plus_d_keeps_any_gains_passive() {
    for (k, d) in [(500.0, 0.0), (2000.0, 1.0), (5000.0, 0.0), (1000.0, 8.0)] {
        let device = device(0.1, 2.0 * k * H + d);
        let scene = (frames()[0], Shape::sphere(RADIUS), 0.05, 0.0);
        for hand in hands() {
            let tune = |def: CouplerDef<T>| def.stiffness(k).damping(d).position_only();
            assert_eq!(most_returned(device, hand, scene, tune), 0.0, "{k} {d} {hand:?}");
        }
    }
}

#[test]
fn device_with_a_tenth_of_that_damping_gives_work_back() {
    let device = device(0.1, 0.4);
    let scene = (frames()[0], Shape::sphere(RADIUS), 0.05, 0.0);
    let hand = Hand { lean: [0.0, 0.0, -0.02], ..STILL };
    assert!(most_returned(device, hand, scene, |def| def.stiffness(2000.0).damping(0.0)) > 1e-4);
}

#[test]
fn coarse_encoder_buzzes_unless_friction_is_half_the_force_of_a_count() {
    let scene = (frames()[0], Shape::sphere(RADIUS), 0.2, 0.0);
    // The hand's force lies between those of two counts, at the default 1,000 N/m.
    let hand =
        Hand { stiffness: 50.0, lean: [0.0, 0.0, -0.003], damping: 1.0, ticks: 300_000, ..STILL };
    let returned = |friction| {
        let device = Device { count: 1e-4, friction, ..device(0.15, 3.0) };
        most_returned(device, hand, scene, |def| def.position_only())
    };
    assert!(returned(0.0) > 0.0);
    assert_eq!(returned(1000.0 * 1e-4 / 2.0), 0.0);
}
