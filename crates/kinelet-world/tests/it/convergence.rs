//! The order at which trajectories approach Simbody's as the step shrinks.

use serde_json::Value;

use super::rig::*;

fn number(value: &Value) -> T {
    value.as_f64().unwrap()
}

fn vector(value: &Value) -> V {
    V::from_fn(|k, _| number(&value[k]))
}

fn pose(state: &Value) -> Pose<T> {
    let [w, x, y, z] = [0, 1, 2, 3].map(|k| number(&state["quaternion_wxyz"][k]));
    Pose::new(vector(&state["position"]), kinelet_math::rotation::from_wxyz(w, x, y, z).unwrap())
}

/// The model at its first sample. Each body's parent is the one before it.
fn build(model: &Value) -> Rig {
    let mut rig = Rig::under(vector(&model["gravity"]));
    let mut parent = GROUND;
    for (k, body) in model["bodies"].as_array().unwrap().iter().enumerate() {
        let state = &model["samples"][0]["bodies"][k];
        let inertia =
            kinelet_math::Matrix3::from_fn(|r, c| number(&body["inertia_about_com"][r][c]));
        let (center, pose) = (vector(&body["com"]), pose(state));
        let mass = MassProperties::new(number(&body["mass"]), center, inertia).unwrap();
        let spin = vector(&state["angular_velocity"]);
        let velocity = vector(&state["linear_velocity"]) + spin.cross(&(pose.rotation * center));
        let child =
            rig.add(BodyDef::dynamic(mass).pose(pose).velocity(velocity).angular_velocity(spin));
        match body["joint"].as_str().unwrap() {
            "free" => {}
            "ball" => _ = rig.join(JointDef::ball(parent, child, pose.position)),
            _ => _ = rig.join(JointDef::hinge(parent, child, pose.position, vector(&body["axis"]))),
        }
        parent = child;
    }
    if let Some(closure) = model.get("loop_closure") {
        rig.join(JointDef::hinge(GROUND, parent, vector(&closure["point_in_world"]), V::z()));
    }
    rig
}

/// The largest angle, rad, between any body and its reference, over the whole trajectory.
fn error(model: &Value, nanos: u64) -> T {
    let mut rig = build(model);
    rig.set_settings(Settings::new().step_tolerance(T::INFINITY)).unwrap();
    let mut worst: T = 0.0;
    for sample in model["samples"].as_array().unwrap() {
        let time = Time::from_secs_f64(number(&sample["t"])).unwrap();
        rig.run_at(Time::from_nanos(nanos), ((time - rig.time()).as_nanos() / nanos) as usize);
        assert_eq!(rig.time(), time);
        for (k, (_, body)) in rig.bodies().enumerate() {
            let between = body.pose().rotation * pose(&sample["bodies"][k]).rotation.inverse();
            worst = worst.max(2.0 * between.imag().norm().min(1.0).asin());
        }
    }
    worst
}

/// Halves the step three times from `longest`, ns.
fn assert_order(name: &str, longest: u64, expected: T) {
    let folder = std::env::var("KINELET_REFERENCE").unwrap();
    let text = std::fs::read_to_string(format!("{folder}/simbody/{name}.json")).unwrap();
    let model: Value = serde_json::from_str(&text).unwrap();
    let errors = [1, 2, 4, 8].map(|parts| error(&model, longest / parts));
    let orders = [0, 1, 2].map(|k| (errors[k] / errors[k + 1]).log2());
    println!("{name}: errors {:?} rad, orders {orders:.2?}", errors.map(|e| format!("{e:.2e}")));
    orders.into_iter().for_each(|order| assert_near(order, expected, 0.15));
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn free_body_converges_at_second_order() {
    // Shorter steps would reach the error of the reference itself, 3e-6 rad.
    assert_order("free_body", 6_250_000, 2.0);
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn double_pendulum_converges_at_second_order() {
    // It is chaotic: with longer steps the error saturates before the end.
    assert_order("double_pendulum_3d", 250_000, 2.0);
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn four_bar_converges_at_second_order() {
    assert_order("four_bar", 6_250_000, 2.0);
}
