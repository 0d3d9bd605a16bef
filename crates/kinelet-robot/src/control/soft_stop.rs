//! Braking before a position limit, whatever the law asks for.
//!
//! The method is a control barrier function on each joint's speed. At a distance `d` from its stop,
//! a joint that can brake at `b` may approach at
//!
//! `s(d) = √(2 b d + (b / ω)²) − b / ω`,
//!
//! which is the braking parabola far away and `ω d` close by. Its approach speed `u` stays under
//! that if its acceleration towards the stop is at most `ω (s − u) − u ds/dd`. Forward dynamics
//! gives the law's accelerations, those beyond this bound are cut, and the mass matrix turns the
//! cuts back into torques. A joint that is already too fast brakes by a further `(u² − s²) / d`,
//! which sheds the excess in half the distance left.

use kinelet_math::{Real, abs, all_finite, clamp, max, min, sqrt};
use kinelet_state::{Arena, Word};

use super::radian;
use crate::configuration::{at, copy};
use crate::{
    Controller, Coordinate, CoordinateKind, Dynamics, Loads, Losses, RobotError, Saturation,
};

/// The share of a motor's spare torque that braking counts on. The rest covers errors in the model.
const BRAKING_SHARE: f64 = 0.5;
/// The share of a motor's torque that is counted as spare, however large its load.
const LEAST_SPARE: f64 = 0.1;
/// Farther than this from its stop, rad, a slow joint is left alone. It may be pressing on
/// something, and so not accelerating as its torque suggests.
const NEAR: f64 = 0.2;
/// A joint that is farther than this past its stop, rad, comes back no faster for it.
const DEEPEST: f64 = 0.04;
/// The load is also found at the pose this many seconds ahead, since it may grow during braking.
const LOOKAHEAD: f64 = 0.25;
/// The most damping for a joint that is too fast, in bandwidths. More would ring through the lag of
/// the velocity estimate.
const MOST_DAMPING: f64 = 8.0;

/// The settings and scratch memory of [`Controller::add_soft_stop`].
#[derive(Debug)]
pub struct SoftStop<'m, T> {
    bandwidth: T,
    /// For an angle, and for a length.
    margins: [T; 2],
    /// The mass matrix that the motors feel, row by row.
    mass: &'m mut [T],
    /// What the law's torques would give.
    acceleration: &'m mut [T],
    /// The pose at [`LOOKAHEAD`], and the gravity torques there.
    ahead: &'m mut [T],
    gravity_ahead: &'m mut [T],
    /// The torque that each motor has left for braking.
    spare: &'m mut [T],
    /// The deceleration that each joint could have by itself.
    braking: &'m mut [T],
}

impl<'m, T: Real> SoftStop<'m, T> {
    /// The words of memory for a robot with this many entries in `v`.
    pub const fn words(velocities: usize) -> usize {
        let vectors = Arena::words::<T>(velocities).saturating_mul(4);
        let vectors = vectors.saturating_add(Arena::words::<T>(most_positions(velocities)));
        vectors.saturating_add(Arena::words::<T>(velocities.saturating_mul(velocities)))
    }

    /// Stops 0.05 rad or 5 mm inside each limit, with a bandwidth of 25 rad/s, in at least
    /// [`words`](Self::words) of `memory`.
    pub fn new(velocities: usize, memory: &'m mut [Word]) -> Result<Self, RobotError> {
        let small = RobotError::Memory { needed: Self::words(velocities) };
        let mut arena = Arena::new(memory);
        Ok(Self {
            bandwidth: T::of(25.0),
            margins: [T::of(0.05), T::of(0.005)],
            mass: arena.take(velocities.saturating_mul(velocities), T::ZERO).ok_or(small)?,
            acceleration: arena.take(velocities, T::ZERO).ok_or(small)?,
            ahead: arena.take(most_positions(velocities), T::ZERO).ok_or(small)?,
            gravity_ahead: arena.take(velocities, T::ZERO).ok_or(small)?,
            spare: arena.take(velocities, T::ZERO).ok_or(small)?,
            braking: arena.take(velocities, T::ZERO).ok_or(small)?,
        })
    }

    /// Sets how far inside its limits a hinge (rad) and a slider (m) stop. A joint keeps at least
    /// the middle half of its range.
    pub fn set_margin(&mut self, angle: T, length: T) -> Result<(), RobotError> {
        let valid = all_finite(&[angle, length]) && angle >= T::ZERO && length >= T::ZERO;
        RobotError::require(valid, "a soft stop's margin", "finite and not negative")?;
        self.margins = [angle, length];
        Ok(())
    }

