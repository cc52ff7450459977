//! Tests that drive the real binary. They form one test program, which links once.

mod detect;

mod support;

mod data;

mod tracks;
