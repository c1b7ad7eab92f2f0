//! `forbiddenAccess`: what a site does not want some people to see.

use serde::Deserialize;

use super::{Check, Write};
use crate::model::{Policy, PolicySpec};

/// One entry of `forbiddenAccess`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AccessBan {}

pub(super) fn check_write(_write: &Write<'_, PolicySpec>, _check: &mut Check<'_>) {}

pub(super) fn check_stored(_policy: &Policy, _check: &mut Check<'_>) {}
