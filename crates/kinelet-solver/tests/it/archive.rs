//! Rows as bytes.

use kinelet_math::Real;
use kinelet_solver::{ArchiveError, Block, Constraint, Kind, Mode, Row, TwoBlocks};

type Sample<T> = TwoBlocks<T, [T; 1], [T; 2]>;

fn sample<T: Real>(kind: Kind<T>, flags: u8) -> Sample<T> {
    let mut row = Row::new(kind).with_bias(T::of(3.0)).with_softness(T::of(4.0));
    row.set_impulse(T::of(5.0));
    row.set_residual(T::of(6.0));
    row.set_inverse_effective_mass(T::of(7.0));
    row.set_valid(flags & 1 != 0);
    row.set_disabled(flags & 2 != 0);
    row.set_redundant(flags & 4 != 0);
    row.set_broken(flags & 8 != 0);
    if flags & 16 != 0 {
        row.set_mode(Mode::Free);
    }
    let blocks = [Block::new(2).with_generation(9), Block::GROUND];
    TwoBlocks::new(row, blocks, [T::of(8.0)], [T::of(9.0), T::of(10.0)])
}

fn blank<T: Real>() -> Sample<T> {
    TwoBlocks::new(Row::default(), [Block::new(0); 2], [T::ZERO], [T::ZERO; 2])
}

fn every_kind_and_flag_comes_back<T: Real>() {
    let c = T::of(0.3);
    let kinds = [
        Kind::Bilateral,
        Kind::Unilateral,
        Kind::Boxed { low: -T::INFINITY, high: c },
        Kind::ContactNormal,
        Kind::Cone(c),
        Kind::Pyramid(c),
        Kind::Rolling(c),
        Kind::Spinning(c),
    ];
    for (code, kind) in kinds.into_iter().enumerate() {
        for flags in 0..32 {
            let (saved, mut loaded, mut bytes) = (sample(kind, flags), blank(), [0; 200]);
            let len = Ok(Sample::<T>::saved_len(3));
            assert_eq!((saved.save(&mut bytes), loaded.load(&bytes)), (len, len));
            assert_eq!((loaded, bytes[7], bytes[8]), (saved, flags, code as u8));
            let (mut row, len) = (Row::default(), Ok(Row::<T>::SAVED_LEN));
            assert_eq!((saved.row().save(&mut bytes), row.load(&bytes)), (len, len));
            assert_eq!(&row, saved.row());
        }
    }
}

#[test]
fn version_one_has_the_documented_layout_and_widens_to_f64() {
    let reals = |values: &[f32]| values.iter().flat_map(|v| v.to_le_bytes()).collect::<Vec<_>>();
    let record = [
        b"KTWO\x01\x00\x04\x09\x02".to_vec(),
        reals(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]),
        vec![2, 0, 0, 0, 9, 0, 0, 0, 1, 0, 0, 0],
        reals(&[8.0]),
        vec![255, 255, 255, 255, 0, 0, 0, 0, 2, 0, 0, 0],
        reals(&[9.0, 10.0]),
    ]
    .concat();
    let mut bytes = vec![0; record.len()];
    sample(Kind::Boxed { low: 1.0f32, high: 2.0 }, 9).save(&mut bytes).unwrap();
    assert_eq!(bytes, record);
    let mut wide = blank::<f64>();
    wide.load(&record).unwrap();
    assert_eq!(wide, sample(Kind::Boxed { low: 1.0, high: 2.0 }, 9));
    let mut bytes = [0; 200];
    wide.save(&mut bytes).unwrap();
    assert_eq!(blank::<f32>().load(&bytes), Err(ArchiveError::Precision));
}

fn a_bad_record_is_refused_and_changes_nothing<T: Real>() {
    let (saved, mut row) = (sample::<T>(Kind::Unilateral, 1), blank::<T>());
    let len = Sample::<T>::saved_len(3);
    let mut bytes = vec![0; len];
    let short = saved.save(&mut bytes[1..]);
    assert!(matches!(short, Err(ArchiveError::TooShort { needed, .. }) if needed == len));
    assert!(bytes.iter().all(|&byte| byte == 0));
    saved.save(&mut bytes).unwrap();
    for cut in 0..len {
        assert!(
            matches!(row.load(&bytes[..cut]), Err(ArchiveError::TooShort { needed, .. }) if needed > cut)
        );
    }
    for (place, error) in [
        (0, ArchiveError::WrongType),
        (4, ArchiveError::Version(99)),
        (6, ArchiveError::Corrupt("precision")),
        (7, ArchiveError::Corrupt("flags")),
        (8, ArchiveError::Corrupt("kind")),
    ] {
        let mut damaged = bytes.clone();
        damaged[place] = 99;
        assert_eq!(row.load(&damaged), Err(error));
    }
    bytes[len - 2 * size_of::<T>() - 4] = 99;
    assert!(matches!(row.load(&bytes), Err(ArchiveError::Width { saved: 99, given: 2, .. })));
    assert_eq!(row, blank());
}

in_both_precisions!(every_kind_and_flag_comes_back, a_bad_record_is_refused_and_changes_nothing);
