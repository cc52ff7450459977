//! Nothing that a user has is overwritten, lost or mixed.
