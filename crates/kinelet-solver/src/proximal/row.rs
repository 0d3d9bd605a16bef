//! The law of one row, or of the three of a point: where friction is decided.

use core::ops::Range;

use kinelet_math::{Real, abs, clamp, max, min, sqrt};

use super::{NONE, largest};

/// `R`, as a share of a row's inverse mass. Much less and `f32` cannot factor Newton's matrix, and a
/// loop locks where it lies flat. Much more and a heavy body on a light one takes many updates.
const SOFTNESS: f64 = 1e-4;

/// What bounds the second and the third row of a point, which lie in a disc.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cone<T> {
    /// A disc of this radius; infinity for none.
    Disc(T),
    /// Coulomb friction: a disc whose radius is this coefficient times the first row's impulse.
    Sliding(T),
    /// Rolling and spinning friction, for the rows that follow a `Sliding` point. These lengths times
    /// that point's normal impulse are the disc's radius, and the bound on the first row. The two must
    /// share a velocity, so that they are in one island.
    Turning(T, T),
}

/// Which of a point's rows are between their bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mode {
    pub(super) holds: bool,
    pub(super) grips: bool,
}

/// One row, or three. A single row uses the first entry of each array.
#[derive(Clone, Copy, Debug)]
pub struct ProximalRow<T> {
    /// The rates that it has with no change in velocity, less those that are wanted.
    pub bias: [T; 3],
    /// The rate that each unit of the first row's impulse allows. Zero is rigid.
    pub compliance: T,
    /// The least impulse of the first row.
    pub low: T,
    /// The most impulse of the first row.
    pub high: T,
    /// The bound on the other two.
    pub cone: Cone<T>,
    /// The impulses to start from, and then the result.
    pub impulse: [T; 3],
    /// Whether the other two are within their disc: as a first guess, and then as the result.
    pub grips: bool,
    /// The inverse mass that its softness is a share of. It starts as the mean of the
    /// [`diagonal`](Self::diagonal). Raise it for rows that may be nearly empty.
    pub inverse_mass: T,
    /// The size of the velocities that were summed for `bias`, whose rounding no solve can remove.
    pub speed: T,

    pub(super) is_triple: bool,
    pub(super) diagonal: [T; 3],
    pub(super) entries: [u32; 2],
    /// The first place of its island, and how many rows lie between it and that island's next.
    pub(super) first_place: u32,
    pub(super) skip: u32,
    /// `λ̂`.
    pub(super) center: [T; 3],
    /// `bias + B u + compliance λ̂`.
    pub(super) residual: [T; 3],
    /// Its rates before this update.
    pub(super) earlier: [T; 3],
    /// `B` times Newton's step.
    pub(super) slope: [T; 3],
    /// The inverse of the softness or of the compliance: for the first row, and for the other two.
    pub(super) gain: [T; 2],
    pub(super) radius: T,
    /// The normal impulse that bounds its friction in this update, and by how much the last update's
    /// result exceeded that, where it mattered.
    pub(super) load: T,
    pub(super) mismatch: T,
    pub(super) mode: Mode,
    /// Its mode when Newton's matrix was last factored.
    pub(super) factored_mode: Mode,
}

impl<T: Real> ProximalRow<T> {
    pub(super) const EMPTY: Self = Self {
        bias: [T::ZERO; 3],
        compliance: T::ZERO,
        low: T::ZERO,
        high: T::ZERO,
        cone: Cone::Disc(T::ZERO),
        impulse: [T::ZERO; 3],
        grips: false,
        inverse_mass: T::ZERO,
        speed: T::ZERO,
        is_triple: false,
        diagonal: [T::ZERO; 3],
        entries: [0; 2],
        first_place: NONE,
        skip: NONE,
        center: [T::ZERO; 3],
        residual: [T::ZERO; 3],
        earlier: [T::ZERO; 3],
        slope: [T::ZERO; 3],
        gain: [T::ZERO; 2],
        radius: T::ZERO,
        load: T::ZERO,
        mismatch: T::ZERO,
        mode: Mode { holds: false, grips: false },
        factored_mode: Mode { holds: false, grips: false },
    };

