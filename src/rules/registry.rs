//! Every rule's id, default action and help text. `rolegate rules` and docs/rules.md are printed from here.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::model::Kind;
use crate::text::{Dictionary, Quoted};

/// What a finding leads to.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, Display, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    /// The write is refused.
    Deny,
    /// The write goes through with a warning.
    Warn,
    /// The rule does not run. Only the config file can set this, and no finding has it.
    Off,
}

/// What a rule needs beside the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Needs {
    /// Nothing, although some of these rules find more with a catalog.
    Nothing,
    /// Other objects.
    Catalog,
    /// The requester's rights.
    Rights,
}

const ANY: &[Kind] = &[
    Kind::RoleTemplate,
    Kind::FunctionResource,
    Kind::MonitorAccessPolicy,
    Kind::UserBinding,
    Kind::MetricSource,
    Kind::ClusterRole,
];
const ROLE: &[Kind] = &[Kind::RoleTemplate];
const FUNCTION: &[Kind] = &[Kind::FunctionResource];
const ACP: &[Kind] = &[Kind::RoleTemplate, Kind::FunctionResource];
const BINDING: &[Kind] = &[Kind::UserBinding];
const REFERRING: &[Kind] = &[Kind::RoleTemplate, Kind::UserBinding];
const GRANTING: &[Kind] = &[Kind::RoleTemplate, Kind::FunctionResource, Kind::UserBinding];
const SELECTED: &[Kind] = &[Kind::FunctionResource, Kind::ClusterRole];
const EXPOSING: &[Kind] = &[Kind::RoleTemplate, Kind::MetricSource];
const POLICY: &[Kind] = &[Kind::MonitorAccessPolicy];

