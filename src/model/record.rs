//! How a struct of the model is read.

/// Implements `Decode` for a struct from its JSON field names.
///
/// An absent field keeps its value from `Default`. A `closed` record notes unknown fields and an `open` one
/// skips them. `then` names a method that finishes the value.
macro_rules! record {
    ($mode:ident $type:ty { $($key:literal => $($field:tt).+ $(($required:ident))?),* $(,)? } $(then $finish:ident)?) => {
        impl $crate::model::Decode for $type {
            const EXPECTED: $crate::model::JsonType = $crate::model::JsonType::Map;

            fn read_fields<'de, A: serde::de::MapAccess<'de>>(
                &mut self,
                mut fields: A,
                at: &$crate::model::decode::At<'_>,
            ) -> Result<bool, A::Error> {
                use $crate::model::decode::{FieldName, Presence};
                let mut missing = [$(($key, record!(@is $($required)?))),*];
                while let Some(FieldName(name)) = fields.next_key()? {
                    match &*name {
                        $($key => if fields.next_value_seed(at.field($key).fill(&mut self.$($field).+))? == Presence::Given {
                            missing.iter_mut().filter(|(key, _)| *key == $key).for_each(|entry| entry.1 = false);
                        },)*
                        _ => record!(@other $mode, fields, at, name, [$($key),*]),
                    }
                }
                for (key, _) in missing.iter().filter(|entry| entry.1) {
                    at.field(key).fault($crate::model::Mismatch::Missing);
                }
                $(self.$finish();)?
                Ok(true)
            }
        }
    };
    (@is required) => { true };
    (@is) => { false };
    (@other closed, $fields:ident, $at:ident, $name:ident, $known:expr) => {
        $at.unknown(&$name, &$fields.next_value()?, &$known)?
    };
    (@other open, $fields:ident, $at:ident, $name:ident, $known:expr) => {
        $fields.next_value().map(|serde::de::IgnoredAny| ())?
    };
}

pub(super) use record;
