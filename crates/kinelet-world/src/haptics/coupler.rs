//! The spring and damper between a hand and a tool.

use core::array::from_fn;

use kinelet_math::{Matrix3, Matrix6, Pose, Real, Twist, UnitQuaternion, Vector3, Wrench};
use kinelet_math::{add_compensated, min, mul, rolled, rotation, sqrt, transpose_mul};
use kinelet_state::Time;

use super::CouplerDef;
use crate::body::{checked_pose, zero};
use crate::error::finite;
use crate::{BodyHandle, Component, Error, Forces, Solution, World};

/// A 6D spring and damper from a haptic device's handle to a tool body, which gives the wrench to
/// send to the device.
///
/// It is implicit, so no gain makes the tool unstable. If it holds the tool off its centre of mass,
/// or leaves out one or two axes of three, the tool needs a place in
/// [`Capacity::implicit_bodies`](crate::Capacity::implicit_bodies). It does nothing until it is
/// given the device's pose. It engages gently then, and again after a fault or a step that it was
/// not lent to; so to move or rescale the workspace, make a new one.
///
/// ```
/// use kinelet_shape::MassProperties;
/// use kinelet_state::{Time, Word};
/// use kinelet_world::{BodyDef, Capacity, Coupler, CouplerDef, HapticDevice, World};
///
/// const CAPACITY: Capacity = Capacity::new().bodies(1);
/// let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
/// let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
/// let tool = world.add_body(&BodyDef::dynamic(MassProperties::from_moments(0.1, [1e-4; 3])?))?;
///
/// let device = HapticDevice::new(0.2, 5.0, 2000.0);
/// let def = CouplerDef::new(tool).device(device).position_only().max_force(20.0);
/// let mut coupler = Coupler::new(&world, &def)?;
/// for _ in 0..3000 {
///     coupler.set_device_position([0.0, 0.0, 0.05], [0.0; 3])?;
///     world.step_with(Time::from_millis(1), &mut coupler)?;
/// }
/// // The hand feels the tool's weight.
/// assert!((coupler.wrench(&world).force.z + 0.981).abs() < 0.001);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[doc(alias = "VirtualToolCoupler")]
#[derive(Clone, Copy, Debug)]
pub struct Coupler<T: Real> {
    def: CouplerDef<T>,
    /// The linear and the angular stiffness and damping.
    gains: [(T, T); 2],
    /// The gains on each axis: zero where it is left out.
    stiffness: [T; 6],
    damping: [T; 6],
    /// [`add_general`](Self::add_general), if it acts off the centre of mass or its gains differ between axes.
    general: Option<General<T>>,
    /// The device's axes in the world, if the gains differ between them and they are turned.
    frame: Option<Matrix3<T>>,
    /// The one rotation that is left out, if the other two are not. In world axes.
    free_turn: Option<Vector3<T>>,
    /// The force and the torque cap, in the world.
    caps: Option<(T, T)>,
    /// One over the time to engage, 1/s.
    engage_rate: T,
    pub(super) state: State<T>,
    /// The substep under way ends with the wrench `spring + rate × relative velocity`, in the axes
    /// of `frame`.
    spring: [T; 6],
    rate: [T; 6],
    lever: Option<Vector3<T>>,
    /// Whether it took part in the substep before this one.
    continuing: bool,
}

type General<T> = fn(&mut Coupler<T>, &mut Forces<'_, '_, T>, Twist<T>, Twist<T>);

/// What stepping and the device change. All in the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct State<T: Real> {
    pub(super) hand: Pose<T>,
    /// The part of the hand's position that is too small to show in `hand`.
    pub(super) remainder: Vector3<T>,
    pub(super) velocity: Twist<T>,
    /// From the hand to where the tool was on engaging: a shift and a rotation vector.
    pub(super) slack: Twist<T>,
    /// How far engaging has come, 0 to 1.
    pub(super) progress: T,
    /// On the tool, in the axes of `frame`, at the end of the last substep.
    pub(super) wrench: Wrench<T>,
    /// The end of the last substep, if it succeeded.
    pub(super) until: Option<Time>,
    pub(super) has_hand: bool,
    pub(super) engaged: bool,
}

impl<T: Real> Coupler<T> {
    /// The coupler that `def` describes, with default gains from the tool as it is in `world`.
    #[inline(always)]
    pub fn new(world: &World<'_, T>, def: &CouplerDef<T>) -> Result<Self, Error> {
        // Inlined, this choice is made when compiling, which saves a plain coupler 10 kB of flash.
        let is_plain = def.point.is_none() && def.axes.iter().all(|acts| *acts);
        Self::with(world, &{ *def }, (!is_plain).then_some(Self::add_general))
    }

