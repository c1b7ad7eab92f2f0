//! The kinds that have rules, and what the API server must send to rolegate for each.

use std::fmt::{self, Display, Formatter};

use strum::{EnumCount, VariantArray};

use super::Kind;

/// A kind that rolegate judges. The engine matches on it without a wildcard, so a new one needs its rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumCount, VariantArray)]
#[expect(missing_docs, reason = "each variant is the `Kind` of the same name")]
pub enum JudgedKind {
    RoleTemplate,
    FunctionResource,
    MonitorAccessPolicy,
    UserBinding,
    MetricSource,
    ClusterRole,
}

/// Which writes of a kind are judged. The chart's webhooks follow this, and a test holds them to it.
#[derive(Clone, Copy, Debug)]
pub struct Registration {
    /// Whether deletions are judged. Creates and updates always are.
    pub judges_deletes: bool,
    /// Whether the mutating webhook is called, to add default labels.
    pub is_mutated: bool,
    /// Whether writes go ahead while rolegate is down.
    pub fails_open: bool,
    /// Whether the API server keeps fields that the schema does not have, so that kubectl accepts them.
    pub has_open_schema: bool,
    /// The top-level fields that hold what the object says.
    pub content: &'static [&'static str],
    /// The labels that rules read.
    pub labels: ReadLabels,
    /// The annotations that rules read.
    pub annotations: &'static [&'static str],
}

impl Registration {
    /// Creates and updates of `spec` are validated, and they fail closed.
    pub(crate) const USUAL: Self = Self {
        judges_deletes: false,
        is_mutated: false,
        fails_open: false,
        has_open_schema: false,
        content: &["spec"],
        labels: ReadLabels::Only(&[]),
        annotations: &[],
    };
}

/// The labels of a kind that rules read.
#[derive(Clone, Copy, Debug)]
pub enum ReadLabels {
    /// Any label, because a selector can ask for any.
    All,
    /// Only these.
    Only(&'static [&'static str]),
}

impl ReadLabels {
    /// Returns true if rules read the label `key`.
    pub fn contains(self, key: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(keys) => keys.contains(&key),
        }
    }
}

impl JudgedKind {
    /// The judged kind that `kind` is, or `None` if its objects are only looked up.
    pub fn of(kind: Kind) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|judged| judged.kind() == kind)
    }

    /// The same kind, among all the kinds that the catalog holds.
    pub const fn kind(self) -> Kind {
        match self {
            Self::RoleTemplate => Kind::RoleTemplate,
            Self::FunctionResource => Kind::FunctionResource,
            Self::MonitorAccessPolicy => Kind::MonitorAccessPolicy,
            Self::UserBinding => Kind::UserBinding,
            Self::MetricSource => Kind::MetricSource,
            Self::ClusterRole => Kind::ClusterRole,
        }
    }

    /// The name as a manifest writes it.
    pub fn name(self) -> &'static str {
        self.kind().name()
    }
}

impl Display for JudgedKind {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.kind().fmt(out)
    }
}
