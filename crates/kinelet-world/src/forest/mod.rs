//! Every mechanism as a tree in joint coordinates.
//!
//! A *node* is a rigid body with the joint that carries it: one of a robot's bodies, or a body of the
//! world that has a joint or a spring. Robots' nodes come first and stay. The rest are
//! [planned](plan) from the joints whenever those change. Bodies, joints and robots mirror the
//! forest's state; what the caller sets on them is [read back](read) before the next substep.
//!
//! Each node has a [`Segment`] of the articulated-body factorisation at its own index, and each of its
//! freedoms a [`Coordinate`] and an [`Axis`]. All of it is in world axes, about the node's origin.

mod dynamics;
mod energy;
mod kinematics;
mod plan;
mod read;
mod saved;

use kinelet_math::{Matrix3, PrincipalAxes, Real, Twist, UnitQuaternion, Vector3, Wrench, rolled};
use kinelet_math::{max, min, perpendiculars, rotation};
use kinelet_robot::Inertia;
use kinelet_robot::articulated::{Axis, Segment};
use kinelet_state::Arena;

pub(crate) use plan::DEEPEST;

use crate::body::{State, identity, zero};
use crate::pool::{NONE, Span, Stack};
use crate::step::Mover;
use crate::{Capacity, Pool};
use energy::Balance;

/// The most that a hinge may turn in a substep, rad, unless it carries a balanced rotor.
const MOST_HINGE_TURN: f64 = 0.5;
/// The same about each axis of a ball joint or a floating root, whose drift is exact only about a steady axis.
const MOST_FREE_TURN: f64 = 0.12;

/// What the caller has changed since the forest last agreed with the bodies and joints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stale {
    Nothing,
    Velocities,
    /// Poses, masses, or which joints act.
    Everything,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<T: Real> {
    /// Its origin in the world, and its velocity there.
    pub(crate) frame: State<T>,
    /// `frame.rotation` as a matrix.
    pub(crate) axes: Matrix3<T>,
    /// Its origin in its parent, while it has not slid.
    pub(crate) anchor: Vector3<T>,
    /// Its rotation in its parent: all of it if it `turns_freely`, and else while no hinge has turned. If its
    /// segment [`is_ball`](Segment::is_ball), its rotation in the world.
    pub(crate) rotation: UnitQuaternion<T>,
    /// For a robot's floating or ball joint, its rotation in its parent when `q` is neutral.
    pub(crate) placement: UnitQuaternion<T>,
    /// How many of its axes are slides, and how many after those are hinges.
    slides: u8,
    hinges: u8,
    /// Whether its last three axes are a ball joint. Within a robot, where they may be driven and damped,
    /// their velocities are over the parent's and in its axes. Any other's segment is a ball.
    pub(crate) turns_freely: bool,
    pub(crate) feels_gravity: bool,
    /// In its own axes, and in world axes for this substep.
    pub(crate) inertia: Inertia<T>,
    world_inertia: Inertia<T>,
    /// Its mean velocity over the substep, and the acceleration that it has if no coordinate has any.
    mean: Twist<T>,
    bias: Twist<T>,
    /// The loads on it in this substep, and in the last one with those of contacts and lent rows.
    pub(crate) load: Wrench<T>,
    pub(crate) last_load: Wrench<T>,
    /// The load that its weight and its velocity need; after a solve, with that of what it carries.
    transmitted: Wrench<T>,
    /// The length that its errors are fractions of, m.
    pub(crate) size: T,
    /// The mass of its whole tree, kg.
    pub(crate) tree_mass: T,
    /// How many joints of the world lie between it and its root.
    depth: u32,
    pub(crate) owner: Mover,
    /// The world's joint that carries it.
    pub(crate) joint: u32,
}

impl<T: Real> Node<T> {
    pub(crate) const GROUND: Self = Self {
        frame: State::REST,
        axes: identity(),
        anchor: zero(),
        rotation: rotation::identity(),
        placement: rotation::identity(),
        slides: 0,
        hinges: 0,
        turns_freely: false,
        feels_gravity: true,
        inertia: Inertia::ZERO,
        world_inertia: Inertia::ZERO,
        mean: Twist::ZERO,
        bias: Twist::ZERO,
        load: Wrench::ZERO,
        last_load: Wrench::ZERO,
        transmitted: Wrench::ZERO,
        size: T::ONE,
        tree_mass: T::ONE,
        depth: 0,
        owner: Mover::Body(0),
        joint: NONE,
    };
}

