//! Saving, restoring and rolling back, in memory and as bytes.

use kinelet_robot::{Inertia, LinkDef, LinkJointDef, Model};
use kinelet_state::{NumericState, StateBuffer, StateError, StateReader, StateSize};

use super::rig::*;

type Lent = (DcMotor<T>, Maxwell<T>);
const LENT: StateSize = StateSize::new(1, 3);

/// One of everything that has state. The stored snapshots are of this model, so it must not change.
struct Workshop {
    rig: Rig,
    lent: Lent,
    hand: BodyHandle,
    crates: [BodyHandle; 2],
    hinges: Vec<JointHandle>,
    robot: RobotHandle,
}

impl Workshop {
    fn new() -> Self {
        Self::in_capacity(ROOMY.colliders(6).contact_events(64))
    }

    fn in_capacity(capacity: Capacity) -> Self {
        let joint = LinkJointDef::hinge("shoulder", [0.0, 1.0, 0.0]);
        let links = [LinkDef::new("arm", joint).inertia(Inertia::point(1.0, [0.3, 0.0, 0.0]))];
        let memory = vec![Word::UNINIT; Model::<T>::words(1, 1)].leak();
        let model = Model::build(Box::leak(Box::new(links)), memory).unwrap();
        let mut rig = Rig::with(capacity.robot(&model));

        let cube = Shape::cuboid([0.1; 3]);
        rig.add_collider(&ColliderDef::new(GROUND, Shape::plane())).unwrap();
        let crates = [0.05, 0.16].map(|z| {
            let mass = MassProperties::from_mass(&cube, 1.0).unwrap();
            let body = rig
                .add(BodyDef::dynamic(mass).position(v(2.0, z / 10.0, z)).velocity(V::x() * 0.3));
            rig.add_collider(&ColliderDef::new(body, cube)).unwrap();
            body
        });
        let points = [v(0.0, 0.0, 1.0), v(0.3, 0.1, 1.0), v(0.5, 0.0, 1.2), v(0.7, 0.1, 1.0)];
        let (links, mut hinges) = rig.arm(&points, 0.5, V::y());
        rig.j_mut(hinges[1]).set_friction(0.6).unwrap();
        rig.j_mut(hinges[2]).set_motor(Motor::position(0.2, 5.0, 0.1, 2.0)).unwrap();
        let wheel = rig.add(lump(0.1, 1e-4).position(v(0.0, 1.0, 1.0)));
        hinges.push(rig.join(JointDef::hinge(GROUND, wheel, v(0.0, 1.0, 1.0), V::y())));
        rig.join(JointDef::gear(hinges[0], hinges[3], 30.0));
        let hand = rig.add(BodyDef::kinematic().position(v(0.0, 2.0, 1.0)));
        let bob = rig.add(lump(0.2, 1e-3).position(v(0.0, 2.0, 0.8)));
        rig.add_spring(&SpringDef::new(hand, O, bob, O, 1e6)).unwrap();
        let weight = rig.add(lump(1.0, 1e-3).position(v(0.0, 3.0, 1.0)));
        hinges.push(rig.join(JointDef::ball(GROUND, weight, v(0.0, 3.0, 1.1)).break_force(15.0)));

        let mount = Pose::new(v(0.0, -1.0, 1.0), Rotation::identity());
        let robot = rig.add_robot(&RobotDef::new(model).mount(mount)).unwrap();
        let link = rig.add_link(robot, model.find_frame("arm").unwrap()).unwrap();
        rig.robot_mut(robot).unwrap().set_motor(0, Motor::velocity(0.5, 2.0)).unwrap();
        let motor = DcMotor::new(hinges[3], 0.02, 2.0, 0.01).unwrap();
        let element = Maxwell::new(link, V::x() * 0.3, links[2], O, 20.0, 1.0).unwrap();
        Self { rig, lent: (motor, element), hand, crates, hinges, robot }
    }

    /// Steps, then sets the inputs for the next step, so that a snapshot must hold them.
    fn run(&mut self, steps: usize) -> Vec<u64> {
        Vec::from_iter((0..steps).map(|_| {
            self.rig.step_with(STEP, &mut self.lent).unwrap();
            let count = self.rig.time().as_nanos() / STEP.as_nanos();
            let t = count as T * H;
            let pose = Pose::new(v(t * t, 2.0, 1.0), Rotation::identity());
            self.rig.b_mut(self.hand).set_next_pose(pose).unwrap();
            self.rig.b_mut(self.crates[1]).apply_force(V::y() * t).unwrap();
            if count.is_multiple_of(40) {
                self.lent.0.set_voltage(10.0 * t).unwrap();
                self.rig.j_mut(self.hinges[1]).set_force(t).unwrap();
                self.rig
                    .j_mut(self.hinges[2])
                    .set_motor(Motor::position(t, 5.0, 0.1, 2.0))
                    .unwrap();
                let mut robot = self.rig.robot_mut(self.robot).unwrap();
                robot.set_torque(0, -t).unwrap();
                robot.set_motor(0, Motor::velocity(t, 2.0)).unwrap();
            }
            if count == 150 {
                let weight = self.rig.j(self.hinges[4]).bodies()[1];
                self.rig.b_mut(weight).apply_force(V::z() * -20.0).unwrap();
            }
            self.hash()
        }))
    }

