//! The `A` and `B` of a step.

use super::{Joint, Running, Scene, with_scene};
use crate::array::Array;
use crate::error::refused;
use kinelet_math::Real;
use kinelet_model::Simulation;
use kinelet_state::Time;
use kinelet_world::{ControlInput, LinearizationDef, LinearizeError, StateCoordinate};
use pyo3::prelude::*;

/// `A` row by row, one column of `B`, and the drift.
type Parts<T> = Result<[Vec<T>; 3], LinearizeError>;
type Linearize<T> = fn(&mut Simulation<'_, T>, &LinearizationDef<'_, T>) -> Parts<T>;

fn sized<T: Real, const X: usize>(
    simulation: &mut Simulation<'_, T>,
    definition: &LinearizationDef<'_, T>,
) -> Parts<T> {
    let found = simulation.linearize::<X, 1>(definition)?;
    let a = found.a().data.0.as_flattened();
    let rows = (0..X * X).map(|k| a[k % X * X + k / X]).collect();
    Ok([rows, found.b().data.0[0].to_vec(), found.drift().data.0[0].to_vec()])
}

/// The world takes its sizes as constants, so there is a function for each number of coordinates.
macro_rules! sizes {
    ($($count:literal)*) => { [$(sized::<T, { 2 * $count }> as Linearize<T>),*] };
}

impl<T: Real> Running<'_, T> {
    fn coordinate(&self, name: &str) -> PyResult<StateCoordinate> {
        let of_joint = self.joint(name).map(|joint| match joint {
            Joint::Own(joint) => StateCoordinate::Joint(joint),
            Joint::OfRobot(robot, index) => StateCoordinate::Robot(robot, index),
        });
        let Some((owner, part)) = name.rsplit_once('.').filter(|_| of_joint.is_err()) else {
            return of_joint;
        };
        match (["x", "y", "z", "rx", "ry", "rz"].iter().position(|it| *it == part), part.parse()) {
            (Some(axis @ 0..3), _) => Ok(StateCoordinate::Translation(self.body(owner)?, axis)),
            (Some(axis), _) => Ok(StateCoordinate::Rotation(self.body(owner)?, axis - 3)),
            (_, Ok(index)) => Ok(StateCoordinate::Robot(self.robot(owner)?, index)),
            _ => of_joint,
        }
    }

    fn linearize(
        &mut self,
        (step, perturbation): (Time, Option<f64>),
        [coordinates, inputs]: [&[String]; 2],
    ) -> PyResult<[Array; 3]> {
        let find = |names: &[String]| -> PyResult<Vec<_>> {
            names.iter().map(|name| self.coordinate(name)).collect()
        };
        let (coordinates, inputs) = (find(coordinates)?, find(inputs)?);
        let all = sizes!(
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20
            21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40
        );
        let (Some(linearize), 1..) = (all.get(coordinates.len().wrapping_sub(1)), inputs.len())
        else {
            return Err(refused(format!(
                "give 1 to {} coordinates, and at least one input",
                all.len()
            )));
        };
        let mut results = Vec::new();
        for &input in &inputs {
            let input = [ControlInput::Force(input)];
            let definition = LinearizationDef::new(step, &coordinates, &input);
            let definition =
                perturbation.map_or(definition, |size| definition.perturbation(T::of(size)));
            results.push(linearize(&mut self.simulation, &definition).map_err(refused)?);
        }
        let (x, u) = (2 * coordinates.len(), inputs.len());
        let b = Array::new(&[x, u], (0..x * u).map(|k| results[k % u][1][k / u]));
        let [a, _, drift] = results.swap_remove(0);
        Ok([Array::new(&[x, x], a), b, Array::of(drift)])
    }
}

#[pymethods]
impl Scene {
    /// `A`, `B` and `drift` of a step near the present state: `x' = A x + B u + drift`, in departures
    /// from that state and from the present inputs. The scene is left as it was.
    ///
    /// `x` is each coordinate's position, then each one's rate; give one for each degree of freedom.
    /// `u` is a force along each of `inputs`. A name is a joint's; `body.x`, `.y` or `.z`; `body.rx`,
    /// `.ry` or `.rz` for a turn about a world axis; or `robot.3` for an entry of a robot's `v`.
    /// `perturbation`, in radians, is how far the trial steps start from the state.
    #[pyo3(signature = (coordinates, inputs, perturbation=None))]
    fn linearize(
        &self,
        py: Python<'_>,
        coordinates: Vec<String>,
        inputs: Vec<String>,
        perturbation: Option<f64>,
    ) -> PyResult<(Array, Array, Array)> {
        let step = crate::precision::lock(py, &self.cell).borrow_owner().0.step();
        let found = with_scene!(self, py, |it| py
            .detach(|| it.linearize((step, perturbation), [&coordinates, &inputs])));
        Ok(found?.into())
    }
}
