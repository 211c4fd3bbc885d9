use std::collections::{BTreeMap, BTreeSet, VecDeque};

super::problems! {
    exact_block: |bytes: Vec<u8>| bytes.len() == 64;
    one_past_block: |bytes: Vec<u8>| bytes.len() == 33;
    length_byte_wraps: |bytes: Vec<u8>| bytes.len() > 255;
    long_run: |bytes: Vec<u8>| bytes.chunk_by(|a, b| a == b).any(|run| run.len() > 128);
    long_without_zero: |bytes: Vec<u8>| bytes.split(|&b| b == 0).any(|run| run.len() >= 254);
    leading_zeros: |bytes: Vec<u8>| bytes.starts_with(&[0, 0]) && bytes.iter().any(|&b| b > 1);
    endless_varint: |bytes: Vec<u8>| bytes.len() > 10 && bytes[..10].iter().all(|&b| b >= 0x80);
    cut_off_utf8: |bytes: Vec<u8>| {
        str::from_utf8(&bytes).is_err_and(|e| e.error_len().is_none() && e.valid_up_to() > 2)
    };
    line_ending_in_bytes: |bytes: Vec<u8>| bytes.windows(2).any(|w| w == b"\r\n");
    length_prefix: |bytes: Vec<u8>| bytes.len() > 4 && usize::from(bytes[0]) == bytes.len() - 1;
    index_at_length: |xs: Vec<i32>, at: usize| xs.len() > 4 && at == xs.len();
    valid_range: |xs: Vec<i32>, from: usize, to: usize| 0 < from && from + usize::from(from < to) < to && to < xs.len();
    probe_is_last: |xs: Vec<u64>, probe: u64| xs.len() > 4 && probe > 1000 && xs.last() == Some(&probe) && xs[0] != probe;
    long_and_sorted: |xs: Vec<i64>| xs.len() > 20 && xs.is_sorted_by(|a, b| a < b);
    long_and_reversed: |xs: Vec<u32>| xs.len() > 20 && xs.is_sorted_by(|a, b| a > b);
    many_distinct: |xs: Vec<u32>| xs.iter().collect::<BTreeSet<_>>().len() > 128;
    over_a_thousand: |xs: Vec<u16>| xs.len() > 1024;
    full_word_of_bits: |bits: Vec<bool>| bits.len() >= 64 && bits[..64].iter().all(|&bit| bit);
    equal_lists: |a: Vec<u64>, b: Vec<u64>| a.len() > 4 && a == b && a[0] != a[1];
    one_edit_apart: |a: Vec<u32>, b: Vec<u32>| {
        a.len() > 8 && a.len() == b.len() && a.iter().zip(&b).filter(|(a, b)| a != b).count() == 1
    };
    long_beside_empty: |a: Vec<i32>, b: Vec<i32>| a.len() > 32 && b.is_empty();
    square_matrix: |rows: Vec<Vec<i8>>| rows.len() > 2 && rows.iter().all(|row| row.len() == rows.len());
    long_inner_list: |rows: Vec<Vec<u8>>| rows.len() > 1 && rows.iter().any(|row| row.len() > 64);
    key_is_prefix: |keys: Vec<Vec<u8>>| keys.iter().any(|a| {
        a.len() > 8 && keys.iter().any(|b| b.len() > a.len() && b.starts_with(a))
    });
    graph_with_triangle: |edges: Vec<(u16, u16)>| {
        let edges: BTreeSet<_> = edges.into_iter().filter(|(a, b)| a != b).collect();
        edges.iter().any(|&(a, b)| edges.range((b, 0)..=(b, u16::MAX)).any(|e| edges.contains(&(e.1, a))))
    };
    reinsert_after_removal: |steps: Vec<(u8, u64)>| {
        let mut stage = BTreeMap::new();
        steps.iter().any(|&(op, key)| {
            let stage = stage.entry(key).or_insert(0);
            *stage += u8::from(op % 4 == [0, 1, 0][usize::from(*stage)]);
            *stage == 3
        })
    };
    grow_then_drain: |steps: Vec<u8>| {
        let (mut len, mut peak) = (0_usize, 0);
        steps.iter().any(|op| {
            len = match op % 3 { 0 => len + 1, 1 => len.saturating_sub(1), _ => len };
            peak = peak.max(len);
            peak > 16 && len == 0
        })
    };
    ring_grows_while_wrapped: |steps: Vec<(u8, i32)>| {
        let (mut ring, mut head) = (VecDeque::new(), 0);
        steps.iter().any(|&(op, value)| match op % 5 {
            0 => { ring.push_back(value); ring.len() > 16 && head % 16 != 0 }
            1 => { head += usize::from(ring.pop_front().is_some()); false }
            2 => { ring.clear(); head = 0; false }
            _ => false,
        })
    };
}
