//! Choosing the structure: the delay, couplings, and the form of each friction law. A richer form is
//! taken only if it predicts held-back data better.

use super::filter::rms;
use super::fit::{Costs, Fit};
use super::runs::FOLDS;
use super::unknowns::{Law, Structure, Term};
use kinelet_robot::{CoordinateKind, Coupling, RobotError};
use std::array::from_fn;

/// A change to a friction law must cut its joint's held-back χ² to this share.
const LAW_GAIN: f64 = 0.8;
/// A term that it adds must be this many standard deviations above 0.
const CLEAR: f64 = 4.0;
/// A coupling must cut the product of its two joints' to this.
const COUPLING_GAIN: f64 = 0.25;
/// Student's t for four degrees of freedom, which chance exceeds one time in twenty.
const CONSISTENT: f64 = 2.13;

/// Settles the structure of a `fit` that has its weights, and gives the delay's standard deviation, s.
pub(super) fn search(fit: &mut Fit<'_>) -> Result<f64, RobotError> {
    find_delay(fit)?;
    fit.improve()?;
    if fit.structure.couplings.is_empty() {
        while add_coupling(fit)? {
            fit.improve()?;
        }
    }
    fit.improve()?;
    choose_laws(fit)?;
    fit.improve()?;
    find_delay(fit)
}

/// Only sliding joints are timed. A joint that sticks turns back later than its torque does, by no fixed
/// time, and that step in friction would outweigh all else that shows the delay.
fn find_delay(fit: &mut Fit<'_>) -> Result<f64, RobotError> {
    let sliding = fit.while_sliding()?;
    let delayed = |delay| Structure { delay, ..sliding.structure.clone() };
    // For each joint and fold.
    let costs = |delay| {
        let sums = sliding.sums(&delayed(delay))?;
        let values = sliding.problem(&sums, None)?.unconstrained();
        let folds = sums.iter().flat_map(|joint| (0..FOLDS).map(|fold| joint.cost(fold, &values)));
        Ok(Vec::from_iter(folds))
    };
    let longest = fit.runs.longest_delay();
    let reach = 0.1 * longest;
    let (delay, least) =
        minimize([reach - longest, longest - reach], |delay| Ok(costs(delay)?.iter().sum()))?;
    let (earlier, later) = (costs(delay - reach)?, costs(delay + reach)?);
    let rise = (0.5 * earlier.iter().chain(&later).sum::<f64>() - least).max(0.0);
    // χ² rises by 1 at one standard deviation. Where joints or folds disagree by more than that, the
    // scatter of their slopes gives it (the sandwich estimator).
    let scatter = earlier.iter().zip(&later).map(|(a, b)| (0.25 * (b - a)).powi(2)).sum::<f64>();
    let deviation = (reach * scatter.max(rise).sqrt() / rise).min(longest);
    let held_back = |delay| sliding.held_back_costs(&sliding.sums(&delayed(delay))?);
    let total = |all: Vec<Costs>| from_fn(|fold| all.iter().map(|joint| joint[fold]).sum());
    let (none, with) = (total(held_back(0.0)?), total(held_back(delay)?));
    let (structure, deviation) = match delay.abs() > 2.0 * deviation && is_consistent(&none, &with)
    {
        true => (delayed(delay), deviation),
        false => (delayed(0.0), deviation.max(delay.abs())),
    };
    let sums = fit.sums(&structure)?;
    fit.adopt(structure, &sums)?;
    Ok(deviation)
}

/// Tries the usual couplings of each two hinges in a row, and takes the best if it is far better.
fn add_coupling(fit: &mut Fit<'_>) -> Result<bool, RobotError> {
    let before = fit.held_back_costs(&fit.sums(&fit.structure)?)?;
    let with = |added: &[Coupling<f64>]| {
        let couplings = [&fit.structure.couplings[..], added].concat();
        Structure { couplings, ..fit.structure.clone() }
    };
    let gain = |added: &[Coupling<f64>]| {
        let after = fit.held_back_costs(&fit.sums(&with(added))?)?;
        Ok([added[0].motor, added[0].joint]
            .map(|j| ratio(&before[j], &after[j]))
            .iter()
            .product::<f64>())
    };
    let mut best = (Vec::new(), COUPLING_GAIN);
    for [inner, outer] in uncoupled_neighbors(fit) {
        let turns = |motor, joint, ratio| Coupling { motor, joint, ratio };
        let one_way = [1.0, -1.0].map(|it| [turns(outer, inner, it), turns(inner, outer, it)]);
        let differential = vec![turns(inner, outer, 1.0), turns(outer, inner, -1.0)];
        for added in one_way.as_flattened().iter().map(|&it| vec![it]).chain([differential]) {
            let gain = gain(&added)?;
            if gain < best.1 {
                best = (added, gain);
            }
        }
    }
    let (mut added, whole) = best;
    match added[..] {
        [] => return Ok(false),
        [one] => {
            let scaled = |log: f64| [Coupling { ratio: one.ratio * log.exp(), ..one }];
            let (log, least) = minimize([-1.2, 1.2], |log| gain(&scaled(log)))?;
            if least < 0.7 * whole {
                added = scaled(log).into();
            }
        }
        _ => {}
    }
    let structure = with(&added);
    let sums = fit.sums(&structure)?;
    fit.adopt(structure, &sums)?;
    Ok(true)
}

