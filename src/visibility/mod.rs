//! What ClusterPulse shows, as its code enforces it. This is not always what its guide says.
//!
//! ```text
//! rules that select a cluster ─ claim ─▶ what each policy says ─ deciders ─▶ the entry that decides
//! that entry ─ conditions ─▶ the tests that a resource must pass
//! ```
//!
//! The decision never matches a name itself. The caller says which rules select the cluster, in a
//! [`Selection`], and which filter entries match a value, in [`ListMatch::of`]. So the same code answers for
//! one cluster and for a whole set of names that the patterns treat alike.

mod claim;
mod conditions;
mod deciders;
pub mod gain;
mod loading;
mod regions;
mod selection;
mod value;

pub use self::claim::{Claim, ListPosition, Shown, Topic};
pub use self::conditions::{
    AggregationMatch, Attribute, Condition, ListMatch, REGEX_SYNTAX, ResourceType, Side, Test, Treatment,
};
pub use self::deciders::Deciders;
pub use self::loading::broken_filter;
pub use self::regions::{Region, Regions};
pub use self::selection::{Dormancy, EVERYONE, Selection};
pub use self::value::compared_as;
