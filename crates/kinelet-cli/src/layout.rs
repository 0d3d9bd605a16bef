//! Figures and tables for people.

use kinelet_robot::CoordinateKind;

/// Four significant digits; `none` for a limit that is infinite.
pub(crate) fn rounded(value: f64) -> String {
    match format!("{value:.3e}").parse::<f64>() {
        Ok(value) if value == 0.0 || (1e-4..1e7).contains(&value.abs()) => {
            (value + 0.0).to_string()
        }
        Ok(value) if value.is_finite() => format!("{value:e}"),
        _ => "none".to_owned(),
    }
}

/// The units of a coordinate's position, speed and effort.
pub(crate) fn units(kind: CoordinateKind) -> [&'static str; 3] {
    if kind == CoordinateKind::Length { ["m", "m/s", "N"] } else { ["rad", "rad/s", "N·m"] }
}

/// Rows of cells as lines whose columns line up.
pub(crate) fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    /// One long name should not push every other row off the screen.
    const WIDEST: usize = 64;
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (cell, column) in rows.iter().flat_map(|row| row.iter().zip(0..)) {
        widths[column] = cell.chars().count().min(WIDEST).max(widths[column]);
    }
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
        String::from_iter(cells).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
