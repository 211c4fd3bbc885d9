use hypo::prelude::*;

#[given(lenght = 0..3)]
fn unknown(length: u8, width: u8) {}

#[given(zzz = 0..3)]
fn nothing_near(length: u8, width: u8) {}

#[given(x = 0..3, x = 0..4)]
fn repeated(x: u8) {}

#[given(x = 0..3, 0..4)]
fn mixed(x: u8, y: u8) {}

#[given(0..3)]
fn too_few(x: u8, y: u8) {}

#[given(0..3, 0..4)]
fn too_many(x: u8) {}

#[given(a = 0..3)]
fn inside_a_pattern((a, b): (u8, u8)) {}

#[given(fixed = 0..3)]
fn not_generated(#[fixture(1)] fixed: u8, x: u8) {}

fn main() {}