/// The state of one freedom, and the forces along it.
#[derive(Clone, Copy)]
pub(crate) struct Coordinate<T: Real> {
    /// Rad or m; unused in a ball joint.
    pub(crate) position: T,
    /// The part of the position that is too small to show in `position`.
    pub(crate) remainder: T,
    pub(crate) velocity: T,
    /// The change in velocity over this substep, as far as it is known.
    pub(crate) change: T,
    /// Over the last substep, and how fast that was changing; zero if it jumped.
    pub(crate) acceleration: T,
    jerk: T,
    /// The force along it in this substep, and in the last one with those of its rows.
    pub(crate) force: T,
    pub(crate) last_force: T,
    /// A hinge's axis in its node's axes, or else in its parent's.
    local: Vector3<T>,
    /// What turns it into its joint's angle. For a slide, that is the inverse of its node's size.
    unit: T,
    /// The inverse square of the most that it may turn in a substep, 1/rad².
    turn_scale: T,
    node: u32,
    /// Whether it is one of the three of a ball joint.
    turns_freely: bool,
}

impl<T: Real> Coordinate<T> {
    const fn along(local: Vector3<T>) -> Self {
        let o = T::ZERO;
        Self {
            position: o,
            remainder: o,
            velocity: o,
            change: o,
            acceleration: o,
            jerk: o,
            force: o,
            last_force: o,
            local,
            unit: o,
            turn_scale: o,
            node: NONE,
            turns_freely: false,
        }
    }
}

/// A mimic joint: a coordinate that is a multiple of another.
#[derive(Clone, Copy)]
pub(crate) struct Mimic<T> {
    /// The node and the axis of each.
    pub(crate) follower: (u32, u32),
    pub(crate) leader: (u32, u32),
    pub(crate) ratio: T,
    /// The last force of its row.
    pub(crate) force: T,
}

/// A node, its coordinates and its axes.
type NodeParts<'a, T> = (&'a Node<T>, &'a [Coordinate<T>], &'a [Axis<T>]);

pub(crate) struct Forest<'m, T: Real> {
    nodes: Stack<'m, Node<T>>,
    segments: Stack<'m, Segment<T>>,
    coordinates: Stack<'m, Coordinate<T>>,
    axes: Stack<'m, Axis<T>>,
    mimics: Stack<'m, Mimic<T>>,
    /// How many nodes, and how many axes, are robots'.
    robot_share: [usize; 2],
    stale: Stale,
    /// Whether deep trees have been cut.
    is_cut: bool,
    /// Whether the last substep's accelerations lead up to the present state, and whether they are a
    /// good guess at the next, which those of an impact are not.
    pub(crate) is_continuous: bool,
    pub(crate) is_smooth: bool,
    /// Whether loops are solved to first order, as by an inelastic impact: because they made energy in this
    /// substep although it is short, or to take out velocities that the caller has set.
    pub(crate) is_jammed: bool,
    /// Whether this substep's energy is to be checked; the power of the loads counted so far, and the sum of
    /// their powers' sizes, W; and what the last check found.
    checks_energy: bool,
    power: T,
    gross_power: T,
    balance: Balance<T>,
}

impl<'m, T: Real> Forest<'m, T> {
    /// The most nodes, axes and mimic joints.
    pub(crate) const fn counts(capacity: &Capacity) -> [usize; 3] {
        let (attached, axes) = (capacity.attached_bodies(), capacity.size(Pool::RobotAxes));
        let nodes = attached.saturating_add(capacity.size(Pool::RobotBodies));
        let mimics = axes.saturating_sub(capacity.size(Pool::RobotVelocities));
        [nodes, attached.saturating_mul(6).saturating_add(axes), mimics]
    }

