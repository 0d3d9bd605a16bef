use crate::{any, keep};
use kinelet::math::Real;
use kinelet::world::*;

/// Adding a collider is what links the step's contact stages.
#[inline(never)]
pub fn calls<T: Real>() {
    let world = any::<&mut World<T>>;
    keep((world().add_collider(any()), world().remove_collider(any())));
    keep(world().set_pair_material(any(), any(), any::<Option<Material<T>>>()));
    keep((world().contact_force(any()), world().contact_depth(any())));
    keep(world().next_contact_event());
    for contact in world().contacts() {
        keep((contact.colliders(), contact.bodies(), contact.point(), contact.normal()));
        keep((contact.depth(), contact.force(), contact.torque(), contact.is_stuck()));
    }
    for (_, collider) in world().colliders() {
        keep((collider.body(), collider.shape(), collider.pose(), collider.material()));
    }
    if let Ok(mut collider) = world().collider_mut(any()) {
        collider.set_groups(any(), any());
        keep(collider.set_material(any()));
    }
}
