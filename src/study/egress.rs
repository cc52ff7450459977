//! An egress study and a verification as text, the runs that a precision still takes, and the drawing of a plan.

use std::path::Path;

use super::terminal::table;
use crate::analysis::{Design, Estimate, Study, Verified, seconds, verification_verdict};
use crate::error::Result;
use crate::experiment::{Experiment, Results, Runner};
use crate::report::format::{number, word};
use crate::stats::Summary;

impl Experiment {
    /// The same experiment with more runs, if its `results` have not reached its `precision` and `max_runs` allows more.
    ///
    /// [`run`](Self::run) goes on in this way by itself. A caller of [`prepare`](Self::prepare) asks after each round.
    pub fn towards_precision(&self, results: &Results) -> Option<Self> {
        let least_runs = results.manifest.precision.and_then(|_| Study::of(results)?.next_runs())?;
        let mut more = self.clone();
        more.least_runs = least_runs;
        Some(more)
    }

    /// Draws the walls, starts, exits and routes of its scenarios as an SVG file, as `evocrowd check --out plan.svg`
    /// does. Nothing is simulated.
    ///
    /// # Errors
    ///
    /// If a file or a setting is wrong, no scenario has a floor of its own, or `path` is another program's drawing.
    pub fn draw_plan(&self, path: impl AsRef<Path>) -> Result<()> {
        let plan = Runner::new(self.threads)?.plan(self, None)?;
        let mut seen = indexmap::IndexSet::new();
        let mut scenes = Vec::new();
        for cell in &plan.manifest.cells {
            if seen.insert(plan.manifest.problem(cell).setup["scenario"].to_string()) {
                let swept =
                    cell.all_shown().map(|(key, value)| format!(", {key}={}", crate::experiment::swept_label(&value)));
                scenes.push((swept.collect::<String>(), cell.problem));
            }
        }
        if scenes.len() > MAX_PLANS {
            tracing::warn!("only the first {MAX_PLANS} of the {} scenarios are drawn", scenes.len());
        }
        let problems = scenes.into_iter().take(MAX_PLANS).map(|(swept, index)| Ok((swept, plan.problem(index)?)));
        crate::report::write_plans(&problems.collect::<Result<Vec<_>>>()?, path.as_ref())
    }
}

/// The most scenarios in a drawing.
const MAX_PLANS: usize = 40;

pub(super) fn text(study: &Study) -> String {
    let mean = |time: Option<Estimate>| time.map_or("-".into(), |time| seconds(time.summary.mean));
    let interval = |time: Option<Estimate>| {
        time.and_then(|it| it.interval()).map_or("-".into(), |it| it.map(seconds).join(" to "))
    };
    let shown = |value: Option<f64>| value.map_or("-".into(), seconds);
    let times = |design: &Design| {
        let (counts, [all, most]) = ([design.runs.len(), design.unfinished()].map(|it| it.to_string()), design.times);
        let times = [mean(all), interval(all), shown(design.median()), shown(design.worst()), mean(most)];
        [design.name.clone()].into_iter().chain(counts).chain(times).collect()
    };
    let header = ["design", "runs", "unfinished", "mean", "95% interval", "median", "worst", "95% are out"];
    let mut parts = vec![format!(
        "Seconds until everybody is out\n{}",
        table(&header, &Vec::from_iter(study.designs.iter().map(times)))
    )];

    let savings = Vec::from_iter(study.savings.iter().map(|saving| {
        let [design, baseline] = [saving.design, saving.baseline].map(|index| study.designs[index].name.clone());
        vec![design, baseline, saving.pairs.to_string(), mean(saving.times[0]), interval(saving.times[0])]
    }));
    let header = ["design", "against", "pairs", "saves", "95% interval"];
    parts.extend(
        (!savings.is_empty()).then(|| format!("Seconds saved, on the same seeds\n{}", table(&header, &savings))),
    );

    let exits = study.designs.iter().flat_map(|design| {
        design.exits().into_iter().map(|exit| {
            let flow = exit.flow.map_or("-".into(), |flow| format!("{:.2}", flow.mean));
            let [people, last] = [exit.people, exit.last].map(|it| shown(it.map(|it| it.mean)));
            vec![
                design.name.clone(),
                exit.number.to_string(),
                format!("({}, {})", exit.at[0], exit.at[1]),
                people,
                flow,
                last,
            ]
        })
    });
    let header = ["design", "exit", "at", "people", "per second", "last out"];
    parts.push(format!("Exits, as means over the runs\n{}", table(&header, &Vec::from_iter(exits))));
    parts.push(format!("{}\n{}\n", study.verdict(), study.remarks().join("\n")));
    parts.join("\n")
}

pub(super) fn verification(rows: &[Verified]) -> String {
    let row = |row: &Verified| {
        let mean = |value: &Option<Summary>| value.map_or("-".into(), |it| number(it.mean));
        let unfinished = if row.unfinished > 0 { format!("{} of {}", row.unfinished, row.runs) } else { String::new() };
        let means = Vec::from_iter(row.values.iter().map(mean)).join(", ");
        vec![
            row.name.into(),
            row.subject.clone(),
            word(row.finding),
            row.test.value.clone(),
            row.test.limit(),
            unfinished,
            means,
        ]
    };
    let header = ["test", "cell", "result", "value", "limit", "unfinished", "means"];
    format!("{}\n{}\n", table(&header, &Vec::from_iter(rows.iter().map(row))), verification_verdict(rows))
}
