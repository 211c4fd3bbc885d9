//! Tells by their names and types whether one function undoes another.

use super::signatures::Callable;
use super::types::Ty;

/// Words whose opposite is not made with a prefix.
const OPPOSITES: [(&str, &[&str]); 12] = [
    ("to", &["from", "parse"]),
    ("into", &["from"]),
    ("as", &["from"]),
    ("dump", &["load"]),
    ("dumps", &["loads"]),
    ("save", &["load"]),
    ("write", &["read", "parse"]),
    ("format", &["parse"]),
    ("render", &["parse"]),
    ("print", &["parse"]),
    ("stringify", &["parse"]),
    ("deflate", &["inflate"]),
];

pub fn undoes(backward: &Callable, forward: &Callable) -> bool {
    fn home(callable: &Callable) -> Option<&str> {
        callable.path.rsplit_once("::").map(|(home, _)| home)
    }
    home(forward) == home(backward)
        && are_opposites(forward.name(), backward.name())
        && fits(forward, backward)
}

/// Whether `backward` takes what `forward` gives, and gives what that takes.
pub fn fits(forward: &Callable, backward: &Callable) -> bool {
    let (Some((_, original)), Some((_, taken))) =
        (forward.parameters.first(), backward.parameters.first())
    else {
        return false;
    };
    let given = |callable: &Callable| callable.output.success().0.clone();
    !original.is_mutable()
        && is_like(&given(forward), taken)
        && (is_like(&given(backward), original) || is_like(original, &given(backward)))
}

/// Whether a value of `given` serves as one of `wanted`. Text and arrays serve as bytes.
pub fn is_like(given: &Ty, wanted: &Ty) -> bool {
    let (given, wanted) = (given.owned(), wanted.owned());
    let is_bytes =
        given.is("String") || matches!(&given, Ty::Array(element, _) if element.is("u8"));
    given == wanted || (is_bytes && wanted == Ty::bytes())
}

fn are_opposites(forward: &str, backward: &str) -> bool {
    let (forward, backward): (Vec<&str>, Vec<&str>) =
        (forward.split('_').collect(), backward.split('_').collect());
    if forward == ["to", "string"] {
        return matches!(backward[..], ["from", "str" | "string"] | ["parse"]);
    }
    let is_opposite = |word: &str, other: &str| {
        let stems = [other.strip_prefix("un"), other.strip_prefix("de")];
        stems.contains(&Some(word))
            || word.strip_prefix("en").is_some_and(|stem| stems[1] == Some(stem))
            || OPPOSITES
                .iter()
                .any(|(known, opposites)| *known == word && opposites.contains(&other))
    };
    let mut differences = forward.iter().zip(&backward).filter(|(word, other)| word != other);
    let is_pair = differences.next().is_some_and(|(word, other)| is_opposite(word, other))
        && differences.next().is_none();
    // `a_to_b` and `b_to_a`.
    let is_reversed = forward.len() == 3
        && forward[1] == "to"
        && forward.iter().rev().eq(&backward)
        && forward[0] < forward[2];
    (forward.len() == backward.len() && is_pair) || is_reversed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_differs_in_one_word_and_has_a_direction() {
        let pairs = [
            ("encode_hex", "decode_hex"),
            ("pack", "unpack"),
            ("serialize", "deserialize"),
            ("to_be_bytes", "from_be_bytes"),
            ("hex_to_rgb", "rgb_to_hex"),
        ];
        for (forward, backward) in pairs {
            assert!(
                are_opposites(forward, backward) && !are_opposites(backward, forward),
                "{forward}"
            );
        }
        assert!(
            !are_opposites("to_be_bytes", "from_le_bytes")
                && !are_opposites("encode", "decode_all")
        );
    }
}
