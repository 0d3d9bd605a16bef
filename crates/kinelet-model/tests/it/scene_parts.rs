//! Contact, robots, couplers and measures, judged by the motion that results.

use crate::scenes::{START, ends_with, scene_ends_with};
use kinelet_model::{Scene, Simulation, Storage};
use kinelet_world::Pool;

const G: f64 = 9.81;
/// A floor, and a 1 kg ball that rests on it.
const BALL: &str = "duration = 1\n\
    [[body]]\nname = 'floor'\nkind = 'fixed'\nshape = { kind = 'plane' }\n\
    [[body]]\nname = 'b'\nmass = 1\nposition = [0, 0, 0.1]\nshape = { kind = 'sphere', radius = 0.1 }\n";
const FINGER: &str = "duration = 2\n[[robot]]\nname = 'r'\nurdf = 'finger.urdf'\n";
/// Its weight's moment about the knuckle when it is level.
const MOMENT: f64 = (2.0 * 0.25 + 0.5 * 0.5) * G;

#[test]
fn a_ball_on_a_floor_obeys_each_key_of_its_surface() {
    let pair = "[[pair]]\na = 'floor'\nb = 'b'\n";
    for (keys, column, value) in [
        (String::new(), "b.contact_fz", G),
        ("velocity = [1, 0, 0]".into(), "b.vx", 5.0 / 7.0),
        ("velocity = [1, 0, 0]\nfriction = 0.0002".into(), "b.vx", 1.0 - 0.01 * G),
        (format!("velocity = [1, 0, 0]\n{pair}friction = 0.01"), "b.vx", 1.0 - 0.01 * G),
        (format!("velocity = [1, 0, 0]\nfriction = 0.0002\n{pair}"), "b.vx", 1.0 - 0.01 * G),
        ("velocity = [0, 0, -10]\nrestitution = 1".into(), "b.vz", 10.0 - G),
        ("contact_stiffness = 200\ncontact_damping = 28".into(), "b.depth", G / 200.0),
        ("angular_velocity = [0, 0, 5]\nspinning_friction = 0.001".into(), "b.wz", 5.0 - G / 4.0),
        (
            "velocity = [1, 0, 0]\nangular_velocity = [0, 10, 0]\nrolling_friction = 0.001".into(),
            "b.vx",
            1.0 - 0.01 * G / 1.4,
        ),
        ("collides_with = [2]".into(), "b.vz", -G),
        ("groups = []".into(), "b.vz", -G),
    ] {
        scene_ends_with(&format!("{BALL}{keys}"), &[(column, value)]);
    }
}

#[test]
fn only_shapes_that_can_touch_take_memory() {
    let joint = "[[joint]]\nkind = 'slider'\na = 'floor'\nb = 'b'\naxis = [0, 0, 1]\n";
    for (keys, sizes) in [
        (String::new(), [2, 1]),
        (joint.into(), [0, 0]),
        (format!("{joint}collide = true"), [2, 1]),
        (format!("{joint}break_force = 1"), [2, 1]),
    ] {
        let (scene, storage) =
            (Scene::parse(&format!("{BALL}{keys}"), "a").unwrap(), Storage::new());
        let capacity = Simulation::<f32>::new(&scene, &storage).unwrap().world().capacity();
        assert_eq!([Pool::Colliders, Pool::Contacts].map(|pool| capacity.size(pool)), sizes);
    }
}

#[test]
fn gravity_compensation_leaves_a_robot_where_it_is() {
    let held = format!("{FINGER}q = {{ knuckle = 0.5 }}\ncontroller = {{ kind = 'gravity' }}");
    let torque = MOMENT * 0.5f64.cos();
    scene_ends_with(&held, &[("r/knuckle.q", 0.5), ("r/wrist.q", -0.5), ("r/knuckle.tau", torque)]);
}

#[test]
fn pd_sags_by_the_weight_over_the_stiffness_unless_gravity_is_compensated() {
    let pd = format!("{FINGER}[robot.controller]\nkind = 'pd'\nstiffness = 200\ndamping = 20\n");
    scene_ends_with(&pd, &[("r/knuckle.q", -MOMENT / 200.0)]);
    let compensated = format!("{pd}gravity_compensation = true\ntarget = {{ knuckle = 0.3 }}");
    scene_ends_with(&compensated, &[("r/knuckle.q", 0.3)]);
}

#[test]
fn a_controller_keeps_to_the_effort_limit_against_a_joint_on_a_link() {
    for compensated in [false, true] {
        let text = format!(
            "{FINGER}controller = {{ kind = 'pd', stiffness = 200, target = 1, \
             gravity_compensation = {compensated} }}\n\
             [[joint]]\nname = 'j'\nkind = 'distance'\nb = 'r/bone'\n\
             anchor = [1, 0, -1]\nanchor_b = [1, 0, 0]"
        );
        scene_ends_with(&text, &[("r/knuckle.tau", 10.0), ("r/knuckle.q", 0.0)]);
    }
}

/// A `[[robot]]` from the examples, with its drives.
fn example(name: &str) -> String {
    let stem = format!("../../../../examples/robots/{name}");
    format!("[[robot]]\nname = 'r'\nurdf = '{stem}.urdf'\ndrives = '{stem}.drives.toml'\n")
}

