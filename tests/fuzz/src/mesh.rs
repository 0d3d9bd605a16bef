//! A mesh is weighed, made a hull or a fixed surface, touched by a ball, and generated. The first
//! byte chooses among these, and the format.

use crate::{read_sample, scene, scratch, show};
use kinelet_model::Scene;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(scratch);

const USES: [(&str, &str); 4] = [
    ("density = 1000", "kind = 'mesh'"),
    ("mass = 1", "kind = 'hull'"),
    ("kind = 'fixed'", "kind = 'mesh'"),
    ("mass = 1", "kind = 'mesh', scale = [-0.001, 0.001, 0.002]"),
];

pub fn check(bytes: &[u8]) {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let file = ["part.obj", "part.stl"][usize::from(choice & 1)];
    let precision = ["f32", "f64"][usize::from(choice >> 1 & 1)];
    let (body, shape) = USES[usize::from(choice >> 2 & 3)];
    fs::write(FOLDER.join(file), bytes).unwrap();
    let text = format!(
        "duration = 1\nprecision = '{precision}'\n\
         [[body]]\n{body}\nshape = {{ {shape}, file = '{file}' }}\n\
         [[body]]\nmass = 1\nshape = {{ kind = 'sphere', radius = 0.1 }}"
    );
    let scene = Scene::parse(&text, FOLDER.join("scene.toml"));
    _ = scene.and_then(|scene| scene::run(&scene)).inspect_err(show);
}

pub fn seeds() -> Vec<Vec<u8>> {
    let [o, x, y, z] = [[0f32, 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
    let (mut text, mut binary) = ("solid corner\n".to_owned(), vec![b' '; 80]);
    binary.extend(4u32.to_le_bytes());
    for corners in [[o, y, x], [o, x, z], [o, z, y], [x, y, z]] {
        let vertices = corners.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
        text += &format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n");
        binary.extend([0; 12]);
        binary.extend(corners.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
        binary.extend([0; 2]);
    }
    text += "endsolid corner\n";

    let outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)];
    let layer = |z| outline.map(|(x, y)| format!("v {x} {y} {z}\n")).concat();
    let side = |i| format!("f {} {} {} {}\n", i, i % 6 + 1, i % 6 + 7, i + 6);
    let sides = String::from_iter((1..=6).map(side));
    let ell = format!("{}{}{sides}f 6 5 4 3 2 1\nf 7 8 9 10 11 12", layer(0), layer(1));

    let wedge = read_sample("crates/kinelet-model/tests/scenes/wedge.obj");
    let files = [wedge, text.into(), ell.into(), binary];
    let seeds = (0..8).flat_map(|choice| {
        files.iter().zip(0..).map(move |(file, i)| [&[choice << 1 | i & 1], &file[..]].concat())
    });
    seeds.collect()
}
