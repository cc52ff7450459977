//! The scenarios, bodies and objectives of `configs/`, embedded in the binary.

use std::sync::LazyLock;

use toml::Table;

macro_rules! scenarios {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../configs/scenarios/", $name, ".toml")))),*]
    };
}

/// The name and text of each built-in scenario.
pub(crate) const SCENARIOS: &[(&str, &str)] = scenarios![
    "car-bridge",
    "car-race",
    "car-crash",
    "robot-battle",
    "mouse-escape",
    "ship-turnback",
    "ship-obstacle",
    "ship-field",
    "bottleneck",
    "corridor",
    "plaza",
    "escape",
    "bystander",
];

/// The defaults of a group's keys: `all`, and a table for each body.
pub(super) static BODIES: LazyLock<Table> = LazyLock::new(|| embedded(include_str!("../../configs/bodies.toml")));

/// The definition of each built-in objective.
pub(crate) static OBJECTIVES: LazyLock<Table> =
    LazyLock::new(|| embedded(include_str!("../../configs/objectives.toml")));

fn embedded(text: &str) -> Table {
    text.parse().expect("the files of configs/ are valid TOML")
}

/// The text of a built-in scenario.
pub(crate) fn text(name: &str) -> Option<&'static str> {
    SCENARIOS.iter().find(|scenario| scenario.0 == name).map(|scenario| scenario.1)
}
