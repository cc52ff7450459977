//! Teams, memory, and networks that are saved and taken elsewhere.

use super::*;

fn saved(problem: &Problem, genome: &Genome) -> Champion {
    let champion = problem.champion(genome, &[120], &problem.assess(genome, &[120]).unwrap());
    Champion::parse(&serde_json::to_string(&champion).unwrap()).unwrap()
}

#[test]
fn teams_and_layers_decide_the_length_of_the_genome() {
    let cases = [
        ("teams = 'all'", 116),
        ("teams = 'group'", 2 * 116),
        ("teams = 4", 6 * 116),
        ("teams = 'agent'", 20 * 116),
        ("hidden = []", 34),
        ("hidden = [4, 3]\nbias = false", 64 + 12 + 6),
        ("recurrent = true", 116 + 36),
    ];
    for (keys, weights) in cases {
        assert_eq!(
            problem("car-crash", "network", &format!("[controller.network]\n{keys}")).space().dimension(),
            weights
        );
    }
}

#[test]
fn each_team_is_driven_by_its_own_network() {
    let problem = problem("car-crash", "network", "controller.network.teams = 4");
    let mut genome = problem.space().default_genome();
    genome.networks[4] = flat_out(&problem).networks[4].clone();
    let tracks = watch(&problem, &genome).1.tracks.tracks;
    let moved: Vec<usize> = (0..20).filter(|&agent| tracks[agent].positions[0] != tracks[agent].positions[1]).collect();
    assert_eq!(moved, [14, 15, 16, 17]);
}

#[test]
fn each_agent_has_its_own_memory_which_is_cleared_for_each_episode() {
    let cars = |points: &str| {
        let scenario = format!(
            "duration = 5\ngroup.a = {{ body = 'car', start.points = {points}, senses = ['position', 'velocity'] }}"
        );
        problem(&scenario, "network", "controller.network.recurrent = true")
    };
    let (pair, single) = (cars("[[0, 0], [0, 200]]"), cars("[[0, 200]]"));
    let mut rng = Rng::new(1);
    let moves = |genome: &Genome| watch(&single, genome).1.tracks.tracks[0].positions[150] != [0.0, 200.0, 0.0];
    let genome = std::iter::repeat_with(|| random_genome(&pair, &mut rng)).take(20).find(moves).unwrap();
    assert_eq!(
        watch(&pair, &genome).1.tracks.tracks[1].positions,
        watch(&single, &genome).1.tracks.tracks[0].positions
    );

    let bridge = problem("car-bridge", "network", "controller.network.recurrent = true");
    let genome = random_genome(&bridge, &mut rng);
    let [a, b] = [1, 2].map(|seed| bridge.evaluate(&genome, &[seed]).unwrap());
    assert_ne!(a, b);
    assert_eq!([2, 1].map(|seed| bridge.evaluate(&genome, &[seed]).unwrap()), [b, a]);
}

#[test]
fn a_saved_champion_scores_the_same_reloaded_and_frozen() {
    let cases = [
        ("car-race", "network", "controller.network.recurrent = true"),
        ("car-crash", "network", "controller.network.teams = 3"),
        ("mouse-escape", "network", "controller.network.teams = 'all'"),
        ("mouse-escape", "orca", ""),
        ("mouse-escape", "orca", "controller.orca.teams = 'all'"),
        ("car-crash", "network", "scenario.car-crash.group.b.controller = 'orca'"),
    ];
    for (scenario, controller, experiment) in cases {
        let problem = problem(scenario, controller, experiment);
        let champion = saved(&problem, &random_genome(&problem, &mut Rng::new(3)));
        let reloaded = Problem::new(&champion.setup).unwrap();
        assert_eq!(
            reloaded.evaluate(&reloaded.genome_of(&champion).unwrap(), &[120]).unwrap().fitness,
            champion.fitness
        );

        let elsewhere = Setup::resolve(&Document::default(), scenario, None).unwrap().with_champion(&champion).unwrap();
        let frozen = Problem::new(&elsewhere).unwrap();
        assert_eq!(frozen.space().dimension(), 0);
        assert_eq!(watch_defaults(&frozen).0.fitness, champion.fitness, "{scenario}: {experiment}");
    }
}

#[test]
fn a_network_that_needs_what_a_group_lacks_is_refused() {
    let race = problem("car-race", "network", "");
    let champion = saved(&race, &race.space().default_genome());
    let error = |scenario: &str| {
        let setup = Setup::resolve(&Document::default(), scenario, None).unwrap().with_champion(&champion);
        setup.and_then(|setup| Problem::new(&setup)).err().unwrap().to_string()
    };
    assert!(error("car-bridge").contains("reads `x_of(underdog)`"));
    assert!(error("ship-field").contains("drives no ship"));
}
