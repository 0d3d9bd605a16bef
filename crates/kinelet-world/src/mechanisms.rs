//! Joints, robots and springs, with the forest that they act on, and their part in a substep.

use kinelet_math::{Real, max, min, sqrt};
use kinelet_solver::proximal::Proximal;
use kinelet_state::Arena;

use crate::body::Bodies;
use crate::forest::{Forest, Stale};
use crate::joint::Joints;
use crate::robot::Robots;
use crate::rows::RowBuilder;
use crate::spring::Springs;
use crate::step::{Estimate, Solves, Substep};
use crate::{Capacity, Error, Fault, Pool};

/// The most times that the loads of velocities are found in one substep.
const PASSES: u32 = 8;
/// The share of the change in velocity that those passes may leave wrong.
const PASS_TOLERANCE: f64 = 1e-4;
/// The most by which a pass may shrink the last one's error before the substep counts as too long.
const CONTRACTION: f64 = 0.3;

/// How position motors enter a solve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motors {
    /// As [`Servo`](crate::servo::Servo)s where they can, on the first try.
    Servos,
    /// As rows, which keep their bounds whatever happens.
    Rows,
}

/// The stages of joints, of robots or of springs. Each kind is reached only through this table, which
/// its first `add` sets, so firmware links the kinds that it has.
pub(crate) trait Element<T: Real> {
    /// Keeps the state that a fault would return to.
    fn begin_step(&mut self) {}
    /// Notes what it needs of the state at the start.
    fn begin_substep(&mut self, _: &Forest<'_, T>, _: &Bodies<'_, T>) {}
    /// Whether the velocities at the start would open a loop.
    fn opens_a_loop(&self, _: &Bodies<'_, T>) -> bool {
        false
    }
    /// Adds rows that stop that at the present poses.
    fn add_impact_rows(&mut self, _: &mut RowBuilder<'_, '_, '_, '_, T>) {}
    /// Follows the forest to the middle of the substep.
    fn follow(&mut self, _: &Forest<'_, T>) {}
    /// Adds the forces and dampings that need no row.
    fn apply_forces(&mut self, _: &mut Forest<'_, T>, _: &Bodies<'_, T>, _h: T, _: Motors) {}
    fn add_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>);
    /// Corrects its rows for the forest's new mean velocities.
    fn update_rows(
        &mut self,
        _: &mut Proximal<'_, T>,
        _: &Forest<'_, T>,
        _: &Bodies<'_, T>,
        _h: T,
    ) {
    }
    /// Adds the last substep's loads at the present poses, for [`Forest::estimate`]. Returns the work,
    /// J, of rows that should do none.
    fn hold(&self, _: &Solved<'_, '_, T>, _: &mut Forest<'_, T>) -> T {
        T::ZERO
    }
    /// Notes how its springs ring, and whether a limit or a bound that has no row was passed.
    fn review(
        &mut self,
        solved: &Solved<'_, '_, T>,
        forest: &Forest<'_, T>,
        estimate: &mut Estimate<T>,
    );
    /// Keeps its rows' forces, and adds them to the forest's loads.
    fn record(&mut self, solved: &Solved<'_, '_, T>, forest: &mut Forest<'_, T>);
    /// Reads what the forest's joints passed on, once every load is recorded.
    fn read_reactions(&mut self, _: &mut Forest<'_, T>, _: &Bodies<'_, T>, _h: T) {}
    /// Takes the state at the end. Returns its largest error, as a share of what is left alone.
    fn measure(&mut self, _: &mut Forest<'_, T>, _: &Bodies<'_, T>, _: &Substep<T>) -> T {
        T::ZERO
    }
    /// Asks the correction of positions to undo those errors.
    fn set_position_errors(&self, _: &mut Proximal<'_, T>, _h: T) {}
    /// Breaks what is overloaded, and refuses a state that is wrong.
    fn finish(&mut self, _: &mut Forest<'_, T>, _: &Substep<T>) -> Result<(), Fault> {
        Ok(())
    }
    fn undo_step(&mut self, forest: &mut Forest<'_, T>, bodies: &mut Bodies<'_, T>);
}

/// A substep whose velocities have been solved for.
pub(crate) struct Solved<'a, 'm, T: Real> {
    pub(crate) solver: &'a Proximal<'m, T>,
    pub(crate) bodies: &'a Bodies<'m, T>,
    pub(crate) substep: &'a Substep<T>,
}

/// What gives a part's table of stages.
pub(crate) type Table<P, T> = Option<for<'a> fn(&'a mut P) -> &'a mut (dyn Element<T> + 'a)>;

