//! Experiment files, and the tables that they give.

use crate::results::{column, experiment, number, rows};
use crate::support::Sandbox;

#[test]
fn a_run_writes_tables_that_agree_with_each_other() {
    let sandbox = experiment("algorithms = ['cmaes', 'random']\nruns = 5\nevaluations = 305");
    let text = sandbox.ok(&["run", "x.toml"]);
    let table = |name: &str| rows(&sandbox, &format!("results/x/{name}.csv"));
    let (runs, curves, summary, pairs) = (table("runs"), table("curves"), table("summary"), table("comparisons"));
    assert_eq!((runs.len(), curves.len(), summary.len(), pairs.len()), (10, 310, 2, 1));
    for (run, curve) in runs.iter().zip(curves.chunks(31)) {
        let sum = number(run, "distance") + number(run, "collisions") + 0.1 * number(run, "turning");
        assert!((number(run, "fitness") - sum).abs() < 1e-6, "{run:?}");
        assert_ne!(run["fitness"], run["fresh_fitness"], "the lucky best and its fresh score stand apart");
        assert!(curve.is_sorted_by(|a, b| number(a, "fitness") >= number(b, "fitness")));
        assert_eq!((&curve[30]["evaluations"][..], &curve[30]["fitness"]), ("305", &run["fitness"]));
        let crossing =
            curve.iter().find(|point| number(point, "fitness") < 60.0).map(|point| number(point, "evaluations"));
        let reached = run["evaluations_to_threshold"].parse::<f64>().ok();
        assert_eq!(crossing, reached.map(|count| ((count / 10.0).ceil() * 10.0).min(305.0)));
        assert!(sandbox.path(&format!("results/x/{}", run["best_file"])).is_file());
    }
    let fitness: Vec<f64> = runs.iter().map(|run| number(run, "fitness")).collect();
    let (a, b) = fitness.split_at(5);
    assert!((number(&summary[0], "mean") - a.iter().sum::<f64>() / 5.0).abs() < 1e-9);
    assert_eq!(number(&summary[0], "share_under_threshold"), a.iter().filter(|&&x| x < 60.0).count() as f64 / 5.0);
    let larger = a.iter().flat_map(|x| b.iter().map(move |y| if x == y { 0.5 } else { f64::from(x > y) }));
    assert_eq!(number(&pairs[0], "a12"), larger.sum::<f64>() / 25.0);
    assert_eq!((&pairs[0]["algorithm_a"][..], &pairs[0]["compare"][..]), ("cmaes", "fitness"));
    assert!(text.contains("best") && text.contains("fresh") && text.contains("results"), "{text}");

    let results = evocrowd::Results::open(sandbox.path("results/x")).unwrap();
    assert_eq!(results.runs().iter().filter_map(evocrowd::Run::fitness).collect::<Vec<_>>(), fitness);
}

#[test]
fn the_library_runs_an_experiment_as_the_command_does() {
    let sandbox = experiment("runs = 1\nevaluations = 30\n[sweep]\nrepeats = [1, 2]");
    sandbox.ok(&["run", "x.toml", "--out", "command", "--set", "runs=2"]);
    let experiment = evocrowd::Experiment::open(sandbox.path("x.toml")).unwrap().set("runs", 2).unwrap();
    let results = experiment.threads(1).run(sandbox.path("library")).unwrap();
    assert!(results.is_complete());
    assert_eq!(results.swept(&results.runs()[3], "repeats").unwrap(), "2");
    crate::results::assert_same_results(&sandbox, "command", "library");
}

