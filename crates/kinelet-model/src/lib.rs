//! Files in, models and `no_std` Rust out. This crate runs on the host.
//!
//! ```
//! use kinelet_model::{Scene, Simulation, Storage};
//!
//! let text = r#"
//!     duration = 1.0
//!
//!     [[body]]
//!     shape = { kind = "sphere", radius = 0.05 }
//!     mass = 2.0
//! "#;
//! let (scene, storage) = (Scene::parse(text, "drop.toml")?, Storage::new());
//! let mut simulation = Simulation::<f32>::new(&scene, &storage)?;
//! for _ in 0..scene.steps() {
//!     simulation.step().map_err(|fault| simulation.explain(&fault))?;
//! }
//! assert!((simulation.world().kinetic_energy() - 9.81 * 9.81).abs() < 0.01);
//! assert!(scene.generate()?.code().contains("Shape::sphere(0.05)"));
//! # Ok::<(), kinelet_model::Error>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | read a scene file | [`Scene`] |
//! | run it | [`Simulation`] |
//! | read a robot, and a motion of its joints | [`Urdf`], [`Motion`] |
//! | fit it to a log of the real machine | `identify`, with the feature of that name |
//! | draw it | [`Fixture`] |
//! | turn it into firmware | [`generate()`], [`generate_in_build_script`] |
//! | read text in whatever encoding it was saved | [`decode_text`] |

mod build;
mod columns;
mod coupling;
mod error;
mod generate;
#[cfg(feature = "identify")]
pub mod identify;
mod limits;
mod mesh;
mod motion;
mod runtime;
mod scene;
mod sheet;
mod simulation;
mod source;
mod suspect;
mod table;
mod text;
mod tokens;
mod urdf;
mod waypoints;
mod xml;

pub use build::fixture::Fixture;
pub use columns::Column;
pub use error::Error;
pub use generate::{Generated, GeneratedC, RobotForm, generate, generate_in_build_script};
pub use motion::{Effort, Motion, MotionRow};
pub use scene::{Precision, Scene};
pub use simulation::{Simulation, Storage};
pub use text::decode_text;

// Named so that rustc loads it, and finds the physics already compiled.
use kinelet_prebuilt as _;
pub use urdf::{Urdf, UrdfChain, UrdfDrive, UrdfLink, UrdfOptions};
pub use waypoints::{Waypoint, Waypoints};
