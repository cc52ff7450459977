//! A program does through the public API what the commands do.

use std::time::Duration;

use evocrowd::{Answer, Calibration, Dataset, Experiment, ReadOptions, Recording, Registry, Results, Simulation};
use evocrowd::{PlaceOptions, Screening, SubmitOptions, new_scenario, place, rewrite_report};

use crate::support::{Sandbox, repository};

fn fitnesses(results: &Results) -> Vec<Option<f64>> {
    results.runs().iter().map(|run| run.fitness()).collect()
}

#[test]
fn an_episode_without_tracks_has_the_same_answer_and_is_not_written() {
    let sandbox = Sandbox::new();
    let plain = Simulation::builder("car-crash").controller("orca");
    for builder in [plain.clone(), plain.set("reference.simulate=orca").set("objectives.outlier_rate=1")] {
        let [whole, bare] = [builder.clone(), builder.without_tracks()].map(|builder| builder.build().unwrap());
        let [kept, dropped] = [&whole, &bare].map(|simulation| simulation.run(3).unwrap());
        assert_eq!(whole.describe(&kept).unwrap().json(), bare.describe(&dropped).unwrap().json());
        assert_eq!([kept.tracks().count(), dropped.tracks().count()], [1, 0]);
        let refusal = bare.write(&dropped, sandbox.path("x.csv"), None).unwrap_err();
        assert!(refusal.to_string().contains("kept no tracks"), "{refusal}");
    }
}

#[test]
fn a_cancelled_experiment_goes_on_to_the_bits_of_an_unbroken_one() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", "scenarios = ['car-bridge']\nalgorithms = ['cmaes']\nruns = 3\nevaluations = 400\n");
    let experiment = Experiment::open(sandbox.path("study.toml")).unwrap().threads(1);
    let execution = experiment.prepare(sandbox.path("broken")).unwrap().checkpoint_every(Duration::ZERO);
    std::thread::scope(|scope| {
        let running = scope.spawn(|| execution.run());
        while execution.progress().share() == 0.0 && !running.is_finished() {
            std::thread::yield_now();
        }
        execution.canceller().cancel();
        running.join().unwrap().unwrap();
    });
    let cut_short = Results::open(sandbox.path("broken")).unwrap();
    assert!(!cut_short.is_complete() && execution.progress().runs == 3);

    let results = experiment.run(sandbox.path("broken")).unwrap();
    let printed = sandbox.json(&["run", "study.toml", "--out", "whole"]);
    assert_eq!(fitnesses(&results), fitnesses(&Results::open(sandbox.path("whole")).unwrap()));
    assert_eq!(results.statistics()["summary"][0]["mean"].as_f64().unwrap(), printed["summary"][0]["mean"]);
    assert_eq!(results.write_report(sandbox.path("page")).unwrap(), sandbox.path("page/report.html"));
    assert!(sandbox.read("page/report.html").contains("car-bridge"));
}

#[test]
fn a_calibration_finds_what_tune_finds() {
    let (sandbox, [tracks, plan]) =
        (Sandbox::new(), ["csv", "wkt"].map(|kind| repository(&format!("tests/faults/corner.{kind}"))));
    let recording = Recording::new(&tracks, ReadOptions::default()).floor_plan(&plan);
    assert_eq!(recording.read().unwrap().tracks.len(), 6);
    let experiment = Calibration::new([recording]).controller("social-force").experiment().unwrap();
    assert_eq!(experiment.name(), "corner-social-force");
    let results =
        experiment.set("evaluations", 6).unwrap().set("sensitivity", false).unwrap().run(sandbox.path("ours"));
    let settings = ["--set=evaluations=6", "--set=sensitivity=false", "--controller=social-force", "--out=tuned"];
    sandbox.ok(&[&["tune", &tracks, "--geometry", &plan], &settings[..]].concat());
    assert_eq!(fitnesses(&results.unwrap()), fitnesses(&Results::open(sandbox.path("tuned")).unwrap()));
    assert!(Calibration::new([]).experiment().is_err());
}

