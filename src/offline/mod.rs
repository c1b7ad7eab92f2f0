//! Judges files as a change to a cluster.
//!
//! ```text
//! old and new paths ─▶ Trees ─┬─▶ TreeChange: the state before and after ─▶ Judge ─▶ ObjectReports
//! --catalog or --cluster ─────┘
//! ```
//!
//! `check` uses every step. `diff` stops at the [`TreeChange`].

mod ambiguity;
mod comparison;
mod judge;
mod object_report;
mod pairing;
mod surroundings;
mod trees;

pub(crate) use self::comparison::{Transition, TreeChange};
pub(crate) use self::judge::{Judgement, judge_change, judge_text};
pub(crate) use self::object_report::{Involvement, LocatedFinding, ObjectReport};
pub(crate) use self::pairing::Pair;
pub(crate) use self::surroundings::Surroundings;
pub(crate) use self::trees::Trees;
