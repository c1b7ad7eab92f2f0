//! The entries in the `allowed` and `denied` lists of one filter.

use std::fmt::Display;
use std::sync::LazyLock;

use foldhash::HashSet;

use super::Context;
use crate::budget::Budget;
use crate::model::{FieldType, FilterLists, Path};
use crate::pattern::{Filter, Language, SyntaxError, Undecided, Universe, is_wildcard};
use crate::rules::check::Reported;
use crate::rules::{Check, Rule};
use crate::text::{Quoted, Text};
use crate::visibility::{Attribute, REGEX_SYNTAX, ResourceType, Side, compared_as};

/// The steps that it takes to parse a wildcard: some for each one, and more for each byte if it has regex syntax.
const PARSE_COST: usize = 20;
const REGEX_COST_PER_BYTE: usize = 10;

/// Everything that Go's `%v` can print for a number, and for a boolean.
static NUMBERS: LazyLock<Language> = LazyLock::new(|| {
    Language::regex(r"^-?(\d{1,6}(\.\d+)?|\d(\.\d+)?e[-+]\d{2,3})$").unwrap_or_else(|_| Language::nothing())
});
static BOOLEANS: LazyLock<Language> = LazyLock::new(|| Language::literals(["true", "false"]));

/// The two lists of one filter.
pub(super) struct Lists<'a> {
    pub path: Path<'a>,
    pub type_name: &'a str,
    pub attribute: Attribute<'a>,
    pub lists: &'a FilterLists,
    /// The types whose resources are compared with the entries. It is empty if the filter is never applied.
    pub applied_to: &'a [ResourceType<'a>],
    pub context: &'a Context<'a>,
}

/// An entry, and where it stands.
#[derive(Clone, Copy)]
struct ListEntry<'a> {
    side: Side,
    index: usize,
    text: &'a str,
}

