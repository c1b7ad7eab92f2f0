//! Which policies apply to a user on a cluster, and whether they open it.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::note::Notes;
use super::{Decision, NoteKind, PolicyTrial, Question, Standing, Verdict};
use crate::budget::Budget;
use crate::model::{ClusterDefault, ClusterRule, ClusterSelector, Effect, Kind, Moment, Policy};
use crate::pattern::Regex;
use crate::preview::{Unanswerable, require_well_formed, spend};
use crate::rules::MAX_PATTERN_BYTES;
use crate::text::Quoted;

const DEFAULT_PATH: &str = "spec.scope.clusters.default";

/// The policies that name a user.
pub(super) struct Applicable<'a> {
    pub trials: Vec<PolicyTrial>,
    /// Every way in which a live one matches the cluster, in the order in which ClusterPulse finds them.
    pub matches: Vec<Match<'a>>,
}

/// A policy's claim on the cluster.
#[derive(Clone, Copy)]
pub(super) struct Match<'a> {
    pub policy: &'a Policy,
    /// The rule and its position, or `None` for `default: allow`.
    pub rule: Option<(usize, &'a ClusterRule)>,
    by_labels_alone: bool,
}

impl<'a> Applicable<'a> {
    pub fn find(
        question: &Question,
        mut policies: Vec<&'a Policy>,
        budget: &Budget,
        notes: &mut Notes,
    ) -> Result<Self, Unanswerable> {
        // Before the subjects are looked at, since they may be what is malformed.
        policies.iter().try_for_each(|policy| require_well_formed(Kind::MonitorAccessPolicy, policy))?;
        let principals = HashSet::from_iter(question.user.principals());
        policies.retain(|policy| policy.spec.principals().any(|named| principals.contains(&named)));
        // ClusterPulse leaves a tie to chance. Here the Deny goes first, and a note says so.
        policies
            .sort_by_key(|policy| (Reverse(policy.spec.identity.priority), policy.spec.is(Effect::Allow)));

        let mut applicable = Self { trials: Vec::new(), matches: Vec::new() };
        for policy in policies {
            let standing = match dormancy(policy, question.now) {
                Some(standing) => standing,
                None => applicable.try_policy(policy, question, budget, notes)?,
            };
            applicable.trials.push(PolicyTrial {
                name: policy.name().into(),
                priority: policy.spec.identity.priority,
                effect: policy.spec.access.effect.as_str().into(),
                standing,
            });
        }
        Ok(applicable)
    }

    fn try_policy(
        &mut self,
        policy: &'a Policy,
        question: &Question,
        budget: &Budget,
        notes: &mut Notes,
    ) -> Result<Standing, Unanswerable> {
        let invalid = |path| Unanswerable::invalid(Kind::MonitorAccessPolicy, policy, path);
        let effect = policy.spec.access.effect.known().ok_or_else(|| invalid("spec.access.effect"))?;
        let default = policy.spec.cluster_default().known().ok_or_else(|| invalid(DEFAULT_PATH))?;
        for unknown in &policy.schema_errors {
            notes.insert(NoteKind::Ignored.about(
                policy,
                &unknown.path.to_string(),
                "ClusterPulse has no such field",
            ));
        }

        let before = self.matches.len();
        for (index, rule) in policy.spec.rules().iter().enumerate() {
            let found = Match { policy, rule: Some((index, rule)), by_labels_alone: false };
            if found.names_cluster(&rule.selector, &question.cluster, budget, notes)? {
                self.matches.push(found);
            } else if has_labels(&rule.selector, question) {
                self.matches.push(Match { by_labels_alone: true, ..found });
            }
        }
        if self.matches.len() == before && (effect, default) == (Effect::Allow, ClusterDefault::Allow) {
            self.matches.push(Match { policy, rule: None, by_labels_alone: false });
        }
        Ok(if self.matches.len() > before { Standing::Matches } else { Standing::OtherClusters })
    }

    pub fn cluster_decision(&self, notes: &mut Notes) -> Decision {
        let Some(&first) = self.matches.first() else {
            return Decision::hidden_by_default(if self.trials.is_empty() {
                "no policy names this user or any of their groups"
            } else {
                "no live policy of this user selects the cluster"
            });
        };
        if let Some(rival) = self.rivals().find(|rival| rival.opens() != first.opens()) {
            first.note_tie(rival, notes);
        }
        first.refusal(notes).unwrap_or_else(|| {
            let reason = match first.rule {
                Some(_) => "the first policy that selects the cluster allows it",
                None => "no rule selects the cluster, and the default allows it",
            };
            Decision::by(first.policy, first.path(), Verdict::Visible, reason)
        })
    }

