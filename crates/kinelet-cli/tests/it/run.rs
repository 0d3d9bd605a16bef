use crate::Folder;
use kinelet_model::{Scene, Simulation, Storage};
use std::io::Read;
use std::process::Stdio;

const FALL: &str = "duration = 0.1\n[[body]]\nname = 'ball'\nmass = 1\n\
                    shape = { kind = 'sphere', radius = 0.1 }\n";

fn times(csv: &str) -> Vec<&str> {
    csv.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect()
}

#[test]
fn the_csv_gives_back_the_bits_of_every_step() {
    let folder = Folder::with_scene(FALL);
    let outcome = folder.kinelet("run scene.toml --csv out.csv --json");
    let (scene, storage) = (Scene::parse(FALL, "").unwrap(), Storage::new());
    let mut simulation = Simulation::<f32>::new(&scene, &storage).unwrap();
    let csv = folder.read("out.csv");
    assert!(csv.starts_with("t,ball.x,ball.y,ball.z,ball.qw,"));
    assert_eq!(csv.lines().count(), 102);
    for (step, row) in csv.lines().skip(1).enumerate() {
        if step > 0 {
            _ = simulation.step().unwrap();
        }
        let read = row.split(',').skip(1).map(|cell| cell.parse::<f32>().unwrap().to_bits());
        assert!(read.eq(simulation.row().map(f32::to_bits)), "{row}");
    }
    assert_eq!(outcome.json()["steps"], 100);
    assert_eq!(outcome.json()["hash"], format!("{:016x}", simulation.hash()));
    assert!(outcome.json()["ns_per_step"].is_number());
}

#[test]
fn every_thins_the_rows_but_not_the_summary() {
    let folder = Folder::with_scene(FALL);
    let thin = folder.kinelet("run scene.toml --csv - --every 30 --json");
    assert_eq!(times(&thin.stdout), ["0", "0.03", "0.06", "0.09", "0.1"]);
    let summary: serde_json::Value = serde_json::from_str(&thin.stderr).unwrap();
    let full = folder.kinelet("run scene.toml --json").json();
    assert_eq!(summary["max_energy_error"], full["max_energy_error"]);
    let peak = full["peak_kinetic_energy"].as_f64().unwrap();
    assert!((peak - 0.5 * 0.981 * 0.981).abs() < 1e-5);
}

#[test]
fn precision_on_the_command_line_beats_the_file() {
    let folder = Folder::with_scene(&format!("precision = 'f64'\n{FALL}"));
    assert_eq!(folder.kinelet("run scene.toml --json").json()["precision"], "f64");
    assert_eq!(folder.kinelet("run scene.toml --json --precision f32").json()["precision"], "f32");
}

#[test]
fn a_fault_names_the_body_and_leaves_the_rows_before_it() {
    let spun_up = "[[body]]\nname = 'rotor'\nmass = 1\ninertia = [1, 2, 2.5]\n\
                   [[force]]\nbody = 'rotor'\ntorque = [1e8, 0, 0]";
    let folder = Folder::with_scene(&format!("{FALL}{spun_up}"));
    let outcome = folder.kinelet("run scene.toml --csv out.csv --json");
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.contains("scene.toml:6: body \"rotor\": fault"), "{outcome:?}");
    let steps = outcome.json()["steps"].as_u64().unwrap();
    assert!((1..100).contains(&steps));
    assert_eq!(times(&folder.read("out.csv")).len() as u64, steps + 1);
    assert_eq!(folder.file_count(), 2);
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let folder = Folder::with_scene(&FALL.replace("ball", "=A1,\"x\""));
    let csv = folder.kinelet("run scene.toml --csv -").stdout;
    assert!(csv.starts_with("t,\"'=A1,\"\"x\"\".x\","), "{csv}");
    let folder = Folder::with_scene(&FALL.replace("ball", "a;=3+3;b"));
    let csv = folder.kinelet("run scene.toml --csv -").stdout;
    assert!(csv.starts_with("t,a;'=3+3;b.x,"), "{csv}");
}