    pub(crate) const fn words(capacity: &Capacity) -> usize {
        let [nodes, axes, mimics] = Self::counts(capacity);
        Arena::words::<Node<T>>(nodes)
            .saturating_add(Arena::words::<Segment<T>>(nodes))
            .saturating_add(Arena::words::<Coordinate<T>>(axes))
            .saturating_add(Arena::words::<Axis<T>>(axes))
            .saturating_add(Arena::words::<Mimic<T>>(mimics))
    }

    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let [nodes, axes, mimics] = Self::counts(capacity);
        let mimic = Mimic { follower: (0, 0), leader: (0, 0), ratio: T::ZERO, force: T::ZERO };
        Some(Self {
            nodes: Stack::new(arena, nodes, Node::GROUND)?,
            segments: Stack::new(arena, nodes, Segment::EMPTY)?,
            coordinates: Stack::new(arena, axes, Coordinate::along(zero()))?,
            axes: Stack::new(arena, axes, Axis::EMPTY)?,
            mimics: Stack::new(arena, mimics, mimic)?,
            robot_share: [0; 2],
            stale: Stale::Nothing,
            is_cut: false,
            is_continuous: false,
            is_smooth: false,
            is_jammed: false,
            checks_energy: false,
            power: T::ZERO,
            gross_power: T::ZERO,
            balance: Balance::NONE,
        })
    }

    pub(crate) fn stale(&self) -> Stale {
        self.stale
    }

    pub(crate) fn stale_mut(&mut self) -> &mut Stale {
        &mut self.stale
    }

    /// Notes that the caller has set a robot's state or mass, on which other bodies may hang.
    pub(crate) fn note_robot_changed(&mut self) {
        (self.is_continuous, self.is_smooth) = (false, false);
        if self.nodes.len() > self.robot_share[0] {
            self.invalidate(Stale::Everything);
        }
    }

    /// Notes that the caller has changed something.
    pub(crate) fn invalidate(&mut self, stale: Stale) {
        self.stale = self.stale.max(stale);
    }

    pub(crate) fn axis_count(&self) -> usize {
        self.axes.len()
    }

    pub(crate) fn nodes(&self) -> &[Node<T>] {
        &self.nodes
    }

    /// The node at an index that is in use, or else is `NONE`.
    pub(crate) fn node(&self, index: u32) -> Option<&Node<T>> {
        self.nodes.at(index as usize)
    }

    pub(crate) fn segment(&self, index: u32) -> Option<&Segment<T>> {
        self.segments.at(index as usize)
    }

    pub(crate) fn coordinate(&self, axis: u32) -> Option<&Coordinate<T>> {
        self.coordinates.at(axis as usize)
    }

    pub(crate) fn freedom(&self, axis: u32) -> Option<(&Coordinate<T>, &Axis<T>)> {
        self.coordinates.at(axis as usize).zip(self.axes.at(axis as usize))
    }

    pub(crate) fn freedom_mut(&mut self, axis: u32) -> Option<(&mut Coordinate<T>, &mut Axis<T>)> {
        self.coordinates.at_mut(axis as usize).zip(self.axes.at_mut(axis as usize))
    }

    pub(crate) fn joint(&self, index: u32) -> Option<NodeParts<'_, T>> {
        let [start, end] = self.segment(index)?.axes;
        let span = Span { start, end };
        Some((self.node(index)?, self.coordinates.span(span)?, self.axes.span(span)?))
    }

    pub(crate) fn joint_mut(&mut self, index: u32) -> Option<(&mut Node<T>, &mut [Coordinate<T>])> {
        let range = self.segments.at(index as usize)?.axis_range();
        self.nodes.at_mut(index as usize).zip(self.coordinates.get_mut(range))
    }

    pub(crate) fn mimics(&self) -> &[Mimic<T>] {
        &self.mimics
    }

    pub(crate) fn mimics_mut(&mut self) -> &mut [Mimic<T>] {
        &mut self.mimics
    }

    /// How many nodes, axes and mimic joints are robots'.
    pub(crate) fn robot_share(&self) -> [usize; 3] {
        [self.robot_share[0], self.robot_share[1], self.mimics.len()]
    }

    /// Keeps only this many nodes, axes and mimic joints, and takes those as the robots'.
    pub(crate) fn keep_for_robots(&mut self, [nodes, axes, mimics]: [usize; 3]) {
        if self.nodes.len() > nodes {
            self.invalidate(Stale::Everything);
        }
        self.robot_share = [nodes, axes];
        self.truncate(nodes, axes);
        self.mimics.set_len(mimics);
    }

    fn truncate(&mut self, nodes: usize, axes: usize) {
        self.nodes.set_len(nodes);
        self.segments.set_len(nodes);
        self.coordinates.set_len(axes);
        self.axes.set_len(axes);
    }

    pub(crate) fn push_mimic(&mut self, mimic: Mimic<T>) -> Option<u32> {
        self.mimics.push(mimic)
    }

    /// Adds a node that slides along `slides` (in its parent's axes), then turns about `hinges` (in its
    /// own) or else freely.
    #[inline(never)]
    pub(crate) fn push(
        &mut self,
        node: &Node<T>,
        parent: u32,
        slides: &[Vector3<T>],
        hinges: &[Vector3<T>],
    ) -> Option<u32> {
        let (mut segment, ball) = (Segment::EMPTY, [Vector3::x(), Vector3::y(), Vector3::z()]);
        let turns = if node.turns_freely { &ball } else { hinges };
        (segment.parent, segment.axes[0]) = (parent, self.axes.len() as u32);
        segment.is_ball =
            node.turns_freely && (parent == NONE || matches!(node.owner, Mover::Body(_)));
        let index = self.nodes.push(*node)?;
        for (count, local) in rolled(slides.iter().chain(turns).enumerate()) {
            let (mut axis, mut coordinate) = (Axis::EMPTY, Coordinate::along(*local));
            (axis.direction, axis.turns) = (*local, count >= slides.len());
            (coordinate.node, coordinate.turns_freely) = (index, axis.turns && node.turns_freely);
            self.axes.push(axis)?;
            self.coordinates.push(coordinate)?;
        }
        segment.axes[1] = self.axes.len() as u32;
        let node = self.nodes.last_mut()?;
        (node.slides, node.hinges) = (slides.len() as u8, hinges.len() as u8);
        self.segments.push(segment)
    }

    /// Sets a node's inertia, with the bounds on its pivots that follow from it.
    pub(crate) fn set_inertia(&mut self, index: u32, inertia: &Inertia<T>) -> Option<()> {
        self.nodes.at_mut(index as usize)?.inertia = *inertia;
        let [[a, b, c]] = PrincipalAxes::new(&inertia.about_center()).values.data.0;
        self.bound_pivots(index, max(min(a, min(b, c)), T::ZERO))
    }

    /// Sets the least inertia that each of a node's axes moves, given its least principal `moment`.
    fn bound_pivots(&mut self, index: u32, moment: T) -> Option<()> {
        let (inertia, axes) = (
            self.nodes.at(index as usize)?.inertia,
            self.segments.at(index as usize)?.axis_range(),
        );
        let (axes, center, mut mass) =
            (self.axes.get_mut(axes)?, inertia.center_of_mass(), inertia.mass());
        if axes.iter().any(|axis| axis.turns) && mass > T::ZERO {
            // Pushed at its origin, it also gives way by turning.
            mass *= moment / (moment + mass * center.dot(&center) + T::MIN_POSITIVE);
        }
        axes.iter_mut()
            .for_each(|axis| axis.least_inertia = if axis.turns { moment } else { mass });
        Some(())
    }

    /// Finds each node's tree's mass and how far it may turn in a substep. A balanced rotor, which is
    /// the same at every angle, may turn any distance if it carries nothing else.
    #[inline(never)]
    pub(crate) fn survey(&mut self) {
        rolled(self.nodes.iter_mut()).for_each(|node| node.tree_mass = node.inertia.mass());
        rolled(0..self.nodes.len())
            .for_each(|index| _ = self.scale_coordinates(index as u32, true));
        for index in (0..self.nodes.len()).rev() {
            let (own, parent) =
                (self.nodes.at(index), self.segments.at(index).map_or(NONE, |it| it.parent));
            let mass = own.map_or(T::ZERO, |node| node.tree_mass);
            self.nodes.at_mut(parent as usize).into_iter().for_each(|it| it.tree_mass += mass);
            self.scale_coordinates(parent, false);
        }
        for index in 0..self.nodes.len() {
            let parent = self.segments.at(index).and_then(|it| self.nodes.at(it.parent as usize));
            let mass = parent.map(|parent| parent.tree_mass);
            if let Some(node) = self.nodes.at_mut(index) {
                let own = if node.tree_mass > T::ZERO { node.tree_mass } else { T::INFINITY };
                node.tree_mass = mass.unwrap_or(own);
            }
        }
    }

    /// Sets the `unit` and the `turn_scale` of a node's coordinates. It `may_be_rotor` if it carries nothing.
    #[inline(never)]
    fn scale_coordinates(&mut self, index: u32, may_be_rotor: bool) -> Option<()> {
        // A ball and the one that carries it may each turn half of the joint's angle.
        let is_absolute = self.segment(index).is_some_and(|it| it.is_ball && it.parent != NONE);
        let unit = if is_absolute { T::TWO } else { T::ONE };
        let (node, coordinates) = self.joint_mut(index)?;
        let is_balanced = match coordinates {
            [hinge] => may_be_rotor && is_symmetric(&node.inertia, &hinge.local),
            _ => false,
        };
        let most = if node.turns_freely { T::of(MOST_FREE_TURN) } else { T::of(MOST_HINGE_TURN) };
        let turn_scale = if is_balanced { T::ZERO } else { T::ONE / (most * most) };
        for (count, own) in rolled(coordinates.iter_mut().enumerate()) {
            let slides = count < node.slides.into();
            (own.unit, own.turn_scale) =
                if slides { (T::ONE / node.size, T::ZERO) } else { (unit, turn_scale) };
        }
        Some(())
    }
}

/// Whether an inertia is the same at every angle about `axis`, to a thousandth.
fn is_symmetric<T: Real>(inertia: &Inertia<T>, axis: &Vector3<T>) -> bool {
    let (u, v) = perpendiculars(axis);
    let [about_u, about_v, about_axis] =
        [u, v, *axis].map(|it| inertia.times(&Twist::new(zero(), it)));
    let uneven = Vector3::new(
        about_u.torque.dot(&u) - about_v.torque.dot(&v),
        about_u.torque.dot(&v),
        T::ZERO,
    );
    let (moment, tilted) = (about_axis.torque.dot(axis), about_axis.torque.cross(axis));
    let allowed = moment * T::of(1e-6);
    uneven.dot(&uneven) + tilted.dot(&tilted) <= allowed * moment
        && about_axis.force.dot(&about_axis.force) <= allowed * inertia.mass()
}
