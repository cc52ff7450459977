//! An episode that its caller plays one decision at a time.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2};

use super::{Problem, Simulated};
use crate::body::Body;
use crate::control::Override;
use crate::error::{Error, Result, unknown_name};
use crate::genome::Genome;
use crate::geometry::Vec3;
use crate::sim::{self, Detail};

/// No part of a preferred velocity is larger, in metres per second.
const MAX_VELOCITY: f64 = 1e6;

/// An episode under way, from [`Simulation::episode`](super::Simulation::episode).
///
/// Agents are numbered from 0, group by group, and an agent's number is its row in every array of the whole crowd.
/// Left alone, it gives the same bits as [`Simulation::run`](super::Simulation::run).
///
/// ```
/// use evocrowd::ndarray::array;
///
/// let simulation = evocrowd::Simulation::builder("car-bridge").controller("orca").build()?;
/// let mut episode = simulation.episode(1)?;
/// while episode.time() < 1.0 {
///     episode.set_preferred_velocities(&[0], array![[0.0, 0.0]].view())?;
///     episode.step()?;
/// }
/// println!("{}", episode.finish()?.fitness());
/// # Ok::<(), evocrowd::Error>(())
/// ```
pub struct Episode<'a> {
    problem: &'a Problem,
    genome: &'a Genome,
    seed: u64,
    inner: sim::Episode<'a>,
    /// What went wrong within a step, after which the state is that of no moment.
    fault: Option<Error>,
}

/// What the networks of one group read at the coming decision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observations {
    /// The name of each input, as in `docs/controllers.md`.
    pub names: Vec<String>,
    /// A row for each of the group's agents, and a column for each input. It is NaN for one who is not in the world.
    pub values: Array2<f64>,
}

impl<'a> Episode<'a> {
    pub(super) fn new(problem: &'a Problem, genome: &'a Genome, seed: u64) -> Result<Self> {
        let [part] = &problem.parts[..] else {
            return Err(Error::input("a combination of scenarios cannot be stepped").remedy("step each of its parts"));
        };
        let (scene, plan, meters) = part.simulated().ok_or_else(|| {
            Error::input("a scenario with a `command` cannot be stepped").remedy("use `run`, which starts its program")
        })?;
        let inner = sim::Episode::new(scene, plan, genome, seed, meters, Some(Detail::Everything));
        let mut inner = inner.map_err(|error| problem.setup.locate(0, error))?;
        inner.sense();
        Ok(Self { problem, genome, seed, inner, fault: None })
    }

    /// The seconds that have been played.
    pub fn time(&self) -> f64 {
        self.inner.step as f64 / self.inner.scene.spec.rate
    }

    /// Whether the scenario's `duration` has passed.
    pub fn is_over(&self) -> bool {
        self.inner.is_over()
    }

    /// The name of each group, with the numbers of its agents.
    pub fn groups(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.inner.scene.groups.iter().map(|group| (group.name.as_str(), group.agents.clone()))
    }

    /// Whether each agent is in the world: it has entered, and has neither left nor died.
    pub fn present(&self) -> Array1<bool> {
        (0..self.inner.crowd.len).map(|agent| self.is_present(agent)).collect()
    }

    /// Whether each agent can be given controls now: it is [present](Self::present), and no formation holds it.
    pub fn steerable(&self) -> Array1<bool> {
        let is_free = |agent: usize| !self.inner.crowd.is(agent, |pack| pack.standing);
        (0..self.inner.crowd.len).map(|agent| self.is_present(agent) && is_free(agent)).collect()
    }

    /// The groups that a search would train, each with the names of its [controls](Self::set_controls). Those that are
    /// `frozen` or have `evolve = false` are left out.
    pub fn controls(&self) -> impl Iterator<Item = (&str, Vec<&'static str>)> {
        let trained = self.inner.scene.groups.iter().filter(|group| group.spec.evolves());
        trained.map(|group| (group.name.as_str(), control_names(group.spec.body)))
    }

    /// x and y of each agent, and z if the scenario has ships. They are NaN for one who is not in the world.
    pub fn positions(&self) -> Array2<f64> {
        self.rows(|agent| self.inner.scene.origin.to_user_3d(self.inner.crowd.position(agent)))
    }

    /// Each agent's velocity, in the same form as [`positions`](Self::positions).
    pub fn velocities(&self) -> Array2<f64> {
        self.rows(|agent| {
            let Vec3 { x, y, z } = self.inner.crowd.velocity(agent);
            [x, y, z].map(f64::from)
        })
    }

    /// What the networks of a group are about to read. The group's `senses` choose it.
    ///
    /// # Errors
    ///
    /// If there is no such group, or its controller has no network.
    pub fn observations(&self, group: &str) -> Result<Observations> {
        let found = self.groups().find(|(name, _)| *name == group);
        let (_, agents) = found.ok_or_else(|| unknown_name("group", group, self.groups().map(|(name, _)| name)))?;
        let (names, values) =
            self.inner.controllers.policies.observations(&self.inner.crowd, agents).ok_or_else(|| {
                Error::input(format!("the group `{group}` has no network, or networks with different inputs"))
                    .remedy("give it the controller `network` or `hybrid`")
            })?;
        Ok(Observations { names: names.to_vec(), values })
    }

