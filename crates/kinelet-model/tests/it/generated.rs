//! `cargo xtask test scenes` compiles generated code, and compares its bits with the host's.

use crate::scenes::EVERYTHING;
use kinelet_model::{Scene, generate};

#[test]
fn names_become_distinct_identifiers_and_comments() {
    let generated = generate(EVERYTHING).unwrap();
    for field in [
        "pub type_: BodyHandle, // \"type\"",
        "pub n1_1: BodyHandle, // \"=1+1\"",
        "pub ger_t: BodyHandle, // \"Gerät\"",
        "pub ger_t_2: BodyHandle, // \"ger t\"",
        "pub drive: JointHandle,\n",
    ] {
        assert!(generated.code().contains(field), "{field}");
    }
    let inputs = Vec::from_iter(generated.inputs().map(|path| path.file_name().unwrap()));
    assert_eq!(inputs, ["everything.toml", "wedge.obj", "finger.urdf", "stroke.csv", "flex.csv"]);
}

#[test]
fn no_name_escapes_its_comment() {
    let text = "duration = 1\n[[body]]\nkind = 'fixed'\nname = \"a\\u202e\\u2028 evil();\"";
    let generated = Scene::parse(text, "x\nevil();.toml").unwrap().generate().unwrap();
    assert!(generated.code().is_ascii());
    for line in generated.code().lines() {
        assert!(!line.split("//").next().unwrap().contains("evil()"), "{line}");
    }
}

#[test]
fn numbers_are_written_in_the_precision_of_the_scene() {
    for (precision, digits) in [("f32", "0.12345679,"), ("f64", "0.123456789012,")] {
        let text =
            format!("duration = 1\nprecision = '{precision}'\ngravity = [0.123456789012, 0, 0]");
        let generated = Scene::parse(&text, "a.toml").unwrap().generate().unwrap();
        assert!(generated.code().contains(digits), "{}", generated.code());
    }
}

#[test]
fn a_drives_file_that_is_left_unread_is_named() {
    let named = |urdf| {
        let generated = generate(urdf).unwrap();
        generated.warnings().iter().any(|it| it.to_string().contains(".drives.toml"))
    };
    assert!(named("../../examples/robots/arm.urdf"));
    assert!(!named("../../examples/firmware/arm.urdf"));
}

#[test]
fn a_build_script_writes_to_out_dir_and_watches_every_input() {
    // A process cannot safely change its own environment, so this test runs itself as the script.
    if std::env::var_os("AS_BUILD_SCRIPT").is_some() {
        return kinelet_model::generate_in_build_script(EVERYTHING, "scene.rs").unwrap();
    }
    let out = tempfile::tempdir().unwrap();
    let mut script = std::process::Command::new(std::env::current_exe().unwrap());
    script.args(["a_build_script_writes", "--nocapture"]).env("AS_BUILD_SCRIPT", "1");
    let said =
        String::from_utf8(script.env("OUT_DIR", out.path()).output().unwrap().stdout).unwrap();

    let generated = generate(EVERYTHING).unwrap();
    assert_eq!(std::fs::read_to_string(out.path().join("scene.rs")).unwrap(), generated.code());
    for input in generated.inputs() {
        assert!(said.contains(&format!("cargo::rerun-if-changed={}\n", input.display())), "{said}");
    }
}
