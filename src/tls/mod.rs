//! The certificate that the webhook serves. It comes from one of three sources.
//!
//! ```text
//! localhost   made at start, for trying things out          ─┐
//! files       cert-manager's or the user's, reloaded        ─┼─> Identity ─> rustls
//! secret      issued and renewed by the replicas themselves ─┘
//! ```
//!
//! Nothing here spawns a task. A source returns its background work as a future, so that the caller can end the
//! process if that work ever stops.

mod certificate;
pub(crate) mod files;
mod identity;
mod issue;
pub(crate) mod localhost;
pub(crate) mod secret;
mod verify;

pub use identity::Identity;

/// The one source of cryptography, for the server and for clients.
pub fn crypto_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::aws_lc_rs::default_provider()
}
