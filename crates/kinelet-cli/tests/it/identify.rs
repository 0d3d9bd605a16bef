//! `excite` and `identify`, on logs that `torques` makes from a robot whose values are known.

#[path = "../../examples/machine.rs"]
#[expect(dead_code, reason = "it is a program too")]
mod sticky;

use crate::Folder;
use crate::report::data;
use kinelet_model::{Urdf, UrdfOptions};
use serde_json::Value;
use std::fs;

const ARM: &str = include_str!("../../../../examples/robots/arm.urdf");
const DRIVES: &str = include_str!("../../../../examples/robots/arm.drives.toml");

/// Columns of numbers, by name.
#[derive(Clone)]
pub(crate) struct Table(pub(crate) Vec<(String, Vec<f64>)>);

impl Table {
    pub(crate) fn parse(text: &str) -> Self {
        let mut rows = text.lines().map(|line| line.split(','));
        let mut table = Self(rows.next().unwrap().map(|name| (name.into(), vec![])).collect());
        for row in rows {
            table.0.iter_mut().zip(row).for_each(|(it, cell)| it.1.push(cell.parse().unwrap()));
        }
        table
    }

    pub(crate) fn get(&self, name: &str) -> &[f64] {
        &self.0.iter().find(|it| it.0 == name).unwrap().1
    }

    fn each(&mut self, ending: &str, change: impl FnMut(&mut Vec<f64>)) {
        self.0.iter_mut().filter(|it| it.0.ends_with(ending)).map(|it| &mut it.1).for_each(change);
    }

    pub(crate) fn text(&self) -> String {
        let row = |k: usize| Vec::from_iter(self.0.iter().map(|it| it.1[k].to_string())).join(",");
        let header = Vec::from_iter(self.0.iter().map(|it| &*it.0)).join(",");
        Vec::from_iter([header].into_iter().chain((0..self.0[0].1.len()).map(row))).join("\n")
    }
}

impl Folder {
    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path().join(name), bytes).unwrap();
    }

    #[track_caller]
    pub(crate) fn table(&self, arguments: &str) -> Table {
        let outcome = self.kinelet(arguments);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        Table::parse(&outcome.stdout)
    }
}

/// `file` is `robot.urdf`, and the machine is `real.urdf` with `real.toml`. `motion.csv` excites it.
fn machine(file: &str, real: &str, drives: &str, limits: &str) -> Folder {
    let folder = Folder::with_scene("");
    for (name, text) in [("robot.urdf", file), ("real.urdf", real), ("real.toml", drives)] {
        folder.write(name, text);
    }
    let excite = "excite robot.urdf --duration 20 --rate 250";
    folder.write("motion.csv", folder.table(&format!("{excite} {limits}")).text());
    folder.write("other.csv", folder.table(&format!("{excite} {limits} --seed 1")).text());
    folder
}

/// The machine's positions, and the columns of `torques` with this ending, with 1% of noise.
fn log(folder: &Folder, ending: &str) -> Table {
    let mut log = Table::parse(&folder.read("motion.csv"));
    log.0.retain(|it| it.0 == "t" || it.0.ends_with(".q"));
    let torques = folder.table("torques real.urdf motion.csv --drives real.toml").0;
    log.0.extend(torques.into_iter().filter(|it| it.0.ends_with(ending)));
    let mut random = fastrand::Rng::with_seed(1);
    log.each(ending, |values| {
        let size = rms(values.iter().copied());
        values.iter_mut().for_each(|it| *it += 0.035 * size * (random.f64() - 0.5));
    });
    log
}

pub(crate) fn rms(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    kinelet_math::sqrt(values.map(|it| it * it).sum::<f64>() / count)
}

#[track_caller]
fn fit(folder: &Folder, log: &Table, more: &str) -> Value {
    folder.write("log.csv", log.text());
    folder.kinelet(&format!("identify robot.urdf log.csv --out fit --json {more}")).json()
}

