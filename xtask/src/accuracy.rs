//! The accuracy figures that a benchmark's summary lacks, from the CSV of a run.

use anyhow::{Context, Result};

/// The masses of the Solo12 and of Talos, kg: the sums over their URDFs' links.
const SOLO_MASS: f64 = 2.50000279;
const TALOS_MASS: f64 = 90.272192;

type Measure = fn(&Motion) -> Result<Vec<(&'static str, f64)>>;

/// How to judge the benchmark of this name, if its summary is not enough.
pub fn of(scene: &str) -> Option<Measure> {
    match scene {
        "probe" => Some(probe),
        "stack" => Some(stack),
        "quadruped" => Some(quadruped),
        "humanoid" => Some(humanoid),
        "gyroscope" => Some(gyroscope),
        "double-four-bar" => Some(double_four_bar),
        _ => None,
    }
}

/// The columns of a run.
pub struct Motion(Vec<(String, Vec<f64>)>);

impl Motion {
    pub fn parse(csv: &str) -> Result<Self> {
        let mut lines = csv.lines().map(|line| line.split(','));
        let header = lines.next().context("the run wrote no CSV")?;
        let mut columns = Vec::from_iter(header.map(|name| (name.to_owned(), Vec::new())));
        for (cell, index) in lines.flat_map(|line| line.zip(0..)) {
            columns[index].1.push(cell.parse()?);
        }
        Ok(Self(columns))
    }

    fn column(&self, name: &str) -> Result<&[f64]> {
        let found = self.0.iter().find(|column| column.0 == name);
        Ok(&found.with_context(|| format!("the run has no column {name}"))?.1)
    }

    fn last(&self, name: &str) -> Result<f64> {
        self.column(name)?.last().copied().context("the run has no rows")
    }

    fn last_second(&self, name: &str) -> Result<&[f64]> {
        let times = self.column("t")?;
        let start = times.last().context("the run has no rows")? - 1.0;
        Ok(&self.column(name)?[times.partition_point(|&t| t <= start)..])
    }

    fn late_mean(&self, name: &str) -> Result<f64> {
        let values = self.last_second(name)?;
        Ok(values.iter().sum::<f64>() / values.len() as f64)
    }
}

/// The hand is 2 mm below where the ball can be, on 1000 N/m, and friction is 0.5.
fn probe(motion: &Motion) -> Result<Vec<(&'static str, f64)>> {
    Ok(vec![
        ("normal_force_error", (motion.late_mean("ball.contact_fz")? / 2.0 - 1.0).abs()),
        ("friction_force_error", (motion.late_mean("ball.contact_fx")? + 1.0).abs()),
    ])
}

fn stack(motion: &Motion) -> Result<Vec<(&'static str, f64)>> {
    let mut moved = 0.0_f64;
    for axis in ["x", "y", "z"] {
        let values = motion.column(&format!("cube4.{axis}"))?;
        moved = moved.hypot(values[values.len() - 1] - values[0]);
    }
    Ok(vec![("top_moved", moved)])
}

fn quadruped(motion: &Motion) -> Result<Vec<(&'static str, f64)>> {
    standing(motion, &["FL", "FR", "HL", "HR"].map(|leg| format!("solo/{leg}_FOOT")), SOLO_MASS)
}

fn humanoid(motion: &Motion) -> Result<Vec<(&'static str, f64)>> {
    standing(motion, &["left", "right"].map(|leg| format!("talos/leg_{leg}_6_link")), TALOS_MASS)
}

fn standing(motion: &Motion, feet: &[String], mass: f64) -> Result<Vec<(&'static str, f64)>> {
    let (mut carried, mut slip) = (0.0, 0.0_f64);
    for foot in feet {
        let name = |quantity| format!("{foot}.{quantity}");
        carried += motion.late_mean(&name("contact_fz"))?;
        let (xs, ys) = (motion.last_second(&name("x"))?, motion.last_second(&name("y"))?);
        let travel = xs.iter().zip(ys).map(|(x, y)| (x - xs[0]).hypot(y - ys[0]));
        slip = travel.fold(slip, f64::max);
    }
    Ok(vec![("weight_error", (carried / (mass * 9.81) - 1.0).abs()), ("slip", slip)])
}

/// A level top precesses at `m g l / (I ω)`.
fn gyroscope(motion: &Motion) -> Result<Vec<(&'static str, f64)>> {
    let rate = 9.81 * 0.05 / (0.04 * 0.04 / 2.0 * 1000.0);
    Ok(vec![("precession_error", (motion.last("yaw.q")? / motion.last("t")? / rate - 1.0).abs())])
}

/// Exudyn's published run of this benchmark ends with the first crank's tip at (0.328457, 0.944519).
fn double_four_bar(motion: &Motion) -> Result<Vec<(&'static str, f64)>> {
    let (x, z) = (2.0 * motion.last("crank0.x")?, 2.0 * motion.last("crank0.z")?);
    Ok(vec![("tip_error", (x - 0.328457).hypot(z - 0.944519))])
}

#[test]
fn forces_are_averaged_over_the_last_second_alone() {
    let csv = "t,ball.contact_fz,ball.contact_fx\n0,9,9\n1,9,9\n1.5,2,-1\n2,3,-2\n";
    let figures = probe(&Motion::parse(csv).unwrap()).unwrap();
    assert_eq!(figures, [("normal_force_error", 0.25), ("friction_force_error", 0.5)]);
}
