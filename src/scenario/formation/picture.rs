//! A formation from above, as SVG.

use std::collections::BTreeMap;

use super::compass;
use super::grid::{Cell, Grid};
use super::snapshot::{Placed, Snapshot};
use crate::geometry::{Point, Polygon, Vec2};
use crate::scenario::scene::direction;
use crate::scenario::shape::Figure;

/// The page's width, and the largest height of the map, in pixels.
const WIDTH: f64 = 900.0;
const MAX_MAP_HEIGHT: f64 = 760.0;
const MARGIN: f64 = 24.0;
/// The room above the map for the title, and below it for the scale and the key.
const HEAD: f64 = 56.0;
const FOOT: f64 = 84.0;
/// Cells of fewer pixels show no flow.
const MIN_FLOW_CELL: f64 = 8.0;

const STYLE: &str = "text{font:13px sans-serif;fill:#222}.title{font-size:17px;font-weight:bold}\
.walkable{fill:#eeeae2}.lawn{fill:#c5dfb8}.solid{fill:#8c8c8c;fill-rule:evenodd}\
.flow{stroke:#b3aa99;fill:none}.wall{stroke:#333;stroke-width:2;fill:none;stroke-linecap:round}\
.exit{stroke:#8e44ad;stroke-width:2.5;stroke-dasharray:7 4;fill:none}\
.link{stroke:#f2c14e;fill:none;stroke-linecap:round;stroke-linejoin:round}\
.walking{fill:#0b62a8}.standing{fill:#c8400a}";

/// A page, and the way from the world to it.
struct Canvas {
    svg: String,
    /// Pixels per unit of length.
    scale: f64,
    /// Where the world's origin lies on the page.
    offset: Point,
}

pub(super) fn draw(snapshot: &Snapshot<'_>, title: &str) -> String {
    let scene = snapshot.scene;
    let formations = || scene.groups.iter().filter_map(|group| group.formation.as_ref());
    let goals = || scene.groups.iter().flat_map(|group| group.goals());
    let [low, high] = extent(snapshot, formations().map(|formation| formation.area()).chain(goals().cloned()));
    let size = [0, 1].map(|axis| high[axis] - low[axis]);
    let scale = ((WIDTH - 2.0 * MARGIN) / size[0]).min(MAX_MAP_HEIGHT / size[1]);
    let bottom = HEAD + size[1] * scale;
    let height = (bottom + FOOT).ceil();
    let title = escaped(title);
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\">\n\
         <title>{title}</title>\n<style>{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
         <text class=\"title\" x=\"{MARGIN}\" y=\"32\">{title}</text>\n"
    );
    let offset = [(WIDTH - (low[0] + high[0]) * scale) / 2.0, HEAD + high[1] * scale];
    let mut canvas = Canvas { svg, scale, offset };

    formations().for_each(|formation| canvas.grid(&formation.grid));
    let holes = scene.plan.areas.iter().flat_map(|area| &area.holes);
    holes.for_each(|hole| canvas.path("solid", &canvas.ring(hole)));
    scene.obstacles.iter().for_each(|obstacle| canvas.path("solid", &canvas.polygon(obstacle)));
    scene.world.balls.iter().for_each(|ball| canvas.circle("solid", ball.center.xy(), ball.radius));
    let walls = scene.world.walls.edges().iter().map(|edge| canvas.line([edge.a.into(), edge.b.into()]));
    canvas.path("wall", &walls.collect::<String>());
    goals().for_each(|goal| canvas.goal(goal));
    canvas.links(&snapshot.agents);
    snapshot.agents.iter().for_each(|agent| canvas.agent(agent));
    canvas.ruler(bottom + 24.0);
    canvas.key(bottom + 58.0);
    canvas.svg + "</svg>\n"
}

/// The lowest and highest corner of all that is drawn.
fn extent(snapshot: &Snapshot<'_>, figures: impl Iterator<Item = Figure>) -> [Point; 2] {
    let world = &snapshot.scene.world;
    let around = |[x, y]: Point, radius: f64| [[x - radius, y - radius], [x + radius, y + radius]];
    let corners = figures.map(|figure| figure.bounds()).flat_map(|[x, y, _]| [[x[0], y[0]], [x[1], y[1]]]);
    let points = corners
        .chain(world.walls.edges().iter().map(|edge| edge.a.into()))
        .chain(world.balls.iter().flat_map(|ball| around(ball.center.xy().into(), ball.radius.into())))
        .chain(snapshot.agents.iter().flat_map(|agent| around(agent.at, 2.0 * agent.radius)));
    points.fold([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]], |[low, high], [x, y]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}

/// A user's text as the content of an element. XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let is_unfit = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(is_unfit, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A disc with a nose, in pixels.
fn figurine([x, y]: Point, radius: f64, heading: f64) -> String {
    let [left, nose, right] = [(-55.0, 1.0), (0.0, 1.9), (55.0, 1.0)].map(|(turn, reach)| {
        let [along, up]: Point = direction(heading + turn).into();
        format!("{:.1} {:.1}", x + along * reach * radius, y - up * reach * radius)
    });
    format!("M{left}L{nose}L{right}A{radius:.1} {radius:.1} 0 1 0 {left}Z")
}

impl Canvas {
    fn pixel(&self, [x, y]: Point) -> Point {
        [self.offset[0] + x * self.scale, self.offset[1] - y * self.scale]
    }

