//! Files judged as a change.
