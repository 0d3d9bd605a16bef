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
