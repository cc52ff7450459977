//! What a search varies: networks and named parameters.
