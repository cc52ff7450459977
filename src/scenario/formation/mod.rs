//! Formations: where people stand and which way they face, by the rules of Ennis, Peters and O'Sullivan (2008).

mod groups;

pub(crate) use groups::{detect_groups, read_groups};