/// The files that were written give the machine's torques, within 1%, on a motion they were not fitted to.
#[track_caller]
fn assert_predicts(folder: &Folder, robot: &str) {
    let real = folder.table("torques real.urdf other.csv --drives real.toml");
    let fitted = folder.table(&format!("torques {robot} other.csv --drives fit/robot.drives.toml"));
    for (name, real) in real.0.iter().filter(|it| it.0.ends_with(".tau")) {
        let error = rms(real.iter().zip(fitted.get(name)).map(|(a, b)| a - b));
        let share = error / rms(real.iter().copied());
        assert!(share < 0.01, "{name}: {share}\n{}", folder.read("fit/robot.drives.toml"));
    }
}

#[track_caller]
fn assert_found(estimate: &Value, real: f64, within: f64) {
    let [value, deviation] = ["value", "deviation"].map(|key| estimate[key].as_f64().unwrap());
    assert!((value - real).abs() < within.min(5.0 * deviation), "{estimate} is not {real}");
}

fn heavier() -> String {
    ARM.replace("<mass value=\"1.0\"", "<mass value=\"1.3\"").replace("0.11 0 0", "0.13 0 0.01")
}

#[test]
fn inertias_friction_and_a_delay_are_found_from_currents() {
    let real = DRIVES.replace("stribeck = 0.05, stribeck_speed = 0.1,", "").replace("3e-6", "5e-6");
    let folder = machine(ARM, &heavier(), &real.replace("0.06", "0.2"), "");
    let known =
        real.lines().filter(|line| !line.starts_with("friction") && !line.starts_with("rotor"));
    folder.write("known.toml", Vec::from_iter(known).join("\n"));
    let mut log = log(&folder, ".current");
    log.each(".current", |values| values.rotate_right(2));
    // Rows go missing, and an encoder glitches.
    log.each("elbow.q", |q| q[2000] += 0.5);
    log.each("", |all| *all = (0..all.len()).filter(|k| k % 11 != 3).map(|k| all[k]).collect());
    let found = fit(&folder, &log, "--drives known.toml --report fit.html");

    assert_predicts(&folder, "fit/robot.urdf");
    assert_found(&found["delay"], 0.008, 0.001);
    let [_, shoulder, elbow] = [0, 1, 2].map(|joint| &found["joints"][joint]["parameters"]);
    assert_found(&shoulder["load_ratio"], 0.2, 0.01);
    assert_found(&elbow["viscous_positive"], 0.05, 0.003);
    assert_eq!(elbow["load_ratio"]["value"], 0.0);
    assert_eq!(found["warnings"], Value::Array(vec![]));
    // Only its moment about the upright axis shows in any torque.
    let turret = &found["links"][0]["parameters"]["mass"];
    assert_eq!(
        (turret["evidence"].as_str(), turret["value"].as_f64()),
        (Some("unseen"), Some(1.2))
    );

    let outside = |text: &str| -> String {
        text.split("<inertial>")
            .map(|it| it.split_once("</inertial>").map_or(it, |it| it.1))
            .collect()
    };
    assert_eq!(outside(&folder.read("fit/robot.urdf")), outside(ARM));
    assert!(folder.read("fit/robot.drives.toml").contains("# the motor is mounted facing"));
    let checked = folder.kinelet("inspect fit/robot.urdf --drives fit/robot.drives.toml --json");
    assert_eq!(checked.json()["warnings"], Value::Array(vec![]), "an inertia is impossible");
    folder.write(
        "scene.toml",
        "duration = 0.01\n[[robot]]\nurdf = 'fit/robot.urdf'\ndrives = 'fit/robot.drives.toml'",
    );
    assert_eq!(folder.kinelet("run scene.toml").status, 0);
    let plots = data(&folder.read("fit.html"))["plots"].clone();
    assert_eq!(
        (&plots[0]["series"][2]["name"], &plots[2]["against"]),
        (&"after".into(), &"rad/s".into())
    );
}

