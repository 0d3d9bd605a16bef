//! Prints, as JSON, what `cargo xtask shipped` compares with other libraries.
//!
//! `evaluate dynamics ROBOT` reads a list of `[q, v, a]` from standard input, and gives the mass
//! matrix and inverse dynamics of each. `evaluate hull MESH` gives the hull that a mesh collides as.

use kinelet_math::Real;
use kinelet_model::{Scene, Simulation, Storage, Urdf, UrdfOptions};
use kinelet_robot::{Dynamics, Loads, Losses};
use kinelet_shape::Shape;
use serde_json::{Value, json};

type Outcome = Result<Value, Box<dyn std::error::Error>>;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let found = match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["dynamics", robot] => dynamics(robot)?,
        ["hull", mesh] => {
            let text = format!(
                "duration = 0\n[[body]]\nmass = 1\nshape = {{ kind = 'sphere', radius = 1 }}\n\
                 [[body]]\nkind = 'fixed'\nshape = {{ kind = 'hull', file = '{mesh}' }}"
            );
            let scene = Scene::parse(&text, "hull.toml")?;
            json!([hull::<f32>(&scene)?, hull::<f64>(&scene)?])
        }
        _ => return Err("usage: evaluate dynamics ROBOT, or evaluate hull MESH".into()),
    };
    println!("{found}");
    Ok(())
}

fn dynamics(file: &str) -> Outcome {
    let (urdf, mut memory) =
        (Urdf::load(file, &UrdfOptions::new().ignore_mimic(true))?, Vec::new());
    let (mut robot, mut results) = (urdf.robot::<f64>(&mut memory), Vec::new());
    let loads = Loads::under(urdf.gravity()).with_losses(Losses::Damping);
    for [q, v, a] in serde_json::from_reader::<_, Vec<[Vec<f64>; 3]>>(std::io::stdin())? {
        let (mut matrix, mut tau) = (vec![0.0; v.len() * v.len()], vec![0.0; v.len()]);
        robot.mass_matrix(&loads, &q, &mut matrix)?;
        robot.inverse_dynamics(&loads, &q, &v, &a, &mut tau)?;
        results.push(json!([matrix, tau]));
    }
    let warnings = Vec::from_iter(urdf.warnings().iter().map(|warning| warning.message()));
    Ok(json!({ "results": results, "warnings": warnings }))
}

fn hull<T: Real>(scene: &Scene) -> Outcome {
    let storage = Storage::new();
    let simulation = Simulation::<T>::new(scene, &storage)?;
    let shape = simulation.world().colliders().last().ok_or("nothing collides")?.1.shape();
    let Shape::Hull(hull) = shape else { return Err("it is no hull".into()) };
    Ok(json!({ "volume": shape.volume()?.as_f64(), "vertices": hull.vertices().len() }))
}
