//! `data`, against a mirror on loopback.

use std::collections::BTreeSet;
use std::process::Output;

use serde_json::Value;
use tiny_http::{Response, Server};

use crate::support::{Sandbox, recording};

/// A machine with an empty cache, no local copy, and a mirror that answers a path with `content`.
struct Machine {
    sandbox: Sandbox,
    mirror: String,
}

impl Machine {
    fn new(content: fn(&str) -> Vec<u8>) -> Self {
        let server = Server::http("127.0.0.1:0").unwrap();
        let mirror = format!("http://{}", server.server_addr());
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let response = Response::from_data(content(&request.url()[1..]));
                request.respond(response).ok();
            }
        });
        Self { sandbox: Sandbox::new(), mirror }
    }

    fn run(&self, args: &[&str], local_copy: &str, status: i32) -> String {
        let variables =
            [("EVOCROWD_DATA", local_copy), ("EVOCROWD_CACHE", "cache"), ("EVOCROWD_DATA_URL", &self.mirror)];
        let Output { status: ended, stdout, stderr } = self.sandbox.command(args).envs(variables).output().unwrap();
        assert_eq!(ended.code(), Some(status), "{args:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(if status == 0 { stdout } else { stderr }).unwrap()
    }

    fn json(&self, args: &[&str], local_copy: &str) -> Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat(), local_copy, 0)).unwrap()
    }
}

#[test]
fn a_dataset_that_is_not_here_says_how_to_get_it_and_a_wrong_download_is_not_kept() {
    let machine = Machine::new(|_| vec![b'1'; 2_000_000]);
    assert!(machine.run(&["data", "list"], "", 0).contains("not fetched"));
    assert!(machine.run(&["inspect", "dataset:bottleneck_250"], "", 2).contains("evocrowd data fetch bottleneck_250"));
    assert!(machine.run(&["data", "fetch", "coridor_bi"], "", 2).contains("did you mean `corridor_bi`"));
    assert!(machine.run(&["data", "fetch", "bottleneck_250"], "", 1).contains("SHA-256"));
    assert!(!machine.sandbox.path("cache").exists());
}

fn corners(wkt: &str) -> BTreeSet<&str> {
    wkt.trim().split(['(', ')', ',']).map(str::trim).collect()
}

#[test]
#[ignore = "needs EVOCROWD_DATA"]
fn every_dataset_is_fetched_credited_and_read_by_name_with_its_floor_plan() {
    let machine = Machine::new(|path| std::fs::read(recording(path)).unwrap());
    let copy = recording("");
    assert_eq!(machine.json(&["data", "fetch", "corridor_uni"], &copy)["datasets"][0]["status"], "ready");
    assert!(!machine.sandbox.path("cache").exists());
    let printed = machine.run(&["data", "fetch", "--all"], "", 0);
    assert!(printed.contains("Seyfried") && printed.contains("CC BY 4.0"), "{printed}");

    let expected: Value = serde_json::from_str(&std::fs::read_to_string(recording("expected.json")).unwrap()).unwrap();
    for dataset in machine.json(&["data", "list"], "")["datasets"].as_array().unwrap() {
        assert_eq!(dataset["status"], "ready");
        let (name, file) =
            (format!("dataset:{}", dataset["name"].as_str().unwrap()), dataset["file"].as_str().unwrap());
        let (found, expected) = (machine.json(&["inspect", &name], ""), &expected["files"][file]);
        assert!(
            (found["mean_speed_mps"].as_f64().unwrap() - expected["mean_speed_mps"].as_f64().unwrap()).abs() < 1e-3
        );
        let plan = std::fs::read_to_string(recording(expected["geometry"].as_str().unwrap())).unwrap();
        assert_eq!(corners(found["geometry"].as_str().unwrap()), corners(&plan));
    }
    assert!(machine.run(&["inspect", "dataset:corridor_uni", "--fps", "25"], "", 2).contains("leave out `--fps 25`"));
}
