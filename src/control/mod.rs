//! Controllers: what turns an agent's senses into its controls.

pub(crate) mod avoid;
