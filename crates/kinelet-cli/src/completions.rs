//! `kinelet completions`.

use anyhow::Result;
use clap_complete::Shell;
use std::io::{self, Write};

/// Print a script that lets a shell complete this command
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The shell to write it for
    shell: Shell,
}

const EXAMPLES: &str = "\
Examples:
  kinelet completions bash > ~/.local/share/bash-completion/completions/kinelet
  kinelet completions zsh > ~/.zfunc/_kinelet
  kinelet completions fish > ~/.config/fish/completions/kinelet.fish
  kinelet completions powershell >> $PROFILE";

pub(crate) fn execute(arguments: &Arguments, mut command: clap::Command) -> Result<()> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "kinelet", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
