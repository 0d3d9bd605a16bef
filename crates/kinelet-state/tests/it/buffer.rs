use kinelet_math::{Real, Vector3};
use kinelet_state::{Arena, StateBuffer, StateError, StateSize, Time, Word};

in_both_precisions!(
    values_come_back_in_the_order_appended,
    an_append_that_does_not_fit_appends_nothing,
    a_read_past_what_was_appended_moves_nothing,
    offsets_can_be_noted_and_returned_to,
    an_arena_gives_a_whole_buffer_or_nothing,
);

fn values_come_back_in_the_order_appended<T: Real>() {
    let (mut integers, mut reals) = ([0; 9], [T::ZERO; 4]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    let vector = Vector3::new(T::ONE, -T::TWO, T::PI);
    buffer.push_i32(-7).unwrap();
    buffer.push_real(T::HALF).unwrap();
    buffer.push_u64(0x0123_4567_89AB_CDEF).unwrap();
    buffer.push_vector(&vector).unwrap();
    buffer.push_bool(true).unwrap();
    buffer.push_i64(i64::MIN + 1).unwrap();
    buffer.push_time(Time::from_secs(86_400)).unwrap();
    buffer.push_u32(9).unwrap();
    assert_eq!(buffer.size(), buffer.capacity());
    assert_eq!(buffer.integers()[1..3], [0x89AB_CDEF, 0x0123_4567]);

    let mut reader = buffer.reader();
    assert_eq!(reader.read_i32(), Ok(-7));
    assert_eq!(reader.read_real(), Ok(T::HALF));
    assert_eq!(reader.read_u64(), Ok(0x0123_4567_89AB_CDEF));
    assert_eq!(reader.read_vector(), Ok(vector));
    assert_eq!(reader.read_bool(), Ok(true));
    assert_eq!(reader.read_i64(), Ok(i64::MIN + 1));
    assert_eq!(reader.read_time(), Ok(Time::from_secs(86_400)));
    assert_eq!(reader.read_u32(), Ok(9));
    assert_eq!(reader.remaining(), StateSize::ZERO);
}

fn an_append_that_does_not_fit_appends_nothing<T: Real>() {
    let (mut integers, mut reals) = ([0; 1], [T::ZERO; 2]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    let full = buffer.push_u64(1);
    let Err(StateError::Overflow { capacity, .. }) = full else { panic!("{full:?}") };
    assert_eq!(capacity, StateSize::new(1, 2));
    assert_eq!(buffer.push_reals(&[T::ONE; 3]), full);
    assert_eq!(buffer.push_reals_with(usize::MAX, |_| unreachable!()), full);
    assert_eq!(buffer.size(), StateSize::ZERO);
}

fn a_read_past_what_was_appended_moves_nothing<T: Real>() {
    let (mut integers, mut reals) = ([0; 8], [T::ZERO; 8]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    buffer.push_u32(5).unwrap();
    let mut reader = buffer.reader();
    let empty = reader.read_u64().unwrap_err();
    assert!(matches!(empty, StateError::Underflow { size, .. } if size == StateSize::new(1, 0)));
    assert_eq!(reader.read_real(), Err(empty));
    assert_eq!(reader.seek(StateSize::new(2, 0)), Err(empty));
    assert_eq!(reader.read_u32(), Ok(5));
}

fn offsets_can_be_noted_and_returned_to<T: Real>() {
    let mut reals = [T::ZERO; 2];
    let mut buffer = StateBuffer::new(&mut [], &mut reals);
    buffer.push_real(T::ONE).unwrap();
    let second = buffer.size();
    buffer.push_real(T::TWO).unwrap();
    let mut reader = buffer.reader();
    reader.seek(second).unwrap();
    assert_eq!(reader.read_real(), Ok(T::TWO));
    assert_eq!(reader.offset(), buffer.size());
    buffer.truncate(second);
    assert_eq!(buffer.reals(), [T::ONE]);
    buffer.clear();
    assert_eq!(buffer.reals(), []);
}

fn an_arena_gives_a_whole_buffer_or_nothing<T: Real>() {
    let size = StateSize::new(3, 5);
    let mut words = vec![Word::UNINIT; 2 * size.words::<T>() - 1];
    let mut arena = Arena::new(&mut words);
    assert_eq!(StateBuffer::<T>::in_arena(&mut arena, size).unwrap().capacity(), size);
    assert!(StateBuffer::<T>::in_arena(&mut arena, size).is_none());
    assert_eq!(arena.remaining(), size.words::<T>() - 1);
}
