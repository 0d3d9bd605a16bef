//! Random worlds with nothing to drive them. Few fault, and none gains energy unnoticed.

use super::random_parts::*;
use super::rig::*;

const STEPS: usize = 500;
/// The most energy that a world may gain, as a share of the energy in play.
const BOUND: T = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Trees,
    Loops,
    Springs,
    Contacts,
    Robots,
    Everything,
}

const KINDS: [Kind; 6] =
    [Kind::Trees, Kind::Loops, Kind::Springs, Kind::Contacts, Kind::Robots, Kind::Everything];

/// Fills a world from a seed, and gives its total mass.
fn build<'m>(memory: &'m mut Vec<Word>, kind: Kind, alike: bool, seed: u64) -> (World<'m, T>, T) {
    let has = |part| kind == part || kind == Kind::Everything;
    let dice = &mut Dice::new(seed);
    if alike {
        dice.narrow();
    }
    let robot = has(Kind::Robots).then(|| dice.robot());
    let capacity = Capacity::new().bodies(12).joints(10).springs(3).colliders(13);
    let capacity = robot.as_ref().map_or(capacity, |(model, _)| capacity.robot(model));
    memory.resize(capacity.words::<T>(), Word::UNINIT);
    let mut world = World::new(memory, capacity).unwrap();
    let center =
        |world: &World<'_, T>, piece: &Piece| world.body(piece.body).unwrap().pose().position;

    let mut pieces = Vec::new();
    if let Some((model, links)) = robot {
        let mount = Pose::new(O, dice.rotation());
        let robot = world.add_robot(&RobotDef::new(model).mount(mount)).unwrap();
        for (name, piece) in links {
            let body = world.add_link(robot, model.find_frame(name).unwrap()).unwrap();
            pieces.push(Piece { body, ..piece });
        }
    }
    for _ in 0..if kind == Kind::Robots { 0 } else { 2 + dice.below(5) } {
        let mut piece = dice.piece();
        let parent = (!pieces.is_empty()).then(|| dice.pick(&pieces));
        let away = dice.axis() * dice.between(0.5, 0.8);
        let position = parent.map_or(O, |it| center(&world, &it) + away * (it.size + piece.size));
        piece.body = world.add_body(&dice.body(&piece, position)).unwrap();
        if kind != Kind::Contacts && dice.chance(0.9) {
            let joint = dice.joint(parent.map_or(GROUND, |it| it.body), &piece, position);
            world.add_joint(&joint).unwrap();
        }
        pieces.push(piece);
    }
    let pair = |dice: &mut Dice| {
        let (a, b) = (dice.pick(&pieces), dice.pick(&pieces));
        (if a.body == b.body { Piece { body: GROUND, ..a } } else { a }, b)
    };
    for _ in 0..if has(Kind::Loops) { 1 + dice.below(2) } else { 0 } {
        let (a, b) = pair(dice);
        world.add_joint(&dice.joint(a.body, &b, center(&world, &b))).unwrap();
    }
    for _ in 0..if has(Kind::Springs) { 1 + dice.below(3) } else { 0 } {
        let (a, b) = pair(dice);
        world.add_spring(&dice.spring(&a, &b)).unwrap();
    }
    if has(Kind::Contacts) {
        add_colliders(&mut world, &pieces, dice);
    }
    (world, pieces.iter().map(|piece| piece.mass).sum())
}

/// A floor under everything, and each piece's shape unless it would start in an overlap.
fn add_colliders(world: &mut World<'_, T>, pieces: &[Piece], dice: &mut Dice) {
    let mut lowest = T::INFINITY;
    for piece in pieces {
        let (pose, radius) =
            (world.body(piece.body).unwrap().pose(), piece.shape.bounding_radius());
        let clear = world.colliders().all(|(_, other)| {
            (other.pose().position - pose.position).norm()
                > other.shape().bounding_radius() + radius
        });
        if clear {
            let collider = ColliderDef::new(piece.body, piece.shape).material(dice.material());
            world.add_collider(&collider).unwrap();
            lowest = lowest.min(pose.position.z - radius);
        }
    }
    let floor = ColliderDef::new(GROUND, Shape::plane()).pose(Pose::at([0.0, 0.0, lowest]));
    world.add_collider(&floor).unwrap();
}

/// The most energy gained before any step reports trouble, as a share of the energy in play: what the world
/// started with as motion, the most that it has drawn from gravity, and what ten steps of falling and
/// rounding can make.
fn run(world: &mut World<'_, T>, mass: T) -> Result<T, Fault> {
    let (kinetic, potential) = (world.kinetic_energy(), world.potential_energy());
    let reach = world.bodies().map(|(_, body)| body.center_of_mass().norm()).fold(0.0, T::max);
    let noise = mass * G * (100.0 * G * H * H + 1000.0 * T::EPSILON * reach);
    let (mut drawn, mut worst): (T, T) = (0.0, 0.0);
    let mut is_noticed = false;
    for _ in 0..STEPS {
        is_noticed |= world.step(STEP)?.unconverged > 0;
        if is_noticed {
            continue;
        }
        let fall = potential - world.potential_energy();
        drawn = drawn.max(fall);
        let gain = world.kinetic_energy() - kinetic - fall;
        let share = gain / (kinetic + drawn + noise);
        worst = if share.is_nan() { T::INFINITY } else { worst.max(share) };
    }
    Ok(worst)
}

