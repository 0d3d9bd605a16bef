//! Large files, each made to lean on one part of a reader.

use std::f64::consts::TAU;
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

/// Writes files that hold a count of something, and gives the command that reads them.
pub type Maker = fn(&Folder, usize) -> Result<&'static str>;

/// A name, and a count that is within the limits.
pub const LARGE: &[(&str, usize, Maker)] = &[
    ("scene: free bodies", 29_990, |to, n| to.scene(n, ball)),
    ("scene: bodies, generated", 29_990, |to, n| {
        to.scene(n, ball).and(Ok("generate scene.toml --out out.rs"))
    }),
    ("scene: bodies, inspected", 29_990, |to, n| to.scene(n, ball).and(Ok("inspect scene.toml"))),
    ("scene: bodies, with 999 filters", 29_990, |to, n| to.scene(n, |i| grouped(i, 999))),
    ("scene: a chain of hinges", 29_990, |to, n| to.scene(n, |i| ghost(i) + &hinge(i, i + 1))),
    ("scene: a chain, its joints shuffled", 29_990, shuffled),
    ("scene: a chain whose links can touch", 10_000, |to, n| {
        to.scene(n, |i| ball(i) + &hinge(i, i + 1))
    }),
    ("scene: a chain that lies on a floor", 10_000, lying),
    ("scene: four-bar loops", 7_000, |to, n| to.scene(n, four_bar)),
    ("scene: a ladder of loops", 19_990, ladder),
    ("scene: links of a robot that have bodies", 10_000, link_tables),
    ("scene: pairs", 3_000, |to, n| to.scene(n, |i| ball(i) + &pair(i))),
    ("scene: springs, forces and measures", 29_990, |to, n| to.scene(n, attached)),
    ("scene: couplers that share a path 100 times as long", 1_000, couplers),
    ("scene: bodies that share 2,000 triangles", 10_000, copies),
    ("mesh: triangles of binary STL", 1_000_000, |to, n| to.stl(n).and(to.solid("stl", "mesh"))),
    ("mesh: triangles of OBJ", 1_000_000, |to, n| to.obj(n).and(to.solid("obj", "mesh"))),
    ("mesh: concave faces of 1,024 corners", 100, stars),
    ("mesh: points of a hull with 1,000 corners", 60_000, hull),
    ("motion: rows", 1_000_000, |to, n| to.motion(n, 7)),
    ("motion: joints, in 100 rows", 9_000, |to, n| to.motion(100, n)),
    (LOG, 1_000_000, log),
    ("path: rows", 1_000_000, |to, n| to.path(n).and(to.scene(1, coupled))),
    ("URDF: links in a chain", 9_999, |to, n| to.urdf(n, |i| link(i, i, ""))),
    ("URDF: links on one, inspected", 9_999, |to, n| {
        to.urdf(n, |i| link(i, 0, "")).and(Ok("inspect robot.urdf"))
    }),
    ("URDF: joints that mimic, 100 deep", 9_999, |to, n| to.urdf(n, |i| mimic(i, 101))),
    ("URDF: each joint mimics a missing one", 9_999, |to, n| {
        to.urdf(n, |i| link(i, i, "<mimic joint='j'/>").replace("'j", &format!("'{:j<99}", "")))
    }),
    ("URDF: drives", 9_999, drives),
];

/// A name, a count that is past a limit, and part of the refusal.
pub const TOO_LARGE: &[(&str, usize, Maker, &str)] = &[
    ("scene: a file of 8 GiB", 8 << 30, |to, n| to.hole("scene.toml", n).and(Ok(RUN)), "32 MiB"),
    ("scene: 100,000 bodies", 100_000, |to, n| to.scene(n, |_| "[[body]]".into()), "30000"),
    ("scene: lists nested 1,000,000 deep", 1_000_000, |to, n| to.list(n, "["), "80"),
    ("scene: 15,000,000 numbers", 15_000, |to, n| to.list(n, &"0,".repeat(1000)), "tokens"),
    (
        "scene: the most lists that are parsed",
        1_990,
        |to, n| to.list(n, &"[0],".repeat(1000)),
        "key",
    ),
    ("scene: 14,000,000 dotted keys", 200_000, dotted, "tables"),
    ("scene: the most tables that are parsed", 4_200, dotted, "key"),
    ("scene: 29,990 filters", 29_990, |to, n| to.scene(n, |i| grouped(i, n)), "groups"),
    ("scene: 20,000 joints on one body", 20_000, hub, "256 joints"),
    ("scene: a robot of 9,999 joints", 9_999, |to, n| to.robots(1, n, "revolute"), "freedom"),
    ("scene: 256 robots of 9,999 links", 9_999, |to, n| to.robots(256, n, "fixed"), "links"),
    ("scene: a padded mesh at 1,000 scales", 1_000, scales, "MiB"),
    (
        "mesh: 2,000,000 triangles",
        2_000_000,
        |to, n| to.stl(n).and(to.solid("stl", "mesh")),
        "over",
    ),
    (
        "mesh: a file of 8 GiB",
        8 << 30,
        |to, n| to.hole("a.stl", n).and(to.solid("stl", "mesh")),
        "MiB",
    ),
    ("mesh: a hull with 60,000 corners", 120_000, |to, n| to.globe(n / 2, n / 2), "1024"),
    (
        "motion: 8 GiB with no line end",
        8 << 30,
        |to, n| to.motion(1, 1).and_then(|run| to.hole("motion.csv", n).and(Ok(run))),
        "not text",
    ),
    ("path: 4,000,001 rows", 4_000_001, |to, n| to.path(n).and(to.scene(1, coupled)), "rows"),
    ("URDF: 20,000 links", 20_000, |to, n| to.urdf(n, |i| link(i, i, "")), "10000"),
    ("URDF: joints that mimic, 9,998 deep", 9_999, |to, n| to.urdf(n, |i| mimic(i, n)), "mimics"),
    ("URDF: nested 1,000,000 deep", 1_000_000, |to, n| to.urdf(n, |_| "<a>".into()), "100 deep"),
    ("URDF: 3,000,000 elements", 3_000_000, |to, n| to.urdf(n, |_| "<a/>".into()), "500000"),
];

