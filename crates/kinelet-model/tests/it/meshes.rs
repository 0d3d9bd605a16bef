use kinelet_model::{Error, Scene, Simulation, Storage};
use std::fs;

/// The corner cut from a unit cube: volume 1/6, centre at a quarter.
const CORNER: [[[f32; 3]; 3]; 4] = [
    [[0., 0., 0.], [0., 1., 0.], [1., 0., 0.]],
    [[0., 0., 0.], [1., 0., 0.], [0., 0., 1.]],
    [[0., 0., 0.], [0., 0., 1.], [0., 1., 0.]],
    [[1., 0., 0.], [0., 1., 0.], [0., 0., 1.]],
];
pub(crate) const OBJ: &str =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn text_stl() -> String {
    let facet = |corners: [[f32; 3]; 3]| {
        let vertices = corners.map(|[x, y, z]| format!("vertex {x:e} {y:e} {z:e}\n")).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    format!("solid vertex\n{}endsolid vertex\n", CORNER.map(facet).concat())
}

fn binary_stl() -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid, as some exporters begin a binary file").into_bytes();
    bytes.extend(4u32.to_le_bytes());
    for corners in CORNER {
        bytes.extend([0; 12]);
        bytes.extend(corners.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

/// The volume and the centre of the mesh in a file.
fn weigh(name: &str, bytes: impl AsRef<[u8]>, scale: &str) -> Result<(f64, [f64; 3]), Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let shape = format!("{{ kind = 'mesh', file = '{name}', scale = {scale} }}");
    let text = format!("duration = 0\n[[body]]\ndensity = 1\nshape = {shape}");
    let scene = Scene::parse(&text, folder.path().join("scene.toml"))?;
    let storage = Storage::new();
    let simulation = Simulation::<f64>::new(&scene, &storage)?;
    let mass = simulation.world().bodies().next().unwrap().1.mass_properties().unwrap();
    Ok((mass.mass(), mass.center_of_mass().into()))
}

fn assert_near((volume, center): (f64, [f64; 3]), expected: (f64, [f64; 3])) {
    let near = |a: f64, b: f64| (a - b).abs() < 1e-12;
    let all_near = near(volume, expected.0) && (0..3).all(|i| near(center[i], expected.1[i]));
    assert!(all_near, "{volume}, {center:?} is not {expected:?}");
}

#[test]
fn every_form_of_a_tetrahedron_has_its_volume_and_centre() {
    let ornate = "mtllib a.mtl\no part\nv 0 0 0 1 1 1\nv 1,0 0 0 # x\nv 0 1 0\nvn 0 0 1\nv 0 0 1\n\
                  f 1/1/1 3//1 2/1\nf -4 -3 \\\n -1\nf 1 4 3\nf 2 3 4\nf 1 1 2\n";
    for (name, bytes) in [
        ("a.stl", text_stl().into_bytes()),
        ("a.STL", text_stl().to_uppercase().replace('\n', "\r\n").into_bytes()),
        ("a.stl", text_stl().encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.stl", text_stl().replace("e0 ", "e0\n").replace("normal 0", "normal\n0").into()),
        ("a.stl", binary_stl()),
        ("a.obj", OBJ.replace("f ", "fo ").into()),
        ("a.obj", OBJ.into()),
        ("a.obj", ornate.into()),
    ] {
        assert_near(weigh(name, bytes, "1").unwrap(), (1.0 / 6.0, [0.25; 3]));
    }
}

#[test]
fn a_mirrored_mesh_stays_right_side_out() {
    assert_near(weigh("a.obj", OBJ, "[-2, 1, 3]").unwrap(), (1.0, [-0.5, 0.25, 0.75]));
}

#[test]
fn a_face_with_a_notch_is_not_filled_in() {
    let outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)];
    let layer = |z| outline.map(|(x, y)| format!("v {x} {y} {z}\n")).concat();
    let side = |i| format!("f {} {} {} {}\n", i, i % 6 + 1, i % 6 + 7, i + 6);
    let sides = String::from_iter((1..=6).map(side));
    let ell = format!("{}{}{sides}f 6 5 4 3 2 1\nf 7 8 9 10 11 12", layer(0), layer(1));
    assert_near(weigh("a.obj", ell, "1").unwrap(), (3.0, [5.0 / 6.0, 5.0 / 6.0, 0.5]));
}

#[test]
fn a_damaged_mesh_is_refused_with_the_cause() {
    for (name, bytes, says) in [
        ("a.stl", binary_stl()[..200].to_vec(), "counts 4 triangles, but it holds 2"),
        ("a.stl", text_stl().replace("endsolid vertex", "").into(), "before `endsolid`"),
        ("a.stl", text_stl().replacen("1e0", "nan", 1).into(), "a.stl:5"),
        ("a.stl", OBJ.into(), "not STL"),
        ("a.obj", OBJ.replace("2 3 4", "2 3 5").into(), "a.obj:8"),
        ("a.obj", OBJ.replace("f 2 3 4", "").into(), "open or inside out"),
        ("a.obj", format!("{OBJ}call lid.obj").into(), "`call`"),
        ("a.obj", format!("{OBJ}f 1 2 \\").into(), "within a statement"),
        ("a.obj", Vec::new(), "no triangle"),
        ("a.ply", OBJ.into(), ".stl, .obj or .dae"),
        ("a.dae", OBJ.into(), "not COLLADA"),
    ] {
        let error = weigh(name, bytes, "1").unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn no_change_to_a_mesh_file_panics() {
    let mut random = fastrand::Rng::with_seed(2);
    for (name, clean) in
        [("a.stl", text_stl().into()), ("a.stl", binary_stl()), ("a.obj", OBJ.into())]
    {
        let mut refused = 0;
        for _ in 0..200 {
            let mut bytes: Vec<u8> = clean.clone();
            let at = random.usize(..bytes.len());
            match random.u8(..3) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                _ => bytes.insert(at, *random.choice(b"-0 9e/\\\n").unwrap()),
            }
            refused += usize::from(weigh(name, bytes, "1").is_err());
        }
        assert!(refused > 50, "{name}: only {refused} were refused");
    }
}

#[test]
fn slivers_and_repeated_faces_do_not_change_a_closed_meshs_mass() {
    let sliver = OBJ.replace("f 1 2 4", "v 0.5 0 0\nf 1 5 4\nf 5 2 4\nf 1 2 5");
    let faces = &OBJ[OBJ.find('f').unwrap()..];
    for text in [sliver, format!("{OBJ}f 3 4 2"), format!("{OBJ}f 4 3 2"), format!("{OBJ}{faces}")]
    {
        assert_near(weigh("a.obj", text, "1").unwrap(), (1.0 / 6.0, [0.25; 3]));
    }
}

#[test]
fn collada_is_read_in_its_unit_where_its_nodes_put_it() {
    let file = |faces: &str, node: &str| {
        format!(
            "<COLLADA><asset><unit meter='0.5'/><up_axis>Y_UP</up_axis></asset><library_geometries>
             <geometry id='g'><mesh><source id='p'><float_array>0 0 0 2 0 0 0 2 0 0 0 2</float_array></source>
             <vertices id='v'><input semantic='POSITION' source='#p'/></vertices>\n{faces}</mesh></geometry>
             </library_geometries><library_nodes><node id='n'><instance_geometry url='#g'/></node></library_nodes>
             <library_visual_scenes><visual_scene><node>{node}<instance_node url='#n'/></node>
             </visual_scene></library_visual_scenes></COLLADA>"
        )
    };
    let (vertex, corners) = ("<input semantic='VERTEX' offset='0'/>", "0 2 1 0 1 3 0 3 2 1 2 3");
    let plain = format!("<triangles>{vertex}<p>{corners}</p></triangles>");
    let with_normals = "<input semantic='NORMAL' offset='0'/><input semantic='VERTEX' offset='1'/>";
    for (faces, node, center) in [
        (plain.clone(), "", [0.25; 3]),
        (
            format!(
                "<polylist>{with_normals}<vcount>3 3 3 3</vcount><p>9 {}</p></polylist>",
                corners.replace(' ', " 9 ")
            ),
            "",
            [0.25; 3],
        ),
        (
            format!(
                "<trifans>{vertex}<p>0 2 1 3 2</p></trifans><polygons>{vertex}<p>1 2 3</p></polygons>"
            ),
            "",
            [0.25; 3],
        ),
        (format!("<tristrips>{vertex}<p>0 2 1 3 0 2</p></tristrips>"), "", [0.25; 3]),
        (
            plain.clone(),
            "<translate>2 0 0</translate><rotate>0 0 1 90</rotate>",
            [0.75, 0.25, 0.25],
        ),
        (plain.clone(), "<matrix>-1 0 0 0 0 1 0 4 0 0 1 0 0 0 0 1</matrix>", [-0.25, 2.25, 0.25]),
    ] {
        assert_near(weigh("a.dae", file(&faces, node), "1").unwrap(), (1.0 / 6.0, center));
    }
    let error = weigh("a.dae", file(&plain.replace("1 2 3", "1 2 4"), ""), "1").unwrap_err();
    assert!(
        error.line() == Some(4) && error.message().contains("none of the 4 vertices"),
        "{error}"
    );
    let endless =
        file(&plain, "").replace("<instance_geometry url='#g'/>", "<instance_node url='#n'/>");
    assert!(weigh("a.dae", endless, "1").unwrap_err().message().contains("nested 100 deep"));
}
