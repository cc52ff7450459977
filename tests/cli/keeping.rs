//! Nothing that a user has is overwritten, lost or mixed.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::results::{assert_same_results, experiment, rows, run_folder};
use crate::stored::copy;
use crate::support::{Sandbox, repository};

const RUN: [&str; 4] = ["run", "x.toml", "--out", "out"];

fn run_with<'a>(folder: &'a str, settings: &[&'a str]) -> Vec<&'a str> {
    ["run", "x.toml", "--out", folder].into_iter().chain(settings.iter().flat_map(|&set| ["--set", set])).collect()
}

/// `walk.toml` replays `walk.csv` within `plan.txt`.
fn replay() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("walk.csv", fs::read(repository("tests/faults/corner.csv")).unwrap());
    sandbox.write("plan.txt", fs::read(repository("tests/faults/corner.wkt")).unwrap());
    sandbox.write("walk.toml", "[replay]\nfile = 'walk.csv'\ngeometry = 'plan.txt'");
    sandbox
}

#[test]
fn no_command_replaces_a_file_that_it_reads() {
    let sandbox = replay();
    let before = ["walk.csv", "plan.txt"].map(|name| sandbox.read(name));
    sandbox.write("child.toml", "base = 'walk.toml'");
    sandbox.write("both.toml", "combine = ['a.toml', 'walk.toml']");
    sandbox.write("a.toml", "replay.file = 'both-a.csv'");
    sandbox.write("both-a.csv", &before[0]);
    fs::hard_link(sandbox.path("walk.csv"), sandbox.path("hard.csv")).unwrap();
    let mut names = vec!["walk.csv", "plan.txt", "sub/../walk.csv", "new/../walk.csv", "hard.csv"];
    fs::create_dir(sandbox.path("sub")).unwrap();
    #[cfg(unix)]
    for (name, target, output) in [("soft.csv", "walk.csv", "soft.csv"), ("here", ".", "here/walk.csv")] {
        std::os::unix::fs::symlink(target, sandbox.path(name)).unwrap();
        names.push(output);
    }
    for name in names {
        sandbox.refused(&["simulate", "child.toml", "--out", name], &["an input too"]);
    }
    sandbox.refused(&["simulate", "both.toml", "--out", "both.csv"], &["both-a.csv", "an input too"]);
    sandbox.refused(&["place", "walk.csv", "--out", "hard.csv"], &["an input too"]);
    sandbox.refused(&["convert", "walk.csv", "hard.csv"], &["would be lost"]);
    assert_eq!(before, ["walk.csv", "plan.txt"].map(|name| sandbox.read(name)));
    for _an_earlier_output_is_replaced in 0..2 {
        sandbox.ok(&["simulate", "walk.toml", "--out", "simulated.csv"]);
    }
}

#[test]
fn a_run_does_not_replace_a_champion_that_it_starts_from() {
    let sandbox = experiment("runs = 1\nevaluations = 10");
    sandbox.ok(&RUN);
    let best = format!("{}/best.json", run_folder(&sandbox, "out", 0));
    let before = sandbox.read(&best);
    let rival = format!("scenario.rival={{ base = 'tiny', group.cars.frozen = '{best}' }}");
    sandbox.refused(&run_with("out", &[&rival, "validate=[rival]", "evaluations=40"]), &["best.json", "an input too"]);
    assert_eq!(sandbox.read(&best), before);
}

#[test]
fn a_hand_written_file_is_not_replaced() {
    let sandbox = replay();
    sandbox.write("notes.html", "<p>mine</p>");
    sandbox.refused(&["simulate", "walk.toml", "--out", "notes.html"], &["would be lost"]);
    sandbox.refused(&["place", "walk.csv", "--out", "walk.toml"], &["by hand"]);
    assert!(sandbox.read("walk.toml").starts_with("[replay]") && sandbox.read("notes.html") == "<p>mine</p>");

    let sandbox = experiment("runs = 1\nevaluations = 10");
    sandbox.ok(&RUN);
    sandbox.write("out/experiment.toml", sandbox.read("x.toml"));
    sandbox.ok(&["run", "out/experiment.toml"]);
    assert_eq!(sandbox.read("out/experiment.toml.yours"), sandbox.read("x.toml"));
}

