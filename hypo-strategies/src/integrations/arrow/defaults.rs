//! The default strategies of Arrow's types.

use std::sync::Arc;

use arrow_array::types::ByteArrayType;
use arrow_array::{
    Array, ArrowPrimitiveType, BooleanArray, GenericByteArray, PrimitiveArray, RecordBatch,
};
use arrow_schema::{DataType, Field, Fields, Schema, TimeUnit};
use hypo_core::Strategy;

use super::from_schema;
use crate::arbitrary::{Convert, arbitrary};
use crate::st;

arbitrary! {
    [] DataType => data_types();
    [] Schema => fields(data_types()).map_invertible(Self::new, |schema| Some(owned(schema.fields())));
    [] RecordBatch => st::any::<Schema>().flat_map(from_schema).convert_with(
        |batch| batch,
        |_, batch, out| {
            out.value(&st::any::<Schema>(), batch.schema_ref())?;
            out.value(&from_schema(batch.schema()), batch)
        },
    );
    [T: ArrowPrimitiveType] PrimitiveArray<T> => arrays(T::DATA_TYPE);
    [T: ByteArrayType] GenericByteArray<T> => arrays(T::DATA_TYPE);
    [] BooleanArray => arrays(DataType::Boolean);
}

fn arrays<A: Array + Clone + 'static>(data_type: DataType) -> impl Strategy<Value = A> {
    let schema = Arc::new(Schema::new(vec![Field::new("", data_type, true)]));
    from_schema(Arc::clone(&schema)).map_invertible(
        |batch| {
            batch.column(0).as_any().downcast_ref::<A>().expect("it has the type asked for").clone()
        },
        move |array| RecordBatch::try_new(Arc::clone(&schema), vec![Arc::new(array.clone())]).ok(),
    )
}

fn owned(fields: &Fields) -> Vec<Field> {
    fields.iter().map(|field| Field::clone(field)).collect()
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
    let nested = st::recursive(leaves.comparable(), |inner| {
        let lists = (inner.clone(), st::booleans()).map_invertible(
            |(item, nullable)| DataType::new_list(item, nullable),
            |list| match list {
                List(item) => Some((item.data_type().clone(), item.is_nullable())),
                _ => None,
            },
        );
        lists
            | fields(inner).map_invertible(
                |fields| Struct(fields.into()),
                |record| match record {
                    Struct(fields) => Some(owned(fields)),
                    _ => None,
                },
            )
    });
    nested.max_depth(2)
}

fn fields(data_types: impl Strategy<Value = DataType>) -> impl Strategy<Value = Vec<Field>> {
    let named = |columns: Vec<(DataType, bool)>| {
        let named = columns.into_iter().zip('a'..);
        named.map(|((data_type, nullable), name)| Field::new(name, data_type, nullable)).collect()
    };
    st::vecs((data_types, st::booleans())).size(1..=5).map_invertible(
        named,
        move |fields: &Vec<Field>| {
            let columns =
                fields.iter().map(|field| (field.data_type().clone(), field.is_nullable()));
            Some(columns.collect()).filter(|columns: &Vec<_>| named(columns.clone()) == *fields)
        },
    )
}