    /// Drives these agents in the next [`step`](Self::step), in place of their controllers.
    ///
    /// Each has a row of numbers from 0 to 1, which act as the outputs of a `network` do: `turn` and `throttle`, with
    /// `pitch` in front for a ship, or a pedestrian's `ahead` and `left`. It replaces what was set for that agent before.
    ///
    /// # Errors
    ///
    /// If the shape is wrong, a number is NaN or out of range, or an agent is named twice, is not in the world or is
    /// held by a formation. Nothing is set then.
    pub fn set_controls(&mut self, agents: &[usize], controls: ArrayView2<'_, f64>) -> Result<()> {
        self.set(agents, controls, control_names, [0.0, 1.0], Override::Controls)
    }

    /// Gives these agents their preferred velocities for the next [`step`](Self::step). Their model still avoids others.
    ///
    /// Each has a row of x and y, and z for a ship. It replaces what was set for that agent before.
    ///
    /// # Errors
    ///
    /// As [`set_controls`](Self::set_controls), or if an agent's controller is a plain network, which has no model.
    pub fn set_preferred_velocities(&mut self, agents: &[usize], velocities: ArrayView2<'_, f64>) -> Result<()> {
        let lacks_model = |&&agent: &&usize| agent < self.inner.crowd.len && !self.inner.controllers.has_model(agent);
        if let Some(agent) = agents.iter().find(lacks_model) {
            return Err(Error::input(format!("agent {agent} has no model to follow a preferred velocity"))
                .remedy("give it a controller such as `orca`, or use `set_controls`"));
        }
        let columns = |body: Body| ["x", "y", "z"][..if body.flies() { 3 } else { 2 }].to_vec();
        let given = |[x, y, z]: [f32; 3]| Override::PreferredVelocity(Vec3::new(x, y, z));
        self.set(agents, velocities, columns, [-MAX_VELOCITY, MAX_VELOCITY], given)
    }

    /// Lets everyone decide once, and plays on to the next decision: `decide_every` of the scenario's steps.
    ///
    /// # Errors
    ///
    /// If the episode is over, a model fails, or the tracks are too long to keep.
    pub fn step(&mut self) -> Result<()> {
        self.check_under_way()?;
        self.fault = self.inner.advance().err().map(|error| self.problem.setup.locate(0, error));
        self.inner.sense();
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Lets the controllers play whatever is left, and returns the objectives and the tracks.
    ///
    /// # Errors
    ///
    /// If a model fails, or the tracks are too long to keep.
    pub fn finish(self) -> Result<Simulated> {
        let Self { problem, genome, seed, inner, fault } = self;
        fault.map_or(Ok(()), Err)?;
        let measured = inner.finish().map_err(|error| problem.setup.locate(0, error))?;
        Ok(Simulated::of(problem, seed, problem.watch_stepped(genome, seed, measured)?))
    }

    fn check_under_way(&self) -> Result<()> {
        if self.is_over() {
            return Err(Error::input("the episode is over").remedy("call `finish` for its objectives"));
        }
        self.fault.clone().map_or(Ok(()), Err)
    }

    fn is_present(&self, agent: usize) -> bool {
        self.inner.crowd.is(agent, |pack| pack.counted())
    }

    fn rows(&self, of: impl Fn(usize) -> [f64; 3]) -> Array2<f64> {
        let shape = (self.inner.crowd.len, if self.inner.scene.world.three_d { 3 } else { 2 });
        Array2::from_shape_fn(shape, |(agent, axis)| if self.is_present(agent) { of(agent)[axis] } else { f64::NAN })
    }

    /// Checks all `rows`, whose `columns` depend on the agent's body, and only then keeps what they give.
    fn set(
        &mut self,
        agents: &[usize],
        rows: ArrayView2<'_, f64>,
        columns: impl Fn(Body) -> Vec<&'static str>,
        [least, most]: [f64; 2],
        given: impl Fn([f32; 3]) -> Override,
    ) -> Result<()> {
        self.check_under_way()?;
        if rows.nrows() != agents.len() {
            return Err(Error::input(format!("there are {} rows for {} agents", rows.nrows(), agents.len()))
                .remedy("give one row for each agent that you name"));
        }
        let (crowd, mut overrides) = (&self.inner.crowd, BTreeMap::new());
        for (&agent, row) in agents.iter().zip(rows.rows()) {
            let refuse = |fault: &str, remedy: &str| Err(Error::input(format!("agent {agent} {fault}")).remedy(remedy));
            if agent >= crowd.len {
                return refuse("does not exist", &format!("the agents are numbered from 0 to {}", crowd.len - 1));
            }
            if !self.is_present(agent) {
                return refuse("is not in the world", "name only those who are `present`");
            }
            if crowd.is(agent, |pack| pack.standing) {
                return refuse("is held in its place by a formation", "leave it out");
            }
            let names = columns(self.inner.scene.group(agent).spec.body);
            if row.len() != names.len() {
                return refuse(
                    &format!("needs {} columns, not {}", names.len(), row.len()),
                    &format!("give {}", names.join(", ")),
                );
            }
            if let Some((name, value)) = names.iter().zip(row).find(|(_, value)| !(least..=most).contains(*value)) {
                return refuse(
                    &format!("cannot have {name} = {value}"),
                    &format!("give a number from {least} to {most}"),
                );
            }
            let values = std::array::from_fn(|column| row.get(column).map_or(0.0, |&value| value as f32));
            if overrides.insert(agent, given(values)).is_some() {
                return refuse("is named twice", "name each agent once");
            }
        }
        self.inner.controllers.overrides.extend(overrides);
        Ok(())
    }
}

fn control_names(body: Body) -> Vec<&'static str> {
    body.controls().iter().map(|control| control.0).collect()
}
