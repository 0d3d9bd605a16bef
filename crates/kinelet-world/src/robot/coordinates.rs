//! Between a robot's `q` and `v`, and its nodes' coordinates.
//!
//! They differ only for floating and ball joints, whose `v` is in the child's axes, where the forest has
//! it in the parent's.

use kinelet_math::{Real, UnitQuaternion, Vector3, abs, rotation};
use kinelet_robot::CoordinateKind;

use super::{Freedom, Position, Robot, Robots};
use crate::Error;
use crate::body::Bodies;
use crate::error::require;
use crate::forest::{Coordinate, Forest, Node};

/// The turns from the child's axes to those of a floating joint's slides, and of its turns.
pub(super) fn to_forest<T: Real>(node: &Node<T>) -> [UnitQuaternion<T>; 2] {
    [node.placement.inverse() * node.rotation, node.rotation]
}

/// Whether it is the first entry of a floating or a ball joint.
pub(super) fn leads_a_group(kind: CoordinateKind) -> bool {
    matches!(kind, CoordinateKind::Floating(0) | CoordinateKind::Ball(0))
}

/// Each three of such a joint's coordinates, with its three freedoms and the turn between their axes.
pub(super) fn triples<'a, T: Real, U>(
    node: &Node<T>,
    coordinates: &'a mut [Coordinate<T>],
    freedoms: impl IntoIterator<Item = U>,
) -> impl Iterator<Item = ((&'a mut [Coordinate<T>; 3], U), UnitQuaternion<T>)> {
    let turns = to_forest(node).into_iter().skip(usize::from(coordinates.len() == 3));
    coordinates.as_chunks_mut().0.iter_mut().zip(freedoms).zip(turns)
}

/// Refuses an entry of `q` or `v` whose square, times another, may overflow.
pub(crate) fn check_size<T: Real>(x: T) -> Result<(), Error> {
    require(
        (x * x) * (x * x) < T::INFINITY,
        "q and v",
        "be small enough for the robot's dynamics to be finite",
    )
}

impl<T: Real> Robot<'_, T> {
    /// Refuses a `q`, given entry by entry, that it cannot take.
    pub(crate) fn check_positions(&self, q: &dyn Fn(usize) -> Option<T>) -> Result<(), Error> {
        (0..).map_while(q).try_for_each(check_size)?;
        for first in self.coordinates().iter().filter(|it| leads_a_group(it.kind())) {
            let start =
                first.position() + if first.kind() == CoordinateKind::Ball(0) { 0 } else { 3 };
            let square = (start..start + 4).map_while(q).fold(T::ZERO, |sum, x| sum + x * x);
            let requirement =
                "hold a quaternion (x, y, z, w) of unit length for a floating or ball joint";
            require(abs(square - T::ONE) < T::of(0.01), "q", requirement)?;
        }
        Ok(())
    }

    /// Gives the forest its `q` and `v`. `None` if a quaternion is zero.
    #[inline(never)]
    fn load(
        &self,
        positions: &[Position<T>],
        freedoms: &[Freedom<T>],
        forest: &mut Forest<'_, T>,
    ) -> Option<()> {
        let (positions, freedoms) = (self.positions.of(positions), self.freedoms.of(freedoms));
        for (index, (coordinate, freedom)) in self.coordinates().iter().zip(freedoms).enumerate() {
            let ((node, own), q) =
                (forest.joint_mut(freedom.node)?, positions.get(coordinate.position()..)?);
            if coordinate.is_scalar() {
                let own = own.first_mut()?;
                ([own.position, own.remainder], own.velocity) = (q.first()?.now, freedom.velocity);
            } else if leads_a_group(coordinate.kind()) {
                let (slides, turn) = q.split_at_checked(own.len().checked_sub(3)?)?;
                own.iter_mut()
                    .zip(slides)
                    .for_each(|(own, q)| [own.position, own.remainder] = q.now);
                let [x, y, z, w] = turn.first_chunk()?.map(|q| q.now[0]);
                node.rotation = node.placement * rotation::from_wxyz(w, x, y, z)?;
                for ((own, v), turn) in
                    triples(node, own, freedoms.get(index..)?.as_chunks::<3>().0)
                {
                    let velocity = turn * Vector3::from(v.each_ref().map(|it| it.velocity));
                    own.iter_mut()
                        .zip(&velocity)
                        .for_each(|(own, velocity)| own.velocity = *velocity);
                }
            }
        }
        Some(())
    }

    /// Takes its `q` and `v` from the forest.
    #[inline(never)]
    pub(super) fn store(
        &self,
        positions: &mut [Position<T>],
        freedoms: &mut [Freedom<T>],
        forest: &Forest<'_, T>,
    ) -> Option<()> {
        let (positions, freedoms) =
            (self.positions.of_mut(positions), self.freedoms.of_mut(freedoms));
        for (index, coordinate) in self.coordinates().iter().enumerate() {
            let (v, q) = (freedoms.get_mut(index..)?, positions.get_mut(coordinate.position()..)?);
            let freedom = v.first_mut()?;
            if coordinate.is_scalar() {
                let own = forest.coordinate(freedom.axis)?;
                (q.first_mut()?.now, freedom.velocity) =
                    ([own.position, own.remainder], own.velocity);
            } else if leads_a_group(coordinate.kind()) {
                let (node, own, _) = forest.joint(freedom.node)?;
                let (slides, turn) = q.split_at_mut_checked(own.len().checked_sub(3)?)?;
                slides
                    .iter_mut()
                    .zip(own)
                    .for_each(|(q, own)| q.now = [own.position, own.remainder]);
                let turns = to_forest(node);
                turn.iter_mut()
                    .zip(&turns[0].coords)
                    .for_each(|(q, value)| q.now = [*value, T::ZERO]);
                let triples = own.as_chunks::<3>().0.iter().zip(v.as_chunks_mut::<3>().0);
                for ((own, v), turn) in
                    triples.zip(turns.iter().skip(usize::from(slides.is_empty())))
                {
                    let velocity =
                        turn.inverse() * Vector3::from(own.each_ref().map(|it| it.velocity));
                    v.iter_mut().zip(&velocity).for_each(|(v, velocity)| v.velocity = *velocity);
                }
            }
        }
        Some(())
    }
}