#[test]
fn a_drives_current_limit_caps_a_controller() {
    let pd = "lock = { waist = 0, shoulder = 0 }\n\
              controller = { kind = 'pd', stiffness = 100, target = 2 }";
    let text = format!("duration = 0.01\ngravity = [0, 0, 0]\n{}{pd}", example("arm"));
    scene_ends_with(&text, &[("r/elbow.tau", 4.0 * 0.03 * 50.0)]);
}

#[test]
fn the_loop_of_a_drives_file_starts_closed_and_carries_its_load() {
    let upright = format!("{}q = {}\n", example("five-bar"), std::f64::consts::FRAC_PI_2);
    // Each rod leans in by this angle, which the cranks widen as they part.
    let lean = (0.04f64 / 0.16).asin();
    let parting = format!("duration = 0\n{upright}v = {{ left_motor = 1, right_motor = -1 }}");
    let rate = 1.0 + 0.1 / (0.16 * lean.cos());
    scene_ends_with(&parting, &[("r/left_knee.q", -lean), ("r/left_knee.v", -rate)]);

    // The pin holds one rod's weight between two struts.
    let pd = "controller = { kind = 'pd', stiffness = 500, damping = 5 }";
    let held = format!("duration = 0.2\ngravity = [0, 0, -500]\n{upright}{pd}");
    let torque = 0.5 * 0.04 * 500.0 * lean.tan() * 0.1;
    let expected = [("r/right_motor.tau", torque), ("r/left_knee.tau", 0.0), ("r/loop1.gap", 0.0)];
    scene_ends_with(&held, &expected);

    for (keys, why) in [
        ("v = { left_knee = 1 }", "is passive"),
        ("controller = { kind = 'gravity' }", "a robot with loops"),
    ] {
        let error = Scene::parse(&format!("duration = 1\n{upright}{keys}"), "tests/scenes/a.toml");
        assert!(error.unwrap_err().message().contains(why), "{why}");
    }
}

#[test]
fn a_floating_robot_rests_on_the_shapes_of_its_urdf() {
    let text = format!(
        "{FINGER}base = 'floating'\nposition = [0, 0, 0.05]\nurdf_shapes = true\n\
         lock = {{ knuckle = 0 }}\n[[body]]\nkind = 'fixed'\nshape = {{ kind = 'plane' }}"
    );
    scene_ends_with(&text, &[("r/palm.z", 0.05), ("r/tip.z", 0.05), ("r/tip.x", 0.5)]);
}

#[test]
fn a_coupler_gives_the_hand_the_load_on_its_body() {
    let text = "[[force]]\nbody = 'b'\nforce = [0, 3, 0]\n\
                [[coupler]]\nname = 'c'\nbody = 'b'\nvelocity = [0.5, 0, 0]\n\
                stiffness = 300\ndamping = 50";
    ends_with(text, &[("b.x", 0.5), ("c.hand_x", 0.5), ("b.y", 0.01), ("c.fy", 3.0)]);
}

#[test]
fn a_hand_follows_its_path_and_stays_at_the_end() {
    let coupler = "[[coupler]]\nname = 'c'\nbody = 'b'\npath = 'stroke.csv'\nscale = 2\n";
    ends_with(coupler, &[("b.x", 0.2), ("b.y", 0.1), ("b.qz", 0.25f64.sin())]);
    let early = format!("{}{coupler}", START.replace("duration = 1", "duration = 0.25"));
    scene_ends_with(&early, &[("c.hand_x", 0.2), ("c.hand_y", 0.05)]);
}

#[test]
fn each_measure_of_a_steady_motion_gives_its_closed_form() {
    let start = "position = [-1, 0, 0]\nvelocity = [3, 0, 0]\n\
                 [[measure]]\nname = 'sine'\nkind = 'sinusoid'\namplitude = 2\nfrequency = 1\n\
                 [[measure]]\nname = 'counts'\nkind = 'quantize'\nof = 'b.x'\nunit = 1e-6\n\
                 [[measure]]\nname = 'm'\n";
    for (kind, keys, column, value) in [
        ("constant", "value = 4", "m", 4.0),
        ("variable", "value = 4", "m", 4.0),
        ("time", "", "m", 1.0),
        ("sinusoid", "amplitude = 2, frequency = 0.5, phase = 1", "m", -2.0 * 1f64.sin()),
        ("plus", "of = ['b.x', 't']", "m", 3.0),
        ("minus", "of = ['b.x', 'energy.kinetic']", "m", -7.0),
        ("scale", "of = 'b.x', factor = -2", "m", -4.0),
        ("quantize", "of = 'b.x', unit = 0.3", "m", 1.8),
        ("differentiate", "of = 'sine'", "m", 2.0 * std::f64::consts::TAU),
        ("integrate", "of = 'b.x', initial = 1", "m", 1.5),
        ("delay", "of = 'b.x', delay = 0.1005", "m", 2.0 - 0.3015),
        ("minimum", "of = 'sine'", "m.time", 0.75),
        ("maximum", "of = 'sine'", "m.time", 0.25),
        ("min_abs", "of = 'b.x'", "m.time", 1.0 / 3.0),
        ("max_abs", "of = 'b.x'", "m", 2.0),
        ("sample_and_hold", "of = 'b.x', period = 0.3", "m", 1.7),
        ("low_pass", "of = 'b.x', time_constant = 0.05", "m", 1.85),
        ("tracking_loop", "of = 'counts', time_constant = 0.01", "m", 3.0),
        ("filtered_difference", "of = 'counts', time_constant = 0.01", "m", 3.0),
        ("window_fit", "of = 'counts', samples = 16", "m", 3.0),
        ("edge_timing", "of = 'counts', timeout = 0.1", "m", 3.0),
    ] {
        let keys = if keys.contains('[') { keys.into() } else { keys.replace(", ", "\n") };
        ends_with(&format!("{start}kind = '{kind}'\n{keys}"), &[(column, value)]);
    }
}

