//! A user's own force element, constraint and stateful component, whose fields change between steps.

use kinelet::math::{Real, Vector3, Wrench, norm};
use kinelet::shape::MassProperties;
use kinelet::state::{NumericState, StateBuffer, StateError, StateReader, StateSize, Time, Word};
use kinelet::world::{BodyDef, BodyHandle, Capacity, Component, Constraints, Forces};
use kinelet::world::{JointDef, JointHandle, RowDef, RowId, Settings, Solution, World};
use kinelet::world::{Linearization, LinearizationDef, Snapshot, SnapshotSize, StateCoordinate};

use crate::assert_near;

const STEP: Time = Time::from_millis(1);
const G: f64 = 9.81;
const CAPACITY: Capacity = Capacity::new().bodies(2).joints(1).lent_rows(2).auxiliary_variables(1);

/// Upward thrust, and drag that grows with the square of the speed.
struct Propeller<T> {
    body: BodyHandle,
    thrust: T,
    drag: T,
}

impl<T: Real> NumericState<T> for Propeller<T> {}

impl<T: Real> Component<T> for Propeller<T> {
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        let velocity = forces.body(self.body).unwrap().velocity().linear;
        let drag = velocity * (self.drag * norm(&velocity));
        forces.apply_force(self.body, Vector3::z() * self.thrust - drag);
    }
}

/// A rope over a pulley, which keeps the sum of two heights at or above `least`.
struct Rope<T> {
    ends: [BodyHandle; 2],
    least: T,
    row: RowId,
    tension: T,
}

/// The tension starts the next solve, so a restore repeats the bits only if it is saved.
impl<T: Real> NumericState<T> for Rope<T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_real(self.tension)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        reader.read_real().map(|tension| self.tension = tension)
    }
}

impl<T: Real> Component<T> for Rope<T> {
    fn add_rows(&mut self, constraints: &mut Constraints<'_, '_, T>) {
        let [a, b] = self.ends.map(|end| constraints.body(end).unwrap().center_of_mass().z);
        let up = Wrench::new(Vector3::z(), Vector3::zeros());
        let row = RowDef::new(self.ends[0], up, self.ends[1], up).error(a + b - self.least);
        self.row = constraints.add(&row.unilateral().warm_start(self.tension));
    }

    fn read_solution(&mut self, solution: &Solution<'_, '_, T>) {
        self.tension = solution.force(self.row);
    }
}

/// A drive whose force follows its command with a lag, kept as an auxiliary variable.
struct Drive<T> {
    joint: JointHandle,
    command: T,
    lag: T,
    force: T,
}

impl<T: Real> NumericState<T> for Drive<T> {
    fn auxiliary_count(&self) -> usize {
        1
    }

    fn auxiliary_values(&self, values: &mut [T]) {
        values[0] = self.force;
    }

    fn set_auxiliary_values(&mut self, values: &[T]) {
        self.force = values[0];
    }

    fn auxiliary_rates(&self, rates: &mut [T]) {
        rates[0] = (self.command - self.force) / self.lag;
    }
}

impl<T: Real> Component<T> for Drive<T> {
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        forces.apply_joint_force(self.joint, self.force);
    }
}

fn world<T: Real>() -> World<'static, T> {
    World::new(vec![Word::UNINIT; CAPACITY.words::<T>()].leak(), CAPACITY).unwrap()
}

fn weight<T: Real>(world: &mut World<'_, T>, mass: f64) -> BodyHandle {
    let mass = MassProperties::from_moments(T::of(mass), [T::of(0.01); 3]).unwrap();
    world.add_body(&BodyDef::dynamic(mass)).unwrap()
}

fn run<T: Real>(world: &mut World<'_, T>, components: &mut impl Component<T>, steps: usize) {
    for _ in 0..steps {
        world.step_with(STEP, components).unwrap();
    }
}

fn climb_rate<T: Real>(world: &World<'_, T>, body: BodyHandle) -> T {
    world.body(body).unwrap().velocity().linear.z
}

fn own_force_gives_the_terminal_speed_of_its_present_fields<T: Real>() {
    let mut world = world::<T>();
    let body = weight(&mut world, 0.5);
    let mut propeller = Propeller { body, thrust: T::ZERO, drag: T::ZERO };
    for (surplus, drag, speed) in [(8.0, 2.0, 2.0), (8.0, 8.0, 1.0), (-4.5, 2.0, -1.5)] {
        (propeller.thrust, propeller.drag) = (T::of(0.5 * G + surplus), T::of(drag));
        run(&mut world, &mut propeller, 1500);
        assert_near(climb_rate(&world, body), speed, 1e-4);
    }
}

