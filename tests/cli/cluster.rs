//! `submit`, without Slurm and with a real one.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::results::{assert_same_results, experiment, wait_for};
use crate::support::Sandbox;

/// A folder that a shell or Slurm would take apart, if it were let.
const ODD: &str = "it's $(touch broken) 100%j";

#[test]
fn a_dry_run_prints_the_scripts_with_the_settings_and_writes_nothing() {
    let table = "[slurm]\npartition = 'short'\naccount = 'lab'\ntime = '1-12'\nmemory = '4G'\nruns_per_task = 2";
    let sandbox = experiment(&format!("runs = 5\nevaluations = 10\n{table}\noptions = ['--qos=low']\nmax_running = 7"));
    let script = sandbox.ok(&["submit", "x.toml", "--dry-run", "--partition", "long", "--threads", "3", "--out", ODD]);
    for option in ["array=0-2%7", "partition=long", "account=lab", "time=1-12", "mem=4G", "qos=low", "cpus-per-task=3"]
    {
        assert!(script.contains(&format!("\n#SBATCH --{option}\n")), "{option}: {script}");
    }
    assert!(script.contains(r"it'\''s $(touch broken) 100%j'"), "{script}");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1);

    sandbox.ok(&["run", "x.toml", "--set", "runs=4", "--set", "slurm.time='5'"]);
    let rest = sandbox.json(&["submit", "x.toml", "--dry-run"]);
    assert_eq!([&rest["runs"], &rest["finished"]], [1, 4]);
}

#[test]
fn settings_that_would_break_out_of_their_line_are_refused() {
    let sandbox = experiment("");
    for (flag, value) in [("partition", "a\nrm x"), ("account", "a --mem=0"), ("time", "2h"), ("memory", "1.5G")] {
        sandbox.refused(&["submit", "x.toml", "--dry-run", &format!("--{flag}"), value], &[flag]);
    }
    sandbox.refused(&["submit", "x.toml", "--set", "slurm.options=['--arr=1-2']"], &["slurm.options"]);
    sandbox.refused(&["submit", "x.toml", "--set", "slurm.partitoin=a"], &["`partition`"]);
}

#[test]
fn without_slurm_submit_says_so_and_writes_nothing() {
    let sandbox = experiment("");
    let output = sandbox.command(&["submit", "x.toml"]).env("PATH", "").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("login node"), "{output:?}");
    assert!(!sandbox.path("results").exists());
}

