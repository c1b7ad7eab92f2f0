//! rolegate beside an API server, a log reader or a clock that misbehaves.
