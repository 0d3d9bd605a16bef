//! Pairs of bodies that meet with a material of their own, or not at all.

use kinelet_math::{Real, min};

use super::Material;
use super::collider::Collider;
use crate::error::require;
use crate::{BodyHandle, Error, Pool, RobotHandle, World};

#[derive(Clone, Copy)]
pub(super) struct Pair<T> {
    /// The lower index first.
    pub(super) bodies: [u32; 2],
    /// In place of their colliders' combined.
    pub(super) material: Option<Material<T>>,
    pub(super) is_excluded: bool,
}

impl<T: Real> Pair<T> {
    pub(super) const BLANK: Self = Self { bodies: [0; 2], material: None, is_excluded: false };

    /// Where the pair of two bodies is among `pairs`, or belongs. They are kept in this order.
    pub(super) fn find(pairs: &[Self], a: u32, b: u32) -> Result<usize, usize> {
        pairs.binary_search_by_key(&(a.min(b), a.max(b)), |it| (it.bodies[0], it.bodies[1]))
    }
}

/// The material with which two colliders meet; `None` if their bodies are excluded.
pub(super) fn material_between<T: Real>(
    [a, b]: [&Collider<'_, T>; 2],
    pairs: &[Pair<T>],
) -> Option<Material<T>> {
    let pair =
        Pair::find(pairs, a.body, b.body).ok().and_then(|at| pairs.get(at)).unwrap_or(&Pair::BLANK);
    (!pair.is_excluded).then(|| pair.material.unwrap_or_else(|| a.material.combine(&b.material)))
}

impl<T: Real> World<'_, T> {
    /// Sets the material with which two bodies meet, in place of their colliders' combined, or
    /// goes back to that. Each such pair needs a place in [`Capacity::pairs`](crate::Capacity::pairs).
    pub fn set_pair_material(
        &mut self,
        a: BodyHandle,
        b: BodyHandle,
        material: impl Into<Option<Material<T>>>,
    ) -> Result<(), Error> {
        let material = material.into();
        if let Some(material) = &material {
            self.admit(material)?;
            self.link_impacts(material);
        }
        self.change_pair(a, b, &|pair| pair.material = material)
    }

    /// Keeps two bodies' colliders from meeting, or lets them meet again. Each such pair needs a place
    /// in [`Capacity::pairs`](crate::Capacity::pairs).
    pub fn exclude_pair(
        &mut self,
        a: BodyHandle,
        b: BodyHandle,
        is_excluded: bool,
    ) -> Result<(), Error> {
        self.change_pair(a, b, &|pair| pair.is_excluded = is_excluded)
    }

    /// [Excludes](Self::exclude_pair) each two of a robot's links whose colliders would meet and overlap
    /// at its present pose, and calls `report` with them. Many robots' shapes are drawn so.
    pub fn exclude_overlapping_links(
        &mut self,
        robot: RobotHandle,
        report: &mut dyn FnMut(BodyHandle, BodyHandle),
    ) -> Result<(), Error> {
        self.robot(robot)?;
        for second in 0..self.contacts.colliders.extent() {
            for first in 0..second {
                if let Some([a, b]) = self.overlapping_links([first, second], robot) {
                    self.exclude_pair(a, b, true)?;
                    report(a, b);
                }
            }
        }
        Ok(())
    }

    /// The bodies of two colliders, if they are links of `robot` that meet and overlap.
    fn overlapping_links(
        &self,
        [first, second]: [u32; 2],
        robot: RobotHandle,
    ) -> Option<[BodyHandle; 2]> {
        let (a, b) = (self.contacts.colliders.live(first)?, self.contacts.colliders.live(second)?);
        let ends = self
            .bodies
            .pair([a.body, b.body])
            .filter(|ends| ends.iter().all(|it| it.link.robot == robot.0.index))?;
        let pair = Pair::find(&self.contacts.pairs, a.body, b.body)
            .ok()
            .and_then(|at| self.contacts.pairs.get(at));
        if !a.may_meet(b, ends, &self.mechanisms) || pair.is_some_and(|pair| pair.is_excluded) {
            return None;
        }
        let (poses, mut overlap) = ([a.pose_on(ends[0].pose()), b.pose_on(ends[1].pose())], false);
        // Shapes that only touch, but for rounding, are meant to.
        let touching = -min(a.radius, b.radius) * T::of(1e-4);
        kinelet_shape::contacts(&a.shape, &poses[0], &b.shape, &poses[1], T::ZERO, &mut |patch| {
            overlap |= patch.points().iter().any(|point| point.separation < touching);
        });
        overlap.then(|| [a.body, b.body].map(|body| self.body_handle(body)))
    }

    fn change_pair(
        &mut self,
        a: BodyHandle,
        b: BodyHandle,
        change: &dyn Fn(&mut Pair<T>),
    ) -> Result<(), Error> {
        self.find_body(a)?;
        self.find_body(b)?;
        require(a != b, "b", "be another body than `a`")?;
        let (a, b, pairs) = (a.0.index, b.0.index, &mut self.contacts.pairs);
        let place = Pair::find(pairs, a, b);
        let known = place.ok().and_then(|at| pairs.get(at)).copied();
        let mut pair = known.unwrap_or(Pair { bodies: [a.min(b), a.max(b)], ..Pair::BLANK });
        change(&mut pair);
        let full = Error::Full { pool: Pool::Pairs, needed: pairs.len() + 1 };
        match (place, pair.is_excluded || pair.material.is_some()) {
            (Ok(at), true) => pairs.at_mut(at).into_iter().for_each(|it| *it = pair),
            (Ok(_), false) => pairs.retain(|it| it.bodies != pair.bodies),
            (Err(at), true) => pairs.insert(at, pair).ok_or(full)?,
            (Err(_), false) => {}
        }
        self.contacts.remix = true;
        Ok(())
    }
}
