//! Input past the limits is refused, and input at them is not.

use kinelet_model::{Error, Scene, Simulation, Storage, Urdf, UrdfOptions};
use std::fs::{self, File};
use std::path::Path;

fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn scene(folder: &Path, tables: &str) -> Result<Scene, Error> {
    Scene::parse(&format!("duration = 1\n{tables}"), folder.join("scene.toml"))
}

#[track_caller]
fn assert_refused<V>(outcome: Result<V, Error>, says: &str) {
    let error = outcome.err().expect("it was accepted").to_string();
    assert!(error.contains(says) && error.len() < 1000, "{error}");
}

fn body(i: usize) -> String {
    format!("[[body]]\nname = 'b{i}'\nmass = 1\nshape = {{ kind = 'sphere', radius = 0.1 }}\n")
}

fn ball_joint(a: usize, b: usize) -> String {
    format!("[[joint]]\nkind = 'ball'\na = 'b{a}'\nb = 'b{b}'\nanchor = [0, 0, 1]\n")
}

/// A chain of `joints` of one kind, each with what `more` gives it.
fn robot(joints: usize, kind: &str, more: impl Fn(usize) -> String) -> String {
    let link = |i| {
        let (ends, more) = (format!("<parent link='l{i}'/><child link='l{}'/>", i + 1), more(i));
        format!("<link name='l{}'/><joint name='j{i}' type='{kind}'>{ends}{more}</joint>", i + 1)
    };
    format!("<robot><link name='l0'/>{}</robot>", repeat(joints, link))
}

fn urdf(text: &str) -> Result<Urdf, Error> {
    Urdf::parse(text, "robot.urdf", &UrdfOptions::new())
}

#[test]
fn toml_that_would_fill_the_memory_is_not_parsed() {
    let keys = ".a".repeat(60);
    for (text, says) in [
        (format!("x = {}", "[".repeat(100_000)), "over 80 deep"),
        (format!("x = {}", "{a=".repeat(100_000)), "over 80 deep"),
        (format!("x{} = 0", ".a".repeat(100_000)), "scene.toml"),
        (repeat(5_001, |i| format!("k{i}{keys} = 0\n")), "over 300000 tables"),
        (repeat(5_000, |i| format!("[k{i}{keys}]\n")), "over 300000 tables"),
        (format!("x = [{}]", "{},".repeat(300_001)), "over 300000 tables"),
        ("\n".repeat(8_000_000), "over 8000000 tokens"),
    ] {
        assert_refused(scene(Path::new(""), &text), says);
    }
}

#[test]
fn decimal_points_and_lists_do_not_count_as_tables() {
    let text = format!("x = [\n{}]", "[0.5]\n,".repeat(300_001));
    assert_refused(scene(Path::new(""), &text), "unknown key");
}

#[test]
fn a_scene_has_limits_on_its_counts() {
    let filtered = |i: usize| {
        let groups = Vec::from_iter((1..=16).filter(|bit| i >> (bit - 1) & 1 == 1));
        format!("{}groups = {groups:?}\n", body(i))
    };
    let hub = |joints| body(0) + &repeat(joints, |i| body(i + 1) + &ball_joint(0, i + 1));
    assert!(scene(Path::new(""), &repeat(1_000, filtered)).is_ok());
    assert!(scene(Path::new(""), &hub(256)).is_ok());
    for (text, says) in [
        ("[[body]]\n".repeat(30_001), "the limit is 30000"),
        ("[[pair]]\n".repeat(3_001), "the limit is 3000"),
        ("[[robot]]\n".repeat(257), "the limit is 256"),
        (repeat(1_001, filtered), "over 1000 different settings of `groups`"),
        (hub(257), "body \"b0\" now has over 256 joints"),
        ("substeps = 10001".into(), "from 1 to 10000"),
    ] {
        assert_refused(scene(Path::new(""), &text), says);
    }
}

#[test]
fn a_world_too_large_for_memory_is_refused() {
    let scene = scene(Path::new(""), &format!("max_contacts = 1e7\n{}", repeat(2, body))).unwrap();
    assert_refused(Simulation::<f32>::new(&scene, &Storage::new()), "over 1 GiB");
}

