//! The default strategies of Arrow's types.

use arrow_array::types::ByteArrayType;
use arrow_array::{
    ArrowPrimitiveType, BooleanArray, GenericByteArray, PrimitiveArray, RecordBatch,
};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use hypo_core::Strategy;

use super::from_schema;
use crate::arbitrary::arbitrary;
use crate::st;

arbitrary! {
    [] DataType => data_types();
    [] Schema => fields(data_types()).map(Self::new);
    [] RecordBatch => st::any::<Schema>().flat_map(from_schema);
    [T: ArrowPrimitiveType] PrimitiveArray<T> => arrays(T::DATA_TYPE);
    [T: ByteArrayType] GenericByteArray<T> => arrays(T::DATA_TYPE);
    [] BooleanArray => arrays(DataType::Boolean);
}

fn arrays<A: Clone + 'static>(data_type: DataType) -> impl Strategy<Value = A> {
    from_schema(Schema::new(vec![Field::new("", data_type, true)])).map(|batch| {
        batch.column(0).as_any().downcast_ref::<A>().expect("it has the type asked for").clone()
    })
}

/// The types that most code handles. Buffers hold positions in the list: it may only grow at its end.
fn data_types() -> impl Strategy<Value = DataType> {
    use DataType::*;
    let leaves = st::sampled_from([
        Int32,
        Int64,
        Float64,
        Boolean,
        Utf8,
        Binary,
        Int8,
        Int16,
        UInt8,
        UInt16,
        UInt32,
        UInt64,
        Float32,
        LargeUtf8,
        Utf8View,
        Date32,
        Timestamp(TimeUnit::Microsecond, None),
        Timestamp(TimeUnit::Nanosecond, Some("+00:00".into())),
        Decimal128(38, 10),
        Dictionary(Box::new(Int32), Box::new(Utf8)),
    ]);
    let nested = st::recursive(leaves, |inner| {
        (inner.clone(), st::booleans()).map(|(item, nullable)| DataType::new_list(item, nullable))
            | fields(inner).map(|fields| Struct(fields.into()))
    });
    nested.max_depth(2)
}

fn fields(data_types: impl Strategy<Value = DataType>) -> impl Strategy<Value = Vec<Field>> {
    st::vecs((data_types, st::booleans())).size(1..=5).map(|columns| {
        let named = columns.into_iter().zip('a'..);
        named.map(|((data_type, nullable), name)| Field::new(name, data_type, nullable)).collect()
    })
}