pub const LOG: &str = "log: rows of seven joints, identified";
const RUN: &str = "run scene.toml";
const MASS: &str = "<inertial><mass value='1'/>\
                    <inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial>";

pub struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    /// A line at a time, since a child's peak memory starts from this process's.
    fn write(
        &self,
        name: &str,
        ends: [&str; 2],
        n: usize,
        line: impl Fn(usize) -> String,
    ) -> Result<()> {
        let mut file = BufWriter::new(File::create(self.0.join(name))?);
        writeln!(file, "{}", ends[0])?;
        (0..n).try_for_each(|i| writeln!(file, "{}", line(i)))?;
        writeln!(file, "{}", ends[1])?;
        file.flush()
    }

    /// Zeros, which take no room on disk.
    fn hole(&self, name: &str, bytes: usize) -> Result<()> {
        File::create(self.0.join(name))?.set_len(bytes as u64)
    }

    /// Of one step.
    fn scene(&self, n: usize, tables: impl Fn(usize) -> String) -> Result<&'static str> {
        let start = "duration = 0.001\n[[body]]\nname = 'b0'\nkind = 'fixed'";
        self.write("scene.toml", [start, ""], n, tables).and(Ok(RUN))
    }

    fn list(&self, n: usize, items: &str) -> Result<&'static str> {
        self.write("scene.toml", ["x = [", "]"], n, |_| items.into()).and(Ok(RUN))
    }

    fn solid(&self, format: &str, kind: &str) -> Result<&'static str> {
        self.scene(1, |_| {
            format!("[[body]]\nmass = 1\nshape = {{ kind = '{kind}', file = 'a.{format}' }}")
        })
    }

    fn stl(&self, n: usize) -> Result<()> {
        let mut file = BufWriter::new(File::create(self.0.join("a.stl"))?);
        file.write_all(&[0; 80])?;
        file.write_all(&(n as u32).to_le_bytes())?;
        for triangle in 0..n {
            file.write_all(&[0; 12])?;
            for x in ring_triangle(n, triangle).map(|corner| ring_vertex(n, corner)).as_flattened()
            {
                file.write_all(&x.to_le_bytes())?;
            }
            file.write_all(&[0; 2])?;
        }
        file.flush()
    }

    fn obj(&self, n: usize) -> Result<()> {
        self.write("a.obj", ["", ""], n / 2 + n, |line| match line.checked_sub(n / 2) {
            None => format!("v {}", ring_vertex(n, line).map(|x| x.to_string()).join(" ")),
            Some(i) => format!("f {}", ring_triangle(n, i).map(|i| (i + 1).to_string()).join(" ")),
        })
    }

    /// A hull of `n` points, the first `outer` on a sphere and the others within it.
    fn globe(&self, n: usize, outer: usize) -> Result<&'static str> {
        self.write("a.obj", ["", ""], n, |i| {
            let (radius, count) = if i < outer { (1.0, outer) } else { (0.5, n) };
            let z = (2 * i + 1) as f64 / count as f64 - 1.0;
            let (across, turn) = (radius * (1.0 - z * z).sqrt(), 2.399_963 * i as f64);
            let face = if i % 3 == 2 { "\nf -1 -2 -3" } else { "" };
            format!("v {} {} {}{face}", across * turn.cos(), across * turn.sin(), radius * z)
        })?;
        self.solid("obj", "hull")
    }

    fn urdf(&self, n: usize, elements: impl Fn(usize) -> String) -> Result<&'static str> {
        self.write("robot.urdf", ["<robot><link name='l0'/>", "</robot>"], n, elements)?;
        Ok("generate robot.urdf --form data --out out.rs")
    }

    fn robots(&self, robots: usize, links: usize, kind: &str) -> Result<&'static str> {
        self.urdf(links, |i| link(i, i, "").replace("continuous", kind))?;
        self.scene(robots, |_| "[[robot]]\nurdf = 'robot.urdf'".into())
    }

    fn motion(&self, rows: usize, joints: usize) -> Result<&'static str> {
        self.urdf(joints, |i| link(i, i, ""))?;
        let header = "t".to_owned() + &String::from_iter((1..=joints).map(|i| format!(",j{i}")));
        let row = |i| format!("{i}e-3{}", format!(",0.{i:07}").repeat(joints));
        self.write("motion.csv", [&header, ""], rows, row).and(Ok("torques robot.urdf motion.csv"))
    }

    fn path(&self, rows: usize) -> Result<()> {
        self.write("path.csv", ["t,x,y,z", ""], rows, |i| format!("{i}e-3,0.{i:09},0.25,0.125"))
    }
}

