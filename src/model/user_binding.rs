//! ACP's UserBinding. It can be written with labels, with a `spec`, or with both, and it means all that they say.

use std::fmt::{self, Display, Formatter};

use compact_str::format_compact;
use md5::{Digest, Md5};
use serde::Serialize;
use smallvec::SmallVec;
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::record::record;
use super::{Choice, Level, List, Object, Vocabulary, labels};
use crate::text::{Quoted, Text};

/// A UserBinding.
pub type UserBinding = Object<UserBindingSpec>;

/// The `spec` of a UserBinding. Every field is optional, and an empty one is the same as an absent one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserBindingSpec {
    /// `roleRef`.
    pub role: Text,
    /// `scope`, which is a level.
    pub scope: Text,
    /// `subjects`.
    pub subjects: List<SubjectEntry>,
    constraints: List<Constraint>,
}

record!(closed UserBindingSpec {
    "roleRef" => role,
    "scope" => scope,
    "subjects" => subjects,
    "constraint" => constraints,
});

/// One of `subjects`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SubjectEntry {
    /// What the name is of.
    pub kind: Choice<SubjectKind>,
    /// The name.
    pub name: Text,
}

record!(closed SubjectEntry { "kind" => kind (required), "name" => name (required) });

/// The kinds of subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
pub enum SubjectKind {
    User,
    Group,
    ServiceAccount,
}

impl Vocabulary for SubjectKind {}

#[derive(Clone, Debug, Default, PartialEq)]
struct Constraint {
    cluster: Text,
    project: Text,
    namespace: Text,
}

record!(closed Constraint { "cluster" => cluster, "project" => project, "namespace" => namespace });

/// Someone whom a UserBinding gives its role to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BindingSubject<'a> {
    /// A user, by name.
    User(&'a str),
    /// A user of whose name only the MD5 is given.
    HashedUser(&'a str),
    /// A group.
    Group(&'a str),
    /// A service account. The vendor does not say how its namespace is written.
    ServiceAccount(&'a str),
}

impl Display for BindingSubject<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::User(name) => write!(out, "user {}", Quoted(name)),
            Self::HashedUser(hash) => write!(out, "the user whose name has the MD5 {}", Quoted(hash)),
            Self::Group(name) => write!(out, "group {}", Quoted(name)),
            Self::ServiceAccount(name) => write!(out, "service account {}", Quoted(name)),
        }
    }
}

/// The value of the label by which ACP finds a user's bindings.
pub fn user_hash(name: &str) -> Text {
    format_compact!("{:032x}", u128::from_be_bytes(Md5::digest(name).into()))
}

/// Where a UserBinding gives its role. A part that is `None` limits nothing, so the default is everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct BindingPlace<'a> {
    /// The cluster.
    pub cluster: Option<&'a str>,
    /// The project.
    pub project: Option<&'a str>,
    /// The namespace.
    pub namespace: Option<&'a str>,
}

impl<'a> BindingPlace<'a> {
    fn of([cluster, project, namespace]: [&'a str; 3]) -> Self {
        let given = |text: &'a str| Some(text).filter(|text| !text.is_empty());
        Self { cluster: given(cluster), project: given(project), namespace: given(namespace) }
    }

    /// Each part, with its name.
    pub fn parts(self) -> [(&'static str, Option<&'a str>); 3] {
        [("cluster", self.cluster), ("project", self.project), ("namespace", self.namespace)]
    }

    /// Returns true if `other` is this place or lies inside it.
    pub fn includes(self, other: BindingPlace<'_>) -> bool {
        self.parts()
            .into_iter()
            .zip(other.parts())
            .all(|((_, mine), (_, theirs))| mine.is_none() || mine == theirs)
    }

    /// Drops the parts that are too fine for `level`. A project role does not stop at one namespace.
    fn widened_to(self, level: Level) -> Self {
        match level {
            Level::Platform => Self::default(),
            Level::Cluster => Self { project: None, namespace: None, ..self },
            Level::Project => Self { namespace: None, ..self },
            Level::Namespace => self,
        }
    }
}

impl Display for BindingPlace<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let given =
            self.parts().into_iter().filter_map(|(part, name)| Some(format!("{part} {}", Quoted(name?))));
        match Vec::from_iter(given).as_slice() {
            [] => out.write_str("everywhere"),
            parts => write!(out, "in {}", parts.join(", ")),
        }
    }
}

impl UserBinding {
    /// The value of the label `key`, unless it is absent or empty.
    pub fn given_label(&self, key: &str) -> Option<&str> {
        self.metadata.label(key).filter(|value| !value.is_empty())
    }

    /// The RoleTemplates that it names, each once. A valid binding names exactly one.
    pub fn roles(&self) -> impl Iterator<Item = &str> + Clone {
        let labelled = self.given_label(labels::ROLE_NAME);
        let in_spec =
            Some(self.spec.role.as_str()).filter(|name| !name.is_empty() && Some(*name) != labelled);
        labelled.into_iter().chain(in_spec)
    }

    /// The levels that it gives, in its label and in `spec.scope`.
    pub fn levels(&self) -> impl Iterator<Item = Choice<Level>> {
        let in_spec = Some(self.spec.scope.as_str()).filter(|scope| !scope.is_empty());
        self.given_label(labels::ROLE_LEVEL).into_iter().chain(in_spec).map(Choice::from)
    }

