//! The data in a report. The tests in `page/test` look at it in a browser.

use crate::Folder;
use base64::Engine;
use serde_json::Value;

const BOUNCE: &str = "duration = 30\n[[body]]\nkind = 'fixed'\nshape = { kind = 'plane' }\n\
                      [[body]]\nname = 'ball'\nmass = 2\nposition = [0, 0, 1]\nrestitution = 0.5\n\
                      shape = { kind = 'sphere', radius = 0.1 }\n";

pub(crate) fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

pub(crate) fn unpack(packed: &Value) -> Vec<f32> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(packed.as_str().unwrap()).unwrap();
    bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn extremes(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

#[test]
fn a_long_run_is_small_and_has_the_extremes_of_its_csv() {
    let folder = Folder::with_scene(BOUNCE);
    assert_eq!(folder.kinelet("run scene.toml --csv out.csv --report out.html").status, 0);
    let (page, csv) = (folder.read("out.html"), folder.read("out.csv"));
    assert!(page.len() < 1_000_000, "{} bytes", page.len());
    let rows = Vec::from_iter(csv.lines().map(|row| Vec::from_iter(row.split(','))));
    let (data, mut compared) = (data(&page), Vec::new());
    for series in items(&data["plots"]).flat_map(|plot| items(&plot["series"])) {
        let Some(column) = rows[0].iter().position(|name| series["name"] == *name) else {
            continue;
        };
        let plotted = unpack(&series["points"]).into_iter().skip(1).step_by(2);
        let written = rows[1..].iter().map(|row| row[column].parse().unwrap());
        assert_eq!(extremes(plotted), extremes(written), "{}", rows[0][column]);
        compared.push(rows[0][column]);
    }
    assert!(compared.contains(&"ball.contact_fz") && compared.contains(&"energy.kinetic"));
}

#[test]
fn the_last_frame_shows_a_ball_at_rest_held_up_by_its_weight() {
    let folder = Folder::with_scene(&BOUNCE.replace("30", "3.001"));
    let data = data(&folder.kinelet("run scene.toml --report -").stdout);
    let last = items(&data["playback"]["frames"]).last().unwrap();
    assert_eq!(last["time"], 3.001);
    assert!((unpack(&last["poses"])[2 * 7 + 2] - 0.1).abs() < 1e-3);
    let [_, _, height, _, _, force] = unpack(&last["contacts"])[..] else { panic!("{last}") };
    assert!(height.abs() < 1e-3 && (force - 2.0 * 9.81).abs() < 0.01);
}

#[test]
fn a_report_replaces_neither_the_scene_nor_the_csv() {
    let folder = Folder::with_scene(BOUNCE);
    for options in ["--report scene.toml", "--csv a --report ./a", "--csv - --report -"] {
        assert_eq!(folder.kinelet(&format!("run scene.toml {options}")).status, 1, "{options}");
    }
    assert_eq!((folder.read("scene.toml").as_str(), folder.file_count()), (BOUNCE, 1));
}
