//! `detect` says when a crowd is impossible.
