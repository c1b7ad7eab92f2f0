//! An object that is read in two steps: its metadata at once, and its content when someone needs it.

use std::fmt::{self, Formatter};

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::decode::{Decoder, FieldName, Presence};
use super::json::{self, RawJson};
use super::{
    BindingBody, ClusterRoleBody, Decode, FunctionSpec, Kind, Metadata, Mismatch, Object, Path, PolicySpec,
    RoleSpec, SchemaError, SourceSpec, UserBindingSpec,
};

/// The most JSON values that a review reads from one object. The largest role of ACP has about 1,100.
pub const MAX_VALUES: usize = 250_000;
/// The most malformed or unknown fields that a review notes in one object.
pub const MAX_SCHEMA_ERRORS: usize = 10_000;

/// The top-level fields that hold the content of some kind. Kubernetes' RBAC kinds have no `spec`.
const CONTENT_FIELDS: [&str; 5] = ["spec", "rules", "aggregationRule", "roleRef", "subjects"];

/// What the objects of one kind say, apart from their metadata.
pub trait Content: Clone + Default + PartialEq {
    /// The kind.
    const KIND: Kind;

    /// Reads the content from the top-level fields of an object.
    fn read(&mut self, fields: &ContentFields<'_>);
}

macro_rules! content_in_spec {
    ($($spec:ty => $kind:ident),*) => {$(
        impl Content for $spec {
            const KIND: Kind = Kind::$kind;

            fn read(&mut self, fields: &ContentFields<'_>) {
                // An absent `spec` is read as an empty one, so that its required fields are reported.
                fields.decoder.read("spec", fields.document.text_of("spec").unwrap_or("{}"), self);
            }
        }
    )*};
}

content_in_spec!(
    RoleSpec => RoleTemplate,
    FunctionSpec => FunctionResource,
    PolicySpec => MonitorAccessPolicy,
    UserBindingSpec => UserBinding,
    SourceSpec => MetricSource
);

impl Content for ClusterRoleBody {
    const KIND: Kind = Kind::ClusterRole;

    fn read(&mut self, fields: &ContentFields<'_>) {
        fields.read("rules", &mut self.rules);
        fields.read("aggregationRule", &mut self.aggregation);
    }
}

impl Content for BindingBody {
    const KIND: Kind = Kind::ClusterRoleBinding;

    fn read(&mut self, fields: &ContentFields<'_>) {
        fields.read("roleRef", &mut self.role);
        fields.read("subjects", &mut self.subjects);
    }
}

/// The top-level fields of an object whose content is being read.
pub struct ContentFields<'a> {
    document: &'a Document<'a>,
    decoder: Decoder,
}

impl ContentFields<'_> {
    fn read(&self, name: &str, target: &mut impl Decode) {
        if let Some(json) = self.document.text_of(name) {
            self.decoder.read(name, json, target);
        }
    }
}

/// An object whose metadata has been read, and whose content is still text.
#[derive(Clone, Debug, Default)]
pub struct Document<'a> {
    /// Its name and labels.
    pub metadata: Metadata,
    /// The values of [`CONTENT_FIELDS`].
    content: [Option<RawJson<'a>>; CONTENT_FIELDS.len()],
    schema_errors: Vec<SchemaError>,
}

impl<'a> Document<'a> {
    /// Reads JSON text. Text that is not an object gives a document that is malformed.
    pub fn parse(json: &'a str) -> Self {
        json::from_str(json).unwrap_or_else(|error| {
            // The parser's message for a wrong type quotes the value, which is the client's text.
            if error.is_wrong_type() { Self::not_a_map() } else { Self::unreadable(error.to_string()) }
        })
    }

    /// Stands for a value of any other JSON type.
    pub fn not_a_map() -> Self {
        Self::unreadable("it is not a map".into())
    }

    /// Stands for an object that is missing or could not be read.
    pub fn unreadable(cause: String) -> Self {
        let error =
            SchemaError { path: Path::OBJECT.field("object").into(), mismatch: Mismatch::Unreadable(cause) };
        Self { schema_errors: vec![error], ..Self::default() }
    }

    /// The text of the top-level field `name`, if it is there and can hold content.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        let (_, json) = CONTENT_FIELDS.iter().zip(&self.content).find(|(field, _)| **field == name)?;
        json.as_ref().map(RawJson::text)
    }

    /// Returns true if the metadata was understood.
    pub fn is_readable(&self) -> bool {
        self.schema_errors.is_empty()
    }

    /// Reads the content, within [`MAX_VALUES`] and [`MAX_SCHEMA_ERRORS`].
    pub fn decode<S: Content>(&self) -> Object<S> {
        self.decode_with(Decoder::new(MAX_VALUES, MAX_SCHEMA_ERRORS))
    }

    /// Reads the content of a stored object. There is no limit, because a part that is left out could grant anything.
    pub fn decode_whole<S: Content>(&self) -> Object<S> {
        self.decode_with(Decoder::new(usize::MAX, usize::MAX))
    }

    fn decode_with<S: Content>(&self, decoder: Decoder) -> Object<S> {
        let (mut spec, mut schema_errors) = (S::default(), self.schema_errors.clone());
        if !schema_errors.iter().any(|error| matches!(error.mismatch, Mismatch::Unreadable(_))) {
            let fields = ContentFields { document: self, decoder };
            spec.read(&fields);
            schema_errors.extend(fields.decoder.into_errors());
        }
        Object { metadata: self.metadata.clone(), spec, schema_errors }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Document<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(DocumentVisitor)
    }
}

struct DocumentVisitor;

impl<'de> Visitor<'de> for DocumentVisitor {
    type Value = Document<'de>;

    fn expecting(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str("a Kubernetes object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let decoder = Decoder::new(MAX_VALUES, MAX_SCHEMA_ERRORS);
        let (mut metadata, mut content, mut presence) =
            (Metadata::default(), [const { None }; _], Presence::Null);
        while let Some(FieldName(name)) = fields.next_key()? {
            if name == "metadata" {
                presence = fields.next_value_seed(decoder.at("metadata").fill(&mut metadata))?;
            } else if let Some((_, json)) =
                CONTENT_FIELDS.iter().zip(&mut content).find(|(it, _)| **it == name)
            {
                *json = fields.next_value()?;
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        if presence == Presence::Null {
            decoder.at("metadata").fault(Mismatch::Missing);
        }
        Ok(Document { metadata, content, schema_errors: decoder.into_errors() })
    }
}
