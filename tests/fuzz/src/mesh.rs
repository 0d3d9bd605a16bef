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

/// The bit of the first byte that chooses that format.
const COLLADA: u8 = 16;

pub fn check(bytes: &[u8]) {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let file = match choice & COLLADA {
        0 => ["part.obj", "part.stl"][usize::from(choice & 1)],
        _ => "part.dae",
    };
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
    let documents = collada_documents();
    let uses = (0..8).flat_map(|choice| {
        documents.iter().map(move |text| [&[COLLADA | choice << 1], text.as_bytes()].concat())
    });
    seeds.chain(uses).collect()
}

/// A tetrahedron, with each way to list its faces and to place it.
fn collada_documents() -> [String; 4] {
    let (input, corners) =
        ("<input semantic='VERTEX' source='#v' offset='0'/>", "0 2 1 0 1 3 0 3 2 1 2 3");
    [
        (format!("<triangles>{input}<p>{corners}</p></triangles>"), "<translate>1 2 3</translate>"),
        (format!("<polylist>{input}<vcount>3 3 3 3</vcount><p>{corners}</p></polylist>"), "<rotate>0 0 1 90</rotate>"),
        (format!("<tristrips>{input}<p>0 2 1 3 0 2</p></tristrips>"), "<scale>1 -2 1</scale>"),
        (format!("<polygons>{input}<p>0 2 1</p><p>0 1 2 3</p></polygons>"), "<matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix>"),
    ]
    .map(|(faces, place)| {
        format!(
            "<COLLADA><asset><unit meter='0.5'/></asset><library_geometries><geometry id='g'><mesh>\
             <source id='p'><float_array id='a'>0 0 0 2 0 0 0 2 0 0 0 2</float_array><technique_common>\
             <accessor source='#a' count='4' stride='3'/></technique_common></source>\
             <vertices id='v'><input semantic='POSITION' source='#p'/></vertices>{faces}</mesh></geometry>\
             </library_geometries><library_nodes><node id='n'><instance_geometry url='#g'/></node></library_nodes>\
             <library_visual_scenes><visual_scene id='s'><node>{place}<instance_node url='#n'/></node></visual_scene>\
             </library_visual_scenes><scene><instance_visual_scene url='#s'/></scene></COLLADA>"
        )
    })
}
