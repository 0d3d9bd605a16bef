//! Pairs of shapes that are left out of collision.

use super::*;

#[test]
fn a_pair_that_does_not_collide_passes_through_while_the_rest_meet() {
    for (collide, height) in [(true, 0.15), (false, 0.05)] {
        let run = Machine::lasting(0.5)
            .body(floor(0.5))
            .body(solid("lower", cuboid([0.1; 3]), 1.0).at(0.05 * Z))
            .body(solid("upper", sphere(0.05), 1.0).at(0.2 * Z))
            .table("pair", Table::of("a", "upper").with("b", "lower").with("collide", collide))
            .run();
        assert_near(run.last("upper.z"), height, 1e-5);
        assert_at_most(run.travel("lower"), 1e-5);
    }
}

#[test]
fn links_that_overlap_at_the_start_are_left_out_and_named() {
    // Neither ball is a neighbour of the torso. One starts half inside it, and one falls on it.
    let shape = |geometry| format!("<collision><geometry>{geometry}</geometry></collision>");
    let ball = |name| link(name, 0.1, [1e-4; 3], ORIGIN, &shape("<sphere radius='0.05'/>"));
    let travel = limit(-1.0, 1.0, 10.0);
    let file = urdf(&[
        link("torso", 5.0, [0.05; 3], ORIGIN, &shape("<box size='0.2 0.2 0.2'/>")),
        link("yoke", 0.1, [1e-4; 3], ORIGIN, ""),
        ball("sunken"),
        ball("clear"),
        link_joint("continuous", "turn", ["torso", "yoke"], [ORIGIN, Z], ""),
        link_joint("prismatic", "out", ["yoke", "sunken"], [0.1 * X, X], &travel),
        link_joint("prismatic", "up", ["yoke", "clear"], [0.2 * Z, Z], &travel),
    ]);
    let run = Machine::lasting(0.5).robot(&file, Table::of("self_collision", true)).run();
    assert_at_most(largest(&run["r/out.q"]), 1e-6);
    assert_near(run.last("r/up.q"), -0.05, 1e-5);
    let [warning] = &run.warnings[..] else { panic!("{:?}", run.warnings) };
    assert!(["overlap", "r/torso", "r/sunken"].iter().all(|it| warning.contains(it)), "{warning}");
    assert!(!warning.contains("clear"), "{warning}");
}
