//! Capacities: what a full pool says, and that what it says is enough.

use fastrand::Rng;

use super::rig::*;

/// Builds a random mechanism with loops, drives, a gear and a spring, editing it on the way.
fn build(world: &mut World<'_, T>, seed: u64) -> Result<(), Error> {
    let mut rng = Rng::with_seed(seed);
    let mut places = vec![(GROUND, O)];
    let mut hinges = Vec::new();
    for k in 1..=7 {
        let (parent, from) = places[rng.usize(..k)];
        let to = from + V::from_fn(|_, _| rng.f32() as T * 0.2 + 0.05);
        let body = world.add_body(&rod(from, to, 1.0))?;
        hinges.push(world.add_joint(&JointDef::hinge(parent, body, from, V::y()).friction(0.1))?);
        places.push((body, to));
        if k % 3 == 0 {
            let (other, at) = places[rng.usize(..k)];
            let strut = world.add_joint(&JointDef::distance(other, body, at + V::z(), to))?;
            if rng.bool() {
                world.remove_joint(strut)?;
            }
        }
    }
    world.add_joint(&JointDef::gear(hinges[5], hinges[6], 2.0))?;
    world.joint_mut(hinges[0])?.set_limits(-0.01, 0.01)?;
    world.add_spring(&SpringDef::new(places[2].0, O, places[7].0, O, 1e7))?;
    Ok(())
}

fn outcome(capacity: Capacity, seed: u64) -> Result<u64, Error> {
    let mut rig = Rig::with(capacity);
    build(&mut rig, seed)?;
    rig.run(30);
    Ok(rig.hash())
}

const OWN_POOLS: [Pool; 5] = [Pool::Bodies, Pool::Joints, Pool::Springs, Pool::Loops, Pool::Drives];

#[test]
fn capacity_needed_gives_the_same_bits_and_one_less_is_refused() {
    for seed in 0..20 {
        println!("seed {seed}");
        let mut roomy = Rig::new();
        build(&mut roomy, seed).unwrap();
        let needed = roomy.capacity_needed();
        assert!(needed.words::<T>() < ROOMY.words::<T>());
        assert_eq!(outcome(needed, seed), outcome(ROOMY, seed));
        for pool in OWN_POOLS {
            let size = needed.size(pool);
            match outcome(needed.with(pool, size - 1), seed) {
                Err(Error::Full { pool: full, needed, .. }) => {
                    assert_eq!((full, needed), (pool, size))
                }
                other => panic!("{pool}: {other:?}"),
            }
        }
    }
}

#[test]
fn following_each_error_from_nothing_leads_to_a_world_that_fits() {
    for seed in 0..5 {
        let mut capacity = OWN_POOLS.into_iter().fold(Capacity::new(), |it, pool| it.with(pool, 0));
        let mut seen = Vec::new();
        while let Err(error) = outcome(capacity, seed) {
            let Error::Full { pool, needed, .. } = error else { panic!("{error}") };
            // A size that was not enough would be asked for again.
            assert!(needed > capacity.size(pool), "{error}");
            assert!(error.to_string().contains(&format!("Pool::{pool:?}, {needed}")));
            capacity = capacity.with(pool, needed);
            seen.push(pool);
        }
        assert!(OWN_POOLS.iter().all(|pool| seen.contains(pool)));
        assert_eq!(outcome(capacity, seed), outcome(ROOMY, seed));
    }
}

#[test]
fn refused_joint_leaves_the_motion_as_it_was() {
    let points = [O, v(0.1, 0.0, 0.0), v(0.3, 0.0, 0.25), v(0.4, 0.0, 0.0)];
    let start = |capacity| {
        let mut rig = Rig::with(capacity);
        let (links, joints) = rig.arm(&points, 0.25, V::y());
        rig.j_mut(joints[1]).set_friction(0.01).unwrap();
        let loose = rig.add(lump(1.0, 1.0));
        rig.run(20);
        (rig, links[2], loose)
    };
    let mut untouched = start(ROOMY).0;
    untouched.run(50);
    for &pool in OWN_POOLS.iter().filter(|pool| !matches!(pool, Pool::Bodies | Pool::Springs)) {
        for closes_loop in [false, true].into_iter().filter(|closes| *closes || pool != Pool::Loops)
        {
            let (mut rig, last, loose) =
                start(ROOMY.with(pool, untouched.capacity_needed().size(pool)));
            let other = if closes_loop { GROUND } else { loose };
            let result =
                rig.add_joint(&JointDef::hinge(last, other, points[3], V::y()).friction(1.0));
            assert!(
                matches!(result, Err(Error::Full { pool: full, .. }) if full == pool),
                "{pool}"
            );
            rig.run(50);
            assert_eq!(rig.hash(), untouched.hash(), "{pool}");
        }
    }
}

#[test]
fn default_pools_hold_twelve_fully_driven_hinges_in_a_chain_or_on_a_hub() {
    for on_hub in [false, true] {
        let mut rig = Rig::with(Capacity::new().bodies(13).joints(12));
        let mut parent = rig.add(lump(1.0, 0.01));
        for k in 1..=12 {
            let body = rig.add(lump(1.0, 0.01).position(V::x() * 0.1 * k as T));
            let hinge = JointDef::hinge(parent, body, V::x() * 0.1 * (k as T - 0.5), V::z());
            rig.join(hinge.limits(-1.0, 1.0).friction(0.1).motor(Motor::velocity(0.1, 100.0)));
            parent = if on_hub { parent } else { body };
        }
        rig.run(20);
        assert_eq!(rig.capacity_needed().size(Pool::Drives), 36);
        rig.joints().for_each(|(_, joint)| assert_near(joint.velocity(), 0.1, 1e-3));
    }
}

#[test]
fn short_memory_is_refused_with_the_size_needed() {
    let words = ROOMY.words::<T>();
    let mut memory = vec![Word::UNINIT; words - 1];
    let error = World::<T>::new(&mut memory, ROOMY).unwrap_err();
    assert!(
        matches!(error, Error::Memory { needed, given, .. } if (needed, given) == (words, words - 1))
    );
}
