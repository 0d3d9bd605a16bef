//! Shapes fixed to bodies, and the rules for which of them meet.

use core::fmt;

use kinelet_math::{Pose, Real, Twist};
use kinelet_shape::{Bounds, Shape};

use super::Material;
use super::point::Mixed;
use crate::body::checked_pose;
use crate::error::require;
use crate::pool::NONE;
use crate::{BodyHandle, ColliderHandle, Error, Pool, World};

/// A shape to fix to a body, so that it touches others.
///
/// Two colliders meet unless they are on one body, on two bodies that an active joint connects
/// (see [`JointDef::collide`](crate::JointDef::collide)), on one robot (see
/// [`RobotDef::self_collision`](crate::RobotDef::self_collision)), on an
/// [excluded pair](World::exclude_pair), or filtered by their groups.
/// Those on [`BodyHandle::WORLD`] are scenery: a joint to the world does not exempt from them.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ColliderDef<'m, T: Real> {
    body: BodyHandle,
    shape: Shape<'m, T>,
    offset: Option<Pose<T>>,
    material: Material<T>,
    groups: [u32; 2],
}

impl<'m, T: Real> ColliderDef<'m, T> {
    /// `shape`, at the origin of `body`'s frame.
    #[inline(always)]
    pub const fn new(body: BodyHandle, shape: Shape<'m, T>) -> Self {
        Self { body, shape, offset: None, material: Material::new(), groups: [1, u32::MAX] }
    }

    /// The shape's pose in the body frame.
    pub const fn pose(mut self, pose: Pose<T>) -> Self {
        self.offset = Some(pose);
        self
    }

    /// Its surface.
    pub const fn material(mut self, material: Material<T>) -> Self {
        self.material = material;
        self
    }

    /// The groups that it is in, and those that it meets, one bit each. Two colliders meet only if
    /// each is in a group that the other meets. By default it is in group 1 and meets all.
    pub const fn groups(mut self, member_of: u32, meets: u32) -> Self {
        self.groups = [member_of, meets];
        self
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider<'m, T: Real> {
    pub(crate) body: u32,
    pub(super) shape: Shape<'m, T>,
    pub(super) offset: Option<Pose<T>>,
    pub(super) material: Material<T>,
    pub(super) groups: [u32; 2],
    /// The radius about its own origin that holds the shape; infinite for a plane.
    pub(super) radius: T,
    /// Its bounds in its own frame, unless it is a sphere or a plane.
    pub(super) own_bounds: Option<Bounds<T>>,
    /// In this substep: its pose in the middle, how far it moves and turns at its first velocity, and
    /// how far from that pose any point of it is looked for.
    pub(super) placed: Pose<T>,
    pub(super) motion: Twist<T>,
    pub(super) travel: T,
    /// The body's count of placings when a fixed collider was last placed.
    pub(super) placings: u32,
    /// The last collider that it met as the second of a pair, and their material unless they are
    /// excluded.
    pub(super) mixed: (u32, Option<Mixed<T>>),
    /// The first record of the last pair in which it was the second collider.
    pub(super) first_record: u32,
}

impl<T: Real> Collider<'_, T> {
    pub(super) const BLANK: Self = Self {
        body: 0,
        shape: Shape::plane(),
        offset: None,
        material: Material::new(),
        groups: [0; 2],
        radius: T::ZERO,
        own_bounds: None,
        placed: Pose::IDENTITY,
        motion: Twist::ZERO,
        travel: T::ZERO,
        placings: 0,
        mixed: (NONE, None),
        first_record: NONE,
    };

    #[inline(always)]
    pub(super) fn pose_on(&self, body: Pose<T>) -> Pose<T> {
        self.offset.map_or(body, |offset| body * offset)
    }
}

/// A collider of a world, to read.
#[derive(Clone, Copy, Debug)]
pub struct ColliderRef<'w, 'm, T: Real> {
    world: &'w World<'m, T>,
    collider: &'w Collider<'m, T>,
}

impl<'m, T: Real> ColliderRef<'_, 'm, T> {
    /// The body that it is fixed to.
    pub fn body(&self) -> BodyHandle {
        self.world.body_handle(self.collider.body)
    }

    /// Its shape, for distance and ray queries.
    pub fn shape(&self) -> Shape<'m, T> {
        self.collider.shape
    }

    /// The shape's pose in the world.
    pub fn pose(&self) -> Pose<T> {
        let body = self.world.bodies.at(self.collider.body);
        self.collider.pose_on(body.map_or(Pose::IDENTITY, |body| body.pose()))
    }

    /// Its surface.
    pub fn material(&self) -> Material<T> {
        self.collider.material
    }
}

/// A collider of a world, to change. Each setting lasts until it is changed.
pub struct ColliderMut<'w, 'm, T: Real> {
    world: &'w mut World<'m, T>,
    index: u32,
}

impl<T: Real> ColliderMut<'_, '_, T> {
    /// Sets its surface.
    pub fn set_material(&mut self, material: Material<T>) -> Result<(), Error> {
        self.world.admit(&material)?;
        self.world.link_impacts(&material);
        if let Some(collider) = self.world.contacts.colliders.at_mut(self.index) {
            collider.material = material;
        }
        Ok(())
    }

