//! What a scene does around its world's step. Each module is compiled here and also copied into the
//! generated code that needs it, so both compute the same bits. They keep to `no_std` and ASCII.

pub(crate) mod gravity;
pub(crate) mod input;
pub(crate) mod load;
pub(crate) mod motion;
pub(crate) mod path;
pub(crate) mod saved;
pub(crate) mod sensor;
pub(crate) mod tap;

/// One of these modules, as generated code has it.
macro_rules! source {
    ($name:literal) => {
        $crate::runtime::relocate($name, include_str!(concat!("../runtime/", $name, ".rs")))
    };
}
pub(crate) use source;

pub(crate) fn relocate(name: &str, text: &str) -> String {
    let text = text.replace("kinelet_", "::kinelet::").replace("pub(crate)", "pub");
    let lines = text.lines().map(|line| format!("    {line}\n"));
    format!("pub mod {name} {{\n{}}}\n\n", String::from_iter(lines))
}