/// The mechanisms' part in each stage of a step; see `step`.
pub(crate) trait MechanismStages<'m, T: Real> {
    fn begin_step(&mut self);
    /// Returns whether the caller has set velocities that loops do not allow.
    fn begin_substep(&mut self, bodies: &mut Bodies<'m, T>, has_other_rows: bool) -> bool;
    /// Takes those out, as an inelastic impact would.
    fn project(
        &mut self,
        bodies: &mut Bodies<'m, T>,
        solver: &mut Proximal<'m, T>,
        substep: &Substep<T>,
    );
    fn drift(&mut self, bodies: &mut Bodies<'m, T>, seconds: T);
    fn factor(&mut self, bodies: &Bodies<'m, T>, substep: &Substep<T>, motors: Motors);
    fn add_rows(
        &mut self,
        bodies: &mut Bodies<'m, T>,
        solver: &mut Proximal<'m, T>,
        substep: &Substep<T>,
    );
    /// After the first solve, settles the loads of velocities, and estimates the error.
    fn iterate(
        &mut self,
        bodies: &Bodies<'m, T>,
        solver: &mut Proximal<'m, T>,
        substep: &Substep<T>,
        solves: &mut Solves,
    ) -> Estimate<T>;
    fn record(&mut self, solver: &Proximal<'m, T>, bodies: &Bodies<'m, T>, substep: &Substep<T>);
    fn advance(&mut self, bodies: &mut Bodies<'m, T>, substep: &Substep<T>, may_ring: bool);
    fn measure(&mut self, bodies: &Bodies<'m, T>, substep: &Substep<T>) -> T;
    fn set_position_errors(&mut self, solver: &mut Proximal<'m, T>, substep: &Substep<T>);
    fn displace(
        &mut self,
        bodies: &mut Bodies<'m, T>,
        solver: &Proximal<'m, T>,
        h: T,
        is_bounded: bool,
    );
    fn finish(&mut self, substep: &Substep<T>) -> Result<(), Fault>;
    fn undo_step(&mut self, bodies: &mut Bodies<'m, T>);
}

type Stages<'m, T> =
    for<'a> fn(&'a mut Mechanisms<'m, T>) -> &'a mut (dyn MechanismStages<'m, T> + 'a);

pub(crate) struct Mechanisms<'m, T: Real> {
    pub(crate) forest: Forest<'m, T>,
    pub(crate) joints: Joints<'m, T>,
    pub(crate) robots: Robots<'m, T>,
    pub(crate) springs: Springs<'m, T>,
    /// How much of [`Capacity::drives`] is taken, and the most that ever was.
    drives: [usize; 2],
    stages: Option<Stages<'m, T>>,
    /// [`take_in`](Self::take_in), once there is a joint or a spring.
    take_in: Option<fn(&mut Self, &mut Bodies<'m, T>, bool)>,
}

impl<'m, T: Real> Mechanisms<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Forest::<T>::words(capacity)
            .saturating_add(Joints::<T>::words(capacity))
            .saturating_add(Robots::<T>::words(capacity))
            .saturating_add(Springs::<T>::words(capacity))
    }

    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        Some(Self {
            forest: Forest::new(arena, capacity)?,
            joints: Joints::new(arena, capacity)?,
            robots: Robots::new(arena, capacity)?,
            springs: Springs::new(arena, capacity)?,
            drives: [0; 2],
            stages: None,
            take_in: None,
        })
    }

    /// `capacity`, with the least room for these mechanisms.
    pub(crate) fn needs(&self, capacity: Capacity) -> Capacity {
        let capacity =
            capacity.joints(self.joints.extent() as usize).loops(self.joints.most_loops());
        self.robots.needs(capacity.drives(self.drives[1]).springs(self.springs.extent() as usize))
    }

    /// Gives back room for `before` limits, motors and the like, and takes it for `after`.
    pub(crate) fn reserve_drives(
        &mut self,
        capacity: &Capacity,
        before: usize,
        after: usize,
    ) -> Result<(), Error> {
        let needed = self.drives[0] - before + after;
        capacity.holds(Pool::Drives, needed)?;
        self.drives = [needed, needed.max(self.drives[1])];
        Ok(())
    }

    /// `None` until there is any mechanism.
    pub(crate) fn stages(&mut self) -> Option<&mut (dyn MechanismStages<'m, T> + '_)> {
        Some(self.stages?(self))
    }

    pub(crate) fn activate(&mut self) {
        self.stages = Some(|mechanisms| mechanisms);
    }

    /// Notes that a joint or a spring has been added or removed.
    pub(crate) fn note_new_topology(&mut self) {
        self.activate();
        self.take_in = Some(Self::take_in);
        self.forest.invalidate(Stale::Everything);
    }

    /// Makes the forest agree with what the caller has set.
    #[cold]
    #[inline(never)]
    fn take_in(&mut self, bodies: &mut Bodies<'m, T>, has_rows: bool) {
        if self.forest.stale() == Stale::Everything || !self.forest.suits(has_rows) {
            self.joints.remeasure(bodies);
            self.forest.plan(bodies, &mut self.joints, has_rows);
        }
        self.forest.read_bodies(bodies, &self.joints);
    }

    /// Calls `stage` with each kind of element that there is.
    fn each(&mut self, mut stage: impl FnMut(&mut dyn Element<T>, &mut Forest<'m, T>)) {
        each(&mut self.joints, &mut self.robots, &mut self.springs, |it| {
            stage(it, &mut self.forest)
        });
    }
}

fn each<'m, T: Real>(
    joints: &mut Joints<'m, T>,
    robots: &mut Robots<'m, T>,
    springs: &mut Springs<'m, T>,
    mut stage: impl FnMut(&mut dyn Element<T>),
) {
    if let Some(table) = joints.table {
        stage(table(joints));
    }
    if let Some(table) = robots.table {
        stage(table(robots));
    }
    if let Some(table) = springs.table {
        stage(table(springs));
    }
}

impl<'m, T: Real> MechanismStages<'m, T> for Mechanisms<'m, T> {
    fn begin_step(&mut self) {
        self.each(|element, _| element.begin_step());
    }

    fn begin_substep(&mut self, bodies: &mut Bodies<'m, T>, has_other_rows: bool) -> bool {
        if let Some(take_in) = self.take_in {
            let own_rows = self.drives[0]
                + self.joints.loops()
                + self.springs.count()
                + self.forest.mimics().len();
            let has_rows = has_other_rows || own_rows > 0;
            if self.forest.stale() != Stale::Nothing || !self.forest.suits(has_rows) {
                take_in(self, bodies, has_rows);
            }
        }
        self.forest.is_jammed = false;
        self.each(|element, forest| element.begin_substep(forest, bodies));
        !self.forest.is_continuous
            && self.joints.table.is_some_and(|table| table(&mut self.joints).opens_a_loop(bodies))
    }

    #[cold]
    fn project(
        &mut self,
        bodies: &mut Bodies<'m, T>,
        solver: &mut Proximal<'m, T>,
        substep: &Substep<T>,
    ) {
        let substep = &Substep { warm_start: T::ZERO, ..*substep };
        self.forest.factor_masses();
        bodies.clear_rows(solver, self.forest.axis_count());
        self.forest.is_jammed = true;
        self.each(|element, forest| {
            element.add_impact_rows(&mut RowBuilder::new(solver, bodies, forest, substep))
        });
        self.forest.is_jammed = false;
        solver.find_islands();
        // The substep's own solve takes out whatever this leaves.
        let _ = solver.solve(&substep.settings.effort());
        self.forest.take_impact(bodies, solver);
        self.each(|element, forest| element.begin_substep(forest, bodies));
    }

    fn drift(&mut self, bodies: &mut Bodies<'m, T>, seconds: T) {
        self.forest.drift(bodies, seconds);
        self.each(|element, forest| element.follow(forest));
    }

    fn factor(&mut self, bodies: &Bodies<'m, T>, substep: &Substep<T>, motors: Motors) {
        self.forest.clear_loads(substep);
        self.each(|element, forest| element.apply_forces(forest, bodies, substep.h, motors));
        self.forest.factor(bodies, substep.h);
    }

    fn add_rows(
        &mut self,
        bodies: &mut Bodies<'m, T>,
        solver: &mut Proximal<'m, T>,
        substep: &Substep<T>,
    ) {
        self.forest.find_free_motion(&substep.gravity);
        self.each(|element, forest| {
            element.add_rows(&mut RowBuilder::new(solver, bodies, forest, substep))
        });
    }

    fn iterate(
        &mut self,
        bodies: &Bodies<'m, T>,
        solver: &mut Proximal<'m, T>,
        substep: &Substep<T>,
        solves: &mut Solves,
    ) -> Estimate<T> {
        let h = substep.h;
        let rounding = T::of(if T::BITS == 32 { 1e-7 } else { 1e-12 }) / h;
        // A pass shrinks the error by about the angle that the fastest body turns in the substep.
        let turn = sqrt(self.forest.fastest_spin_squared()) * h;
        let mut tolerance =
            min(T::of(PASS_TOLERANCE), substep.settings.solver_tolerance * T::of(10.0));
        if T::BITS == 64 {
            // Well under the step's own error, which rounding does not hide as it does in `f32`.
            tolerance = min(tolerance, turn * turn * T::of(1e-3));
        }
        let mut pass = self.forest.take_changes(solver, h);
        let (mut contraction, mut slowest) = (min(turn + pass.difference * h, T::ONE), T::ZERO);
        for _ in 1..PASSES {
            let is_wrong = pass.difference * contraction > pass.change * tolerance
                && pass.difference > rounding;
            if !is_wrong || slowest > T::of(CONTRACTION) {
                break;
            }
            self.forest.find_free_motion(&substep.gravity);
            if !solver.rows().is_empty() {
                self.each(|element, forest| element.update_rows(solver, forest, bodies, h));
                self.forest.set_free(solver, h);
                solves.add(solver.solve(&substep.settings.effort()));
            }
            let last = core::mem::replace(&mut pass, self.forest.take_changes(solver, h));
            contraction = min(pass.difference / last.difference, turn + last.change * h);
            if pass.difference > rounding * T::of(100.0) {
                slowest = max(slowest, contraction);
            }
        }
        let Self { forest, joints, robots, springs, .. } = self;
        let solved = Solved { solver, bodies, substep };
        // Rows are solved exactly only near a singular pose.
        let is_suspect = solver.is_exact() || !solves.converged || forest.is_gaining();
        let mut estimate = forest.estimate(substep, is_suspect, &mut |forest| {
            let mut work = T::ZERO;
            each(joints, robots, springs, |element| work += element.hold(&solved, forest));
            work
        });
        let share = slowest / T::of(CONTRACTION);
        estimate.note_turn(share * share, || forest.owner(pass.node));
        self.each(|element, forest| element.review(&solved, forest, &mut estimate));
        estimate
    }

    fn record(&mut self, solver: &Proximal<'m, T>, bodies: &Bodies<'m, T>, substep: &Substep<T>) {
        self.each(|element, forest| element.record(&Solved { solver, bodies, substep }, forest));
        self.each(|element, forest| element.read_reactions(forest, bodies, substep.h));
    }

    fn advance(&mut self, bodies: &mut Bodies<'m, T>, substep: &Substep<T>, may_ring: bool) {
        self.forest.kick(substep, may_ring);
        self.forest.drift(bodies, substep.h * T::HALF);
        self.forest.balance_energy(substep);
    }

    fn measure(&mut self, bodies: &Bodies<'m, T>, substep: &Substep<T>) -> T {
        let mut worst = T::ZERO;
        self.each(|element, forest| worst = max(worst, element.measure(forest, bodies, substep)));
        worst
    }

    fn set_position_errors(&mut self, solver: &mut Proximal<'m, T>, substep: &Substep<T>) {
        self.each(|element, _| element.set_position_errors(solver, substep.h));
    }

    fn displace(
        &mut self,
        bodies: &mut Bodies<'m, T>,
        solver: &Proximal<'m, T>,
        h: T,
        is_bounded: bool,
    ) {
        self.forest.displace(bodies, solver, h, is_bounded);
    }

    fn finish(&mut self, substep: &Substep<T>) -> Result<(), Fault> {
        let mut outcome = if self.forest.is_unstable() { Err(Fault::Unstable) } else { Ok(()) };
        self.each(|element, forest| {
            outcome = outcome.and_then(|()| element.finish(forest, substep))
        });
        outcome
    }

    fn undo_step(&mut self, bodies: &mut Bodies<'m, T>) {
        self.each(|element, forest| element.undo_step(forest, bodies));
        self.forest.invalidate(Stale::Everything);
    }
}
