use kinelet_state::{Arena, StaticBlock, Word};

#[test]
fn slices_of_mixed_types_are_filled_aligned_and_apart() {
    let mut words = [Word::UNINIT; 5];
    let mut arena = Arena::new(&mut words);
    let bytes = arena.take(3, 0xAAu8).unwrap();
    let doubles = arena.take(2, 1.5f64).unwrap();
    let shorts = arena.take(5, 7u16).unwrap();
    assert!(doubles.as_ptr().is_aligned());
    doubles.fill(-1.0);
    assert_eq!((&*bytes, &*shorts, arena.remaining()), (&[0xAA; 3][..], &[7; 5][..], 0));
}

#[test]
fn a_request_that_is_too_large_takes_nothing() {
    let mut words = [Word::UNINIT; 2];
    let mut arena = Arena::new(&mut words);
    assert!(arena.take(5, 0u32).is_none());
    assert!(arena.take(usize::MAX / 4 + 2, 0u32).is_none(), "the size in bytes wraps to 4");
    assert_eq!(arena.remaining(), 2);
}

#[test]
fn empty_and_zero_sized_slices_take_no_words() {
    let mut arena = Arena::new(&mut []);
    assert_eq!(arena.take(0, 0u64).unwrap().len(), 0);
    assert_eq!(arena.take(3, ()).unwrap().len(), 3);
}

#[test]
fn a_static_block_goes_to_exactly_one_of_several_threads() {
    static BLOCK: StaticBlock<4> = StaticBlock::new();
    let threads = [(); 4].map(|()| std::thread::spawn(|| BLOCK.take().map(|words| words.len())));
    let lengths: Vec<_> = threads.into_iter().filter_map(|thread| thread.join().unwrap()).collect();
    assert_eq!(lengths, [4]);
}
