//! The copy's `spec`: each of the three methods, less what is unwanted.

use foldhash::{HashMap, HashSet};
use wildmatch::WildMatch;

use super::manifest::{AggregationRule, CustomRule, Expression, Reference, Selector, Spec};
use super::{Change, TrimError, TrimOptions};
use crate::model::{self, FunctionResource, LabelSelector, Targets, Verb};
use crate::preview::role::show::allows_some_objects;
use crate::preview::role::{Resolved, spell_target};
use crate::rbac::{Entry, Permission, Permissions, Target, Through, terms};
use crate::text::{Dictionary, Listed, Quoted, Text};

const ANY_VERB: &[Text] = &[Text::const_new("*")];
const EVERYTHING: &str = "it grants every resource of every group";
const ONLY_WRITES: &str = "it has no verb that reads";

pub(super) struct Trimmer<'a> {
    pub options: &'a TrimOptions,
    pub changes: &'a mut Vec<Change>,
}

impl Trimmer<'_> {
    pub fn spec(mut self, source: &Resolved) -> Result<Spec, TrimError> {
        let written = &source.role.spec;
        let custom_rules = written.custom_rules.iter().enumerate();
        let spec = Spec {
            aggregation_rules: self.aggregation_rules(&written.aggregation_rules)?,
            rules: self.references(source)?,
            custom_rules: custom_rules.filter_map(|(index, rule)| self.custom_rule(index, rule)).collect(),
        };
        if spec.rules.is_empty() && spec.custom_rules.is_empty() && spec.aggregation_rules.is_empty() {
            return Err(TrimError::NothingLeft);
        }
        Ok(spec)
    }

    fn references(&mut self, source: &Resolved) -> Result<Vec<Reference>, TrimError> {
        let without = Vec::from_iter(self.options.without.iter().map(|pattern| WildMatch::new(pattern)));
        let mut brought_in = HashMap::<usize, Vec<&FunctionResource>>::default();
        for grant in &source.resolution.grants {
            if let (Entry::Rule(index), Through::Function(function)) = (grant.entry, grant.through) {
                let functions = brought_in.entry(index).or_default();
                functions.extend(
                    functions.last().is_none_or(|last| last.name() != function.name()).then_some(function),
                );
            }
        }
        let written = &source.role.spec.references;
        let names = written.iter().map(|reference| reference.name.as_str());
        require_used(&without, names.chain(brought_in.values().flatten().map(|function| function.name())))?;

        let (mut kept, mut positions, mut granted) =
            (Vec::<Reference>::new(), HashMap::default(), HashSet::default());
        for (index, reference) in written.iter().enumerate() {
            let path = format!("spec.rules[{index}]");
            let verbs = self.verbs(&reference.verbs);
            let functions = brought_in.get(&index).map_or(&[][..], Vec::as_slice);
            if functions.is_empty() {
                let name = Quoted(&reference.name);
                self.changes.push(Change::new(
                    &path,
                    format_args!("dropped {name}: it names no FunctionResource with rules"),
                ));
            } else if reference.name == "*" {
                self.changes
                    .push(Change::new(&path, "replaced \"*\" by each FunctionResource in the catalog"));
            }
            for function in functions {
                let only_writes = || verbs.is_empty().then(|| ONLY_WRITES.into());
                if let Some(cause) = self.objection(function, &without).or_else(only_writes) {
                    self.changes.push(Change::new(
                        &path,
                        format_args!("dropped {}: {cause}", Quoted(function.name())),
                    ));
                    continue;
                }
                let position = *positions.entry(function.name()).or_insert(kept.len());
                let verbs = verbs.iter().filter(|verb| granted.insert((position, (*verb).clone()))).cloned();
                match kept.get_mut(position) {
                    Some(earlier) => earlier.verbs.extend(verbs),
                    None => kept.push(Reference {
                        function_resource_ref: function.name().into(),
                        module: reference.module.clone(),
                        verbs: verbs.collect(),
                    }),
                }
            }
        }
        Ok(kept)
    }

    /// A reference is all or nothing: its other resources, written out, would be bound somewhere else.
    fn objection(&self, function: &FunctionResource, without: &[WildMatch]) -> Option<String> {
        let mut targets = function.spec.rules.iter().map(|rule| &rule.targets);
        if self.options.forbidden.iter().any(|name| name == function.name()) {
            Some("it is not allowed in a custom role".into())
        } else if targets.clone().any(Targets::is_everything) {
            Some(EVERYTHING.into())
        } else if without.iter().any(|pattern| pattern.matches(function.name())) {
            Some("--without names it".into())
        } else {
            let reached =
                targets.find_map(|targets| first_reached(targets, &self.options.without_resources))?;
            Some(format!("it grants {}", Quoted(&spell_target(reached))))
        }
    }

    fn custom_rule(&mut self, index: usize, custom: &model::CustomRule) -> Option<CustomRule> {
        let (targets, verbs) = (&custom.rule.targets, self.verbs(&custom.rule.verbs));
        let path = format!("spec.customRules[{index}]");
        let objection =
            targets.is_everything().then_some(EVERYTHING).or(verbs.is_empty().then_some(ONLY_WRITES));
        if let Some(cause) = objection {
            self.changes.push(Change::new(path, format_args!("dropped: {cause}")));
            return None;
        }
        // Narrowed to the targets that the rule reaches, its groups need not be tried again for each entry.
        let unwanted = self.options.without_resources.iter().filter(|target| reaches(targets, target));
        let unwanted = Vec::from_iter(unwanted.cloned());
        let mut split = |entries: &[Text], alone: fn(Text) -> Targets| {
            let (dropped, kept): (Vec<Text>, _) = entries
                .iter()
                .cloned()
                .partition(|entry| first_reached(&alone(entry.clone()), &unwanted).is_some());
            if !dropped.is_empty() {
                let dropped = Listed::first(10, dropped.iter().map(|entry| Quoted(entry)));
                self.changes
                    .push(Change::new(&path, format_args!("dropped {dropped}: --without-resource names it")));
            }
            kept
        };
        let resources = split(&targets.resources, |resource| Targets {
            groups: ["*".into()].into(),
            resources: [resource].into(),
            ..Targets::default()
        });
        let urls = split(&targets.urls, |url| Targets { urls: [url].into(), ..Targets::default() });
        (!resources.is_empty() || !urls.is_empty()).then(|| CustomRule {
            api_groups: targets.groups.to_vec(),
            resources,
            resource_names: targets.names.to_vec(),
            urls,
            verbs,
        })
    }

    fn verbs(&self, written: &[Text]) -> Vec<Text> {
        if !self.options.read_only {
            written.to_vec()
        } else if written.iter().any(|verb| verb == "*") {
            [Verb::Get, Verb::List, Verb::Watch].map(|verb| <&str>::from(verb).into()).into()
        } else {
            written.iter().filter(|verb| Verb::only_reads(verb)).cloned().collect()
        }
    }

    fn aggregation_rules(
        &mut self,
        written: &[model::AggregationRule],
    ) -> Result<Vec<AggregationRule>, TrimError> {
        if self.options.read_only && !written.is_empty() {
            return Err(TrimError::ReadOnlyAggregation);
        }
        for (old, new) in &self.options.swap_labels {
            if !written.iter().flat_map(|rule| &rule.selectors).flat_map(terms).any(|term| term.key == old) {
                return Err(TrimError::NoSuchLabel(old.clone()));
            }
            let message = format_args!("replaced the label {} by {}", Quoted(old), Quoted(new));
            self.changes.push(Change::new("spec.aggregationRules", message));
        }
        let copy = |rule: &model::AggregationRule| AggregationRule {
            scope: rule.scope.as_str().into(),
            cluster_role_selectors: rule.selectors.iter().map(|selector| self.selector(selector)).collect(),
        };
        Ok(written.iter().map(copy).collect())
    }

    fn selector(&self, written: &LabelSelector) -> Selector {
        let swaps = &self.options.swap_labels;
        let swap = |key: &Text| swaps.iter().find(|(old, _)| old == key).map_or(key, |(_, new)| new).clone();
        let expression = |written: &model::Expression| Expression {
            key: swap(&written.key),
            operator: written.operator.as_str().into(),
            values: written.values.to_vec(),
        };
        Selector {
            match_labels: written
                .match_labels
                .iter()
                .map(|(key, value)| (swap(key), value.clone()))
                .collect(),
            match_expressions: written.match_expressions.iter().map(expression).collect(),
        }
    }
}

