//! Tests that drive the real binary. They form one test program, which links once.

mod detect;

mod experiment;

mod faults;

mod horizon;

mod place;

mod people;

mod report;

mod results;

mod resume;

mod scenarios;

mod support;

mod tune;

mod data;

mod tracks;