    #[inline(always)]
    pub(super) fn reset(&mut self, entries: [u32; 2], is_triple: bool, diagonal: [T; 3]) {
        (self.entries, self.is_triple, self.diagonal) = (entries, is_triple, diagonal);
        let [a, b, c] = diagonal;
        self.inverse_mass = if is_triple { (a + b + c) * T::of(1.0 / 3.0) } else { a };
        (self.bias, self.impulse) = ([T::ZERO; 3], [T::ZERO; 3]);
        (self.center, self.residual) = ([T::ZERO; 3], [T::ZERO; 3]);
        (self.low, self.high, self.cone) = (-T::INFINITY, T::INFINITY, Cone::Disc(T::INFINITY));
        (self.compliance, self.speed, self.grips) = (T::ZERO, T::ZERO, true);
    }

    /// The rate that a unit impulse in each row gives that row: the diagonal of `J M⁻¹ Jᵀ`.
    #[inline(always)]
    pub const fn diagonal(&self) -> [T; 3] {
        self.diagonal
    }

    /// Whether the last solve let its second and third row carry any impulse.
    #[inline(always)]
    pub fn rubs(&self) -> bool {
        self.radius > T::ZERO
    }

    /// `bias + B u`, after a solve.
    #[inline(always)]
    pub fn rate(&self) -> [T; 3] {
        let [first, second, third] = self.residual;
        [first - self.compliance * self.center[0], second, third]
    }

    #[inline(always)]
    pub(super) fn entry_range(&self) -> Range<usize> {
        self.entries[0] as usize..self.entries[1] as usize
    }

    /// Sets the gains, and starts from impulses that are within their bounds.
    #[inline(always)]
    pub(super) fn prepare(&mut self) {
        let softness = self.inverse_mass * T::of(SOFTNESS);
        let moves = softness >= T::MIN_POSITIVE;
        let gain = if moves { T::ONE / softness } else { T::ZERO };
        self.gain =
            [if self.compliance > softness { T::ONE / self.compliance } else { gain }, gain];
        if !matches!(self.cone, Cone::Turning(..)) {
            self.impulse[0] = clamp(self.impulse[0], self.low, self.high);
        }
        (self.center, self.load, self.mismatch) = (self.impulse, self.impulse[0], T::ZERO);
    }

    /// How much more friction its normal impulse allows than it was allowed, unless it needs neither.
    #[inline(always)]
    pub(super) fn friction_mismatch(&self) -> T {
        let Cone::Sliding(coefficient) = self.cone else { return T::ZERO };
        let [normal, a, b] = self.impulse;
        let radius = coefficient * normal;
        let is_idle = self.mode.grips && a * a + b * b <= radius * radius;
        if is_idle { T::ZERO } else { coefficient * (normal - self.load) }
    }

    /// Moves its load by this `share` of the way to its normal impulse.
    #[inline(always)]
    pub(super) fn relax_load(&mut self, share: T) {
        let share = if self.mismatch == T::ZERO { T::ONE } else { share };
        self.load += (self.impulse[0] - self.load) * share;
    }

    /// Takes the friction bounds from this normal `load`. `last_load` carries a point's load
    /// to the rows that follow it.
    #[inline(always)]
    pub(super) fn bound_friction(&mut self, load: T, last_load: &mut T) {
        self.radius = match self.cone {
            Cone::Disc(radius) => radius,
            Cone::Sliding(coefficient) => {
                *last_load = max(load, T::ZERO);
                coefficient * *last_load
            }
            Cone::Turning(rolling, spinning) => {
                (self.low, self.high) = (-spinning * *last_load, spinning * *last_load);
                rolling * *last_load
            }
        };
    }