    fn with(
        world: &World<'_, T>,
        def: &CouplerDef<T>,
        general: Option<General<T>>,
    ) -> Result<Self, Error> {
        let (def, gains) = def.resolve(world)?;
        let gain = |i: usize| if def.axes[i] { gains[i / 3] } else { (T::ZERO, T::ZERO) };
        let [x, y, z, u, v, w] = def.axes;
        let uniform = x == y && y == z && u == v && v == w;
        let turned = def.offset.rotation.coords != rotation::identity::<T>().coords;
        let free_turn = match (u, v, w) {
            (false, true, true) => Some(Vector3::new(T::ONE, T::ZERO, T::ZERO)),
            (true, false, true) => Some(Vector3::new(T::ZERO, T::ONE, T::ZERO)),
            (true, true, false) => Some(Vector3::new(T::ZERO, T::ZERO, T::ONE)),
            _ => None,
        };
        let caps = (def.max_force / def.force_scale, def.max_torque * def.scale / def.force_scale);
        Ok(Self {
            def,
            gains,
            stiffness: from_fn(|i| gain(i).0),
            damping: from_fn(|i| gain(i).1),
            general: general.filter(|_| !uniform || def.point.is_some()),
            frame: (turned && !uniform).then(|| rotation::to_matrix(&def.offset.rotation)),
            free_turn: free_turn.map(|axis| def.offset.rotation * axis),
            caps: (min(caps.0, caps.1) < T::INFINITY).then_some(caps),
            engage_rate: T::ONE / def.engage_time.seconds::<T>(),
            state: State {
                hand: def.offset,
                remainder: zero(),
                velocity: Twist::ZERO,
                slack: Twist::ZERO,
                progress: T::ZERO,
                wrench: Wrench::ZERO,
                until: None,
                has_hand: false,
                engaged: true,
            },
            spring: [T::ZERO; 6],
            rate: [T::ZERO; 6],
            lever: None,
            continuing: false,
        })
    }

    /// Gives the handle's pose and velocity in the device's base frame, at the start of the next
    /// step. Lasts until it is changed: the hand moves on at this velocity.
    pub fn set_device(&mut self, pose: Pose<T>, velocity: Twist<T>) -> Result<(), Error> {
        let (offset, scale) = (self.def.offset, self.def.scale);
        let pose = checked_pose(&pose)?;
        let hand = offset * Pose::new(pose.position * scale, pose.rotation);
        let linear = offset.rotation * (velocity.linear * scale);
        let velocity = Twist::new(linear, offset.rotation * velocity.angular);
        finite(&hand.position, "pose")?;
        finite(&velocity.to_array(), "velocity")?;
        let state = &mut self.state;
        (state.hand, state.remainder, state.velocity) = (hand, zero(), velocity);
        state.has_hand = true;
        Ok(())
    }

    /// [`set_device`](Self::set_device) for a handle that does not turn: m and m/s.
    pub fn set_device_position(
        &mut self,
        position: impl Into<Vector3<T>>,
        velocity: impl Into<Vector3<T>>,
    ) -> Result<(), Error> {
        self.set_device(Pose::at(position), Twist::new(velocity, zero()))
    }

    /// Lets go of the tool at once, or takes hold of it again gently, until it is changed.
    pub fn set_engaged(&mut self, engaged: bool) {
        self.state.engaged = engaged;
        if !engaged {
            self.state.until = None;
        }
    }

    /// The wrench to send to the device, about the handle, in the device's base axes, and within
    /// the caps.
    ///
    /// Zero while `world` has a fault, and whenever the coupler took no part in its last step.
    pub fn wrench(&self, world: &World<'_, T>) -> Wrench<T> {
        if world.fault().is_some() || self.state.until != Some(world.time()) {
            return Wrench::ZERO;
        }
        let Wrench { mut force, mut torque } = self.state.wrench;
        if self.frame.is_none() {
            let back = self.def.offset.rotation.inverse();
            (force, torque) = (back * force, back * torque);
        }
        let fade = -self.engagement();
        force *= fade * self.def.force_scale;
        torque *= fade * self.def.torque_scale();
        force *= share_within(&force, self.def.max_force);
        torque *= share_within(&torque, self.def.max_torque);
        Wrench { force, torque }
    }

    /// How far the wrench has faded in: 0 when it has let go, 1 once it is fully engaged.
    pub fn engagement(&self) -> T {
        if self.state.until.is_some() { smooth(self.state.progress) } else { T::ZERO }
    }

    /// Where the hand is in the world.
    pub fn hand(&self) -> Pose<T> {
        self.state.hand
    }

    /// The body that it holds.
    pub fn tool(&self) -> BodyHandle {
        self.def.tool
    }

    /// The stiffness in use, N/m.
    pub fn stiffness(&self) -> T {
        self.gains[0].0
    }

