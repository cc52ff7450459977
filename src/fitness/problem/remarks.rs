//! Gathers the notes and warnings of a problem's parts.

use crate::fitness::part::Part;
use crate::fitness::setup::Setup;
use crate::fitness::{caveats, idle};
use crate::genome::Space;

/// Sentences about one of `parts`, with its name if there are several.
fn about(part: &Part, parts: &[Part], sentences: impl IntoIterator<Item = String>) -> Vec<String> {
    sentences.into_iter().map(|text| if parts.len() > 1 { format!("{}: {text}", part.name) } else { text }).collect()
}

pub(super) fn notes(setup: &Setup, parts: &[Part], space: &Space) -> Vec<String> {
    let mut notes = setup.notices.clone();
    for (part, (_, spec)) in parts.iter().zip(setup.specs()) {
        let own = part.staged().into_iter().flat_map(|(scene, _)| &scene.replay).flat_map(|replay| &replay.notes);
        let pooled = part.reference.as_ref().is_some_and(|reference| reference.detector.pools_groups());
        let pooled =
            pooled.then(|| "a group of the reference is too small, so all agents are compared as one".to_owned());
        let own = own.cloned().chain(pooled).chain(caveats::uncounted_dead(part));
        let own = own.chain(part.reference.iter().flat_map(|reference| reference.comparisons.notes()));
        notes.extend(about(part, parts, own.chain(idle::of_part(setup, spec, part))));
    }
    notes.extend(idle::of_whole(setup, parts, space));
    notes
}

pub(super) fn warnings(setup: &Setup, parts: &[Part]) -> Vec<String> {
    let of_parts = parts.iter().flat_map(|part| {
        let of_areas = part.measures.iter().flat_map(|measures| measures.sites.warnings());
        about(part, parts, caveats::warnings(part).into_iter().chain(of_areas))
    });
    setup.warnings.iter().cloned().chain(of_parts).collect()
}
