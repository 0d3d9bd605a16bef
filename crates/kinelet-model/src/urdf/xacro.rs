//! Tags of xacro, which a URDF should be rid of.

use super::Warnings;
use crate::Error;
use crate::error::excerpt;
use crate::xml::Element;

/// Refuses a file that was never expanded. In one that was, a tag that is left over is a warning.
pub(super) fn check(robot: &Element<'_>, warnings: &mut Warnings) -> Result<(), Error> {
    let parts = robot
        .elements()
        .filter(|it| ["link", "joint"].contains(&it.tag()))
        .map(Element::perhaps_named);
    let holders = parts.flat_map(|part| part.child("inertial").into_iter().chain([part]));
    // A leftover property or argument expands to nothing.
    let expands = |it: &Element<'_>| {
        it.tag().strip_prefix("xacro:").is_some_and(|word| word != "property" && word != "arg")
    };
    let tags =
        [robot.clone()].into_iter().chain(holders).flat_map(|it| it.elements()).filter(expands);
    let is_source = robot.source().path.extension().is_some_and(|it| it == "xacro")
        || robot.child("xacro:macro").is_some()
        || robot.child("joint").is_none();
    for tag in tags {
        let name = format!("<{}>", excerpt(tag.tag()));
        if is_source {
            return Err(tag.xacro(&name));
        }
        let help = "if it should add to the robot, expand the file with `xacro`";
        warnings.add(|| {
            tag.error(format!("{name} is left over from xacro, and ignored")).with_help(help)
        });
    }
    Ok(())
}
