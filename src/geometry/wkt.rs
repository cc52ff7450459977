//! Floor plans as well-known text.

use std::path::Path;

use wkt::Wkt;
use wkt::types::LineString;

use super::polygon::check_coordinates;
use super::{Geometry, Point, Polygon};
use crate::error::{Error, Result, unknown_name};
use crate::text::{self, excerpt};

const MAX_NESTING: usize = 32;
const MAX_VERTICES: usize = 100_000;

const COLLECTION: &str = "GEOMETRYCOLLECTION";
const KINDS: [&str; 6] = ["POLYGON", "MULTIPOLYGON", "LINESTRING", "MULTILINESTRING", "LINEARRING", COLLECTION];
const EXAMPLE: &str = "WKT looks like `POLYGON ((0 0, 4 0, 4 3, 0 3, 0 0))` or `LINESTRING (0 0, 4 0)`, in metres";

impl Geometry {
    /// Reads a file of WKT.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::from_wkt(&text::read(path)?).map_err(|error| error.in_file(path))
    }

    /// Reads one or more geometries. Heights are dropped, and `#`, `//` and `--` start comments.
    pub(crate) fn from_wkt(text: &str) -> Result<Self> {
        let mut plan = Self::default();
        let mut tokens = tokens(text).peekable();
        let mut open_collections = Vec::new();
        let mut vertices = 0;
        while let Some((line, token)) = tokens.next() {
            let word = token.to_ascii_uppercase();
            match word.as_str() {
                "," | ";" => continue,
                ")" if open_collections.pop().is_some() => continue,
                _ if word.starts_with("SRID=") => continue,
                _ => {}
            }
            let kind = kind_of(&word).map_err(|error| error.at_line(line))?;
            tokens.next_if(|(_, tag)| ["Z", "M", "ZM"].iter().any(|known| tag.eq_ignore_ascii_case(known)));
            if tokens.next_if(|(_, token)| token.eq_ignore_ascii_case("EMPTY")).is_some() {
                continue;
            }
            if tokens.next_if(|&(_, token)| token == "(").is_none() {
                return Err(malformed(format!("`(` must follow {kind}")).at_line(line));
            }
            if kind != COLLECTION {
                let body = flat_body(&mut tokens, &mut vertices);
                body.and_then(|body| plan.add(kind, &body)).map_err(|error| error.at_line(line))?;
            } else if open_collections.len() < MAX_NESTING {
                open_collections.push(line);
            } else {
                return Err(malformed(format!("collections nest more than {MAX_NESTING} deep")).at_line(line));
            }
        }
        match open_collections.pop() {
            Some(line) => Err(malformed("a `(` is never closed").at_line(line)),
            None if plan == Self::default() => Err(malformed("there is no polygon or line")),
            None => Ok(plan),
        }
    }

    fn add(&mut self, kind: &str, body: &str) -> Result<()> {
        let shape: Wkt<f64> = format!("{kind} {body}")
            .parse()
            .map_err(|cause| malformed(format!("this {kind} is malformed: {cause}")))?;
        let (polygons, lines) = match shape {
            Wkt::Polygon(polygon) => (vec![polygon], Vec::new()),
            Wkt::MultiPolygon(polygons) => (polygons.into_inner().0, Vec::new()),
            Wkt::LineString(line) => (Vec::new(), vec![line]),
            Wkt::MultiLineString(lines) => (Vec::new(), lines.into_inner().0),
            _ => return Err(malformed(format!("a {kind} is no wall"))),
        };
        for polygon in polygons {
            let mut rings = polygon.rings().iter().map(|ring| {
                let mut ring = points(ring);
                if ring.len() > 1 && ring.first() == ring.last() {
                    ring.pop();
                }
                ring
            });
            if let Some(outer) = rings.next() {
                let polygon = Polygon { outer, holes: rings.collect() };
                polygon.check()?;
                self.areas.push(polygon);
            }
        }
        for line in lines.iter().map(points).filter(|line| !line.is_empty()) {
            check_coordinates(&line)?;
            if line.len() < 2 {
                return Err(malformed("a line needs at least 2 different points"));
            }
            self.lines.push(line);
        }
        Ok(())
    }

    /// One geometry on one line, which [`Self::from_wkt`] reads back exactly unless the plan is empty.
    pub(crate) fn to_wkt(&self) -> String {
        fn list(items: impl Iterator<Item = String>) -> String {
            format!("({})", items.collect::<Vec<_>>().join(", "))
        }
        let point = |[x, y]: &Point| format!("{x} {y}");
        let ring = |ring: &Vec<Point>| list(ring.iter().chain(ring.first()).map(point));
        let areas = self.areas.iter().map(|area| format!("POLYGON {}", list(area.rings().map(ring))));
        let lines = self.lines.iter().map(|line| format!("LINESTRING {}", list(line.iter().map(point))));
        match self.areas.len() + self.lines.len() {
            0 => format!("{COLLECTION} EMPTY"),
            1 => areas.chain(lines).collect(),
            _ => format!("{COLLECTION} {}", list(areas.chain(lines))),
        }
    }
}

fn malformed(message: impl Into<String>) -> Error {
    Error::input(message).remedy(EXAMPLE)
}

fn kind_of(word: &str) -> Result<&'static str> {
    match KINDS.into_iter().find(|kind| matches!(word.strip_prefix(kind), Some("" | "Z" | "M" | "ZM"))) {
        Some(kind) => Ok(kind),
        None if word.starts_with(char::is_alphabetic) => Err(unknown_name("kind of geometry", &excerpt(word), KINDS)),
        None => Err(malformed(format!("found `{}` where a geometry should start", excerpt(word)))),
    }
}

