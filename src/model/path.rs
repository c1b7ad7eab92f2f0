//! Where a field is in an object, such as `spec.rules[3].verbs`.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};

use crate::text::{Key, Text};

/// No real key is longer than this. A longer one is cut, because every fault below it holds a copy.
const LONGEST_NAME: usize = 320;

/// A field path that is being walked. It lives on the stack and costs nothing until a fault is reported there.
#[derive(Clone, Copy, Debug)]
pub struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    name: Option<&'a str>,
    index: Option<usize>,
}

impl Path<'_> {
    /// The whole object.
    pub const OBJECT: Path<'static> = Path { parent: None, name: None, index: None };
    /// `spec`.
    pub const SPEC: Path<'static> = Path::OBJECT.field("spec");
    /// `metadata`.
    pub const METADATA: Path<'static> = Path::OBJECT.field("metadata");
    /// `metadata.name`.
    pub const NAME: Path<'static> = Path::METADATA.field("name");
    /// `metadata.labels`.
    pub const LABELS: Path<'static> = Path::METADATA.field("labels");

    /// The field or map key `name` of this value.
    pub const fn field<'b>(&'b self, name: &'b str) -> Path<'b> {
        Path { parent: Some(self), name: Some(name), index: None }
    }

    /// The item at `index` of this list.
    pub const fn item(&self, index: usize) -> Path<'_> {
        Path { parent: Some(self), name: None, index: Some(index) }
    }

    /// The item at `index` of the list in the field `name`.
    pub const fn entry<'b>(&'b self, name: &'b str, index: usize) -> Path<'b> {
        Path { parent: Some(self), name: Some(name), index: Some(index) }
    }

    fn push_steps(&self, steps: &mut Vec<Step>) {
        if let Some(parent) = self.parent {
            parent.push_steps(steps);
        }
        let cut = |name: &str| name.get(..name.floor_char_boundary(LONGEST_NAME)).unwrap_or_default().into();
        steps.extend(self.name.map(|name| Step::Field(cut(name))));
        steps.extend(self.index.map(Step::Item));
    }
}

/// A field path that can be kept and compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(Box<[Step]>);

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Into a field, or to the value of a map key.
    Field(Text),
    /// To the item of a list.
    Item(usize),
}

impl FieldPath {
    /// The steps, from the top of the object down. The path of the whole object has none.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// The steps of this path and of every path above it, except that of the whole object.
    pub fn ancestors(&self) -> impl Iterator<Item = &[Step]> {
        (1..=self.0.len()).filter_map(|length| self.0.get(..length))
    }

    /// The names of the fields along the path, without the positions in lists.
    pub fn fields(&self) -> impl Iterator<Item = &Text> {
        self.0.iter().filter_map(|step| if let Step::Field(name) = step { Some(name) } else { None })
    }

    /// The positions in the lists along the path, from the top down.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|step| if let Step::Item(index) = step { Some(*index) } else { None })
    }

    /// The path of the field `name` of this value.
    pub fn field(&self, name: &str) -> Self {
        self.0.iter().cloned().chain([Step::Field(name.into())]).collect()
    }
}

impl FromIterator<Step> for FieldPath {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl From<Path<'_>> for FieldPath {
    fn from(path: Path<'_>) -> Self {
        let mut steps = Vec::new();
        path.push_steps(&mut steps);
        Self(steps.into())
    }
}

impl From<&FieldPath> for FieldPath {
    fn from(path: &FieldPath) -> Self {
        path.clone()
    }
}

impl Display for FieldPath {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Field(name) if position == 0 => {
                out.write_str(Key(name).to_string().trim_start_matches('.'))
            }
            Step::Field(name) => Key(name).fmt(out),
            Step::Item(index) => write!(out, "[{index}]"),
        })
    }
}

impl Display for Path<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        FieldPath::from(*self).fmt(out)
    }
}

impl Serialize for FieldPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
