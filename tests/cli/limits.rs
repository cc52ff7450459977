//! Input past a limit, and damaged input, with little memory and time.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::results::{experiment, run_folder};
use crate::support::{Sandbox, repository};

/// The exit status and standard error of a command that has 2 GiB of address space, and must end by itself.
fn confined(sandbox: &Sandbox, args: &[&str]) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 2097152 && exec \"$0\" \"$@\" 2>errors", env!("CARGO_BIN_EXE_evocrowd")]).args(args);
    // Each thread reserves address space.
    shell.env("RAYON_NUM_THREADS", "2").current_dir(sandbox.path("")).stdout(Stdio::null());
    let (mut child, deadline) = (shell.spawn().unwrap(), Instant::now() + Duration::from_secs(240));
    while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    (child.wait().unwrap().code(), sandbox.read("errors"))
}

/// Each case is a file, a command that reads it, and words of the refusal. All failures are listed.
fn assert_refused<'a>(cases: impl IntoIterator<Item = (&'a str, String, &'a str, &'a str)>) {
    let sandbox = Sandbox::new();
    let mut failures = String::new();
    for (file, content, command, words) in cases {
        sandbox.write(file, &content);
        let (code, log) = confined(&sandbox, &command.split(' ').collect::<Vec<_>>());
        if code != Some(2) || !log.contains(words) || log.len() > 5000 {
            failures += &format!("{content:.200}\n{command}: {code:?}, wanted {words:?}: {log:.600}\n\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_file_past_the_size_limit_is_refused_by_every_reader() {
    let sandbox = Sandbox::new();
    for (name, command) in [
        ("a.txt", &["inspect", "a.txt"][..]),
        ("a.toml", &["check", "a.toml"]),
        ("a.json", &["simulate", "a.json"]),
        ("a.wkt", &["simulate", "car-bridge", "--set", "world.geometry=a.wkt"]),
        ("out/manifest.json", &["status", "out"]),
    ] {
        sandbox.write(name, "");
        std::fs::File::options().write(true).open(sandbox.path(name)).unwrap().set_len(5 << 30).unwrap();
        let (code, log) = confined(&sandbox, command);
        assert!(code == Some(2) && log.contains(name) && log.contains("limit"), "{name}: {code:?} {log}");
    }
}

#[test]
fn tracks_past_a_limit_are_refused() {
    let inspect =
        |rows: String, words| ("a.csv", format!("id,frame,x,y\n{rows}"), "inspect a.csv --fps 10 --unit m", words);
    assert_refused([
        inspect("1,0,0,0\n".repeat(10_000_001), "rows than the limit of 10000000"),
        inspect((0..=1_000_000).map(|id| format!("{id},0,0,0\n")).collect(), "agents than the limit of 1000000"),
        inspect("1,0,0,0\n1,1000000000000000,1,1\n".into(), "limit"),
        ("a.ndjson", format!("{{\"track\": {}", "[".repeat(500_000)), "inspect a.ndjson --fps 1 --unit m", "a.ndjson"),
    ]);
}

#[test]
fn scenarios_past_a_limit_are_refused() {
    let case = |keys: &str, words| ("a.toml", format!("base = 'car-bridge'\n{keys}"), "simulate a.toml", words);
    let cars = |name: &str, count: u32| {
        let places = "start = { x = [0, 9000], y = [0, 9000] }, goal.center = [0, 0]";
        format!("group.{name} = {{ body = 'car', count = {count}, {places} }}\n")
    };
    let open = |keys: &str, groups: String, words| ("a.toml", format!("{keys}\n{groups}"), "simulate a.toml", words);
    let wide = |hidden: &'static str| ("a.toml", "base = 'car-bridge'".to_owned(), hidden, "limit");
    assert_refused([
        case("group.cars.count = 1_000_000_000_000", "agents are past the limit"),
        open("duration = 1", cars("a", 1_000_000) + &cars("b", 1), "1000001 agents are past the limit"),
        open("duration = 1e15", cars("a", 1), "steps are past the limit"),
        open("duration = 100_000", cars("a", 1_000_000), "steps times agents are past the limit"),
        open("duration = 1\nteams = 'agent'", cars("a", 20_000), "more teams than the limit"),
        case(&format!("group.cars.rays = [{}]", "0,".repeat(2000)), "angles are past the limit"),
        case("reference = { simulate = 'orca', starts = 1_000_000_000 }", "1000"),
        case(&format!("# {}", "a".repeat(17 << 20)), "limit of 16 MiB"),
        ("a.toml", "base = 'a.toml'".into(), "simulate a.toml", "limit of 16"),
        wide("simulate a.toml --set controller.network.hidden=[1000000000000]"),
        wide("simulate a.toml --set controller.network.hidden=[2000,2000]"),
        wide("simulate a.toml --set controller.network.hidden=[4294967296,4294967296,4294967296]"),
    ]);
}

#[test]
fn an_episode_whose_tracks_nobody_asks_for_is_not_held_to_their_limit() {
    let sandbox = Sandbox::new();
    let still = "duration = 2100\nrate = 10\ndecide_every = 1000\nobjectives = { distance = 1 }
        [group.cars]\nbody = 'car'\ncount = 1000\nsolid = false\nsenses = ['speed']
        start = { x = [0, 900], y = [0, 900] }\ngoal.center = [5000, 0]";
    sandbox.write("long.toml", still);
    assert_eq!(confined(&sandbox, &["simulate", "long.toml"]).0, Some(0), "{}", sandbox.read("errors"));
}

#[test]
fn deep_nesting_is_refused() {
    let toml = |text: String| ("a.toml", text, "check a.toml", "a.toml:1");
    let best = |text: String| ("a.json", text, "simulate a.json", "a.json");
    let deep = 200_000;
    assert_refused([
        toml(format!("a = {}{}", "[".repeat(deep), "]".repeat(deep))),
        toml(format!("a = {}1{}", "{a=".repeat(deep), "}".repeat(deep))),
        toml(format!("{}a = 1", "a.".repeat(deep))),
        toml(format!("[{}a]", "a.".repeat(deep))),
        // Each key and each table is within the parser's own bounds, but not all together.
        toml(format!("a = {}1{}", format!("{{{}a=", "a.".repeat(70)).repeat(70), "}".repeat(70))),
        best(format!("{{\"format\": \"evocrowd-champion\", \"a\": {}{}}}", "[".repeat(deep), "]".repeat(deep))),
        ("a.wkt", "GEOMETRYCOLLECTION (".repeat(deep), "simulate car-bridge --set world.geometry=a.wkt", "32 deep"),
    ]);
}

#[test]
fn a_file_within_its_size_limit_does_not_grow_past_the_memory() {
    assert_refused([
        ("a.toml", format!("a = [{}]", "0,".repeat(8_000_000)), "check a.toml", "limit"),
        (
            "a.json",
            format!("{{\"format\": \"evocrowd-champion\", \"a\": [{}0]}}", "0,".repeat(40_000_000)),
            "simulate a.json",
            "limit",
        ),
    ]);
}

#[test]
fn experiments_past_a_limit_are_refused() {
    let case = |keys: &str, words| ("a.toml", format!("scenarios = ['car-bridge']\n{keys}"), "check a.toml", words);
    let values = format!("{:?}", Vec::from_iter(10..1000));
    let sweep = ["evaluations", "repeats", "'algorithm.cmaes.population'"].map(|key| format!("{key} = {values}\n"));
    assert_refused([
        case(&format!("[sweep]\n{}", sweep.concat()), "cells; the limit is 10000"),
        case("runs = 4_000_000_000", "100000"),
        case("evaluations = 9_000_000_000_000_000_000", "1000000000"),
        case("repeats = 9_000_000_000_000", "10000"),
        case("algorithm.cmaes.population = 9_000_000_000", "population"),
        case(
            "algorithms = ['cne']\nalgorithm.cne.population = 100_000\ncontroller.network.hidden = [900, 900]",
            "limit",
        ),
        case("algorithms = ['cmaes-eigen']\ncontroller.network.hidden = [900, 900]", "1000"),
    ]);
}

/// Seeded damage that keeps most of a text's structure.
struct Mutator(u64);

impl Mutator {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn mutate(&mut self, text: &str) -> Vec<u8> {
        const VALUES: [&str; 12] =
            ["0", "-1", "1", "2", "1e-300", "1e308", "-1e308", "9223372036854775807", "nan", "[]", "{}", "\"\""];
        let mut bytes = text.as_bytes().to_vec();
        let in_number = |byte: u8| byte.is_ascii_digit() || byte == b'.';
        let numbers: Vec<usize> =
            (1..bytes.len()).filter(|&at| bytes[at].is_ascii_digit() && b" [(,-:".contains(&bytes[at - 1])).collect();
        let at = self.below(bytes.len());
        match self.below(8) {
            0 => bytes.truncate(at),
            1 => bytes[at] = self.below(256) as u8,
            2 => {
                let line = self.below(text.lines().count());
                let kept = text.lines().enumerate().filter(|(index, _)| *index != line);
                bytes = kept.flat_map(|(_, line)| [line, "\n"]).collect::<String>().into();
            }
            _ => {
                let start = numbers[self.below(numbers.len())];
                let end = start + bytes[start..].iter().take_while(|&&byte| in_number(byte)).count();
                bytes.splice(start..end, VALUES[self.below(VALUES.len())].bytes());
            }
        }
        bytes
    }
}

/// No mutation of `text` may end in a panic, a signal or a hang, and some must get past the parser.
fn assert_survives(sandbox: &Sandbox, file: &str, text: &str, command: &[&str]) {
    let rounds = std::env::var("EVOCROWD_MUTATIONS").map_or(100, |rounds| rounds.parse().unwrap());
    let (mut mutator, mut accepted) = (Mutator(7), 0);
    for _ in 0..rounds {
        let bytes = mutator.mutate(text);
        sandbox.write(file, &bytes);
        let (code, log) = confined(sandbox, command);
        let changed: Vec<_> = String::from_utf8_lossy(&bytes)
            .lines()
            .filter(|line| !text.lines().any(|old| old == *line))
            .map(str::to_owned)
            .collect();
        assert!(matches!(code, Some(0..=2)), "{file} with {changed:?}: {code:?} {log}");
        accepted += usize::from(code == Some(0));
    }
    assert!(0 < accepted && accepted < rounds, "{file}: {accepted} accepted");
}

fn seed(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/fixtures/{name}"))).unwrap()
}

#[test]
fn damaged_scenarios_and_floor_plans_are_refused_or_played() {
    let sandbox = Sandbox::new();
    assert_survives(&sandbox, "a.toml", &seed("scenario.toml"), &["simulate", "a.toml"]);
    sandbox.write("a.toml", seed("scenario.toml"));
    assert_survives(&sandbox, "a.wkt", &seed("plan.wkt"), &["simulate", "a.toml", "--set", "world.geometry=a.wkt"]);
}

#[test]
fn damaged_experiments_and_champions_are_refused_or_used() {
    assert_survives(&Sandbox::new(), "a.toml", &seed("experiment.toml"), &["submit", "a.toml", "--dry-run"]);
    let sandbox = experiment("runs = 1\nevaluations = 5");
    sandbox.ok(&["run", "x.toml", "--out", "out"]);
    let best = sandbox.read(&format!("{}/best.json", run_folder(&sandbox, "out", 0)));
    assert_survives(&sandbox, "best.json", &best, &["simulate", "best.json"]);
}

#[test]
fn damaged_answers_of_a_program_are_refused_or_used() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "command = ['cat', 'answer']");
    let answer = "step 1\n{\"objectives\": {\"a\": 1.5, \"b\": -2}, \"more\": [3]}\n";
    assert_survives(&sandbox, "answer", answer, &["simulate", "a.toml"]);
}
