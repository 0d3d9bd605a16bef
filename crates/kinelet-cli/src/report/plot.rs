//! Signals against time, cut down to what a page can hold.

use super::envelope::Envelope;
use super::pack;
use serde_json::{Value, json};

/// As many as there are colours to tell them apart.
const MOST_SERIES: usize = 12;
/// The stretches of all the plots together; each takes 22 bytes of the page.
const MOST_STRETCHES: usize = 50_000;

/// Signals that share an axis.
pub(super) struct Plot {
    /// The heading that it is listed under.
    pub(super) section: String,
    pub(super) title: String,
    pub(super) unit: String,
    /// The unit of the other axis, if that is not time.
    pub(super) against: Option<&'static str>,
    pub(super) series: Vec<(String, Envelope)>,
    /// Levels that a signal should stay within on either side of zero, with their names.
    pub(super) limits: Vec<(&'static str, f64)>,
}

impl Plot {
    pub(super) fn new(section: &str, title: &str, unit: &str) -> Self {
        let [section, title, unit] = [section, title, unit].map(str::to_owned);
        Self { section, title, unit, against: None, series: Vec::new(), limits: Vec::new() }
    }

    /// Keeps the series with the greatest peaks, in their order.
    fn keep_greatest(&mut self) {
        let mut ranked = Vec::from_iter(self.series.drain(..).enumerate());
        // The bits of a size rank as the size does.
        ranked.sort_by_cached_key(|(_, (_, signal))| !signal.peak().abs().to_bits());
        ranked.truncate(MOST_SERIES);
        ranked.sort_by_key(|(index, _)| *index);
        self.series = ranked.into_iter().map(|(_, series)| series).collect();
    }
}

/// With times counted from `start`, so that they fit an `f32`.
pub(super) fn to_json(plots: Vec<Plot>, start: f64) -> Vec<Value> {
    let shown: usize = plots.iter().map(|plot| plot.series.len().min(MOST_SERIES)).sum();
    let stretches = (MOST_STRETCHES / shown.max(1)).max(16);
    let plots = plots.into_iter().map(|mut plot| {
        let recorded = plot.series.len();
        let start = if plot.against.is_some() { 0.0 } else { start };
        plot.keep_greatest();
        let series = Vec::from_iter(plot.series.into_iter().map(|(name, mut signal)| {
            signal.thin_to(stretches);
            let points =
                signal.points().into_iter().flat_map(|[t, y]| [(t - start) as f32, y as f32]);
            json!({ "name": name, "stretch": signal.width(), "points": pack(points) })
        }));
        json!({
            "section": plot.section,
            "title": plot.title,
            "unit": plot.unit,
            "against": plot.against,
            "recorded": recorded,
            "series": series,
            "limits": plot.limits,
        })
    });
    plots.collect()
}