    /// Gives a point the friction of the normal impulse in `trial`, if it had none or grips with that.
    #[inline(always)]
    pub(super) fn follow_load(&mut self, [normal, a, b]: &[T; 3]) {
        let Cone::Sliding(coefficient) = self.cone else { return };
        let load = max(min(*normal, self.high), T::ZERO);
        let radius = coefficient * load;
        if self.radius == T::ZERO || *a * *a + *b * *b < radius * radius {
            (self.load, self.radius) = (load, radius);
        }
    }

    pub(super) fn freeze_friction(&mut self, last_load: &mut T) {
        self.bound_friction(self.impulse[0], last_load);
        self.cone = Cone::Disc(self.radius);
    }

    /// Which of its rows are rigid and between their bounds.
    #[inline(always)]
    fn rigid_lanes(&self) -> [bool; 3] {
        [self.mode.holds && self.compliance == T::ZERO, self.mode.grips, self.mode.grips]
    }

    /// Whether the rates of those are within `goal`.
    #[inline(always)]
    pub(super) fn is_within(&self, goal: T) -> bool {
        let (rigid, goal) = (self.rigid_lanes(), goal + self.rounding());
        (0..3).all(|k| !rigid[k] || abs(self.residual[k]) <= goal)
    }

    /// Its impulses, but `λ̂` for those rows if they are to `keep` it.
    #[inline(always)]
    pub(super) fn next_center(&self, keep: bool) -> [T; 3] {
        let rigid = self.rigid_lanes();
        core::array::from_fn(|k| if keep && rigid[k] { self.center[k] } else { self.impulse[k] })
    }

    /// The error in its rates that no solve can remove.
    #[inline(always)]
    fn rounding(&self) -> T {
        let give = clamp(self.compliance, self.inverse_mass * T::of(0.01), self.inverse_mass);
        (self.speed + largest(self.impulse) * give) * T::of(4.0) * T::EPSILON
    }

    /// Moves `λ̂` to `center`.
    #[inline(always)]
    pub(super) fn recenter(&mut self, center: [T; 3]) {
        self.residual[0] += self.compliance * (center[0] - self.center[0]);
        self.center = center;
    }

    /// `λ̂ − c / R`, after this `share` of Newton's step.
    #[inline(always)]
    pub(super) fn trial(&self, share: T) -> [T; 3] {
        let lane =
            |k: usize, gain: T| self.center[k] - (self.residual[k] + self.slope[k] * share) * gain;
        [lane(0, self.gain[0]), lane(1, self.gain[1]), lane(2, self.gain[1])]
    }

    /// The impulses nearest to `trial` that are within the bounds.
    #[inline(always)]
    pub(super) fn project(&self, [normal, a, b]: [T; 3]) -> ([T; 3], Mode) {
        let holds = normal > self.low && normal < self.high;
        let normal = clamp(normal, self.low, self.high);
        if !self.is_triple {
            return ([normal, T::ZERO, T::ZERO], Mode { holds, grips: false });
        }
        let square = a * a + b * b;
        if square <= self.radius * self.radius && self.radius > T::ZERO {
            return ([normal, a, b], Mode { holds, grips: true });
        }
        let share = if self.radius > T::ZERO { self.radius / sqrt(square) } else { T::ZERO };
        ([normal, a * share, b * share], Mode { holds, grips: false })
    }

    /// Guesses that the rows which are between their bounds will stay there, and returns the impulses
    /// that this gives now. The softness is so small that the slightest residual would otherwise put
    /// them on a bound, from where Newton's method takes many iterations.
    #[inline(always)]
    pub(super) fn guess(&mut self) -> [T; 3] {
        let trial = self.trial(T::ZERO);
        let (mut impulse, mode) = self.project(trial);
        let own = self.impulse[0];
        let leaves_bound = if own <= self.low { trial[0] > own } else { trial[0] < own };
        let holds = own > self.low && own < self.high || leaves_bound && self.low < self.high;
        let is_rough = match self.cone {
            Cone::Sliding(coefficient) => holds && coefficient > T::ZERO,
            _ => self.radius > T::ZERO,
        };
        let grips = mode.grips || self.is_triple && self.grips && is_rough;
        impulse[0] = if holds { trial[0] } else { own };
        if grips {
            (impulse[1], impulse[2]) = (trial[1], trial[2]);
        }
        self.mode = Mode { holds, grips };
        impulse
    }

