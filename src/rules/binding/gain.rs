//! Whether an update of a UserBinding gives its role to someone new, or in a new place.

use foldhash::HashSet;

use crate::budget::Budget;
use crate::model::{BindingPlace, BindingSubject, Level, UserBinding, user_hash};
use crate::text::Text;

/// The cost of comparing two places.
const PLACE_COST: usize = 2;

/// Returns true if `new` gives `role`, whose level is `level`, to someone or somewhere that `old` did not.
///
/// Where the two forms of a binding disagree, the platform may follow either. So neither the widest reading nor the
/// narrowest one may grow.
pub(super) fn adds(
    old: &UserBinding,
    new: &UserBinding,
    role: &str,
    level: Option<Level>,
    budget: &Budget,
) -> bool {
    !old.roles().any(|name| name == role)
        || has_new_subject(old.subjects(), new.subjects())
        || has_new_subject(old.certain_subjects(), new.certain_subjects())
        || first_outside(&old.places(level), &new.places(level), budget).is_some()
        || first_outside(&old.certain_places(level), &new.certain_places(level), budget).is_some()
}

/// A user is the same subject whether the name or its MD5 is written.
#[derive(PartialEq, Eq, Hash)]
enum SubjectIdentity<'a> {
    UserHash(Text),
    Other(BindingSubject<'a>),
}

fn has_new_subject<'a>(
    old: impl Iterator<Item = BindingSubject<'a>>,
    new: impl Iterator<Item = BindingSubject<'a>>,
) -> bool {
    let identity = |subject| match subject {
        BindingSubject::User(name) => SubjectIdentity::UserHash(user_hash(name)),
        BindingSubject::HashedUser(hash) => SubjectIdentity::UserHash(hash.into()),
        other => SubjectIdentity::Other(other),
    };
    let before = HashSet::from_iter(old.map(identity));
    new.map(identity).any(|subject| !before.contains(&subject))
}

/// The first of `places` that lies in none of `reached`, which is sorted.
pub(super) fn first_outside<'p>(
    reached: &[BindingPlace<'_>],
    places: &[BindingPlace<'p>],
    budget: &Budget,
) -> Option<BindingPlace<'p>> {
    places.iter().copied().find(|place| {
        let mut affordable = reached.iter().take_while(|_| budget.spend(PLACE_COST));
        reached.binary_search(place).is_err() && !affordable.any(|own| own.includes(*place))
    })
}
