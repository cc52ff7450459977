//! Stepping through an episode, with controls from outside.

use evocrowd::ndarray::{Array2, array};
use evocrowd::{Episode, Simulated, Simulation};

use crate::support::Sandbox;

/// Two people, ten metres apart, who would walk east.
const TWO: &str = r#"
duration = 3
[group.people]
body = "pedestrian"
count = 2
start = { points = [[0, 0], [0, 10]] }
heading = 0
goal = { line = [[20, -20], [20, 20]] }
senses = ["position", "time"]
"#;

fn two(controller: &str) -> Simulation {
    let sandbox = Sandbox::new();
    sandbox.write("two.toml", TWO);
    Simulation::builder(sandbox.path("two.toml").to_str().unwrap()).controller(controller).build().unwrap()
}

fn bits(played: &Simulated) -> Vec<u64> {
    let tracks = played.tracks().flat_map(|tracks| &tracks.tracks);
    let samples = tracks.flat_map(|track| track.times.iter().chain(track.positions.as_flattened())).copied();
    played.objectives().map(|(_, value)| value).chain([played.fitness()]).chain(samples).map(f64::to_bits).collect()
}

/// Steps to the end, and calls `before` ahead of each step.
fn stepped(simulation: &Simulation, mut before: impl FnMut(&mut Episode<'_>)) -> Simulated {
    let mut episode = simulation.episode(3).unwrap();
    while !episode.is_over() {
        before(&mut episode);
        episode.step().unwrap();
    }
    episode.finish().unwrap()
}

#[test]
fn stepping_gives_the_same_bits_as_running() {
    let cases = [
        ("car-bridge", "orca", "decide_every = 7"),
        ("car-bridge", "orca", "reference.simulate = 'orca'"),
        ("robot-battle", "social-force", "duration = 5"),
        ("ship-field", "hybrid", "duration = 3"),
        ("escape", "self-conscious", "duration = 10"),
    ];
    for (scenario, controller, change) in cases {
        let simulation = Simulation::builder(scenario).controller(controller).set(change).build().unwrap();
        let run = simulation.run(3).unwrap();
        let mut samples = Vec::new();
        let played =
            stepped(&simulation, |episode| samples.push((episode.time(), episode.positions(), episode.present())));
        assert!(bits(&played) == bits(&run), "{scenario} {controller}");
        let first = &run.tracks().next().unwrap().tracks[0];
        for (time, positions, present) in samples {
            let index = first.times.iter().position(|&own| own == time).filter(|_| present[0]);
            assert!(index.map_or(positions[[0, 0]].is_nan(), |index| positions[[0, 0]] == first.positions[index][0]));
        }
        let mut begun = simulation.episode(3).unwrap();
        begun.step().unwrap();
        assert!(bits(&begun.finish().unwrap()) == bits(&run), "{scenario} {controller}");
    }
}

#[test]
fn a_trained_network_steps_as_it_runs() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "train.toml",
        "scenarios = ['corridor']\ncontrollers = ['network']\nalgorithms = ['cne']\nruns = 1\nevaluations = 8\n\
         algorithm.cne.population = 8\ncontroller.network.recurrent = true\nscenario.corridor.duration = 4\n",
    );
    let results = evocrowd::Experiment::open(sandbox.path("train.toml")).unwrap().run(sandbox.path("out")).unwrap();
    let best = sandbox.path("out").join(results.runs()[0].best_file().unwrap());
    let simulation = Simulation::builder(best.to_str().unwrap()).build().unwrap();
    let played = stepped(&simulation, |episode| assert_eq!(episode.observations("people").unwrap().values.nrows(), 12));
    assert!(bits(&played) == bits(&simulation.run(3).unwrap()));
}

