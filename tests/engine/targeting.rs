use hypo::prelude::*;

/// The best score in each of ten seeded runs.
fn best<T: std::fmt::Debug>(
    settings: Settings,
    strategy: impl Strategy<Value = T>,
    score: impl Fn(&T) -> f64,
) -> Vec<f64> {
    let run = |seed| {
        let mut best = f64::NEG_INFINITY;
        let settings = settings.clone().seed(seed).source_literals(false).deadline(None);
        hypo::check(&settings, &strategy, |value| {
            best = best.max(score(&value));
            target(score(&value));
        })
        .unwrap();
        best
    };
    (0..10).map(run).collect()
}

#[track_caller]
fn assert_reached(scores: Vec<f64>, goal: f64) {
    assert!(scores.iter().filter(|&&score| score >= goal).count() >= 9, "{scores:?}");
}

#[test]
fn eight_numbers_come_near_a_hidden_point() {
    let point = [137, 862, 411, 29, 733, 590, 948, 276];
    let nearness =
        |xs: &[i32; 8]| -f64::from(xs.iter().zip(point).map(|(x, p)| (x - p).abs()).sum::<i32>());
    let settings = Settings::default().max_examples(2000);
    assert_reached(best(settings.clone(), st::arrays(0..=1000), nearness), -60.0);
    let random = best(settings.phases([Phase::Generate]), st::arrays(0..=1000), nearness);
    assert!(random.iter().all(|&score| score < -60.0), "{random:?}");
}

#[test]
fn floats_close_in_on_a_peak() {
    let peak = |&(x, y): &(f64, f64)| -(x - 123.456).hypot(y + 0.789);
    assert_reached(
        best(Settings::default().max_examples(1000), (-1e4..1e4, -1e4..1e4), peak),
        -0.5,
    );
}

#[test]
fn lists_grow_and_change_toward_a_score() {
    let rises = |xs: &Vec<u8>| xs.windows(2).take_while(|pair| pair[0] < pair[1]).count() as f64;
    let lists = st::vecs(st::integers()).size(..=30);
    assert_reached(best(Settings::default().max_examples(1000), lists, rises), 6.0);
    let total = |xs: &Vec<u8>| xs.iter().map(|&x| f64::from(x)).sum();
    assert_reached(best(Settings::default().max_examples(200), st::vecs(0..=1), total), 300.0);
}