#[test]
fn a_placed_scenario_is_replaced_until_somebody_edits_it() {
    let sandbox = replay();
    for condition in ["real", "random"] {
        sandbox.ok(&["place", "walk.csv", "--condition", condition, "--out", "placed.toml"]);
    }
    sandbox.write("placed.toml", sandbox.read("placed.toml") + "# My remark.\n");
    sandbox.refused(&["place", "walk.csv", "--out", "placed.toml"], &["by hand"]);
}

#[test]
fn a_closed_pipe_stops_nothing() {
    let sandbox = experiment("runs = 2\nevaluations = 10");
    let status = |args: &[&str]| {
        let (_, pipe) = std::io::pipe().unwrap();
        sandbox.command(args).stdout(pipe.try_clone().unwrap()).stderr(pipe).status().unwrap().code()
    };
    assert_eq!([status(&RUN), status(&["run", "nowhere.toml"])], [Some(0), Some(2)]);
    assert_eq!(rows(&sandbox, "out/runs.csv").len(), 2);
}

#[test]
fn runs_of_other_settings_are_left_out_and_then_kept_aside() {
    let sandbox = experiment("runs = 1\nevaluations = 30");
    sandbox.ok(&run_with("sound", &[]));
    for (index, (change, key)) in [
        ("scenario.tiny.group.cars.count=3", "group.cars.count"),
        ("algorithm.cmaes.sigma=0.4", "cmaes.sigma"),
        ("seed=1", "`seed`"),
    ]
    .into_iter()
    .enumerate()
    {
        let [other, ours] = ["other", "ours"].map(|name| format!("{name}{index}"));
        sandbox.ok(&run_with(&other, &[change]));
        copy(&sandbox.path("sound"), &sandbox.path(&ours));
        copy(&sandbox.path(&other).join("runs"), &sandbox.path(&ours).join("runs"));
        assert!(sandbox.json(&["report", &ours])["warnings"].to_string().contains(key), "{change}");
        assert!(rows(&sandbox, &format!("{ours}/runs.csv")).is_empty());
        sandbox.ok(&run_with(&ours, &[]));
        assert_same_results(&sandbox, "sound", &ours);
        let kept = sandbox.read(&format!("{}.foreign/result.json", run_folder(&sandbox, &ours, 0)));
        assert_eq!(kept, sandbox.read(&format!("{}/result.json", run_folder(&sandbox, &other, 0))));
    }

    // A run that was copied in before it had finished.
    let [theirs, ours] = ["other0", "ours0"].map(|folder| sandbox.path(&run_folder(&sandbox, folder, 0)));
    fs::remove_file(ours.join("result.json")).unwrap();
    fs::copy(theirs.join("checkpoint.gz"), ours.join("checkpoint.gz")).unwrap();
    assert!(sandbox.stderr(&run_with("ours0", &[]), 0).contains("group.cars.count"));
    assert_same_results(&sandbox, "sound", "ours0");
}

#[test]
fn a_copied_run_counts_only_if_its_input_files_had_the_same_content() {
    let sandbox = replay();
    let walk = sandbox.read("walk.csv");
    for (project, recording) in [("a", walk.clone()), ("b", walk.clone()), ("c", walk + "\n")] {
        sandbox.write(&format!("{project}/walk.csv"), recording);
        let (file, out) = (format!("{project}/x.toml"), format!("{project}/out"));
        sandbox.write(&file, "scenarios = ['walk']\nruns = 1\nevaluations = 0\nscenario.walk.replay.file = 'walk.csv'");
        sandbox.ok(&["run", &file, "--out", &out]);
    }
    for (project, done) in [("b", 1), ("c", 0)] {
        copy(&sandbox.path(project).join("out/runs"), &sandbox.path("a/out/runs"));
        assert_eq!(sandbox.json(&["status", "a/out"])["done"], done, "{project}");
    }
}

