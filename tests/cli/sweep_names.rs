//! The names of a sweep's values.

use crate::results::{column, experiment, rows};

const KEY: &str = "controller.network.hidden";

fn sweep(values: &str) -> crate::support::Sandbox {
    experiment(&format!("runs = 1\nevaluations = 20\n[sweep]\n'{KEY}' = [{values}]"))
}

#[test]
fn a_name_stands_for_its_value_everywhere_and_changes_no_result() {
    let (plain, named) = (sweep("[], [3]"), sweep("{ name = 'no <hidden>/layer', value = [] }, [3]"));
    plain.ok(&["run", "x.toml", "--out", "out"]);
    assert!(named.ok(&["run", "x.toml", "--out", "out"]).contains("hidden=no <hidden>/layer"));
    let [before, after] = [&plain, &named].map(|sandbox| rows(sandbox, "out/runs.csv"));
    assert_eq!(column(&after, KEY), ["no <hidden>/layer", "[3]"]);
    for name in ["seed", "fitness"] {
        assert_eq!(column(&before, name), column(&after, name));
    }
    assert_eq!(after[0]["cell"], before[0]["cell"].replace("cmaes_", "cmaes_no--hidden--layer_"));
    assert_eq!(after[1]["cell"], before[1]["cell"]);
    for plot in ["sweep-controller-network-hidden-tiny", "curves-tiny"] {
        assert!(named.read(&format!("out/plots/{plot}.svg")).contains("no &lt;hidden&gt;/layer"), "{plot}");
    }
    // The folder's own copy of the file has the names too.
    assert!(named.stderr(&["run", "out/experiment.toml", "--out", "out"], 0).contains("2 of 2 runs are finished"));
    named.write("x.toml", plain.read("x.toml"));
    named.refused(&["run", "x.toml", "--out", "out"], &["no <hidden>/layer", "new folder"]);
}

#[test]
fn a_bad_name_is_refused_with_its_line() {
    for (values, fault) in [
        ("{ name = 'a', value = [1] }, { name = 'a', value = [2] }", "a name of its own"),
        ("{ name = '[2]', value = [1] }, [2]", "a name of its own"),
        ("{ name = 'a', value = [1] }, { name = 'b', value = [1] }", "list it once"),
        ("{ name = 'a', values = [1] }", "`name` and `value`"),
        ("{ name = ' ', value = [1] }", "1 to 40 letters"),
    ] {
        sweep(values).refused(&["check", "x.toml"], &["x.toml:5", fault]);
    }
}
