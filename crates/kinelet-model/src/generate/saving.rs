//! What a generated scene puts in a snapshot beside its world, in the order that [`Simulation`] does.
//!
//! [`Simulation`]: crate::Simulation

use super::step::Fields;
use crate::build::Builder;
use kinelet_math::Real;
use kinelet_state::StateSize;

pub(super) struct Saving {
    pub(super) size: StateSize,
    /// An expression for the parts to save.
    pub(super) saved: String,
    /// A statement that binds the `parts` to restore.
    pub(super) restored: String,
}

impl Saving {
    pub(super) fn of<T: Real>(built: &Builder<'_, T>, fields: &Fields) -> Self {
        let couplers = fields.couplers.iter().zip(&built.couplers);
        let mut parts = Vec::from_iter(
            couplers.map(|(name, it)| (format!("couplers.{name}"), StateSize::of(&it.value))),
        );
        let has_measures = built.scene.saves_measures();
        if has_measures {
            let sensors = built.sensors.iter().map(|(it, _)| StateSize::of(&it.value)).enumerate();
            parts.extend(sensors.map(|(index, size)| (format!("sensor_{index}"), size)));
            let sizes = built.measures.iter().map(|it| StateSize::of(it.running.value.state()));
            parts.extend(fields.measures.iter().map(|name| format!("measures.{name}")).zip(sizes));
        }
        let list = |before: &str, after: &str| {
            let items = parts.iter().map(|(field, _)| format!("{before}self.{field}{after}"));
            format!("[{}]", Vec::from_iter(items).join(", "))
        };
        let (count, lent) = (parts.len(), list("&mut ", ""));
        let (saved, of_type) = match has_measures {
            true => (
                format!("({} as [saved::Saved<Scalar>; {count}])", list("saved::Saved(&", ")")),
                "dyn ::kinelet::state::NumericState<Scalar>",
            ),
            false => ("self.saved_couplers()".into(), "Coupler<Scalar>"),
        };
        Self {
            size: parts.iter().fold(StateSize::ZERO, |sum, part| sum.plus(part.1)),
            saved,
            restored: format!("let mut parts: [&mut {of_type}; {count}] = {lent};"),
        }
    }
}
