//! Running other programs.

use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

/// Ways to run a command that turn a failure into an error showing the command line.
pub trait Run {
    /// Runs with the terminal's output.
    fn run(&mut self) -> Result<()>;
    /// Gives standard output; standard error goes to the terminal.
    fn read(&mut self) -> Result<String>;
    /// Shows each line of standard output as it comes, and hands it to `watch`.
    fn watch(&mut self, watch: impl FnMut(&str)) -> Result<()>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed", line(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        ensure!(output.status.success(), "`{}` failed", line(self));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn watch(&mut self, mut watch: impl FnMut(&str)) -> Result<()> {
        let mut child = self.stdout(Stdio::piped()).spawn().with_context(|| cannot_start(self))?;
        for bytes in BufReader::new(child.stdout.take().expect("piped")).split(b'\n') {
            let text = String::from_utf8_lossy(&bytes?).into_owned();
            println!("{text}");
            watch(&text);
        }
        ensure!(child.wait()?.success(), "`{}` failed", line(self));
        Ok(())
    }
}

/// Waits until no other process holds the lock at `path`, and holds it until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let locked = File::create(path).and_then(|file| file.lock().map(|()| file));
    locked.with_context(|| format!("cannot lock {}", path.display()))
}

/// Whether the program starts and succeeds, with its output thrown away.
pub fn works(program: &str, arguments: &[&str]) -> bool {
    Command::new(program).args(arguments).output().is_ok_and(|output| output.status.success())
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", line(command))
}

fn line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
