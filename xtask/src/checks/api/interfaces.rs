//! What users rely on that rustdoc does not see: Cargo features, and the command's options and JSON.
//!
//! Each line of these records is a place and a name in it, such as `kinelet run: --csv`.

use crate::process::Run;
use crate::project::Project;
use crate::scene::Kinelet;
use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;

/// Each kind of JSON, by its name in the record, and a command in `tests/format-1` that fills it.
const JSON: [(&str, &str); 5] = [
    ("run", "run scene.toml --duration 0.01"),
    ("inspect SCENE", "inspect scene.toml"),
    ("inspect ROBOT", "inspect finger.urdf"),
    ("inspect SNAPSHOT", "inspect scene-at-200-ms.snapshot"),
    ("inspect RECORDING", "inspect servo.recording"),
];

/// Objects whose keys depend on the robot and its fit.
const MAPS: [&str; 2] = ["couplings", "parameters"];

/// Each published crate's features, and those of its own that each turns on.
pub fn features(project: &Project) -> String {
    let mut lines = BTreeSet::new();
    for name in project.published() {
        for (feature, implied) in project.features(name) {
            lines.insert(format!("{name}: {feature}\n"));
            let own = implied.into_iter().filter(|it| !it.contains([':', '/']));
            lines.extend(own.map(|it| format!("{name}/{feature}: {it}\n")));
        }
    }
    String::from_iter(lines)
}

/// The subcommands, their options and the values that those take, and the keys of `--json`.
pub fn command(project: &Project) -> Result<String> {
    let (kinelet, mut lines) = (Kinelet::build(project)?, BTreeSet::new());
    let help = kinelet.command().arg("-h").read()?;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for name in listed.map_while(|line| line.split_whitespace().next()).filter(|it| *it != "help") {
        lines.insert(format!("kinelet: {name}\n"));
        let help = kinelet.command().args([name, "-h"]).read()?;
        lines.extend(options(&help).iter().map(|it| format!("kinelet {name}: {it}\n")));
    }
    let mut outputs = vec![("identify", fit(project, &kinelet)?)];
    for (name, arguments) in JSON {
        let mut command = kinelet.command();
        command.current_dir(project.root.join("tests/format-1")).args(arguments.split(' '));
        outputs.push((name, command.arg("--json").read()?));
    }
    for (name, output) in outputs {
        let keys = keys(&serde_json::from_str(&output).context(name)?);
        lines.extend(keys.iter().map(|key| format!("kinelet {name} --json: {key}\n")));
    }
    Ok(String::from_iter(lines))
}

/// The JSON of `identify`, on a log of the example arm's own torques.
fn fit(project: &Project, kinelet: &Kinelet) -> Result<String> {
    let folder = project.scratch("api")?;
    fs::copy(project.root.join("examples/robots/arm.urdf"), folder.join("arm.urdf"))?;
    let run = |words: &str| kinelet.command().current_dir(&folder).args(words.split(' ')).read();
    let motion = run("excite arm.urdf --duration 10 --rate 100")?;
    fs::write(folder.join("motion.csv"), &motion)?;
    let torques = run("torques arm.urdf motion.csv")?;
    let without_time = torques.lines().filter_map(|row| Some(row.split_once(',')?.1));
    let rows = motion.lines().zip(without_time).map(|(q, tau)| format!("{q},{tau}\n"));
    fs::write(folder.join("log.csv"), String::from_iter(rows))?;
    run("identify arm.urdf log.csv --out fitted --json")
}

/// The options in a subcommand's short help, and each value that is listed after the option's name.
fn options(help: &str) -> Vec<String> {
    let (mut found, mut last) = (Vec::new(), "");
    for line in help.lines() {
        let flags = line.split([' ', ',']).filter(|word| !word.is_empty());
        for flag in flags.take_while(|word| word.starts_with('-')) {
            found.push(flag.to_owned());
            last = flag;
        }
        let values = line.split_once("[possible values: ").and_then(|it| it.1.split(']').next());
        let values = values.into_iter().flat_map(|list| list.split(", "));
        found.extend(values.map(|value| format!("{last} {value}").trim().to_owned()));
    }
    found
}

/// The path of every key, such as `joints.name`. A list's items count as the list.
fn keys(json: &Value) -> BTreeSet<String> {
    let mut paths = BTreeSet::from_iter(json.as_array().into_iter().flatten().flat_map(keys));
    for (key, value) in json.as_object().into_iter().flatten() {
        let inner = match value.as_object().filter(|_| MAPS.contains(&&**key)) {
            Some(map) => map.values().flat_map(keys).map(|it| format!("*.{it}")).collect(),
            None => keys(value),
        };
        paths.extend(inner.iter().map(|it| format!("{key}.{it}")).chain([key.clone()]));
    }
    paths
}

#[test]
fn options_are_found_with_their_values_and_not_in_their_descriptions() {
    let help = "  <SHELL>  For [possible values: zsh]\n  -o, --out <FILE>  Or `-`; see --csv\n      \
                --form <FORM>\n   What [possible values: data, all]\n  kinelet run --json";
    assert_eq!(options(help), ["zsh", "-o", "--out", "--form", "--form data", "--form all"]);
}

#[test]
fn keys_are_found_in_lists_and_under_any_name_of_a_map() {
    let json = serde_json::json!({ "a": [{ "b": 1 }, { "parameters": { "mass": { "c": 2 } } }] });
    assert_eq!(Vec::from_iter(keys(&json)), ["a", "a.b", "a.parameters", "a.parameters.*.c"]);
}
