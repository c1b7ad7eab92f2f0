//! What one policy says about a cluster, or about one type on it.

use super::{Attribute, Selection, Side};
use crate::model::{BuiltInType, Effect, FieldPath, Policy, PolicySpec, Step, TypeAccess, Visibility};

/// What is asked about. ClusterPulse looks each of the three up in a different way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic<'a> {
    /// The cluster itself.
    Cluster,
    /// A type that ClusterPulse always collects.
    BuiltIn(BuiltInType),
    /// A type that a MetricSource defines.
    Custom(&'a str),
}

impl<'a> Topic<'a> {
    /// The type that a policy calls `name`.
    pub fn of_type(name: &'a str) -> Self {
        name.parse().map_or(Self::Custom(name), Self::BuiltIn)
    }
}

/// The part of a policy that ends ClusterPulse's search, unless an earlier policy has ended it.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    /// The policy.
    pub policy: &'a Policy,
    /// The position of the rule, or `None` if the claim comes from `default: allow`.
    pub rule: Option<usize>,
    /// The rule's entry for the type and its position, if the rule lists the type.
    pub entry: Option<(usize, &'a TypeAccess)>,
}

/// One list of a filter, and perhaps one entry in it. `None` stands for the whole filter.
pub type ListPosition = Option<(Side, Option<usize>)>;

/// How much a [`Claim`] shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown<'a> {
    /// Nothing.
    Nothing,
    /// Everything.
    Everything,
    /// The resources that pass the entry's conditions, and the aggregations that it lets through.
    Through(&'a TypeAccess),
}

impl<'a> Claim<'a> {
    /// The claim of the rule at position `rule`, with its last entry for `type_name` if it has one.
    pub fn of_last_entry(policy: &'a Policy, rule: usize, type_name: &str) -> Self {
        let entries = policy.spec.rules().get(rule).map_or(&[][..], |rule| &rule.resources.types);
        Self {
            policy,
            rule: Some(rule),
            entry: entries.iter().enumerate().rfind(|(_, it)| it.name == type_name),
        }
    }

    /// The policy's priority.
    pub fn priority(self) -> i64 {
        self.policy.spec.identity.priority
    }

    /// Returns true if the policy is a Deny.
    pub fn denies(self) -> bool {
        self.policy.spec.is(Effect::Deny)
    }

    /// The field that makes the claim: the entry, or else the rule, or else `default`.
    pub fn path(self) -> FieldPath {
        let clusters = PolicySpec::CLUSTERS_PATH;
        match (self.rule, self.entry) {
            (None, _) => clusters.field("default").into(),
            (Some(rule), None) => clusters.entry("rules", rule).into(),
            (Some(rule), Some((entry, _))) => clusters.entry("rules", rule).entry("resources", entry).into(),
        }
    }

    /// The field of the entry's filter on `attribute`, or of a part of that filter.
    pub fn filter_path(self, attribute: Attribute<'_>, place: ListPosition) -> FieldPath {
        let (filter, key) = attribute.keys();
        let fields = ["filters", filter].into_iter().chain(key).chain(place.map(|(side, _)| side.into()));
        let item = place.and_then(|(_, index)| index).map(Step::Item);
        let entry = self.path();
        entry.steps().iter().cloned().chain(fields.map(|name| Step::Field(name.into()))).chain(item).collect()
    }

    /// How much it shows if it decides. ClusterPulse never checks `permissions`.
    pub fn shown(self) -> Shown<'a> {
        match self.entry {
            _ if self.denies() => Shown::Nothing,
            None => Shown::Everything,
            Some((_, entry)) if entry.visibility.is(Visibility::None) => Shown::Nothing,
            Some((_, entry)) => Shown::Through(entry),
        }
    }
}

impl<'a> Selection<'a> {
    /// What the policy says about `topic`, or `None` if it leaves that to the policies below it.
    pub fn claim(&self, topic: Topic<'_>) -> Option<Claim<'a>> {
        let policy = self.policy;
        let effect = policy.spec.access.effect.known()?;
        let mut rules =
            self.rules.iter().filter_map(|index| Some((*index, policy.spec.rules().get(*index)?)));
        let claim = |rule, entry| Claim { policy, rule, entry };
        match topic {
            // No page of ClusterPulse looks up the entry for pods, so it never restricts anything.
            Topic::Cluster | Topic::BuiltIn(BuiltInType::Pods) => Some(claim(Some(rules.next()?.0), None)),
            Topic::BuiltIn(built_in) => match rules.next() {
                Some((index, _)) => Some(Claim::of_last_entry(policy, index, built_in.into())),
                None => policy.spec.has_default_allow().then(|| claim(None, None)),
            },
            Topic::Custom(name) => rules.find_map(|(index, rule)| {
                let decides = |it: &TypeAccess| effect == Effect::Deny || !it.passes_on();
                let entry =
                    rule.resources.types.iter().enumerate().find(|(_, it)| it.name == name && decides(it))?;
                Some(claim(Some(index), Some(entry)))
            }),
        }
    }
}
