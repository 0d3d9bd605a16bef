//! One contact point in a substep: its rows, and the laws of its normal and of Coulomb friction.
//!
//! Its rows constrain the velocity of the second surface over the first at the *end* of the substep:
//! that at the middle poses, plus `h κ / 2`. `κ` is how fast that velocity changes as the bodies move
//! on, and comes from the difference between this substep and the last.

use kinelet_math::{Real, Vector3, abs, max, min, mul, perpendiculars, sqrt};
use kinelet_solver::proximal::{Cone, ProximalRow};

use super::Material;
use super::detect::SKIN;
use super::record::{Local, Record};
use crate::body::{Body, zero};
use crate::elastic::{Elastic, Ringing};
use crate::pool::NONE;
use crate::rows::EMPTY_ROW;
use crate::step::Substep;
use crate::triples::Triples;

/// A slip slower than this share of the speed that the normal force gives in one substep is the
/// solver's own error, and does not end static friction.
pub(super) const CREEP: f64 = 1e-3;

/// The gap, as a share of its skin, within which a point that carries a load rests.
pub(super) const RESTING: f64 = 0.1;

/// What holds a point's surfaces apart in this substep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Law {
    /// They may close their gap, and no more.
    Rigid,
    /// A spring and a damper.
    Compliant,
    /// Nothing yet: if they meet, they bounce.
    Waiting,
    /// They are in an impact.
    Struck,
    /// They have bounced, and may meet again.
    Bounced,
    /// Nothing that forces move can part them, or they are frozen together.
    Fixed,
}

/// The material with which two colliders meet, and the laws that it gives their points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mixed<T> {
    pub(super) material: Material<T>,
    /// The law of a point that can move, and does not yet rest.
    law: Law,
    pub(super) resists_turning: bool,
}

impl<T: Real> Mixed<T> {
    pub(super) fn new(material: Material<T>) -> Self {
        let law = match material.compliance {
            Some(_) => Law::Compliant,
            None if material.restitution.can_bounce() => Law::Waiting,
            None => Law::Rigid,
        };
        Self { material, law, resists_turning: material.resists_turning() }
    }
}

/// What an impact under way adds to the impulse of its compression.
#[derive(Clone, Copy)]
pub(super) struct Expansion<T> {
    /// The share of that impulse that gives the point its rate at the end.
    pub(super) wanted: T,
    /// The compression may have stopped far more than this point's own rate, and then a share beyond the
    /// restitution would make energy. So that part is at most the impulse that the point would need alone.
    pub(super) restitution: T,
    pub(super) most_beyond: T,
}

