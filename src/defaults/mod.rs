//! What mutation adds: default labels, and today's spelling for three things in the ClusterPulse guide.

mod labels;
mod rewrites;

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation};
use serde_json::Value;

pub(crate) use self::labels::{
    BuiltInLabels, DEFAULT_LEVEL, DefaultLabels, function_labels, label_patch, policy_labels, role_labels,
};
pub(crate) use self::rewrites::{Rewrite, rewrites};

/// Sets the field at `path`, whether or not it is there. The pointer type escapes `/` and `~`.
fn set<'a>(path: impl IntoIterator<Item = &'a str>, value: Value) -> PatchOperation {
    PatchOperation::Add(AddOperation { path: PointerBuf::from_tokens(path), value })
}
