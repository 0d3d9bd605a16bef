//! Files as people write them, and what is made of them.

mod generated;
mod inputs;
mod limits;
mod machines;
mod meshes;
mod mistakes;
mod mjcf;
mod motion;
mod robot_shapes;
mod scene_parts;
mod scenes;
mod sensors;
mod snapshots;
mod text;
mod urdf;
