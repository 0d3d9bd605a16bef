//! Completions and pipes.

use crate::{FOUR_BAR, Folder};

#[test]
fn each_shell_gets_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::with_scene("").kinelet(&format!("completions {shell}")).stdout;
        assert!(["inspect", "precision", "report"].iter().all(|word| script.contains(word)));
    }
}

#[test]
fn every_command_is_quiet_when_nobody_reads_its_output() {
    let folder = Folder::with_scene(&FOUR_BAR.replace("duration = 10.0", "duration = 0.5"));
    let commands = "--help, example, completions bash, inspect scene.toml, run scene.toml, \
                    generate scene.toml --out -";
    for arguments in commands.split(',') {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

#[test]
fn a_report_is_still_written_when_the_reader_of_the_csv_goes() {
    let folder = Folder::with_scene(&FOUR_BAR.replace("duration = 10.0", "duration = 0.5"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command("run scene.toml --csv - --report out.html");
    assert!(command.stdout(writer).output().unwrap().status.success());
    assert!(folder.read("out.html").contains("0.5 s in 500 steps"));
}
