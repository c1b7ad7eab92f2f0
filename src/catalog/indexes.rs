//! What the catalog keeps of each kind, and its lookups: who names whom, and who depends on whom.

use super::key::Key;
use super::table::Keys;
use super::{Catalog, Table};
use crate::model::{
    BindingBody, BindingSubject, ClusterRole, ClusterRoleBinding, ClusterRoleBody, Content, FunctionSpec,
    LabelSelector, Metadata, MetricSource, Object, Operator, Principal, RoleSpec, RoleTemplate, SourceSpec,
    UserBinding, UserBindingSpec, labels,
};

/// The content of a kind that the catalog holds.
pub trait Indexed: Content {
    /// Whether two objects can be equal and yet be spelt differently. The audit reports the spelling.
    const HAS_OLD_SPELLINGS: bool = false;

    /// The table of this kind in `catalog`, whatever its state.
    fn table(catalog: &Catalog) -> &Table<Self>;

    /// The same table, to change.
    fn table_mut(catalog: &mut Catalog) -> &mut Table<Self>;

    /// Returns true if anything reads the label `key` of a stored object.
    fn keeps_label(_key: &str) -> bool {
        false
    }

    /// Adds the keys that `object` is found by, apart from its name.
    fn add_keys(_object: &Object<Self>, _keys: &mut Keys<'_>) {}

    /// Where `object` stands among those that have the same key.
    fn rank(_object: &Object<Self>) -> u16 {
        0
    }
}

/// Names the field of the catalog that holds a kind.
macro_rules! stored_in {
    ($field:ident) => {
        fn table(catalog: &Catalog) -> &Table<Self> {
            &catalog.$field
        }

        fn table_mut(catalog: &mut Catalog) -> &mut Table<Self> {
            &mut catalog.$field
        }
    };
}

pub(super) use stored_in;

fn refers(name: &str) -> Key<'_> {
    Key::Refers { namespace: "", name }
}

/// Files a selector under one label that it requires. A scope label is the last choice, because so many have it.
fn add_selector(selector: &LabelSelector, keys: &mut Keys<'_>) {
    let exact = selector.match_labels.iter().map(|(key, value)| (key, Some(std::slice::from_ref(value))));
    let others = selector.match_expressions.iter().filter_map(|term| match term.operator.known()? {
        Operator::In => Some((&term.key, Some(&*term.values))),
        Operator::Exists => Some((&term.key, None)),
        Operator::NotIn | Operator::DoesNotExist => None,
    });
    match exact.chain(others).min_by_key(|(key, _)| key.starts_with(labels::SCOPE_PREFIX)) {
        // No label has a longer key, and hashing one again for each value would take long.
        Some((key, _)) if !labels::is_key(key) => {}
        Some((key, Some(values))) => {
            values.iter().for_each(|value| keys.add(Key::Requires(key, Some(value))))
        }
        Some((key, None)) => keys.add(Key::Requires(key, None)),
        None => keys.add(Key::RequiresNothing),
    }
}

impl<S: Indexed> Table<S> {
    /// The objects that have a selector which may match `role`. One object can come several times.
    pub(crate) fn maybe_selecting<'a>(&'a self, role: &'a Metadata) -> impl Iterator<Item = &'a Object<S>> {
        let required =
            role.labels().flat_map(|(key, value)| [None, Some(&**value)].map(|it| Key::Requires(key, it)));
        required.chain([Key::RequiresNothing]).flat_map(|key| self.under(key))
    }
}

impl Indexed for FunctionSpec {
    const HAS_OLD_SPELLINGS: bool = true;
    stored_in!(function_resources);
}

impl Indexed for RoleSpec {
    const HAS_OLD_SPELLINGS: bool = true;
    stored_in!(roles);

    fn keeps_label(key: &str) -> bool {
        [labels::LEVEL, labels::OFFICIAL].contains(&key)
    }

    fn add_keys(role: &RoleTemplate, keys: &mut Keys<'_>) {
        role.spec.references.iter().for_each(|reference| keys.add(refers(&reference.name)));
        role.spec.selectors().for_each(|selector| add_selector(selector, keys));
    }
}