    fn hash(&self) -> u64 {
        self.rig.hash_with(&self.lent, &mut [Word::UNINIT; 8]).unwrap()
    }

    fn size(&self) -> SnapshotSize {
        SnapshotSize::new(&self.rig.capacity()).components(LENT)
    }

    fn empty(&self) -> Snapshot<'static, T> {
        Snapshot::new(vec![Word::UNINIT; self.size().words::<T>()].leak(), self.size()).unwrap()
    }

    fn save(&self) -> Snapshot<'static, T> {
        let mut snapshot = self.empty();
        snapshot.save(&self.rig, &self.lent).unwrap();
        snapshot
    }

    fn restore(&mut self, snapshot: &mut Snapshot<T>) -> Result<bool, SnapshotError> {
        snapshot.restore(&mut self.rig, &mut self.lent).map(|report| report.caches_dropped)
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size().bytes::<T>()];
        let length = self.save().write_bytes(&mut bytes).unwrap();
        bytes.truncate(length);
        bytes
    }

    fn load(&mut self, bytes: &[u8]) -> Result<bool, SnapshotError> {
        let mut snapshot = self.empty();
        snapshot.read_bytes(bytes)?;
        self.restore(&mut snapshot)
    }
}

fn after(steps: usize) -> Workshop {
    let mut shop = Workshop::new();
    shop.run(steps);
    shop
}

/// Puts the checksum right after an edit: CRC-32, a bit at a time.
fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    let shift = |crc: u32, _| crc >> 1 ^ (0xedb8_8320 * (crc & 1));
    let crc = body.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    *checksum = (!crc).to_le_bytes();
    bytes
}

fn section(bytes: &[u8], tag: &[u8; 4]) -> usize {
    bytes.windows(4).position(|window| window == tag).unwrap()
}

#[test]
fn world_saved_while_bodies_touch_steps_again_with_the_same_bits() {
    let mut shop = Workshop::new();
    for _ in 0..8 {
        shop.run(23);
        assert!(shop.rig.contacts().count() >= 4);
        let (mut snapshot, bytes, hash) = (shop.save(), shop.bytes(), shop.hash());
        let first = shop.run(45);
        assert_eq!(shop.restore(&mut snapshot), Ok(false));
        assert_eq!((shop.hash(), shop.bytes()), (hash, bytes));
        assert_eq!(shop.run(45), first);
        shop.restore(&mut snapshot).unwrap();
    }
    assert!(shop.rig.j(shop.hinges[4]).is_broken());
}

#[test]
fn bytes_continue_with_the_same_bits_in_a_fresh_world_of_another_capacity() {
    let mut shop = after(130);
    let mut other = Workshop::in_capacity(ROOMY.bodies(30).joints(7).colliders(9));
    assert_eq!(other.load(&shop.bytes()), Ok(false));
    assert_eq!(other.run(100), shop.run(100));
}

#[test]
fn contacts_that_find_no_room_are_dropped_and_reported() {
    let (shop, mut small) = (after(130), Workshop::in_capacity(ROOMY.colliders(3).contacts(3)));
    assert_eq!(small.load(&shop.bytes()), Ok(true));
    assert_eq!((small.hash(), small.rig.contacts().count()), (shop.hash(), 0));
}

#[test]
fn caches_of_another_solver_are_dropped_and_the_run_goes_on_nearby() {
    let (mut shop, mut other) = (after(130), after(60));
    let mut bytes = shop.bytes();
    for tag in [b"warm", b"cont"] {
        let version = section(&bytes, tag) + 4;
        bytes[version] += 1;
    }
    assert_eq!(other.load(&seal(bytes)), Ok(true));
    assert_eq!(other.hash(), shop.hash());
    shop.run(100);
    other.run(100);
    for ((_, a), (_, b)) in shop.rig.bodies().zip(other.rig.bodies()) {
        assert_at(a.center_of_mass(), b.center_of_mass(), 1e-4);
    }
}

