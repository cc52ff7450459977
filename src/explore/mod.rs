//! The explorer: a local page on which the detector's settings are changed, and every view follows.

mod choice;
mod server;

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::anomaly::{Measure, Operator, Rates, Scale, Settings};
use crate::error::Result;
use crate::report::markup::tag;
use crate::report::{Direction, Findings, Page, Subject};
use choice::Choice;
pub(crate) use server::Server;

/// The tracks that the explorer was started with. It never reads anything else.
pub(crate) struct Explorer {
    tracks: Subject,
    reference: Option<Subject>,
    /// The settings that it starts with, before the body's defaults are filled in.
    start: Settings,
    body: Scale,
    /// The last floor, which holds for both directions.
    floor: Mutex<Option<(Settings, Rates)>>,
}

impl Explorer {
    pub(crate) fn new(tracks: Subject, reference: Option<Subject>, start: Settings, body: Scale) -> Self {
        Self { tracks, reference, start, body, floor: Mutex::new(None) }
    }

    fn page(&self) -> String {
        let mut page = Page::new("Explorer", &self.tracks.name()).live(include_str!("explorer.js"));
        self.tracks.store(&mut page, Direction::Outliers);
        self.reference.iter().for_each(|reference| reference.store(&mut page, Direction::Missing));
        let setup = json!({
            "choice": Choice::of(&self.start),
            "measures": Measure::ALL.map(Measure::name),
            "operators": Operator::ALL.map(Operator::name),
            "hasReference": self.reference.is_some(),
            "hasWalls": self.reference.as_ref().unwrap_or(&self.tracks).tracks.geometry.is_some(),
        });
        page.store_as("setup", &setup);
        page.add(tag("div").with("id", "explorer").around(&tag("noscript").text("The explorer needs JavaScript.")));
        page.html()
    }

    fn findings(&self, choice: &Choice) -> Result<Findings<'_>> {
        let settings = choice.applied_to(&self.start)?.resolved(self.body);
        let mut findings = Findings::of(&self.tracks, self.reference.as_ref(), &settings)?;
        let known = self.floor.lock().ok().and_then(|floor| floor.clone());
        findings.floor = known.filter(|known| known.0 == settings).map(|known| known.1);
        Ok(findings)
    }

    /// Every view, and the settings as a table. The verdict lacks its floor unless that is known.
    fn views(&self, choice: &Choice) -> Result<Value> {
        let (findings, mut page) = (self.findings(choice)?, Page::default());
        findings.summarise(&mut page);
        findings.show(&mut page, choice.direction);
        Ok(json!({
            "summary": page.summary().as_str(),
            "hasFloor": findings.floor.is_some(),
            "views": page.content().as_str(),
            "table": choice::table(&choice.applied_to(&self.start)?, self.body)?,
        }))
    }

    /// The verdict with its floor, which takes twenty more fits.
    fn summary(&self, choice: &Choice) -> Result<Value> {
        let (mut findings, mut page) = (self.findings(choice)?, Page::default());
        let floor = findings.measure_floor();
        if let Ok(mut known) = self.floor.lock() {
            *known = Some((findings.detector.settings().clone(), floor));
        }
        findings.summarise(&mut page);
        Ok(json!({ "summary": page.summary().as_str() }))
    }
}
