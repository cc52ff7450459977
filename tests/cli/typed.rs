//! What the user typed takes effect, or the command says why not.
