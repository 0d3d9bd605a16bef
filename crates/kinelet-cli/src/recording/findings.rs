//! What stands out in a recording.

use kinelet_state::{RecordedChannel, RecordedTick, Recording};

/// A glitch bends a signal this many times as sharply as all but one tick in ten.
const GLITCH: f64 = 10.0;

/// One channel, and where a tick has its value.
pub(crate) struct Column<'a> {
    pub(crate) channel: &'a RecordedChannel,
    pub(crate) is_integer: bool,
    index: usize,
    is_narrow: bool,
}

/// For people.
pub(crate) struct Findings {
    /// Rows of a label and its text.
    pub(crate) facts: Vec<[String; 2]>,
    pub(crate) warnings: Vec<String>,
}

/// The integer channels, and then the real ones.
pub(crate) fn columns(recording: &Recording) -> Vec<Column<'_>> {
    let is_narrow = recording.bits() == 32;
    let lists = [(recording.integers(), true), (recording.reals(), false)].into_iter();
    let columns = lists.flat_map(|(channels, is_integer)| {
        let numbered = channels.iter().enumerate();
        numbered.map(move |(index, channel)| Column { channel, is_integer, index, is_narrow })
    });
    columns.collect()
}

impl Column<'_> {
    pub(crate) fn value(&self, tick: &RecordedTick) -> f64 {
        if self.is_integer { tick.integers[self.index] as f64 } else { tick.reals[self.index] }
    }

    /// With the fewest digits that read back as the same bits.
    pub(crate) fn text(&self, tick: &RecordedTick) -> String {
        match (self.is_integer, self.is_narrow) {
            (true, _) => tick.integers[self.index].to_string(),
            (false, true) => format!("{:?}", self.value(tick) as f32),
            (false, false) => format!("{:?}", self.value(tick)),
        }
    }

    /// The ticks with its least and its greatest finite value.
    pub(crate) fn extremes<'t>(&self, ticks: &'t [RecordedTick]) -> Option<[&'t RecordedTick; 2]> {
        let finite = ticks.iter().filter(|tick| self.value(tick).is_finite());
        let order = |a: &&RecordedTick, b: &&RecordedTick| self.value(a).total_cmp(&self.value(b));
        Some([finite.clone().min_by(order)?, finite.max_by(order)?])
    }

    /// The first tick at which an input leaves the line between its neighbours and comes straight back,
    /// by far more than is usual, and by how much.
    pub(crate) fn glitch<'t>(&self, ticks: &'t [RecordedTick]) -> Option<(&'t RecordedTick, f64)> {
        let bend = |[a, b, c]: &[RecordedTick; 3]| match c.number - a.number {
            2 => self.value(b) - 0.5 * (self.value(a) + self.value(c)),
            _ => 0.0,
        };
        let bends = Vec::from_iter(ticks.array_windows().map(bend));
        let mut sizes = Vec::from_iter(bends.iter().map(|it| it.abs()).filter(|it| it.is_finite()));
        sizes.sort_by(f64::total_cmp);
        let usual = sizes.get(sizes.len() * 9 / 10)?.max(f64::from(self.is_integer));
        // A step bends a signal twice, and a spike three times: by −½, 1 and −½ of its height.
        let is_spike = |&[before, at, after]: &[f64; 3]| {
            at.abs() > GLITCH * usual
                && [before, after].iter().all(|it| (it / at + 0.5).abs() < 0.2)
        };
        let first = bends.array_windows().position(is_spike).filter(|_| !self.channel.is_output)?;
        Some((&ticks[first + 2], bends[first + 1]))
    }
}

impl Findings {
    pub(crate) fn of(recording: &Recording) -> Self {
        let ticks = recording.ticks();
        let at = |tick: &RecordedTick| format!("tick {} ({} s)", tick.number, tick.time);
        let span = match ticks {
            [] => "none".to_owned(),
            [first, ..] => {
                format!("{}, from {} to {}", ticks.len(), at(first), at(&ticks[ticks.len() - 1]))
            }
        };
        let trigger = recording.reason().map(|reason| match recording.trigger() {
            Some(number) => match ticks.iter().find(|tick| tick.number == number) {
                Some(tick) => format!("{reason:?}, after {}", at(tick)),
                None => format!("{reason:?}, after tick {number}"),
            },
            None => format!("{reason:?}, before any tick"),
        });
        let facts = [
            ("precision", format!("f{}", recording.bits())),
            ("ticks", span),
            ("trigger", trigger.unwrap_or("lost".into())),
            ("saves of the state", recording.saves().count().to_string()),
        ];

        let mut warnings = Vec::from_iter(match recording.lost_ticks() {
            Some(0) => None,
            Some(lost) => Some(format!("it is torn or cut short: {lost} ticks are lost")),
            None => Some("its summary is lost, and ticks may be too".to_owned()),
        });
        for column in columns(recording) {
            let name = &column.channel.name;
            if let Some((tick, height)) = column.glitch(ticks) {
                let (height, tick) = (crate::layout::rounded(height), at(tick));
                warnings.push(format!("{name:?} has a glitch of {height} at {tick}"));
            }
            if let Some(tick) = ticks.iter().find(|tick| !column.value(tick).is_finite()) {
                warnings.push(format!("{name:?} is first {} at {}", column.text(tick), at(tick)));
            }
        }
        Self { facts: facts.map(|(label, text)| [label.to_owned(), text]).into(), warnings }
    }
}
