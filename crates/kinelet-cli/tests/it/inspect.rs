use crate::{FOUR_BAR, Folder};

#[test]
fn a_four_bar_has_one_freedom_one_loop_and_three_redundant_rows() {
    let folder = Folder::with_scene(FOUR_BAR);
    let json = folder.kinelet("inspect scene.toml --json").json();
    assert_eq!(json["degrees_of_freedom"], 1);
    assert_eq!(json["redundant_rows"], 3);
    assert_eq!(json["loops"], 1);
    assert_eq!(json["warnings"], serde_json::json!([]));
    let crank = json["bodies"][0]["mass"].as_f64().unwrap();
    assert!((crank - 2700.0 * 0.1 * 0.02 * 0.02).abs() < 1e-6);

    let text = folder.kinelet("inspect scene.toml").stdout;
    for part in ["crank", "coupler", "rocker", "closes a loop", "3 redundant"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_robot_adds_its_mass_and_freedoms() {
    let folder = Folder::with_scene("duration = 1\n[[robot]]\nurdf = 'a.urdf'\nbase = 'floating'");
    let urdf = "<robot name='a'><link name='l'><inertial><mass value='3'/>\
                <inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial></link></robot>";
    std::fs::write(folder.path().join("a.urdf"), urdf).unwrap();
    let json = folder.kinelet("inspect scene.toml --json").json();
    assert_eq!((&json["mass"], &json["degrees_of_freedom"]), (&3.0.into(), &6.into()));
    assert!(folder.kinelet("inspect scene.toml").stdout.contains("robot robot1 (6 freedoms"));
}
