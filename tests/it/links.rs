//! Every link between the repository's pages leads to a file, and to a heading in it.

use std::fs;
use std::path::{Path, PathBuf};

fn pages(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let of_entry = |path: PathBuf| match path.file_name().unwrap().to_str().unwrap_or_default() {
        // What is built, installed or downloaded.
        "target" | "node_modules" | "example-robot-data" => Vec::new(),
        name if name.starts_with('.') => Vec::new(),
        _ if path.is_dir() => pages(&path),
        name => Vec::from_iter(name.ends_with(".md").then_some(path.clone())),
    };
    entries.flat_map(of_entry).collect()
}

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchor that GitHub and rustdoc give a line, if it is a heading.
fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim().replace(' ', "-");
    Some(title.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""))
}

fn is_broken(page: &Path, link: &str) -> bool {
    let (file, heading) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.into() } else { page.parent().unwrap().join(file) };
    let has_heading = || prose(&target).lines().filter_map(anchor).any(|it| it == heading);
    !(link.contains("://") || target.exists() && (heading.is_empty() || has_heading()))
}

#[test]
fn no_link_is_broken() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let (mut count, mut broken) = (0, Vec::new());
    for page in pages(root) {
        for rest in prose(&page).split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            count += 1;
            broken.extend(is_broken(&page, link).then(|| format!("{}: {link}", page.display())));
        }
    }
    assert!(count > 0 && broken.is_empty(), "of {count} links:\n{}", broken.join("\n"));
}
