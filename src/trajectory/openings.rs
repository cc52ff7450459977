//! The sides of a floor plan through which people come and go.

use super::Tracks;
use crate::geometry::{Geometry, Point, Polygon, Segment, Walls, sides};

/// A track is extended by this many metres, in the direction of its last as many.
const EXTENSION: f64 = 1.0;
/// A wall that the edge of the plan cuts off goes on for this many metres.
const CONTINUATION: f64 = 100.0;

impl Tracks {
    /// The walls of `plan`, less the sides of its outer rings through which a track, extended by a metre at both
    /// ends, enters or leaves. A head that leans over a wall on the way opens nothing.
    pub(crate) fn walls(&self, plan: &Geometry) -> Walls {
        let mut open = Vec::new();
        for area in &plan.areas {
            let outline = Polygon { outer: area.outer.clone(), holes: Vec::new() };
            for track in &self.tracks {
                let path = track.positions.iter().map(|&[x, y, _]| [x, y]);
                for side in [gate(&outline, path.clone()), gate(&outline, path.rev())].into_iter().flatten() {
                    if !open.contains(&side) {
                        open.push(side);
                    }
                }
            }
        }
        let mut plan = plan.clone();
        let continued = plan.areas.iter().flat_map(|area| continuations(&area.outer, &open));
        plan.lines.extend(continued.filter(|&line| !self.crosses(line)).map(Vec::from));
        Walls::new(&plan, &[], |a, b| open.contains(&(a, b)))
    }

    fn crosses(&self, [a, b]: [Point; 2]) -> bool {
        let line = Segment::new(a.into(), b.into());
        let mut steps = self.tracks.iter().flat_map(|track| track.positions.windows(2));
        steps.any(|step| {
            let [from, to] = [step[0], step[1]].map(|[x, y, _]| [x, y].into());
            Segment::new(from, to).crossing(line).is_some()
        })
    }
}

/// Where a wall juts in between two open sides, its two faces carried on outwards. The plan shows a camera's window
/// there, and without them agents would walk round the wall's end, and not through the gap that it leaves.
fn continuations(ring: &[Point], open: &[(Point, Point)]) -> Vec<[Point; 2]> {
    let mut sides: Vec<(Point, Point)> = sides(ring).collect();
    let Some(first_open) = sides.iter().position(|side| open.contains(side)) else { return Vec::new() };
    sides.rotate_left(first_open);
    let outwards = |end: Point, inner: Point| {
        let length = libm::hypot(end[0] - inner[0], end[1] - inner[1]);
        [0, 1].map(|axis| (end[axis] - inner[axis]) / length)
    };
    let mut lines = Vec::new();
    for wall in sides.split(|side| open.contains(side)).filter(|wall| wall.len() + 1 < sides.len()) {
        let (Some(&(start, second)), Some(&(last_but_one, end))) = (wall.first(), wall.last()) else { continue };
        let (a, b) = (outwards(start, second), outwards(end, last_but_one));
        if a[0] * b[0] + a[1] * b[1] > 0.0 {
            lines.extend(
                [(start, a), (end, b)]
                    .map(|(from, way)| [from, [0, 1].map(|axis| from[axis] + way[axis] * CONTINUATION)]),
            );
        }
    }
    lines
}

/// The side through which `path` first comes in, if its start, extended backwards, is outside.
fn gate(outline: &Polygon, path: impl Iterator<Item = Point> + Clone) -> Option<(Point, Point)> {
    let [x, y] = path.clone().next()?;
    let backwards = path.clone().find_map(|[later_x, later_y]| {
        let length = libm::hypot(x - later_x, y - later_y);
        (length >= EXTENSION).then(|| [x + (x - later_x) / length * EXTENSION, y + (y - later_y) / length * EXTENSION])
    });
    let tip = backwards.unwrap_or([x, y]);
    if outline.contains(tip) {
        return None;
    }
    let segment = |(a, b): (Point, Point)| Segment::new(a.into(), b.into());
    std::iter::once(tip).chain(path.clone()).zip(path).find_map(|step| {
        let crossings = sides(&outline.outer).filter_map(|side| Some((segment(step).crossing(segment(side))?, side)));
        crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, side)| side)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trajectory::Track;

    #[test]
    fn a_side_is_open_where_a_track_comes_or_goes_and_not_where_it_leans_over() {
        let plan = Geometry::from_wkt("POLYGON ((0 0, 10 0, 10 4, 0 4))").unwrap();
        let distances = |path: &[Point]| {
            let track = Track { positions: path.iter().map(|&[x, y]| [x, y, 0.0]).collect(), ..Track::default() };
            let walls = Tracks { tracks: vec![track], ..Tracks::default() }.walls(&plan);
            [[0.5, 2.0], [9.5, 2.0], [5.0, 0.5]].map(|point: Point| walls.distance(point.into()))
        };
        assert_eq!(distances(&[[0.8, 1.0], [3.0, 1.0], [5.0, -0.1], [6.0, 1.0], [8.5, 1.0]]), [2.0, 0.5, 0.5]);
        assert_eq!(distances(&[[2.0, 1.0], [9.0, 1.0], [12.0, 1.0], [15.0, 1.0]]), [0.5, 2.0, 0.5]);
    }

    #[test]
    fn a_wall_that_juts_in_between_open_sides_goes_on_unless_somebody_walks_round_it() {
        let plan = Geometry::from_wkt("POLYGON ((0 0, 6 0, 6 4, 3 4, 3 5, 6 5, 6 9, 0 9))").unwrap();
        let is_barred = |path: &[Point]| {
            let track = Track { positions: path.iter().map(|&[x, y]| [x, y, 0.0]).collect(), ..Track::default() };
            Tracks { tracks: vec![track], ..Tracks::default() }
                .walls(&plan)
                .blocks([7.0, 2.0].into(), [7.0, 7.0].into())
        };
        assert!(is_barred(&[[7.0, 2.0], [2.0, 2.0], [2.0, 7.0], [7.0, 7.0]]));
        assert!(!is_barred(&[[7.0, 2.0], [2.0, 2.0], [2.0, 7.0], [8.0, 7.0], [8.0, 3.0]]));
    }
}
