//! Each pass alone, on an example that shows what it is for.
//!
//! An example is written as its choices: `+` is `true` or the flag before an element, `.` is
//! `false` or the end of a list, and the rest are integers.

use std::cell::Cell;

use super::*;
use crate::choice::{Choice, Size, Token};
use crate::config::Shape;
use crate::draw::data::Data;
use crate::draw::{self, Branches, List};
use crate::exec::{Executor, Input, Local, Rejector, RunOptions, Verdict};

/// Draws its input, and tells whether that fails.
struct Fails(fn(&mut Data) -> bool);

impl Fails {
    /// As for a real test, a preview knows nothing of the body's `assume` or of its failure.
    fn replay(&self, candidate: Candidate<'_>, is_preview: bool) -> Replayed {
        let Candidate { tokens, random, strict, max_choices } = candidate;
        let fails = Cell::new(false);
        let mut example = |data: &mut Data| fails.set(draw::group(data, "test", self.0));
        let input = Input { random, strict, max_choices, ..Input::replay(tokens) };
        let outcome =
            Local::new(&mut example, Shape::Plain, None, 1).run(input, RunOptions::RECORD);
        let result = match outcome.verdict {
            Verdict::Rejected(Rejector::Assume, _) if is_preview => Tried::Passes,
            Verdict::Passed if fails.get() && !is_preview => Tried::Fails,
            Verdict::Passed => Tried::Passes,
            _ => Tried::Discarded,
        };
        Replayed { record: outcome.record, result }
    }
}

impl Subject for Fails {
    fn preview(&mut self, candidate: Candidate<'_>) -> Option<Replayed> {
        Some(self.replay(candidate, true))
    }

    fn run(&mut self, candidate: Candidate<'_>) -> Replayed {
        self.replay(candidate, false)
    }

    fn out_of_time(&mut self) -> bool {
        false
    }
}

fn parse(text: &str) -> Vec<Choice> {
    let choice = |word: &str| match word {
        "+" | "." => Choice::Bool(word == "+"),
        _ => Choice::Int(word.parse().unwrap()),
    };
    text.replace('+', "+ ").split_whitespace().map(choice).collect()
}

/// Asserts that one run of `pass` takes the failing example `start` to `end`.
#[track_caller]
fn check(pass: Pass, start: &str, end: &str, fails: fn(&mut Data) -> bool) {
    let tokens: Vec<_> = parse(start).into_iter().map(Token::Choice).collect();
    let mut subject = Fails(fails);
    let first =
        subject.run(Candidate { tokens: &tokens, random: None, strict: true, max_choices: 999 });
    assert_eq!(first.result, Tried::Fails);
    let best = run_passes(first.record, &mut subject, &[pass], &[]);
    assert_eq!(Vec::from_iter(best.choices().map(|(_, choice, _)| choice)), parse(end));
}

fn int(data: &mut Data) -> i64 {
    draw::integer(data, 0, 1000)
}

fn digit(data: &mut Data) -> usize {
    draw::integer(data, 0, 3)
}

fn sized<T>(data: &mut Data, size: Size, element: impl Fn(&mut Data) -> T) -> Vec<T> {
    let mut list = List::begin(data, size);
    std::iter::from_fn(|| list.more(data).then(|| element(data))).collect()
}

fn list<T>(data: &mut Data, element: fn(&mut Data) -> T) -> Vec<T> {
    sized(data, Size::ANY, element)
}

fn ints(data: &mut Data) -> Vec<i64> {
    list(data, int)
}

/// One of as many variants as `fields` has counts: its index and its fields.
fn variant<T>(data: &mut Data, fields: &[usize], field: fn(&mut Data) -> T) -> (usize, Vec<T>) {
    let branches = Branches { label: "enum", count: fields.len(), weights: None, exit: 0 };
    draw::branch(data, &branches, |data, index| {
        (index, (0..fields[index]).map(|_| field(data)).collect())
    })
}

/// A term: 0 is a number, 1 a binder around a term, and 2 a pair of terms. It gives each number
/// with the count of the binders around it.
fn term(data: &mut Data) -> Vec<(i64, i64)> {
    let branches = Branches { label: "term", count: 3, weights: None, exit: 0 };
    draw::branch(data, &branches, |data, index| match index {
        0 => vec![(int(data), 0)],
        1 => term(data).into_iter().map(|(number, depth)| (number, depth + 1)).collect(),
        _ => [term(data), term(data)].concat(),
    })
}