/// A wheel that a motor turns at 300 rad/s.
const SHAFT: &str = "duration = 60\nstep = 0.002\n\
    [[body]]\nname = 'b'\nmass = 0.1\ninertia = [1e-5, 1e-5, 2e-5]\nangular_velocity = [0, 0, 300]\n\
    [[joint]]\nname = 'j'\nkind = 'hinge'\na = 'world'\nb = 'b'\nanchor = [0, 0, 0]\n\
    axis = [0, 0, 1]\nmotor = { velocity = 300 }\n";

#[test]
fn the_speed_of_a_turning_shaft_is_as_good_after_a_minute() {
    let mut text = format!(
        "{SHAFT}[[measure]]\nname = 'counts'\nkind = 'quantize'\nof = 'j.q'\nunit = 0.0007\n"
    );
    for of in ["counts", "j.q"] {
        text +=
            &format!("[[measure]]\nkind = 'tracking_loop'\nof = '{of}'\ntime_constant = 0.008\n");
    }
    let (scene, storage) = (Scene::parse(&text, "a").unwrap(), Storage::new());
    let mut simulation = Simulation::<f32>::new(&scene, &storage).unwrap();
    let mut spread_after = |steps| {
        (0..steps).for_each(|_| _ = simulation.step().unwrap());
        let speeds = Vec::from_iter((0..500).map(|_| {
            simulation.step().unwrap();
            *Vec::from_iter(simulation.row()).last_chunk::<2>().unwrap()
        }));
        [0, 1].map(|k| {
            let mean = speeds.iter().map(|speed| f64::from(speed[k])).sum::<f64>() / 500.0;
            let squares = speeds.iter().map(|speed| (f64::from(speed[k]) - mean).powi(2));
            (squares.sum::<f64>() / 500.0).sqrt()
        })
    };
    let ([counted, _], [counted_late, plain_late]) = (spread_after(250), spread_after(28_750));
    assert!(counted_late < 1.5 * counted, "{counted} rad/s, then {counted_late}");
    assert!(plain_late < 0.1 * counted, "{plain_late} rad/s");
}

#[test]
fn the_hash_covers_measures() {
    let [one, two] = [1, 2].map(|value| {
        let text = format!("duration = 1\n[[measure]]\nkind = 'constant'\nvalue = {value}");
        let (scene, storage) = (Scene::parse(&text, "a").unwrap(), Storage::new());
        Simulation::<f32>::new(&scene, &storage).unwrap().hash()
    });
    assert_ne!(one, two);
}

#[test]
fn a_mistake_in_any_of_them_says_what_would_do() {
    let measure = format!("{START}[[measure]]\nkind = ");
    for (text, says) in [
        (format!("{BALL}contact_damping = 1"), "`contact_stiffness` is missing"),
        (format!("{BALL}groups = [0]"), "from 1 to 32"),
        (FINGER.replace("finger", "toe"), "there is no file"),
        (format!("{FINGER}q = {{ nuckle = 1 }}"), "`knuckle`"),
        (format!("{FINGER}q = {{ wrist = 1 }}"), "mimics"),
        (format!("{FINGER}[[robot.link]]\nname = 'tpi'"), "no link called"),
        (format!("{FINGER}[[force]]\nbody = 'r/bones'"), "`r/bone`"),
        (format!("{START}[[coupler]]\nbody = 'b'\npath = 'wedge.obj'"), "a column `t`"),
        (format!("{measure}'maximum'\nof = 'b.vxx'"), "`b.vx`"),
        (format!("{measure}'maximum'\nof = 'measure1'"), "earlier measure"),
        (format!("{measure}'time'\nname = 't'"), "already"),
        (format!("{measure}'edge_timing'\nof = 'b.x'\ntimeout = 1"), "`quantize`"),
        (
            format!("{SHAFT}[[measure]]\nkind = 'edge_timing'\nof = 'j.q'\ntimeout = 1"),
            "`quantize`",
        ),
    ] {
        let built = Scene::parse(&text, "tests/scenes/a.toml").and_then(|scene| scene.generate());
        let error = built.unwrap_err();
        assert!(error.to_string().contains(says) && error.line().is_some(), "{error}");
    }
}
