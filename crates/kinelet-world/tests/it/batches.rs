//! Joints added many at a time, against the same joints added one by one.

use fastrand::Rng;

use super::rig::*;

/// Beads 5 cm apart, from the origin along `way`, and hinges that would make a chain of them.
fn beads(rig: &mut Rig, count: usize, way: V) -> (Vec<BodyHandle>, Vec<JointDef<T>>) {
    let (mut parent, axis) = (GROUND, way.cross(&V::z()).normalize());
    let links = (0..count).map(|k| {
        let body = rig.add(lump(0.1, 2e-5).position(way * 0.05 * (k as T + 0.5)));
        let joint = JointDef::hinge(parent, body, way * 0.05 * k as T, axis);
        parent = body;
        (body, joint)
    });
    links.unzip()
}

fn join_all(rig: &mut Rig, joints: &[JointDef<T>]) -> Result<Vec<JointHandle>, Error> {
    let mut batch = rig.add_joints();
    let handles = joints.iter().map(|joint| batch.add_joint(joint)).collect::<Result<_, _>>()?;
    batch.finish().map(|()| handles)
}

fn room(count: usize) -> Capacity {
    Capacity::new().bodies(count).joints(2 * count)
}

#[test]
fn batch_moves_as_its_joints_added_singly() {
    // Short and long; trees, and with struts that close loops.
    for (seed, (count, struts)) in [(8, 0), (8, 3), (150, 0), (150, 20)].into_iter().enumerate() {
        let places = [false, true].map(|batched| {
            let (mut rng, mut rig) = (Rng::with_seed(seed as u64), Rig::with(room(count)));
            let (mut bodies, mut joints) = (vec![(GROUND, O)], Vec::new());
            for k in 1..=count {
                let (parent, from) = bodies[rng.usize(k / 2..k)];
                let to = from + V::from_fn(|_, _| rng.f32() as T * 0.2 + 0.05);
                bodies.push((rig.add(rod(from, to, 1.0)), to));
                let hinge = JointDef::hinge(parent, bodies[k].0, from, V::y()).damping(0.01);
                joints.push(if rng.bool() {
                    hinge
                } else {
                    JointDef::ball(parent, bodies[k].0, from)
                });
            }
            for _ in 0..struts {
                let [a, b] = [1..count / 2, count / 2..count].map(|range| bodies[rng.usize(range)]);
                joints.push(JointDef::distance(a.0, b.0, a.1, b.1));
            }
            rng.shuffle(&mut joints);
            if batched {
                join_all(&mut rig, &joints).unwrap();
            } else {
                joints.iter().for_each(|joint| _ = rig.join(*joint));
            }
            assert_eq!(rig.mobility_scratch_len() > 0, struts > 0);
            rig.run(50);
            Vec::from_iter(bodies.iter().map(|body| rig.b(body.0).center_of_mass()))
        });
        for (singly, batched) in places[0].iter().zip(&places[1]) {
            assert_at(*batched, *singly, tolerance(1e-4, 1e-6));
        }
    }
}

#[test]
fn long_chain_hangs_by_its_weight_also_after_a_removal() {
    let mut sizing = Rig::with(room(200));
    let build = |rig: &mut Rig| {
        // Hinges make it a stiff beam across its plane, which is the hardest case for `f32`.
        let mut joints = beads(rig, 200, v(3e-4, 4e-4, -1.0)).1;
        joints[100] = joints[100].friction(0.01);
        join_all(rig, &joints).unwrap()
    };
    build(&mut sizing);
    let mut rig = Rig::with(sizing.capacity_needed());
    let joints = build(&mut rig);
    for hanging in [200.0, 199.0] {
        let load = rig.mean(50, |rig| rig.j(joints[0]).reaction().force.z);
        assert_near(load, hanging * 0.1 * G, 0.02 * hanging);
        assert!(rig.widest_gap() < 1e-5);
        _ = rig.remove_joint(joints[199]);
    }
}

#[test]
fn memory_for_a_chain_with_friction_grows_about_as_its_length() {
    let [short, long] = [100, 1000].map(|count| {
        let mut rig = Rig::with(room(count));
        let joints = beads(&mut rig, count, V::x()).1;
        let mut joints = Vec::from_iter(joints.into_iter().map(|joint| joint.friction(0.1)));
        Rng::with_seed(1).shuffle(&mut joints);
        join_all(&mut rig, &joints).unwrap();
        rig.capacity_needed().words::<T>()
    });
    assert!(long <= 11 * short, "{short}, {long}");
}

#[test]
fn memory_for_a_ladder_grow_as_its_length_though_its_rungs_come_last() {
    let [short, long] = [100, 1000].map(|count| {
        let mut rig = Rig::with(room(2 * count));
        let [left, right] = [V::x(), V::y()].map(|way| beads(&mut rig, count, way));
        let rungs = left.0.iter().zip(&right.0).map(|(&a, &b)| JointDef::ball(a, b, O));
        join_all(&mut rig, &[left.1, right.1, rungs.collect()].concat()).unwrap();
        rig.capacity_needed().words::<T>()
    });
    assert!(long <= 11 * short, "{short}, {long}");
}

#[test]
fn refused_or_dropped_batch_leaves_the_motion_as_it_was() {
    let start = |capacity| {
        let mut rig = Rig::with(capacity);
        let joints = beads(&mut rig, 80, V::x()).1;
        joints[..3].iter().for_each(|joint| _ = rig.join(joint.friction(1e-3)));
        rig.run(10);
        (rig, Vec::from_iter(joints[3..].iter().map(|joint| joint.friction(1e-3))))
    };
    let mut untouched = start(room(80)).0;
    untouched.run(20);
    for pool in [Pool::Joints, Pool::Drives] {
        let size = untouched.capacity_needed().size(pool) + 2;
        let (mut rig, rest) = start(room(80).with(pool, size));
        let refusal = join_all(&mut rig, &rest);
        assert!(matches!(refusal, Err(Error::Full { .. })), "{pool}");
        let dropped = rig.add_joints().add_joint(&rest[0]).unwrap();
        assert_eq!(rig.joint(dropped).err(), Some(Error::NoJoint(dropped)));
        rig.run(20);
        assert_eq!(rig.joints().count(), 3);
        for (handle, body) in untouched.bodies() {
            assert_at(rig.b(handle).center_of_mass(), body.center_of_mass(), tolerance(1e-6, 1e-9));
        }
    }
}

#[test]
fn batch_goes_on_after_a_refusal_and_may_gear_its_own_joints() {
    let mut rig = Rig::weightless();
    let wheels = [(); 2].map(|()| rig.add(lump(1.0, 0.1)));
    let mut batch = rig.add_joints();
    let [a, b] = wheels.map(|it| batch.add_joint(&JointDef::hinge(GROUND, it, O, V::z())).unwrap());
    assert_eq!(refused(batch.add_joint(&JointDef::ball(wheels[0], wheels[0], O))), "b");
    batch.add_joint(&JointDef::gear(a, b, 1.0)).unwrap();
    batch.finish().unwrap();
    rig.j_mut(a).set_force(0.2).unwrap();
    rig.run(100);
    assert_near(rig.j(b).velocity().abs(), 0.1, 1e-4);
}
