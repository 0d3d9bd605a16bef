//! `identify` on logs of real machines, judged apart from it: by `torques`, on a log that it never saw.

use crate::Folder;
use crate::identify::{Table, rms};
use std::f64::consts::PI;
use std::path::PathBuf;

/// A fourth-order Butterworth filter, forwards and backwards. `cutoff` is in cycles a sample.
fn low_pass(mut values: Vec<f64>, cutoff: f64) -> Vec<f64> {
    let (sin, cos) = kinelet_math::sin_cos(2.0 * PI * cutoff);
    for _ in 0..2 {
        for pole in [PI / 8.0, 3.0 * PI / 8.0] {
            let (width, mut x, mut y) =
                (sin * kinelet_math::sin_cos(pole).1, [values[0]; 2], [values[0]; 2]);
            for value in &mut values {
                let fed = 0.5 * (1.0 - cos) * (*value + 2.0 * x[0] + x[1]);
                x = [*value, x[0]];
                *value = (fed + 2.0 * cos * y[0] - (1.0 - width) * y[1]) / (1.0 + width);
                y = [*value, y[0]];
            }
        }
        values.reverse();
    }
    values
}

/// Each joint's RMS error on the check log, resampled at `rate` and low-passed at `cutoff`, Hz.
fn errors(name: &str, logs: &[&str], rate: f64, cutoff: f64) -> Vec<f64> {
    let source = PathBuf::from(std::env::var_os("KINELET_REFERENCE").unwrap()).join("logs");
    let (folder, read) =
        (Folder::with_scene(""), |file| std::fs::read_to_string(source.join(file)).unwrap());
    folder.write("robot.urdf", read(format!("{name}.urdf")));
    logs.iter().for_each(|log| folder.write(log, read(format!("{name}-{log}.csv"))));
    assert_eq!(
        folder.kinelet(&format!("identify robot.urdf {} --out fit-", logs.join(" "))).status,
        0
    );

    let mut check = Table::parse(&read(format!("{name}-check.csv")));
    let t = check.get("t").to_vec();
    let even = Vec::from_iter(
        (0..).map(|k| t[0] + f64::from(k) / rate).take_while(|&it| it < t[t.len() - 1]),
    );
    for (name, values) in &mut check.0 {
        let sample = |&time: &f64| {
            let k = t.partition_point(|&it| it <= time);
            values[k - 1] + (values[k] - values[k - 1]) * (time - t[k - 1]) / (t[k] - t[k - 1])
        };
        *values = if name == "t" {
            even.clone()
        } else {
            low_pass(even.iter().map(sample).collect(), cutoff / rate)
        };
    }
    folder.write("check.csv", check.text());
    let predicted =
        folder.table("torques fit-/robot.urdf check.csv --drives fit-/robot.drives.toml");
    let errors = check.0.iter().filter(|it| it.0.ends_with(".tau")).map(|(name, measured)| {
        // The filter has not settled at the ends.
        rms((50..even.len() - 50).map(|k| predicted.get(name)[k] - measured[k]))
    });
    let errors = Vec::from_iter(errors);
    println!("{name}: {errors:.4?} N·m");
    errors
}

/// The bounds are the lesser of the errors of the URDF and of plain least squares.
#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn an_industrial_arm_is_fitted_better_than_by_plain_least_squares() {
    let errors = errors("tx40", &["fit"], 1000.0, 20.0);
    assert!(
        errors
            .iter()
            .zip([2.15, 3.89, 1.42, 0.70, 2.4, 2.24])
            .all(|(error, bound)| *error <= bound)
    );
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn a_double_pendulum_is_fitted_as_well_as_by_plain_least_squares() {
    let errors = errors("pendulum", &["fit-1", "fit-2", "fit-3"], 500.0, 10.0);
    assert!(errors.iter().zip([0.231, 0.204]).all(|(error, bound)| *error <= bound));
}