#[test]
fn gearboxes_that_stick_do_not_bias_the_delay() {
    let folder = Folder::with_scene("");
    folder.write("robot.urdf", ARM);
    folder.write("real.toml", DRIVES);
    assert_eq!(folder.kinelet("excite robot.urdf --drives real.toml --out motion.csv").status, 0);
    let (file, mut log) = (|name| folder.path().join(name), Vec::new());
    let urdf =
        Urdf::load(file("robot.urdf"), &UrdfOptions::new().drives(file("real.toml"))).unwrap();
    sticky::follow(&urdf, &file("motion.csv"), &mut log).unwrap();
    folder.write("log.csv", log);
    let found =
        folder.kinelet("identify robot.urdf log.csv --drives real.toml --out fit --json").json();
    // A current is logged 3 ms after it is set, and acts for the millisecond that follows.
    assert_found(&found["delay"], 0.0025, 0.001);
}

#[test]
fn a_coupled_transmission_is_found() {
    let drives = "[[drive]]\njoint = 'elbow'\ncoupling = { shoulder = -1 }\nrotor_inertia = 0.01\n\
                  friction = { coulomb = 0.4, viscous = 0.2, smoothing = 0.02 }\n\
                  [[drive]]\njoint = 'waist'\nfriction = { smoothing = 0.03 }";
    let folder = machine(ARM, &heavier(), drives, "");
    let found = fit(&folder, &log(&folder, ".tau"), "");
    assert_eq!(found["joints"][2]["couplings"]["shoulder"], -1.0);
    assert_predicts(&folder, "fit/robot.urdf");
}

#[test]
fn a_mimic_joint_and_a_slider_are_fitted() {
    let changed = |urdf: &str| {
        let mimic = "<mimic joint=\"shoulder\" multiplier=\"-0.5\"/><dynamics damping=\"0.04\"";
        let slider = urdf.replace("\"waist\" type=\"revolute", "\"waist\" type=\"prismatic");
        slider
            .replace("<dynamics damping=\"0.04\"", mimic)
            .replace("effort=\"12\"", "effort=\"120\"")
    };
    let folder = machine(&changed(ARM), &changed(&heavier()), "", "--range waist=0:0.5");
    fit(&folder, &log(&folder, ".tau"), "");
    assert_predicts(&folder, "fit/robot.urdf");
}

#[test]
fn mjcf_is_fitted_under_its_own_gravity_and_springs() {
    let model = |density| {
        format!(
            "<mujoco><option gravity='0 -3 -9'/><worldbody><body name='rod'>\
             <joint name='pan' axis='1 0 0' damping='0.1' armature='0.02' range='-80 80'/>\
             <joint name='tilt' axis='0 1 0' stiffness='2' range='-80 80'/>\
             <geom type='capsule' size='0.03' fromto='0 0 0 0.3 0.1 0' density='{density}'/>\
             </body></worldbody></mujoco>"
        )
    };
    let folder = machine(&model(1000), &model(1400), "", "");
    fit(&folder, &log(&folder, ".tau"), "");
    assert_predicts(&folder, "fit/robot.xml");
}

#[test]
fn a_poor_log_is_called_so_and_no_input_is_overwritten() {
    let folder = machine(ARM, ARM, "", "--range elbow=0:0");
    let whole = log(&folder, ".tau");
    let warnings = fit(&folder, &whole, "")["warnings"].to_string();
    assert!(warnings.contains("drive of \\\"elbow\\\", which does not move"), "{warnings}");
    assert!(warnings.contains("no better than the file"), "{warnings}");

    let refusal = |change: &dyn Fn(&mut Table), out: &str| {
        let mut log = whole.clone();
        change(&mut log);
        folder.write("log.csv", log.text());
        let outcome = folder.kinelet(&format!("identify robot.urdf log.csv --out {out}"));
        assert_eq!(outcome.status, 1);
        outcome.stderr
    };
    assert!(refusal(&|_| (), ".").contains("robot.urdf is an input"));
    assert!(refusal(&|log| log.each("", |all| all.truncate(20)), "x").contains("too short"));
    assert!(refusal(&|log| log.each(".q", |q| q.fill(0.1)), "x").contains("no joint moves"));
    assert!(refusal(&|log| log.each(".tau", |it| it.fill(0.0)), "x").contains("every torque is 0"));
    assert!(
        refusal(&|log| _ = log.0.pop(), "x").contains("no torque or current for joint \"elbow\"")
    );
    assert_eq!(folder.read("robot.urdf"), ARM);
}

