//! Everything that talks to the API server about the judged objects: lists, watches, live queries and Events.

mod access_review;
pub(crate) mod call;
pub mod connect;
mod discovery;
pub(crate) mod events;
mod follow;
mod list_splitter;
mod live;
mod read;
mod snapshot;
mod store;
mod watch;

pub use self::access_review::AccessSubject;
pub use self::call::CallError;
pub use self::follow::follow;
pub use self::live::{Inquiry, Live};
pub use self::snapshot::{ReadError, read_texts, snapshot};
pub use self::store::Store;
use crate::model::Kind;

/// The resource as kubectl and RBAC messages name it: `plural.group`.
fn resource_name(kind: Kind) -> String {
    format!("{}.{}", kind.plural(), kind.group())
}
