//! Classes of characters that code tends to treat alike, and unlike the rest.

/// Inclusive ranges, each as likely as the next whatever its size.
pub(super) type Class = &'static [(char, char)];

macro_rules! class {
    ($($first:literal $(..= $last:literal)?),*) => { &[$(class!(@range $first $($last)?)),*] };
    (@range $only:literal) => { ($only, $only) };
    (@range $first:literal $last:literal) => { ($first, $last) };
}

const LOWER: Class = class!['a'..='z'];
const LETTERS: Class = class!['a'..='z', 'A'..='Z'];
const IDENTIFIER: Class = class!['a'..='z', 'a'..='f', 'A'..='Z', '0'..='9', '_', '-'];
const DIGITS: Class = class!['0'..='9', '0'..='9', '0', '1', '9'];
const NUMERIC: Class = class!['0'..='9', '0'..='9', '0', '0', '1', '-', '+', '.', 'e', '_'];
const PRINTABLE: Class = class![' '..='~'];
const ASCII: Class = class!['\0'..='\x7f'];
const PUNCTUATION: Class = class!['!'..='/', '!'..='/', ':'..='@', '['..='`', '{'..='~'];
const QUOTES: Class = class!['"', '"', '\'', '\\', '\\', '`'];
const BRACKETS: Class = class!['(', ')', '[', ']', '{', '}', '<', '>'];
const SEPARATORS: Class = class![',', ';', ':', '=', '/', '.', '-', '|', '&', ' ', '\n'];
const SIGILS: Class = class!['#', '$', '%', '&', '*', '?', '@', '!', '^', '~', '+', '\\'];
pub(super) const SPACES: Class = class![' ', ' ', '\t', '\n', '\n', '\r'];
const CONTROLS: Class =
    class!['\0', '\0'..='\x1f', '\0'..='\x1f', '\x1b', '\x7f', '\u{80}'..='\u{9f}'];
pub(super) const ODD_SPACES: Class = class![
    '\x0b'..='\x0c',
    '\u{85}',
    '\u{a0}',
    '\u{ad}',
    '\u{2000}'..='\u{200b}',
    '\u{2028}'..='\u{2029}',
    '\u{3000}',
    '\u{feff}'
];
const LATIN: Class = class!['\u{a1}'..='ÿ', 'À'..='ÿ', 'Ā'..='ɏ'];
const TWO_BYTES: Class = class!['Α'..='ω', 'А'..='я', '\u{80}'..='\u{7ff}'];
const WIDE: Class = class!['一'..='鿿', 'ぁ'..='ヿ', '！'..='～', '가'..='힣'];
/// Their other case has another length, or depends on context, or does not map back.
const CASED: Class = class![
    'ß',
    'ẞ',
    'İ',
    'ı',
    'ſ',
    'ŉ',
    'ǅ',
    'ΐ',
    'Σ',
    'ς',
    'Ⱥ',
    'ᾈ',
    '\u{212a}'..='\u{212b}',
    'ﬀ'..='ﬆ'
];
const ODD_DIGITS: Class =
    class!['٠'..='٩', '०'..='९', '０'..='９', '²'..='³', '¼'..='¾', 'Ⅰ'..='Ⅻ', '𝟎'..='𝟗'];
const COMBINING: Class =
    class!['\u{300}'..='\u{36f}', '\u{300}'..='\u{30a}', '\u{20d0}'..='\u{20e3}', 'a'..='e'];
// The next five join with their neighbours into one grapheme, each by its own rules.
const EMOJI: Class =
    class!['😀'..='🙏', '👦'..='👩', '☀'..='➿', '\u{200d}', '\u{200d}', '\u{fe0f}', '🏻'..='🏿'];
const FLAGS: Class = class!['🇦'..='🇿'];
const JAMO: Class =
    class!['\u{1100}'..='\u{1112}', '\u{1161}'..='\u{1175}', '\u{11a8}'..='\u{11c2}', '가'..='힣'];
const INDIC: Class = class![
    'क'..='ह',
    'क'..='ह',
    '\u{94d}',
    '\u{93e}'..='\u{94c}',
    '\u{200c}'..='\u{200d}',
    'ก'..='\u{e3a}'
];
const RIGHT_TO_LEFT: Class = class![
    'א'..='ת',
    'ء'..='ي',
    '\u{600}'..='\u{605}',
    '\u{64b}'..='\u{652}',
    '\u{200e}'..='\u{200f}',
    '\u{202a}'..='\u{202e}',
    '\u{2066}'..='\u{2069}'
];
/// Where an encoding changes its length, or has a hole.
const ENCODING_EDGES: Class = class![
    '\0',
    '\x7f'..='\u{80}',
    'ÿ'..='Ā',
    '\u{7ff}'..='\u{800}',
    '\u{d7ff}',
    '\u{e000}',
    '\u{fffd}'..='\u{ffff}',
    '\u{10000}',
    '\u{10ffff}'
];
const SYMBOLS: Class =
    class!['\u{2010}'..='\u{2027}', '\u{2000}'..='\u{33ff}', '\u{f900}'..='\u{ffef}'];
const ASTRAL: Class =
    class!['\u{10000}'..='\u{1ffff}', '\u{1d400}'..='\u{1d7ff}', '\u{20000}'..='\u{10ffff}'];
pub(super) const ANY: Class = class![
    '\0'..='\x7f',
    '\u{80}'..='\u{7ff}',
    '\u{800}'..='\u{d7ff}',
    '\u{e000}'..='\u{ffff}',
    '\u{10000}'..='\u{10ffff}'
];

/// What most syntax is made of.
pub(super) const PLAIN: &[Class] = &[
    LOWER,
    LOWER,
    LETTERS,
    IDENTIFIER,
    DIGITS,
    NUMERIC,
    PRINTABLE,
    PRINTABLE,
    ASCII,
    PUNCTUATION,
    PUNCTUATION,
    QUOTES,
    BRACKETS,
    SEPARATORS,
    SIGILS,
    SPACES,
    SPACES,
];

pub(super) const EXOTIC: &[Class] = &[
    CONTROLS,
    ODD_SPACES,
    LATIN,
    TWO_BYTES,
    WIDE,
    CASED,
    ODD_DIGITS,
    COMBINING,
    EMOJI,
    FLAGS,
    JAMO,
    INDIC,
    RIGHT_TO_LEFT,
    ENCODING_EDGES,
    SYMBOLS,
    ASTRAL,
    ANY,
];
