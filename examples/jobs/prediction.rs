//! Chooses how hard to brake a flywheel by trying each guess in a model, and rolling it back.

use kinelet::shape::MassProperties;
use kinelet::state::{Time, Word};
use kinelet::world::{BodyDef, BodyHandle, Capacity, JointDef, Snapshot, SnapshotSize, World};

const CAPACITY: Capacity = Capacity::new().bodies(1).joints(1);
const SIZE: SnapshotSize = SnapshotSize::new(&CAPACITY);

/// The wheel's inertia, kg·m², and speed, rad/s, and the angle at which it must stop, rad.
const INERTIA: f32 = 0.01;
const SPEED: f32 = 20.0;
const MARK: f32 = 5.0;

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
    let wheel = BodyDef::dynamic(MassProperties::from_moments(1.0, [INERTIA; 3])?);
    let wheel = world.add_body(&wheel.angular_velocity([0.0, 0.0, SPEED]))?;
    let axle = JointDef::hinge(BodyHandle::WORLD, wheel, [0.0; 3], [0.0, 0.0, 1.0]);
    let axle = world.add_joint(&axle)?;

    let mut memory = [Word::UNINIT; SIZE.words::<f32>()];
    let mut now = Snapshot::new(&mut memory, SIZE)?;
    now.save(&world, &())?;

    // Where the wheel will be in a second, and the hash of that state.
    let mut predict = |brake: f32| {
        world.joint_mut(axle)?.set_friction(brake)?;
        for _ in 0..1000 {
            world.step(Time::from_millis(1))?;
        }
        let future = (world.joint(axle)?.position(), world.hash());
        now.restore(&mut world, &mut ())?;
        Ok::<_, Box<dyn std::error::Error>>(future)
    };

    let first = predict(0.3)?;
    let (mut weak, mut strong) = (0.0, 2.0);
    for _ in 0..12 {
        let brake = (weak + strong) / 2.0;
        if predict(brake)?.0 > MARK { weak = brake } else { strong = brake }
    }
    // The brake's work is the wheel's energy.
    println!("{strong:.3} N·m stops the wheel at {MARK} rad");
    assert!((strong * MARK / (0.5 * INERTIA * SPEED * SPEED) - 1.0).abs() < 0.01);

    // The trials left no trace: the first guess gives the same bits again.
    assert_eq!(predict(0.3)?, first);
    Ok(())
}
