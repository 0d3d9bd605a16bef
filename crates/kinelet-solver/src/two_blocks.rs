//! Rows whose Jacobians are held as data.

use kinelet_math::{Real, Vector3, perpendiculars};

use crate::{Block, Constraint, Kind, Row};

/// A row between two blocks of any size. Each Jacobian is an array, a slice or a `Vec`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "ChLcpConstraintTwoGeneric")]
pub struct TwoBlocks<T, A, B = A> {
    pub(crate) row: Row<T>,
    pub(crate) blocks: [Block; 2],
    pub(crate) first: A,
    pub(crate) second: B,
}

/// A packed row between two rigid bodies. Each Jacobian is linear then angular, in world axes about
/// the centre of mass.
#[doc(alias = "ChLcpConstraintTwoBodies")]
pub type TwoBodies<T> = TwoBlocks<T, [T; 6]>;

impl<T: Real, A, B> TwoBlocks<T, A, B> {
    /// A row with the Jacobian `first` on `blocks[0]` and `second` on `blocks[1]`.
    pub const fn new(row: Row<T>, blocks: [Block; 2], first: A, second: B) -> Self {
        Self { row, blocks, first, second }
    }

    /// Joins other blocks.
    pub const fn set_blocks(&mut self, blocks: [Block; 2]) {
        self.blocks = blocks;
    }

    /// The two Jacobians, to update as the blocks move. The impulse stays, as the warm start.
    pub const fn jacobians_mut(&mut self) -> (&mut A, &mut B) {
        (&mut self.first, &mut self.second)
    }
}

impl<T: Real> TwoBodies<T> {
    /// A row on the velocity of a point of the second body, relative to the first, along the unit
    /// vector `axis`. `arms` run from each centre of mass to the point, m. All are in world axes.
    pub fn along(row: Row<T>, bodies: [Block; 2], arms: [Vector3<T>; 2], axis: Vector3<T>) -> Self {
        let [first, second] = arms.map(|arm| six(axis, arm.cross(&axis)));
        Self::new(row, bodies, first.map(|entry| -entry), second)
    }

    /// A row on the angular velocity of the second body, relative to the first, about the unit
    /// vector `axis` in world axes.
    pub fn about(row: Row<T>, bodies: [Block; 2], axis: Vector3<T>) -> Self {
        Self::new(row, bodies, six(Vector3::zeros(), -axis), six(Vector3::zeros(), axis))
    }

    /// The normal and the two cone rows of a contact, with `arms` as for [`along`](Self::along).
    /// The unit `normal` points from the first body to the second.
    pub fn contact(
        bodies: [Block; 2],
        arms: [Vector3<T>; 2],
        normal: Vector3<T>,
        friction: T,
    ) -> [Self; 3] {
        let (u, v) = perpendiculars(&normal);
        let row = |kind, axis| Self::along(Row::new(kind), bodies, arms, axis);
        [
            row(Kind::ContactNormal, normal),
            row(Kind::Cone(friction), u),
            row(Kind::Cone(friction), v),
        ]
    }

    /// The spinning row and the two rolling rows that may follow a [`contact`](Self::contact). The
    /// coefficients are in metres.
    pub fn spinning_and_rolling(
        bodies: [Block; 2],
        normal: Vector3<T>,
        spinning: T,
        rolling: T,
    ) -> [Self; 3] {
        let (u, v) = perpendiculars(&normal);
        let row = |kind, axis| Self::about(Row::new(kind), bodies, axis);
        let rolling = Kind::Rolling(rolling);
        [row(Kind::Spinning(spinning), normal), row(rolling, u), row(rolling, v)]
    }
}

fn six<T: Real>(linear: Vector3<T>, angular: Vector3<T>) -> [T; 6] {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

impl<T: Real, A: AsRef<[T]>, B: AsRef<[T]>> Constraint<T> for TwoBlocks<T, A, B> {
    fn row(&self) -> &Row<T> {
        &self.row
    }
    fn row_mut(&mut self) -> &mut Row<T> {
        &mut self.row
    }
    fn blocks(&self) -> [Block; 2] {
        self.blocks
    }
    fn jacobians(&self) -> [&[T]; 2] {
        [self.first.as_ref(), self.second.as_ref()]
    }
}