#[test]
fn a_log_with_a_wrong_sign_or_unit_is_refused_and_nothing_is_written() {
    let folder = machine(ARM, &heavier(), DRIVES, "");
    let (currents, torques) = (log(&folder, ".current"), log(&folder, ".tau"));
    for (log, column, factor, expected) in [
        (&currents, "waist.current", -1.0, "of \"waist\" has the wrong sign"),
        (&currents, "shoulder.current", -1.0, "of \"shoulder\" has the wrong sign"),
        (&currents, "elbow.current", -1.0, "of \"elbow\" has the wrong sign"),
        (&torques, ".tau", -1.0, "\"waist\", \"shoulder\", \"elbow\" has the wrong sign"),
        (&currents, ".current", 1e3, "times its `max_current`"),
        (&currents, "waist.current", 1e3, "times its `max_current`"),
        (&torques, "elbow.tau", 1e3, "times its effort limit"),
    ] {
        let mut log = log.clone();
        log.each(column, |all| all.iter_mut().for_each(|it| *it *= factor));
        folder.write("log.csv", log.text());
        let outcome = folder.kinelet("identify robot.urdf log.csv --drives real.toml --out fit");
        assert!(outcome.status == 1 && outcome.stderr.contains(expected), "{column}: {outcome:?}");
        assert!(!folder.path().join("fit/robot.urdf").exists());
    }
    // Torques at the motors' shafts are within every limit.
    let mut small = torques;
    small.each(".tau", |all| all.iter_mut().for_each(|it| *it /= 50.0));
    assert!(fit(&folder, &small, "")["warnings"].to_string().contains("over fourfold"));
}

#[test]
fn clipped_samples_are_named_and_discounted() {
    let folder = machine(ARM, &heavier(), DRIVES, "");
    let clipped = |share: f64| {
        let mut log = log(&folder, ".current");
        log.each("shoulder.current", |all| {
            let mut sizes = Vec::from_iter(all.iter().map(|it| it.abs()));
            sizes.sort_by(f64::total_cmp);
            let rail = sizes[((1.0 - share) * sizes.len() as f64) as usize];
            all.iter_mut().for_each(|it| *it = it.clamp(-rail, rail));
        });
        log
    };
    let found = fit(&folder, &clipped(0.3), "--drives real.toml");
    assert!(found["warnings"].to_string().contains("of \\\"shoulder\\\" is clipped"), "{found}");
    assert!((found["joints"][1]["clipped"].as_f64().unwrap() - 0.3).abs() < 0.05);
    assert_predicts(&folder, "fit/robot.urdf");

    folder.write("log.csv", clipped(0.7).text());
    let outcome = folder.kinelet("identify robot.urdf log.csv --drives real.toml --out fit");
    assert!(outcome.status == 1 && outcome.stderr.contains("is clipped in 70%"), "{outcome:?}");
}

#[test]
fn an_excitation_is_refused_a_limit_that_is_wider_than_the_robots() {
    let folder = Folder::with_scene("");
    folder.write("robot.urdf", ARM);
    for wider in
        ["--range elbow=-30:30", "--range elbow=0:3", "--speed elbow=20", "--effort elbow=11"]
    {
        let outcome = folder.kinelet(&format!("excite robot.urdf --duration 1 {wider}"));
        assert!(outcome.status == 1 && outcome.stderr.contains("beyond its limit"), "{outcome:?}");
    }
    folder.table("excite robot.urdf --duration 1 --range elbow=-2.601:inf");
}