#[test]
fn outside_controls_act_as_a_networks_outputs_do() {
    for controller in ["network", "orca", "social-force"] {
        let simulation = two(controller);
        let mut episode = simulation.episode(1).unwrap();
        episode.set_controls(&[1], array![[0.5, 1.0]].view()).unwrap();
        episode.step().unwrap();
        let velocities = episode.velocities();
        assert!(velocities[[1, 0]] == 0.0 && velocities[[1, 1]] > 0.0, "{controller} {velocities}");
        assert_eq!(velocities[[0, 0]] > 0.0, controller != "network");
        // They hold for one step.
        episode.step().unwrap();
        assert_eq!(episode.velocities()[[1, 0]] > 0.0, controller != "network");
    }
    // A network whose weights are all zero gives a half for every output.
    let race = |controller| Simulation::builder("car-race").controller(controller).set("duration = 2").build().unwrap();
    let halves = stepped(&race("orca"), |episode| {
        let agents = Vec::from_iter(0..episode.present().len());
        episode.set_controls(&agents, Array2::from_elem((agents.len(), 2), 0.5).view()).unwrap();
    });
    assert!(bits(&halves) == bits(&race("network").run(3).unwrap()));
    assert!(bits(&halves) != bits(&race("orca").run(3).unwrap()));
}

#[test]
fn a_preferred_velocity_is_followed_and_observations_are_those_of_the_moment() {
    let simulation = two("hybrid");
    let mut episode = simulation.episode(1).unwrap();
    assert_eq!(Vec::from_iter(episode.groups()), [("people", 0..2)]);
    for _ in 0..15 {
        episode.set_preferred_velocities(&[1], array![[-2.0, 0.0]].view()).unwrap();
        episode.step().unwrap();
    }
    let (positions, seen) = (episode.positions(), episode.observations("people").unwrap());
    assert!(episode.time() == 1.5 && (positions[[1, 0]] + 3.0).abs() < 1e-4 && positions[[0, 0]] > 2.0, "{positions}");
    assert_eq!(seen.names, ["x", "y", "time"]);
    assert_eq!(seen.values.row(1), array![positions[[1, 0]] / 2.0, 5.0, 0.5]);
}

#[test]
fn wrong_controls_are_errors_and_change_nothing() {
    let (orca, network) = (two("orca"), two("network"));
    let (mut episode, mut over) = (orca.episode(3).unwrap(), network.episode(3).unwrap());
    let (one, nan) = (array![[0.5, 0.5]], array![[0.0, 0.0], [0.0, f64::NAN]]);
    let no_model = over.set_preferred_velocities(&[0], one.view());
    (0..30).for_each(|_| over.step().unwrap());
    let cases = [
        (episode.set_controls(&[0, 1], one.view()), "1 rows for 2 agents"),
        (episode.set_controls(&[0], array![[0.5, 0.5, 0.5]].view()), "needs 2 columns, not 3"),
        (episode.set_controls(&[0, 1], nan.view()), "agent 1 cannot have left = NaN"),
        (episode.set_controls(&[0], array![[1.5, 0.5]].view()), "from 0 to 1"),
        (episode.set_controls(&[2], one.view()), "agent 2 does not exist"),
        (episode.set_controls(&[1, 1], Array2::zeros((2, 2)).view()), "named twice"),
        (episode.set_preferred_velocities(&[0, 1], nan.view()), "agent 1 cannot have y = NaN"),
        (episode.set_preferred_velocities(&[0], array![[f64::INFINITY, 0.0]].view()), "x = inf"),
        (episode.set_preferred_velocities(&[9], one.view()), "agent 9 does not exist"),
        (episode.observations("people").map(drop), "has no network"),
        (episode.observations("peple").map(drop), "did you mean `people`"),
        (no_model, "agent 0 has no model"),
        (over.set_controls(&[0], one.view()), "is over"),
        (over.step(), "is over"),
    ];
    for (result, words) in cases {
        let message = result.expect_err(words).to_string();
        assert!(message.contains(words), "no {words:?} in: {message}");
    }
    assert!(bits(&episode.finish().unwrap()) == bits(&orca.run(3).unwrap()));
}