impl Lists<'_> {
    pub(super) fn check(&self, check: &mut Check<'_>) {
        let mut denied_wildcards = Vec::new();
        for (side, texts) in [(Side::Allowed, &self.lists.allowed), (Side::Denied, &self.lists.denied)] {
            for (index, text) in texts.iter().enumerate() {
                let entry = ListEntry { side, index, text };
                if is_wildcard(text) {
                    let Some(filter) = self.check_wildcard(entry, check) else { continue };
                    denied_wildcards.extend((side == Side::Denied).then_some((text.as_str(), filter)));
                }
                self.check_matches_something(entry, check);
            }
        }
        self.check_overlap(&denied_wildcards, check);
    }

    fn report<'c>(
        &self,
        rule: Rule,
        entry: ListEntry<'_>,
        message: impl Display,
        check: &'c mut Check<'_>,
    ) -> Reported<'c> {
        let reported = check.report(rule, self.path.entry(entry.side.into(), entry.index), message);
        reported.about(self.type_name).about(entry.text)
    }

    /// Reports a wildcard that is broken or misleading, and returns it unless it is broken.
    fn check_wildcard(&self, entry: ListEntry<'_>, check: &mut Check<'_>) -> Option<Filter> {
        let (text, quoted) = (entry.text, Quoted(entry.text));
        let syntax = text.chars().find(|next| REGEX_SYNTAX.contains(next));
        let cost_per_byte = if syntax.is_some() { REGEX_COST_PER_BYTE } else { 1 };
        check.budget.spend(PARSE_COST + cost_per_byte * text.len()).then_some(())?;
        match (Filter::parse(text), syntax) {
            (Err(cause), _) => {
                let message = format_args!(
                    "{quoted} does not compile ({cause}), which crashes ClusterPulse; use only * and ? as special characters"
                );
                self.report(Rule::InvalidPattern, entry, message, check);
                None
            }
            (Ok(_), Some(_)) if entry.side == Side::Allowed && has_bar_outside_groups(text, check.budget) => {
                let message = format_args!(
                    "the bar in {quoted} undoes the anchors, so it allows far more than it says; list the alternatives one by one"
                );
                self.report(Rule::InvalidPattern, entry, message, check);
                None
            }
            (Ok(filter), Some(syntax)) => {
                let message = format_args!(
                    "ClusterPulse reads the {syntax} in {quoted} as part of a regular expression; use only * and ?"
                );
                self.report(Rule::MisleadingPattern, entry, message, check);
                Some(filter)
            }
            (Ok(filter), None) => Some(filter),
        }
    }

    /// An entry that matches nothing leaks if it is denied, and only shows less if it is allowed.
    fn check_matches_something(&self, entry: ListEntry<'_>, check: &mut Check<'_>) {
        let (rule, verb) = match entry.side {
            Side::Denied => (Rule::IneffectiveFilter, "hides"),
            Side::Allowed => (Rule::MisleadingPattern, "allows"),
        };
        let quoted = Quoted(entry.text);
        let source = matches!(self.attribute, Attribute::Field(_)).then(|| self.context.sources.lookup());
        let mut has_numbers = false;
        for resource_type in self.applied_to {
            let cause = match self.attribute {
                Attribute::Field(name) => resource_type.field_type(name).map_or(Ok(None), |field_type| {
                    has_numbers |= field_type.is_number();
                    self.why_no_value_matches(field_type, entry.text)
                }),
                attribute => self.why_no_name_matches(resource_type.universe(attribute), entry.text),
            };
            let message = match cause {
                Ok(None) => continue,
                Ok(Some(cause)) => format!("{quoted} {verb} nothing, because {cause}"),
                Err(Undecided) => {
                    format!("{quoted} is too complex to check that it matches anything; simplify it")
                }
            };
            self.report(rule, entry, message, check).resting_on(source);
            return;
        }
        if has_numbers && is_wildcard(entry.text) && entry.text != "*" {
            let message = format_args!(
                "{quoted} is matched against numbers as Go prints them, such as \"1.5e+06\" for 1500000; list the values instead"
            );
            self.report(Rule::MisleadingPattern, entry, message, check).resting_on(source);
        } else if !self.applied_to.is_empty() && has_regex_star(entry.text) {
            let message = format_args!(
                "the dot in {quoted} is a real dot, so it {verb} only values that have one there; write {}",
                Quoted(&entry.text.replace(".*", "*"))
            );
            self.report(Rule::MisleadingPattern, entry, message, check);
        }
    }

    fn why_no_name_matches(&self, universe: Universe, text: &str) -> Result<Option<String>, Undecided> {
        // Nearly every real entry is settled by this guess, which needs no automaton.
        let is_plain = !is_wildcard(text) || !text.contains(REGEX_SYNTAX);
        if is_plain
            && universe.contains(
                &text.chars().map(|next| if "*?".contains(next) { 'a' } else { next }).collect::<Text>(),
            )
            || is_wildcard(text) && self.matches_one_of(universe, text, &Language::everything())?
        {
            return Ok(None);
        }
        let what = match universe {
            Universe::Label => "namespace",
            Universe::Subdomain => "node",
            Universe::Line | Universe::Text => "resource",
        };
        Ok(Some(format!(
            "no {what} can have such a name; an entry is one name in which only * and ? are special, such as \"kube-*\""
        )))
    }

    fn why_no_value_matches(&self, field_type: FieldType, text: &str) -> Result<Option<String>, Undecided> {
        let type_name = <&str>::from(field_type);
        let impossible = || format!("no value of the type {type_name} looks like that; correct or remove it");
        if is_wildcard(text) {
            let values = match field_type {
                FieldType::Boolean => &BOOLEANS,
                _ if field_type.is_number() => &NUMBERS,
                _ => return Ok(None),
            };
            return Ok((!self.matches_one_of(Universe::Text, text, values)?).then(impossible));
        }
        Ok(match compared_as(field_type, text) {
            Some(printed) if printed == text => None,
            Some(printed) => Some(format!(
                "ClusterPulse prints this {type_name} in another way; write {}",
                Quoted(&printed)
            )),
            None => Some(impossible()),
        })
    }

    fn matches_one_of(
        &self,
        universe: Universe,
        wildcard: &str,
        values: &Language,
    ) -> Result<bool, Undecided> {
        let matching = Language::filter_entries([wildcard]).map_err(|_| Undecided)?;
        Ok(self.context.solver.common(universe, &matching, values)?.is_some())
    }

    fn check_overlap(&self, wildcards: &[(&str, Filter)], check: &mut Check<'_>) {
        let (budget, lists) = (check.budget, self.lists);
        let setup: u64 = wildcards.iter().fold(0, |sum, (_, filter)| filter.setup_cost().saturating_add(sum));
        if lists.allowed.is_empty() || !check.runs(Rule::ContradictorySetting) || !budget.spend(setup) {
            return;
        }
        let literals =
            HashSet::from_iter(lists.denied.iter().map(Text::as_str).filter(|text| !is_wildcard(text)));
        for (index, text) in lists.allowed.iter().enumerate() {
            let mut affordable =
                wildcards.iter().take_while(|(_, filter)| budget.spend(filter.cost(text.len())));
            let by_wildcard =
                || affordable.find(|(_, filter)| filter.matches(text)).map(|(denied, _)| denied);
            if let Some(denied) = literals.get(text.as_str()).or_else(by_wildcard) {
                let message = format_args!(
                    "{} is also denied, by {}, and denied wins; remove one of the two",
                    Quoted(text),
                    Quoted(denied)
                );
                self.report(
                    Rule::ContradictorySetting,
                    ListEntry { side: Side::Allowed, index, text },
                    message,
                    check,
                );
            }
        }
    }
}

/// Returns true if `.*` stands where a real name hardly ever has a dot. `node.*` and `1.2.*` may well be meant.
fn has_regex_star(entry: &str) -> bool {
    entry.starts_with(".*") || entry.contains("-.*") || entry.contains("_.*")
}

/// ClusterPulse puts `^` before an entry and `$` after it, so a bar that is in no group separates the two.
fn has_bar_outside_groups(entry: &str, budget: &Budget) -> bool {
    // Go's parser knows what is a group, a class or an escape. A `)` in the place of a bar closes nothing exactly if
    // the bar was outside them all.
    let mut starts = entry.match_indices('|').filter_map(|(position, _)| entry.get(..position));
    starts.any(|start| {
        budget.spend(REGEX_COST_PER_BYTE * start.len())
            && Filter::parse(&format!("*{start})")).err() == Some(SyntaxError::UnopenedGroup)
    })
}
