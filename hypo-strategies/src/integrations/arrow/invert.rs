//! Reads the cells of an array, and writes the choices by which `cells` gives them.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_buffer::{IntervalDayTime, IntervalMonthDayNano, i256};
use arrow_schema::{DataType, Field, IntervalUnit};
use hypo_core::draw::Size;
use hypo_core::strategy::{Choices, Inverted};

use super::cells::{Cell, Native};
use crate::st;

/// The value in `row`, unless no cell can hold it.
pub(super) fn cell(array: &dyn Array, row: usize) -> Option<Cell> {
    use DataType::*;
    macro_rules! stored {
        ($type:ty) => {
            array.to_data().buffer::<$type>(0)[row]
        };
    }
    let all = |items: &dyn Array| (0..items.len()).map(|at| cell(items, at)).collect::<Option<_>>();
    let numbers = |parts: &[i64]| Cell::Many(parts.iter().map(|part| part.into_cell()).collect());
    Some(match array.data_type() {
        _ if array.is_null(row) => Cell::Null,
        Boolean => array.as_boolean().value(row).into_cell(),
        Int8 => stored!(i8).into_cell(),
        Int16 => stored!(i16).into_cell(),
        Int32 | Date32 | Time32(_) | Decimal32(..) | Interval(IntervalUnit::YearMonth) => {
            stored!(i32).into_cell()
        }
        Int64 | Date64 | Time64(_) | Timestamp(..) | Duration(_) | Decimal64(..) => {
            stored!(i64).into_cell()
        }
        UInt8 => stored!(u8).into_cell(),
        UInt16 | Float16 => stored!(u16).into_cell(),
        UInt32 => stored!(u32).into_cell(),
        UInt64 => stored!(u64).into_cell(),
        Float32 => stored!(f32).into_cell(),
        Float64 => stored!(f64).into_cell(),
        Decimal128(..) => Cell::Int(stored!(i128)),
        Decimal256(..) => Cell::Int(stored!(i256).to_i128()?),
        Interval(IntervalUnit::DayTime) => {
            let IntervalDayTime { days, milliseconds } = stored!(IntervalDayTime);
            numbers(&[days.into(), milliseconds.into()])
        }
        Interval(IntervalUnit::MonthDayNano) => {
            let IntervalMonthDayNano { months, days, nanoseconds } = stored!(IntervalMonthDayNano);
            numbers(&[months.into(), days.into(), nanoseconds])
        }
        Utf8 => Cell::Bytes(array.as_string::<i32>().value(row).into()),
        LargeUtf8 => Cell::Bytes(array.as_string::<i64>().value(row).into()),
        Utf8View => Cell::Bytes(array.as_string_view().value(row).into()),
        Binary => Cell::Bytes(array.as_binary::<i32>().value(row).into()),
        LargeBinary => Cell::Bytes(array.as_binary::<i64>().value(row).into()),
        BinaryView => Cell::Bytes(array.as_binary_view().value(row).into()),
        FixedSizeBinary(_) => Cell::Bytes(array.as_fixed_size_binary().value(row).into()),
        List(_) => Cell::Many(all(&array.as_list::<i32>().value(row))?),
        LargeList(_) => Cell::Many(all(&array.as_list::<i64>().value(row))?),
        FixedSizeList(..) => Cell::Many(all(&array.as_fixed_size_list().value(row))?),
        Map(..) => Cell::Many(all(&array.as_map().value(row))?),
        Struct(_) => {
            let parts = array.as_struct().columns().iter().map(|column| cell(column, row));
            Cell::Many(parts.collect::<Option<_>>()?)
        }
        Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            cell(dictionary.values(), u64::from_cell(&cell(dictionary.keys(), row)?)? as usize)?
        }
        _ => Cell::Null,
    })
}

pub(super) fn of_field(cell: &Cell, field: &Field, out: &mut Choices) -> Inverted {
    if field.is_nullable() {
        out.index((*cell != Cell::Null).into())?;
    }
    if field.is_nullable() && *cell == Cell::Null {
        Ok(())
    } else {
        of_type(cell, field.data_type(), out)
    }
}

/// Writes the choices of `cell`. It does not check a number's bounds, since the replay that follows
/// refuses any that is outside them.
fn of_type(cell: &Cell, data_type: &DataType, out: &mut Choices) -> Inverted {
    use DataType::*;
    const DAY: i128 = 86_400_000;
    let number = |n: i128, out: &mut Choices| out.integer(n, n, n);
    match (data_type, cell) {
        (Dictionary(_, values), _) => of_type(cell, values, out),
        (Null, _) => Ok(()),
        (Boolean, &Cell::Int(n)) => out.boolean(n == 1),
        (Date64, &Cell::Int(n)) => out.require(n % DAY == 0).and(number(n / DAY, out)),
        (_, &Cell::Int(n)) => number(n, out),
        (_, &Cell::Float(bits)) => out.value(&st::floats(), &f64::from_bits(bits)),
        (Utf8 | LargeUtf8 | Utf8View, _) => {
            out.value(&st::text(), &String::from_cell(cell).ok_or(out.outside())?)
        }
        (_, Cell::Bytes(bytes)) => out.value(&st::binary(), bytes),
        (Interval(_), Cell::Many(parts)) => {
            parts.iter().try_for_each(|part| of_type(part, &Int64, out))
        }
        (List(item) | LargeList(item) | FixedSizeList(item, _), Cell::Many(items)) => {
            out.list(Size::ANY, items, |cell, out| of_field(cell, item, out))
        }
        (Map(entry, _), Cell::Many(entries)) => {
            out.list(Size::ANY, entries, |cell, out| of_type(cell, entry.data_type(), out))
        }
        (Struct(fields), Cell::Many(parts)) => {
            parts.iter().zip(fields).try_for_each(|(part, field)| of_field(part, field, out))
        }
        _ => out.require(false),
    }
}