/// A misspelt `--without` would leave in the very thing that was to go.
fn require_used<'a>(
    without: &[WildMatch],
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), TrimError> {
    let Some(unused) = without.iter().find(|pattern| !names.clone().any(|name| pattern.matches(name))) else {
        return Ok(());
    };
    let (unused, known) = (unused.pattern(), Dictionary::from_iter(names));
    let cause = format!("{} matches no reference of the role{}", Quoted(&unused), known.nearest(&unused));
    Err(TrimError::NoSuchReference(cause))
}

/// The first of `unwanted` that `targets` reach.
pub(super) fn first_reached<'a>(targets: &Targets, unwanted: &'a [Target]) -> Option<&'a Target> {
    unwanted.iter().find(|target| reaches(targets, target))
}

/// Whether `targets` take in any object of `target`, or any of its subresources.
pub(super) fn reaches(targets: &Targets, target: &Target) -> bool {
    let wanted = Permission { target: target.clone(), verb: "*".into() };
    allows_some_objects(Permissions { targets, verbs: ANY_VERB }, &wanted)
        || matches!(target, Target::Resource { group, resource, .. } if targets.resources.iter().any(|entry| {
            entry.split_once('/').is_some_and(|(parent, _)| parent == resource) && targets.reaches(group, entry)
        }))
}
