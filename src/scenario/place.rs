//! Where the agents stand when an episode begins.

use super::check::RADII;
use super::distribution::Distribution;
use super::lattice;
use super::scene::{Group, Scene};
use super::shape::Figure;
use crate::body::Crowd;
use crate::error::{Error, Result};
use crate::geometry::{Point, Vec2, Vec3};
use crate::random::{Rng, StartStream, derive_seed};

/// How many points are drawn for one agent before its start area counts as full.
const MAX_DRAWS: usize = 10_000;
/// Up to this many agents, testing against all of them is faster than looking up cells.
const FEW_AGENTS: usize = 200;

impl Scene {
    /// The crowd at the start of the episode `seed`. The people of a recording are still waiting.
    pub(crate) fn start(&self, seed: u64) -> Result<Crowd> {
        let mut crowd = self.template.clone();
        self.draw_companions(&mut crowd, seed);
        self.draw_radii(&mut crowd, seed);
        let mut stream = StartStream::new(seed);
        let widest = self.groups.iter().map(|group| group.spec.spacing).fold(1e-3, f64::max);
        let mut taken = Taken::new(crowd.len, widest, self.world.three_d);
        let mut fronts = Vec::new();
        for group in &self.groups {
            if let Some(formation) = &group.formation {
                let placed = formation.place(self, group, seed, &mut taken, &mut crowd);
                fronts.push(placed.map_err(|error| error.under("formation").under(&group.name).under("group"))?);
                continue;
            }
            let Some(start) = &group.start else { continue };
            if group.spec.inflow.is_some() {
                let placed = self.line_up(group, start, &mut crowd, seed);
                placed.map_err(|error| error.under("start").under(&group.name).under("group"))?;
                continue;
            }
            let before = taken.points.len();
            if let Err(error) = self.scatter(group, start, &mut crowd, &mut taken, &mut stream) {
                taken.truncate(before);
                let places = self.on_lattice(group, start, &taken, seed);
                let places = places.ok_or_else(|| error.under("start").under(&group.name).under("group"))?;
                for (agent, [x, y]) in group.agents.clone().zip(places) {
                    put(&mut crowd, &mut taken, agent, [x, y, 0.0]);
                }
            }
        }
        self.jitter(&mut crowd, seed)?;
        if !fronts.is_empty() {
            self.orient_formations(seed, &fronts, &mut crowd);
        }
        self.choose_goals(&mut crowd);
        self.begin_journeys(&mut crowd);
        Ok(crowd)
    }

    fn draw_radii(&self, crowd: &mut Crowd, seed: u64) {
        for group in self.groups.iter().filter(|group| !matches!(group.spec.radius, Distribution::Fixed(_))) {
            let mut rng = Rng::new(derive_seed(seed, &["radius", &group.name], 0));
            for agent in group.agents.clone() {
                group.set_radius(crowd, agent, group.spec.radius.draw(&mut rng, RADII) as f32);
            }
        }
    }

    /// The box around a start. In a loop it keeps clear of the ends, so that the spacing holds across them.
    fn bounds_of(&self, group: &Group, start: &Figure) -> [[f64; 2]; 3] {
        let mut bounds = start.bounds();
        if let Some(looped) = self.looped {
            let margin = group.spec.spacing.min(looped.length()) / 2.0;
            bounds[0] = bounds[0].map(|x| x.max(looped.x[0] + margin).min(looped.x[1] - margin));
        }
        bounds
    }

    /// Places a group's agents one by one, each at the first random point that has room.
    fn scatter(
        &self,
        group: &Group,
        start: &Figure,
        crowd: &mut Crowd,
        taken: &mut Taken,
        stream: &mut StartStream,
    ) -> Result<()> {
        let bounds = self.bounds_of(group, start);
        for (rank, agent) in group.agents.clone().enumerate() {
            let beside = beside_companion(crowd, group, agent, bounds).filter(|_| !matches!(start, Figure::Lines(_)));
            let beside = beside.and_then(|near| self.place(group, start, near, rank, taken, stream).ok());
            let place = beside.map_or_else(|| self.place(group, start, bounds, rank, taken, stream), Ok)?;
            put(crowd, taken, agent, place);
        }
        Ok(())
    }

