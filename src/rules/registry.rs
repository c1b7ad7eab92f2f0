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
    /// Nothing. Only ever configured: a verdict holds no such finding.
    Off,
}

/// What a rule needs beside the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Needs {
    /// Nothing, though some see more with a catalog.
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
    /// A field has the wrong type, or a required one is missing.
    /// `null` counts as absent.
    MalformedObject: Deny, ANY, Nothing;
    /// The object is too large or too costly to check.
    /// The limits lie far above any real object. This rule cannot be turned down, since what was not checked
    /// would be let in.
    LimitExceeded: Deny, ANY, Nothing;
    /// The verdict needs the API server, and it did not answer in time.
    /// rolegate confirms live every denial that rests on its copy of the cluster, and every allow that rests on
    /// a copy known to be out of date.
    CheckUnavailable: Deny, ANY, Nothing;
    /// `spec` holds a field that rolegate does not know.
    /// It may be a typo, or come from a newer vendor schema. `check` denies it, as kubectl would, except in a
    /// FunctionResource, whose schema is open; an action set in the config file holds there too.
    UnknownField: Warn, ANY, Nothing;
    /// An old spelling that is still accepted.
    /// These are `customRules[].apiGroup`, `bindCluster: bussiness`, and the three spellings of the ClusterPulse
    /// guide that rolegate rewrites. A rewrite is free of drift only under one field manager, so commit the new
    /// text. Set to `deny`, nothing is rewritten.
    LegacySpelling: Warn, ANY, Nothing;

    /// A custom role refers to a forbidden FunctionResource.
    /// `acp-namespace-resource-manage` is always forbidden, and `forbiddenFunctionResources` adds more names. The
    /// verbs make no difference. The reference `*` is forbidden too, because it includes them.
    ForbiddenReference: Deny, ROLE, Nothing;
    /// `rules` and `aggregationRules` both have entries.
    /// ACP takes one or the other. `rules: []` is fine, and `customRules` go with either.
    RulesAggregationConflict: Deny, ROLE, Nothing;
    /// The forbidden grant, resource `*` in group `*` with no `resourceNames`, is reached another way.
    /// A custom role may not have it in `customRules` nor, given a catalog, through another FunctionResource or a
    /// selected ClusterRole such as `cluster-admin`. Only the FunctionResource
    /// `acp-namespace-resource-manage` may hold it.
    /// `resourceNames: [""]` counts as none, since Kubernetes matches it with every list, watch and create.
    WildcardGrant: Deny, ACP, Nothing;
    /// A custom role grants something that `forbiddenPermissions` bans.
    /// Every method and every wildcard counts, with or without `resourceNames`. Seeing through references and
    /// selectors needs a catalog.
    ForbiddenPermission: Deny, ROLE, Nothing;
    /// The level label is missing or unknown.
    /// `auth.cpaas.io/roletemplate.level` takes `platform`, `cluster`, `project` or `namespace`.
    InvalidLevel: Deny, ROLE, Nothing;
    /// `functionResourceRef` is neither `*` nor a possible object name.
    InvalidReference: Deny, ROLE, Nothing;
    /// `verbs` is empty or holds something that is no verb.
    /// `rules` take `get`, `list`, `watch`, `create`, `update`, `patch`, `delete`, `deletecollection` and `*`.
    /// `customRules` take any verb but one of those in the wrong case or one typo away.
    InvalidVerb: Deny, ROLE, Nothing;
    /// A verb in `customRules` is not one that Kubernetes uses.
    /// Add-ons do invent verbs, so this only warns.
    UnusualVerb: Warn, ROLE, Nothing;
    /// A custom role grants something that leads to more rights, or a MetricSource reads the data of Secrets.
    /// A role is judged by its effect, through all three methods, and `*` includes every verb. These count:
    /// `escalate`, `bind` and `impersonate`; writing UserBindings, RoleTemplates, FunctionResources, RBAC bindings
    /// or webhook configurations; creating `serviceaccounts/token`; `nodes/proxy`; resource `*` in the core or
    /// the RBAC group; and a selected ClusterRole that grants everything and has a label
    /// `rbac.cpaas.io/aggregate-to-*`. A role gets one finding, which lists the causes.
    DangerousPermission: Warn, EXPOSING, Nothing;
    /// An entry of `customRules` is not a rule that Kubernetes would take.
    /// It needs either `resources` with a group, or `nonResourceURLs` that are `*` or start with `/` and have
    /// `*` only last. ACP's schema demands a group beside URLs too, so a rule that lacks one earns a warning.
    InvalidCustomRule: Deny, ROLE, Nothing;
    /// An aggregation rule's `scope` is unknown.
    /// It takes `cluster`, `project-ns`, `business-ns`, `system-ns` or `kube-public`.
    InvalidScope: Deny, ROLE, Nothing;
    /// An aggregation rule has no selector, or one that Kubernetes would refuse.
    InvalidSelector: Deny, ROLE, Nothing;
    /// A custom role's selector requires no label.
    /// `{}`, or only `NotIn` and `DoesNotExist`, picks up nearly every ClusterRole, `cluster-admin` among them.
    SelectorMatchesEverything: Deny, ROLE, Nothing;
    /// No ClusterRole matches a selector.
    SelectorMatchesNothing: Warn, ROLE, Catalog;
    /// A selector asks for the ClusterRoles of one scope under another `scope`.
    ScopeLabelMismatch: Warn, ROLE, Nothing;
    /// A custom role names a FunctionResource, or a UserBinding names a role, that does not exist.
    /// It only warns, so that objects which belong together can be applied in any order. It is silent for built-in
    /// roles and for a reference that is forbidden anyway.
    UnknownReference: Warn, REFERRING, Catalog;
    /// One FunctionResource is listed twice.
    DuplicateReference: Warn, ROLE, Nothing;
    /// A custom role with only `get`, `list` and `watch` can read Secrets.
    /// Whoever reads a Secret can act as its owner. Seeing through references and selectors needs a catalog.
    ReadOnlySecrets: Warn, ROLE, Nothing;
    /// A role has no rules of any of the three methods.
    EmptyRole: Warn, ROLE, Nothing;
    /// A custom role is labelled as official.
    /// A role is built-in only if it is also named in `builtInRoles`, so a renamed copy is custom.
    OfficialLabel: Warn, ROLE, Nothing;
    /// A role's name exceeds 63 characters.
    /// It then cannot be the value of `auth.cpaas.io/role.relative` on the generated ClusterRoles.
    NameTooLong: Warn, ROLE, Nothing;
    /// A custom role uses `rules`, which ACP is retiring.
    /// Silent without `acpVersion` or below 4.3; a warning from 4.3; a denial from 4.5.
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
    /// What is being deleted is still in use.
    /// That is a role that UserBindings name, or a FunctionResource that roles name. It only warns, because Flux
    /// forgets an object whose deletion was denied.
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

    /// `bindScope`, `bindCluster` or `bindNamespacePart` is outside its values.
    InvalidBinding: Deny, FUNCTION, Nothing;
    /// A FunctionResource has no rules, or a rule with neither `resources` nor `nonResourceURLs`.
    InvalidResourceRule: Deny, FUNCTION, Nothing;

    /// A value is outside its range, or empty where it names something.
    /// This covers `effect`, `default`, `visibility`, `priority` (1 to 10000), subjects, types and cluster names,
    /// and bare labels beside other keys of a selector.
    InvalidValue: Deny, POLICY, Nothing;
    /// `notBefore` or `notAfter` is not RFC 3339 as Go parses it, or the window is empty.
    /// ClusterPulse ignores such a policy while its status says Active. For a Deny, that fails open.
    InvalidValidity: Deny, POLICY, Nothing;
    /// `notAfter` has passed.
    ExpiredPolicy: Warn, POLICY, Nothing;
    /// The policy applies to nobody.
    NoSubjects: Warn, POLICY, Nothing;
    /// An Allow names `system:authenticated`, `system:unauthenticated` or `system:serviceaccounts`.
    BroadSubject: Warn, POLICY, Nothing;
    /// A cluster selector has no name, pattern or label, so it never matches.
    EmptyClusterSelector: Deny, POLICY, Nothing;
    /// A pattern does not compile, or matches far more or less than it says.
    /// `matchPattern` is a Go regular expression of at most 256 bytes. A wildcard filter must compile the way
    /// ClusterPulse compiles it, and an allowed one may hold no vertical bar. A Deny may have no wildcard in
    /// `matchNames`, which compares exactly.
    InvalidPattern: Deny, POLICY, Nothing;
    /// A pattern reads as one thing and matches as another.
    /// That is regular-expression syntax in a wildcard filter, a wildcard or bare name in `matchPattern`, or a
    /// wildcard in an Allow's `matchNames`.
    MisleadingPattern: Warn, POLICY, Nothing;
    /// A filter does not do what it says.
    /// That is `visibility: filtered` with no filter and no `aggregations`; a filter whose lists are all empty;
    /// `namespaces` on a type that has none; or `fields` on a built-in type. In a Deny it only warns.
    IneffectiveFilter: Deny, POLICY, Nothing;
    /// A Deny has no rules, so it blocks no cluster.
    IneffectiveDeny: Deny, POLICY, Nothing;
    /// The policy restricts by something that ClusterPulse 1.0 does not enforce.
    /// That is a Deny whose selector has only `matchLabels`, or an Allow with `view: false`.
    UnenforcedSetting: Warn, POLICY, Nothing;
    /// A filter names a field that the type's MetricSource does not list in `filterableFields`.
    /// In a Deny it only warns.
    UnfilterableField: Deny, POLICY, Catalog;
    /// One rule lists a type twice.
    /// ClusterPulse uses the last entry of a built-in type and the first of a custom one. In a Deny it only warns.
    DuplicateResourceType: Deny, POLICY, Nothing;
    /// A type is not built in, and no MetricSource of the policy's namespace defines it.
    UnknownResourceType: Warn, POLICY, Catalog;
    /// The type's MetricSource has no such aggregation.
    UnknownAggregation: Warn, POLICY, Catalog;
    /// One setting undoes another.
    /// That is `include` beside `exclude`; filters under `visibility: all` or `none`, or in a Deny; an allowed entry
    /// that a denied one matches; `labels` on a custom type; or `aggregations` on a built-in type.
    ContradictorySetting: Warn, POLICY, Nothing;
    /// A live policy of the opposite effect shares a subject, and maybe a cluster.
    /// It is reported at equal priority, where either may win, and where the Deny is higher. Only policies of one
    /// namespace are compared, as ClusterPulse reads only one.
    PolicyConflict: Warn, POLICY, Catalog;
    /// A policy filters a type, but shows aggregations that count the hidden resources too.
    /// That happens when the type's MetricSource sets `filterAggregations: false`.
    UnfilteredAggregations: Warn, POLICY, Catalog;
    /// After this write, someone could see what `forbiddenAccess` bans for them.
    ForbiddenAccess: Deny, POLICY, Nothing;
    /// `resources` is the map of ClusterPulse 0.x, not a list.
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

    /// What it cannot run without.
    pub fn needs(self) -> Needs {
        self.profile().2
    }

    /// When it fires, in one sentence.
    pub fn summary(self) -> &'static str {
        self.help_lines().next().unwrap_or_default()
    }

    /// What there is to say beyond the summary, as one paragraph. It may be empty.
    pub fn details(self) -> String {
        Vec::from_iter(self.help_lines().skip(1)).join(" ")
    }

    fn help_lines(self) -> impl Iterator<Item = &'static str> {
        self.get_documentation().unwrap_or_default().lines().map(str::trim)
    }
}
