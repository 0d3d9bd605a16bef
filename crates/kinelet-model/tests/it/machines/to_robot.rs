//! The same machine, as a robot file.

use super::*;

impl Machine {
    /// Makes a link `r/NAME` of each body, which must have no shape, and a robot's joint `r/NAME` of
    /// each hinge. Those named in `loops` stay joints of the scene. A body that is no joint's second
    /// is a floating base, and must start at rest at the origin.
    pub(super) fn into_robot(mut self, loops: &[&str]) -> Self {
        let tables = std::mem::take(&mut self.tables);
        let all = |array| tables.iter().filter(move |it| it.0 == array).map(|it| &it.1);
        let (closures, tree): (Vec<_>, Vec<_>) =
            all("joint").partition(|joint| loops.contains(&joint.text("name")));
        let inboard = |body: &str| tree.iter().find(|joint| joint.text("b") == body);
        let origin = |body: &str| inboard(body).map_or(ORIGIN, |joint| joint.vector("anchor"));
        let spin = |name: &str| {
            let body = all("body").find(|body| body.text("name") == name);
            body.map_or(ORIGIN, |body| body.vector("angular_velocity"))
        };

        let floats = all("body").any(|body| inboard(body.text("name")).is_none());
        let mut elements = if floats { vec![] } else { vec![ground()] };
        let (mut recorded, mut rates) = (Vec::new(), Table::default());
        for body in all("body") {
            assert!(body.table("shape").is_none());
            let (name, moments) = (body.text("name"), body.vector("inertia").into());
            let center = body.vector("position") - origin(name);
            let mass = inertial(body.number("mass"), moments, center, body.vector("rpy"));
            elements.push(format!("<link name='{name}'>{mass}</link>"));
            recorded.push(Table::of("name", name));
        }
        for joint in &tree {
            assert_eq!(joint.text("kind"), "hinge");
            let ([name, a, b], axis) =
                (["name", "a", "b"].map(|it| joint.text(it)), joint.vector("axis"));
            let links = [if a == "world" { "ground" } else { a }, b];
            elements.push(link_joint("continuous", name, links, [origin(b) - origin(a), axis], ""));
            rates = rates.with(name, (spin(b) - spin(a)).dot(&axis));
        }
        for joint in closures {
            let [a, b] = ["a", "b"].map(|end| format!("r/{}", joint.text(end)));
            self = self.joint(joint.clone().with("a", &*a).with("b", &*b));
        }
        let keys = Table::of("base", if floats { "floating" } else { "fixed" });
        self.robot(&urdf(&elements), keys.with("link", recorded).with("v", rates))
    }
}