    /// Sets the bandwidth `ω`, rad/s. A stop feels like a critically damped spring of the joint's
    /// inertia times `ω²`. Keep it under a fifth of the velocity estimate's, and of the loop's rate.
    pub fn set_bandwidth(&mut self, bandwidth: T) -> Result<(), RobotError> {
        let valid = bandwidth > T::ZERO && bandwidth < T::INFINITY;
        RobotError::require(valid, "a soft stop's bandwidth", "positive and finite")?;
        self.bandwidth = bandwidth;
        Ok(())
    }

    /// Eliminates a coordinate that no motor drives from `mass`, leaving its Schur complement. Its
    /// own row goes last, and becomes zero.
    fn release(&mut self, free: usize) {
        let n = self.spare.len();
        let pivot = at(self.mass, free * n + free);
        for i in (0..n).filter(|&i| i != free).chain([free]) {
            let factor = at(self.mass, i * n + free) / pivot;
            for j in 0..n {
                let part = factor * at(self.mass, free * n + j);
                if let Some(entry) = self.mass.get_mut(i * n + j) {
                    *entry -= part;
                }
            }
        }
    }

    /// Fills `gravity_ahead`; with zeros if a closed chain cannot reach that pose.
    fn look_ahead(
        &mut self,
        dynamics: &mut impl Dynamics<T>,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
    ) {
        let ahead = self.ahead.get_mut(..q.len()).unwrap_or_default();
        copy(q, ahead);
        for (c, &v) in dynamics.coordinates().iter().zip(v).filter(|(c, _)| !c.floats()) {
            if let Some(position) = ahead.get_mut(c.position) {
                *position = clamp(*position + v * T::of(LOOKAHEAD), c.lower, c.upper);
            }
        }
        if dynamics.gravity_torques(loads, ahead, self.gravity_ahead).is_err() {
            self.gravity_ahead.fill(T::ZERO);
        }
    }

    /// Fills `spare` and `braking`. Returns the share of `braking` that all joints can have at once.
    fn plan_braking(&mut self, coordinates: &[Coordinate<T>], limits: &[T], tau: &[T]) -> T {
        let n = self.spare.len();
        let outputs = self.spare.iter_mut().zip(self.braking.iter_mut());
        for (i, ((spare, braking), c)) in outputs.zip(coordinates).enumerate() {
            let inertial = row(self.mass, n, i).zip(self.acceleration.iter());
            let bias = inertial.fold(at(tau, i), |rest, (mass, &a)| rest - mass * a);
            let (limit, load) = (at(limits, i), max(abs(bias), abs(at(self.gravity_ahead, i))));
            *spare = max(limit - load, limit * T::of(LEAST_SPARE));
            let stops = c.lower > -T::INFINITY || c.upper < T::INFINITY;
            *braking = if stops && is_driven(c, limit) {
                *spare / at(self.mass, i * n + i)
            } else {
                T::ZERO
            };
        }
        let mut share = T::ONE;
        for (i, &spare) in self.spare.iter().enumerate().filter(|(_, spare)| **spare > T::ZERO) {
            let parts = row(self.mass, n, i).zip(self.braking.iter());
            let parts = parts.filter(|(_, braking)| **braking < T::INFINITY);
            let needed = parts.fold(T::ZERO, |sum, (mass, &braking)| sum + abs(mass) * braking);
            if needed * share > spare {
                share = spare / needed;
            }
        }
        share * T::of(BRAKING_SHARE)
    }

    /// The least and the most acceleration that keep a joint within its stops.
    fn bounds(&self, c: &Coordinate<T>, position: T, velocity: T, braking: T) -> [T; 2] {
        let margin = self.margins[usize::from(c.kind == CoordinateKind::Length)];
        let margin = min(margin, (c.upper - c.lower) * T::of(0.25));
        let most = |distance, speed| self.barrier(distance - margin, speed, braking, radian(c));
        let (low, high) =
            (-most(position - c.lower, -velocity), most(c.upper - position, velocity));
        // Where the two conflict, the stop ahead wins.
        if velocity > T::ZERO { [min(low, high), high] } else { [low, max(low, high)] }
    }

