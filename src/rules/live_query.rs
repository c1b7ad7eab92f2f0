//! What a verdict can need to know from the cluster.

use crate::model::Kind;
use crate::rbac::Permission;
use crate::text::Text;

/// A question for the API server. Rules only state it, and a layer above them asks it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LiveQuery {
    /// Does the requester hold these? The first "no" answers the question.
    Holds(Vec<Permission>),
    /// What do these objects look like right now?
    Read(Lookup),
}

/// Some objects of one kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lookup {
    /// Their kind.
    pub kind: Kind,
    /// Which of them.
    pub scope: Scope,
}

/// Which objects a [`Lookup`] is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// Every one.
    All,
    /// Those of one namespace.
    Namespace(Text),
    /// The one of this name, of a kind that has no namespaces.
    Named(Text),
    /// Those that a label selector matches. The selector is written as the API server takes it.
    Labelled(Text),
}

impl Lookup {
    /// Every object of `kind`.
    pub fn all(kind: Kind) -> Self {
        Self { kind, scope: Scope::All }
    }

    /// The objects of `kind` in `namespace`.
    pub fn in_namespace(kind: Kind, namespace: &str) -> Self {
        Self {
            kind,
            scope: if namespace.is_empty() { Scope::All } else { Scope::Namespace(namespace.into()) },
        }
    }

    /// The object of `kind` called `name`.
    pub fn named(kind: Kind, name: &str) -> Self {
        Self { kind, scope: Scope::Named(name.into()) }
    }

    /// The objects of `kind` that a label selector matches. The selector is written as the API server takes it.
    pub fn labelled(kind: Kind, selector: &str) -> Self {
        // Servers and proxies refuse very long URLs.
        const LONGEST_SELECTOR: usize = 2_000;
        let is_usable = (1..=LONGEST_SELECTOR).contains(&selector.len());
        Self { kind, scope: if is_usable { Scope::Labelled(selector.into()) } else { Scope::All } }
    }

    /// Returns true if the answer replaces the catalog's object with this [`crate::catalog::id`], or shows it gone.
    pub fn includes(&self, id: &str) -> bool {
        match &self.scope {
            Scope::All => true,
            Scope::Namespace(namespace) => id.split_once('/').is_some_and(|(found, _)| found == namespace),
            Scope::Named(name) => name == id,
            Scope::Labelled(_) => false,
        }
    }
}

impl From<Lookup> for LiveQuery {
    fn from(lookup: Lookup) -> Self {
        Self::Read(lookup)
    }
}