#[test]
fn values_are_reset_all_at_once_in_blocks_or_singly() {
    check(reset::all_values, "+7 +8 +9 .", "+0 +0 +0 .", |d| ints(d).len() > 2);
    let (start, end) = ("+1 +2 +3 +4 +5 +6 +7 +8 +9 .", "+0 +0 +0 +0 +0 +0 +7 +0 +0 .");
    check(reset::most_values, start, end, |d| ints(d).get(6) == Some(&7));
    check(reset::each_value, "+70 +80 +90 .", "+70 +0 +90 .", |d| {
        ints(d).iter().step_by(2).all(|&n| n > 5)
    });
}

#[test]
fn elements_are_deleted_in_blocks_or_singly() {
    check(delete::blocks, "+1 +2 +3 +4 +5 +6 +7 +8 .", "+3 .", |d| ints(d).contains(&3));
    check(delete::each_element, "+1 +9 +2 +3 +4 +5 .", "+1 +2 +3 +4 +5 .", |d| {
        ints(d).iter().filter(|&&n| n < 6).count() == 5
    });
}

#[test]
fn elements_that_only_go_together_are_deleted() {
    check(delete::pairs_and_runs, "+4 +7 +4 .", "+7 .", |d| {
        let ints = ints(d);
        ints.contains(&7) && ints.iter().eq(ints.iter().rev())
    });
    check(delete::pairs_and_runs, &("+7 ".repeat(13) + "."), "+7 +7 +7 .", |d| {
        ints(d).len() % 10 == 3
    });
}

#[test]
fn a_count_is_lowered_with_what_it_counts() {
    check(lengths::lower_with_contents, "3 +1 +2 +900 .", "1 +900 .", |d| {
        let len = digit(d);
        sized(d, Size::exactly(len), int).contains(&900)
    });
    check(lengths::lower_with_contents, "+5 900", ". 900", |d| {
        draw::boolean(d).then(|| int(d));
        int(d) == 900
    });
}

#[test]
fn indices_follow_a_deletion() {
    check(indices::delete_and_renumber, "+50 +60 +900 . 2", "+900 . 0", |d| {
        ints(d).get(digit(d)) == Some(&900)
    });
}

#[test]
fn lists_of_equal_length_lose_the_same_places() {
    check(copies::delete_in_step, "+1 +2 . +1 +3 .", "+2 . +3 .", |d| {
        let (a, b) = (ints(d), ints(d));
        a.len() == b.len() && a != b
    });
}

#[test]
fn copies_shrink_as_one() {
    check(copies_as_one, "+3 +4 . +3 +4 .", "+7 . +7 .", |d| {
        let (a, b) = (ints(d), ints(d));
        a == b && a.iter().sum::<i64>() == 7
    });
}

#[test]
fn inner_lists_are_merged_with_each_other_or_with_the_outer_one() {
    check(lists::merge, "++1 . ++2 . ++3 . .", "++1 +2 +3 . .", |d| {
        list(d, ints).concat() == [1, 2, 3]
    });
    fn nodes(data: &mut Data) -> usize {
        draw::group(data, "tree", |data| match draw::boolean(data) {
            true => list(data, nodes).iter().sum(),
            false => 1,
        })
    }
    check(lists::merge, "+ +. ++ +. +. . .", "+ +. +. +. .", |d| nodes(d) == 3);
}

#[test]
fn elements_move_to_the_next_list() {
    check(lists::move_to_next, "+1 +2 . +3 .", ". +1 +2 +3 .", |d| {
        ints(d).len() + ints(d).len() == 3
    });
}

#[test]
fn another_branch_is_taken_with_the_old_fields_or_with_new_ones() {
    check(branches::switch, "2 900", "1 900", |d| variant(d, &[0, 1, 1], int).1 == [900]);
    check(branches::switch_and_refill, "1 5 5", "0 1000", |d| match variant(d, &[1, 2], int) {
        (0, fields) => fields[0] > 900,
        _ => true,
    });
}

#[test]
fn a_tree_is_replaced_by_a_child() {
    check(trees::replace_by_child, "2 0 1 2 0 900 0 3", "0 900", |d| term(d).contains(&(900, 0)));
}

#[test]
fn a_tree_that_no_span_marks_is_replaced_by_a_child() {
    fn leaves(data: &mut Data) -> Vec<i64> {
        if draw::boolean(data) { [leaves(data), leaves(data)].concat() } else { vec![int(data)] }
    }
    check(trees::replace_by_child, "+. 100 +. 200 . 900", "+. 200 . 900", |d| {
        leaves(d).ends_with(&[200, 900])
    });
}

#[test]
fn subtrees_that_are_not_siblings_are_exchanged() {
    check(trees::rearrange, "2 2 0 0 0 0 0 0", "2 0 0 2 0 0 0 0", |d| term(d).len() == 3);
}

