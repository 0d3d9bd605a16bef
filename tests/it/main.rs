//! Kinelet as an application sees it: through the `kinelet` crate alone.

mod components;