/// Body `i + 1`, a metre along from the last.
fn ball(i: usize) -> String {
    let shape = "shape = { kind = 'sphere', radius = 0.1 }";
    format!("[[body]]\nname = 'b{}'\nmass = 1\n{shape}\nposition = [{i}, 0, 0]\n", i + 1)
}

/// The same, touching nothing.
fn ghost(i: usize) -> String {
    ball(i) + "collides_with = []\n"
}

fn grouped(i: usize, filters: usize) -> String {
    let groups = Vec::from_iter((1..=32).filter(|bit| (i % filters + 1) >> (bit - 1) & 1 == 1));
    format!("{}groups = {groups:?}", ball(i))
}

fn hinge(a: usize, b: usize) -> String {
    format!(
        "[[joint]]\nkind = 'hinge'\na = 'b{a}'\nb = 'b{b}'\nanchor = [{b}, 0, 1]\naxis = [0, 1, 0]\n"
    )
}

fn shuffled(to: &Folder, n: usize) -> Result<&'static str> {
    to.scene(n, |i| ghost(i) + &hinge(i * 7919 % n, i * 7919 % n + 1))
}

fn lying(to: &Folder, n: usize) -> Result<&'static str> {
    let floor = "[[body]]\nkind = 'fixed'\nshape = { kind = 'plane' }\nposition = [0, 0, -0.1]\n";
    to.scene(n, |i| ball(i) + &hinge(i, i + 1) + if i == 0 { floor } else { "" })
}

/// Odd and even bodies are the two rails. The rungs come last.
fn ladder(to: &Folder, n: usize) -> Result<&'static str> {
    to.scene(n + n / 2, |i| match i.checked_sub(n) {
        None => ghost(i) + &hinge(i.saturating_sub(1), i + 1),
        Some(rung) => hinge(2 * rung + 1, 2 * rung + 2),
    })
}

fn hub(to: &Folder, n: usize) -> Result<&'static str> {
    to.scene(n, |i| ghost(i) + &hinge(i.min(1), i + 1))
}

fn four_bar(i: usize) -> String {
    let [a, b, c] = [1, 2, 3].map(|k| 3 * i + k);
    let joints =
        [hinge(0, a), hinge(a, b), hinge(b, c), hinge(c, 0).replace("[0, 0", &format!("[{c}, 0"))];
    [a, b, c].map(|body| ghost(body - 1)).concat() + &joints.concat()
}

fn pair(i: usize) -> String {
    format!("[[pair]]\na = 'b{i}'\nb = 'b{}'\nfriction = 0.5", i + 1)
}

fn attached(i: usize) -> String {
    let name = format!("b{}", i + 1);
    format!(
        "{}[[spring]]\na = 'b{i}'\nb = '{name}'\nstiffness = 1\n\
         [[force]]\nbody = '{name}'\nforce = [1, 0, 0]\n\
         [[measure]]\nkind = 'integrate'\nof = '{name}.z'",
        ball(i)
    )
}

fn coupled(i: usize) -> String {
    format!(
        "{}[[coupler]]\nbody = 'b{}'\npath = 'path.csv'\nstiffness = 1\ndamping = 1",
        ball(i),
        i + 1
    )
}

fn couplers(to: &Folder, n: usize) -> Result<&'static str> {
    to.path(100 * n).and(to.scene(n, coupled))
}

fn copies(to: &Folder, n: usize) -> Result<&'static str> {
    let shape = "shape = { kind = 'mesh', file = 'a.stl' }";
    to.stl(2000)?;
    to.scene(n, |_| format!("[[body]]\nmass = 1\n{shape}\ncollides_with = []"))
}