#[test]
fn an_element_takes_the_place_of_the_head_before_its_list() {
    check(trees::rearrange, "0 0 +0 900 .", "0 900 .", |d| {
        [term(d), list(d, term).concat()].concat().contains(&(900, 0))
    });
}

#[test]
fn a_binder_goes_with_the_numbers_that_count_it() {
    // Counted from the inside: the outermost variable is applied to the innermost.
    check(
        binders::remove,
        "1 1 1 2 0 2 0 0",
        "1 1 2 0 1 0 0",
        |d| matches!(term(d)[..], [(outer @ 1.., depth), (0, _)] if outer + 1 == depth),
    );
}

#[test]
fn values_are_renamed_to_the_smallest_that_compare_alike() {
    check(
        rename::large_values,
        "+500 +70 +900 .",
        "+1 +0 +2 .",
        |d| matches!(ints(d)[..], [a, b, c] if b < a && a < c),
    );
    check(
        rename::small_values,
        "+2 +1 +1 +2 .",
        "+0 +1 +1 +0 .",
        |d| matches!(ints(d)[..], [a, b, c, d] if a != b && (a, b) == (d, c)),
    );
}

#[test]
fn a_sum_or_a_checksum_moves_to_the_last_values() {
    check(totals::move_to_last, "+400 +400 +400 .", "+0 +200 +1000 .", |d| {
        ints(d).iter().sum::<i64>() == 1200
    });
    check(totals::move_to_last, "+1 +3 +7 +15 +31 .", "+0 +0 +0 +0 +21 .", |d| {
        ints(d).iter().fold(0, |xor, n| xor ^ n) == 21
    });
}

#[test]
fn a_deleted_element_is_made_up_for() {
    check(totals::delete_and_add, "+300 +400 .", "+700 .", |d| ints(d).iter().sum::<i64>() == 700);
    check(totals::delete_and_raise, "+20 +30 .", "+1000 .", |d| {
        ints(d).iter().product::<i64>() >= 600
    });
}

#[test]
fn siblings_are_sorted_and_indices_follow_them() {
    check(sort::siblings, "+9 +4 +6 .", "+4 +6 +9 .", |d| ints(d).iter().sum::<i64>() == 19);
    check(sort::siblings, "+900 +5 . 0", "+5 +900 . 1", |d| {
        ints(d).get(draw::integer(d, 0, 1)) == Some(&900)
    });
}

#[test]
fn a_value_is_lowered_to_its_limit() {
    check(values::lower_each, "987 654", "321 0", |d| int(d) > 320 && int(d) >= 0);
}

#[test]
fn equal_or_close_values_are_lowered_together() {
    check(
        groups::lower,
        "900 900",
        "21 21",
        |d| matches!((int(d), int(d)), (a @ 21.., b) if a == b),
    );
    check(
        groups::lower,
        "900 903",
        "21 24",
        |d| matches!((int(d), int(d)), (a @ 21.., b) if a + 3 == b),
    );
}

#[test]
fn a_value_that_fails_in_a_pattern_is_lowered() {
    check(groups::lower_thoroughly, "703", "108", |d| matches!(int(d), n @ 102.. if n % 7 == 3));
}

#[test]
fn a_later_value_makes_up_for_an_earlier_one() {
    check(pairs::move_amount, "300 400", "0 700", |d| int(d) + int(d) == 700);
    check(
        pairs::keep_sum_or_difference,
        "300 400",
        "51 649",
        |d| matches!((int(d), int(d)), (a @ 51.., b) if a + b == 700),
    );
    check(
        pairs::keep_other_relations,
        "300 600",
        "11 22",
        |d| matches!((int(d), int(d)), (a @ 11.., b) if 2 * a == b),
    );
}

#[test]
fn a_matrix_is_reshaped() {
    check(pairs::keep_other_relations, "2 2 ++1 +2 . ++3 +4 . .", "1 4 ++1 +2 +3 +4 . .", |d| {
        let [rows, columns] = [(); 2].map(|()| Size::exactly(draw::integer(d, 1, 4)));
        sized(d, rows, |d| sized(d, columns, int)).concat() == [1, 2, 3, 4]
    });
}

#[test]
fn under_a_precondition_several_edits_are_tried_at_once() {
    let fails = |data: &mut Data| {
        let numbers = term(data);
        crate::assume(numbers.iter().all(|(number, depth)| number == depth));
        numbers.iter().any(|&(_, depth)| depth > 0)
    };
    check(trees::replace_by_child, "1 1 0 2", "1 1 0 2", fails);
    let after_rejections: Pass = |s| {
        trees::replace_by_child(s);
        restart_nearby(s);
    };
    check(after_rejections, "1 1 0 2", "1 0 1", fails);
}