#[test]
fn stored_snapshot_of_format_1_loads() {
    let path =
        format!("{}/tests/snapshots/format-1.f{}", env!("CARGO_MANIFEST_DIR"), <T as Real>::BITS);
    let (stored, mut shop) = (std::fs::read(path).unwrap(), Workshop::new());
    shop.load(&stored).unwrap();
    assert_eq!(shop.rig.time(), Time::from_millis(200));
    assert_near(shop.rig.b(shop.hand).pose().position.x, 0.199 * 0.199, 1e-6);
    assert_near(shop.lent.0.voltage().unwrap(), 2.0, 1e-6);
    assert!(shop.rig.j(shop.hinges[4]).is_broken());
    let physical = |bytes: &[u8]| bytes[12..section(bytes, b"warm")].to_vec();
    assert_eq!(physical(&shop.bytes()), physical(&stored));
    shop.run(50);
}

#[test]
fn every_truncation_and_random_damage_is_refused() {
    let (bytes, shop) = (after(130).bytes(), after(10));
    let mut snapshot = shop.save();
    for length in 0..bytes.len() {
        let refusal = snapshot.read_bytes(&bytes[..length]);
        assert!(matches!(refusal, Err(SnapshotError::Truncated { .. })), "{length}: {refusal:?}");
    }
    let mut random = fastrand::Rng::with_seed(4);
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= random.u8(1..);
        assert!(snapshot.read_bytes(&damaged).is_err(), "byte {at}");
    }
    assert_eq!(snapshot.time(), Some(Time::from_millis(10)));
    assert_eq!(snapshot.read_bytes(&[&bytes[..], &[0xff; 99]].concat()), Ok(bytes.len()));
}

#[test]
fn damage_under_a_good_checksum_never_panics_and_a_refusal_changes_nothing() {
    let (bytes, mut shop) = (after(130).bytes(), after(70));
    let (mut home, before) = (shop.save(), shop.bytes());
    let (mut random, mut refusals) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..2000 {
        let mut damaged = bytes.clone();
        for _ in 0..random.usize(1..4) {
            let word = [0, 1, !0, 0x7f7f_ffff, 0x7fe0_0000, random.u32(..)][random.usize(..6)];
            damaged[4 * random.usize(..bytes.len() / 4)..][..4]
                .copy_from_slice(&word.to_le_bytes());
        }
        if shop.load(&seal(damaged)).is_ok() {
            let _ = shop.rig.step_with(STEP, &mut shop.lent);
            shop.restore(&mut home).unwrap();
        } else {
            refusals += 1;
        }
        assert!(shop.bytes() == before);
    }
    assert!(refusals > 200, "{refusals}");
    assert_eq!(shop.run(20), after(70).run(20));
}

#[test]
fn other_topology_precision_format_or_components_are_refused() {
    let (bytes, mut shop) = (after(50).bytes(), after(20));
    let hash = shop.hash();
    let edited = |at: usize, value: u8| {
        let mut bytes = bytes.clone();
        bytes[at] = value;
        seal(bytes)
    };
    let other = 96 - <T as Real>::BITS;
    let refusal = shop.load(&edited(6, other as u8));
    assert!(matches!(refusal, Err(SnapshotError::Precision { bits, .. }) if bits == other));
    assert_eq!(shop.load(&edited(4, 2)), Err(SnapshotError::Newer));
    assert_eq!(shop.load(&edited(section(&bytes, b"BODY") + 4, 2)), Err(SnapshotError::Newer));

    let mut snapshot = shop.empty();
    assert_eq!(shop.restore(&mut snapshot), Err(SnapshotError::Missing));
    snapshot.read_bytes(&bytes).unwrap();
    let incompatible = Err(SnapshotError::Component(StateError::Incompatible));
    assert_eq!(snapshot.restore(&mut shop.rig, &mut ()), incompatible);
    assert_eq!(snapshot.restore(&mut shop.rig, &mut shop.lent.0), incompatible);
    assert_eq!(shop.hash(), hash);

    // As many joints as before, but one is on another body.
    shop.rig.remove_joint(shop.hinges[4]).unwrap();
    shop.rig.join(JointDef::ball(GROUND, shop.crates[0], O));
    assert_eq!(shop.restore(&mut snapshot), Err(SnapshotError::Topology));
}

struct Positive(T);

impl NumericState<T> for Positive {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_real(self.0)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.0 = reader.read_real()?;
        if self.0 > 0.0 { Ok(()) } else { Err(StateError::Invalid) }
    }
}

