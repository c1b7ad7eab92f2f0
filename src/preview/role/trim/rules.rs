//! The copy's `spec`: each of the three methods, without what is unwanted.

use std::collections::BTreeMap;
use std::fmt::Display;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use strum::VariantNames;
use wildmatch::WildMatch;

use super::touch::first_reached;
use super::{TrimError, TrimOptions};
use crate::model::{self, FunctionResource, PolicyRule, Targets, Verb};
use crate::preview::role::manifest::{
    Adjustment, WrittenAggregation, WrittenReference, WrittenRule, WrittenSpec,
};
use crate::preview::role::{Resolved, spell_target};
use crate::rbac::{Entry, Permissions, Target, Through, terms};
use crate::rules::PermissionBan;
use crate::text::{Dictionary, Listed, Quoted, Text};

const EVERYTHING: &str = "it grants every resource of every group";
const ONLY_WRITES: &str = "it has no verb that reads";
const OPENS_SESSION: &str = "get is enough to open a session there; --keep-sessions keeps it";
/// How many entries of a rule one message names.
const NAMED_ENTRIES: usize = 10;

pub(super) struct Trimmer<'a> {
    pub options: &'a TrimOptions,
    /// The subresources to drop because `get` opens a session on them.
    pub sessions: Vec<Target>,
    pub bans: Vec<&'a PermissionBan>,
    pub adjustments: &'a mut Vec<Adjustment>,
}

