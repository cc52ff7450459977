//! What is measured at each instant, and how a segment's instants become one number.

use super::settings::Scale;
use crate::error::{Error, Result, unknown_name};

/// A property of one agent at one instant. docs/detector.md has the formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Speed,
    Acceleration,
    Curvature,
    TurnRate,
    Displacement,
    NearestDistance,
    NearestSpeedDifference,
    Neighbors,
    NeighborhoodSpeed,
    NeighborhoodVelocityDifference,
    WallDistance,
}

impl Measure {
    pub(crate) const ALL: [Self; 11] = [
        Self::Speed,
        Self::Acceleration,
        Self::Curvature,
        Self::TurnRate,
        Self::Displacement,
        Self::NearestDistance,
        Self::NearestSpeedDifference,
        Self::Neighbors,
        Self::NeighborhoodSpeed,
        Self::NeighborhoodVelocityDifference,
        Self::WallDistance,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Speed => "speed",
            Self::Acceleration => "acceleration",
            Self::Curvature => "curvature",
            Self::TurnRate => "turn_rate",
            Self::Displacement => "displacement",
            Self::NearestDistance => "nearest_distance",
            Self::NearestSpeedDifference => "nearest_speed_difference",
            Self::Neighbors => "neighbors",
            Self::NeighborhoodSpeed => "neighborhood_speed",
            Self::NeighborhoodVelocityDifference => "neighborhood_velocity_difference",
            Self::WallDistance => "wall_distance",
        }
    }

    pub(super) fn parse(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|measure| measure.name() == name);
        known.ok_or_else(|| unknown_name("measure", name, Self::ALL.map(Self::name)))
    }

    /// How much larger the measure is for a body whose size and speed are these multiples of another's.
    pub(super) fn factor(self, Scale { radius, speed }: Scale) -> f64 {
        match self {
            Self::Speed
            | Self::NearestSpeedDifference
            | Self::NeighborhoodSpeed
            | Self::NeighborhoodVelocityDifference => speed,
            Self::Acceleration => speed * speed / radius,
            Self::Curvature => 1.0 / radius,
            Self::TurnRate => speed / radius,
            Self::Displacement | Self::NearestDistance | Self::WallDistance => radius,
            Self::Neighbors => 1.0,
        }
    }

    /// The unit of the measure, and that of its integral over time.
    fn units(self) -> (&'static str, &'static str) {
        match self {
            Self::Speed
            | Self::NearestSpeedDifference
            | Self::NeighborhoodSpeed
            | Self::NeighborhoodVelocityDifference => ("m/s", "m"),
            Self::Acceleration => ("m/s²", "m/s"),
            Self::Curvature => ("1/m", "s/m"),
            Self::TurnRate => ("rad/s", "rad"),
            Self::Displacement | Self::NearestDistance | Self::WallDistance => ("m", "m·s"),
            Self::Neighbors => ("agents", "agents·s"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Mean,
    Sd,
    Min,
    Max,
    Sum,
}

impl Operator {
    pub(crate) const ALL: [Self; 5] = [Self::Mean, Self::Sd, Self::Min, Self::Max, Self::Sum];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Sd => "sd",
            Self::Min => "min",
            Self::Max => "max",
            Self::Sum => "sum",
        }
    }

    /// Reduces samples that were taken `rate` times a second.
    pub(super) fn apply(self, samples: &[f64], rate: f64) -> f64 {
        let count = samples.len() as f64;
        let total = || samples.iter().sum::<f64>();
        match self {
            Self::Mean => total() / count,
            Self::Sd => {
                let mean = total() / count;
                (samples.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / count).sqrt()
            }
            Self::Min => samples.iter().fold(f64::INFINITY, |least, &x| if x < least { x } else { least }),
            Self::Max => samples.iter().fold(f64::NEG_INFINITY, |most, &x| if x > most { x } else { most }),
            Self::Sum => total() / rate,
        }
    }
}

/// A measure with an operator, written `speed.mean`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Metric {
    pub measure: Measure,
    pub operator: Operator,
}

impl Metric {
    pub(crate) fn parse(name: &str) -> Result<Self> {
        let operators = Operator::ALL.map(Operator::name);
        let Some((measure, operator)) = name.split_once('.') else {
            Measure::parse(name)?;
            return Err(Error::input(format!("the metric `{name}` has no operator"))
                .remedy(format!("write `{name}.mean`; the operators are {}", operators.join(", "))));
        };
        let known = Operator::ALL.into_iter().find(|known| known.name() == operator);
        Ok(Self {
            measure: Measure::parse(measure)?,
            operator: known.ok_or_else(|| unknown_name("operator", operator, operators))?,
        })
    }

    pub(crate) fn name(self) -> String {
        format!("{}.{}", self.measure.name(), self.operator.name())
    }

    pub(crate) fn unit(self) -> &'static str {
        let (plain, summed) = self.measure.units();
        if self.operator == Operator::Sum { summed } else { plain }
    }
}
