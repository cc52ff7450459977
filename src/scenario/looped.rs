//! A straight corridor whose two ends are joined, so that its crowd keeps one density for as long as it walks.

use super::shape::Shape;
use super::spec::{GroupSpec, Spec};
use crate::body::{Body, Crowd};
use crate::error::{Error, Result};
use crate::geometry::{Geometry, Polygon, Walls};
use crate::simd::lanes_of;

/// The walls go on for this many metres beyond each end, further than any agent looks.
const OVERHANG: f64 = 100.0;
/// In a shorter one, in metres, an agent would be its own neighbour.
const SHORTEST: f64 = 2.0;

/// The `loop` of a scene. Who leaves at one end comes in at the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub x: [f64; 2],
    y: [f64; 2],
}

impl Loop {
    /// `shape` has passed [`Spec::check_loop`].
    pub(super) fn new(shape: &Shape) -> Option<Self> {
        Some(Self { x: shape.x?, y: shape.y? })
    }

    pub(crate) fn length(self) -> f64 {
        self.x[1] - self.x[0]
    }

    /// From an agent at `x` to its image, which stands a length away beyond the further end.
    ///
    /// With every agent's image, the corridor goes on for half a length beyond each end.
    #[inline]
    pub(crate) fn shift_to_image(self, x: f64) -> f64 {
        if x < self.x[0].midpoint(self.x[1]) { self.length() } else { -self.length() }
    }

    /// Brings back in those who have left at an end.
    pub(crate) fn wrap(self, crowd: &mut Crowd) {
        for pack in &mut crowd.packs {
            for lane in lanes_of(pack.present) {
                let x = &mut pack.position[0].0[lane];
                if !(self.x[0]..=self.x[1]).contains(&f64::from(*x)) {
                    *x = (self.x[0] + (f64::from(*x) - self.x[0]).rem_euclid(self.length())) as f32;
                }
            }
        }
    }

    /// Its floor, and `beyond` metres more at each end.
    pub(super) fn floor(self, beyond: f64) -> Geometry {
        let ([west, east], [south, north]) = ([self.x[0] - beyond, self.x[1] + beyond], self.y);
        let outer = vec![[west, south], [east, south], [east, north], [west, north]];
        Geometry { areas: vec![Polygon { outer, holes: Vec::new() }], ..Geometry::default() }
    }

    pub(super) fn walls(self) -> Walls {
        Walls::new(&self.floor(OVERHANG), &[])
    }
}

impl Spec {
    /// The agents per square metre of its `loop`, if it has one.
    pub(crate) fn loop_density(&self) -> Option<f64> {
        let looped = Loop::new(self.world.looped.as_ref()?)?;
        let agents: usize = self.group.values().filter_map(|group| group.count).sum();
        Some(agents as f64 / (looped.length() * (looped.y[1] - looped.y[0])))
    }

    /// Refuses all that would not reach from one end of a `loop` to the other.
    pub(super) fn check_loop(&self) -> Result<()> {
        let Some(shape) = &self.world.looped else { return Ok(()) };
        let in_loop = |error: Error| error.under("loop").under("world");
        shape.figure().map_err(in_loop)?;
        let is_sound = |it: &Loop| it.length() >= SHORTEST && it.y[0] < it.y[1] && shape.z.is_none();
        let looped = Loop::new(shape).filter(is_sound).ok_or_else(|| {
            let error = Error::input(format!("it is no box of at least {SHORTEST} m along x"));
            in_loop(error.remedy("write `loop = { x = [0, 25], y = [0, 4] }`"))
        })?;
        let world = &self.world;
        let others = [
            ("arena", world.arena.is_some()),
            ("geometry", world.geometry.is_some()),
            ("obstacles", !world.obstacles.is_empty()),
        ];
        refuse(others, "a `loop` is the whole floor").map_err(|error| error.under("world"))?;
        refuse([("alarm", self.alarm.is_some())], "it would not spread across the ends of a `loop`")?;
        self.group
            .iter()
            .try_for_each(|(name, group)| group.check_in_loop(looped).map_err(|error| error.under(name).under("group")))
    }
}

impl GroupSpec {
    fn check_in_loop(&self, looped: Loop) -> Result<()> {
        if self.body != Body::Pedestrian {
            return Err(Error::setting("body", "only pedestrians walk in a `loop`").remedy("write \"pedestrian\""));
        }
        let of_journeys = [
            ("goal", self.goal.is_some()),
            ("premovement", self.premovement.is_some()),
            ("inflow", self.inflow.is_some()),
        ];
        refuse(of_journeys, "in a `loop`, agents walk along their `heading` for ever")?;
        let others =
            [("formation", self.formation.is_some()), ("companions", self.companions.is_some()), ("solid", self.solid)];
        refuse(others, "it would not reach across the ends of a `loop`")?;
        if self.heading % 180.0 != 0.0 {
            return Err(Error::setting("heading", "a `loop` runs along x").remedy("give 0 or 180"));
        }
        let start = super::figure_at(&self.start, "start")?.map_or(looped.x, |start| start.bounds()[0]);
        // Points have passed through single precision.
        let slack = 1e-6 * (start[0].abs() + start[1].abs());
        if start[0] < looped.x[0] - slack || start[1] > looped.x[1] + slack {
            let error = Error::setting("start", "it reaches beyond an end of the `loop`");
            return Err(error.remedy(format!("keep x from {} to {}", looped.x[0], looped.x[1])));
        }
        Ok(())
    }
}

fn refuse<const N: usize>(keys: [(&str, bool); N], reason: &str) -> Result<()> {
    let given = keys.into_iter().find(|key| key.1);
    given.map_or(Ok(()), |(key, _)| Err(Error::setting(key, reason).remedy("remove it")))
}
