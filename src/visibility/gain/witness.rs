//! Completes a partly chosen candidate until the evaluator confirms it.

use super::confirm::{Candidate, ExampleCheck};
use super::part::{Part, Parts};
use super::region::{Region, Which};
use super::{Cause, Gain};

/// How many policies of one priority the search steps around, one at a time, before it gives up.
const MAX_TIES: usize = 64;

/// What a candidate must show.
#[derive(Clone, Copy)]
pub(super) struct Goal<'r, 'a> {
    /// The old side of the target, or `None` if everything that is visible counts.
    pub old: Option<&'r Parts<'a>>,
    pub new: &'r Parts<'a>,
    /// The part that the search started from.
    pub start: &'r Part<'a>,
    /// Whether the cluster must have been hidden before, or must have been visible.
    pub with_cluster: bool,
}

/// A gain, and the part that shows it.
pub(super) type Witness<'r, 'a> = (&'r Part<'a>, Gain);

impl<'r, 'a> Goal<'r, 'a> {
    /// Finds a candidate in `region` for which each of the `open` searches also ends at a part that shows something.
    pub(super) fn reach(
        self,
        region: &Region<'r, 'a>,
        open: &[&'r Parts<'a>],
    ) -> Result<Option<Witness<'r, 'a>>, Cause> {
        let Some(point) = region.point()? else { return Ok(None) };
        // Usually the same policy ends all the searches, and the first candidate is already an example.
        let candidate = Candidate { cohorts: &region.cohorts, point: &point, expected: self.start };
        let ties = match candidate.confirm(self.old, self.new)? {
            ExampleCheck::Gains(part, gain) if gain.with_cluster == self.with_cluster => {
                return Ok(Some((part, *gain)));
            }
            ExampleCheck::Gains(..) => Vec::new(),
            ExampleCheck::NoGain(ties) => ties,
        };
        let Some((parts, open)) = open.split_first() else { return self.avoid_one(region, &ties) };
        for part in region.choices(parts)? {
            if parts.shown(part)?.is_none() {
                continue;
            }
            for region in
                region.within(part, parts, Which::Hiding)?.into_iter().flat_map(|it| it.named_by(part))
            {
                if let Some(witness) = self.reach(&region, open)? {
                    return Ok(Some(witness));
                }
            }
        }
        Ok(None)
    }

    /// Several old parts of one priority showed everything between them. So a gain can only be where at least one
    /// of them does not apply.
    fn avoid_one(
        self,
        region: &Region<'r, 'a>,
        ties: &[&'r Part<'a>],
    ) -> Result<Option<Witness<'r, 'a>>, Cause> {
        // Without ties the candidate should have been confirmed. If it was not, that must not read as "no gain".
        if ties.is_empty() || region.avoided.len() >= MAX_TIES {
            return Err(Cause::WorkLimit);
        }
        for tie in ties {
            let mut region = region.clone();
            region.avoided.push(tie);
            if let Some(witness) = self.reach(&region, &[])? {
                return Ok(Some(witness));
            }
        }
        Ok(None)
    }
}
