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

/// What a compiler would take for code in generated Rust or C: all but strings and line comments.
pub(crate) fn outside_text(code: &str) -> String {
    let mut kept = String::new();
    for line in code.lines() {
        let (mut characters, mut is_quoted) = (line.chars().peekable(), false);
        while let Some(character) = characters.next() {
            match character {
                '"' => is_quoted = !is_quoted,
                '\\' if is_quoted => _ = characters.next(),
                _ if is_quoted => {}
                '/' if characters.peek() == Some(&'/') => break,
                _ => kept.push(character),
            }
        }
        kept.push('\n');
    }
    kept
}

#[test]
fn no_name_escapes_its_comment_or_its_string() {
    // As TOML writes each name, and as Rust does.
    for (name, literal) in [
        (r#""a\u202e\u2028 evil();""#, r#""a\u{202e}\u{2028} evil();""#),
        (r#"'a", evil(), "'"#, r#""a\", evil(), \"""#),
        (r#"'a\", evil(), // \'"#, r#""a\\\", evil(), // \\""#),
    ] {
        let text = format!("duration = 1\n[[body]]\nkind = 'fixed'\nname = {name}");
        let generated = Scene::parse(&text, "x\nevil();.toml").unwrap().generate().unwrap();
        let code = generated.code();
        assert!(code.is_ascii());
        assert!(code.contains(&format!("NAMES: &[&str] = &[{literal}];")), "{code}");
        let outside = outside_text(code);
        assert!(
            outside.contains("pub a_evil: BodyHandle,") && !outside.contains("evil("),
            "{code}"
        );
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
