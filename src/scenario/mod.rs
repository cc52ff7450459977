//! Scenarios: worlds, agents and their goals.

mod corners;
pub(crate) mod replay;
pub(crate) mod routes;
#[cfg(test)]
mod walking_tests;