    /// The damping in use, N·s/m.
    pub fn damping(&self) -> T {
        self.gains[0].1
    }

    /// The angular stiffness in use, N·m/rad.
    pub fn angular_stiffness(&self) -> T {
        self.gains[1].0
    }

    /// The angular damping in use, N·m·s/rad.
    pub fn angular_damping(&self) -> T {
        self.gains[1].1
    }

    /// Where the tool belongs while engaging, which starts afresh unless it is `continuing`.
    #[cold]
    #[inline(never)]
    fn ease(&mut self, shift: &mut Vector3<T>, turn: &mut UnitQuaternion<T>, continuing: bool) {
        let state = &mut self.state;
        if !continuing {
            state.slack = Twist::new(-*shift, -rotation::to_vector(turn));
            state.progress = if self.engage_rate < T::INFINITY { T::ZERO } else { T::ONE };
        }
        let left = T::ONE - smooth(state.progress);
        *shift += state.slack.linear * left;
        *turn = rotation::from_vector(&(state.slack.angular * left)) * *turn;
    }

    /// The components of a world 6-vector along the axes on which the gains are diagonal.
    fn along_axes(&self, twist: Twist<T>) -> Twist<T> {
        let Some(frame) = &self.frame else { return twist };
        Twist::new(transpose_mul(frame, &twist.linear), transpose_mul(frame, &twist.angular))
    }

    /// The shares of the linear and the angular gains that keep the wrench within the caps. Both
    /// stiffness and damping shrink, so that it keeps its direction.
    #[inline(never)]
    fn shares(&self, stretch: Twist<T>, relative: Twist<T>, h: T) -> [T; 2] {
        let Some((max_force, max_torque)) = self.caps else { return [T::ONE; 2] };
        let (k, d) = (&self.stiffness, &self.damping);
        let (stretch, relative) = (stretch.to_array(), relative.to_array());
        let pull = |i: usize| k[i] * (stretch[i] + h * relative[i]) + d[i] * relative[i];
        [
            share_within(&Vector3::new(pull(0), pull(1), pull(2)), max_force),
            share_within(&Vector3::new(pull(3), pull(4), pull(5)), max_torque),
        ]
    }

    /// Adds a load that is off the centre of mass, or stiffer in some directions than in others.
    #[inline(never)]
    fn add_general(
        &mut self,
        forces: &mut Forces<'_, '_, T>,
        stretch: Twist<T>,
        relative: Twist<T>,
    ) {
        let (stretch, relative, h) =
            (self.along_axes(stretch), self.along_axes(relative), forces.seconds());
        let shares = self.shares(stretch, relative, h);
        let gains = [self.stiffness, self.damping]
            .map(|all| from_fn::<T, 6, _>(|i| all[i] * shares[i / 3]));
        let ([k, d], stretch, relative) = (&gains, stretch.to_array(), relative.to_array());
        self.spring = from_fn(|i| k[i] * stretch[i]);
        self.rate = from_fn(|i| d[i] + h * k[i]);
        let mut wrench = Wrench::from_array(from_fn(|i| self.spring[i] + d[i] * relative[i]));
        let frame = self.frame.unwrap_or(crate::body::identity());
        wrench = Wrench::new(mul(&frame, &wrench.force), mul(&frame, &wrench.torque));
        let mut matrices = [Matrix6::from([[T::ZERO; 6]; 6]); 2];
        for (matrix, gain) in rolled(matrices.iter_mut().zip(&gains)) {
            for (k, axis) in rolled(&frame.data.0).enumerate() {
                for (i, j) in (0..3).flat_map(|i| (0..3).map(move |j| (i, j))) {
                    matrix.data.0[i][j] += axis[i] * axis[j] * gain[k];
                    matrix.data.0[i + 3][j + 3] += axis[i] * axis[j] * gain[k + 3];
                }
            }
        }
        let [stiffness, damping] = &matrices;
        if let Some(load) = forces.implicit_load(self.def.tool) {
            load.add(&wrench, stiffness, damping, &self.state.velocity, self.lever.as_ref());
        }
    }
}

