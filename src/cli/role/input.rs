//! A ROLE argument: a name in the catalog, or a path.

use std::collections::BTreeMap;
use std::path::{Path, is_separator};

use anyhow::{Context, bail};

use crate::catalog::{Catalog, State};
use crate::cli::sources::Sources;
use crate::manifests::{self, FileError};
use crate::model::{AnyObject, Kind, ObjectRef, RoleTemplate};
use crate::text::{Listed, Quoted, Text};

/// The roles that one argument stands for.
pub(super) struct Input {
    argument: String,
    /// By name.
    pub roles: BTreeMap<Text, Role>,
    /// The catalog, with whatever else the files hold laid over it.
    pub catalog: Catalog,
}

pub(super) struct Role {
    pub template: RoleTemplate,
    /// The manifest, where it came from a file.
    pub json: Option<String>,
}

impl Input {
    pub(super) fn read(argument: &str, catalog: &Catalog) -> anyhow::Result<Self> {
        let mut input = Self { argument: argument.into(), roles: BTreeMap::new(), catalog: catalog.clone() };
        if !is_path(argument) {
            let roles = catalog.roles();
            let template = roles.and_then(|roles| roles.get(argument)).cloned().with_context(|| {
                let nearest = roles.map(|roles| roles.names().nearest(argument)).unwrap_or_default();
                let advice = nearest
                    .or("give a --catalog that has it or --cluster; for a file or folder, start with ./");
                format!("the catalog has no RoleTemplate {}{advice}", Quoted(argument))
            })?;
            input.roles.insert(argument.into(), Role { template, json: None });
            return Ok(input);
        }
        for object in
            manifests::read(&[argument.into()]).complete().map_err(FileError::without_exclude_advice)?
        {
            object.storable()?;
            match object.known_kind.zip(object.decode()) {
                Some((_, AnyObject::RoleTemplate(template))) => {
                    let (name, role) =
                        (template.metadata.name.clone(), Role { template, json: Some(object.json) });
                    if input.roles.insert(name.clone(), role).is_some() {
                        bail!("{} holds two RoleTemplates named {}", Quoted(argument), Quoted(&name));
                    }
                }
                Some((kind, other)) => {
                    input.catalog.set_state(kind, State::Current);
                    input.catalog.insert(other);
                }
                None => {}
            }
        }
        Ok(input)
    }

    /// Like [`Self::read`], but a role that is named in the catalog comes with its manifest too.
    pub(super) fn read_with_manifests(argument: &str, sources: &Sources) -> anyhow::Result<Self> {
        let surroundings = sources.load_surroundings()?;
        let mut input = Self::read(argument, &surroundings.catalog)?;
        if let Some(role) = input.roles.get_mut(argument).filter(|role| role.json.is_none()) {
            let wanted = ObjectRef::to(Kind::RoleTemplate, &role.template.metadata);
            // A later path replaces an earlier one, as it does in the catalog.
            let in_files = manifests::read(&sources.catalog).complete()?.into_iter();
            let last = in_files.rev().find(|object| object.object_ref().as_ref() == Some(&wanted));
            role.json =
                last.map(|object| object.json).or_else(|| surroundings.stored(&wanted).map(String::from));
        }
        Ok(input)
    }

    /// The role, where there must be exactly one.
    pub(super) fn only(&self) -> anyhow::Result<&Role> {
        let argument = Quoted(&self.argument);
        match Vec::from_iter(self.roles.values()).as_slice() {
            [role] => Ok(role),
            [] => bail!("{argument} holds no {}", Kind::RoleTemplate),
            _ => {
                let names = Listed::first(5, self.roles.keys().map(|name| Quoted(name)));
                bail!("{argument} holds several roles; pass it as --catalog and name one of {names}")
            }
        }
    }
}

/// Only the spelling decides, so that a file that happens to have a role's name is never read instead of the role.
pub(super) fn is_path(argument: &str) -> bool {
    let extension = Path::new(argument).extension().and_then(|extension| extension.to_str());
    matches!(argument, "-" | "." | "..")
        || argument.contains(is_separator)
        || matches!(extension, Some("yaml" | "yml" | "json"))
}