    /// Gives each agent of an inflow the place at which it will enter. They come in turn, so those may overlap.
    fn line_up(&self, group: &Group, start: &Figure, crowd: &mut Crowd, seed: u64) -> Result<()> {
        let (nobody, mut stream) =
            (Taken::new(0, 1.0, false), StartStream::new(derive_seed(seed, &["inflow", &group.name], 0)));
        for (rank, agent) in group.agents.clone().enumerate() {
            let place = self.place(group, start, start.bounds(), rank, &nobody, &mut stream)?;
            crowd.set_vector(agent, |pack| &mut pack.position, narrow(place));
        }
        Ok(())
    }

    /// Places for a group that is too dense to scatter over its area. A lattice is flat, and keeps no companions together.
    fn on_lattice(&self, group: &Group, start: &Figure, taken: &Taken, seed: u64) -> Option<Vec<Point>> {
        let spec = &group.spec;
        let is_area = matches!(start, Figure::Area { .. } | Figure::Ball { .. });
        if !is_area || spec.body.flies() || spec.companions.is_some() || spec.spacing == 0.0 {
            return None;
        }
        let fits = |[x, y]: Point| {
            let point = narrow([x, y, 0.0]);
            start.contains(point)
                && taken.is_clear([x, y, 0.0], spec.spacing)
                && self.has_room(point, spec.radius.most() as f32)
        };
        let ([xs, ys, _], mut rng) =
            (self.bounds_of(group, start), Rng::new(derive_seed(seed, &["lattice", &group.name], 0)));
        lattice::spread(group.agents.len(), [xs, ys], spec.spacing, fits, &mut rng)
    }

    fn place(
        &self,
        group: &Group,
        start: &Figure,
        bounds: [[f64; 2]; 3],
        rank: usize,
        taken: &Taken,
        stream: &mut StartStream,
    ) -> Result<[f64; 3]> {
        let own = match start {
            Figure::Points { centers, radius } => Some(Figure::Ball { center: centers[rank], radius: *radius }),
            _ => None,
        };
        let (start, bounds) = own.as_ref().map_or((start, bounds), |ball| (ball, ball.bounds()));
        if let Figure::Ball { center, radius: 0.0 } = *start {
            if !self.has_room(center, 0.0) {
                let point = self.origin.describe(center.xy());
                return Err(Error::input(format!("{point} is inside an obstacle or outside the arena"))
                    .remedy("move the point onto the floor"));
            }
            return Ok([center.x, center.y, center.z].map(f64::from));
        }
        // A box needs no test, and may be flat.
        let is_box = group.spec.start.as_ref().is_some_and(|shape| shape.x.is_some());
        for _ in 0..MAX_DRAWS {
            let point = if let Figure::Lines(lines) = start {
                let (share, [a, b]) = (stream.between(0.0, 1.0), [lines[0][0], lines[0][1]]);
                [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), 0.0]
            } else {
                let mut draw = |axis: usize| stream.between(bounds[axis][0], bounds[axis][1]);
                [draw(0), draw(1), if group.spec.body.flies() { draw(2) } else { 0.0 }]
            };
            let inside = is_box || matches!(start, Figure::Lines(_)) || start.contains(narrow(point));
            if inside
                && taken.is_clear(point, group.spec.spacing)
                && self.has_room(narrow(point), group.spec.radius.most() as f32)
            {
                return Ok(point);
            }
        }
        let (count, spacing) = (group.agents.len(), group.spec.spacing);
        Err(Error::input(format!("only {rank} of {count} agents fit, {spacing} apart and clear of the walls"))
            .remedy("enlarge the start area, or lower `count` or `spacing`"))
    }

    /// Whether a body of `radius` at `point` is on the floor and overlaps no obstacle.
    pub(super) fn has_room(&self, point: Vec3, radius: f32) -> bool {
        let (walls, flat): (_, Vec2) = (self.limits(), point.xy());
        walls.is_free(flat)
            && walls.distance(flat) > radius * 0.999
            && self.world.balls.iter().all(|ball| (point - ball.center).length() >= ball.radius + radius)
    }
}