#[test]
fn a_swept_key_multiplies_only_the_cells_that_use_it() {
    let lines = "algorithms = ['cne', 'cmaes', 'wide']\nruns = 1\nevaluations = 10";
    let tables = "[algorithm.wide]\nbase = 'cmaes'\nsigma = 1\n[sweep]\nalgorithm.cmaes.sigma = [0.1, 0.5]";
    let sandbox = experiment(&format!("{lines}\n{tables}\n'algorithm.esp.trials' = [1, 2]"));
    let text = sandbox.ok(&["run", "x.toml", "--out", "out"]);
    assert!(text.contains("`algorithm.esp.trials` changes no cell") && text.contains("too few runs"), "{text}");
    assert_eq!(column(&rows(&sandbox, "out/runs.csv"), "algorithm.cmaes.sigma"), ["", "0.1", "0.5", ""]);
    let pairs = rows(&sandbox, "out/comparisons.csv");
    assert_eq!(column(&pairs, "algorithm.cmaes.sigma_a"), ["", "", "", "0.1", "0.1", "0.5"]);
    assert_eq!(column(&pairs, "algorithm.cmaes.sigma_b"), ["0.1", "0.5", "", "0.5", "", ""]);
    assert_eq!(column(&rows(&sandbox, "out/summary.csv"), "verdict"), ["too few runs"; 4]);
    sandbox.refused(&["run", "x.toml", "--set", "algorithm.cmaes.sigma=2"], &["is swept"]);
}

#[test]
fn scenarios_are_ranked_across() {
    let lines = "algorithms = ['random', 'cmaes']\nruns = 2\nevaluations = 200";
    let sandbox = experiment(&format!("{lines}\n[scenario.longer]\nbase = 'tiny'\nduration = 3"));
    let answer = sandbox.json(&["run", "x.toml", "--set", "scenarios=[tiny,longer]"]);
    let mean = |row: usize| answer["summary"][row]["mean"].as_f64().unwrap();
    let rank = 1.0 + (f64::from(mean(1) > mean(0)) + f64::from(mean(3) > mean(2))) / 2.0;
    let cmaes = answer["ranks"].as_array().unwrap().iter().find(|row| row["algorithm"] == "cmaes").unwrap();
    assert_eq!((&cmaes["mean_rank"], &cmaes["scenarios"]), (&rank.into(), &2.into()));
}

#[test]
fn neat_is_skipped_without_a_network_and_nothing_to_search_is_an_error() {
    let sandbox = experiment("controllers = ['orca']\nalgorithms = ['neat', 'random']\nruns = 1\nevaluations = 5");
    assert!(sandbox.ok(&["run", "x.toml"]).contains("skipped tiny orca neat"));
    sandbox.refused(&["check", "x.toml", "--set", "algorithms=[neat]"], &["no cell is left", "needs a network"]);

    let parameters = rows(&sandbox, "results/x/parameters.csv");
    let fixed = parameters.iter().map(|row| format!("{} = {}\n", row["parameter"], row["default"]));
    let all_fixed = format!("{}[controller.orca.parameters]\n{}", sandbox.read("x.toml"), String::from_iter(fixed));
    sandbox.write("fixed.toml", all_fixed);
    sandbox.refused(&["run", "fixed.toml"], &["nothing to search", "evaluations = 0"]);

    let equal_bounds = "controller.orca.parameters.time_horizon={min=2,max=2}";
    sandbox.ok(&["run", "x.toml", "--out", "one", "--set", equal_bounds]);
    assert_eq!(column(&rows(&sandbox, "one/runs.csv"), "parameter.time_horizon"), ["2.0"]);
    let listed = rows(&sandbox, "one/parameters.csv");
    assert_eq!(listed.iter().find(|row| row["parameter"] == "time_horizon").unwrap()["pinned"], "fixed");
}

