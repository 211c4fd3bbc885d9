//! Code that goes wrong only on values written in it. Each function is true where it does.

const SENTINEL: u64 = 0x5eed_cafe_f00d_1234;

pub fn integer(id: u32) -> bool {
    id == 738_291_046
}

pub fn constant(_kind: u8, token: u64) -> bool {
    token == SENTINEL
}

pub fn negative(offset: i64) -> bool {
    matches!(offset, -9_182_736)
}

pub fn just_past(limit: i32) -> bool {
    limit.checked_sub(1) == Some(48_611)
}

pub fn two_integers(major: u32, minor: u32) -> bool {
    major == 271_828 && minor == 314_159
}

pub fn element(readings: &[i32]) -> bool {
    readings.len() > 2 && readings.contains(&-99_977)
}

pub fn float(temperature: f64) -> bool {
    temperature == -273.15
}

pub fn single(gain: f32) -> bool {
    gain == 0.7071
}

pub fn keyword(word: &str) -> bool {
    word == "ROLLBACK"
}

pub fn prefix(header: &str) -> bool {
    header.strip_prefix("Bearer ").is_some_and(|token| !token.is_empty())
}

pub fn magic_bytes(file: &[u8]) -> bool {
    file.starts_with(b"GIF89a")
}

pub fn parsed(text: &str) -> bool {
    text.parse() == Ok(65_521_u32)
}
