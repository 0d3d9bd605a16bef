//! The hidden file that an output is until it is whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::TempPath;

/// Every draft so far. One that is finished is no longer at its path.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A new file in `folder`, removed if its path is dropped, or if the command is told to stop.
pub(crate) fn create(folder: &Path) -> io::Result<(File, TempPath)> {
    let mut drafts = DRAFTS.lock().expect("no holder panics");
    // Opened by us, since a temporary file would be readable by its owner alone.
    let draft =
        tempfile::Builder::new().prefix(".kinelet-").make_in(folder, |at| File::create_new(at))?;
    drafts.push(draft.path().to_owned());
    Ok(draft.into_parts())
}

/// Takes over the signals that stop a process, so it is for the command, not for a library's caller.
#[cfg(unix)]
pub(crate) fn remove_when_stopped() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            let drafts = DRAFTS.lock().expect("no holder panics");
            drafts.iter().for_each(|draft| _ = std::fs::remove_file(draft));
            // Ending by the signal, and not with a status, also stops a shell's loop.
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn remove_when_stopped() -> io::Result<()> {
    Ok(())
}
