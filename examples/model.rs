//! A new model of pedestrians, with evocrowd's whole command line around it.
//!
//! ```sh
//! cargo run --release --example model -- simulate escape --controller tordeux
//! ```
//!
//! It is the collision-free speed model of Tordeux, Chraibi and Seyfried (2016). Neighbours and walls turn an agent
//! away from its route, and it walks as fast as the gap to the next one ahead allows.

use std::process::ExitCode;

use evocrowd::model::{Decision, Neighbor, Parameters, Situation};
use evocrowd::{Model, Parameter, Registry, Result};

type Vector = [f64; 2];

/// Neighbours and walls that are further off, in metres, are not heeded.
const RANGE: f64 = 3.0;

/// The model of one team.
pub struct Tordeux {
    /// The seconds that an agent keeps between itself and the one ahead.
    time_gap: f64,
    of_agents: Repulsion,
    of_walls: Repulsion,
}

/// A turn away of `strength` at contact, which falls by a factor of e with each `range` of distance.
struct Repulsion {
    strength: f64,
    range: f64,
}

impl Model for Tordeux {
    const NAME: &str = "tordeux";
    const DESCRIPTION: &str = "Is turned by neighbours and walls, and keeps a time gap to the one ahead";
    const RADIUS: [f64; 3] = [0.1, 0.25, 0.2];
    const PREFERRED_SPEED: [f64; 3] = [0.8, 2.0, 1.2];

    fn new(parameters: &mut Parameters) -> Self {
        Self {
            time_gap: parameters.declare(Parameter::new("time_gap", 0.1, 1.5, 1.0)),
            of_agents: Repulsion {
                strength: parameters.declare(Parameter::new("repulsion", 1.0, 10.0, 8.0)),
                range: parameters.declare(Parameter::new("repulsion_range", 0.02, 0.4, 0.1).log()),
            },
            of_walls: Repulsion {
                strength: parameters.declare(Parameter::new("wall_repulsion", 0.5, 10.0, 5.0)),
                range: parameters.declare(Parameter::new("wall_repulsion_range", 0.01, 0.2, 0.02).log()),
            },
        }
    }

    /// Walls turn an agent but never slow it, so it must not cover their range in one step.
    fn substep(&self) -> f64 {
        0.01
    }

    fn step(&mut self, situation: &Situation<'_>, decision: &mut Decision<'_>) {
        let (preferred, radii) = (situation.preferred_velocities(), situation.radii());
        for &agent in situation.agents() {
            let (preferred, radius) = ([preferred[[agent, 0]], preferred[[agent, 1]]], radii[agent]);
            let neighbors: Vec<Neighbor> = situation.neighbors(agent, RANGE).collect();

            let mut aim = unit(preferred);
            for other in &neighbors {
                self.of_agents.turn(&mut aim, other.offset, other.distance - radius - other.radius);
            }
            for wall in situation.walls(agent, RANGE) {
                self.of_walls.turn(&mut aim, wall.offset, wall.distance - radius);
            }
            let [x, y] = unit(aim);

            let is_in_the_way = |other: &&Neighbor| {
                dot([x, y], other.offset) >= 0.0 && dot([-y, x], other.offset).abs() <= radius + other.radius
            };
            let gaps = neighbors.iter().filter(is_in_the_way).map(|other| other.distance - radius - other.radius);
            let speed = (gaps.fold(f64::INFINITY, f64::min) / self.time_gap).clamp(0.0, length(preferred));

            decision.velocities[[agent, 0]] = x * speed;
            decision.velocities[[agent, 1]] = y * speed;
        }
    }
}

impl Repulsion {
    /// Turns `aim` away from what lies at `offset`, with `gap` left between the two.
    fn turn(&self, aim: &mut Vector, offset: Vector, gap: f64) {
        // Unlike `f64::exp`, this gives the same bits on every machine.
        let (push, [x, y]) = (self.strength * libm::exp(-gap / self.range), unit(offset));
        *aim = [aim[0] - push * x, aim[1] - push * y];
    }
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}

fn unit(vector: Vector) -> Vector {
    let length = length(vector);
    if length > 0.0 { vector.map(|part| part / length) } else { vector }
}

fn main() -> Result<ExitCode> {
    Registry::global().add_model::<Tordeux>()?;
    Ok(evocrowd::cli_main())
}
