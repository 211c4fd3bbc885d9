//! Single values of any Arrow type.

use arrow_schema::{DataType, Field, IntervalUnit, TimeUnit};
use hypo_core::draw::{self, Float, List, Size};
use hypo_core::{Data, Strategy};

use crate::{hints, st};

/// One value of a column. Its Arrow type is known from the column's field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    /// No value.
    Null,
    /// An integer, a boolean, or the bits of a 16-bit float.
    Int(i128),
    /// The bits of an `f64`.
    Float(u64),
    /// Bytes, or a string.
    Bytes(Vec<u8>),
    /// The elements of a list, or the parts of a struct or an interval.
    Many(Vec<Cell>),
}

impl Cell {
    /// A key for `unique`: it is equal for values that count as the same, such as both zeros, or
    /// all NaNs.
    pub(super) fn key(&self) -> Self {
        match self {
            Self::Float(bits) if f64::from_bits(*bits).is_nan() => Self::Float(u64::MAX),
            Self::Float(bits) if f64::from_bits(*bits) == 0.0 => Self::Float(0),
            Self::Many(cells) => Self::Many(cells.iter().map(Self::key).collect()),
            _ => self.clone(),
        }
    }
}

/// A Rust type that a column can be made of.
#[diagnostic::on_unimplemented(
    message = "a column cannot be made of `{Self}`",
    label = "expected integers, floats, `bool`, `String`, `Vec<u8>`, or an `Option` of one",
    note = "for other types, use `st::arrow::from_schema`"
)]
pub trait Native: 'static {
    #[doc(hidden)]
    const DATA_TYPE: DataType;
    #[doc(hidden)]
    const NULLABLE: bool = false;

    #[doc(hidden)]
    fn into_cell(self) -> Cell;
    #[doc(hidden)]
    fn from_cell(cell: &Cell) -> Option<Self>
    where
        Self: Sized;
}

macro_rules! natives {
    ($($($type:ty: $name:ident),* => |$value:ident| $cell:expr, $held:pat => $back:expr;)*) => {$($(
        impl Native for $type {
            const DATA_TYPE: DataType = DataType::$name;

            fn into_cell(self) -> Cell {
                let $value = self;
                $cell
            }

            fn from_cell(cell: &Cell) -> Option<Self> {
                if let $held = cell { $back } else { None }
            }
        }
    )*)*};
}
natives! {
    i8: Int8, i16: Int16, i32: Int32, i64: Int64, u8: UInt8, u16: UInt16, u32: UInt32, u64: UInt64
        => |n| Cell::Int(n.into()), &Cell::Int(n) => n.try_into().ok();
    bool: Boolean => |n| Cell::Int(n.into()), &Cell::Int(n) => Some(n == 1);
    f32: Float32, f64: Float64 => |x| Cell::Float(x.widen().to_bits()),
        &Cell::Float(bits) => Some(Self::narrow(f64::from_bits(bits)));
    String: Utf8 => |text| Cell::Bytes(text.into_bytes()),
        Cell::Bytes(bytes) => Self::from_utf8(bytes.clone()).ok();
    &'static str: Utf8 => |text| Cell::Bytes(text.into()),
        Cell::Bytes(bytes) => Some(String::from_utf8(bytes.clone()).ok()?.leak());
    Vec<u8>: Binary => |bytes| Cell::Bytes(bytes), Cell::Bytes(bytes) => Some(bytes.clone());
}

impl<T: Native> Native for Option<T> {
    const DATA_TYPE: DataType = T::DATA_TYPE;
    const NULLABLE: bool = true;

    fn into_cell(self) -> Cell {
        self.map_or(Cell::Null, T::into_cell)
    }

    fn from_cell(cell: &Cell) -> Option<Self> {
        if *cell == Cell::Null { Some(None) } else { T::from_cell(cell).map(Some) }
    }
}

/// Whether the values of the native column `given` can fill `field`.
pub(super) fn accepts(field: &Field, given: &Field) -> bool {
    fn stored_as(wanted: &DataType, given: &DataType) -> bool {
        use DataType::*;
        match wanted {
            Date32 | Time32(_) | Interval(IntervalUnit::YearMonth) => *given == Int32,
            Date64 | Time64(_) | Timestamp(..) | Duration(_) => *given == Int64,
            Decimal32(..) => *given == Int32,
            Decimal64(..) | Decimal128(..) | Decimal256(..) => matches!(given, Int32 | Int64),
            LargeUtf8 | Utf8View => *given == Utf8,
            LargeBinary | BinaryView | FixedSizeBinary(_) => *given == Binary,
            Dictionary(_, values) => stored_as(values, given),
            _ => wanted == given,
        }
    }
    stored_as(field.data_type(), given.data_type()) && field.is_nullable() >= given.is_nullable()
}