impl Trimmer<'_> {
    pub(super) fn spec(mut self, source: &Resolved) -> Result<WrittenSpec, TrimError> {
        let written = &source.role.spec;
        let custom_rules = written.custom_rules.iter().enumerate();
        let spec = WrittenSpec {
            aggregation_rules: self.aggregation_rules(&written.aggregation_rules)?,
            rules: Some(self.references(source)?).filter(|references| !references.is_empty()),
            custom_rules: custom_rules.flat_map(|(index, it)| self.custom_rule(index, &it.rule)).collect(),
        };
        if spec.rules.is_none() && spec.custom_rules.is_empty() && spec.aggregation_rules.is_empty() {
            return Err(TrimError::NothingLeft);
        }
        Ok(spec)
    }

    fn record(&mut self, entry: Entry, message: impl Display) {
        self.adjustments.push(Adjustment::new(entry, message));
    }

    fn references(&mut self, source: &Resolved) -> Result<Vec<WrittenReference>, TrimError> {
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
            (Vec::<WrittenReference>::new(), HashMap::default(), HashSet::default());
        for (index, reference) in written.iter().enumerate() {
            let (entry, verbs) = (Entry::Rule(index), self.verbs(&reference.verbs));
            let functions = brought_in.get(&index).map_or(&[][..], Vec::as_slice);
            if functions.is_empty() {
                let name = Quoted(&reference.name);
                self.record(entry, format_args!("dropped {name}: it names no FunctionResource with rules"));
            } else if reference.name == "*" {
                self.record(entry, "replaced \"*\" by each FunctionResource in the catalog");
            }
            for function in functions {
                if let Some(cause) = self.objection(function, &verbs, &without) {
                    self.record(entry, format_args!("dropped {}: {cause}", Quoted(function.name())));
                    continue;
                }
                let targets = function.spec.rules.iter().map(|rule| &rule.targets);
                let verbs = self.without_banned(entry, function.name(), targets, &verbs);
                if verbs.is_empty() {
                    continue;
                }
                let position = *positions.entry(function.name()).or_insert(kept.len());
                let verbs = verbs.iter().filter(|verb| granted.insert((position, (*verb).clone()))).cloned();
                match kept.get_mut(position) {
                    Some(earlier) => earlier.verbs.extend(verbs),
                    None => kept.push(WrittenReference {
                        function_resource_ref: function.name().into(),
                        module: reference.module.clone(),
                        verbs: verbs.collect(),
                    }),
                }
            }
        }
        Ok(kept)
    }

    /// A reference is kept or dropped as a whole. As custom rules, its other resources would be bound somewhere else.
    fn objection(
        &self,
        function: &FunctionResource,
        verbs: &[Text],
        without: &[WildMatch],
    ) -> Option<String> {
        let targets = function.spec.rules.iter().map(|rule| &rule.targets);
        let reached = |unwanted| targets.clone().find_map(|it| first_reached(it, unwanted)).map(spell_target);
        if self.options.forbidden.iter().any(|name| name == function.name()) {
            Some("it is not allowed in a custom role".into())
        } else if targets.clone().any(Targets::is_everything) {
            Some(EVERYTHING.into())
        } else if without.iter().any(|pattern| pattern.matches(function.name())) {
            Some("--without names it".into())
        } else if let Some(target) = reached(&self.options.without_resources) {
            Some(format!("it grants {}", Quoted(&target)))
        } else if verbs.is_empty() {
            Some(ONLY_WRITES.into())
        } else {
            reached(&self.sessions)
                .map(|target| format!("it grants {}, and {OPENS_SESSION}", Quoted(&target)))
        }
    }

    /// Those of `verbs` that the site does not ban on any of `targets`. `name` stands for the targets in messages.
    fn without_banned<'t>(
        &mut self,
        entry: Entry,
        name: &str,
        targets: impl Iterator<Item = &'t Targets> + Clone,
        verbs: &[Text],
    ) -> Vec<Text> {
        let mut kept = verbs.to_vec();
        for ban in &self.bans {
            let is_banned = |verbs: &[Text]| {
                targets.clone().any(|targets| ban.first_granted(Permissions { targets, verbs }).is_some())
            };
            if !is_banned(&kept) {
                continue;
            }
            let usual = Verb::VARIANTS
                .iter()
                .filter(|_| kept.iter().any(|verb| verb == "*"))
                .copied()
                .map(Text::from);
            let spelt_out = usual.chain(kept.iter().cloned()).filter(|verb| verb != "*").unique();
            let (banned, allowed): (Vec<_>, Vec<_>) =
                spelt_out.partition(|it| is_banned(std::slice::from_ref(it)));
            let what = match (banned.is_empty(), allowed.is_empty()) {
                (_, true) => String::new(),
                (true, false) => "the verb \"*\" on ".into(),
                (false, false) => {
                    format!("{} on ", Listed::first(NAMED_ENTRIES, banned.iter().map(|it| Quoted(it))))
                }
            };
            let (name, reason) = (Quoted(name), Quoted(&ban.reason));
            let message =
                format_args!("dropped {what}{name}: forbiddenPermissions bans it (reason: {reason})");
            self.adjustments.push(Adjustment::new(entry, message));
            kept = allowed;
        }
        kept
    }

    /// What is left of one custom rule. It is split if a ban takes verbs from only some of its resources.
    fn custom_rule(&mut self, index: usize, rule: &PolicyRule) -> Vec<WrittenRule> {
        let (entry, targets, verbs) = (Entry::CustomRule(index), &rule.targets, self.verbs(&rule.verbs));
        let objection =
            targets.is_everything().then_some(EVERYTHING).or(verbs.is_empty().then_some(ONLY_WRITES));
        if let Some(cause) = objection {
            self.record(entry, format_args!("dropped: {cause}"));
            return Vec::new();
        }
        // Only these groups can matter, and a rule can have thousands.
        let unwanted =
            self.options.without_resources.iter().chain(self.bans.iter().flat_map(|ban| ban.targets()));
        let named = HashSet::from_iter(unwanted.filter_map(|it| match it {
            Target::Resource { group, .. } => Some(group.as_str()),
            Target::Url(_) => None,
        }));
        let groups = targets.groups.iter().enumerate().filter(|(position, group)| {
            *position == 0 || group.is_empty() || *group == "*" || named.contains(group.as_str())
        });
        let groups = Box::from_iter(groups.map(|(_, group)| group.clone()).unique());
        let alone = |it: &Text| Targets {
            groups: groups.clone(),
            resources: [it.clone()].into(),
            ..Targets::default()
        };
        let urls = targets
            .urls
            .iter()
            .map(|url| (url, Targets { urls: [url.clone()].into(), ..Targets::default() }));

        let mut by_verbs = BTreeMap::<Vec<Text>, WrittenRule>::new();
        let empty = WrittenRule { resources: Vec::new(), urls: Vec::new(), ..rule.into() };
        for (written, alone) in targets.resources.iter().map(|it| (it, alone(it))).chain(urls) {
            let causes = [
                (&self.options.without_resources, "--without-resource names it"),
                (&self.sessions, OPENS_SESSION),
            ];
            let cause = causes.into_iter().find_map(|(it, cause)| first_reached(&alone, it).map(|_| cause));
            if let Some(cause) = cause {
                self.record(entry, format_args!("dropped {}: {cause}", Quoted(written)));
                continue;
            }
            let verbs = self.without_banned(entry, written, std::iter::once(&alone), &verbs);
            if !verbs.is_empty() {
                let kept =
                    by_verbs.entry(verbs.clone()).or_insert_with(|| WrittenRule { verbs, ..empty.clone() });
                if alone.urls.is_empty() { &mut kept.resources } else { &mut kept.urls }
                    .push(written.clone());
            }
        }
        by_verbs.into_values().collect()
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
    ) -> Result<Vec<WrittenAggregation>, TrimError> {
        if self.options.read_only && !written.is_empty() {
            return Err(TrimError::ReadOnlyAggregation);
        }
        for (old, new) in &self.options.swap_labels {
            if !written.iter().flat_map(|rule| &rule.selectors).flat_map(terms).any(|term| term.key == old) {
                return Err(TrimError::NoSuchLabel(old.clone()));
            }
            let message = format_args!("replaced the label {} by {}", Quoted(old), Quoted(new));
            self.adjustments.push(Adjustment::new("spec.aggregationRules", message));
        }
        let swaps = &self.options.swap_labels;
        let swap = |key: &Text| swaps.iter().find(|(old, _)| old == key).map_or(key, |(_, new)| new).clone();
        Ok(written.iter().map(|rule| WrittenAggregation::copy(rule, swap)).collect())
    }
}

/// A misspelt `--without` would keep the reference that the user wanted to drop.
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