    /// Everyone whom it names, in either form. One subject can come several times.
    pub fn subjects(&self) -> impl Iterator<Item = BindingSubject<'_>> {
        let named = self.annotated_user().into_iter().chain(self.listed_subjects());
        let is_of_named_user = |hash: &str| {
            named.clone().any(|it| matches!(it, BindingSubject::User(name) if user_hash(name) == hash))
        };
        let hashed = self.given_label(labels::USER).filter(|hash| !is_of_named_user(hash));
        named.chain(self.labelled_group()).chain(hashed.map(BindingSubject::HashedUser))
    }

    /// Those of [`Self::subjects`] that certainly get the role. If there is a `spec.subjects`, ACP reads only that.
    pub fn certain_subjects(&self) -> impl Iterator<Item = BindingSubject<'_>> {
        let user = self.annotated_user().or(self.given_label(labels::USER).map(BindingSubject::HashedUser));
        let in_metadata = user.into_iter().chain(self.labelled_group());
        self.listed_subjects().chain(in_metadata.filter(|_| self.spec.subjects.is_empty()))
    }

    fn listed_subjects(&self) -> impl Iterator<Item = BindingSubject<'_>> + Clone {
        self.spec.subjects.iter().filter(|it| !it.name.is_empty()).filter_map(|subject| {
            Some(match subject.kind.known()? {
                SubjectKind::User => BindingSubject::User(&subject.name),
                SubjectKind::Group => BindingSubject::Group(&subject.name),
                SubjectKind::ServiceAccount => BindingSubject::ServiceAccount(&subject.name),
            })
        })
    }

    fn annotated_user(&self) -> Option<BindingSubject<'_>> {
        Some(self.metadata.annotations.user.as_str())
            .filter(|name| !name.is_empty())
            .map(BindingSubject::User)
    }

    fn labelled_group(&self) -> Option<BindingSubject<'_>> {
        self.given_label(labels::GROUP).map(BindingSubject::Group)
    }

    /// Returns true if the platform can tell which role it gives, and at which level. Otherwise it may give nothing.
    pub fn is_in_force(&self) -> bool {
        self.is_well_formed()
            && self.roles().count() == 1
            && self.levels().all(|level| level.known().is_some())
    }

    /// The places that its labels and its `spec.constraint` name. If they name none, that is everywhere.
    fn written_places(&self) -> SmallVec<[BindingPlace<'_>; 2]> {
        let mut places = SmallVec::from_iter(self.constrained_places());
        let labelled = self.labelled_place();
        if places.is_empty() || labelled != BindingPlace::default() {
            places.push(labelled);
        }
        places
    }

    fn constrained_places(&self) -> impl Iterator<Item = BindingPlace<'_>> {
        self.spec.constraints.iter().map(|it| BindingPlace::of([&it.cluster, &it.project, &it.namespace]))
    }

    fn labelled_place(&self) -> BindingPlace<'_> {
        let keys = [labels::CLUSTER, labels::PROJECT, labels::NAMESPACE];
        BindingPlace::of(keys.map(|key| self.metadata.label(key).unwrap_or_default()))
    }

    /// The written places, without the parts that the platform does not read.
    pub fn places_as_read(&self) -> SmallVec<[BindingPlace<'_>; 2]> {
        let mut places = self.written_places();
        if self.given_label(labels::ROLE_NAME).is_some() && self.labelled_place() == BindingPlace::default() {
            // If the role is in a label, ACP reads the project and the namespace only from the labels.
            places.iter_mut().for_each(|place| *place = place.widened_to(Level::Cluster));
        }
        places
    }

    /// Every place where the platform may give the role, sorted. `role_level` is the level of the role itself.
    ///
    /// Where the forms or the levels disagree, the widest reading counts.
    pub fn places(&self, role_level: Option<Level>) -> Vec<BindingPlace<'_>> {
        let given = self.levels().map(|level| level.known().unwrap_or(Level::Platform));
        widened(self.places_as_read().into_vec(), given.chain(role_level))
    }

    /// Like [`Self::places`], but the narrowest reading counts. This is what the binding's subjects can rely on.
    pub fn certain_places(&self, role_level: impl Into<Option<Level>>) -> Vec<BindingPlace<'_>> {
        let labelled = self.labelled_place();
        // ACP takes the clusters from the constraints, and the project and the namespace from the labels.
        let mut places = Vec::from_iter(self.constrained_places().map(|place| BindingPlace {
            cluster: place.cluster.or(labelled.cluster),
            project: labelled.project.or(place.project),
            namespace: labelled.namespace.or(place.namespace),
        }));
        places.extend(places.is_empty().then_some(labelled));
        let agreed = role_level.into().filter(|role_level| self.levels().all(|level| level.is(*role_level)));
        widened(places, agreed.into_iter())
    }
}

fn widened(mut places: Vec<BindingPlace<'_>>, levels: impl Iterator<Item = Level>) -> Vec<BindingPlace<'_>> {
    for level in levels {
        places.iter_mut().for_each(|place| *place = place.widened_to(level));
    }
    places.sort_unstable();
    places.dedup();
    places
}
