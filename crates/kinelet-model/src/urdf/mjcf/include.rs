//! `<include>`: the children of another file's root element take its place.

use crate::Error;
use crate::limits::{MJCF_BYTES, MJCF_FILES, URDF_BYTES, XML_DEPTH};
use crate::source::Source;
use crate::xml::{self, Element, Node};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Every file that a model includes.
#[derive(Default)]
pub(super) struct Includes {
    files: Vec<(Source, Node)>,
    /// The index of the file that each `<include>` names, by its own file and its offset there.
    by_place: HashMap<(PathBuf, usize), usize>,
}

/// An `<include>` that is yet to be read.
struct Pending {
    place: (PathBuf, usize),
    file: PathBuf,
    /// How many elements it is within, in all files.
    depth: usize,
    /// Its own line, for a message.
    at: Error,
}

impl Includes {
    pub(super) fn read(root: &Element<'_>) -> Result<Self, Error> {
        let (main, mut includes, mut pending) = (root.source(), Self::default(), Vec::new());
        let identity = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (mut seen, mut bytes) = (HashSet::from([identity(&main.path)]), main.text.len());
        gather(root, main, 0, &mut pending)?;
        while let Some(Pending { place, file, depth, at }) = pending.pop() {
            if !seen.insert(identity(&file)) {
                return Err(at.saying("this file is included twice, which MuJoCo does not allow"));
            }
            let source = Source::read(&file, URDF_BYTES)?;
            bytes += source.text.len();
            if bytes > MJCF_BYTES || includes.files.len() == MJCF_FILES {
                let limits = format!("{MJCF_FILES} files and {} MiB", MJCF_BYTES >> 20);
                return Err(at.saying(format!("a model may include at most {limits}")));
            }
            let document = xml::parse(&source)?;
            for root in Element::new(&source, &document).elements() {
                gather(&root, main, depth, &mut pending)?;
            }
            includes.by_place.insert(place, includes.files.len());
            includes.files.push((source, document));
        }
        Ok(includes)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|(source, _)| source.path.clone())
    }

    /// The children of an element, with those of each included file in place of its `<include>`.
    pub(super) fn children<'d>(&'d self, parent: &Element<'d>) -> Vec<Element<'d>> {
        let mut children = Vec::new();
        for child in parent.elements() {
            if child.tag() != "include" {
                children.push(child.perhaps_named());
            } else if let Some(&index) = self.by_place.get(&place(&child)) {
                let (source, document) = &self.files[index];
                let roots = Element::new(source, document).elements();
                children.extend(roots.flat_map(|root| self.children(&root)));
            }
        }
        children
    }
}

fn place(element: &Element<'_>) -> (PathBuf, usize) {
    (element.source().path.clone(), element.place().offset)
}

fn gather(
    parent: &Element<'_>,
    main: &Source,
    depth: usize,
    pending: &mut Vec<Pending>,
) -> Result<(), Error> {
    for child in parent.elements() {
        if depth == XML_DEPTH {
            return Err(child.error(format!(
                "with its includes, it is nested over {XML_DEPTH} deep, the limit"
            )));
        }
        if child.tag() != "include" {
            gather(&child, main, depth + 1, pending)?;
            continue;
        }
        let name = child.required("file")?;
        let places = [main.beside(name), child.source().beside(name)];
        let Some(file) = places.iter().find(|path| path.is_file()).cloned() else {
            let shown = crate::error::excerpt(&places[0].to_string_lossy());
            return Err(child.error(format!("there is no file {shown}")));
        };
        pending.push(Pending {
            place: place(&child),
            file,
            depth: depth + 1,
            at: child.error("included here"),
        });
    }
    Ok(())
}