#[test]
fn without_evaluations_controllers_are_simulated_on_paired_seeds() {
    let sandbox = experiment("controllers = ['network', 'orca']\nevaluations = 0\nruns = 8\ncompare = 'distance'");
    sandbox.ok(&["run", "x.toml", "--out", "out"]);
    let runs = rows(&sandbox, "out/runs.csv");
    assert_eq!(column(&runs[..8], "seed"), column(&runs[8..], "seed"));
    assert_ne!(runs[0]["distance"], runs[1]["distance"]);
    assert_eq!((&runs[0]["algorithm"][..], &runs[0]["stop"][..]), ("none", "simulated"));
    assert_eq!(column(&rows(&sandbox, "out/summary.csv"), "verdict"), ["worse", "best"]);
    // All eight runs of one beat all eight of the other, which one ordering in 12,870 does.
    assert!((number(&rows(&sandbox, "out/comparisons.csv")[0], "p_greater") * 12_870.0 - 1.0).abs() < 1e-9);

    // An objective with a negative weight is better when it is larger.
    let text = sandbox.ok(&["run", "x.toml", "--out", "far", "--set", "scenario.tiny.objectives.distance=-1"]);
    assert!(text.contains("higher is better"), "{text}");
    assert_eq!(column(&rows(&sandbox, "far/summary.csv"), "verdict"), ["best", "worse"]);
}

#[test]
fn runs_on_their_own_episodes_are_compared_on_fresh_seeds() {
    let sandbox = experiment("runs = 2\nevaluations = 10\nvary_seeds = true");
    assert_eq!(sandbox.json(&["run", "x.toml"])["summary"][0]["compare"], "fresh_fitness");
    let seeds = [0, 1].map(|row| {
        let result = sandbox.read(&format!("{}/result.json", crate::results::run_folder(&sandbox, "results/x", row)));
        serde_json::from_str::<serde_json::Value>(&result).unwrap()["training_seeds"].clone()
    });
    assert_ne!(seeds[0], seeds[1]);
}

#[test]
fn a_search_starts_from_a_saved_champion() {
    let sandbox = experiment("runs = 1\nevaluations = 200");
    sandbox.ok(&["run", "x.toml", "--out", "first"]);
    let first = &rows(&sandbox, "first/runs.csv")[0];
    let start = format!("start=first/{}", first["best_file"]);
    let again =
        ["run", "x.toml", "--out", "second", "--set", "evaluations=1", "--set", "algorithms=[cne,neat,esp,cmaes]"];
    sandbox.ok(&[&again[..], &["--set", &start]].concat());
    assert_eq!(column(&rows(&sandbox, "second/runs.csv"), "fitness"), [first["fitness"].as_str(); 4]);
    sandbox.refused(&again, &["`start`"]);
}

#[test]
fn validation_scores_champions_beside_the_defaults_and_changes_no_run() {
    let sandbox = experiment("controllers = ['orca']\nruns = 2\nevaluations = 20\n[scenario.copy]\nbase = 'tiny'");
    sandbox.ok(&["run", "x.toml", "--out", "plain"]);
    let text = sandbox.ok(&["run", "x.toml", "--out", "out", "--set", "validate=[copy]"]);
    assert!(text.contains("Validation on copy"), "{text}");
    let (runs, validation) = (rows(&sandbox, "out/runs.csv"), rows(&sandbox, "out/validation.csv"));
    assert_eq!(column(&runs, "fitness"), column(&rows(&sandbox, "plain/runs.csv"), "fitness"));
    assert_eq!(column(&validation, "fitness"), column(&runs, "fresh_fitness"));
    assert_eq!(validation[0]["default_fitness"], rows(&sandbox, "out/summary.csv")[0]["default_fitness"]);
    sandbox.refused(&["check", "x.toml", "--set", "validate=[missing.toml]"], &["missing.toml"]);
}

#[test]
fn names_stay_text_in_tables_and_inside_the_folder() {
    let names = ["=1+1", "../../up", "a,\"b\"", "A,\"b\""];
    let tables: String = names.iter().map(|name| format!("[algorithm.{name:?}]\nbase = 'random'\n")).collect();
    let sandbox = experiment(&format!("algorithms = {names:?}\nruns = 1\nevaluations = 10\n{tables}"));
    sandbox.ok(&["run", "x.toml", "--out", "out"]);
    for table in ["runs", "curves", "summary"] {
        let listed = column(&rows(&sandbox, &format!("out/{table}.csv")), "algorithm");
        assert_eq!(listed, ["'=1+1", names[1], names[2], names[3]]);
    }
    assert_eq!(std::fs::read_dir(sandbox.path("out/runs")).unwrap().count(), 4);
}