/// The part of `bounds` around the agent before this one, if they are companions.
fn beside_companion(crowd: &Crowd, group: &Group, agent: usize, bounds: [[f64; 2]; 3]) -> Option<[[f64; 2]; 3]> {
    let number = crowd.companions.get(agent).copied().flatten().filter(|_| agent > group.agents.start)?;
    let (Vec3 { x, y, z }, reach) =
        (crowd.position(agent - 1), 1.5 * group.spec.spacing.max(2.0 * group.spec.radius.most()));
    let near = |axis: usize| {
        let middle = f64::from([x, y, z][axis]);
        [middle - reach, middle + reach].map(|end| end.clamp(bounds[axis][0], bounds[axis][1]))
    };
    (crowd.companions[agent - 1] == Some(number)).then(|| [0, 1, 2].map(near))
}

fn put(crowd: &mut Crowd, taken: &mut Taken, agent: usize, place: [f64; 3]) {
    taken.add(place);
    crowd.set_vector(agent, |pack| &mut pack.position, narrow(place));
    crowd.admit(agent);
}

fn narrow([x, y, z]: [f64; 3]) -> Vec3 {
    Vec3::new(x as f32, y as f32, z as f32)
}

/// The places given out so far.
pub(super) struct Taken {
    /// Each with the one before it in its bucket.
    points: Vec<([f64; 3], u32)>,
    /// The last point of each bucket. A bucket holds some cells, and in a small crowd one holds all.
    buckets: Vec<u32>,
    cell_size: f64,
    three_d: bool,
}

impl Taken {
    const NONE: u32 = u32::MAX;

    pub(super) fn new(agents: usize, cell_size: f64, three_d: bool) -> Self {
        let buckets = vec![Self::NONE; if agents > FEW_AGENTS { (4 * agents).next_power_of_two() } else { 1 }];
        Self { points: Vec::with_capacity(agents), buckets, cell_size, three_d }
    }

    fn cell(&self, point: [f64; 3]) -> [i64; 3] {
        point.map(|value| (value / self.cell_size).floor() as i64)
    }

    /// Neighbours along y get neighbouring buckets, which share a cache line.
    fn bucket(&self, [x, y, z]: [i64; 3]) -> usize {
        let column = x.wrapping_mul(0x9e37_79b1).wrapping_add(z.wrapping_mul(0x85eb_ca6b));
        column.wrapping_add(y) as usize & (self.buckets.len() - 1)
    }

    pub(super) fn add(&mut self, point: [f64; 3]) {
        let bucket = self.bucket(self.cell(point));
        let before = std::mem::replace(&mut self.buckets[bucket], self.points.len() as u32);
        self.points.push((point, before));
    }

    /// Gives back all places but the first `count`.
    fn truncate(&mut self, count: usize) {
        for (point, before) in self.points.split_off(count).into_iter().rev() {
            let bucket = self.bucket(self.cell(point));
            self.buckets[bucket] = before;
        }
    }

    pub(super) fn is_clear(&self, point: [f64; 3], spacing: f64) -> bool {
        let apart = |(other, _): &([f64; 3], u32)| {
            let [x, y, z] = [0, 1, 2].map(|axis| other[axis] - point[axis]);
            x * x + y * y + z * z >= spacing * spacing
        };
        if spacing == 0.0 || self.buckets.len() == 1 {
            return spacing == 0.0 || self.points.iter().all(apart);
        }
        let ([x, y, z], depth) = (self.cell(point), i64::from(self.three_d));
        let columns = (x - 1..=x + 1).flat_map(|x| (z - depth..=z + depth).map(move |z| (x, z)));
        columns.flat_map(|(x, z)| (y - 1..=y + 1).map(move |y| [x, y, z])).all(|cell| {
            let last = self.points.get(self.buckets[self.bucket(cell)] as usize);
            std::iter::successors(last, |&&(_, before)| self.points.get(before as usize)).all(apart)
        })
    }
}