/// Takes jobs while the file `room` counts enough places for their tasks, and otherwise does what `full` says.
const SBATCH: &str = r#"
tasks=1
for word; do case $word in --array=0-*) tasks=$((${word#*0-} + 1));; esac; done
read -r room < room
[ $tasks -le $room ] || . ./full
echo $((room - tasks)) > room
echo "$* wait=$SBATCH_WAIT" >> sent
echo $room
"#;
const LIMIT: &str = "echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1";
const QUEUE_FULL: &str =
    "echo 'sbatch: error: Slurm temporarily unable to accept job, sleeping and retrying' >&2; exec sleep 100";

/// Ten runs, and stand-ins for Slurm's programs.
fn pretended_cluster(room: usize, full: &str) -> Sandbox {
    let sandbox = experiment("runs = 10\nevaluations = 10");
    for (name, script) in [("sbatch", SBATCH), ("scontrol", "echo 'MaxArraySize = 100'"), ("squeue", "cat queue")] {
        sandbox.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}"));
        std::fs::set_permissions(sandbox.path(&format!("bin/{name}")), PermissionsExt::from_mode(0o755)).unwrap();
    }
    for (name, content) in [("room", &*format!("{room}\n")), ("full", full), ("queue", "")] {
        sandbox.write(name, content);
    }
    sandbox
}

/// The exit status, the answer and the log.
fn pretend_to_submit(sandbox: &Sandbox, flags: &[&str]) -> (Option<i32>, Value, String) {
    let mut command = sandbox.command(&[&["submit", "x.toml", "--json"], flags].concat());
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let output = command.env("PATH", path).env("SBATCH_WAIT", "1").output().unwrap();
    let answer = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (output.status.code(), answer, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn options_stand_on_the_command_line_where_no_variable_beats_them() {
    let sandbox = pretended_cluster(100, LIMIT);
    pretend_to_submit(&sandbox, &["--partition", "long", "--time", "5", "--account", "lab"]);
    let sent = sandbox.read("sent");
    for option in ["--partition=long", "--time=5", "--account=lab", "--job-name=evocrowd-", "--export=ALL", "wait=\n"] {
        assert_eq!(sent.matches(option).count(), 2, "{option}: {sent}");
    }
}

#[test]
fn a_queue_with_little_room_gets_longer_tasks_or_what_fits() {
    for full in [LIMIT, QUEUE_FULL] {
        let (status, sent, log) = pretend_to_submit(&pretended_cluster(4, full), &[]);
        assert_eq!((status, &sent["runs"], &sent["tasks"]), (Some(0), &10.into(), &2.into()), "{log}");
        assert!(sent["last_job"].is_u64() && log.contains("each does up to 5 runs"), "{log}");

        let (status, sent, log) = pretend_to_submit(&pretended_cluster(5, full), &["--runs-per-task", "1"]);
        assert_eq!((status, &sent["runs"], &sent["unsent"]), (Some(1), &5.into(), &5.into()), "{log}");
        assert!(log.contains("no room for 5 runs") && log.contains("no room for the job that writes"), "{log}");

        let (status, _, log) = pretend_to_submit(&pretended_cluster(0, full), &[]);
        assert!(status == Some(1) && log.contains("refuses even one task: sbatch: error"), "{log}");
    }
}

#[test]
fn a_task_that_may_be_requeued_is_not_sent_twice() {
    let sandbox = pretended_cluster(100, LIMIT);
    pretend_to_submit(&sandbox, &[]);
    let sent = sandbox.read("sent");
    let name = sent.split(' ').find_map(|word| word.strip_prefix("--job-name=")).unwrap();
    sandbox.write("queue", format!("{name} 100 3 COMPLETING\n"));
    let (_, again, log) = pretend_to_submit(&sandbox, &[]);
    assert_eq!([&again["runs"], &again["queued"]], [9, 1]);
    assert!(log.contains("may requeue"), "{log}");
}

fn slurm(program: &str, args: &[&str]) -> String {
    let output = Command::new(program).args(args).output().unwrap();
    assert!(output.status.success(), "{program} {args:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn jobs(sent: &Value) -> String {
    let arrays = sent["arrays"].as_array().unwrap().iter();
    arrays.chain([&sent["last_job"]]).map(Value::to_string).collect::<Vec<_>>().join(",")
}

fn until(what: &str, done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !done() {
        assert!(Instant::now() < deadline, "{what}: {}", slurm("squeue", &[]));
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn wait_for_end(sent: &Value) {
    until("the jobs do not end", || slurm("squeue", &["--noheader", "--jobs", &jobs(sent)]).is_empty());
}

/// While the file `hold` exists, each program stalls at its 15th evaluation, so that the cancellation finds it at work.
const STALLING: &str = r#"
count=0
while read -r request; do
    count=$((count + 1))
    while [ $count -ge 15 ] && [ -e hold ]; do touch stalled; sleep 0.1; done
    x=${request#*\"x\":}
    echo "{\"objectives\": {\"x\": ${x%%\}*}}}"
done
"#;

#[test]
#[ignore = "needs .ci/with-slurm"]
fn a_sweep_that_is_cancelled_and_submitted_again_equals_a_local_one() {
    // Never a cluster that others use.
    assert!(slurm("scontrol", &["show", "config"]).contains("= evocrowd\n"), "run this under .ci/with-slurm");
    let sandbox = Sandbox::new();
    sandbox.write("stall.sh", STALLING);
    let own = "[scenario.own]\ncommand = ['sh', 'stall.sh']\nparameters.x = { min = -1, max = 1 }";
    let lines = "scenarios = ['tiny', 'own']\nalgorithms = ['cmaes', 'cne']\nruns = 2\nevaluations = 120";
    sandbox.write("x.toml", format!("{lines}\n{own}\n{}", crate::results::TINY));
    sandbox.ok(&["run", "x.toml", "--out", "local"]);

    sandbox.write("hold", "");
    let submit = ["submit", "x.toml", "--out", ODD, "--time", "10", "--memory", "200M", "--checkpoint", "1000"];
    let contrary = [("PARTITION", "none"), ("JOB_NAME", "other"), ("ARRAY_INX", "0-1"), ("MEM_PER_CPU", "9T")];
    let first = sandbox
        .command(&submit)
        .args(["--json", "--partition", "main"])
        .envs(contrary.map(|(name, value)| (format!("SBATCH_{name}"), value)))
        .output()
        .unwrap();
    let first: Value = serde_json::from_slice(&first.stdout).unwrap_or_else(|_| panic!("{first:?}"));
    assert_eq!((&first["tasks"], first["arrays"].as_array().unwrap().len()), (&8.into(), 2), "MaxArraySize is 4");
    until("no task stalls", || sandbox.path("stalled").exists());
    let status = wait_for(&sandbox, ODD, |status| status["done"] == 2 && status["running"] == 2);
    assert_eq!([&status["slurm"]["running"], &status["slurm"]["pending"]], [2, 4]);
    let again = sandbox.json(&submit);
    assert_eq!([&again["runs"], &again["finished"], &again["queued"]], [0, 2, 6]);

    let arrays: Vec<String> = first["arrays"].as_array().unwrap().iter().rev().map(Value::to_string).collect();
    arrays.iter().for_each(|array| drop(slurm("scancel", &[array])));
    wait_for_end(&first);
    assert_eq!(
        crate::results::rows(&sandbox, &format!("{ODD}/runs.csv")).len(),
        2,
        "the last job writes what there is"
    );
    let status = sandbox.json(&["status", ODD]);
    assert!(status["share_done"].as_f64().unwrap() > 0.25, "a cancelled task saves its search: {status}");

    std::fs::remove_file(sandbox.path("hold")).unwrap();
    let rest = sandbox.json(&[&submit[..], &["--runs-per-task", "3"]].concat());
    assert_eq!([&rest["runs"], &rest["tasks"], &rest["finished"]], [6, 2, 2]);
    wait_for_end(&rest);
    assert_same_results(&sandbox, "local", ODD);
    assert_eq!(sandbox.json(&submit)["runs"], 0);
    assert!(!sandbox.path("broken").exists());
}