#[test]
fn an_excitation_keeps_within_the_limits_and_starts_and_ends_at_rest() {
    let limits =
        "--range shoulder=0.2:1.8 --start shoulder=1.5 --speed waist=1 --effort shoulder=4";
    let folder = machine(ARM, ARM, "", limits);
    let motion = Table::parse(&folder.read("motion.csv"));
    let torques = folder.table("torques robot.urdf motion.csv");
    let within = |all: &[f64], low: f64, high: f64| all.iter().all(|it| (low..=high).contains(it));
    for (joint, start, [low, high], speed, effort) in [
        ("waist", 0.0, [-3.0, 3.0], 1.0, 12.0),
        ("shoulder", 1.5, [0.2, 1.8], 3.0, 4.0),
        ("elbow", 0.0, [-2.6, 2.6], 4.0, 10.0),
    ] {
        let [q, v, a] = ["q", "v", "a"].map(|it| motion.get(&format!("{joint}.{it}")));
        assert!(within(q, low, high) && within(v, -speed, speed), "{joint}");
        assert!(within(torques.get(&format!("{joint}.tau")), -effort, effort), "{joint}");
        assert!(!within(q, start - 0.3, start + 0.3), "{joint} hardly moves");
        for end in [0, q.len() - 1] {
            assert_eq!([q[end], v[end], a[end]], [start, 0.0, 0.0]);
        }
        for (values, rates) in [(q, v), (v, a)] {
            let misses =
                values.windows(3).zip(&rates[1..]).map(|(x, rate)| 125.0 * (x[2] - x[0]) - rate);
            assert!(rms(misses) < 1e-3 * rms(rates.iter().copied()));
        }
    }
}

#[test]
fn torques_compares_with_its_own_currents() {
    let folder = machine(ARM, ARM, DRIVES, "");
    let mut both = Table::parse(&folder.read("motion.csv"));
    let torques = folder.table("torques robot.urdf motion.csv --drives real.toml");
    both.0.extend(torques.0.into_iter().filter(|it| it.0.contains(".") && !it.0.ends_with(".tau")));
    // 50 × 0.03 N·m/A × 0.2 A.
    both.each("elbow.current", |all| all.iter_mut().for_each(|it| *it += 0.2));
    folder.write("both.csv", both.text());
    let said = folder.kinelet("torques robot.urdf both.csv --drives real.toml").stderr;
    let errors =
        said.lines().filter_map(|line| line.split_once(" error ")?.1.split_whitespace().next());
    let errors = Vec::from_iter(errors.map(|it| it.parse::<f64>().unwrap()));
    assert!(errors[0] < 1e-9 && errors[1] < 1e-9 && (errors[2] - 0.3).abs() < 1e-3, "{said}");
    assert!(!said.contains("warning"), "{said}");
}

#[test]
fn a_few_broken_rows_are_left_out_and_many_are_refused() {
    let folder = machine(ARM, &heavier(), "", "");
    let mut log = log(&folder, ".tau");
    log.each("elbow.q", |q| q.iter_mut().step_by(1000).for_each(|it| *it = f64::NAN));
    folder.write("log.csv", log.text() + "\n20.004,0.");
    let outcome = folder.kinelet("identify robot.urdf log.csv --out fit --json");
    assert_eq!(outcome.json()["rows"], 5001 - 6);
    assert!(
        outcome.stderr.contains("log.csv:2:") && outcome.stderr.contains("7 in all"),
        "{outcome:?}"
    );

    log.each("elbow.q", |q| q.iter_mut().step_by(10).for_each(|it| *it = f64::NAN));
    folder.write("log.csv", log.text());
    let outcome = folder.kinelet("identify robot.urdf log.csv --out fit");
    assert!(outcome.status == 1 && outcome.stderr.starts_with("error: log.csv:2:"), "{outcome:?}");
}
