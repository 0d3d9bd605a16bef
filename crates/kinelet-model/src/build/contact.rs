use super::shape::constant_pose;
use super::staged::{Staged, call, chain, plain, real};
use super::{Builder, Stop, mistake, refused};
use crate::Urdf;
use crate::scene::body::{self, Body};
use crate::scene::material::{self, Groups, Surface};
use crate::scene::shape::{Kind, Shape};
use crate::source::Place;
use kinelet_math::{Pose, Real};
use kinelet_robot::LinkJointKind;
use kinelet_solver::{Friction, LawError, Restitution};
use kinelet_world::{ColliderDef, Material};
use std::collections::{HashMap, HashSet};

/// For each robot, the pairs of its links that overlap at the start, by their index among the bodies.
pub(crate) type Overlaps = Vec<Vec<[usize; 2]>>;

impl<T: Real> Builder<'_, T> {
    pub(super) fn add_collider(&mut self, index: usize, body: &Body) -> Result<(), Stop> {
        let Some(shape) = body.shape.as_ref().filter(|_| self.reach.can_touch(index)) else {
            return Ok(());
        };
        let (shape, pose) = match &shape.kind {
            Kind::Mesh(mesh) if body.is_free() => {
                (&Shape { place: shape.place.clone(), kind: Kind::Hull(mesh.clone()) }, None)
            }
            Kind::Compound(parts) if parts.len() == 1 => (&parts[0].0, Some(&parts[0].1)),
            _ => (shape, None),
        };
        let shape = self.shapes.make(shape, &mut self.listing)?;
        let material = material(&body.surface).map_err(mistake(self.scene, &body.place))?;
        let mut definition = chain!(
            call!(ColliderDef::new(self.end(Some(index)), shape)),
            pose: pose.filter(|&&pose| pose != Pose::IDENTITY).map(constant_pose),
            material: (material.value != Material::new()).then(|| self.listing.bind("material", material)),
        );
        if body.groups != Groups::DEFAULT {
            definition = call!(definition.groups(plain(body.groups.0), plain(body.groups.1)));
        }
        let (definition, world) = (self.listing.bind("collider", definition), &mut self.world);
        let added = call!(world.add_collider(definition.borrow())).question();
        self.listing.run(added.map_err(refused(self.scene, &body.place))?);
        Ok(())
    }

    pub(super) fn add_pairs(&mut self) -> Result<(), Stop> {
        let scene = self.scene;
        for pair in &scene.pairs {
            let [a, b] = pair.bodies.map(|body| &scene.bodies[body]);
            self.listing.heading("Pair", &format!("{} and {}", a.name, b.name));
            if !pair.collides {
                self.exclude(pair.bodies, &pair.place)?;
                continue;
            }
            let material = of_pair(&pair.surface, [&a.surface, &b.surface]);
            let material =
                self.listing.bind("material", material.map_err(mistake(scene, &pair.place))?);
            let ([a, b], world) = (pair.bodies.map(|body| self.end(Some(body))), &mut self.world);
            let set = call!(world.set_pair_material(a, b, material)).question();
            self.listing.run(set.map_err(refused(scene, &pair.place))?);
        }
        Ok(())
    }

    /// Leaves out the pairs of each robot's links that overlap in its starting pose. An earlier trial
    /// may have found them, and then the world need not have room to look.
    pub(super) fn exclude_overlaps(&mut self, known: Option<&Overlaps>) -> Result<(), Stop> {
        let scene = self.scene;
        for (index, robot) in scene.robots.iter().enumerate() {
            let pairs = match known {
                Some(known) => known[index].clone(),
                None if robot.self_collision => self.find_overlaps(index)?,
                None => Vec::new(),
            };
            for &pair @ [a, b] in &pairs {
                self.listing.heading(
                    "Overlapping links",
                    &format!("{} and {}", scene.bodies[a].name, scene.bodies[b].name),
                );
                self.exclude(pair, &robot.place)?;
            }
            self.overlaps.push(pairs);
        }
        Ok(())
    }

    /// A file may hold several machines and loose objects, which still meet each other. So do the geoms
    /// of a `<pair>`.
    fn find_overlaps(&mut self, index: usize) -> Result<Vec<[usize; 2]>, Stop> {
        let (scene, robot, mut found) = (self.scene, &self.scene.robots[index], Vec::new());
        let (world, refused) = (&mut self.world.value, refused(scene, &robot.place));
        let note = &mut |a, b| found.push([a, b]);
        world.exclude_overlapping_links(self.robots[index].value, note).map_err(&refused)?;

        let places: HashMap<_, _> = self.bodies.iter().map(|body| body.value).zip(0..).collect();
        let link = |body: usize| match scene.bodies[body].kind {
            body::Kind::Link { frame, .. } => frame,
            _ => unreachable!("only links are reported"),
        };
        let paired = robot.urdf.setup.as_ref().map(|setup| setup.contacts.paired_links());
        let (paired, bases, mut pairs) = (paired.unwrap_or_default(), bases(&robot.urdf), vec![]);
        for handles in found {
            let pair = handles.map(|handle| places[&handle]);
            let [a, b] = pair.map(link);
            if bases[a] == bases[b] && !paired.contains(&[a.min(b), a.max(b)]) {
                pairs.push(pair);
            } else {
                world.exclude_pair(handles[0], handles[1], false).map_err(&refused)?;
            }
        }
        Ok(pairs)
    }

    fn exclude(&mut self, bodies: [usize; 2], place: &Place) -> Result<(), Stop> {
        let ([a, b], world) = (bodies.map(|body| self.end(Some(body))), &mut self.world);
        let excluded = call!(world.exclude_pair(a, b, plain(true))).question();
        self.listing.run(excluded.map_err(refused(self.scene, place))?);
        Ok(())
    }
}