impl<T: Real> Expansion<T> {
    /// The whole impulse, after this `compression`.
    pub(super) fn after(&self, compression: T) -> T {
        compression
            + min(compression * self.wanted, compression * self.restitution + self.most_beyond)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Point<T: Real> {
    pub(super) colliders: [u32; 2],
    pub(super) bodies: [u32; 2],
    pub(super) feature: u32,
    /// Its place on the second collider, and from each centre of mass to its place on that body.
    pub(super) position: Vector3<T>,
    pub(super) levers: [Vector3<T>; 2],
    /// The normal, and the two tangents.
    pub(super) axes: [Vector3<T>; 3],
    /// In the middle of the substep.
    pub(super) separation: T,
    /// The overlap or slip that is too small to correct.
    pub(super) slop: T,
    /// The separation within which it is found at any speed.
    pub(super) skin: T,
    pub(super) mixed: Mixed<T>,
    /// Its share of its patch's area.
    pub(super) share: T,
    /// Whether it is an end of a line, and has given half of its share to a point in the middle.
    pub(super) is_halved: bool,
    /// Whether it is the first point of its patch.
    pub(super) leads: bool,
    /// This point's record from the last substep, and the first record of its pair.
    pub(super) record: u32,
    pub(super) first_record: u32,
    /// Whether its pair of colliders turned out to be touching.
    pub(super) touching: bool,

    /// Its rows in the solver. Those of rolling and spinning friction, if any, come next.
    pub(super) row: u32,
    pub(super) law: Law,
    /// Along its axes: the velocity at the middle poses, `κ` as measured, and what `κ` adds by the end.
    pub(super) velocity: Vector3<T>,
    pub(super) curvature: Vector3<T>,
    pub(super) turn: Vector3<T>,
    /// The normal part of `κ` as the last substep measured it.
    pub(super) earlier_curvature: T,
    /// What the normal row's bias has beyond the rate at the end.
    pub(super) allowance: T,
    /// The separation at the end is `reach + h u₁ / 2`. A bounce changes it.
    pub(super) reach: T,
    /// The normal acceleration without any impact.
    pub(super) acceleration: T,
    pub(super) expansion: Expansion<T>,
    /// The normal rate at the end about which a compliant point's force is linearised.
    pub(super) guessed_rate: T,
    /// The impulses of impacts that are over, along its axes: of force, and of torque.
    pub(super) retired: [Vector3<T>; 2],
    pub(super) ringing: Ringing<T>,
    /// Where its surfaces were stuck together, from each centre of mass and in that body's axes.
    pub(super) anchors: Option<[Vector3<T>; 2]>,
    /// How far the second surface has crept since; after the solve, all that is to be corrected.
    pub(super) error: Vector3<T>,
}

/// The one of two estimates that is nearer to zero, or zero if they disagree.
fn minmod<T: Real>(a: T, b: T) -> T {
    if a * b <= T::ZERO {
        T::ZERO
    } else if abs(a) < abs(b) {
        a
    } else {
        b
    }
}

impl<T: Real> Point<T> {
    pub(super) const BLANK: Self = Self {
        colliders: [0; 2],
        bodies: [0; 2],
        feature: 0,
        position: zero(),
        levers: [zero(); 2],
        axes: [zero(); 3],
        separation: T::ZERO,
        slop: T::ZERO,
        skin: T::ZERO,
        mixed: Mixed { material: Material::new(), law: Law::Rigid, resists_turning: false },
        share: T::ONE,
        is_halved: false,
        leads: false,
        record: NONE,
        first_record: NONE,
        touching: false,
        row: NONE,
        law: Law::Rigid,
        velocity: zero(),
        curvature: zero(),
        turn: zero(),
        earlier_curvature: T::ZERO,
        allowance: T::ZERO,
        reach: T::ZERO,
        acceleration: T::ZERO,
        expansion: Expansion { wanted: T::ZERO, restitution: T::ZERO, most_beyond: T::ZERO },
        guessed_rate: T::ZERO,
        retired: [zero(); 2],
        ringing: Ringing::NONE,
        anchors: None,
        error: zero(),
    };

    /// The radius of the smaller shape.
    pub(super) fn size(&self) -> T {
        self.skin * T::of(1.0 / SKIN)
    }

    /// The components of a world vector along its axes.
    #[inline(always)]
    pub(super) fn along(&self, vector: &Vector3<T>) -> Vector3<T> {
        let [n, a, b] = &self.axes;
        Vector3::new(n.dot(vector), a.dot(vector), b.dot(vector))
    }

    /// The world vector with these components.
    #[inline(always)]
    pub(super) fn sum(&self, parts: &Vector3<T>) -> Vector3<T> {
        let [n, a, b] = &self.axes;
        n * parts.x + a * parts.y + b * parts.z
    }

    /// The normal rate at the start of the substep.
    pub(super) fn start_rate(&self) -> T {
        self.velocity.x - self.turn.x
    }

    /// The separation after half a substep at that rate.
    pub(super) fn middle_gap(&self, h: T) -> T {
        self.separation - self.turn.x * h * T::of(0.25)
    }

    /// The separation at the start of the substep.
    pub(super) fn start_gap(&self, h: T) -> T {
        self.middle_gap(h) - self.start_rate() * h * T::HALF
    }

    /// The normal rate at the end, after a solve.
    pub(super) fn end_rate(&self, row: &ProximalRow<T>) -> T {
        row.rate()[0] - self.allowance
    }

    /// A record's force, torque, velocity and `κ` along its own axes. They turn with the normal.
    #[inline(never)]
    fn transport(&self, old: &Record<T>) -> Local<T> {
        let ((u, v), [_, a, b]) = (perpendiculars(&old.normal), &self.axes);
        let [[au, av], [bu, bv]] = [[a.dot(&u), a.dot(&v)], [b.dot(&u), b.dot(&v)]];
        let turn =
            |it: &Vector3<T>| Vector3::new(it.x, au * it.y + av * it.z, bu * it.y + bv * it.z);
        let Local { force, torque, velocity, curvature } = &old.local;
        Local {
            force: turn(force),
            torque: turn(torque),
            velocity: turn(velocity),
            curvature: turn(curvature),
        }
    }

    /// Stands in for [`measure`](Self::measure) between bodies at rest, where the velocity, `κ` and creep are zero.
    fn rest(&mut self, old: &Record<T>) -> T {
        (self.velocity, self.curvature, self.turn, self.error) = (zero(), zero(), zero(), zero());
        (self.earlier_curvature, self.anchors) = (T::ZERO, old.anchored.then_some(old.anchors));
        T::ZERO
    }

    /// Finds its velocity, `κ` and its creep. Returns the speeds that were summed.
    #[inline(always)]
    fn measure(
        &mut self,
        [a, b]: [&Body<T>; 2],
        old: Option<(&Record<T>, &Local<T>)>,
        substep: &Substep<T>,
    ) -> T {
        let [on_a, on_b] = [
            a.now.velocity.shifted(&self.levers[0]).linear,
            b.now.velocity.shifted(&self.levers[1]).linear,
        ];
        self.velocity = self.along(&(on_b - on_a));
        self.anchors = None;
        let speeds = on_a.map(abs) + b.now.velocity.linear.map(abs);
        let speed = speeds.x + speeds.y + speeds.z;
        let Some((old, local)) = old.filter(|_| !(a.jumped || b.jumped)) else {
            (self.curvature, self.turn, self.earlier_curvature) = (zero(), zero(), T::ZERO);
            return speed;
        };
        let last = local.curvature;
        let curvature = (self.velocity - local.velocity) * (T::TWO / (substep.h + substep.last));
        (self.curvature, self.turn, self.earlier_curvature) = (curvature, zero(), last.x);
        if last != zero() {
            // A point that jumps across a face makes one difference wrong, but not two in a row.
            self.turn = curvature.zip_map(&last, minmod) * (substep.h * T::HALF);
            // Where it varies smoothly, as on a cam, its trend gives its mean over the second half.
            let (trend, earlier) = (curvature.x - last.x, last.x - old.earlier_curvature);
            if abs(trend - earlier) < (abs(last.x) + abs(earlier)) * T::of(0.3) {
                let ahead = min(substep.h / substep.last, T::ONE) * T::of(0.75);
                self.turn.x = (curvature.x + trend * ahead) * (substep.h * T::HALF);
            }
        }
        if old.anchored {
            let levers = [mul(&a.axes, &old.anchors[0]), mul(&b.axes, &old.anchors[1])];
            let moved = levers[1] - self.levers[1];
            let creep = self.along(&(a.now.offset_to(&b.now) + levers[1] - levers[0]));
            // Creep that a correction could not undo is written off, or it would be corrected for ever.
            let is_lost =
                old.corrected && max(abs(creep.y), abs(creep.z)) > self.slop * T::of(0.75);
            if moved.dot(&moved) < self.skin * self.skin && !is_lost {
                (self.anchors, self.error) = (Some(old.anchors), creep);
            }
        }
        speed
    }

    /// Adds its rows, started from the last substep's forces. Returns their inverse mass. If it `is_still`,
    /// both its bodies are at rest.
    #[inline(always)]
    pub(super) fn add_rows(
        &mut self,
        triples: &mut Triples<'_, '_, T>,
        old: Option<&Record<T>>,
        is_frozen: bool,
        is_still: bool,
    ) -> Option<T> {
        let (ends, substep) = (triples.sides.ends, triples.substep);
        let is_frozen = is_frozen && old.is_some_and(Record::is_loaded);
        let transported;
        let local = match old {
            Some(old) if old.normal != self.axes[0] => {
                transported = self.transport(old);
                &transported
            }
            Some(old) => &old.local,
            None => &const { Local::NONE },
        };
        let speed = match old.filter(|old| old.feature == self.feature && !is_frozen) {
            Some(same) if is_still && !same.corrected => self.rest(same),
            same => self.measure(ends, same.map(|same| (same, local)), substep),
        };
        let (index, row) = triples.add(&self.axes, Some(&self.levers))?;
        (self.row, self.retired, self.ringing) = (index, [zero(); 2], Ringing::NONE);
        (row.bias, row.speed, row.low) = ((self.velocity + self.turn).into(), speed, T::ZERO);
        let seconds = if old.is_some_and(|old| old.steady) { substep.warm_start } else { T::ZERO };
        row.impulse = (local.force * seconds).into();
        row.is_updated = old.is_some_and(|old| old.updated);
        self.set_friction_law(row, old, substep.h);
        self.set_normal_law(row, old.filter(|old| old.is_loaded()), substep);
        if is_frozen {
            self.freeze(row, substep);
        }
        let inverse_mass = row.inverse_mass;
        if self.mixed.resists_turning {
            self.add_turning_rows(triples, &(local.torque * seconds))?;
        }
        Some(inverse_mass)
    }

    /// Adds the rows of rolling and spinning friction, from this `guess` at their impulse. They are forces at
    /// arm's length, so that their rates compare with the others'.
    #[inline(never)]
    fn add_turning_rows(&self, triples: &mut Triples<'_, '_, T>, guess: &Vector3<T>) -> Option<()> {
        let ([a, b], arm) = (triples.sides.ends, self.size());
        let spin = b.now.velocity.angular - a.now.velocity.angular;
        let (_, row) = triples.add(&self.axes.map(|axis| axis * arm), None)?;
        row.bias = (self.along(&spin) * arm).into();
        row.cone =
            Cone::Turning(self.mixed.material.rolling / arm, self.mixed.material.spinning / arm);
        row.impulse = (guess / arm).into();
        Some(())
    }

    /// Chooses between the static and the dynamic coefficient. Coulomb's law itself is the solver's, in
    /// `kinelet_solver::proximal`'s `row`.
    fn set_friction_law(&self, row: &mut ProximalRow<T>, old: Option<&Record<T>>, h: T) {
        let start = self.velocity - self.turn;
        let mut speed = T::ZERO;
        if !old.is_some_and(|old| old.stuck) {
            let slip = sqrt(start.y * start.y + start.z * start.z);
            row.grips = old.map_or(slip == T::ZERO, |old| !old.is_loaded() && slip < self.slop / h);
            speed = if row.grips { T::ZERO } else { slip };
        }
        row.cone = Cone::Sliding(self.mixed.material.friction.at_velocity(speed));
    }

    fn set_normal_law(
        &mut self,
        row: &mut ProximalRow<T>,
        loaded: Option<&Record<T>>,
        substep: &Substep<T>,
    ) {
        let h = substep.h;
        (self.allowance, self.reach) = (T::ZERO, self.middle_gap(h));
        let rests = loaded.is_some() && self.start_gap(h) < self.skin * T::of(RESTING);
        self.law = if row.diagonal()[0] <= row.inverse_mass * T::of(EMPTY_ROW) {
            Law::Fixed
        } else if self.mixed.law == Law::Waiting && rests {
            Law::Rigid
        } else {
            self.mixed.law
        };
        match self.law {
            Law::Compliant => {
                loaded.into_iter().for_each(|old| self.keep_share(old.share, row.diagonal()[0], h));
                self.yield_about(row, self.start_rate(), substep);
            }
            Law::Rigid if rests || self.reach <= self.slop => {}
            Law::Rigid => self.allow(row, (self.reach + self.reach) / h),
            _ => row.high = T::ZERO,
        }
    }

    /// Lets the normal rate at the end be as low as `−rate`.
    pub(super) fn allow(&mut self, row: &mut ProximalRow<T>, rate: T) {
        row.bias[0] += rate - core::mem::replace(&mut self.allowance, rate);
    }

    /// Keeps a point that carries a load closed, and stuck if it is, whatever forces that takes.
    #[cold]
    #[inline(never)]
    fn freeze(&mut self, row: &mut ProximalRow<T>, substep: &Substep<T>) {
        if self.law == Law::Fixed {
            return;
        }
        self.allow(row, T::ZERO);
        (self.law, row.low, row.high, row.compliance) =
            (Law::Fixed, -T::INFINITY, T::INFINITY, T::ZERO);
        if let Some((stiffness, damping)) = self.mixed.material.compliance {
            let damper = Elastic::damper(damping * self.share, self.start_rate());
            Elastic { stiffness: stiffness * self.share, stretch: self.reach, ..damper }
                .apply(row, substep);
        }
        if row.grips && row.cone != Cone::Sliding(T::ZERO) {
            row.cone = Cone::Disc(T::INFINITY);
        }
    }

    /// Gives a compliant point's row the force `−(V(x₁) − V(x₀)) / (x₁ − x₀)`, where `V` is its spring's
    /// energy, linearised about the normal `rate` at the end. That keeps the energy even in a substep in
    /// which the surfaces meet or part.
    #[inline(never)]
    pub(super) fn yield_about(&mut self, row: &mut ProximalRow<T>, rate: T, substep: &Substep<T>) {
        let Some((stiffness, damping)) = self.mixed.material.compliance else { return };
        let (h, start) = (substep.h, self.start_rate());
        let (first, last) = (self.start_gap(h), self.reach + rate * h * T::HALF);
        self.allow(row, T::ZERO);
        (self.guessed_rate, row.high) = (rate, T::INFINITY);
        let damper = Elastic::damper(damping * self.share, start);
        let mut law = Elastic {
            stiffness: stiffness * self.share,
            stretch: self.reach,
            size: self.size(),
            ..damper
        };
        if law.frequency_squared(row.diagonal()[0], h) > T::PI * T::PI {
            law.damping = if first > self.slop { T::ZERO } else { law.damping };
        } else if max(first, last) > T::ZERO {
            // The share of the substep in contact, the mean force over the stiffness, and its slope.
            let depth = -min(min(first, last), T::ZERO);
            let share = if depth > T::ZERO { depth / abs(last - first) } else { T::ZERO };
            let slope = if last < first { share * (T::TWO - share) } else { share * share };
            let stretch = if slope > T::ZERO { -share * depth * T::HALF / slope } else { T::ZERO };
            law.stretch = stretch - (rate - start) * h * T::of(0.25);
            (law.stiffness, law.damping) = (law.stiffness * slope, law.damping * share);
        }
        let bias = row.bias[0];
        self.ringing = law.apply(row, substep);
        self.allowance = row.bias[0] - bias;
    }
}
