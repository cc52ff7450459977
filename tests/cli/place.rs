use crate::support::{Sandbox, recording};

/// A pair walks east while one person comes the other way.
fn street(ids: [&str; 3]) -> String {
    let rows = (0..=10).map(|time| {
        let [a, b, c] = ids;
        format!("{time},{a},{time},0.2\n{time},{b},{time},0.9\n{time},{c},{},3\n", 10 - time)
    });
    format!("time_s,id,x_m,y_m\n{}", rows.collect::<String>())
}

#[test]
fn place_shows_the_start_of_the_episode_that_simulate_plays() {
    let sandbox = Sandbox::new();
    let placed = sandbox.json(&["place", "plaza", "--seed", "7", "--out", "a.csv"]);
    assert_eq!(sandbox.read("a.csv").lines().count(), 31);
    assert_ne!(placed["agents"], sandbox.json(&["place", "plaza"])["agents"]);
    sandbox.ok(&["simulate", "plaza", "--seed", "7", "--out", "tracks.csv"]);
    let mut tracks = csv::Reader::from_path(sandbox.path("tracks.csv")).unwrap();
    let rows = tracks.deserialize::<std::collections::HashMap<String, String>>().map(Result::unwrap);
    let first: Vec<_> = rows.filter(|row| row["time_s"].parse() == Ok(0.0)).collect();
    assert_eq!(first.len(), 30);
    for row in first {
        let agent = &placed["agents"][row["id"].parse::<usize>().unwrap()];
        assert_eq!(agent["standing"], row["state"] == "standing");
        for axis in ["x_m", "y_m"] {
            assert!((row[axis].parse::<f64>().unwrap() - agent[axis].as_f64().unwrap()).abs() < 1e-3);
        }
    }
}

#[test]
fn a_recordings_scenario_stands_alone_in_every_condition() {
    let sandbox = Sandbox::new();
    sandbox.write("street.csv", street(["a", "b", "c"]));
    let real = sandbox.json(&["place", "street.csv", "--time", "2", "--out", "street.toml"]);
    std::fs::remove_file(sandbox.path("street.csv")).unwrap();
    assert_eq!(
        [&real["agents"][1]["companions"], &real["agents"][2]["companions"]].map(|cell| cell.as_u64()),
        [Some(1), None]
    );
    assert_eq!(sandbox.json(&["place", "street.toml"])["agents"], real["agents"]);
    for condition in ["real", "random", "context-position", "context-orientation", "context-both"] {
        let key = format!("group.people.formation.condition={condition}");
        assert_eq!(sandbox.json(&["simulate", "street.toml", "--set", &key])["objectives"]["unfinished"], 0.0);
        let by_flag = sandbox.json(&["place", "street.toml", "--condition", condition]);
        assert_eq!(by_flag, sandbox.json(&["place", "street.toml", "--set", &key]));
    }
}

#[test]
fn names_stay_text_in_the_table_and_the_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("a&b.csv", street(["=1+1", "<script>", "x\\y'"]));
    sandbox.ok(&["place", "a&b.csv", "--out", "out.csv", "--out", "out.svg", "--out", "out.toml"]);
    assert!(sandbox.read("out.csv").contains("\n'=1+1,people,"));
    let picture = sandbox.read("out.svg");
    assert!(picture.contains("&lt;script&gt;") && picture.contains("a&amp;b.csv") && !picture.contains("<script"));
    assert_eq!(sandbox.json(&["place", "out.toml"])["agents"][2]["id"], "x\\y'");
}

#[test]
fn mistakes_are_refused_and_no_input_is_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("street.csv", street(["a", "b", "c"]));
    sandbox.write("small.toml", "base = 'corridor'\n\n[group.people.formation]\nrows = ['---']\n");
    sandbox.refused(&["place", "small.toml"], &["small.toml:3", "too few cells", "3 walkable cells"]);
    sandbox.refused(&["place", "plazza"], &["did you mean `plaza`"]);
    sandbox.refused(&["place", "plaza", "--condition", "real"], &["no real `people`"]);
    sandbox.refused(&["place", "plaza", "--time", "3"], &["--time is for a recording"]);
    sandbox.refused(&["place", "plaza", "--out", "plaza.png"], &[".csv, .svg or .toml"]);
    sandbox.refused(&["place", "street.csv", "--time", "11"], &["nobody is in view", "0 to 10 s"]);
    sandbox.refused(&["place", "street.csv", "--out", "./street.csv"], &["an input too"]);
    assert_eq!(sandbox.read("street.csv"), street(["a", "b", "c"]));
}

#[test]
fn an_experiment_sweeps_the_conditions_and_its_champion_plays_again() {
    let sandbox = Sandbox::new();
    let experiment = "scenarios = ['corridor']\nalgorithms = ['random']\nruns = 1\nevaluations = 2\n\
        [sweep]\n'scenario.corridor.group.people.formation.condition' = ['random', 'context-both']";
    sandbox.write("sweep.toml", experiment);
    sandbox.ok(&["run", "sweep.toml", "--out", "out"]);
    let mut runs = csv::Reader::from_path(sandbox.path("out/runs.csv")).unwrap();
    let runs: Vec<std::collections::HashMap<String, String>> = runs.deserialize().map(Result::unwrap).collect();
    assert_eq!(runs.len(), 2);
    for run in runs {
        let again = sandbox.json(&["simulate", &format!("out/{}", run["best_file"])]);
        assert_eq!(again["fitness"].as_f64(), run["fitness"].parse().ok());
    }
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn zara_becomes_a_scenario_in_which_everyone_who_walks_arrives() {
    let sandbox = Sandbox::new();
    let [tracks, groups, walls] =
        ["obsmat.txt", "groups.txt", "walls.wkt"].map(|name| recording(&format!("zara01/{name}")));
    let args = ["place", &tracks, "--fps", "25", "--groups", &groups, "--geometry", &walls, "--out", "zara.toml"];
    assert_eq!(sandbox.json(&args)["agents"].as_array().unwrap().len(), 20);
    assert_eq!(sandbox.json(&["simulate", "zara.toml"])["objectives"]["unfinished"], 0.0);
}