    fn line(&self, points: impl IntoIterator<Item = Point>) -> String {
        let step = |(index, point)| {
            let [x, y] = self.pixel(point);
            format!("{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' })
        };
        points.into_iter().enumerate().map(step).collect()
    }

    fn ring(&self, corners: &[Point]) -> String {
        self.line(corners.iter().copied()) + "Z"
    }

    fn polygon(&self, polygon: &Polygon) -> String {
        std::iter::once(&polygon.outer).chain(&polygon.holes).map(|ring| self.ring(ring)).collect()
    }

    fn path(&mut self, class: &str, steps: &str) {
        if !steps.is_empty() {
            self.svg += &format!("<path class=\"{class}\" d=\"{steps}\"/>\n");
        }
    }

    fn circle(&mut self, class: &str, center: Vec2, radius: f32) {
        let ([x, y], radius) = (self.pixel(center.into()), (f64::from(radius) * self.scale).max(4.0));
        self.svg += &format!("<circle class=\"{class}\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\"/>\n");
    }

    fn text(&mut self, [x, y]: Point, words: &str) {
        self.svg += &format!("<text x=\"{x:.1}\" y=\"{y:.1}\">{words}</text>\n");
    }

    fn grid(&mut self, grid: &Grid) {
        let frame = grid.frame;
        let class = |cell: &Cell| cell.has_room.then_some(if cell.in_bounds { "walkable" } else { "lawn" });
        let mut floors: BTreeMap<&str, String> = BTreeMap::new();
        for (row, cells) in grid.cells.chunks(frame.columns).enumerate() {
            let (mut left, bottom, top) = (0.0, row as f64, row as f64 + 1.0);
            for run in cells.chunk_by(|a, b| class(a) == class(b)) {
                let right = left + run.len() as f64;
                let corners = [(left, bottom), (right, bottom), (right, top), (left, top)];
                if let Some(class) = class(&run[0]) {
                    *floors.entry(class).or_default() += &self.ring(&corners.map(|(x, y)| frame.point(x, y)));
                }
                left = right;
            }
        }
        floors.iter().for_each(|(class, steps)| self.path(class, steps));
        if frame.side * self.scale < MIN_FLOW_CELL {
            return;
        }
        let mut arrows = String::new();
        for (index, cell) in grid.cells.iter().enumerate().filter(|(_, cell)| cell.is_walkable()) {
            let (center, side) = (Vec2::from(frame.center(index)), frame.side as f32);
            for way in cell.flow.iter().map(|point| compass::vector(point) * side) {
                let (tip, neck, barb) = (center + way * 0.36, center + way * 0.24, way.perp() * 0.07);
                arrows += &self.line([center, tip].map(Point::from));
                if cell.flow != compass::Directions::ALL {
                    arrows += &self.line([neck + barb, tip, neck - barb].map(Point::from));
                }
            }
        }
        self.path("flow", &arrows);
    }

    fn goal(&mut self, goal: &Figure) {
        match goal {
            Figure::Area { polygons, .. } => polygons.iter().for_each(|area| self.path("exit", &self.polygon(area))),
            Figure::Lines(lines) => lines.iter().for_each(|line| self.path("exit", &self.line(line.iter().copied()))),
            Figure::Ball { center, radius } => self.circle("exit", center.xy(), *radius),
            Figure::Points { centers, radius } => centers.iter().for_each(|at| self.circle("exit", at.xy(), *radius)),
        }
    }

    /// A band under the members of each group.
    fn links(&mut self, agents: &[Placed<'_>]) {
        let mut groups: BTreeMap<usize, Vec<&Placed<'_>>> = BTreeMap::new();
        for agent in agents {
            agent.companions.into_iter().for_each(|number| groups.entry(number).or_default().push(agent));
        }
        for members in groups.values() {
            let steps = self.line(members.iter().map(|agent| agent.at));
            let width = 2.0 * self.radius(members[0]) + 6.0;
            self.svg += &format!("<path class=\"link\" stroke-width=\"{width:.1}\" d=\"{steps}Z\"/>\n");
        }
    }

    fn radius(&self, agent: &Placed<'_>) -> f64 {
        (agent.radius * self.scale).max(2.0)
    }

    fn agent(&mut self, agent: &Placed<'_>) {
        let steps = figurine(self.pixel(agent.at), self.radius(agent), agent.heading_deg);
        let class = if agent.standing { "standing" } else { "walking" };
        let name = escaped(&format!("{} ({})", agent.id, agent.group));
        self.svg += &format!("<path class=\"{class}\" d=\"{steps}\"><title>{name}</title></path>\n");
    }

    /// A bar of a round length.
    fn ruler(&mut self, y: f64) {
        let longest = 120.0 / self.scale;
        let power = libm::pow(10.0, libm::log10(longest).floor());
        let length = [5.0, 2.0].into_iter().map(|digit| digit * power).find(|&bar| bar <= longest).unwrap_or(power);
        self.path("wall", &format!("M{MARGIN} {y:.1}h{:.1}", length * self.scale));
        self.text([MARGIN + length * self.scale + 8.0, y + 4.0], &format!("{} m", length as f32));
    }

    fn key(&mut self, y: f64) {
        let entries = [
            ("walking", "walking"),
            ("standing", "standing"),
            ("link", "companions"),
            ("walkable", "walkable, with flow"),
            ("lawn", "out of bounds"),
            ("exit", "exit or goal"),
        ];
        let mut x = MARGIN;
        for (class, words) in entries {
            match class {
                "walking" | "standing" => self.path(class, &figurine([x + 6.0, y], 6.0, 0.0)),
                "link" => {
                    self.svg += &format!("<path class=\"link\" stroke-width=\"12\" d=\"M{} {y:.1}h8\"/>\n", x + 6.0)
                }
                "exit" => self.path(class, &format!("M{x} {y:.1}h20")),
                _ => self.path(class, &format!("M{x} {:.1}h20v16h-20Z", y - 8.0)),
            }
            self.text([x + 26.0, y + 4.0], words);
            x += 50.0 + 7.0 * words.len() as f64;
        }
    }
}
