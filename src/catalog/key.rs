//! What an object is found by, apart from its name.

use crate::model::{BindingSubject, Principal};

/// A key of the index.
#[derive(Hash)]
pub(super) enum Key<'a> {
    /// It refers to the object or the type of this name.
    Refers { namespace: &'a str, name: &'a str },
    /// It defines the type of this name.
    Defines { namespace: &'a str, name: &'a str },
    /// It has this label, with this value or with any.
    Label(&'a str, Option<&'a str>),
    /// One of its selectors requires this label, with this value or with any.
    Requires(&'a str, Option<&'a str>),
    /// One of its selectors requires no label.
    RequiresNothing,
    /// It is a UserBinding that certainly gives its role to this subject.
    Subject(BindingSubject<'a>),
    /// It is a ClusterRoleBinding that names this principal.
    Principal(&'a Principal),
    /// It is an Allow of this namespace that names this principal, and can change what lower policies show.
    Overrides { namespace: &'a str, to: &'a Principal },
    /// It is a policy of this namespace and effect.
    HasEffect { namespace: &'a str, effect: &'a str },
    /// It is a policy of this namespace and effect that names this principal.
    Applies { namespace: &'a str, effect: &'a str, to: &'a Principal },
}
