//! Bodies, joints and links, as tables and elements.

use super::{FRAC_PI_2, Table, Vector};

/// The `rpy` that lays a cylinder's axis along y, as a wheel's.
pub(super) const UPRIGHT: [f64; 3] = [FRAC_PI_2, 0.0, 0.0];

pub(super) fn floor(friction: f64) -> Table {
    fixed("floor", Table::of("kind", "plane")).with("friction", friction)
}

pub(super) fn fixed(name: &str, shape: Table) -> Table {
    Table::of("name", name).with("kind", "fixed").with("shape", shape)
}

pub(super) fn solid(name: &str, shape: Table, mass: f64) -> Table {
    Table::of("name", name).with("shape", shape).with("mass", mass)
}

pub(super) fn cuboid(size: [f64; 3]) -> Table {
    Table::of("kind", "box").with("size", size)
}

pub(super) fn sphere(radius: f64) -> Table {
    Table::of("kind", "sphere").with("radius", radius)
}

pub(super) fn cylinder(radius: f64, length: f64) -> Table {
    Table::of("kind", "cylinder").with("radius", radius).with("length", length)
}

/// A body with no shape.
pub(super) fn lump(name: &str, mass: f64, moments: [f64; 3]) -> Table {
    Table::of("name", name).with("mass", mass).with("inertia", moments)
}

/// The moments of an evenly filled box.
pub(super) fn box_moments(mass: f64, [x, y, z]: [f64; 3]) -> [f64; 3] {
    [y * y + z * z, x * x + z * z, x * x + y * y].map(|square| mass * square / 12.0)
}

/// A bar of square section with no shape, whose x axis runs from one end to the other.
pub(super) fn rod(name: &str, [from, to]: [Vector; 2], mass: f64, width: f64) -> Table {
    let span = to - from;
    lump(name, mass, box_moments(mass, [span.norm(), width, width]))
        .at((from + to) / 2.0)
        .with("rpy", [0.0, -span.z.atan2(span.xy().norm()), span.y.atan2(span.x)])
}

pub(super) fn joint(kind: &str, name: &str, [a, b]: [&str; 2]) -> Table {
    Table::of("kind", kind).with("name", name).with("a", a).with("b", b)
}

pub(super) fn hinge(name: &str, bodies: [&str; 2], anchor: Vector, axis: Vector) -> Table {
    joint("hinge", name, bodies).with("anchor", anchor).with("axis", axis)
}

pub(super) fn slider(name: &str, bodies: [&str; 2], axis: Vector) -> Table {
    joint("slider", name, bodies).with("axis", axis)
}

pub(super) fn ball_joint(name: &str, bodies: [&str; 2], anchor: Vector) -> Table {
    joint("ball", name, bodies).with("anchor", anchor)
}

pub(super) fn universal(name: &str, bodies: [&str; 2], anchor: Vector, axes: [Vector; 2]) -> Table {
    hinge(name, bodies, anchor, axes[0]).with("kind", "universal").with("axis_b", axes[1])
}

pub(super) fn gear(name: &str, joints: [&str; 2], ratio: f64) -> Table {
    joint("gear", name, joints).with("ratio", ratio)
}

pub(super) fn pd(stiffness: f64, damping: f64) -> Table {
    Table::of("kind", "pd").with("stiffness", stiffness).with("damping", damping)
}

impl Table {
    pub(super) fn at(self, position: impl Into<Vector>) -> Self {
        self.with("position", position.into())
    }

    pub(super) fn moving(self, velocity: Vector) -> Self {
        self.with("velocity", velocity)
    }

    pub(super) fn spinning(self, angular_velocity: Vector) -> Self {
        self.with("angular_velocity", angular_velocity)
    }

    /// Gives a joint a motor that holds a speed with at most this force.
    pub(super) fn driven_with(self, speed: f64, max_force: f64) -> Self {
        self.with("motor", Table::of("velocity", speed).with("max_force", max_force))
    }

    pub(super) fn driven(self, speed: f64) -> Self {
        self.with("motor", Table::of("velocity", speed))
    }

    pub(super) fn servo(self, target: f64, stiffness: f64, damping: f64) -> Self {
        let motor = Table::of("position", target).with("stiffness", stiffness);
        self.with("motor", motor.with("damping", damping))
    }
}

pub(super) fn words(vector: Vector) -> String {
    format!("{} {} {}", vector.x, vector.y, vector.z)
}

/// A URDF link with its centre of mass at `center`, and `more` elements.
pub(super) fn link(name: &str, mass: f64, moments: [f64; 3], center: Vector, more: &str) -> String {
    format!("<link name='{name}'>{}{more}</link>", inertial(mass, moments, center, Vector::zeros()))
}

pub(super) fn inertial(mass: f64, [x, y, z]: [f64; 3], center: Vector, rpy: Vector) -> String {
    format!(
        "<inertial><origin xyz='{}' rpy='{}'/><mass value='{mass}'/>\
         <inertia ixx='{x}' iyy='{y}' izz='{z}' ixy='0' ixz='0' iyz='0'/></inertial>",
        words(center),
        words(rpy)
    )
}

/// A URDF joint at `origin` in its parent, with `more` elements.
pub(super) fn link_joint(
    kind: &str,
    name: &str,
    [parent, child]: [&str; 2],
    [origin, axis]: [Vector; 2],
    more: &str,
) -> String {
    format!(
        "<joint name='{name}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>\
         <origin xyz='{}'/><axis xyz='{}'/>{more}</joint>",
        words(origin),
        words(axis)
    )
}

pub(super) fn limit(lower: f64, upper: f64, effort: f64) -> String {
    format!("<limit lower='{lower}' upper='{upper}' effort='{effort}' velocity='100'/>")
}

pub(super) fn urdf(elements: &[String]) -> String {
    format!("<robot name='r'>{}</robot>", elements.concat())
}

/// A root link with no mass.
pub(super) fn ground() -> String {
    "<link name='ground'/>".into()
}
