super::problems! {
    negative_zero: |a: f64, b: f64| a == 0.0 && b == 0.0 && a.to_bits() != b.to_bits();
    opposite_infinities: |a: f64, b: f64| a.is_infinite() && (a + b).is_nan() && !b.is_nan();
    midpoint_overflows: |a: f64, b: f64| a.is_finite() && b.is_finite() && (a + b).is_infinite();
    norm_underflows: |x: f32, y: f32, z: f32| x != 0.0 && x * x + y * y + z * z == 0.0;
    neighbouring_floats: |a: f64, b: f64| a.is_normal() && a.next_up() == b;
    half_rounds: |a: f64| a < 0.0 && a.fract() == -0.5;
    just_below_half: |a: f64| a == 0.5_f64.next_down();
    just_below_one: |a: f32| a < 1.0 && a > 0.999_99;
    saturating_cast: |a: f64| a == 2_f64.powi(63);
    rounds_up_to_next_unit: |a: f64| [1e3, 1e6, 1e9].iter().any(|&unit| a < unit && a > unit * 0.9995);
    full_turn: |hue: f32, s: f32, v: f32| hue == 360.0 && s > 0.0 && s <= 1.0 && v > 0.0 && v <= 1.0;
    all_in_unit_interval: |r: f32, g: f32, b: f32| [r, g, b].iter().all(|&c| c > 0.01 && c < 1.0) && r == g && g > b;
    antimeridian: |lon: f64, lat: f64| lon == -180.0 && lat.abs() < 90.0;
    collinear: |a: (f64, f64), b: (f64, f64), c: (f64, f64)| {
        let moderate = [a.0, a.1, b.0, b.1, c.0, c.1].iter().all(|x| x.abs() < 1e6);
        let (u, v) = ((b.0 - a.0, b.1 - a.1), (c.0 - a.0, c.1 - a.1));
        moderate && a != b && b != c && a != c && u.0.abs() > 0.01 && u.0 * v.1 == u.1 * v.0
    };
    variance_cancels: |xs: Vec<f64>| {
        let mean = |f: fn(f64) -> f64| xs.iter().map(|&x| f(x)).sum::<f64>() / xs.len() as f64;
        mean(|x| x * x) - mean(|x| x).powi(2) < 0.0
    };
    long_finite_with_tie: |xs: Vec<f64>| {
        xs.len() > 20 && xs.iter().all(|x| x.is_finite()) && xs.windows(2).any(|w| w[0] == w[1])
    };
    one_nan_in_many: |xs: Vec<f32>| xs.len() > 20 && xs.iter().any(|x| x.is_nan());
    subnormal_single: |a: f32, b: f32| a.is_subnormal() && b.is_normal();
}
