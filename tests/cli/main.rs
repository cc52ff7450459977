//! Tests that drive the real binary. They form one test program, which links once.

#[cfg(unix)]
mod command;

#[cfg(unix)]
mod cluster;

mod detect;

mod experiment;

mod faults;

mod horizon;

mod place;

mod people;

#[cfg(target_os = "linux")]
mod limits;

mod report;

mod results;

mod resume;

mod scenarios;

mod shell;

mod support;

mod tune;

mod data;

mod tracks;
