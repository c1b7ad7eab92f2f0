//! What is wrong with an object or with a write. Each kind has a folder, and implements [`Judged`] there.
//!
//! Rules only report a [`Fault`]. The engine decides whether it leads to a denial, a warning or nothing.

mod access_ban;
mod binding;
mod check;
mod cluster_role;
pub(crate) mod config_fields;
mod example;
mod fault;
mod function;
mod judged;
mod live_query;
mod permission_ban;
mod policy;
mod registry;
mod requester;
mod role;
mod schema;
mod settings;
mod source;

pub(crate) use access_ban::AccessBan;
pub(crate) use check::{Check, Doubt};
pub use example::{RuleExample, Version};
pub(crate) use fault::{Fault, FaultKey, Severity};
pub(crate) use judged::{Comparison, Judged, Write, check_object, for_kind};
pub use live_query::{LiveQuery, Lookup, Scope};
pub use permission_ban::PermissionBan;
pub(crate) use policy::report_rewrite;
pub use registry::{Action, Needs, Rule};
pub(crate) use requester::{Requester, RightsAnswers};
pub(crate) use role::{NAMED_ROLES, report_widened};
pub use settings::{AcpVersion, DEFAULT_FORBIDDEN, Settings};
