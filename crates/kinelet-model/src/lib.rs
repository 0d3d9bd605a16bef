//! Files in, models and `no_std` Rust out. This crate runs on the host.
//!
//! ```
//! use kinelet_model::Scene;
//!
//! let scene = Scene::parse("duration = 2", "empty.toml")?;
//! assert_eq!(scene.steps(), 2000);
//! # Ok::<(), kinelet_model::Error>(())
//! ```

#![expect(dead_code, reason = "read by the code that builds a world, which comes next")]

mod error;
mod mesh;
mod scene;
mod source;
mod table;
mod text;

pub use error::Error;
pub use scene::{Precision, Scene};
pub use text::{TextReader, decode_text};
