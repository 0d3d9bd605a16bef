//! The command, run as a user would run it.

mod example;
mod generate;
mod identify;
mod inspect;
mod machines;
mod plan;
mod real_logs;
mod recordings;
mod report;
mod robots;
mod run;
mod shell;
#[cfg(unix)]
mod terminal;

use std::path::Path;
use std::process::Command;

const FOUR_BAR: &str = include_str!("../../../../benches/scenes/four-bar.toml");

/// A folder to run the command in.
struct Folder(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    /// With `text` in `scene.toml`.
    fn with_scene(text: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("scene.toml"), text).unwrap();
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kinelet"));
        command.current_dir(self.path()).args(arguments.split_whitespace());
        command
    }

    fn kinelet(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        std::fs::read_dir(self.path()).unwrap().count()
    }
}

impl Outcome {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

#[test]
fn bad_usage_exits_with_2_and_bad_input_with_1() {
    let folder = Folder::with_scene("duration = 1\ngravty = [0, 0, 0]");
    for arguments in ["", "walk", "run", "run scene.toml --every 0", "generate scene.toml"] {
        assert_eq!(folder.kinelet(arguments).status, 2, "{arguments}");
    }
    for arguments in ["run scene.toml", "inspect scene.toml", "generate scene.toml --out a.rs"] {
        let outcome = folder.kinelet(arguments);
        assert_eq!(outcome.status, 1);
        assert!(outcome.stderr.starts_with("error: scene.toml:2: gravty:"), "{outcome:?}");
    }
    assert!(folder.kinelet("run absent.toml").stderr.contains("absent.toml: cannot read"));
    assert_eq!(folder.file_count(), 1);
}

#[test]
fn every_help_page_has_examples() {
    let help = Folder::with_scene("").kinelet("--help").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = Vec::from_iter(listed.map_while(|line| line.split_whitespace().next()));
    assert!(commands.contains(&"run"), "{help}");
    for command in commands.into_iter().map(|name| if name == "help" { "" } else { name }) {
        let help = Folder::with_scene("").kinelet(&format!("{command} --help"));
        assert!(help.status == 0 && help.stdout.contains("Examples:\n  kinelet"), "{help:?}");
    }
}
