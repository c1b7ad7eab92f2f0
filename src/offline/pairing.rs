//! Matches each object of the new tree with its earlier version in the old tree.
//!
//! Objects are matched by kind, namespace and name, so a file can be moved or renamed. A repository with one
//! folder for each cluster has several copies of an object. Each copy is then matched by its file's path.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::Trees;
use crate::manifests::Manifest;
use crate::model::ObjectRef;

/// One copy of an object, before and after the change.
#[derive(Clone, Debug)]
pub(crate) struct Pair<'a> {
    pub object: ObjectRef,
    /// `None` if the old tree does not have it.
    pub old: Option<&'a Manifest>,
    /// `None` if it is deleted.
    pub new: Option<&'a Manifest>,
    /// Its index among the objects of the new tree, if it is there.
    pub(super) index: Option<usize>,
}

impl Pair<'_> {
    pub(crate) fn is_changed(&self) -> bool {
        self.old.map(|old| &old.json) != self.new.map(|new| &new.json)
    }
}

/// The copies of one object.
pub(super) struct Copies<'a> {
    object: ObjectRef,
    old: Vec<&'a Manifest>,
    new: Vec<(usize, &'a Manifest)>,
}

/// Returns the pairs of each object, in the order of the new tree and then of the old one.
///
/// An object that only the old tree has is deleted if `prune` is set. Otherwise it stays as it is.
pub(super) fn pair_up(trees: &Trees, prune: bool) -> Vec<Vec<Pair<'_>>> {
    let mut objects: Vec<Copies> = Vec::with_capacity(trees.new.objects.len());
    let mut positions = HashMap::default();
    let new = trees.new.objects.iter().enumerate().map(|(index, manifest)| (Some(index), manifest));
    for (index, manifest) in new.chain(trees.old.objects.iter().map(|manifest| (None, manifest))) {
        let Some(object) = manifest.object_ref() else { continue };
        let position = *positions.entry(object.clone()).or_insert_with(|| {
            objects.push(Copies { object, old: Vec::new(), new: Vec::new() });
            objects.len() - 1
        });
        match (objects.get_mut(position), index) {
            (Some(copies), Some(index)) => copies.new.push((index, manifest)),
            (Some(copies), None) => copies.old.push(manifest),
            (None, _) => {}
        }
    }
    let matcher = Matcher { trees, prune, cluster_folders: cluster_folders(trees, &objects) };
    objects.iter().map(|copies| matcher.pairs(copies)).collect()
}

/// The folders at which the paths of two copies of an object part, such as `prod` and `staging`.
fn cluster_folders(trees: &Trees, objects: &[Copies]) -> HashSet<PathBuf> {
    let mut folders = HashSet::default();
    for copies in objects.iter().filter(|copies| copies.old.len() > 1) {
        let paths = Vec::from_iter(copies.old.iter().map(|old| trees.old.relative(old)));
        for (a, b) in paths.iter().zip(paths.iter().skip(1)).filter(|(a, b)| a != b) {
            let shared = a.iter().zip(*b).take_while(|(a, b)| a == b).count();
            folders.extend([a, b].map(|path| PathBuf::from_iter(path.iter().take(shared + 1))));
        }
    }
    folders
}

struct Matcher<'a> {
    trees: &'a Trees,
    prune: bool,
    cluster_folders: HashSet<PathBuf>,
}

impl Matcher<'_> {
    fn pairs<'a>(&self, copies: &Copies<'a>) -> Vec<Pair<'a>> {
        let mut unmatched = Vec::from_iter(copies.old.iter().copied().map(Some));
        let mut pairs = Vec::with_capacity(copies.new.len());
        for (&(index, new), position) in copies.new.iter().zip(self.positions_in_old(copies)) {
            let old = position.and_then(|position| unmatched.get_mut(position)?.take());
            pairs.push(Pair { object: copies.object.clone(), old, new: Some(new), index: Some(index) });
        }
        pairs.extend(unmatched.into_iter().flatten().map(|old| Pair {
            object: copies.object.clone(),
            old: Some(old),
            new: (!self.prune).then_some(old),
            index: None,
        }));
        pairs
    }

    /// For each new copy, the position of its old copy.
    fn positions_in_old(&self, Copies { old, new, .. }: &Copies) -> Vec<Option<usize>> {
        match (&old[..], &new[..]) {
            ([], _) => vec![None; new.len()],
            ([old], [(_, new)]) => vec![self.stays_in_its_cluster(old, new).then_some(0)],
            ([_], _) | (_, [_]) => {
                let position = |new| old.iter().position(|old| self.is_same_file(old, new));
                new.iter().map(|(_, new)| position(new)).collect()
            }
            _ => {
                let mut by_path: HashMap<&Path, VecDeque<usize>> = HashMap::default();
                for (position, old) in old.iter().enumerate() {
                    by_path.entry(self.trees.old.relative(old)).or_default().push_back(position);
                }
                new.iter()
                    .map(|(_, new)| by_path.get_mut(self.trees.new.relative(new))?.pop_front())
                    .collect()
            }
        }
    }

    /// One side may be only a part of the repository, such as one cluster's folder or one file.
    fn is_same_file(&self, old: &Manifest, new: &Manifest) -> bool {
        Path::new(old.file()).ends_with(self.trees.new.relative(new))
            && Path::new(new.file()).ends_with(self.trees.old.relative(old))
    }

    /// An object that moves from one cluster's folder to another's is new in that cluster.
    fn stays_in_its_cluster(&self, old: &Manifest, new: &Manifest) -> bool {
        let mut folders = self.trees.old.relative(old).ancestors();
        self.cluster_folders.is_empty()
            || folders
                .find(|folder| self.cluster_folders.contains(*folder))
                .is_none_or(|folder| Path::new(new.file()).ancestors().any(|path| path.ends_with(folder)))
    }
}