fn uncoupled_neighbors(fit: &Fit<'_>) -> Vec<[usize; 2]> {
    let bodies = fit.machine.bodies();
    let pairs = bodies.iter().filter_map(|body| {
        Some([bodies[body.parent()?].velocities().start, body.velocities().start])
    });
    let is_moving_hinge = |&joint: &usize| {
        fit.machine.coordinates[joint].kind() == CoordinateKind::Angle
            && fit.runs.activity[joint].moves()
    };
    let are_tied = |[a, b]: [usize; 2]| fit.structure.turning(a).any(|(joint, _)| joint == b);
    pairs
        .filter(|&[a, b]| {
            [a, b].iter().all(is_moving_hinge) && !are_tied([a, b]) && !are_tied([b, a])
        })
        .collect()
}

/// Each change is tried on all joints at once, and kept on those that it helps.
fn choose_laws(fit: &mut Fit<'_>) -> Result<(), RobotError> {
    // A change is given a joint's RMS speed, and may add a term.
    type Change = (fn(Law, f64) -> Law, Option<Term>);
    let changes: [Change; 9] = [
        (|law, _| Law { by_load: true, ..law }, Some(Term::LoadRatio)),
        (|law, v| Law { stribeck_speed: Some(0.4 * v), ..law }, Some(Term::Stribeck)),
        (|law, v| Law { stribeck_speed: Some(0.15 * v), ..law }, Some(Term::Stribeck)),
        (|law, v| Law { smoothing: 0.05 * v, ..law }, None),
        (|law, v| Law { smoothing: 0.1 * v, ..law }, None),
        (|law, v| Law { smoothing: 0.2 * v, ..law }, None),
        (|law, v| Law { smoothing: 0.4 * v, ..law }, None),
        (|law, _| Law { by_direction: true, ..law }, Some(Term::ViscousBackward)),
        (|law, _| Law { by_load: true, ..law }, Some(Term::LoadRatio)),
    ];
    let mut costs = fit.held_back_costs(&fit.sums(&fit.structure)?)?;
    for (change, term) in changes {
        let mut trial = fit.structure.clone();
        let laws = trial.laws.iter_mut().zip(&fit.runs.activity);
        for (law, activity) in laws.filter(|(_, activity)| activity.moves()) {
            *law = change(*law, activity.speed);
        }
        let sums = fit.sums(&trial)?;
        let (after, problem) = (fit.held_back_costs(&sums)?, fit.problem(&sums, None)?);
        let (values, variances) = (problem.unconstrained(), problem.factor.inverse_diagonal());
        let is_clear =
            |k: usize| values[k] > CLEAR * problem.prior_deviation[k] * variances[k].sqrt();
        for (joint, law) in trial.laws.iter_mut().enumerate() {
            let is_positive = term.is_none_or(|it| is_clear(fit.unknowns.index(joint, it)));
            let (before, after) = (&costs[joint], &after[joint]);
            let helps = ratio(before, after) < LAW_GAIN && is_consistent(before, after);
            if !(helps && is_positive) {
                *law = fit.structure.laws[joint];
            }
        }
        if trial.laws != fit.structure.laws {
            let sums = fit.sums(&trial)?;
            costs = fit.held_back_costs(&sums)?;
            fit.adopt(trial, &sums)?;
        }
    }
    Ok(())
}

fn ratio(before: &Costs, after: &Costs) -> f64 {
    after.iter().sum::<f64>() / before.iter().sum::<f64>()
}

/// Whether a gain is shared among the folds, by a paired t-test. One that a single stretch of the logs
/// accounts for is more likely to make up for what the model lacks there.
fn is_consistent(before: &Costs, after: &Costs) -> bool {
    let gains: Costs = from_fn(|fold| before[fold] - after[fold]);
    let mean = gains.iter().sum::<f64>() / FOLDS as f64;
    let standard_error = rms(gains.map(|gain| gain - mean)) / (FOLDS as f64 - 1.0).sqrt();
    mean > CONSISTENT * standard_error
}

/// Where a function with one minimum is least, and its value there, by golden-section search.
fn minimize(
    [mut near, mut far]: [f64; 2],
    cost: impl Fn(f64) -> Result<f64, RobotError>,
) -> Result<(f64, f64), RobotError> {
    const SECTION: f64 = 0.381_966_011_25;
    let first = near + SECTION * (far - near);
    let mut best = (first, cost(first)?);
    for _ in 0..13 {
        let x = best.0 + SECTION * (far - best.0);
        match cost(x)? {
            lower if lower < best.1 => (near, best) = (best.0, (x, lower)),
            _ => (near, far) = (x, near),
        }
    }
    Ok(best)
}