    /// Whether it slides under friction, so that its part of Newton's matrix varies with the velocity.
    #[inline(always)]
    pub(super) fn slides(&self) -> bool {
        self.is_triple && !self.mode.grips && self.radius > T::ZERO
    }

    /// `G`: for the first row, then the entries `aa`, `ab` and `bb` of the other two.
    #[inline(always)]
    pub(super) fn stiffness(&self) -> [T; 4] {
        let (o, first) = (T::ZERO, if self.mode.holds { self.gain[0] } else { T::ZERO });
        if !self.slides() {
            let gain = if self.mode.grips { self.gain[1] } else { o };
            return [first, gain, o, gain];
        }
        // Sliding friction turns with the slip, and does not grow with it.
        let [_, a, b] = self.trial(o);
        let square = max(a * a + b * b, self.radius * self.radius);
        let scale = self.gain[1] * (self.radius / sqrt(square)) / square;
        if scale < T::INFINITY {
            [first, scale * b * b, -scale * a * b, scale * a * a]
        } else {
            [first, o, o, o]
        }
    }

    /// The rate that the row has to stop, if forces alone change it by `free`.
    #[inline(always)]
    pub(super) fn demand(&self, free: T) -> T {
        let wanted = -(self.bias[0] + free) / (self.inverse_mass + self.compliance);
        let rate = abs(clamp(wanted, self.low, self.high)) * self.inverse_mass;
        if rate < T::INFINITY { rate } else { T::ZERO }
    }

    /// The error in its rates beyond rounding, with `λ̂` at the impulses. Sliding friction may be off
    /// by the share `slack` of itself.
    #[inline(always)]
    pub(super) fn error(&self, slack: T) -> T {
        let (own, w) = (&self.impulse, self.inverse_mass);
        if self.gain[1] == T::ZERO {
            return T::ZERO;
        }
        let (mass, rest) = (T::ONE / w, &self.residual);
        let first = if self.compliance > T::ZERO { T::ONE / (w + self.compliance) } else { mass };
        let (wanted, mode) = self.project([
            own[0] - rest[0] * first,
            own[1] - rest[1] * mass,
            own[2] - rest[2] * mass,
        ]);
        let mut errors =
            [abs(wanted[0] - own[0]), abs(wanted[1] - own[1]), abs(wanted[2] - own[2])];
        // Between the bounds that is the rate itself, which a large impulse would round away.
        if mode.holds {
            errors[0] = abs(rest[0]) * first;
        }
        if mode.grips {
            errors = [errors[0], abs(rest[1]) * mass, abs(rest[2]) * mass];
        } else if self.is_triple {
            let allowed = max(self.radius, max(abs(own[1]), abs(own[2]))) * slack;
            errors =
                [errors[0], max(errors[1] - allowed, T::ZERO), max(errors[2] - allowed, T::ZERO)];
        }
        if !mode.holds && matches!(self.cone, Cone::Turning(..)) {
            errors[0] = max(errors[0] - max(self.high, abs(own[0])) * slack, T::ZERO);
        }
        largest(errors) * w - self.rounding()
    }

    /// `R |λ|`: the error in its rates if `λ̂` were zero.
    #[inline(always)]
    pub(super) fn soft_rate(&self) -> T {
        min(largest(self.impulse) * self.inverse_mass * T::of(SOFTNESS), T::INFINITY)
    }
}
