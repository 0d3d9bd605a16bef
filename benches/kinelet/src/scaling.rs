//! Small and large models of three kinds. An operation is one link or body, set up or stepped once.

use bench_engine::{Case, timed};
use kinelet::robot::{Dynamics, Inertia, LinkDef, LinkJointDef, Loads, Model, Robot};
use kinelet::shape::{MassProperties, Shape};
use kinelet::state::{Time, Word};
use kinelet::world::{BodyDef, BodyHandle, Capacity, ColliderDef, JointDef, World};
use std::hint::black_box;
use std::time::Duration;

const STEP: Time = Time::from_millis(1);
/// The steps of a run that are timed, and as many before them that are not.
const STEPS: u64 = 10;

/// The time to set up a model of this size, and that of [`STEPS`] steps if they are asked for.
type Trial = fn(usize, bool) -> [Duration; 2];

pub fn cases() -> Vec<Case<'static>> {
    let kinds: [(&str, Trial, _); 3] = [
        ("links", chain, [100, 1_000]),
        ("robot", robot, [100, 1_000]),
        ("boxes", boxes, [100, 10_000]),
    ];
    let mut cases = Vec::new();
    for (kind, trial, sizes) in kinds {
        for size in sizes {
            let (engine, count) = (size.to_string(), size as u64);
            let (set_up, step) = (move || trial(size, false)[0], move || trial(size, true)[1]);
            cases.push(Case::new(&format!("{kind}-set-up"), &engine, count, set_up));
            cases.push(Case::new(&format!("{kind}-step"), &engine, count * STEPS, step));
        }
    }
    cases
}

/// The `chain` scene, with more links.
fn chain(links: usize, steps: bool) -> [Duration; 2] {
    let mass = MassProperties::from_mass(&Shape::cuboid([0.1, 0.02, 0.02]), 0.1).expect("a box");
    world_trial(Capacity::new().bodies(links).joints(links), steps, |world| {
        let mut previous = BodyHandle::WORLD;
        for x in (0..links).map(|link| 0.1 * link as f32) {
            let link = world.add_body(&BodyDef::dynamic(mass).position([x + 0.05, 0.0, 0.0]))?;
            world.add_joint(&JointDef::ball(previous, link, [x, 0.0, 0.0]))?;
            previous = link;
        }
        Ok(())
    })
}

/// Cubes in a square grid on a plane, a side apart.
fn boxes(count: usize, steps: bool) -> [Duration; 2] {
    let cube = Shape::cuboid([0.1; 3]);
    let mass = MassProperties::from_mass(&cube, 1.0).expect("a box");
    let capacity = Capacity::new().bodies(count).colliders(count + 1).contacts(4 * count);
    world_trial(capacity, steps, |world| {
        world.add_collider(&ColliderDef::new(BodyHandle::WORLD, Shape::plane()))?;
        for index in 0..count {
            let [x, y] = [index / count.isqrt(), index % count.isqrt()].map(|i| 0.2 * i as f32);
            let body = world.add_body(&BodyDef::dynamic(mass).position([x, y, 0.05]))?;
            world.add_collider(&ColliderDef::new(body, cube))?;
        }
        Ok(())
    })
}

fn world_trial(
    capacity: Capacity,
    steps: bool,
    fill: impl FnOnce(&mut World<'_, f32>) -> Result<(), kinelet::world::Error>,
) -> [Duration; 2] {
    let mut memory = touched(capacity.words::<f32>());
    let (memory, mut world) = (&mut memory[..], None);
    let step = |world: &mut World<'_, f32>| {
        assert_eq!(world.step(STEP).expect("no fault").dropped_contacts, 0);
    };
    // With the first step, so that no work can be put off until then.
    let set_up = timed(|| {
        let world = world.insert(World::new(memory, capacity).expect("enough memory"));
        fill(world).expect("enough capacity");
        step(world);
    });
    let mut world = world.expect("just made");
    [set_up, warm_time(steps, || step(&mut world))]
}

/// Forward dynamics of a chain of hinges about y and z in turn.
fn robot(links: usize, steps: bool) -> [Duration; 2] {
    let names = Vec::from_iter((0..links).map(|link| format!("link {link}")));
    let definitions = Vec::from_iter(names.iter().enumerate().map(|(index, name)| {
        let axis = if index % 2 == 0 { [0.0, 1.0, 0.0] } else { [0.0, 0.0, 1.0] };
        let joint = LinkJointDef::continuous(name, axis).at([0.1, 0.0, 0.0]);
        let inertia = Inertia::new(0.1, [0.05, 0.0, 0.0], [1e-5, 1e-4, 1e-4, 0.0, 0.0, 0.0]);
        let link = LinkDef::new(name, joint).inertia(inertia);
        index.checked_sub(1).map_or(link, |parent| link.parent(&names[parent]))
    }));
    let mut memory = touched(Model::<f32>::words(links, links));
    let mut scratch = touched(Robot::<f32>::words(links, 0));
    let (memory, scratch, mut robot) = (&mut memory[..], &mut scratch[..], None);
    let set_up = timed(|| {
        let model = Model::<f32>::build(&definitions, memory).expect("a sound model");
        robot = Robot::new(model, scratch).ok();
    });
    let mut robot = robot.expect("enough scratch");
    let q = Vec::from_iter((0..links).map(|joint| 0.3 * (joint as f32).sin()));
    let (loads, mut accelerations) = (Loads::new(), vec![0.0; links]);
    let call = || {
        let q = black_box(&q[..]);
        robot.forward_dynamics(&loads, q, q, q, black_box(&mut accelerations)).expect("finite");
    };
    [set_up, warm_time(steps, call)]
}

fn warm_time(steps: bool, mut step: impl FnMut()) -> Duration {
    let mut run = || timed(|| (0..if steps { STEPS } else { 0 }).for_each(|_| step()));
    run();
    run()
}

/// Memory whose pages are already mapped, which is the system's work and not the library's.
fn touched(words: usize) -> Vec<Word> {
    let mut memory = vec![0x55_u64; words];
    black_box(&mut memory);
    // Collecting into items of the same layout keeps the allocation.
    memory.into_iter().map(|_| Word::UNINIT).collect()
}
