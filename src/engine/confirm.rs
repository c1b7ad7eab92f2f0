//! What the API server must confirm before a verdict that rests on the cache may stand.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::Answers;
use crate::model::Kind;
use crate::rules::{Doubt, Fault, LiveQuery, Lookup, Rule, Scope};

/// Above this many reads of one kind, it is cheaper to list the whole kind once.
const MOST_PARTIAL_READS: usize = 8;

/// The questions of one review that are still open.
#[derive(Default)]
pub(super) struct Confirmation<'a> {
    /// `None` where the catalog is all there is to know.
    answers: Option<&'a Answers>,
    open: BTreeSet<LiveQuery>,
    unconfirmed: BTreeSet<Rule>,
}

impl<'a> Confirmation<'a> {
    pub(super) fn by(answers: Option<&'a Answers>) -> Self {
        Self { answers, ..Self::default() }
    }

    fn is_open(&self, query: &LiveQuery) -> bool {
        self.answers.is_some_and(|answers| !answers.settle(query))
    }

    /// Returns true if everything that `fault` rests on has been confirmed. Otherwise it is asked.
    pub(super) fn confirms(&mut self, fault: &Fault) -> bool {
        let open = Vec::from_iter(fault.basis.iter().filter(|query| self.is_open(query)).cloned());
        let is_confirmed = open.is_empty();
        if !is_confirmed {
            self.unconfirmed.insert(fault.rule);
            self.open.extend(open);
        }
        is_confirmed
    }

    /// Asks what would settle `doubt`, unless that has been answered.
    pub(super) fn confirm_doubt(&mut self, Doubt { rule, lookup, is_tolerable }: Doubt) {
        let query = lookup.into();
        if self.is_open(&query) {
            self.open.insert(query);
            self.unconfirmed.extend((!is_tolerable).then_some(rule));
        }
    }

    /// The rules that cannot give a verdict unless the open questions are answered.
    pub(super) fn unconfirmed(&self) -> &BTreeSet<Rule> {
        &self.unconfirmed
    }

    pub(super) fn into_queries(mut self) -> Vec<LiveQuery> {
        for &kind in Kind::VARIANTS {
            let is_partial = |query: &LiveQuery| matches!(query, LiveQuery::Read(it) if it.kind == kind && it.scope != Scope::All);
            let whole = LiveQuery::from(Lookup::all(kind));
            if self.open.contains(&whole)
                || self.open.iter().filter(|it| is_partial(it)).count() > MOST_PARTIAL_READS
            {
                self.open.retain(|query| !is_partial(query));
                self.open.insert(whole);
            }
        }
        self.open.into_iter().collect()
    }
}
