use hypo::prelude::*;

#[composite]
fn no_parameters() -> u8 {
    0
}

#[composite]
fn data_is_not_first(max: u8, data: &mut Data) -> u8 {
    data.draw(0..max)
}

#[composite]
async fn not_blocking(data: &mut Data) {}

#[composite(1)]
fn with_arguments(data: &mut Data) {}

#[composite]
struct NotAFunction;

fn main() {}