#[test]
fn a_saved_champion_and_a_written_episode_are_those_of_simulate() {
    let sandbox = Sandbox::new();
    let simulation = Simulation::builder("car-bridge").build().unwrap();
    let weights = Vec::from_iter((0..simulation.space().dimension()).map(|index| (index % 7) as f64 / 7.0 - 0.4));
    let genome = simulation.space().genome_from_weights(&weights).unwrap();
    simulation.save_champion(&genome, &[5], sandbox.path("best.json")).unwrap();
    let episode = simulation.run_genome(&genome, 5).unwrap();
    simulation.write(&episode, sandbox.path("ours.csv"), Some(5.0)).unwrap();
    assert_eq!(
        sandbox.json(&["simulate", "best.json", "--out", "its.csv", "--fps", "5"])["fitness"],
        episode.fitness()
    );
    assert_eq!(sandbox.read("ours.csv"), sandbox.read("its.csv"));
    assert!(simulation.save_champion(&genome, &[], sandbox.path("other.json")).is_err());
}

#[test]
#[ignore = "needs the recordings in EVOCROWD_DATA"]
fn a_dataset_is_read_by_its_name() {
    let dataset = Dataset::named("bottleneck_250").unwrap();
    assert!(Dataset::all().any(|other| other.name() == dataset.name()) && dataset.credit().contains("Seyfried"));
    assert_eq!(dataset.recording().read().unwrap().tracks.len(), 176);
}

/// Asserts that `answer` is what the command prints, as text and as JSON.
fn is_printed_by(answer: &Answer, sandbox: &Sandbox, args: &[&str]) {
    assert_eq!(format!("{answer}\n"), sandbox.ok(args), "{args:?}");
    let mut expected = serde_json::to_value(answer).unwrap();
    let printed = sandbox.json(args);
    expected["warnings"] = printed["warnings"].clone();
    assert_eq!(expected, printed, "{args:?}");
}

#[test]
fn answers_are_what_the_commands_print() {
    let (sandbox, tracks) = (Sandbox::new(), repository("tests/faults/corner.csv"));
    let recording = Recording::new(&tracks, ReadOptions::default());
    is_printed_by(&recording.inspect().unwrap(), &sandbox, &["inspect", &tracks]);
    let screening = Screening::new(recording).set("k", 3).unwrap().assign("alpha=0.1").unwrap();
    let args = ["detect", &tracks, "-k", "3", "--alpha", "0.1", "--worst", "2"];
    is_printed_by(&screening.detect(2, None).unwrap(), &sandbox, &args);

    let mut options = PlaceOptions::default();
    (options.condition, options.seed) = (Some("random".into()), Some(4));
    is_printed_by(&place("plaza", &options).unwrap(), &sandbox, &["place", "plaza", "--condition=random", "--seed=4"]);

    let simulation = Simulation::builder("car-bridge").controller("orca").seed(9).build().unwrap();
    let answer = simulation.describe(&simulation.run(simulation.seed()).unwrap()).unwrap();
    is_printed_by(&answer, &sandbox, &["simulate", "car-bridge", "--controller=orca", "--seed=9"]);
}

#[test]
fn a_program_takes_a_new_scenario_to_its_report() {
    let sandbox = Sandbox::new();
    new_scenario(sandbox.path("mine"), "car-bridge").unwrap();
    let experiment = Experiment::open(sandbox.path("mine.toml")).unwrap();
    let experiment = experiment.set("runs", 2).unwrap().assign("evaluations=8").unwrap();
    let folder = sandbox.path("out");
    assert_eq!(experiment.check(&folder).unwrap().json()["runs"], 2);
    let mut options = SubmitOptions::default();
    (options.dry_run, options.time) = (true, Some("30".into()));
    assert!(experiment.submit(&folder, &options).unwrap().to_string().contains("#SBATCH --time=30"));
    assert!(!folder.exists());

    experiment.prepare(&folder).unwrap().run().unwrap();
    let results = Results::open(&folder).unwrap();
    is_printed_by(&results.status(), &sandbox, &["status", "out"]);
    results.publish().unwrap().outcome().unwrap();
    assert_eq!(sandbox.read("out/runs.csv").lines().count(), 3);
    rewrite_report(&folder, sandbox.path("again")).unwrap();
    assert!(sandbox.read("again/report.html") == sandbox.read("out/report.html"));
}

#[test]
fn words_that_the_command_line_would_not_pass_on_are_refused() {
    let mut options = PlaceOptions::default();
    options.condition = Some("randon".into());
    for (answer, remedy) in [
        (Registry::global().list(Some("algorithm")), "`algorithms`"),
        (Registry::global().schema(Some("scenarios")), "`scenario`"),
        (place("plaza", &options), "`random`"),
    ] {
        let error = answer.unwrap_err().to_string();
        assert!(error.contains(&format!("did you mean {remedy}")), "{error}");
    }
}