#[test]
fn a_heavy_body_rests_on_a_light_one_with_no_warning() {
    let cube = "[[body]]\nshape = { kind = 'box', size = [0.1, 0.1, 0.1] }";
    let scene = format!(
        "duration = 0.3\n[[body]]\nname = 'floor'\nkind = 'fixed'\nshape = {{ kind = 'plane' }}\n\
         {cube}\nname = 'low'\nmass = 0.1\nposition = [0, 0, 0.05]\n\
         {cube}\nname = 'high'\nmass = 100\nposition = [0, 0, 0.15]"
    );
    let outcome = Folder::with_scene(&scene).kinelet("run scene.toml");
    assert!(outcome.stderr.is_empty() && outcome.stdout.contains("0.1500)"), "{outcome:?}");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with_scene(&FALL.replace("duration = 0.1", "duration = 1000"));
    let mut command = folder.command("run scene.toml --csv -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_killed_run_leaves_the_old_file_as_it_was() {
    let folder = Folder::with_scene(&FALL.replace("duration = 0.1", "duration = 1e5"));
    std::fs::write(folder.path().join("out.csv"), "old").unwrap();
    let mut child = folder.command("run scene.toml --csv out.csv").spawn().unwrap();
    while folder.file_count() < 3 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(folder.read("out.csv"), "old");
}

#[test]
fn a_full_pool_of_contact_points_is_reported_with_the_size_needed() {
    let scene = "duration = 0.001\nmax_contacts = 3\n\
                 [[body]]\nkind = 'fixed'\nshape = { kind = 'plane' }\n\
                 [[body]]\nmass = 1\nshape = { kind = 'box', size = [1, 1, 1] }\nposition = [0, 0, 0.5]";
    let full = Folder::with_scene(scene).kinelet("run scene.toml --json");
    assert!(full.stderr.contains("`max_contacts = 4`"), "{full:?}");
    assert_eq!(full.json()["max_dropped_contacts"], 1);
    let roomy = Folder::with_scene(&scene.replace("= 3", "= 4")).kinelet("run scene.toml");
    assert_eq!(roomy.stderr, "");
}

#[test]
fn the_summary_gives_small_energies_and_a_robots_joints() {
    let slow = format!("gravity = [0, 0, 0]\n{FALL}velocity = [-1e-4, 0, 0]");
    let text = Folder::with_scene(&slow).kinelet("run scene.toml").stdout;
    assert!(
        text.contains("peaks at 5e-9 J") && text.contains("(0.0000, 0.0000, 0.0000)"),
        "{text}"
    );

    let coasting = "duration = 0.1\ngravity = [0, 0, 0]\n\
                    [[robot]]\nname = 'r'\nurdf = 'r.urdf'\nq = 1\nv = -2";
    let urdf = "<robot name='r'><link name='a'/><link name='b'><inertial><mass value='1'/>\
                <inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial></link>\
                <joint name='j' type='continuous'><parent link='a'/><child link='b'/></joint></robot>";
    let folder = Folder::with_scene(coasting);
    std::fs::write(folder.path().join("r.urdf"), urdf).unwrap();
    let outcome = folder.kinelet("run scene.toml");
    assert!(outcome.stdout.contains("r/j ranges from 0.8000 to 1.0000 rad"), "{outcome:?}");
}

#[test]
fn the_summary_counts_the_substeps_that_a_heavy_load_needs() {
    let scene = |load: f64| {
        let links = (0..10).map(|k| {
            let mass = if k == 9 { load } else { 0.1 };
            let parent = if k == 0 { "world".into() } else { format!("{}", k - 1) };
            format!(
                "[[body]]\nname = '{k}'\nmass = {mass}\ncollides_with = []\nposition = [0.{k}5, 0, 0]\n\
                 shape = {{ kind = 'box', size = [0.1, 0.02, 0.02] }}\n\
                 [[joint]]\nkind = 'ball'\na = '{parent}'\nb = '{k}'\nanchor = [0.{k}, 0, 0]\n"
            )
        });
        format!("duration = 0.7\n{}", String::from_iter(links))
    };
    let [light, heavy] = [0.1, 100.0].map(|mass| {
        let outcome = Folder::with_scene(&scene(mass)).kinelet("run scene.toml --json");
        assert_eq!(outcome.stderr, "");
        outcome.json()["max_substeps"].as_u64().unwrap()
    });
    assert!(heavy > light, "{heavy} substeps, and {light} without the load");
}

#[test]
fn solves_that_run_out_of_iterations_get_a_count_and_a_warning() {
    let cube = "[[body]]\nshape = { kind = 'box', size = [1, 1, 1] }";
    let scene = format!(
        "duration = 0.05\n[solver]\niterations = 1\n[[body]]\nkind = 'fixed'\nshape = {{ kind = 'plane' }}\n\
         {cube}\nmass = 1\nposition = [0, 0, 0.5]\n{cube}\nmass = 1e6\nposition = [0, 0, 1.5]"
    );
    let crushed = Folder::with_scene(&scene).kinelet("run scene.toml --json");
    assert!(crushed.json()["unconverged_steps"].as_u64() > Some(0), "{crushed:?}");
    assert!(crushed.stderr.contains("raise `iterations`"), "{crushed:?}");
    let free = Folder::with_scene(FALL).kinelet("run scene.toml --json").json();
    assert_eq!([&free["unconverged_steps"], &free["max_iterations"]], [0, 0]);
}