impl Table<RoleSpec> {
    /// The roles that have a reference written as `name`.
    pub fn referring_to(&self, name: &str) -> impl Iterator<Item = &RoleTemplate> + use<'_> {
        self.under(refers(name))
    }
}

impl Indexed for UserBindingSpec {
    stored_in!(user_bindings);

    fn keeps_label(key: &str) -> bool {
        labels::OF_BINDING.contains(&key)
    }

    fn add_keys(binding: &UserBinding, keys: &mut Keys<'_>) {
        binding.roles().for_each(|role| keys.add(refers(role)));
        binding.certain_subjects().for_each(|subject| keys.add(Key::Subject(subject)));
    }
}

impl Table<UserBindingSpec> {
    /// The bindings that name the RoleTemplate `role`, by name.
    pub fn of_role(&self, role: &str) -> impl Iterator<Item = &UserBinding> + use<'_> {
        let mut bindings = Vec::from_iter(self.under(refers(role)));
        bindings.sort_unstable_by_key(|binding| binding.name());
        bindings.into_iter()
    }

    /// The bindings that certainly give their role to `subject`.
    pub fn giving_to<'a>(&'a self, subject: BindingSubject<'a>) -> impl Iterator<Item = &'a UserBinding> {
        self.under(Key::Subject(subject))
            .filter(move |binding| binding.certain_subjects().any(|named| named == subject))
    }
}

impl Indexed for ClusterRoleBody {
    stored_in!(cluster_roles);

    fn keeps_label(_: &str) -> bool {
        true
    }

    fn add_keys(role: &ClusterRole, keys: &mut Keys<'_>) {
        for (key, value) in role.metadata.labels() {
            keys.add(Key::Label(key, Some(value)));
            keys.add(Key::Label(key, None));
        }
        role.spec.selectors().iter().for_each(|selector| add_selector(selector, keys));
    }
}

impl Table<ClusterRoleBody> {
    /// The roles whose label `key` is `value`.
    pub fn labelled(&self, key: &str, value: &str) -> impl Iterator<Item = &ClusterRole> + use<'_> {
        self.under(Key::Label(key, Some(value)))
    }

    /// The roles that have the label `key`.
    pub fn with_label(&self, key: &str) -> impl Iterator<Item = &ClusterRole> + use<'_> {
        self.under(Key::Label(key, None))
    }
}

impl Indexed for BindingBody {
    stored_in!(cluster_role_bindings);

    fn add_keys(binding: &ClusterRoleBinding, keys: &mut Keys<'_>) {
        binding.spec.principals().for_each(|principal| keys.add(Key::Principal(&principal)));
    }
}

impl Table<BindingBody> {
    /// The bindings that name `principal`.
    pub fn naming(&self, principal: &Principal) -> impl Iterator<Item = &ClusterRoleBinding> + use<'_> {
        let principal = principal.clone();
        self.under(Key::Principal(&principal))
            .filter(move |binding| binding.spec.principals().any(|it| it == principal))
    }
}

impl Indexed for SourceSpec {
    stored_in!(metric_sources);

    fn add_keys(source: &MetricSource, keys: &mut Keys<'_>) {
        if let Some(name) = source.spec.type_name() {
            keys.add(Key::Defines { namespace: &source.metadata.namespace, name });
        }
    }
}

impl Table<SourceSpec> {
    /// The sources of `namespace` that define the custom type `type_name`, by name. There should be just one.
    pub fn defining(
        &self,
        namespace: &str,
        type_name: &str,
    ) -> impl Iterator<Item = &MetricSource> + use<'_> {
        let mut sources = Vec::from_iter(self.under(Key::Defines { namespace, name: type_name }));
        sources.sort_unstable_by_key(|source| source.name());
        sources.into_iter()
    }

    /// The sources of `namespace`, in no fixed order.
    pub fn in_namespace<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a MetricSource> {
        self.iter().filter(move |source| source.metadata.namespace == namespace)
    }
}
