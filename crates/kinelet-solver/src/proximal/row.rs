//! The law of one row, or of the three of a point: where friction is decided.

use kinelet_math::{Real, abs, clamp, max, min, sqrt};

use super::jacobian::Span;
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
    /// Whether its impulses had to be updated: in the last step, and then in this one. An update also takes
    /// out the error in velocity that has gathered, so its impulses are a worse start than they seem.
    pub is_updated: bool,
    /// Set it if it is one of several stuck points that leave two bodies no relative motion, or if it carries
    /// nothing. A solve clears it unless all of its island's rows have it.
    pub locks: bool,

    pub(super) is_triple: bool,
    pub(super) diagonal: [T; 3],
    pub(super) span: Span,
    /// Its island, and how many rows lie between it and that island's next.
    pub(super) island: u32,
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
    /// Whether its rates ask for friction that is within the disc.
    is_inside: bool,
    pub(super) mode: Mode,
    /// Its mode when Newton's matrix was last factored.
    pub(super) factored_mode: Mode,
    /// Whether it slid then. Friction that has since lost its load has the same mode, but no stiffness.
    pub(super) factored_sliding: bool,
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
        is_updated: false,
        locks: false,
        is_triple: false,
        diagonal: [T::ZERO; 3],
        span: Span::EMPTY,
        island: NONE,
        skip: NONE,
        center: [T::ZERO; 3],
        residual: [T::ZERO; 3],
        earlier: [T::ZERO; 3],
        slope: [T::ZERO; 3],
        gain: [T::ZERO; 2],
        radius: T::ZERO,
        load: T::ZERO,
        mismatch: T::ZERO,
        is_inside: false,
        mode: Mode { holds: false, grips: false },
        factored_mode: Mode { holds: false, grips: false },
        factored_sliding: false,
    };

    pub(super) fn reset(&mut self, span: Span, is_triple: bool, diagonal: [T; 3]) {
        (self.span, self.is_triple, self.diagonal) = (span, is_triple, diagonal);
        let [a, b, c] = diagonal;
        self.inverse_mass = if is_triple { (a + b + c) * T::of(1.0 / 3.0) } else { a };
        (self.bias, self.impulse) = ([T::ZERO; 3], [T::ZERO; 3]);
        (self.low, self.high, self.cone) = (-T::INFINITY, T::INFINITY, Cone::Disc(T::INFINITY));
        (self.compliance, self.speed, self.grips) = (T::ZERO, T::ZERO, true);
        (self.is_updated, self.locks, self.is_inside) = (false, false, false);
    }

    /// Gives a row that reaches no velocity its result.
    pub(super) fn leave_out(&mut self) {
        (self.impulse, self.center, self.residual) = ([T::ZERO; 3], [T::ZERO; 3], self.bias);
        self.island = NONE;
    }

    /// The rate that a unit impulse in each row gives that row: the diagonal of `J M⁻¹ Jᵀ`.
    #[inline]
    pub const fn diagonal(&self) -> [T; 3] {
        self.diagonal
    }

    /// Whether the last solve found that friction holds its second and third row still.
    #[inline]
    pub fn sticks(&self) -> bool {
        self.grips && self.is_inside
    }

    /// `bias + B u`, after a solve.
    #[inline]
    pub fn rate(&self) -> [T; 3] {
        let [first, second, third] = self.residual;
        [first - self.compliance * self.center[0], second, third]
    }

    /// Whether anything can move along it.
    fn moves(&self) -> bool {
        self.inverse_mass >= T::MIN_POSITIVE * T::of(1.0 / SOFTNESS)
    }

    /// Whether nothing bounds its impulses, and it is no spring along which nothing moves.
    pub(super) fn is_equality(&self) -> bool {
        let is_free = self.low == -T::INFINITY && self.high == T::INFINITY;
        is_free
            && self.cone == Cone::Disc(T::INFINITY)
            && (self.compliance == T::ZERO || self.diagonal[0] > T::ZERO)
    }

    /// Whether it is a point that presses and sticks, and can move every way.
    pub(super) fn is_stuck_point(&self) -> bool {
        let presses = matches!(self.cone, Cone::Sliding(_)) && self.impulse[0] > self.low;
        presses && self.sticks() && self.diagonal.iter().all(|it| *it > T::ZERO)
    }

    /// Whether it is a point, and these impulses are outside its bounds or its cone of friction.
    #[inline(always)]
    pub(super) fn lets_go(&self, impulses: &[T]) -> bool {
        let (Cone::Sliding(coefficient), &[normal, a, b]) = (self.cone, impulses) else {
            return false;
        };
        let radius = coefficient * normal;
        !(normal > self.low && normal < self.high && a * a + b * b < radius * radius)
    }

    /// Takes the impulses of an equality as its result.
    pub(super) fn hold(&mut self) {
        (self.center, self.grips, self.is_inside) = (self.impulse, self.is_triple, true);
        self.is_updated = true;
    }

    /// Starts from impulses that are within their bounds.
    pub(super) fn start(&mut self) {
        if !matches!(self.cone, Cone::Turning(..)) {
            self.impulse[0] = clamp(self.impulse[0], self.low, self.high);
        }
        self.center = self.impulse;
    }

    /// Sets what only an update needs.
    pub(super) fn prepare(&mut self) {
        let softness = self.inverse_mass * T::of(SOFTNESS);
        let gain = if self.moves() { T::ONE / softness } else { T::ZERO };
        self.gain =
            [if self.compliance > softness { T::ONE / self.compliance } else { gain }, gain];
        (self.load, self.mismatch) = (self.impulse[0], T::ZERO);
        (self.slope, self.is_updated) = ([T::ZERO; 3], true);
    }

    /// How much more friction its normal impulse allows than it was allowed, unless it needs neither.
    pub(super) fn friction_mismatch(&self) -> T {
        let Cone::Sliding(coefficient) = self.cone else { return T::ZERO };
        let [normal, a, b] = self.impulse;
        let radius = coefficient * normal;
        let is_idle = self.mode.grips && a * a + b * b <= radius * radius;
        if is_idle { T::ZERO } else { coefficient * (normal - self.load) }
    }

    /// Moves its load by this `share` of the way to its normal impulse.
    pub(super) fn relax_load(&mut self, share: T) {
        let share = if self.mismatch == T::ZERO { T::ONE } else { share };
        self.load += (self.impulse[0] - self.load) * share;
    }

    /// Takes the friction bounds from this normal `load`. `last_load` carries a point's load
    /// to the rows that follow it.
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
    fn rigid_lanes(&self) -> [bool; 3] {
        [self.mode.holds && self.compliance == T::ZERO, self.mode.grips, self.mode.grips]
    }

    /// Whether the rates of those are within `goal`.
    pub(super) fn is_within(&self, goal: T) -> bool {
        let (rigid, goal) = (self.rigid_lanes(), goal + self.rounding());
        (0..3).all(|k| !rigid[k] || abs(self.residual[k]) <= goal)
    }

    /// Its impulses, but `λ̂` for those rows if they are to `keep` it.
    pub(super) fn next_center(&self, keep: bool) -> [T; 3] {
        let rigid = self.rigid_lanes();
        core::array::from_fn(|k| if keep && rigid[k] { self.center[k] } else { self.impulse[k] })
    }

    /// Sets its residual, where `B u` gives these `rates`.
    pub(super) fn take_rates(&mut self, rates: [T; 3]) {
        self.residual = core::array::from_fn(|k| self.bias[k] + rates[k]);
        self.residual[0] += self.compliance * self.center[0];
    }

    /// The error in its rates that no solve can remove.
    pub(super) fn rounding(&self) -> T {
        let give = clamp(self.compliance, self.inverse_mass * T::of(0.01), self.inverse_mass);
        (self.speed + largest(self.impulse) * give) * (T::of(4.0) * T::EPSILON)
    }

    /// Moves `λ̂` to `center`.
    pub(super) fn recenter(&mut self, center: [T; 3]) {
        self.residual[0] += self.compliance * (center[0] - self.center[0]);
        self.center = center;
    }

    /// `λ̂ − c / R`, after this `share` of Newton's step.
    pub(super) fn trial(&self, share: T) -> [T; 3] {
        let lane =
            |k: usize, gain: T| self.center[k] - (self.residual[k] + self.slope[k] * share) * gain;
        [lane(0, self.gain[0]), lane(1, self.gain[1]), lane(2, self.gain[1])]
    }

    /// The impulses nearest to `trial` that are within the bounds.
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
    pub(super) fn slides(&self) -> bool {
        self.is_triple && !self.mode.grips && self.radius > T::ZERO
    }

    /// Whether it has a part in Newton's matrix.
    pub(super) fn is_stiff(&self) -> bool {
        self.mode.holds || self.mode.grips || self.slides()
    }

    /// `G`: for the first row, then the entries `aa`, `ab` and `bb` of the other two.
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
    pub(super) fn demand(&self, free: T) -> T {
        let wanted = -(self.bias[0] + free) / (self.inverse_mass + self.compliance);
        let rate = abs(clamp(wanted, self.low, self.high)) * self.inverse_mass;
        if rate < T::INFINITY { rate } else { T::ZERO }
    }

    /// The error in its rates, with `λ̂` at the impulses. Sliding friction may be off by the share `slack`
    /// of itself.
    ///
    /// That is how far a step of Jacobi's method would move the impulses. Between the bounds it is taken
    /// from the rate itself, which a large impulse would round away.
    pub(super) fn find_error(&mut self, slack: T) -> T {
        if !self.moves() {
            return T::ZERO;
        }
        let (own, rest, w) = (self.impulse, self.residual, self.inverse_mass);
        let mass = T::ONE / w;
        let step =
            rest[0] * if self.compliance > T::ZERO { T::ONE / (w + self.compliance) } else { mass };
        let (wanted, mut error) = (own[0] - step, abs(step));
        if wanted <= self.low || wanted >= self.high {
            error = abs(clamp(wanted, self.low, self.high) - own[0]);
            if matches!(self.cone, Cone::Turning(..)) {
                error -= max(self.high, abs(own[0])) * slack;
            }
        }
        if self.is_triple {
            let (a, b, radius) = (own[1] - rest[1] * mass, own[2] - rest[2] * mass, self.radius);
            let square = a * a + b * b;
            self.is_inside = square <= radius * radius && radius > T::ZERO;
            let across = if self.is_inside {
                max(abs(rest[1]), abs(rest[2])) * mass
            } else {
                let share = if radius > T::ZERO { radius / sqrt(square) } else { T::ZERO };
                let allowed = max(radius, max(abs(own[1]), abs(own[2]))) * slack;
                max(abs(a * share - own[1]), abs(b * share - own[2])) - allowed
            };
            error = max(error, across);
        }
        error * w
    }

    /// `R |λ|`: the error in its rates if `λ̂` were zero.
    pub(super) fn soft_rate(&self) -> T {
        min(largest(self.impulse) * self.inverse_mass * T::of(SOFTNESS), T::INFINITY)
    }
}
