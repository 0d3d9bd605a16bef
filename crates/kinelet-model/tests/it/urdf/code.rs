//! `cargo xtask test robots` compiles generated robots, and compares them with the data.

use super::{joint, link, parse};
use crate::generated::outside_text;
use kinelet_model::{Precision, RobotForm, Urdf, UrdfOptions, generate};

#[test]
fn names_become_distinct_constants_and_stay_text() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/robots/everything.urdf");
    let generated = generate(path).unwrap();
    assert!(generated.code().is_ascii());
    for constant in ["TYPE_: usize = 0;", "N1_1: usize = 1;", "GER_T: FrameId", "GER_T_2: FrameId"]
    {
        assert!(generated.code().contains(constant), "{constant}");
    }
    assert!(generated.code().contains(r#"Joint::from_parts("a \"b\" */ {c}\nevil();","#));
    let c = Urdf::load(path, &UrdfOptions::new()).unwrap().generate_c("robot").unwrap();
    for code in [generated.code(), c.source(), c.header()] {
        assert!(code.is_ascii() && !outside_text(code).contains("evil("));
    }
}

#[test]
fn a_pendulums_equation_is_the_textbooks() {
    let pendulum = link("bob", 2.0, [0.0; 3], "xyz='0.25 0 0'")
        + &joint("continuous", "base", "bob", "<axis xyz='0 0 1'/>");
    let generated = parse(&pendulum).unwrap().generate(RobotForm::Specialized, Precision::F64);
    let code = generated.unwrap().code().split_whitespace().collect::<String>();
    // m l², and minus m l times gravity across the rod, whose direction is (-sin q, cos q).
    assert!(code.contains("[[k(0.125)],]"), "{code}");
    assert!(
        code.contains("lift0_y=sin[0]*gravity[0]-cos[0]*gravity[1];[k(0.5)*lift0_y,]"),
        "{code}"
    );
}

#[test]
fn a_robot_too_large_to_specialise_is_offered_as_data() {
    let names = Vec::from_iter((0..65).map(|i| format!("l{i}")));
    let wheel =
        |name: &String| link(name, 1.0, [1.0; 3], "") + &joint("continuous", "base", name, "");
    let urdf = parse(&String::from_iter(names.iter().map(wheel))).unwrap();
    let error = urdf.generate(RobotForm::Specialized, Precision::F32).unwrap_err();
    assert!(error.help().unwrap().contains("--form data"));
    let data = urdf.generate(RobotForm::Data, Precision::F32).unwrap();
    assert!(data.code().contains("VELOCITIES: usize = 65") && !data.code().contains("Specialized"));
}
