//! Public robots, which are not part of this repository.

use crate::project::Project;
use crate::tools::Missing;
use anyhow::{Context, Result};
use std::path::Path;
use std::{env, fs};

/// Where benchmark scenes find them. Git ignores it.
const FOLDER: &str = "benches/robots";

/// Copies the public robots that a scene names from `KINELET_REFERENCE` to where it looks for them.
pub fn provide(project: &Project, scene: &Path) -> Result<()> {
    // The command explains a scene that cannot be read.
    let text = fs::read_to_string(scene).unwrap_or_default();
    for name in text.split("\"../robots/").skip(1).filter_map(|rest| rest.split('"').next()) {
        let copy = project.root.join(FOLDER).join(name);
        if copy.is_file() || scene.with_file_name("../robots").join(name).is_file() {
            continue;
        }
        let folder = env::var_os("KINELET_REFERENCE").filter(|path| !path.is_empty());
        let folder = folder.ok_or_else(|| Missing {
            tool: format!("{FOLDER}/{name}"),
            install: "export KINELET_REFERENCE=FOLDER".into(),
        })?;
        let original = Path::new(&folder).join("robots").join(name);
        fs::create_dir_all(project.root.join(FOLDER))?;
        fs::write(copy, fs::read(&original).with_context(|| original.display().to_string())?)?;
    }
    Ok(())
}