fn scales(to: &Folder, n: usize) -> Result<&'static str> {
    to.write("a.obj", ["v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", ""], 100_000, |_| "#".repeat(1000))?;
    let shape = |i| format!("shape = {{ kind = 'mesh', file = 'a.obj', scale = {} }}", i + 1);
    to.scene(n, |i| format!("[[body]]\nkind = 'fixed'\n{}", shape(i)))
}

fn dotted(to: &Folder, n: usize) -> Result<&'static str> {
    to.scene(n, |i| format!("k{i}{} = 0", ".a".repeat(70)))
}

fn link_tables(to: &Folder, n: usize) -> Result<&'static str> {
    to.urdf(n - 1, |i| link(i, 0, "").replace("continuous", "fixed"))?;
    let start = "duration = 0.001\n[[robot]]\nurdf = 'robot.urdf'\nbase = 'floating'";
    to.write("scene.toml", [start, ""], n, |i| format!("[[robot.link]]\nname = 'l{i}'"))
        .and(Ok(RUN))
}

/// Flat stars, one above another.
fn stars(to: &Folder, n: usize) -> Result<&'static str> {
    to.write("a.obj", ["", ""], n, |z| {
        let vertex = |i: usize| {
            let (radius, turn) = ([1.0, 0.5][i % 2], TAU * i as f64 / 1024.0);
            format!("v {} {} {z}\n", radius * turn.cos(), radius * turn.sin())
        };
        let corners = String::from_iter((-1024..0).map(|i| format!(" {i}")));
        format!("{}f{corners}", String::from_iter((0..1024).map(vertex)))
    })?;
    to.scene(1, |_| "[[body]]\nkind = 'fixed'\nshape = { kind = 'mesh', file = 'a.obj' }".into())
}

fn hull(to: &Folder, n: usize) -> Result<&'static str> {
    to.globe(n, 1000)
}

/// Link `i + 1`, and the joint above it.
/// A twisted chain at 1 kHz, with rounded positions. The torques are those of rotors and friction.
fn log(to: &Folder, rows: usize) -> Result<&'static str> {
    to.urdf(7, |i| link(i, i, "").replace("<origin", "<origin rpy='0 1 1'"))?;
    let header = String::from_iter((1..=7).map(|i| format!(",j{i}.q,j{i}.tau")));
    let row = |i: usize| {
        let cells = (1..=7).map(|joint| {
            let rate = 1.0 + 0.37 * f64::from(joint);
            let (sin, cos) = (rate * 1e-3 * i as f64).sin_cos();
            format!(",{sin:.5},{:.2}", rate * (cos - rate * sin) + cos.signum())
        });
        format!("{i}e-3{}", String::from_iter(cells))
    };
    to.write("log.csv", [&format!("t{header}"), ""], rows, row)?;
    Ok("identify robot.urdf log.csv --out fitted")
}

fn link(i: usize, parent: usize, more: &str) -> String {
    let i = i + 1;
    format!(
        "<link name='l{i}'>{MASS}</link><joint name='j{i}' type='continuous'>\
         <parent link='l{parent}'/><child link='l{i}'/><origin xyz='0.1 0 0'/>{more}</joint>"
    )
}

/// The same in a chain, mimicking the joint above it, apart from one in every `period`.
fn mimic(i: usize, period: usize) -> String {
    link(
        i,
        i,
        &if i.is_multiple_of(period) { String::new() } else { format!("<mimic joint='j{i}'/>") },
    )
}

fn drives(to: &Folder, n: usize) -> Result<&'static str> {
    to.urdf(n, |i| link(i, i, ""))?;
    to.write("drives.toml", ["", ""], n, |i| format!("[[drive]]\njoint = 'j{}'", i + 1))?;
    Ok("generate robot.urdf --form data --out out.rs --drives drives.toml")
}

/// The vertices round the tube of a closed ring, whose triangles number twice a multiple of this.
const ROUND: usize = 250;

fn ring_vertex(triangles: usize, i: usize) -> [f32; 3] {
    let along = TAU * (i / ROUND) as f64 / (triangles / 2 / ROUND) as f64;
    let (up, out) = (TAU * (i % ROUND) as f64 / ROUND as f64).sin_cos();
    [(3.0 + out) * along.cos(), (3.0 + out) * along.sin(), up].map(|x| x as f32)
}

fn ring_triangle(triangles: usize, i: usize) -> [usize; 3] {
    let (along, round) = (i / 2 / ROUND, i / 2 % ROUND);
    let corners = [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]][i % 2];
    corners.map(|(a, r)| ((along + a) * ROUND + (round + r) % ROUND) % (triangles / 2))
}
