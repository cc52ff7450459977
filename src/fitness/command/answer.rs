//! The lines that a program prints: answers, and everything else.

use std::io::{self, BufRead, Read};

use indexmap::IndexMap;
use serde_json::Value;

use crate::text::excerpt;

/// The longest answer. The rest of a longer line is dropped unread.
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_OBJECTIVES: usize = 1_000;
const MAX_NAME_BYTES: usize = 200;

/// The objectives, or what is wrong with the line. A `null` is NaN.
pub(crate) type Answer = Result<IndexMap<String, f64>, String>;

/// Reads the next line into `line`, cut one byte past the limit. False at the end of the output.
pub(crate) fn next_line(output: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let count = output.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', line)?;
    if count > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        output.skip_until(b'\n')?;
    }
    Ok(count > 0)
}

/// `None` for a line that is not meant as an answer.
pub(crate) fn parse(line: &[u8]) -> Option<Answer> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim_start_matches('\u{feff}').trim();
    if !text.starts_with('{') {
        return None;
    }
    let objectives = match serde_json::from_str::<Value>(text) {
        _ if line.len() > MAX_LINE_BYTES => Err(format!("it is past the limit of {} MiB", MAX_LINE_BYTES >> 20)),
        Ok(answer) => objectives_of(&answer),
        // Python's `json.dumps` writes NaN, and its `print` single quotes.
        Err(cause) if text.contains("objectives") => Err(format!("it is not one line of JSON ({cause})")),
        Err(_) => return None,
    };
    Some(objectives.map_err(|fault| format!("gave the bad answer `{}`: {fault}", excerpt(text))))
}

/// What a program did wrong, if the end of its `output` or of its `errors` has an answer where none is read.
pub(super) fn misplaced(output: &str, errors: &str) -> Option<String> {
    let opening = |text: &str| {
        let opens = |rest: &str| rest.trim_start().strip_prefix(':').is_some_and(|rest| rest.trim().starts_with('{'));
        text.rmatch_indices("\"objectives\"").find(|(at, key)| opens(&text[at + key.len()..])).map(|(at, _)| at)
    };
    let Some(at) = opening(output) else {
        let is_last = opening(errors).is_some() && errors.ends_with('}');
        return is_last.then(|| "printed its answer to standard error: print it to standard output".into());
    };
    let line = output[output[..at].rfind('\n').map_or(0, |end| end + 1)..].lines().next()?.trim();
    Some(if line.starts_with('{') {
        "did not end the line of its answer: print a line break after it".into()
    } else if line.starts_with('"') || line.matches('{').count() > line.matches('}').count() {
        "spread its answer over several lines: print it as one line, without indentation".into()
    } else {
        format!("printed other text before its answer, in `{}`: give the answer a line of its own", excerpt(line))
    })
}

pub(super) fn objectives_of(answer: &Value) -> Answer {
    let objectives = answer["objectives"].as_object().ok_or("it has no object `objectives`")?;
    if objectives.len() > MAX_OBJECTIVES {
        return Err(format!("its objectives are past the limit of {MAX_OBJECTIVES}"));
    }
    let objective = |(name, value): (&String, &Value)| {
        if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
            return Err(format!("an objective's name must be one line of 1 to {MAX_NAME_BYTES} bytes"));
        }
        let number = if value.is_null() { Some(f64::NAN) } else { value.as_f64() };
        number.map(|number| (name.clone(), number)).ok_or_else(|| format!("`{name}` is not a number"))
    };
    objectives.iter().map(objective).collect()
}
