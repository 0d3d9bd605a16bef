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
    let holders = parts.flat_map(|part| {
        let inner = part.elements().filter(|it| ["inertial", "collision"].contains(&it.tag()));
        inner.chain([part])
    });
    let tags = [robot.clone()].into_iter().chain(holders).flat_map(|it| it.elements());
    // A property or an argument expands to nothing, so a file is whole in spite of them.
    let (settings, others): (Vec<_>, Vec<_>) = tags
        .filter(|it| it.tag().starts_with("xacro:"))
        .partition(|it| ["xacro:property", "xacro:arg"].contains(&it.tag()));
    let is_source = robot.source().path.extension().is_some_and(|it| it == "xacro")
        || robot.child("xacro:macro").is_some()
        || robot.child("joint").is_none();
    let name = |tag: &Element<'_>| format!("<{}>", excerpt(tag.tag()));
    if let Some(tag) = others.first().filter(|_| is_source) {
        return Err(tag.xacro(&name(tag)));
    }
    let mut warn = |tag: &Element<'_>, help| {
        let message = || format!("{} is left over from xacro, and ignored", name(tag));
        warnings.add(|| tag.error(message()).with_help(help));
    };
    if let Some(first) = settings.first() {
        warn(first, "changing a property or an argument here changes nothing; remove them");
    }
    for tag in &others {
        warn(tag, "if it should add to the robot, expand the file with `xacro`");
    }
    Ok(())
}