#[test]
fn a_tangle_of_redundant_joints_falls_as_one_body() {
    // 2,080 joints, one for each pair of 65 bodies.
    let weld = |a, b| ball_joint(a, b).replace("ball", "fixed");
    let text = repeat(65, |a| body(a) + &repeat(a, |b| weld(a, b)));
    let scene = scene(Path::new(""), &text).unwrap();
    let storage = Storage::new();
    let mut simulation = Simulation::<f32>::new(&scene, &storage).unwrap();
    assert_eq!(simulation.step().unwrap().unconverged, 0);
    for (_, body) in simulation.world().bodies() {
        assert!((body.velocity().linear.z + 9.81e-3).abs() < 1e-6, "{body:?}");
    }
}

#[test]
fn a_large_scene_is_not_refused_for_pools_that_it_would_not_use() {
    let hinge = |i| format!("[[joint]]\nkind = 'ball'\nb = 'b{i}'\nanchor = [0, 0, 1]\n");
    let text = format!("max_contacts = 100000\n{}", repeat(100, |i| body(i) + &hinge(i)));
    let (scene, storage) = (scene(Path::new(""), &text).unwrap(), Storage::new());
    assert!(Simulation::<f64>::new(&scene, &storage).is_ok());
}

#[test]
fn memory_for_a_chain_whose_links_can_touch_grows_about_as_its_length() {
    let [short, long] = [200, 2_000].map(|links| {
        let link = |i| body(i + 1) + &ball_joint(i * 7919 % links, i * 7919 % links + 1);
        let scene = scene(Path::new(""), &(body(0) + &repeat(links, link))).unwrap();
        let storage = Storage::new();
        Simulation::<f32>::new(&scene, &storage).unwrap().world().capacity().words::<f32>()
    });
    assert!(long < 15 * short, "{short}, {long}");
}

#[test]
fn the_files_that_a_scene_names_have_limits_together() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    write("long.urdf", robot(1_001, "continuous", |_| String::new()));
    write("welded.urdf", robot(999, "fixed", |_| String::new()));
    let blades = String::from_iter((1..=20_000).map(|x| format!("v {x} 1 0\nf 1 -1 -2\n")));
    write("fan.obj", format!("v 0 0 0\nv 0 1 0\n{blades}"));
    write("wide.csv", format!("t,x,y,z\n0,0,0,0{}", ",".repeat(2 << 20)));
    File::create(folder.path().join("huge.csv")).unwrap().set_len((256 << 20) + 1).unwrap();

    let coupled = |file| format!("{}[[coupler]]\nbody = 'b0'\npath = '{file}'", body(0));
    let fan = "[[body]]\nkind = 'fixed'\nshape = { kind = 'mesh', file = 'fan.obj' }\n";
    for (text, says) in [
        ("[[robot]]\nurdf = 'long.urdf'".into(), "1001 degrees of freedom"),
        ("[[robot]]\nurdf = 'welded.urdf'\n".repeat(31), "over 30000 links"),
        (fan.repeat(5_001), "counting each use"),
        (coupled("wide.csv"), "row is over 1 MiB"),
        (coupled("huge.csv"), "over 256 MiB of paths"),
    ] {
        assert_refused(scene(folder.path(), &text), says);
    }
}

#[test]
fn couplers_share_one_copy_of_a_path() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("path.csv"), "t,x,y,z\n0,0,0,0\n1,1,0,0\n").unwrap();
    let coupler = "[[coupler]]\nbody = 'b0'\npath = 'path.csv'\nstiffness = 1\ndamping = 1\n";
    let generated = scene(folder.path(), &(body(0) + &coupler.repeat(3))).unwrap().generate();
    assert_eq!(generated.unwrap().code().matches("static PATH").count(), 1);
}

#[test]
fn a_urdf_has_limits_on_its_counts_and_nesting() {
    let mimics = |joints| {
        let mimic = |i: usize| i.checked_sub(1).map(|i| format!("<mimic joint='j{i}'/>"));
        robot(joints, "continuous", |i| mimic(i).unwrap_or_default())
    };
    assert!(urdf(&mimics(101)).is_ok());
    for (text, says) in [
        (mimics(102), "mimics through over 100 joints"),
        (robot(10_000, "fixed", |_| String::new()), "over 10000 links"),
        ("<a>".repeat(100_000), "nested 100 deep"),
        (format!("<robot>{}", "<a/>".repeat(500_000)), "500000 elements"),
        (format!("<robot {}/>", repeat(101, |i| format!("a{i}='' "))), "100 attributes"),
        (format!("<robot><link name='{}'/></robot>", "n".repeat(257)), "over 256 characters"),
        (" ".repeat((16 << 20) + 1), "over 16 MiB"),
    ] {
        assert_refused(urdf(&text), says);
    }
}
