//! What the command does on a terminal, and not in a pipe.

use crate::Folder;
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use std::fs::File;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

/// A run that outlasts any test.
const ENDLESS: &str =
    "duration = 1e6\ngravity = [0, 0, 0]\n[[body]]\nmass = 1\ninertia = [1, 1, 1]";

/// What reaches a terminal that is the command's standard error, until it ends or shows `enough`.
fn shown(mut command: Command, enough: &str) -> String {
    let mut screen = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let name = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    command.env("TERM", "xterm").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
    command.stdout(Stdio::null()).stderr(File::options().write(true).open(name).unwrap());
    let mut child = command.spawn().unwrap();
    drop(command);
    let (mut text, mut bytes) = (String::new(), [0; 4096]);
    while !text.contains(enough)
        && let Ok(count @ 1..) = screen.read(&mut bytes)
    {
        text += &String::from_utf8_lossy(&bytes[..count]);
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    text
}

#[test]
fn an_error_is_coloured_on_a_terminal_unless_no_color_is_set() {
    let folder = Folder::with_scene("");
    for arguments in ["run absent.toml", "walk"] {
        let with = |no_color: &str| {
            let mut command = folder.command(arguments);
            command.env("NO_COLOR", no_color);
            shown(command, "\n")
        };
        assert!(with("").starts_with("\x1b[1m\x1b[31merror:"), "{:?}", with(""));
        assert!(with("1").starts_with("error: ") && !with("1").contains('\x1b'));
        assert!(!folder.kinelet(arguments).stderr.contains('\x1b'));
    }
}

#[test]
fn a_long_run_shows_its_progress_on_a_terminal_and_not_in_a_pipe() {
    let folder = Folder::with_scene(ENDLESS);
    let mut piped = folder.command("run scene.toml").stderr(Stdio::piped()).spawn().unwrap();
    // Twice, so that the piped run has had as long as a bar takes to appear.
    for _ in 0..2 {
        assert!(shown(folder.command("run scene.toml"), " left").contains("%  "));
    }
    piped.kill().unwrap();
    assert_eq!(piped.wait_with_output().unwrap().stderr, b"");
}

#[test]
fn an_interrupted_run_leaves_no_file_behind() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = Folder::with_scene(ENDLESS);
        let mut child =
            folder.command("run scene.toml --csv a.csv --report a.html").spawn().unwrap();
        while folder.file_count() < 3 && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(folder.file_count(), 1);
    }
}
