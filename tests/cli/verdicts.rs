//! Verdicts follow their tests, also for huge, tied and missing values.