#[test]
fn component_that_refuses_its_state_winds_the_others_back() {
    let mut shop = Workshop::new();
    let mut snapshot = shop.empty();
    snapshot.save(&shop.rig, &[Positive(1.0), Positive(-1.0)]).unwrap();
    assert_eq!(snapshot.save(&shop.rig, &[1.0; 4].map(Positive)), Err(SnapshotError::Full));
    shop.run(3);
    let (mut lent, hash) = ([Positive(5.0), Positive(6.0)], shop.hash());
    let refusal = snapshot.restore(&mut shop.rig, &mut lent);
    assert_eq!(refusal, Err(SnapshotError::Component(StateError::Invalid)));
    assert_eq!((lent.map(|it| it.0), shop.hash()), ([5.0, 6.0], hash));
}

#[test]
fn restoring_keeps_tuning_clears_a_fault_and_drops_later_events() {
    let mut shop = after(10);
    let (mut snapshot, pose) = (shop.save(), shop.rig.b(shop.crates[0]).pose());
    shop.run(100);
    let motor = Motor::position(3.0, 7.0, 0.2, 1.0);
    shop.rig.j_mut(shop.hinges[2]).set_motor(motor).unwrap();
    let mass = MassProperties::UNIT.with_center_of_mass(V::x() * 0.02).unwrap();
    shop.rig.b_mut(shop.crates[0]).set_mass_properties(mass).unwrap();
    let mut broken = ConstantForce::new(shop.hand, Wrench::new(V::x() * T::NAN, O));
    shop.rig.step_with(STEP, &mut broken).unwrap_err();

    shop.restore(&mut snapshot).unwrap();
    assert_eq!(shop.rig.fault(), None);
    assert_eq!(shop.rig.j(shop.hinges[2]).motor(), Some(Motor::position(0.2, 7.0, 0.2, 1.0)));
    assert_eq!(shop.rig.b(shop.crates[0]).mass_properties(), Some(mass));
    assert_at(shop.rig.b(shop.crates[0]).pose().position, pose.position, 1e-6);
    // The lower crate met the floor at once; the upper one has yet to land.
    assert_eq!(std::iter::from_fn(|| shop.rig.next_contact_event()).count(), 1);
}

#[test]
fn ring_keeps_the_newest_and_rolls_back_to_any() {
    let mut shop = Workshop::new();
    let mut memory = vec![Word::UNINIT; shop.size().ring_words::<T>(5)];
    assert!(SnapshotRing::<T>::new(&mut memory[1..], shop.size(), 5).is_err());
    let mut ring = SnapshotRing::new(&mut memory, shop.size(), 5).unwrap();
    let mut hashes = vec![];
    for _ in 0..12 {
        hashes.extend(shop.run(1));
        ring.push(&shop.rig, &shop.lent).unwrap();
    }
    assert_eq!((ring.len(), ring.time(4), ring.time(5)), (5, Some(Time::from_millis(8)), None));
    assert_eq!(ring.age_at(Time::from_micros(9_500)), Some(3));
    assert_eq!(ring.roll_back(5, &mut shop.rig, &mut shop.lent), Err(SnapshotError::Missing));
    ring.roll_back(3, &mut shop.rig, &mut shop.lent).unwrap();
    assert_eq!((ring.len(), ring.time(0)), (2, Some(Time::from_millis(9))));
    assert_eq!(shop.run(3), hashes[9..]);
    ring.push(&shop.rig, &shop.lent).unwrap();
    assert_eq!(
        [0, 1, 2].map(|age| ring.time(age)),
        [12, 9, 8].map(|it| Some(Time::from_millis(it)))
    );
}

#[test]
fn world_is_a_numeric_state_of_constant_size() {
    let (mut shop, size) = (after(5), StateSize::of(&*Workshop::new().rig));
    let (mut integers, mut reals) = (vec![0; size.integers() + 4], vec![0.0; size.reals() + 3]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    buffer.save(&(&mut *shop.rig, &mut shop.lent)).unwrap();
    let first = shop.run(100);
    buffer.reader().restore(&mut (&mut *shop.rig, &mut shop.lent)).unwrap();
    assert_eq!(shop.run(100), first);
}

#[test]
fn hash_sees_held_inputs_and_lent_state() {
    let mut shop = after(5);
    let (own, all) = (shop.rig.hash(), shop.hash());
    assert_eq!(shop.rig.hash_with(&(), &mut []), Ok(own));
    shop.lent.1.set_tension(1.0).unwrap();
    assert!(shop.rig.hash() == own && shop.hash() != all);
    shop.rig.j_mut(shop.hinges[0]).set_force(1.0).unwrap();
    assert_ne!(shop.rig.hash(), own);
}
