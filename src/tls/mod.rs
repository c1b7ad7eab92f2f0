//! The certificate that the webhook serves, from one of three sources.
//!
//! ```text
//! localhost   made at start, for trying things out          ─┐
//! files       cert-manager's or the user's, reloaded        ─┼─> Identity ─> rustls
//! secret      issued and renewed by the replicas themselves ─┘
//! ```

mod certificate;
pub mod files;
mod identity;
mod issue;
pub mod localhost;
pub mod secret;

pub use certificate::InvalidPem;
pub use identity::Identity;

/// The one source of cryptography, for the server and for clients.
pub fn crypto_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::aws_lc_rs::default_provider()
}
