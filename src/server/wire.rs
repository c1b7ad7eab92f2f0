//! The AdmissionReview that the API server sends. It borrows from the body and builds no tree.

use serde::Deserialize;
use strum::{IntoStaticStr, VariantArray};

use crate::cluster::AccessSubject;
use crate::engine::{self, Change, Origin};
use crate::model::json::{self, JsonError, RawJson};
use crate::model::{Document, JudgedKind, User};
use crate::text::Text;

/// The only `apiVersion` of an AdmissionReview that is supported.
pub const API_VERSION: &str = "admission.k8s.io/v1";
const MAX_UID_BYTES: usize = 256;
const MAX_NAMESPACE_BYTES: usize = 253;

/// One request for a review.
#[derive(Debug)]
pub struct Review<'a> {
    /// What the answer must repeat.
    pub uid: Text,
    /// `None` for anything that is allowed untouched: another kind, a subresource, a CONNECT.
    pub kind: Option<JudgedKind>,
    /// What is being done.
    pub operation: Operation,
    /// Whether nothing will be stored.
    pub dry_run: bool,
    /// Who does it.
    pub user: User,
    user_uid: Option<Text>,
    user_extra: Option<RawJson<'a>>,
    object: Document<'a>,
    old_object: Document<'a>,
}

/// What a request does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
#[expect(missing_docs, reason = "these are Kubernetes' own words")]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

/// Why a body is not an AdmissionReview.
#[derive(Debug, thiserror::Error)]
pub enum NotAReview {
    /// It is not text.
    #[error("the body is not UTF-8: {0}")]
    Encoding(#[from] std::str::Utf8Error),
    /// It is not JSON, or lacks a field of the envelope.
    #[error("the body is not an AdmissionReview: {0}")]
    Json(#[from] JsonError),
    /// It says that it is something else.
    #[error(
        "the body is not an AdmissionReview: kind and apiVersion must be AdmissionReview and {API_VERSION}"
    )]
    Type,
    /// It has no uid that an answer could repeat.
    #[error("the body is not an AdmissionReview: request.uid must have 1 to {MAX_UID_BYTES} bytes")]
    Uid,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "O: Deserialize<'de>", expecting = "an object")]
struct Envelope<'a, O> {
    api_version: Text,
    kind: Text,
    #[serde(borrow)]
    request: AdmissionRequest<'a, O>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "O: Deserialize<'de>", expecting = "a request")]
struct AdmissionRequest<'a, O> {
    uid: Text,
    kind: GroupKind,
    operation: Operation,
    sub_resource: Option<Text>,
    namespace: Option<Text>,
    dry_run: Option<bool>,
    #[serde(borrow)]
    user_info: Option<UserInfo<'a>>,
    object: Option<O>,
    old_object: Option<O>,
}

#[derive(Deserialize)]
struct GroupKind {
    group: Text,
    kind: Text,
}

#[derive(Default, Deserialize)]
struct UserInfo<'a> {
    username: Option<Text>,
    uid: Option<Text>,
    groups: Option<Vec<Text>>,
    #[serde(borrow)]
    extra: Option<RawJson<'a>>,
}

impl<'a> Review<'a> {
    /// Reads a request's body.
    pub fn decode(body: &'a [u8]) -> Result<Self, NotAReview> {
        let text = str::from_utf8(body)?;
        match json::from_str::<Envelope<'a, Document<'a>>>(text) {
            Ok(envelope) => Self::of(envelope, |document| document),
            // If only the objects are malformed, the answer must be a denial with the right uid, not an HTTP error.
            Err(_) => {
                Self::of(json::from_str(text)?, |object: RawJson<'a>| match object.borrowed_text() {
                    Some(json) => Document::parse(json),
                    // Only a string is ever copied.
                    None => Document::not_a_map(),
                })
            }
        }
    }

    fn of<O>(envelope: Envelope<'a, O>, read: impl Fn(O) -> Document<'a>) -> Result<Self, NotAReview> {
        let Envelope { api_version, kind, request } = envelope;
        if api_version != API_VERSION || kind != "AdmissionReview" {
            return Err(NotAReview::Type);
        }
        if !(1..=MAX_UID_BYTES).contains(&request.uid.len()) {
            return Err(NotAReview::Uid);
        }
        let is_whole_object =
            request.sub_resource.is_none_or(|it| it.is_empty()) && request.operation != Operation::Connect;
        // Every version is judged, so that an unknown version is not a way around the rules.
        let kind = JudgedKind::VARIANTS
            .iter()
            .copied()
            .find(|kind| request.kind.kind == kind.name() && request.kind.group == kind.kind().group());
        let namespace = request.namespace.filter(|_| kind.is_some_and(|kind| kind.kind().is_namespaced()));
        let [object, old_object] = [request.object, request.old_object].map(|object| {
            let mut document =
                object.map_or_else(|| Document::unreadable("the review has none".into()), &read);
            if let Some(namespace) = namespace.as_ref().filter(|_| document.metadata.namespace.is_empty()) {
                document.metadata.namespace.clone_from(namespace);
            }
            // Each lookup copies the namespace, so its length is limited. An API server never sends a longer one.
            if document.metadata.namespace.len() > MAX_NAMESPACE_BYTES {
                return Document::unreadable("its namespace is longer than any can be".into());
            }
            document
        });
        let user = request.user_info.unwrap_or_default();
        Ok(Self {
            uid: request.uid,
            kind: kind.filter(|_| is_whole_object),
            operation: request.operation,
            dry_run: request.dry_run.unwrap_or_default(),
            user: User { name: user.username.unwrap_or_default(), groups: user.groups.unwrap_or_default() },
            user_uid: user.uid,
            user_extra: user.extra,
            object,
            old_object,
        })
    }

    /// What the engine is to judge, or `None` if this is allowed untouched.
    pub fn request(&self) -> Option<engine::Request<'_>> {
        let change = match self.operation {
            Operation::Create => Change::Create(&self.object),
            Operation::Update => Change::Update { old: &self.old_object, new: &self.object },
            Operation::Delete => Change::Delete(&self.old_object),
            Operation::Connect => return None,
        };
        Some(engine::Request { kind: self.kind?, change, user: Some(&self.user), origin: Origin::Cluster })
    }

    /// The requester, for SubjectAccessReviews. Without `extra` they could seem to have more rights than they do.
    pub fn subject(&self) -> serde_json::Result<AccessSubject<'_>> {
        let extra = self.user_extra.as_ref().map(|it| serde_json::from_str(it.text())).transpose()?;
        Ok(AccessSubject { user: &self.user, uid: self.user_uid.as_deref(), extra })
    }
}
