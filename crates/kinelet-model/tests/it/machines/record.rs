//! Every column of a run, from its start and after each step.

use super::{Rotation, Vector, X, largest, swept};
use kinelet_math::Quaternion;
use kinelet_model::{Scene, Simulation, Storage};
use std::collections::HashMap;
use std::ops::Index;

/// The most steps that may fail to converge before `kinelet run` warns.
const UNCONVERGED: u32 = 10;

pub(super) struct Record {
    /// Shown if the test fails.
    source: String,
    places: HashMap<String, usize>,
    columns: Vec<Vec<f64>>,
    fault: Option<String>,
    unconverged: u32,
    pub(super) warnings: Vec<String>,
}

impl Record {
    /// Runs to the end, to a fault, or until `is_done`, which is asked every hundred steps.
    pub(super) fn of(scene: &Scene, source: String, is_done: &dyn Fn(&Self) -> bool) -> Self {
        let storage = Storage::new();
        let mut simulation = Simulation::<f32>::new(scene, &storage)
            .unwrap_or_else(|error| panic!("{error}\n{source}"));
        let mut record = Self {
            source,
            places: simulation.columns().iter().map(|it| it.name().into()).zip(0..).collect(),
            columns: simulation.row().map(|value| vec![value.into()]).collect(),
            fault: None,
            unconverged: 0,
            warnings: simulation.warnings().iter().map(|it| it.message().into()).collect(),
        };
        for step in 1..=scene.steps() {
            match simulation.step() {
                Ok(report) => record.unconverged += u32::from(report.unconverged > 0),
                Err(fault) => record.fault = Some(simulation.explain(&fault).message().into()),
            }
            for (column, value) in record.columns.iter_mut().zip(simulation.row()) {
                column.push(value.into());
            }
            if record.fault.is_some() || step % 100 == 0 && is_done(&record) {
                break;
            }
        }
        record
    }

    /// A fault, or solves that failed often enough for a warning.
    pub(super) fn trouble(&self) -> Option<String> {
        let alarm = format!("{} steps did not converge", self.unconverged);
        self.fault.clone().or((self.unconverged > UNCONVERGED).then_some(alarm))
    }

    /// The same for a run full of impacts, of whose steps up to a `share` may fail to converge.
    pub(super) fn trouble_beyond(&self, share: f64) -> Option<String> {
        let is_few = f64::from(self.unconverged) <= share * self.columns[0].len() as f64;
        if is_few { self.fault.clone() } else { self.trouble() }
    }

    pub(super) fn last(&self, column: &str) -> f64 {
        *self[column].last().unwrap()
    }

    /// The columns that are `stem` and then x, y and z, such as those of `wheel.` or `wheel.v`.
    pub(super) fn vectors(&self, stem: &str) -> Vec<Vector> {
        let [x, y, z] = ["x", "y", "z"].map(|axis| &self[&format!("{stem}{axis}")]);
        (0..x.len()).map(|k| Vector::new(x[k], y[k], z[k])).collect()
    }

    pub(super) fn last_vector(&self, stem: &str) -> Vector {
        ["x", "y", "z"].map(|axis| self.last(&format!("{stem}{axis}"))).into()
    }

    pub(super) fn rotations(&self, body: &str) -> Vec<Rotation> {
        let parts = self[&format!("{body}.qw")].iter().zip(self.vectors(&format!("{body}.q")));
        parts.map(|(&w, xyz)| Rotation::new_normalize(Quaternion::from_parts(w, xyz))).collect()
    }

    /// The path of a point of a body's frame.
    pub(super) fn path(&self, body: &str, point: Vector) -> Vec<Vector> {
        let poses = self.vectors(&format!("{body}.")).into_iter().zip(self.rotations(body));
        poses.map(|(position, rotation)| position + rotation * point).collect()
    }

    /// The furthest that a body gets from where it starts.
    pub(super) fn travel(&self, body: &str) -> f64 {
        let path = self.vectors(&format!("{body}."));
        largest(path.iter().map(|position| (position - path[0]).norm()))
    }

    /// How far a body's x axis turns about the vertical, from a step to the end.
    pub(super) fn yaw_since(&self, step: usize, body: &str) -> f64 {
        swept(&Vec::from_iter(self.rotations(body)[step..].iter().map(|rotation| rotation * X)))
    }

    pub(super) fn energy(&self) -> Vec<f64> {
        self["energy.kinetic"].iter().zip(&self["energy.potential"]).map(|(a, b)| a + b).collect()
    }

    /// The most by which the energy ever differs from that at the start, J.
    pub(super) fn energy_error(&self) -> f64 {
        let energy = self.energy();
        largest(energy.iter().map(|now| now - energy[0]))
    }
}

impl Index<&str> for Record {
    type Output = [f64];

    fn index(&self, column: &str) -> &[f64] {
        &self.columns[*self.places.get(column).unwrap_or_else(|| panic!("no column {column}"))]
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.source);
        }
    }
}
