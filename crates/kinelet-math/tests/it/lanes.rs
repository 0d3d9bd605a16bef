//! Vector lanes against the scalar.

use kinelet_math::{Arithmetic, Lanes};

fn formula<T: Arithmetic>(x: T, y: T) -> [T; 4] {
    let (sin, cos) = x.sine_cosine();
    [sin, cos, -x, (x * y + T::constant(0.1)) / (x - y)]
}

#[test]
fn each_lane_has_the_bits_of_the_scalar() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in [0.0, 1e-3, 7.0, 4000.0, 5000.0, 1e30, f32::INFINITY].repeat(300) {
        let [x, y] = [size, 1.0].map(|size| Lanes::from_fn(|_| size * (2.0 * random.f32() - 1.0)));
        let together = formula(x, y).map(Lanes::to_array);
        for lane in 0..Lanes::COUNT {
            let bits = |x: f32| (!x.is_nan()).then(|| x.to_bits());
            let alone = formula(x.to_array()[lane], y.to_array()[lane]);
            assert_eq!(together.map(|values| bits(values[lane])), alone.map(bits), "{x:?}");
        }
    }
}