fn own_rope_makes_an_atwood_machine_and_goes_slack<T: Real>() {
    let mut world = world::<T>();
    let [light, heavy] = [1.0, 3.0].map(|mass| weight(&mut world, mass));
    // The row must act through the joint: on this rail the heavy end feels all of its weight.
    world
        .add_joint(&JointDef::slider(BodyHandle::WORLD, heavy, Vector3::zeros(), Vector3::z()))
        .unwrap();
    let mut rope =
        Rope { ends: [light, heavy], least: T::ZERO, row: RowId::default(), tension: T::ZERO };
    let mut propeller = Propeller { body: heavy, thrust: T::ZERO, drag: T::ZERO };

    run(&mut world, &mut (&mut rope, &mut propeller), 200);
    assert_near(climb_rate(&world, light), 0.1 * G, 1e-4);
    assert_near(rope.tension, 1.5 * G, 0.02);

    propeller.thrust = T::of(2.0 * G);
    run(&mut world, &mut (&mut rope, &mut propeller), 100);
    assert_near(climb_rate(&world, light), 0.1 * G, 1e-4);
    assert_near(rope.tension, G, 0.02);

    rope.least = -T::ONE;
    run(&mut world, &mut rope, 100);
    assert_near(climb_rate(&world, light), 0.0, 1e-4);
    assert_eq!(rope.tension, T::ZERO);

    run(&mut world, &mut rope, 300);
    let [a, b] = rope.ends.map(|end| world.body(end).unwrap().center_of_mass().z);
    assert_near(a + b, -1.0, 1e-5);
    assert_near(rope.tension, 1.5 * G, 0.3);
}

fn own_state_advances_with_each_substep<T: Real>() {
    let mut world = world::<T>();
    world.set_settings(Settings::new().substeps(4)).unwrap();
    let cart = weight(&mut world, 2.0);
    let rail = JointDef::slider(BodyHandle::WORLD, cart, Vector3::zeros(), Vector3::x());
    let joint = world.add_joint(&rail).unwrap();
    let mut drive = Drive { joint, command: T::of(4.0), lag: T::of(0.05), force: T::ZERO };
    run(&mut world, &mut drive, 50);
    assert_near(drive.force, 4.0 * (1.0 - f64::exp(-1.0)), 5e-3);
    // A lag delays the impulse commanded, and loses none of it.
    drive.command = T::ZERO;
    run(&mut world, &mut drive, 700);
    assert_near(world.joint(joint).unwrap().velocity(), 4.0 * 0.05 / 2.0, 1e-5);
}

fn own_state_is_rolled_back_and_linearised_with_the_world<T: Real>() {
    let mut world = world::<T>();
    let cart = weight(&mut world, 2.0);
    let rail = JointDef::slider(BodyHandle::WORLD, cart, Vector3::zeros(), Vector3::x());
    let joint = world.add_joint(&rail).unwrap();
    // Chosen at run time, as a host program would.
    let mut lent: Vec<Box<dyn Component<T>>> = vec![
        Box::new(None::<Propeller<T>>),
        Box::new(Some(Drive { joint, command: T::of(4.0), lag: T::of(0.05), force: T::ZERO })),
    ];
    let saved = StateSize::of(&lent);
    let size = SnapshotSize::new(&CAPACITY).components(saved);
    let mut memory = vec![Word::UNINIT; size.words::<T>()];
    let mut snapshot = Snapshot::new(&mut memory, size).unwrap();
    run(&mut world, &mut lent, 20);
    snapshot.save(&world, &lent).unwrap();
    let [first, second] = [(); 2].map(|()| {
        snapshot.restore(&mut world, &mut lent).unwrap();
        run(&mut world, &mut lent, 20);
        world.hash()
    });
    assert_eq!(first, second);

    let coordinates = [StateCoordinate::Joint(joint)];
    let definition = LinearizationDef::new(STEP, &coordinates, &[]).lent_states(&[0]);
    let mut scratch = vec![Word::UNINIT; Linearization::<T, 3, 0>::words(&CAPACITY, saved)];
    let model = world.linearize_with::<3, 0>(&definition, &mut lent, &mut scratch).unwrap();
    assert_near(model.a()[(1, 2)], 1e-3 / 2.0, 1e-7);
    assert_near(model.a()[(2, 2)], 1.0 - 1e-3 / 0.05, 1e-5);
}

for_each_real! {
    own_force_gives_the_terminal_speed_of_its_present_fields,
    own_rope_makes_an_atwood_machine_and_goes_slack,
    own_state_advances_with_each_substep,
    own_state_is_rolled_back_and_linearised_with_the_world,
}
