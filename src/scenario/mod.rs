//! Scenarios: their files, and the scenes that those describe.
//!
//! A [`Draft`] stacks the files and tables that speak of a scenario; it resolves to a [`Spec`], which is plain data
//! with every default filled in; a [`Scene`] is a spec made ready for the step loop.

mod alarm;
mod building;
pub(crate) mod builtin;
mod check;
mod command;
mod companions;
mod corners;
mod distribution;
mod draft;
pub(crate) mod formation;
mod goal;
mod itinerary;
mod jitter;
mod lattice;
mod looped;
mod measures;
mod navigation;
mod numerics;
mod objective;
mod origin;
mod place;
pub(crate) mod replay;
mod resolve;
pub(crate) mod routes;
mod scene;
mod shape;
mod sightlines;
mod spec;
mod stepwise;
#[cfg(test)]
mod walking_tests;
mod warnings;
mod wayfinding;

pub(crate) use command::COMMAND;
pub(crate) use draft::{ALGORITHMS, Draft, anchored};
pub(crate) use itinerary::{ExitChoice, Stop};
pub(crate) use looped::Loop;
pub(crate) use measures::ADD_MEASURE;
pub(crate) use navigation::Navigation;
pub(crate) use objective::{Measure, Objective, Operator, Who, unknown_objective};
pub(crate) use scene::{Group, Scene, direction};
pub(crate) use shape::{Figure, figure_at};
pub(crate) use spec::{GroupSpec, Spec, Teams};
pub(crate) use stepwise::Stepwise;
