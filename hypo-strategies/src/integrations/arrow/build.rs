//! Turns a column of cells into an array.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{ArrowNativeType, NullBuffer, OffsetBuffer, i256};
use arrow_schema::{ArrowError, DataType, FieldRef, Fields, IntervalUnit, TimeUnit};
use hypo_core::draw::Float;

use super::cells::Cell;

type Built<T = ArrayRef> = Result<T, ArrowError>;

impl Cell {
    fn int(&self) -> Option<i128> {
        if let Self::Int(n) = self { Some(*n) } else { None }
    }

    fn float<T: Float>(&self) -> Option<T> {
        if let Self::Float(bits) = self { Some(T::narrow(f64::from_bits(*bits))) } else { None }
    }

    fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes()?).ok()
    }

    fn parts(&self) -> &[Self] {
        if let Self::Many(parts) = self { parts } else { &[] }
    }

    /// The part at `index` of a struct or an interval. Every part of a null is null.
    pub(super) fn part(&self, index: usize) -> &Self {
        self.parts().get(index).unwrap_or(&Self::Null)
    }
}

pub(super) fn array(data_type: &DataType, cells: &[&Cell]) -> Built {
    use DataType::*;
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};

    macro_rules! collected {
        ($array:ty, $value:expr) => {
            Arc::new(cells.iter().copied().map($value).collect::<$array>())
        };
    }
    macro_rules! primitive {
        ($type:ty) => {
            primitive!($type, |cell| Some(cell.int()? as _))
        };
        ($type:ty, $value:expr) => {
            primitive::<$type>(data_type, cells, $value)
        };
    }
    type Half = <Float16Type as ArrowPrimitiveType>::Native;

    Ok(match data_type {
        Boolean => collected!(BooleanArray, |cell| Some(cell.int()? == 1)),
        Int8 => primitive!(Int8Type),
        Int16 => primitive!(Int16Type),
        Int32 => primitive!(Int32Type),
        Int64 => primitive!(Int64Type),
        UInt8 => primitive!(UInt8Type),
        UInt16 => primitive!(UInt16Type),
        UInt32 => primitive!(UInt32Type),
        UInt64 => primitive!(UInt64Type),
        Float16 => primitive!(Float16Type, |cell| Some(Half::from_bits(cell.int()? as u16))),
        Float32 => primitive!(Float32Type, Cell::float),
        Float64 => primitive!(Float64Type, Cell::float),
        Date32 => primitive!(Date32Type),
        Date64 => primitive!(Date64Type),
        Time32(Second) => primitive!(Time32SecondType),
        Time32(_) => primitive!(Time32MillisecondType),
        Time64(Microsecond) => primitive!(Time64MicrosecondType),
        Time64(_) => primitive!(Time64NanosecondType),
        Timestamp(Second, _) => primitive!(TimestampSecondType),
        Timestamp(Millisecond, _) => primitive!(TimestampMillisecondType),
        Timestamp(Microsecond, _) => primitive!(TimestampMicrosecondType),
        Timestamp(Nanosecond, _) => primitive!(TimestampNanosecondType),
        Duration(Second) => primitive!(DurationSecondType),
        Duration(Millisecond) => primitive!(DurationMillisecondType),
        Duration(Microsecond) => primitive!(DurationMicrosecondType),
        Duration(Nanosecond) => primitive!(DurationNanosecondType),
        Interval(IntervalUnit::YearMonth) => primitive!(IntervalYearMonthType),
        Interval(IntervalUnit::DayTime) => primitive!(IntervalDayTimeType, |cell| {
            Some(IntervalDayTime::new(cell.part(0).int()? as i32, cell.part(1).int()? as i32))
        }),
        Interval(IntervalUnit::MonthDayNano) => primitive!(IntervalMonthDayNanoType, |cell| {
            let [months, days, nanos] = [0, 1, 2].map(|index| cell.part(index).int());
            Some(IntervalMonthDayNano::new(months? as i32, days? as i32, nanos? as i64))
        }),
        Decimal32(..) => primitive!(Decimal32Type),
        Decimal64(..) => primitive!(Decimal64Type),
        Decimal128(..) => primitive!(Decimal128Type, Cell::int),
        Decimal256(..) => primitive!(Decimal256Type, |cell| cell.int().map(i256::from_i128)),
        Utf8 => collected!(StringArray, Cell::text),
        LargeUtf8 => collected!(LargeStringArray, Cell::text),
        Utf8View => collected!(StringViewArray, Cell::text),
        Binary => collected!(BinaryArray, Cell::bytes),
        LargeBinary => collected!(LargeBinaryArray, Cell::bytes),
        BinaryView => collected!(BinaryViewArray, Cell::bytes),
        FixedSizeBinary(len) => {
            let mut builder = builder::FixedSizeBinaryBuilder::new(*len);
            for cell in cells {
                match cell.bytes() {
                    Some(bytes) => builder.append_value(bytes)?,
                    None => builder.append_null(),
                }
            }
            Arc::new(builder.finish())
        }
        List(item) => Arc::new(list::<i32>(item, cells)?),
        LargeList(item) => Arc::new(list::<i64>(item, cells)?),
        FixedSizeList(item, len) => {
            let items = cells.iter().flat_map(|cell| (0..*len as usize).map(|at| cell.part(at)));
            let values = array(item.data_type(), &items.collect::<Vec<_>>())?;
            // An array whose lists have no items gets its length from its null buffer.
            let nulls = if *len == 0 { Some(validity(cells)) } else { nulls(cells) };
            Arc::new(FixedSizeListArray::try_new(item.clone(), *len, values, nulls)?)
        }
        Struct(fields) => Arc::new(structs(fields, cells)?),
        Map(entry, sorted) => {
            let (entry, offsets, entries, nulls) = list::<i32>(entry, cells)?.into_parts();
            let entries = cast::AsArray::as_struct_opt(&entries).cloned().ok_or_else(|| {
                ArrowError::SchemaError("the entries of a map must be structs".into())
            })?;
            Arc::new(MapArray::try_new(entry, offsets, entries, nulls, *sorted)?)
        }
        Dictionary(keys, values) => match **keys {
            Int8 => dictionary::<Int8Type>(values, cells)?,
            Int16 => dictionary::<Int16Type>(values, cells)?,
            Int32 => dictionary::<Int32Type>(values, cells)?,
            Int64 => dictionary::<Int64Type>(values, cells)?,
            UInt8 => dictionary::<UInt8Type>(values, cells)?,
            UInt16 => dictionary::<UInt16Type>(values, cells)?,
            UInt32 => dictionary::<UInt32Type>(values, cells)?,
            _ => dictionary::<UInt64Type>(values, cells)?,
        },
        _ => Arc::new(NullArray::new(cells.len())),
    })
}