macro_rules! rules {
    ($($(#[doc = $help:literal])+ $name:ident: $action:ident, $kinds:ident, $needs:ident;)+) => {
        /// A rule. Findings are listed in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
        #[derive(Display, EnumCount, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum Rule {
            $($(#[doc = $help])+ $name,)+
        }

        impl Rule {
            fn profile(self) -> (Action, &'static [Kind], Needs) {
                match self {
                    $(Self::$name => (Action::$action, $kinds, Needs::$needs),)+
                }
            }
        }
    };
}

rules! {
    /// A field has the wrong type, or a required field is missing.
    /// A field that is `null` counts as missing.
    MalformedObject: Deny, ANY, Nothing;
    /// The object is too large, or checking it takes too much work.
    /// The limits are far above any real object. This rule cannot be turned into a warning or turned off,
    /// because that would let in an object that was not checked. A stored policy with too many subjects can
    /// still be changed, as long as no subject is added.
    LimitExceeded: Deny, ANY, Nothing;
    /// rolegate had to ask the API server, and got no answer in time.
    /// rolegate keeps a copy of the cluster's objects. It asks the API server before it denies a write because
    /// of that copy, and before it admits a write if it knows that the copy may be out of date.
    CheckUnavailable: Deny, ANY, Nothing;
    /// `spec` has a field that rolegate does not know.
    /// It may be a typo, or it may come from a newer schema of the vendor. `check` denies it, as kubectl would,
    /// except in a kind whose schema allows other fields, such as a FunctionResource. If the config file sets
    /// an action for this rule, `check` uses that action.
    UnknownField: Warn, ANY, Nothing;
    /// The object uses an old spelling that is still accepted.
    /// The old spellings are `customRules[].apiGroup`, `bindCluster: bussiness`, and three from the
    /// ClusterPulse guide, which rolegate rewrites. Put the new spelling in your files, because a rewritten
    /// field can show up as drift when several tools manage the object. If this rule is set to `deny`, nothing
    /// is rewritten.
    LegacySpelling: Warn, ANY, Nothing;

    /// A custom role refers to a forbidden FunctionResource.
    /// `acp-namespace-resource-manage` is always forbidden, and `forbiddenFunctionResources` adds more names. The
    /// verbs make no difference. The reference `*` is forbidden too, because it includes them.
    ForbiddenReference: Deny, ROLE, Nothing;
    /// A role has entries in both `rules` and `aggregationRules`.
    /// ACP uses only one of the two. An empty `rules: []` is fine, and `customRules` can be combined with
    /// either.
    RulesAggregationConflict: Deny, ROLE, Nothing;
    /// Something grants every resource in every group, as the forbidden FunctionResource does.
    /// That is resource `*` in group `*` without `resourceNames`. A custom role may not have it in
    /// `customRules`. With a catalog, rolegate also finds it behind another FunctionResource, or behind a
    /// selected ClusterRole such as `cluster-admin`. Only the FunctionResource `acp-namespace-resource-manage`
    /// may hold it. `resourceNames: [""]` is no restriction, because Kubernetes matches the empty name with
    /// every list, watch and create.
    WildcardGrant: Deny, ACP, Nothing;
    /// A custom role grants something that `forbiddenPermissions` bans.
    /// It makes no difference whether the role grants it through `rules`, `aggregationRules` or `customRules`,
    /// through a wildcard, or only for some `resourceNames`. rolegate needs a catalog to see what references
    /// and selectors grant.
    ForbiddenPermission: Deny, ROLE, Nothing;
    /// The level label of a role is missing or has an unknown value.
    /// `auth.cpaas.io/roletemplate.level` must be `platform`, `cluster`, `project` or `namespace`.
    InvalidLevel: Deny, ROLE, Nothing;
    /// `functionResourceRef` is neither `*` nor a valid object name.
    InvalidReference: Deny, ROLE, Nothing;
    /// `verbs` is empty, or has an entry that is not a verb.
    /// In `rules`, the verbs are `get`, `list`, `watch`, `create`, `update`, `patch`, `delete`,
    /// `deletecollection` and `*`. In `customRules`, any verb is accepted unless it looks like one of those
    /// with a typo or in the wrong case.
    InvalidVerb: Deny, ROLE, Nothing;
    /// A verb in `customRules` is not one that Kubernetes uses.
    /// This is only a warning, because some add-ons define verbs of their own.
    UnusualVerb: Warn, ROLE, Nothing;
    /// A custom role grants something that leads to more rights, or a MetricSource reads the data of Secrets.
    /// A role is judged by everything that it grants through `rules`, `aggregationRules` and `customRules`, and
    /// the verb `*` includes every verb. These permissions count: `escalate`, `bind` and `impersonate`; writing
    /// UserBindings, RoleTemplates, FunctionResources, RBAC bindings or webhook configurations; creating
    /// `serviceaccounts/token`; `nodes/proxy`; resource `*` in the core or the RBAC group; and a selected
    /// ClusterRole that grants everything and has a label `rbac.cpaas.io/aggregate-to-*`. A role gets one
    /// finding, which lists the causes. For a MetricSource, a path counts if it leads to a Secret's `data`, or
    /// to the annotation in which `kubectl apply` keeps a copy of it.
    DangerousPermission: Warn, EXPOSING, Nothing;
    /// An entry of `customRules` is not a rule that Kubernetes would accept.
    /// An entry needs either `resources` and an API group, or `nonResourceURLs`. Each URL must be `*` or start
    /// with `/`, and can have a `*` only at its end. ACP's schema also demands an API group beside URLs, so an
    /// entry without one gets a warning.
    InvalidCustomRule: Deny, ROLE, Nothing;
    /// The `scope` of an aggregation rule is unknown.
    /// It must be `cluster`, `project-ns`, `business-ns`, `system-ns` or `kube-public`.
    InvalidScope: Deny, ROLE, Nothing;
    /// An aggregation rule has no selector, or has one that Kubernetes would refuse.
    InvalidSelector: Deny, ROLE, Nothing;
    /// A selector of a custom role does not require any label.
    /// An empty selector, or one with only `NotIn` and `DoesNotExist`, selects nearly every ClusterRole,
    /// including `cluster-admin`.
    SelectorMatchesEverything: Deny, ROLE, Nothing;
    /// A selector matches no ClusterRole.
    SelectorMatchesNothing: Warn, ROLE, Catalog;
    /// A selector asks for the ClusterRoles of one scope, but its aggregation rule has another `scope`.
    ScopeLabelMismatch: Warn, ROLE, Nothing;
    /// A custom role names a FunctionResource, or a UserBinding names a role, that does not exist.
    /// It only warns, so that objects which belong together can be applied in any order. It is silent for built-in
    /// roles and for a reference that is forbidden anyway.
    UnknownReference: Warn, REFERRING, Catalog;
    /// A role lists the same FunctionResource twice.
    DuplicateReference: Warn, ROLE, Nothing;
    /// A custom role has only the verbs `get`, `list` and `watch`, but can read Secrets.
    /// Such a role looks harmless, but whoever reads a Secret can act as its owner. rolegate needs a catalog to
    /// see what references and selectors grant.
    ReadOnlySecrets: Warn, ROLE, Nothing;
    /// A role has no `rules`, `aggregationRules` or `customRules`.
    EmptyRole: Warn, ROLE, Nothing;
    /// A custom role is labelled as official.
    /// A role counts as built-in only if `builtInRoles` also names it. So a renamed copy of a built-in role is
    /// a custom role.
    OfficialLabel: Warn, ROLE, Nothing;
    /// The name of a role is longer than 63 characters.
    /// ACP puts the name in the label `auth.cpaas.io/role.relative` of the ClusterRoles that it generates, and
    /// a label's value cannot be that long.
    NameTooLong: Warn, ROLE, Nothing;
    /// A custom role uses `rules`, which ACP is phasing out.
    /// The action follows `acpVersion`. The rule is silent if that is not set or is below 4.3. It warns from
    /// 4.3, and denies from 4.5.
    RetiredMethod: Deny, ROLE, Nothing;
    /// An unprivileged requester creates, changes or deletes a built-in role, or labels any role as official.
    BuiltInProtected: Deny, ROLE, Rights;
    /// An unprivileged requester grants more than they hold cluster-wide.
    /// In a role, they may not add a permission that they lack, a reference that cannot be resolved, or a wider
    /// selector. A change of level adds everything again. To change or delete a FunctionResource, they need the
    /// verb `*` on all that it holds before and after, and they may not delete one that a role refers to. In a
    /// UserBinding, they may add a role, a subject or a place only if they may `bind` the role, if they hold all
    /// that it grants, or if one of their own UserBindings lets them hand it out in that place. For a GitOps account,
    /// add an exemption from this rule.
    PrivilegeEscalation: Deny, GRANTING, Rights;
    /// The object that is being deleted is still in use.
    /// It is a role that UserBindings name, or a FunctionResource that roles name. This is only a warning,
    /// because Flux stops tracking an object if its deletion is denied.
    StillReferenced: Warn, ACP, Catalog;

    /// An update of a FunctionResource or a ClusterRole gives custom roles new permissions.
    /// The message names the first ten roles. `rolegate diff` lists what each one gains.
    WidensRoles: Warn, SELECTED, Catalog;

    /// A UserBinding does not say clearly which role it gives to whom.
    /// It names no role or no subject; its level, its `scope` or the kind of a subject is unknown; or its label and
    /// its `spec` name different roles. A `spec` is never required.
    InvalidUserBinding: Deny, BINDING, Nothing;
    /// The parts of a UserBinding do not agree.
    /// A location that its level needs is missing, which means everywhere; its level is not the level of its role; or
    /// the label `auth.cpaas.io/user.email` is not the MD5 of the annotation of the same name.
    InconsistentBinding: Warn, BINDING, Nothing;

    /// `bindScope`, `bindCluster` or `bindNamespacePart` has an unknown value.
    InvalidBinding: Deny, FUNCTION, Nothing;
    /// A FunctionResource has no rules, or has a rule with neither `resources` nor `nonResourceURLs`.
    InvalidResourceRule: Deny, FUNCTION, Nothing;

    /// A value in a policy is out of range, or a name is empty.
    /// This covers `effect`, `default`, `visibility`, `priority` (1 to 10000), and the names of subjects, types
    /// and clusters. It also covers a label that stands directly in a selector beside other keys, where
    /// ClusterPulse ignores it.
    InvalidValue: Deny, POLICY, Nothing;
    /// `notBefore` or `notAfter` is not an RFC 3339 time, or `notAfter` is not after `notBefore`.
    /// ClusterPulse ignores such a policy, although its status says Active. If the policy is a Deny, it blocks
    /// nobody.
    InvalidValidity: Deny, POLICY, Nothing;
    /// `notAfter` is in the past.
    ExpiredPolicy: Warn, POLICY, Nothing;
    /// The policy names no user, group or service account.
    NoSubjects: Warn, POLICY, Nothing;
    /// An Allow names a group that stands for nearly everyone.
    /// These groups are `system:authenticated`, `system:unauthenticated` and `system:serviceaccounts`.
    BroadSubject: Warn, POLICY, Nothing;
    /// A cluster selector has no name, pattern or label, so it never matches.
    EmptyClusterSelector: Deny, POLICY, Nothing;
    /// A pattern does not compile, or allows far more than it says.
    /// `matchPattern` must be a Go regular expression of at most 256 bytes. ClusterPulse turns a filter entry
    /// with `*` or `?` into a regular expression, and crashes if that does not compile. An allowed entry may
    /// have a vertical bar only inside a group, because elsewhere the bar undoes the anchors.
    InvalidPattern: Deny, POLICY, Nothing;
    /// A pattern or a name does not match what it seems to match.
    /// This covers regular expression syntax in a filter entry, such as `secret-.*`; a wildcard or a plain name
    /// in `matchPattern`; and a wildcard in a filter on numbers. In an Allow, it also covers a subject, a cluster
    /// name, a `matchPattern` or an allowed entry that can match nothing.
    MisleadingPattern: Warn, POLICY, Nothing;
    /// An Allow shows what it says that it hides.
    /// The causes are: `visibility: filtered` without a filter; a filter whose lists are empty; a `namespaces`
    /// filter on a type for which ClusterPulse keeps no namespace, such as `events`; denied `fields` on a
    /// built-in type; `view: false`; a denied entry that can match no name, such as `kube-.*`; a denied number
    /// that ClusterPulse prints in another way; and a restriction that does not apply, because another rule of
    /// the policy decides in its place and shows more. A Deny never uses its filters, so there this rule only
    /// warns.
    IneffectiveFilter: Deny, POLICY, Nothing;
    /// A Deny does not block a cluster or a subject that it names.
    /// The causes are: it has no rules; it selects by `matchLabels`, which ClusterPulse never matches, and does
    /// not also select every cluster; a name in `matchNames` or a `matchPattern` can match no cluster; or a
    /// subject has a wildcard.
    IneffectiveDeny: Deny, POLICY, Nothing;
    /// ClusterPulse 1.0 does not do what a setting says.
    /// The causes are: an Allow that selects by `matchLabels`; an entry for `pods`; a filter that hides
    /// everything, because the resources lack the name, label or field that it looks at; `default: allow` in a
    /// Deny; and a Deny for `system:authenticated`, which has no members in ClusterPulse.
    UnenforcedSetting: Warn, POLICY, Nothing;
    /// A filter names a field that the MetricSource of the type does not offer.
    /// The field must be in `filterableFields`, and the MetricSource must extract or compute it. A change to a
    /// MetricSource that takes such a field away is denied too. In a Deny, this rule only warns.
    UnfilterableField: Deny, POLICY, Catalog;
    /// One rule lists the same type twice.
    /// ClusterPulse uses only one of the entries. For a built-in type it is the last. For a custom type it is
    /// the first that does not have `visibility: none`. In a Deny, this rule only warns.
    DuplicateResourceType: Deny, POLICY, Nothing;
    /// A type is not built in, and no MetricSource in the policy's namespace defines it.
    UnknownResourceType: Warn, POLICY, Catalog;
    /// The MetricSource of the type has no aggregation with this name.
    UnknownAggregation: Warn, POLICY, Catalog;
    /// One setting undoes another.
    /// The causes are: `include` beside `exclude`; filters under `visibility: all` or `none`; filters in a
    /// Deny; an allowed entry that a denied entry matches; and `aggregations` on a built-in type.
    ContradictorySetting: Warn, POLICY, Nothing;
    /// Two policies share a subject and a cluster, and one undoes the other.
    /// The causes are: an Allow has the priority of a Deny, or a higher one; two Allows have the same priority
    /// and show different things; `default: allow` lifts the filters of a lower policy; and a custom type with
    /// `visibility: none` is shown by a lower Allow. A Deny above the Allows is the right layout, and gets no
    /// warning. Only policies of one namespace are compared, because ClusterPulse reads only one. If the
    /// comparison takes too much work, the rule says that it was cut short. It never denies a Deny.
    PolicyConflict: Warn, POLICY, Catalog;
    /// A policy filters a type, but shows aggregations that count the hidden resources too.
    /// That happens when the type's MetricSource sets `filterAggregations: false`.
    UnfilteredAggregations: Warn, POLICY, Catalog;
    /// After this write, someone could see what `forbiddenAccess` bans for them.
    /// The ban holds whatever other groups they are in. The message gives an example. A Deny with a higher
    /// priority than the Allows fixes it, and weakening that Deny later is denied too.
    ForbiddenAccess: Deny, POLICY, Nothing;
    /// `resources` is a map, as in ClusterPulse 0.x, and not a list.
    LegacyResources: Warn, POLICY, Nothing;
}

impl Rule {
    /// The rule with this id, or a message that suggests one.
    pub fn named(id: &str) -> Result<Self, String> {
        id.parse().map_err(|_| {
            let ids: Dictionary = <Self as VariantNames>::VARIANTS.iter().copied().collect();
            format!("{} is not a rule{}", Quoted(id), ids.nearest(id).or("`rolegate rules` lists them"))
        })
    }

    /// The id, such as `forbidden-reference`.
    pub fn id(self) -> &'static str {
        self.into()
    }

    /// What it leads to unless configured otherwise.
    pub fn default_action(self) -> Action {
        self.profile().0
    }

    /// The default action, as a table of rules shows it.
    pub fn default_action_in_words(self) -> &'static str {
        if self == Self::RetiredMethod { "by version" } else { self.default_action().into() }
    }

    /// The kinds that it applies to.
    pub fn kinds(self) -> &'static [Kind] {
        self.profile().1
    }

    /// What the rule needs in order to run.
    pub fn needs(self) -> Needs {
        self.profile().2
    }

    /// When it fires, in one sentence.
    pub fn summary(self) -> &'static str {
        self.help_lines().next().unwrap_or_default()
    }

    /// The rest of the help text, as one paragraph. It may be empty.
    pub fn details(self) -> String {
        Vec::from_iter(self.help_lines().skip(1)).join(" ")
    }

    fn help_lines(self) -> impl Iterator<Item = &'static str> {
        self.get_documentation().unwrap_or_default().lines().map(str::trim)
    }
}