#[test]
fn mistakes_are_refused_with_their_line_before_anything_is_written() {
    let many = (0..200).map(|value| format!("0.{value:03}1")).collect::<Vec<_>>().join(",");
    let huge = format!(
        "algorithms = ['cne']\n[sweep]\nalgorithm.cne.mutation_sigma = [{many}]\nobjectives.cohesion = [{many}]"
    );
    for (lines, words) in [
        ("run = 3", &["x.toml:2", "did you mean `runs`"][..]),
        ("runs = 0", &["x.toml:2", "out of range"]),
        ("evaluations = 1e4", &["x.toml:2", "whole number"]),
        ("algorithms = ['cma-es']", &["x.toml:2", "did you mean `cmaes`"]),
        ("algorithms = ['cne', 'cne']", &["x.toml:2", "twice"]),
        ("compare = 'distanse'", &["x.toml:2", "did you mean `distance`"]),
        ("[algorithm.cne]\npopulaton = 3", &["x.toml:3", "did you mean `population`"]),
        ("[algorithm.big]\npopulation = 3", &["x.toml:2", "base"]),
        ("[algorithm.a]\nbase = 'b'\n[algorithm.b]\nbase = 'a'", &["its own base"]),
        ("[sweep]\nrepeats = 2", &["x.toml:3", "list of values"]),
        ("[sweep]\nseed = [1, 2]", &["x.toml:3", "cannot be swept"]),
        ("[sweep]\nrepeats = [1, 1]", &["x.toml:3", "twice"]),
        ("[sweep]\n'algorithm.cne.sigam' = [1, 2]", &["sweep", "sigam"]),
        ("[sweep]\n'algorithm.cmaes.sigma' = [1, -2]", &["sigma = -2"]),
        ("start = 'none.json'", &["none.json"]),
        (&huge, &["limit is 10000"]),
    ] {
        let sandbox = experiment(lines);
        sandbox.refused(&["run", "x.toml"], words);
        assert!(!sandbox.path("results").exists());
    }
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", "");
    sandbox.refused(&["check", "x.toml"], &["needs a scenario"]);
}

#[test]
fn check_lists_the_cells_and_writes_nothing() {
    let sandbox = experiment("algorithms = ['cne', 'cmaes']\nruns = 3\n[sweep]\n'algorithm.cmaes.sigma' = [0.1, 0.5]");
    let answer = sandbox.json(&["check", "x.toml"]);
    assert_eq!((answer["cells"].as_array().unwrap().len(), &answer["runs"]), (3, &9.into()));
    assert_eq!(answer["cells"][2]["swept"]["algorithm.cmaes.sigma"], 0.5);
    assert!(answer["estimated_seconds"].as_f64().unwrap() > 0.0);
    assert!(!sandbox.path("results").exists());
}

#[test]
fn a_front_holds_the_champion_even_if_the_last_generation_is_cut_short() {
    let sandbox = experiment("algorithms = ['nsga2']\nruns = 8\nevaluations = 39\nalgorithm.nsga2.population = 20");
    sandbox.ok(&["run", "x.toml"]);
    let fronts = rows(&sandbox, "results/x/fronts.csv");
    for run in rows(&sandbox, "results/x/runs.csv") {
        let members: Vec<_> = fronts.iter().filter(|member| member["run"] == run["run"]).collect();
        assert_eq!(members[0]["fitness"], run["fitness"]);
        for member in &members[1..] {
            let names = ["distance", "collisions", "turning"];
            assert!(names.iter().any(|name| number(member, name) < number(&run, name)), "{member:?}");
        }
    }
}
