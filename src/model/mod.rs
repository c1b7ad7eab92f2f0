//! The objects as rolegate reads them. Each kind has a file, and all of them share one tolerant decoder.
//!
//! Decoding never stops at a bad field. It notes a [`SchemaError`], puts the default in its place and goes on, so
//! one answer can name every fault. Objects are compared as they were read, so an old spelling equals the new one.

mod cluster_role;
mod decode;
mod document;
mod function_resource;
pub mod json;
mod judged_kind;
mod kind;
pub mod labels;
mod metric_source;
mod object;
mod path;
mod policy;
mod record;
mod role_template;
mod selector;
mod user_binding;
mod validity;
mod values;

pub use cluster_role::{
    BindingBody, ClusterRole, ClusterRoleBinding, ClusterRoleBody, PolicyRule, RuleShapeError, Targets,
    is_url_pattern,
};
pub use decode::{Decode, JsonType, Mismatch, SchemaError};
pub use document::{Content, Document, MAX_SCHEMA_ERRORS, MAX_VALUES};
pub use function_resource::{
    BindCluster, BindScope, Binding, FunctionResource, FunctionSpec, NamespacePart, ResourceRule,
};
pub use judged_kind::{JudgedKind, ReadLabels, Registration};
pub use kind::Kind;
pub use metric_source::{FieldType, MetricSource, SourceField, SourceSpec};
pub use object::{AnyObject, Metadata, Object, ObjectRef, Principal, User, id};
pub use path::{FieldPath, Path, Step};
pub use policy::{
    Aggregations, BuiltInType, ClusterDefault, ClusterRule, ClusterSelector, Effect, FilterLists, Filters,
    Policy, PolicySpec, Resources, TypeAccess, Visibility,
};
pub use role_template::{
    AggregationRule, AggregationScope, CustomRule, Level, Reference, RoleSpec, RoleTemplate, Verb,
};
pub use selector::{Expression, LabelSelector, Operator};
pub use user_binding::{BindingPlace, BindingSubject, UserBinding, UserBindingSpec, user_hash};
pub use validity::{Moment, Validity};
pub use values::{Choice, Labels, List, Map, ShortList, Spelling, Vocabulary};