    /// Sets its [groups](ColliderDef::groups). With none, it meets nothing.
    pub fn set_groups(&mut self, member_of: u32, meets: u32) {
        if let Some(collider) = self.world.contacts.colliders.at_mut(self.index) {
            collider.groups = [member_of, meets];
        }
    }
}

impl<T: Real> fmt::Debug for ColliderMut<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ColliderMut").finish_non_exhaustive()
    }
}

impl<'m, T: Real> World<'m, T> {
    /// Fixes a shape to a body. It adds no mass.
    #[inline(always)]
    pub fn add_collider(
        &mut self,
        definition: &ColliderDef<'m, T>,
    ) -> Result<ColliderHandle, Error> {
        // Inlined, this choice is made when compiling, so firmware that has only spheres and planes does
        // not link the 25 kB that other shapes take.
        let round = matches!(definition.shape, Shape::Sphere { .. } | Shape::Plane);
        let first = self.contacts.stages.is_none();
        definition.shape.validate().map_err(Error::Shape)?;
        let own_bounds = (!round).then(|| definition.shape.bounds(&Pose::IDENTITY));
        let handle = self.insert_collider(&{ *definition }, own_bounds)?;
        self.link_impacts(&definition.material);
        if !round {
            self.contacts.query = kinelet_shape::swept_contacts;
        } else if first {
            self.contacts.query = kinelet_shape::swept_sphere_contacts;
        }
        Ok(handle)
    }

    #[inline(never)]
    fn insert_collider(
        &mut self,
        definition: &ColliderDef<'m, T>,
        own_bounds: Option<Bounds<T>>,
    ) -> Result<ColliderHandle, Error> {
        let ColliderDef { shape, offset, material, groups, .. } = *definition;
        let mut collider =
            Collider { shape, offset, material, groups, own_bounds, ..Collider::BLANK };
        let body = self.find_body(definition.body)?;
        collider.placings = body.placings.wrapping_sub(1);
        let bounded = !matches!(collider.shape, Shape::Plane | Shape::Mesh(_));
        require(
            bounded || !body.moves(),
            "shape",
            "not be a plane or a mesh on a body that forces move",
        )?;
        collider.offset = collider.offset.as_ref().map(checked_pose).transpose()?;
        collider.body = definition.body.0.index;
        collider.radius = collider.shape.bounding_radius();

        let colliders = &mut self.contacts.colliders;
        let full = Error::Full { pool: Pool::Colliders, needed: colliders.count() + 1 };
        let key = colliders.insert(&collider).ok_or(full)?;
        self.admit(&collider.material)
            .inspect_err(|_| self.contacts.colliders.remove(key.index))?;
        self.contacts.stages = Some(|contacts| contacts);
        Ok(ColliderHandle(key))
    }

    /// Removes a collider. Its contacts end with no event.
    pub fn remove_collider(&mut self, handle: ColliderHandle) -> Result<(), Error> {
        self.collider(handle)?;
        self.contacts.colliders.remove(handle.0.index);
        self.contacts.forget_removed();
        Ok(())
    }

    /// Removes the colliders and pair materials of a body that is going.
    pub(crate) fn strip_body(&mut self, body: u32) {
        let contacts = &mut self.contacts;
        for index in 0..contacts.colliders.extent() {
            if contacts.colliders.live(index).is_some_and(|collider| collider.body == body) {
                contacts.colliders.remove(index);
            }
        }
        contacts.pairs.retain(|pair| !pair.bodies.contains(&body));
        contacts.forget_removed();
    }

    /// Inlined where a material is a constant, this leaves the code of impacts out of firmware that has none.
    #[inline(always)]
    pub(super) fn link_impacts(&mut self, material: &Material<T>) {
        if material.restitution.can_bounce() || material.compliance.is_some() {
            self.contacts.impacts = Some(super::impact::solve);
        }
    }

    /// Checks a material, and that there is room for the rows that it can need.
    pub(super) fn admit(&mut self, material: &Material<T>) -> Result<(), Error> {
        material.check()?;
        if material.resists_turning() {
            self.capacity.holds(Pool::TurningContacts, self.contacts.points.capacity())?;
        }
        self.contacts.remix = true;
        self.contacts.resist_turning |= material.resists_turning();
        Ok(())
    }

    /// A collider, to read.
    pub fn collider(&self, handle: ColliderHandle) -> Result<ColliderRef<'_, 'm, T>, Error> {
        let collider = self.contacts.colliders.get(handle.0).ok_or(Error::NoCollider(handle))?;
        Ok(ColliderRef { world: self, collider })
    }

    /// A collider, to change.
    pub fn collider_mut(
        &mut self,
        handle: ColliderHandle,
    ) -> Result<ColliderMut<'_, 'm, T>, Error> {
        self.collider(handle)?;
        Ok(ColliderMut { world: self, index: handle.0.index })
    }

    /// Every collider.
    pub fn colliders(&self) -> impl Iterator<Item = (ColliderHandle, ColliderRef<'_, 'm, T>)> {
        let colliders = self.contacts.colliders.iter();
        colliders
            .map(|(key, collider)| (ColliderHandle(key), ColliderRef { world: self, collider }))
    }
}
