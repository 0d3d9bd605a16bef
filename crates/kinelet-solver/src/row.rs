//! The flags and numbers that every constraint row has.

use kinelet_math::Real;

use crate::{Kind, Mode};

/// Everything about a row but its Jacobians: `c = J v + bias + softness · impulse`.
///
/// Units follow the Jacobian's; those given here are for a row whose `J v` is in m/s. Every
/// setting lasts until it is changed. A solve checks the numbers of each active row, and its error
/// names the row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Row<T> {
    pub(crate) kind: Kind<T>,
    pub(crate) bias: T,
    pub(crate) softness: T,
    pub(crate) impulse: T,
    pub(crate) residual: T,
    pub(crate) inverse_effective_mass: T,
    pub(crate) valid: bool,
    pub(crate) disabled: bool,
    pub(crate) redundant: bool,
    pub(crate) broken: bool,
    pub(crate) free: bool,
}

impl<T: Real> Row<T> {
    /// An active, rigid row with no bias.
    pub const fn new(kind: Kind<T>) -> Self {
        Self {
            kind,
            bias: T::ZERO,
            softness: T::ZERO,
            impulse: T::ZERO,
            residual: T::ZERO,
            inverse_effective_mass: T::ZERO,
            valid: true,
            disabled: false,
            redundant: false,
            broken: false,
            free: false,
        }
    }

    /// The same row with another [`bias`](Self::bias).
    #[must_use]
    pub const fn with_bias(self, bias: T) -> Self {
        Self { bias, ..self }
    }

    /// The same row with another [`softness`](Self::softness).
    #[must_use]
    pub const fn with_softness(self, softness: T) -> Self {
        Self { softness, ..self }
    }

    /// What the impulse may be.
    pub const fn kind(&self) -> Kind<T> {
        self.kind
    }

    /// Sets the kind. A free row stays free.
    pub const fn set_kind(&mut self, kind: Kind<T>) {
        self.kind = kind;
    }

    /// Free if set so; otherwise unilateral for the kinds `Unilateral` and `ContactNormal`, and
    /// lock for the rest.
    #[doc(alias = "GetMode")]
    pub const fn mode(&self) -> Mode {
        match self.kind {
            _ if self.free => Mode::Free,
            Kind::Unilateral | Kind::ContactNormal => Mode::Unilateral,
            _ => Mode::Lock,
        }
    }

    /// Sets the mode. `Free` keeps the kind for later. The others keep a kind that has that mode,
    /// and replace any other by `Bilateral` or `Unilateral`.
    #[doc(alias = "SetMode")]
    pub const fn set_mode(&mut self, mode: Mode) {
        self.free = matches!(mode, Mode::Free);
        match (self.mode(), mode) {
            (Mode::Unilateral, Mode::Lock) => self.kind = Kind::Bilateral,
            (Mode::Lock, Mode::Unilateral) => self.kind = Kind::Unilateral,
            _ => {}
        }
    }

    /// Whether the mode is unilateral.
    #[doc(alias = "IsUnilateral")]
    pub const fn is_unilateral(&self) -> bool {
        matches!(self.mode(), Mode::Unilateral)
    }

    /// Whether solvers use the row: it is valid, and not disabled, redundant, broken or free.
    #[doc(alias = "IsActive")]
    pub const fn is_active(&self) -> bool {
        self.valid && !(self.disabled || self.redundant || self.broken || self.free)
    }

    /// Whether the row's data can be used. Its owner clears this when, say, a body is gone.
    #[doc(alias = "IsValid")]
    pub const fn is_valid(&self) -> bool {
        self.valid
    }

    /// Sets [`is_valid`](Self::is_valid).
    pub const fn set_valid(&mut self, valid: bool) {
        self.valid = valid;
    }

    /// Whether the user has switched the row off.
    #[doc(alias = "IsDisabled")]
    pub const fn is_disabled(&self) -> bool {
        self.disabled
    }

    /// Sets [`is_disabled`](Self::is_disabled).
    #[doc(alias = "SetDisabled")]
    pub const fn set_disabled(&mut self, disabled: bool) {
        self.disabled = disabled;
    }

    /// Whether the row is left out because others imply it. No solver sets this, and none needs it.
    #[doc(alias = "IsRedundant")]
    pub const fn is_redundant(&self) -> bool {
        self.redundant
    }

    /// Sets [`is_redundant`](Self::is_redundant).
    #[doc(alias = "SetRedundant")]
    pub const fn set_redundant(&mut self, redundant: bool) {
        self.redundant = redundant;
    }

    /// Whether the row has given way under load. Its owner decides that.
    #[doc(alias = "IsBroken")]
    pub const fn is_broken(&self) -> bool {
        self.broken
    }

    /// Sets [`is_broken`](Self::is_broken).
    #[doc(alias = "SetBroken")]
    pub const fn set_broken(&mut self, broken: bool) {
        self.broken = broken;
    }

    /// Whether two rows agree in their four flags and their mode. `==` compares the numbers too.
    pub fn same_flags(&self, other: &Self) -> bool {
        let flags = |row: &Self| (row.valid, row.disabled, row.redundant, row.broken, row.mode());
        flags(self) == flags(other)
    }

    /// The constant term of the residual, m/s. A row that removes a position error `e` in one step
    /// `h` has `e / h`.
    #[doc(alias = "Get_b_i", alias = "b_i")]
    pub const fn bias(&self) -> T {
        self.bias
    }

    /// Sets the [`bias`](Self::bias), m/s.
    #[doc(alias = "Set_b_i")]
    pub const fn set_bias(&mut self, bias: T) {
        self.bias = bias;
    }

    /// How much the row yields to its own impulse, 1/kg; zero or more. A spring `k` with a damper
    /// `d`, over a step `h`, has `1 / (h d + h² k)`.
    #[doc(alias = "Get_cfm_i", alias = "cfm")]
    pub const fn softness(&self) -> T {
        self.softness
    }

    /// Sets the [`softness`](Self::softness), 1/kg.
    #[doc(alias = "Set_cfm_i")]
    pub const fn set_softness(&mut self, softness: T) {
        self.softness = softness;
    }

    /// The impulse of the last solve, N·s, from which the next one starts.
    #[doc(alias = "Get_l_i", alias = "l_i")]
    pub const fn impulse(&self) -> T {
        self.impulse
    }

    /// Sets the [`impulse`](Self::impulse), N·s. No velocity changes.
    #[doc(alias = "Set_l_i")]
    pub const fn set_impulse(&mut self, impulse: T) {
        self.impulse = impulse;
    }

    /// The residual `c` as last computed, by a solve or on request, m/s.
    #[doc(alias = "Get_c_i", alias = "c_i")]
    pub const fn residual(&self) -> T {
        self.residual
    }

    /// Records a residual, m/s, for a solver of your own.
    pub const fn set_residual(&mut self, residual: T) {
        self.residual = residual;
    }

    /// `J M⁻¹ Jᵀ + softness` as last refreshed or set, 1/kg.
    #[doc(alias = "Get_g_i", alias = "g_i")]
    pub const fn inverse_effective_mass(&self) -> T {
        self.inverse_effective_mass
    }

    /// Sets the inverse effective mass outright, 1/kg, until the next refresh or solve.
    #[doc(alias = "Set_g_i")]
    pub const fn set_inverse_effective_mass(&mut self, inverse_effective_mass: T) {
        self.inverse_effective_mass = inverse_effective_mass;
    }
}

impl<T: Real> Default for Row<T> {
    fn default() -> Self {
        Self::new(Kind::Bilateral)
    }
}