/// Words, numbers and punctuation, each with its line.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    const PUNCTUATION: [char; 4] = ['(', ')', ',', ';'];
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.zip(1..).flat_map(|(line, number)| {
        let comment = ["#", "//", "--"].iter().filter_map(|mark| line.find(mark)).min();
        line[..comment.unwrap_or(line.len())]
            .split(|letter: char| letter.is_whitespace() || ['"', '\u{feff}'].contains(&letter))
            .flat_map(|word| word.split_inclusive(PUNCTUATION))
            .flat_map(|word| <[&str; 2]>::from(word.split_at(word.trim_end_matches(PUNCTUATION).len())))
            .filter(|token| !token.is_empty())
            .map(move |token| (number, token))
    })
}

/// The text of one geometry from its first `(`, just read, to its last `)`, with only x and y of each point.
/// The `wkt` crate knows no lines, and refuses heights that are not announced with `Z`.
fn flat_body<'a>(tokens: &mut impl Iterator<Item = (usize, &'a str)>, vertices: &mut usize) -> Result<String> {
    let mut body = String::from("(");
    let (mut depth, mut numbers) = (1, 0);
    let mut dimensions = None;
    for (line, token) in tokens {
        let fault = |message: String| Err(malformed(message).at_line(line));
        match token.parse::<f64>() {
            Ok(value) => {
                numbers += 1;
                if numbers <= 2 {
                    check_coordinates(&[[value, 0.0]]).map_err(|error| error.at_line(line))?;
                    body.extend([token, " "]);
                }
                continue;
            }
            Err(_) if token == "(" => depth += 1,
            Err(_) if token == ")" => depth -= 1,
            Err(_) if token == "," || token.eq_ignore_ascii_case("EMPTY") => {}
            Err(_) => return fault(format!("found `{}` where a number or `)` should be", excerpt(token))),
        }
        if numbers > 0 {
            if !(2..=4).contains(&numbers) || *dimensions.get_or_insert(numbers) != numbers {
                return fault(format!("a point has {numbers} number(s), not {}", dimensions.unwrap_or(2)));
            }
            *vertices += 1;
            if *vertices > MAX_VERTICES {
                let error = Error::input(format!("there are more than {MAX_VERTICES} points"));
                return Err(error.at_line(line).remedy("simplify the plan"));
            }
        }
        numbers = 0;
        body.push_str(token);
        if depth == 0 {
            return Ok(body);
        }
    }
    Err(malformed("a `(` is never closed"))
}

fn points(line: &LineString<f64>) -> Vec<Point> {
    let mut points: Vec<Point> = line.coords().iter().map(|coord| [coord.x, coord.y]).collect();
    points.dedup();
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_reads_as_the_same_plan() {
        let clean = Geometry {
            openings: None,
            areas: vec![Polygon { outer: vec![[0.0, 0.0], [4.0, 0.0], [4.0, 3.5]], holes: Vec::new() }],
            lines: vec![vec![[1.0, -1.0], [2.0, 0.1]]],
        };
        for text in [
            &clean.to_wkt(),
            "\u{feff}# hall\r\npolygon((0 0,4 0,4 0,4 3.5))\r\n\r\nLineString(1 -1, 2 .1) -- a rail",
            "SRID=0;MULTIPOLYGON Z (((0 0 1, 4 0 1, 4 3.5 1, 0 0 1))); MULTILINESTRING ((1 -1 7, 2 1e-1 7))",
            "GEOMETRYCOLLECTION (POLYGON EMPTY, GEOMETRYCOLLECTION (POLYGONZ ((0 0 0, 4 0 0, 4 3.5 0))),\n\
             LINESTRING (1 -1, +2 0.1))",
        ] {
            assert_eq!(Geometry::from_wkt(text).unwrap(), clean, "{text}");
        }
        assert_eq!(clean.bounds(), Some([[0.0, -1.0], [4.0, 3.5]]));
    }

    #[test]
    fn a_bad_plan_is_refused_with_its_line() {
        for (text, expected) in [
            ("# nothing", "no polygon or line"),
            ("\nPOLYGN ((0 0, 1 0, 1 1))", "line 2: unknown kind of geometry"),
            ("POLYGON ((0 0,\n1 nan, 1 1))", "line 2: the coordinate NaN is not finite"),
            ("LINESTRING (0 0, 5e9 0)", "from the origin"),
            ("LINESTRING (0 0, 1 0 1 1)", "4 number(s), not 2"),
            ("LINESTRING (1 1, 1 1)", "2 different points"),
            ("POLYGON ((0 0, 1 1, 0 0))", "at least 3 points"),
            ("POLYGON ((0 0, 1 1, 2 2))", "no area"),
            ("POLYGON ((0 0, 2 2, 2 0, 0 3))", "crosses itself"),
            ("POLYGON ((0 0, 1 0, 1 1), (5 5, 6 5, 6 6))", "outside its polygon"),
            ("POLYGON (0 0, 1 0, 1 1)", "malformed"),
            ("POLYGON ((0 0, 1 0, 1 1)", "line 1: a `(` is never closed"),
            ("LINESTRING (0 0, 1 1))", "where a geometry should start"),
            (&"GEOMETRYCOLLECTION (".repeat(100_000), "nest more than"),
            (&format!("LINESTRING ({}0 0)", "0 0, 1 1, ".repeat(MAX_VERTICES / 2)), "more than 100000 points"),
        ] {
            let message = Geometry::from_wkt(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
