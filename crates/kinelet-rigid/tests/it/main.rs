//! The rigid body against mechanics, in `f32` and `f64`.
#![allow(clippy::disallowed_methods, reason = "expected values come from other code")]

/// Runs each generic function as two tests.
macro_rules! in_both_precisions {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn f32() {
                super::$name::<f32>();
            }
            #[test]
            fn f64() {
                super::$name::<f64>();
            }
        }
    )*};
}

mod implicit;
mod random;
