//! Friction and restitution.

use kinelet_math::Real;
use kinelet_solver::{Friction, LawError, Restitution};

use crate::oracle::assert_near;
use crate::recorded::reference;

fn table(name: &str) -> Vec<Vec<f64>> {
    let parse = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<_> = reference(name).lines().skip(1).map(parse).collect();
    assert!(rows.len() > 500);
    rows
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn coefficients_match_simbody() {
    for row in table("simbody/cor.csv") {
        let law = Restitution::from_parts(row[0], row[1], row[2]).unwrap();
        assert!((law.effective(row[3]).unwrap() - row[4]).abs() <= 1e-12, "{row:?}");
    }
    for row in table("simbody/cof.csv") {
        let law = Friction::from_parts(row[0], row[1], row[2], row[3]).unwrap();
        assert!((law.effective(row[4]).unwrap() - row[5]).abs() <= 1e-12, "{row:?}");
    }
}

fn friction<T: Real>(parts: [f64; 4]) -> Result<Friction<T>, LawError> {
    let [a, b, c, d] = parts.map(T::of);
    Friction::from_parts(a, b, c, d)
}

fn restitution<T: Real>(parts: [f64; 3]) -> Result<Restitution<T>, LawError> {
    let [a, b, c] = parts.map(T::of);
    Restitution::from_parts(a, b, c)
}

fn friction_drops_at_the_transition_and_rises_with_speed<T: Real>() {
    let law = friction::<T>([0.8, 0.6, 0.1, 0.5]).unwrap();
    assert_near(&[0.0, 0.5, 2.0].map(|v| law.effective(T::of(v)).unwrap()), &[0.8, 0.85, 0.8]);
    assert_eq!(law.at_velocity(-T::ONE), law.at_velocity(T::ONE));
    assert_eq!(Friction::<T>::default(), Friction::new(T::HALF).unwrap());
}

fn restitution_is_zero_then_falls_to_its_minimum<T: Real>() {
    let law = restitution::<T>([0.2, 0.25, 2.0]).unwrap();
    let found = [0.25, 0.5, 2.0, 9.0].map(|v| law.effective(T::of(v)).unwrap());
    assert_near(&found, &[0.0, 0.8, 0.2, 0.2]);
    let plain = Restitution::new(T::HALF).unwrap();
    assert_near(
        &[-1.0, 0.02, 0.021, 50.0].map(|v| plain.at_velocity(T::of(v))),
        &[0., 0., 0.5, 0.5],
    );
    assert!(plain.can_bounce() && !Restitution::<T>::default().can_bounce());
}

fn materials_meet_with_the_geometric_mean_and_the_larger_bounce<T: Real>() {
    let (a, b) = (friction::<T>([0.9, 0.4, 0.2, 0.1]).unwrap(), Friction::new(T::of(0.1)).unwrap());
    let both = a.combine(&b);
    assert_eq!((both, a.combine(&a)), (b.combine(&a), a));
    let parts = [
        both.static_coefficient(),
        both.dynamic_coefficient(),
        both.viscous(),
        both.transition_speed(),
    ];
    assert_near(&parts, &[0.3, 0.2, 0.0, 0.1]);

    let rising =
        [[0.0, 0.0, 0.0], [0.0, 0.1, 1.0], [0.5, 2.0, 2.0], [0.5, 0.1, 0.1], [0.6, 0.1, 0.1]];
    let laws = rising.map(|parts| restitution::<T>(parts).unwrap());
    for (i, dull) in laws.iter().enumerate() {
        for lively in &laws[i..] {
            assert_eq!((dull.combine(lively), lively.combine(dull)), (*lively, *lively));
        }
    }
}

fn bad_parameters_and_speeds_are_refused<T: Real>() {
    for bad in [-1e-9, f64::NAN, f64::INFINITY] {
        for i in 0..4 {
            let mut parts = [0.5; 4];
            parts[i] = bad;
            assert!(matches!(friction::<T>(parts), Err(LawError::OutOfRange(_))));
            assert_eq!(restitution::<T>([parts[0], parts[1], parts[2]]).is_err(), i < 3);
        }
        assert!(Friction::new(T::of(bad)).is_err() && Restitution::new(T::of(bad)).is_err());
        assert!(Friction::DEFAULT.effective(T::of(bad)).is_err());
        assert!(Restitution::DEFAULT.effective(T::of(bad)).is_err());
    }
    assert_eq!(friction::<T>([0.4, 0.5, 0.0, 0.0]), Err(LawError::DynamicAboveStatic));
    assert_eq!(restitution::<T>([1.1, 0.0, 0.0]), Err(LawError::RestitutionAboveOne));
    assert_eq!(restitution::<T>([0.5, 0.2, 0.1]), Err(LawError::CaptureAboveMinSpeed));
}

#[cfg(feature = "serde")]
#[test]
fn serde_keeps_a_law_and_refuses_a_bad_one() {
    let law = friction::<f64>([0.8, 0.6, 0.1, 0.5]).unwrap();
    let text = serde_json::to_string(&law).unwrap();
    assert_eq!(serde_json::from_str::<Friction<f64>>(&text).unwrap(), law);
    assert!(serde_json::from_str::<Friction<f64>>(&text.replace("0.6", "0.9")).is_err());
    let law = restitution::<f64>([0.2, 0.25, 2.0]).unwrap();
    let text = serde_json::to_string(&law).unwrap();
    assert_eq!(serde_json::from_str::<Restitution<f64>>(&text).unwrap(), law);
    assert!(serde_json::from_str::<Restitution<f64>>(&text.replace("0.25", "3")).is_err());
}

fn equal_static_and_dynamic_coefficients_are_plain_coulomb_friction<T: Real>() {
    assert_eq!(friction::<T>([0.5, 0.5, 0.0, 0.0]), Friction::new(T::HALF));
}

fn a_perfectly_elastic_impact_gives_back_all_of_its_speed<T: Real>() {
    assert_eq!(Restitution::new(T::ONE).unwrap().effective(T::TWO), Ok(T::ONE));
}

fn a_law_that_falls_to_zero_still_bounces_slow_impacts<T: Real>() {
    let law = restitution::<T>([0.0, 0.1, 1.0]).unwrap();
    assert!(law.can_bounce());
    assert_near(&[law.at_velocity(T::of(0.25))], &[0.75]);
    assert!(!restitution::<T>([0.0, 1.0, 1.0]).unwrap().can_bounce());
}

in_both_precisions!(
    friction_drops_at_the_transition_and_rises_with_speed,
    restitution_is_zero_then_falls_to_its_minimum,
    materials_meet_with_the_geometric_mean_and_the_larger_bounce,
    bad_parameters_and_speeds_are_refused,
    equal_static_and_dynamic_coefficients_are_plain_coulomb_friction,
    a_perfectly_elastic_impact_gives_back_all_of_its_speed,
    a_law_that_falls_to_zero_still_bounces_slow_impacts,
);
