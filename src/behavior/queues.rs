//! Choosing an exit by the way there and by the people ahead.

use crate::body::{Crowd, Journey};
use crate::geometry::Segment;
use crate::scenario::{ExitChoice, Scene};

/// What people expect: their speed in metres per second, and the people that a metre of an exit passes in a second.
const SPEED: f32 = 1.3;
const SPECIFIC_FLOW: f32 = 1.9;
/// Each thinks again after this many seconds, and not all at once.
const INTERVAL: f64 = 2.0;
/// They change their exit only if that saves this many seconds, and this share of the time.
const LEAST_GAIN: [f32; 2] = [2.0, 0.1];
/// Ways are told apart to the metre, up to this many.
const FURTHEST: usize = 4_095;

/// Who is on the way to which exit.
pub(crate) struct Queues {
    /// For each group and each of its stops, the queue there if it is an exit line. Groups share that of one line.
    of_stop: Vec<Vec<Option<usize>>>,
    /// For each queue, how many are each whole number of metres from the exit.
    counts: Vec<Vec<u32>>,
    /// For each agent, the queue and the metres at which it is counted.
    places: Vec<Option<(usize, usize)>>,
}

impl Queues {
    /// `None` if nobody chooses by queue.
    pub(crate) fn new(scene: &Scene) -> Option<Self> {
        scene.groups.iter().find(|group| group.spec.exit_choice == Some(ExitChoice::Queue))?;
        let (mut lines, mut of_stop) = (Vec::<Segment>::new(), vec![Vec::new(); scene.groups.len()]);
        for (index, _, itinerary) in scene.itineraries() {
            let mut queue_at = |line: Segment| {
                lines.iter().position(|&it| it == line || it == Segment::new(line.b, line.a)).unwrap_or_else(|| {
                    lines.push(line);
                    lines.len() - 1
                })
            };
            of_stop[index] = vec![None; itinerary.waypoints];
            of_stop[index].extend(itinerary.exits().iter().map(|exit| exit.line.map(&mut queue_at)));
        }
        Some(Self { of_stop, counts: vec![Vec::new(); lines.len()], places: vec![None; scene.agents()] })
    }

    /// Counts anew those whose turn it is, and lets them choose. Each sees the choices of those before it.
    pub(crate) fn update(&mut self, scene: &Scene, crowd: &mut Crowd, step: usize) {
        let period = scene.step_at(INTERVAL).max(1);
        for agent in (step % period..crowd.len).step_by(period) {
            self.leave(agent);
            let is_under_way = crowd.is(agent, |pack| pack.travelling) && !crowd.hesitates(agent);
            if is_under_way && let Some((stop, queue, distance)) = self.choose(scene, crowd, agent) {
                scene.send(crowd, agent, Journey { stop, layout: crowd.layout, outward: None });
                let (counts, metres) = (&mut self.counts[queue], (distance as usize).min(FURTHEST));
                counts.resize(counts.len().max(metres + 1), 0);
                counts[metres] += 1;
                self.places[agent] = Some((queue, metres));
            }
        }
    }

    /// Takes an agent out of its queue.
    pub(crate) fn leave(&mut self, agent: usize) {
        if let Some((queue, metres)) = self.places[agent].take() {
            self.counts[queue][metres] -= 1;
        }
    }

    /// The agent's exit from now on, the queue there, and how far that is. `None` unless it is on the way to one.
    fn choose(&self, scene: &Scene, crowd: &Crowd, agent: usize) -> Option<(usize, usize, f32)> {
        let (group, here) = (scene.group_index(agent), crowd.position(agent).xy());
        let itinerary = scene.group(agent).itinerary.as_ref().filter(|_| crowd.has_goal(agent))?;
        let layout = &scene.wayfinding.layouts[crowd.layout];
        let expect = |stop: usize| {
            let (queue, distance) = (self.of_stop[group][stop]?, layout.distance(scene, group, stop, here)?);
            let counts = self.counts[queue].iter().zip(0_u16..);
            let ahead: f32 = counts.map(|(&count, at)| count as f32 * (distance - f32::from(at)).clamp(0.0, 1.0)).sum();
            let seconds = (distance / SPEED).max(ahead / (SPECIFIC_FLOW * layout.width(group, stop)));
            Some((seconds, (stop, queue, distance)))
        };
        let (seconds, own) = expect(crowd.journeys[agent].stop)?;
        if scene.group(agent).spec.exit_choice != Some(ExitChoice::Queue) {
            return Some(own);
        }
        if let Some(stop) = scene.exit_of_companion(crowd, agent) {
            return Some(expect(stop).map_or(own, |theirs| theirs.1));
        }
        let mut best = (seconds - LEAST_GAIN[0].max(LEAST_GAIN[1] * seconds), own);
        for stop in itinerary.waypoints..itinerary.stops.len() {
            let may_gain = stop != own.0 && itinerary.stops[stop].place.gap(here) / SPEED < best.0;
            best = may_gain.then(|| expect(stop)).flatten().filter(|other| other.0 < best.0).unwrap_or(best);
        }
        Some(best.1)
    }
}
