use crate::{FOUR_BAR, Folder};

#[test]
fn the_command_writes_what_the_library_generates() {
    let folder = Folder::with_scene(FOUR_BAR);
    assert_eq!(folder.kinelet("generate scene.toml --out scene.rs").status, 0);
    let generated = kinelet_model::generate(folder.path().join("scene.toml")).unwrap();
    assert_eq!(folder.read("scene.rs"), generated.code());
    assert_eq!(folder.kinelet("generate scene.toml --out -").stdout, generated.code());
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::with_scene(FOUR_BAR);
    std::fs::write(folder.path().join("scene.rs"), FOUR_BAR).unwrap();
    assert!(folder.kinelet("generate scene.rs --out ./scene.rs").stderr.contains("is an input"));
    assert_eq!(folder.kinelet("run scene.toml --csv scene.toml").status, 1);
    assert_eq!(folder.read("scene.toml"), FOUR_BAR);
}

fn with_arm() -> Folder {
    let folder = Folder::with_scene(FOUR_BAR);
    std::fs::write(folder.path().join("arm.urdf"), include_str!("../../starters/arm.urdf"))
        .unwrap();
    folder
}

#[test]
fn c_is_a_source_and_a_header_whose_names_start_with_the_stem() {
    let folder = with_arm();
    for _again in 0..2 {
        assert_eq!(folder.kinelet("generate arm.urdf --out Left-Arm.c").status, 0);
    }
    let declared =
        "int left_arm_gravity_torques(const left_arm_loads *loads, const float *q, float *tau);";
    assert!(folder.read("Left-Arm.h").contains(declared));
    assert!(folder.read("Left-Arm.c").contains("#include \"Left-Arm.h\""));
}

#[test]
fn c_and_rust_have_the_files_gravity() {
    let folder = with_arm();
    let moon = r#"<mujoco><option gravity="0 0 -1.62"/><worldbody>
        <body><joint/><geom size="0.1"/></body></worldbody></mujoco>"#;
    std::fs::write(folder.path().join("moon.xml"), moon).unwrap();
    for (out, constant) in [("moon.c", "DEFAULTS = "), ("moon.rs", "const GRAVITY")] {
        assert_eq!(folder.kinelet(&format!("generate moon.xml --out {out}")).status, 0);
        assert!(folder.read(out).lines().any(|it| it.contains(constant) && it.contains("-1.62")));
    }
}

#[test]
fn what_cannot_be_written_is_refused_and_nothing_is_lost() {
    let folder = with_arm();
    std::fs::write(folder.path().join("mine.h"), "int mine;").unwrap();
    let five_bar = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/robots/five-bar");
    for ending in ["urdf", "drives.toml"] {
        let copy = folder.path().join(format!("five-bar.{ending}"));
        std::fs::copy(format!("{five_bar}.{ending}"), copy).unwrap();
    }
    for (arguments, cause) in [
        ("arm.urdf --out arm.cpp", "end it in .rs or .c"),
        ("arm.urdf --out arm", "end it in .rs or .c"),
        ("arm.urdf --out arm.c --precision f64", "are for Rust"),
        ("arm.urdf --out a??.c", "C cannot include"),
        ("arm.urdf --out mine.c", "mine.h is not a generated file"),
        ("five-bar.urdf --drives five-bar.drives.toml --out leg.c", "closes loops"),
        ("scene.toml --out scene.c", "kinelet-c"),
    ] {
        let outcome = folder.kinelet(&format!("generate {arguments}"));
        assert!(outcome.status == 1 && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
    assert_eq!(folder.read("mine.h"), "int mine;");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 5);
}
