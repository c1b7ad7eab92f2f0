//! What a change to access policies makes visible.