impl<T: Real> Component<T> for Coupler<T> {
    #[inline]
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        if !forces.is_retry() {
            self.continuing = self.state.until.take() == Some(forces.start());
        }
        if !(self.state.has_hand && self.state.engaged) {
            return;
        }
        let tool = match forces.body(self.def.tool) {
            Ok(tool) => tool,
            Err(error) => return forces.refuse(error),
        };
        let (hand, continuing) = (&self.state.hand, self.continuing);
        let fine = self.state.remainder - tool.center_of_mass_remainder();
        let mut shift = (hand.position - tool.center_of_mass()) + fine;
        let mut turn = hand.rotation * tool.pose().rotation.inverse();
        let mut velocity = tool.velocity();
        if let Some(point) = self.def.point {
            let lever = tool.lever(point);
            (shift, velocity, self.lever) = (shift - lever, velocity.shifted(&lever), Some(lever));
        }
        if !continuing || self.state.progress < T::ONE {
            let mut eased = (shift, turn);
            self.ease(&mut eased.0, &mut eased.1, continuing);
            (shift, turn) = eased;
        }
        if let Some(axis) = &self.free_turn {
            turn = swing(turn, axis);
        }
        // The hand is at the start of the substep, and the tool is seen in its middle.
        let stretch =
            Twist::new(shift, turn_vector(&turn)) + velocity * (forces.seconds() * T::HALF);
        if let Some(add_general) = self.general {
            return add_general(self, forces, stretch, self.state.velocity - velocity);
        }
        // The same in every direction, so it is a plain load and a damping against the world.
        let (h, hand) = (forces.seconds(), &self.state.velocity);
        let (mut k, mut d) =
            ([self.stiffness[0], self.stiffness[3]], [self.damping[0], self.damping[3]]);
        if self.caps.is_some() {
            let shares = self.shares(stretch, *hand - velocity, h);
            (k, d) = (from_fn(|i| k[i] * shares[i]), from_fn(|i| d[i] * shares[i]));
        }
        let rate = [d[0] + h * k[0], d[1] + h * k[1]];
        let spring = Wrench::new(stretch.linear * k[0], stretch.angular * k[1]);
        forces.apply_wrench(
            self.def.tool,
            spring + Wrench::new(hand.linear * rate[0], hand.angular * rate[1]),
        );
        forces.apply_drag(self.def.tool, rate[0], rate[1]);
        (self.spring, self.rate) = (spring.to_array(), from_fn(|i| rate[i / 3]));
    }

    #[inline]
    fn read_solution(&mut self, solution: &Solution<'_, '_, T>) {
        let h = solution.seconds();
        if self.state.has_hand
            && self.state.engaged
            && let Ok(tool) = solution.body(self.def.tool)
        {
            let velocity = tool.velocity();
            let velocity = self.lever.map_or(velocity, |lever| velocity.shifted(&lever));
            let relative = self.along_axes(self.state.velocity - velocity).to_array();
            let wrench = from_fn(|i| self.spring[i] + self.rate[i] * relative[i]);
            self.state.wrench = Wrench::from_array(wrench);
            self.state.until = Some(solution.end());
            if self.state.progress < T::ONE {
                self.state.progress = min(self.state.progress + h * self.engage_rate, T::ONE);
            }
        }
        let State { hand, remainder, velocity, .. } = &mut self.state;
        for i in 0..3 {
            let (position, rest) = (&mut hand.position.data.0[0][i], &mut remainder.data.0[0][i]);
            (*position, *rest) =
                add_compensated(*position, *rest, velocity.linear.data.0[0][i] * h);
        }
        if velocity.angular.dot(&velocity.angular) > T::ZERO {
            hand.rotation = rotation::advance(&hand.rotation, &(velocity.angular * h));
        }
    }
}

/// From 0 to 1 as `x` is, with no slope at either end.
fn smooth<T: Real>(x: T) -> T {
    x * x * (T::of(3.0) - T::TWO * x)
}

/// The share of `vector` that is no longer than `cap`.
fn share_within<T: Real>(vector: &Vector3<T>, cap: T) -> T {
    let square = vector.dot(vector);
    if square > cap * cap { cap / sqrt(square) } else { T::ONE }
}

/// [`rotation::to_vector`], by the series of `2 asin(s) / s` up to 0.2 rad.
fn turn_vector<T: Real>(turn: &UnitQuaternion<T>) -> Vector3<T> {
    let [[x, y, z, w]] = turn.coords.data.0;
    let s = x * x + y * y + z * z;
    if s > T::of(0.01) {
        let [[x, y, z]] = rotation::to_vector(&{ *turn }).data.0;
        return Vector3::new(x, y, z);
    }
    let ratio = T::TWO + s * (T::of(1.0 / 3.0) + s * (T::of(0.15) + s * T::of(5.0 / 56.0)));
    Vector3::new(x, y, z) * if w < T::ZERO { -ratio } else { ratio }
}

/// What is left of `turn` without its twist about `axis`. Dropping that component of the rotation
/// vector would point the torque wrongly once the twist is large.
#[inline(never)]
fn swing<T: Real>(turn: UnitQuaternion<T>, axis: &Vector3<T>) -> UnitQuaternion<T> {
    let back = axis * -Vector3::new(turn.i, turn.j, turn.k).dot(axis);
    rotation::from_wxyz(turn.w, back.x, back.y, back.z).map_or(turn, |untwist| untwist * turn)
}