    /// The first match of each other policy that ClusterPulse could as well have tried first.
    pub fn rivals(&self) -> impl Iterator<Item = Match<'a>> {
        let of_each_policy = self.matches.chunk_by(|left, right| std::ptr::eq(left.policy, right.policy));
        let mut firsts = of_each_policy.filter_map(|matches| matches.first().copied());
        let winner = firsts.next();
        firsts.take_while(move |other| winner.is_some_and(|winner| winner.ties_with(*other)))
    }
}

impl Match<'_> {
    pub fn path(self) -> String {
        self.rule.map_or(DEFAULT_PATH.into(), |(index, _)| format!("spec.scope.clusters.rules[{index}]"))
    }

    pub fn ties_with(self, other: Self) -> bool {
        !std::ptr::eq(self.policy, other.policy)
            && self.policy.spec.identity.priority == other.policy.spec.identity.priority
    }

    pub fn note_tie(self, rival: Self, notes: &mut Notes) {
        notes.insert(NoteKind::EqualPriority.about(self.policy, &self.path(), Quoted(rival.policy.name())));
    }

    /// Lets this match decide: notes what it rests on, and gives the decision if that is to show nothing.
    pub fn refusal(self, notes: &mut Notes) -> Option<Decision> {
        let (policy, path) = (self.policy, self.path());
        if self.by_labels_alone {
            notes.insert(NoteKind::ClusterLabels.at(policy, &format!("{path}.selector")));
        }
        match self.rule {
            None => {
                notes.insert(NoteKind::DefaultAllow.at(policy, &path));
            }
            Some((_, rule)) if rule.resources.legacy.is_some() => {
                let cause = "it is the map of ClusterPulse 0.x, not a list";
                notes.insert(NoteKind::Ignored.about(policy, &format!("{path}.resources"), cause));
            }
            Some(_) => {}
        }
        if self.opens() {
            None
        } else if self.denies() {
            Some(Decision::by(policy, path, Verdict::Hidden, "a Deny policy comes first"))
        } else {
            let path = format!("{path}.permissions.view");
            notes.insert(NoteKind::ViewFalse.at(policy, &path));
            Some(Decision::by(policy, path, Verdict::Hidden, "view is false"))
        }
    }

    pub fn denies(self) -> bool {
        self.policy.spec.is(Effect::Deny)
    }

    fn opens(self) -> bool {
        !self.denies() && self.rule.is_none_or(|(_, rule)| rule.permissions.view != Some(false))
    }

    fn names_cluster(
        self,
        selector: &ClusterSelector,
        cluster: &str,
        budget: &Budget,
        notes: &mut Notes,
    ) -> Result<bool, Unanswerable> {
        let is_listed = selector.names.iter().any(|name| name == cluster);
        if is_listed || selector.pattern.is_empty() {
            return Ok(is_listed);
        }
        let cause = match Regex::parse(&selector.pattern) {
            Ok(regex) if selector.pattern.len() <= MAX_PATTERN_BYTES => {
                spend(budget, regex.setup_cost().saturating_add(regex.cost(cluster.len())))?;
                return Ok(regex.is_match(cluster));
            }
            Ok(_) => format!("it is over {MAX_PATTERN_BYTES} bytes"),
            Err(error) => error.to_string(),
        };
        notes.insert(NoteKind::Ignored.about(
            self.policy,
            &format!("{}.selector.matchPattern", self.path()),
            cause,
        ));
        Ok(false)
    }
}

fn has_labels(selector: &ClusterSelector, question: &Question) -> bool {
    !selector.labels.is_empty()
        && selector.labels.iter().all(|(key, value)| question.cluster_labels.get(key) == Some(value))
}

fn dormancy(policy: &Policy, now: Moment) -> Option<Standing> {
    match policy.spec.validity().window() {
        _ if !policy.spec.access.enabled => Some(Standing::Disabled),
        None => Some(Standing::UnreadableDate),
        Some((start, _)) if now < start => Some(Standing::NotYetValid),
        Some((_, end)) if now > end => Some(Standing::Expired),
        Some(_) => None,
    }
}
