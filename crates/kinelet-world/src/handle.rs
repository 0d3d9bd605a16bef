//! Names for what a world holds.

/// A slot of a pool, and how many times that slot had been vacated when it was handed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Key {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

macro_rules! handle {
    ($name:ident, $what:literal) => {
        #[doc = concat!("Names a ", $what, " in the world that gave it out.")]
        ///
        /// After a removal it is refused, even if something else has taken the slot.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $name(pub(crate) Key);

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                write!(f, concat!($what, " {}"), self.0.index)
            }
        }
    };
}

handle!(BodyHandle, "body");
handle!(JointHandle, "joint");
handle!(SpringHandle, "spring");
handle!(ColliderHandle, "collider");
handle!(RobotHandle, "robot");

impl RobotHandle {
    pub(crate) const fn at(index: usize) -> Self {
        Self(Key { index: index as u32, generation: 0 })
    }
}

impl BodyHandle {
    /// The fixed body at the origin that every world has.
    pub const WORLD: Self = Self(Key { index: 0, generation: 0 });
}