impl<T: Real> Robots<'_, T> {
    /// Puts a robot's nodes and links where its `q` and `v` say. `None` if that state is not finite.
    #[inline(never)]
    pub(crate) fn place(
        &self,
        index: usize,
        forest: &mut Forest<'_, T>,
        bodies: &mut Bodies<'_, T>,
    ) -> Option<()> {
        let robot = self.robots.get(index)?;
        robot.load(&self.positions, &self.freedoms, forest)?;
        forest.place_robot(robot.nodes.start as usize..robot.nodes.end as usize, bodies)
    }

    pub(crate) fn place_all(
        &self,
        forest: &mut Forest<'_, T>,
        bodies: &mut Bodies<'_, T>,
    ) -> Option<()> {
        (0..self.robots.len()).try_for_each(|index| self.place(index, forest, bodies))
    }

    /// Gives the forest every robot's `q` and `v`, and leaves the links as they are.
    pub(crate) fn reload(&self, forest: &mut Forest<'_, T>) {
        self.robots
            .iter()
            .for_each(|robot| _ = robot.load(&self.positions, &self.freedoms, forest));
        forest.follow_leaders(true);
        forest.place(0..forest.robot_share()[0]);
        forest.note_robot_changed();
    }

    /// Keeps every robot's state, for [`roll_back`](Self::roll_back).
    #[inline(never)]
    pub(super) fn keep(&mut self) {
        self.positions.iter_mut().for_each(|position| position.rollback = position.now);
        self.freedoms.iter_mut().for_each(|freedom| freedom.rollback = freedom.velocity);
    }

    #[cold]
    #[inline(never)]
    pub(super) fn roll_back(&mut self, forest: &mut Forest<'_, T>, bodies: &mut Bodies<'_, T>) {
        self.positions.iter_mut().for_each(|position| position.now = position.rollback);
        self.freedoms.iter_mut().for_each(|freedom| freedom.velocity = freedom.rollback);
        self.place_all(forest, bodies);
    }
}
