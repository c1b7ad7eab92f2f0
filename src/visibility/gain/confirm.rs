//! Puts one request to the evaluator. Only a request that it confirms becomes an example.

use super::part::{Part, Parts};
use super::region::Point;
use super::resources::Sample;
use super::roster::{Member, Roster};
use super::{Cause, Example, Gain};
use crate::model::Principal;
use crate::pattern::Language;
use crate::visibility::{Attribute, Claim, Deciders, Selection};

const STEPS_TO_ASK_POLICY: usize = 10;

/// What the evaluator says about one user on one cluster at one time.
pub(super) enum ExampleCheck<'r, 'a> {
    /// The user gains a resource through this part.
    Gains(&'r Part<'a>, Box<Gain>),
    /// The user gains nothing. These parts of the old side may have come first, and show something.
    NoGain(Vec<&'r Part<'a>>),
}

/// A user, as one subject from each cohort, and the part that is expected to show them something.
pub(super) struct Candidate<'r, 'a> {
    pub cohorts: &'r [usize],
    pub point: &'r Point,
    pub expected: &'r Part<'a>,
}

/// What decides on one side.
struct Decided<'r, 'a> {
    /// The claims on the cluster.
    cluster: Vec<Claim<'a>>,
    /// The parts that may decide on the target. There are none if the cluster is hidden.
    parts: Vec<&'r Part<'a>>,
}

impl<'a> Candidate<'_, 'a> {
    /// Without an `old` side, everything that is visible counts as gained.
    pub(super) fn confirm<'r>(
        &self,
        old: Option<&'r Parts<'a>>,
        new: &'r Parts<'a>,
    ) -> Result<ExampleCheck<'r, 'a>, Cause> {
        let before = old.map(|old| self.decide(old)).transpose()?;
        let (mut showing, mut shown_before) = (Vec::new(), Vec::new());
        for (old, part) in
            old.iter().zip(&before).flat_map(|(old, it)| it.parts.iter().map(move |part| (old, *part)))
        {
            if let Some(shown) = old.filters(part)? {
                showing.push(part);
                shown_before.push(shown);
            }
        }
        let mut after = self.decide(new)?.parts;
        after.sort_by_key(|part| !std::ptr::eq(part.member, self.expected.member));
        for part in after {
            let Some(shown) = new.filters(part)? else { continue };
            let Some(sample) = shown.example_outside(&shown_before, new.solver)? else { continue };
            let with_cluster =
                before.as_ref().is_some_and(|it| it.cluster.iter().all(|claim| claim.denies()));
            let hider = before.and_then(|it| {
                if with_cluster {
                    it.cluster.first().copied()
                } else {
                    it.parts.first().map(|part| part.claim)
                }
            });
            let gain = Gain {
                namespace: part.claim.policy.metadata.namespace.clone(),
                target: new.definition.target.clone(),
                subjects: Vec::new(),
                policy: part.claim.policy.name().into(),
                path: part.claim.path(),
                hidden_by: hider.map(|claim| claim.policy.name().into()),
                with_cluster,
                example: self.example(new.roster, sample),
            };
            return Ok(ExampleCheck::Gains(part, Box::new(gain)));
        }
        Ok(ExampleCheck::NoGain(showing))
    }

    fn decide<'r>(&self, side: &'r Parts<'a>) -> Result<Decided<'r, 'a>, Cause> {
        let (positions, selections) = self.selections(side)?;
        let deciders = Deciders::among(selections.iter(), side.definition.target.topic());
        // The claims come in the order of the selections.
        let (mut members, mut parts) = (positions.iter().zip(&selections), Vec::new());
        for claim in &deciders.topic {
            if let Some((position, _)) = members.find(|(_, it)| std::ptr::eq(it.policy, claim.policy)) {
                parts.extend(side.of(Some(*position))?.iter().find(|part| part.claim.rule == claim.rule));
            }
        }
        Ok(Decided { cluster: deciders.cluster, parts })
    }

    fn selections(&self, side: &Parts<'a>) -> Result<(Vec<usize>, Vec<Selection<'a>>), Cause> {
        let cluster = Language::literals([&self.point.cluster]);
        let mut positions = side.roster.near(Some(self.cohorts), &cluster, side.solver)?;
        let is_in_force =
            |member: &Member<'_>| member.is_in(side.version) && member.window.contains(self.point.time);
        positions.retain(|position| side.roster.members.get(*position).is_some_and(is_in_force));
        side.solver.spend(STEPS_TO_ASK_POLICY * positions.len())?;
        let members = positions.iter().filter_map(|position| side.roster.members.get(*position));
        let selections = members.map(|member| Selection::of(member.policy, &self.point.cluster, side.solver));
        let selections = selections.collect::<Result<_, _>>()?;
        Ok((positions, selections))
    }

    fn example(&self, roster: &Roster<'_>, sample: Sample<'_>) -> Example {
        let at = Some(self.point.time).filter(|time| *time != roster.now);
        let mut example = Example { cluster: self.point.cluster.as_str().into(), at, ..Example::default() };
        for subject in self.cohorts.iter().filter_map(|cohort| roster.cohorts.get(*cohort)?.subjects.first())
        {
            match subject {
                Principal::User(name) => example.user = Some(name.clone()),
                Principal::Group(name) => example.groups.push(name.clone()),
            }
        }
        for (attribute, value) in sample {
            match attribute {
                Attribute::Namespace => example.namespace.replace(value.into()),
                Attribute::Name => example.name.replace(value.into()),
                Attribute::Field(name) => example.fields.insert(name.into(), value.into()),
                Attribute::Label(key) => example.labels.insert(key.into(), value.into()),
            };
        }
        example
    }
}
