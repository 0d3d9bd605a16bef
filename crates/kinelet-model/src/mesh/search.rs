//! Finding the mesh files that a robot names, and saying which are missing.

use crate::Error;
use crate::error::excerpt;
use crate::xml::Element;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Variables that list folders of packages, then those that list prefixes with a `share`.
const PACKAGE_PATHS: [&str; 3] = ["ROS_PACKAGE_PATH", "GAZEBO_MODEL_PATH", "GZ_SIM_RESOURCE_PATH"];
const PREFIX_PATHS: [&str; 3] = ["AMENT_PREFIX_PATH", "COLCON_PREFIX_PATH", "CMAKE_PREFIX_PATH"];
/// The folders, from the robot's own upwards, that may be its package under another name.
const NEAR: usize = 3;
/// The missing files that one warning names.
const NAMED: usize = 60;

/// The search for one robot's meshes.
pub(crate) struct Search {
    /// That of the robot's file, as it was given.
    folder: PathBuf,
    /// The folders that may be each package.
    packages: HashMap<String, Vec<PathBuf>>,
    found: HashMap<String, Option<PathBuf>>,
}

/// The meshes that were not found, by folder, so that a robot without any has one warning.
#[derive(Default)]
pub(crate) struct Missing<'d> {
    folders: Vec<(Element<'d>, String, Vec<String>)>,
    by_place: HashMap<String, usize>,
}

impl Search {
    pub(crate) fn beside(robot: &Path) -> Self {
        let folder = robot.parent().unwrap_or(Path::new("")).to_owned();
        Self { folder, packages: HashMap::new(), found: HashMap::new() }
    }

    /// The file behind a `package://`, `model://` or `file://` address, or a path.
    pub(crate) fn find(&mut self, name: &str) -> Option<PathBuf> {
        if let Some(known) = self.found.get(name) {
            return known.clone();
        }
        let address = name.trim().replace('\\', "/");
        let (package, path) = split(&address);
        let mut folders = package.map_or(Vec::new(), |package| self.package(package).to_vec());
        folders
            .extend([self.folder.clone()].into_iter().chain(self.above().into_iter().take(NEAR)));
        let found = folders.iter().find_map(|folder| existing(folder.join(path)));
        self.found.insert(name.to_owned(), found.clone());
        found
    }

    /// Where [`find`](Self::find) looks for the folder of the file with this name.
    pub(crate) fn places(&self, name: &str) -> String {
        let address = name.trim().replace('\\', "/");
        let (package, path) = split(&address);
        let within = excerpt(path.rsplit_once('/').map_or(".", |(folder, _)| folder));
        let own = self.above().into_iter().next().unwrap_or_default();
        match package {
            Some(package) => format!(
                "{within} of the package {:?}: in {} and the folders above it, and along {}",
                excerpt(package),
                own.display(),
                [PACKAGE_PATHS, PREFIX_PATHS].concat().join(", ")
            ),
            None if Path::new(path).is_absolute() => within,
            None => format!("{within}, from {} and the two folders above it", own.display()),
        }
    }

    /// The robot's folder and those above it.
    fn above(&self) -> Vec<PathBuf> {
        let own = self.folder.join(".");
        let own = fs::canonicalize(&own).unwrap_or(own);
        own.ancestors().map(Path::to_owned).collect()
    }

    fn package(&mut self, name: &str) -> &[PathBuf] {
        if !self.packages.contains_key(name) {
            let listed = |variables: [&str; 3]| {
                let lists = variables.into_iter().filter_map(env::var_os);
                Vec::from_iter(lists.flat_map(|list| Vec::from_iter(env::split_paths(&list))))
            };
            // A workspace keeps its packages one or two folders down, in repositories of any name.
            let workspaces = listed(PACKAGE_PATHS).into_iter().flat_map(|root| {
                let mut below = Vec::from_iter(
                    fs::read_dir(&root).into_iter().flatten().flatten().map(|it| it.path()),
                );
                below.sort();
                [root].into_iter().chain(below)
            });
            let roots = self.above().into_iter().chain(workspaces).chain(listed(PREFIX_PATHS));
            let folders = roots.flat_map(|root| {
                let itself = root.ends_with(name).then(|| root.clone());
                let within = [
                    root.clone(),
                    root.join("share"),
                    root.join("src"),
                    root.join(name).join("share"),
                ];
                itself.into_iter().chain(within.map(|folder| folder.join(name)))
            });
            self.packages.insert(name.to_owned(), folders.filter(|it| it.is_dir()).collect());
        }
        &self.packages[name]
    }
}

/// The package of an address, if it has one, and the path within it.
fn split(address: &str) -> (Option<&str>, &str) {
    let local = address.strip_prefix("file://").unwrap_or(address);
    let by_scheme = local.strip_prefix("package://").or(local.strip_prefix("model://"));
    let by_scheme = by_scheme
        .map(|rest| rest.trim_start_matches('/'))
        .map(|rest| rest.split_once('/').unwrap_or(("", rest)));
    match by_scheme.or_else(|| local.strip_prefix("$(find ")?.split_once(')')) {
        Some((package, path)) => {
            (Some(package.trim()).filter(|it| !it.is_empty()), path.trim_start_matches('/'))
        }
        None => (None, local),
    }
}

/// The file, with its extension in either case, since files made on Windows mix them.
pub(crate) fn existing(path: PathBuf) -> Option<PathBuf> {
    let extension = path.extension().unwrap_or_default();
    let others = [extension.to_ascii_lowercase(), extension.to_ascii_uppercase()]
        .map(|it| path.with_extension(it));
    [path].into_iter().chain(others).find(|path| path.is_file())
}

impl<'d> Missing<'d> {
    /// Notes that `element` names a file that is not in `places`.
    pub(crate) fn add(&mut self, element: &Element<'d>, name: &str, places: String) {
        let index = *self.by_place.entry(places.clone()).or_insert_with(|| {
            self.folders.push((element.clone(), places, Vec::new()));
            self.folders.len() - 1
        });
        self.folders[index].2.push(excerpt(name.rsplit(['/', '\\']).next().unwrap_or(name)));
    }

    pub(crate) fn warnings(self) -> impl Iterator<Item = Error> {
        self.folders.into_iter().map(|(element, places, mut files)| {
            files.sort();
            files.dedup();
            let mut names = files[..files.len().min(NAMED)].join(", ");
            if files.len() > NAMED {
                names += &format!(" and {} more", files.len() - NAMED);
            }
            let error = element.error(format!("missing meshes are left out: {names}"));
            error.with_help(format!("they were sought in {places}"))
        })
    }
}