/// For each link, the first link of its machine: one that floats, or a child of an MJCF file's world.
fn bases(urdf: &Urdf) -> Vec<usize> {
    let mut memory = Vec::new();
    let joints = urdf.model::<f64>(&mut memory).joints().iter();
    let floating = joints.filter(|joint| joint.kind() == LinkJointKind::Floating);
    let floating = HashSet::<_>::from_iter(floating.map(|joint| joint.name()));
    let mut bases = Vec::new();
    for (index, link) in urdf.links().iter().enumerate() {
        let holds =
            |&parent: &usize| !(floating.contains(link.joint()) || (parent == 0 && urdf.is_mjcf()));
        bases.push(link.parent().filter(holds).map_or(index, |parent| bases[parent]));
    }
    bases
}

fn material<T: Real>(surface: &Surface) -> Result<Staged<Material<T>>, LawError> {
    let material = chain!(
        call!(Material::new()),
        friction: surface.friction.map(|law| friction(Some(law))).transpose()?,
        restitution: surface.restitution.map(|law| restitution(Some(law))).transpose()?,
        rolling_friction: surface.rolling.map(real),
        spinning_friction: surface.spinning.map(real),
    );
    Ok(match surface.compliance {
        Some([stiffness, damping]) => call!(material.compliance(real(stiffness), real(damping))),
        None => material,
    })
}

/// What the pair gives, and for the rest what its bodies would have met with.
fn of_pair<T: Real>(
    pair: &Surface,
    [a, b]: [&Surface; 2],
) -> Result<Staged<Material<T>>, LawError> {
    let larger = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::max);
    let in_series = a.compliance.zip(b.compliance).map(|([k1, d1], [k2, d2])| {
        let share = k2 / (k1 + k2);
        [k1 * share, d1 * share * share + d2 * (1.0 - share) * (1.0 - share)]
    });
    let surface = Surface {
        rolling: pair.rolling.or(larger(a.rolling, b.rolling)),
        spinning: pair.spinning.or(larger(a.spinning, b.spinning)),
        compliance: pair.compliance.or(in_series).or(a.compliance).or(b.compliance),
        ..*pair
    };
    let frictions = (friction::<T>(a.friction)?, friction(b.friction)?);
    let bounces = (restitution::<T>(a.restitution)?, restitution(b.restitution)?);
    let ((friction, other_friction), (bounce, other_bounce)) = (frictions, bounces);
    Ok(chain!(
        material(&surface)?,
        friction: pair.friction.is_none().then(|| call!(friction.combine(other_friction.borrow()))),
        restitution: pair.restitution.is_none().then(|| call!(bounce.combine(other_bounce.borrow()))),
    ))
}

fn friction<T: Real>(law: Option<material::Friction>) -> Result<Staged<Friction<T>>, LawError> {
    match law {
        None => Ok(Staged::new(Friction::DEFAULT, "Friction::<Scalar>::DEFAULT")),
        Some(material::Friction::Coulomb(mu)) => call!(Friction::new(real(mu))).question(),
        Some(material::Friction::Law { at_rest, sliding, viscous, transition_speed }) => {
            let [at_rest, sliding, viscous, speed] =
                [at_rest, sliding, viscous, transition_speed].map(real);
            call!(Friction::from_parts(at_rest, sliding, viscous, speed)).question()
        }
    }
}

fn restitution<T: Real>(
    law: Option<material::Restitution>,
) -> Result<Staged<Restitution<T>>, LawError> {
    match law {
        None => Ok(Staged::new(Restitution::DEFAULT, "Restitution::<Scalar>::DEFAULT")),
        Some(material::Restitution::Constant(e)) => call!(Restitution::new(real(e))).question(),
        Some(material::Restitution::Law { min, capture_speed, min_speed }) => {
            call!(Restitution::from_parts(real(min), real(capture_speed), real(min_speed)))
                .question()
        }
    }
}