fn primitive<T: ArrowPrimitiveType>(
    data_type: &DataType,
    cells: &[&Cell],
    value: fn(&Cell) -> Option<T::Native>,
) -> ArrayRef {
    let values: Vec<_> = cells.iter().map(|cell| value(cell).unwrap_or_default()).collect();
    Arc::new(
        PrimitiveArray::<T>::new(values.into(), nulls(cells)).with_data_type(data_type.clone()),
    )
}

fn validity(cells: &[&Cell]) -> NullBuffer {
    cells.iter().map(|cell| **cell != Cell::Null).collect()
}

fn nulls(cells: &[&Cell]) -> Option<NullBuffer> {
    Some(validity(cells)).filter(|nulls| nulls.null_count() > 0)
}

fn list<O: OffsetSizeTrait>(item: &FieldRef, cells: &[&Cell]) -> Built<GenericListArray<O>> {
    let offsets = OffsetBuffer::from_lengths(cells.iter().map(|cell| cell.parts().len()));
    let items: Vec<&Cell> = cells.iter().flat_map(|cell| cell.parts()).collect();
    GenericListArray::try_new(item.clone(), offsets, array(item.data_type(), &items)?, nulls(cells))
}

fn structs(fields: &Fields, cells: &[&Cell]) -> Built<StructArray> {
    let children = fields.iter().enumerate().map(|(index, field)| {
        array(field.data_type(), &cells.iter().map(|cell| cell.part(index)).collect::<Vec<_>>())
    });
    let children = children.collect::<Built<_>>()?;
    StructArray::try_new_with_length(fields.clone(), children, nulls(cells), cells.len())
}

fn dictionary<K: ArrowDictionaryKeyType>(values: &DataType, cells: &[&Cell]) -> Built {
    let (mut distinct, mut known) = (Vec::new(), HashMap::new());
    let keys = cells.iter().map(|&cell| {
        (*cell != Cell::Null).then(|| {
            *known.entry(cell).or_insert_with(|| {
                let key = K::Native::from_usize(distinct.len());
                // A dictionary with a narrow key type may have too few keys for these values.
                hypo_core::assume(key.is_some());
                distinct.push(cell);
                key.unwrap_or_default()
            })
        })
    });
    let keys: PrimitiveArray<K> = keys.collect();
    Ok(Arc::new(DictionaryArray::try_new(keys, array(values, &distinct)?)?))
}