/// At its tenth request it does what the file `once` says, and renames that.
#[cfg(unix)]
const MEDDLING: &str = r#"
count=0
while read -r request; do
    count=$((count + 1))
    if [ $count = 10 ] && [ -e once ]; then mv once done; . ./done; fi
    x=${request#*\"x\":}
    echo "{\"objectives\": {\"x\": ${x%%\}*}}}"
done
"#;

#[cfg(unix)]
fn meddling(deed: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("own.sh", MEDDLING);
    sandbox.write("once", deed);
    sandbox.write("data/table.txt", "1\n");
    let own = "command = ['sh', 'own.sh']\ninputs = ['data']\nparameters.x = { min = -1, max = 1 }";
    sandbox.write("x.toml", format!("scenarios = ['own']\nruns = 1\nevaluations = 200\n[scenario.own]\n{own}"));
    sandbox
}

#[cfg(unix)]
#[test]
fn an_input_that_is_edited_during_a_run_stops_it() {
    let run = [&RUN[..], &["--threads", "1"]].concat();
    let sandbox = meddling("echo 22 > data/table.txt");
    let log = sandbox.stderr(&run, 1);
    assert!(log.contains("table.txt: this input file has changed during the run"), "{log}");
    assert_eq!(sandbox.json(&["status", "out"])["share_done"], 0.0);
    sandbox.write("data/table.txt", "1\n");
    sandbox.ok(&run);

    meddling("touch -t 200001010000 data/table.txt").ok(&run);
}

#[cfg(unix)]
#[test]
fn a_hangup_saves_the_runs_unless_it_is_ignored_as_under_nohup() {
    for (trap, status) in [("", 1), ("trap '' HUP;", 0)] {
        let sandbox = meddling("kill -s HUP $PPID; sleep 0.2");
        let script = format!("{trap} exec \"$0\" run x.toml --threads 1");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_evocrowd")]).current_dir(sandbox.path(""));
        let output = shell.output().unwrap();
        // Tests that run under `nohup` themselves cannot catch a hangup.
        let can_catch = !std::process::Command::new("sh").args(["-c", "kill -s HUP $$"]).status().unwrap().success();
        assert_eq!(output.status.code(), Some(if can_catch { status } else { 0 }), "{output:?}");
        assert!(!sandbox.path("once").exists());
    }
}

#[test]
fn a_folder_goes_on_without_its_dot_files_and_its_start() {
    let sandbox = experiment("runs = 1\nevaluations = 10");
    sandbox.ok(&run_with("first", &[]));
    fs::copy(sandbox.path(&run_folder(&sandbox, "first", 0)).join("best.json"), sandbox.path("start.json")).unwrap();
    sandbox.ok(&run_with("whole", &["start=start.json", "runs=2", "evaluations=30"]));
    sandbox.ok(&run_with("out", &["start=start.json"]));
    for name in ["start.json", "out/.report-files", "out/.lock"] {
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    fs::rename(sandbox.path("out"), sandbox.path("moved")).unwrap();
    let log = sandbox.stderr(&["run", "moved/experiment.toml", "--set", "runs=2", "--set", "evaluations=30"], 0);
    assert!(log.contains("the report is") && !log.contains("damaged"), "{log}");
    assert_same_results(&sandbox, "whole", "moved");
    sandbox.refused(&run_with("moved", &["start=other.json", "runs=2", "evaluations=30"]), &["other.json"]);
}

/// Where locks hold only within a node, holding one does not show that nobody else is writing.
#[test]
fn a_partial_file_is_removed_only_when_nobody_can_be_writing_it() {
    let sandbox = experiment("runs = 1\nevaluations = 10");
    for name in ["out/.partial-new", "out/.partial-old"] {
        sandbox.write(name, "");
    }
    let old = fs::File::options().write(true).open(sandbox.path("out/.partial-old")).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_secs(86_400)).unwrap();
    drop(old);
    sandbox.ok(&RUN);
    assert!(sandbox.path("out/.partial-new").exists() && !sandbox.path("out/.partial-old").exists());
}
