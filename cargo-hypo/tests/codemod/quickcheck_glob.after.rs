use hypo::prelude::*;

#[derive(Clone, Debug)]
struct Bytes(usize);

impl Arbitrary for Bytes {
    fn strategy() -> impl Strategy<Value = Self> {
        st::from_fn(|g| {
            let bytes = g.draw_silent(st::vecs(st::any()).size(0..100));
            Self(String::from_utf8(bytes).map_or(0, |text| text.len()))
        })
    }
}

fn is_short(bytes: Bytes) {
    assert!(bytes.0 < 100);
}

#[given]
fn calls_a_function_outside(bytes: Bytes) {
    is_short(bytes);
}
