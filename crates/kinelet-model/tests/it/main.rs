//! Files as people write them, and what is made of them.

mod mistakes;
mod text;
