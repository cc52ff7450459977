//! The explorer's server.
