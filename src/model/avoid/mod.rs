//! Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha 2011).
//!
//! Each neighbour and each wall forbids half of an agent's velocities, and a linear program picks the allowed one
//! nearest to its preferred velocity. In the plane, 16 agents that stand near each other go through every stage together.

mod lanes;
mod pairs;
mod program;
mod space;
#[cfg(test)]
mod tests;
mod walls;

pub(crate) use space::{Avoider3, Sphere};

use crate::geometry::{Vec2, Walls};
use crate::simd::{Block, LANES, Simd, SimdMask, lanes_of, vectorize};
use crate::spatial::{Grid, Rank};
use lanes::{HalfPlanes, Team};
use pairs::{Presence, Rows};
use walls::Nearby;

/// An agent, as the solver sees it. A horizon shorter than the time step counts as one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Agent<V = Vec2> {
    pub position: V,
    pub velocity: V,
    /// The velocity it would choose if it were alone.
    pub preferred: V,
    pub radius: f32,
    pub max_speed: f32,
    /// It heeds the `max_neighbors` nearest agents whose centres are nearer than this.
    pub neighbor_distance: f32,
    pub max_neighbors: usize,
    /// For how many seconds its velocity must be safe from agents.
    pub time_horizon: f32,
    /// For how many seconds its velocity must be safe from walls.
    pub time_horizon_obstacle: f32,
    /// If not, it keeps its velocity, and the others do all of the avoiding.
    pub steered: bool,
}

/// The solver for the plane. It holds only buffers: no result depends on an earlier call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Avoider {
    axes: [Vec<f32>; 2],
    grid: Grid,
    /// The agents in the grid's order.
    crowd: Vec<Presence>,
    ranks: Vec<Rank>,
    /// For each rank.
    rows: Vec<Rows>,
    nearby: Vec<Nearby>,
    /// The walls' half-planes, then the neighbours'.
    planes: Vec<HalfPlanes>,
    spare_planes: Vec<HalfPlanes>,
}

impl Avoider {
    /// Replaces `velocities` with a finite velocity for each agent, to hold for the next `dt` seconds.
    pub(crate) fn solve(&mut self, agents: &[Agent], walls: &Walls, dt: f32, velocities: &mut Vec<Vec2>) {
        velocities.clear();
        velocities.extend(agents.iter().map(|agent| finite(agent.velocity)));
        let [xs, ys] = &mut self.axes;
        xs.clear();
        xs.extend(agents.iter().map(|agent| agent.position.x));
        ys.clear();
        ys.extend(agents.iter().map(|agent| agent.position.y));
        self.grid.rebuild([xs, ys]);
        self.crowd.clear();
        self.crowd.extend(self.grid.order().iter().map(|&index| Presence::of(&agents[index as usize])));

        vectorize!(simd => {
            for block in 0..agents.len().div_ceil(LANES) {
                let members = &self.grid.order()[block * LANES..agents.len().min((block + 1) * LANES)];
                let team = Team::new(simd, agents, members, dt);
                if team.steered.any_true() {
                    let [xs, ys] = self.solve_team(simd, &team, block, walls);
                    for lane in lanes_of(team.steered.to_bitmask()) {
                        let index = self.grid.order()[block * LANES + lane] as usize;
                        velocities[index] = finite(Vec2::new(xs.0[lane], ys.0[lane]));
                    }
                }
            }
        })
    }

    #[inline(always)]
    fn solve_team<S: Simd>(&mut self, simd: S, team: &Team<S>, block: usize, walls: &Walls) -> [Block; 2] {
        self.planes.clear();
        walls::find_nearby(simd, team, self.grid.bounds_of_block(block), walls, &mut self.nearby);
        walls::add_half_planes(simd, team, walls.edges(), &mut self.nearby, &mut self.planes);
        let wall_planes = self.planes.len();

        self.ranks.resize(team.most_neighbors, Rank::default());
        self.grid.nearest_of_block(simd, block, team.range_squared, &mut self.ranks);
        self.rows.resize(team.most_neighbors, Rows::default());
        pairs::gather(&self.ranks, &self.crowd, &mut self.rows);
        pairs::add_half_planes(simd, team, block, &self.ranks, &self.rows, &mut self.planes);

        program::choose(simd, team, &self.planes, wall_planes, &mut self.spare_planes).to_blocks()
    }
}

#[inline(always)]
fn finite(vector: Vec2) -> Vec2 {
    if vector.length_squared().is_finite() { vector } else { Vec2::ZERO }
}