/// The type within `data_type` that cannot be generated, if there is one.
pub(super) fn unsupported(data_type: &DataType) -> Option<&DataType> {
    use DataType::*;
    match data_type {
        Union(..) | ListView(_) | LargeListView(_) | RunEndEncoded(..) | Map(_, true) => {
            Some(data_type)
        }
        FixedSizeBinary(..0) | FixedSizeList(_, ..0) => Some(data_type),
        Time32(TimeUnit::Microsecond | TimeUnit::Nanosecond) => Some(data_type),
        Time64(TimeUnit::Second | TimeUnit::Millisecond) => Some(data_type),
        Dictionary(keys, _) if !keys.is_dictionary_key_type() => Some(data_type),
        Dictionary(_, values) => unsupported(values),
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => {
            unsupported(item.data_type())
        }
        Struct(fields) => fields.iter().find_map(|field| unsupported(field.data_type())),
        _ => None,
    }
}

/// Any value of `field`. Null is simplest.
pub(super) fn of_field(data: &mut Data, field: &Field) -> Cell {
    if !field.is_nullable() {
        return of_type(data, field.data_type());
    }
    let branches = draw::Branches { label: "cell", count: 2, weights: Some(&[1, 3]), exit: 0 };
    draw::branch(data, &branches, |data, index| match index {
        0 => Cell::Null,
        _ => of_type(data, field.data_type()),
    })
}

fn any<T: Native + crate::Arbitrary>(data: &mut Data) -> Cell {
    T::strategy().generate(data).into_cell()
}

fn of_type(data: &mut Data, data_type: &DataType) -> Cell {
    use DataType::*;
    match data_type {
        Boolean => any::<bool>(data),
        Int8 => any::<i8>(data),
        Int16 => any::<i16>(data),
        Int32 | Date32 | Interval(IntervalUnit::YearMonth) => any::<i32>(data),
        Int64 | Timestamp(..) | Duration(_) => any::<i64>(data),
        UInt8 => any::<u8>(data),
        UInt16 => any::<u16>(data),
        UInt32 => any::<u32>(data),
        UInt64 => any::<u64>(data),
        // The bits of 1, the infinities, NaN and -0.
        Float16 => {
            let hints = [0x3c00, 0x7c00, 0xfc00, 0x7e00, 0x8000];
            Cell::Int(draw::integer_hinted(data, 0, 0xffff, 0, &hints))
        }
        Float32 => any::<f32>(data),
        Float64 => any::<f64>(data),
        // The format asks for whole days, in milliseconds.
        Date64 => Cell::Int(i128::from(st::integers::<i32>().generate(data)) * 86_400_000),
        Time32(unit) | Time64(unit) => {
            Cell::Int(draw::integer(data, 0, 86_400 * per_second(*unit) - 1))
        }
        Interval(IntervalUnit::DayTime) => Cell::Many(vec![any::<i32>(data), any::<i32>(data)]),
        Interval(IntervalUnit::MonthDayNano) => {
            Cell::Many(vec![any::<i32>(data), any::<i32>(data), any::<i64>(data)])
        }
        Decimal32(digits, _)
        | Decimal64(digits, _)
        | Decimal128(digits, _)
        | Decimal256(digits, _) => {
            let most = 10_i128.pow(u32::from(*digits).min(38)) - 1;
            Cell::Int(draw::integer(data, -most, most))
        }
        Utf8 | LargeUtf8 | Utf8View => any::<String>(data),
        Binary | LargeBinary | BinaryView => any::<Vec<u8>>(data),
        FixedSizeBinary(len) => Cell::Bytes(st::binary().size(*len as usize).generate(data)),
        List(item) | LargeList(item) => list(data, item, Size::ANY),
        FixedSizeList(item, len) => list(data, item, Size::exactly(*len as usize)),
        Struct(fields) => draw::group(data, "struct", |data| {
            Cell::Many(fields.iter().map(|field| of_field(data, field)).collect())
        }),
        Map(entry, _) => {
            let entries = st::vecs(st::from_fn(|data| of_type(data, entry.data_type())));
            Cell::Many(entries.unique_by(|entry| entry.part(0).key()).generate(data))
        }
        Dictionary(_, values) => of_type(data, values),
        _ => Cell::Null,
    }
}

fn per_second(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => hints::SECOND,
    }
}

fn list(data: &mut Data, item: &Field, size: Size) -> Cell {
    let mut list = List::begin(data, size);
    Cell::Many(std::iter::from_fn(|| list.more(data).then(|| of_field(data, item))).collect())
}