/// Runs worlds of each kind, and prints a table of how they ended.
fn survey(alike: bool, most_faults: f64) {
    let (mut memory, seeds) = (Vec::new(), seeds(25));
    let (mut faults, mut gains) = (Vec::new(), Vec::new());
    let mut table = format!(
        "f{}, {} bodies, seeds {seeds:?}\nkind       too fast    gap  other  largest gain\n",
        <T as Real>::BITS,
        if alike { "similar" } else { "unlike" },
    );
    for kind in KINDS {
        let (mut counts, mut largest) = ([0; 3], 0.0 as T);
        for seed in seeds.clone() {
            let (mut world, mass) = build(&mut memory, kind, alike, seed);
            match run(&mut world, mass) {
                Ok(gain) => {
                    largest = largest.max(gain);
                    gains.extend((gain > BOUND).then_some((kind, seed, gain)));
                }
                Err(fault) => {
                    counts[match fault {
                        Fault::TooFast { .. } | Fault::RobotTooFast { .. } => 0,
                        Fault::Gap { .. } => 1,
                        _ => 2,
                    }] += 1;
                    faults.push((kind, seed, world.time()));
                }
            }
        }
        let (kind, [fast, gap, other]) = (format!("{kind:?}"), counts);
        table += &format!("{kind:<11}{fast:>8}{gap:>7}{other:>7}{largest:>14.4}\n");
    }
    println!("{table}");
    let worlds = KINDS.len() * seeds.count();
    let is_reliable = faults.len() as f64 <= most_faults * worlds as f64;
    assert!(
        is_reliable && gains.is_empty(),
        "of {worlds}, these fault: {faults:?}; these gain: {gains:?}"
    );
}

#[test]
fn passive_worlds_of_similar_bodies_keep_their_energy_and_seldom_fault() {
    survey(true, 0.001);
}

#[test]
fn passive_worlds_of_unlike_bodies_keep_their_energy_and_seldom_fault() {
    survey(false, 0.01);
}

#[test]
fn light_box_wedged_under_a_bouncing_cylinder_makes_no_energy() {
    let mut memory = Vec::new();
    let (mut world, _) = build(&mut memory, Kind::Contacts, false, 298);
    let energy = |world: &World<'_, T>| world.kinetic_energy() + world.potential_energy();
    let start = energy(&world);
    for _ in 0..2 * STEPS {
        world.step(STEP).unwrap();
        assert!(energy(&world) < start + 0.01, "{} J, from {start} J", energy(&world));
    }
}

#[test]
fn wedged_linkage_is_not_lifted_by_its_position_corrections() {
    for seed in [483, 916] {
        let mut memory = Vec::new();
        let (mut world, mass) = build(&mut memory, Kind::Everything, true, seed);
        assert_near(run(&mut world, mass).unwrap(), 0.0, 0.01);
    }
}

#[test]
fn jammed_loops_fault_before_they_double_their_energy() {
    for (alike, seed) in [(true, 281), (false, 121), (false, 172)] {
        let mut memory = Vec::new();
        let (mut world, _) = build(&mut memory, Kind::Loops, alike, seed);
        let (kinetic, potential) = (world.kinetic_energy(), world.potential_energy());
        for _ in 0..40 {
            if world.step(STEP).is_err() {
                break;
            }
            let in_play = kinetic + (potential - world.potential_energy()).abs();
            assert!(world.kinetic_energy() < 2.0 * in_play + 0.01, "seed {seed}");
        }
    }
}

#[test]
fn loops_that_contradict_each_other_under_load_lock_and_make_no_energy() {
    for (kind, seed) in [(Kind::Loops, 494), (Kind::Everything, 229)] {
        let mut memory = Vec::new();
        let (mut world, _) = build(&mut memory, kind, false, seed);
        let (kinetic, potential) = (world.kinetic_energy(), world.potential_energy());
        let mut drawn: T = 0.0;
        for _ in 0..STEPS {
            world.step(STEP).unwrap();
            let fall = potential - world.potential_energy();
            drawn = drawn.max(fall);
            let gain = world.kinetic_energy() - kinetic - fall;
            assert!(gain < BOUND * (kinetic + drawn), "seed {seed}");
        }
    }
}

#[test]
fn light_links_that_carry_heavy_ones_keep_their_energy() {
    for (kind, seed) in [(Kind::Trees, 186), (Kind::Robots, 189), (Kind::Everything, 790)] {
        let mut memory = Vec::new();
        let (mut world, mass) = build(&mut memory, kind, false, seed);
        assert_near(run(&mut world, mass).unwrap(), 0.0, BOUND);
    }
}