    /// The most acceleration towards a stop that is `distance` away and approached at `speed`.
    fn barrier(&self, distance: T, speed: T, braking: T, radian: T) -> T {
        if distance == T::INFINITY {
            return T::INFINITY;
        }
        let (omega, distance) = (self.bandwidth, max(distance, -T::of(DEEPEST) * radian));
        // s(d) = 2 ω d / (1 + root) and ds/dd = ω / root hold for a motor with no limit too.
        let root = sqrt(T::ONE + T::TWO * max(distance, T::ZERO) * omega * omega / braking);
        let allowed = T::TWO * omega * distance / (T::ONE + root);
        if distance > T::of(NEAR) * radian && speed < T::HALF * allowed {
            return T::INFINITY;
        }
        let most = omega * (allowed - speed - max(speed, T::ZERO) / root);
        if speed <= max(allowed, T::ZERO) {
            return most;
        }
        let (allowed, room) = (max(allowed, T::ZERO), max(distance, T::of(DEEPEST) * radian));
        most - (speed - allowed) * min((speed + allowed) / room, T::of(MOST_DAMPING) * omega)
    }
}

/// The longest `q`: a ball joint has four positions for three velocities.
const fn most_positions(velocities: usize) -> usize {
    velocities.saturating_add(velocities / 3)
}

fn is_driven<T: Real>(coordinate: &Coordinate<T>, limit: T) -> bool {
    !coordinate.floats() && limit > T::ZERO
}

/// Row `i` of an `n × n` matrix.
fn row<T: Real>(matrix: &[T], n: usize, i: usize) -> impl Iterator<Item = T> {
    matrix.get(i * n..).unwrap_or_default().iter().copied().take(n)
}

impl<T: Real, D: Dynamics<T>> Controller<'_, T, D> {
    /// Changes the command in `tau` so that each joint brakes in time for its position limits, and
    /// rests a margin inside them. Call it last, after any law and its friction compensation.
    ///
    /// Away from the limits it leaves `tau` as it is. Otherwise [`Saturation::limited`] names the
    /// first joint held back, and the others keep their accelerations as far as the motors allow.
    /// A joint that starts beyond a limit comes back at no more than 1 rad/s or 0.1 m/s, at the
    /// default bandwidth. A joint with no motor is not protected.
    ///
    /// Within 0.2 rad or 20 mm of a stop, it holds back a joint that presses towards it on
    /// something, unless that contact is in [`Loads::with_external`].
    pub fn add_soft_stop(
        &mut self,
        stop: &mut SoftStop<'_, T>,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        self.amend(tau, |this, tau| {
            let n = tau.len();
            RobotError::check_length("soft stop", stop.spare, n)?;
            let unchanged = this.clamp(tau)?;
            // Friction only helps to brake, and is not counted on. Springs are.
            copy(tau, this.command);
            loads.losses().remove_springs(this.dynamics.coordinates(), q, this.command);
            let loads = &loads.with_losses(Losses::None);
            this.dynamics.forward_dynamics(loads, q, v, this.command, stop.acceleration)?;
            this.dynamics.mass_matrix(loads, q, stop.mass)?;
            stop.look_ahead(&mut this.dynamics, loads, q, v);
            let coordinates = this.dynamics.coordinates();
            for (i, (c, &limit)) in coordinates.iter().zip(this.limits.iter()).enumerate() {
                if !is_driven(c, limit) {
                    stop.release(i);
                }
            }
            let share = stop.plan_braking(coordinates, this.limits, tau);
            let bounds = |i: usize, c: &Coordinate<T>| match at(stop.braking, i) * share {
                braking if braking > T::ZERO => {
                    stop.bounds(c, at(q, c.position), at(v, i), braking)
                }
                _ => [-T::INFINITY, T::INFINITY],
            };
            let within = |a: T, [low, high]: [T; 2]| min(max(a, low), high);
            let mut joints = coordinates.iter().zip(stop.acceleration.iter()).enumerate();
            let limited = joints.position(|(i, (c, &a))| within(a, bounds(i, c)) != a);
            if limited.is_none() {
                return Ok(unchanged);
            }

            // `tau` becomes the torques that only brake, and `command` what the law adds to them.
            this.command.fill(T::ZERO);
            for (i, (c, &a)) in coordinates.iter().zip(stop.acceleration.iter()).enumerate() {
                let bounds = bounds(i, c);
                let (needed, allowed) = (within(T::ZERO, bounds), within(a, bounds));
                let outputs = tau.iter_mut().zip(this.command.iter_mut());
                for (k, (tau, command)) in outputs.enumerate() {
                    let mass = at(stop.mass, k * n + i);
                    *tau += mass * (needed - a);
                    *command += mass * (allowed - needed);
                }
            }
            Ok(this.scale(tau)?.with_limited(limited))
        })
    }
}
