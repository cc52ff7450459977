//! HTML and SVG. Text gets in only through the escaping here, so a user's name is never taken for markup.

use std::fmt::{Display, Write};

/// Elements and escaped text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Markup(String);

/// An element whose attributes are still being added.
#[must_use]
pub(crate) struct Tag {
    name: &'static str,
    start: String,
}

pub(crate) fn tag(name: &'static str) -> Tag {
    Tag { name, start: format!("<{name}") }
}

impl Tag {
    pub(crate) fn with(self, name: &'static str, value: impl Display) -> Self {
        self.with_text(name, &value.to_string())
    }

    fn with_text(mut self, name: &'static str, value: &str) -> Self {
        let _ = write!(self.start, " {name}=\"");
        escape(value, &mut self.start);
        self.start.push('"');
        self
    }

    pub(crate) fn with_some(self, name: &'static str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    pub(crate) fn class(self, class: &str) -> Self {
        self.with_text("class", class)
    }

    pub(crate) fn text(self, text: &str) -> Markup {
        self.around(&Markup::text(text))
    }

    pub(crate) fn holding(self, content: impl IntoIterator<Item = Markup>) -> Markup {
        self.around(&content.into_iter().collect())
    }

    pub(crate) fn around(self, content: &Markup) -> Markup {
        Markup(format!("{}>{}</{}>", self.start, content.0, self.name))
    }

    /// For SVG shapes, and HTML's void elements.
    pub(crate) fn empty(self) -> Markup {
        Markup(self.start + "/>")
    }

    /// A script or a style sheet of our own, whose content HTML takes literally.
    pub(super) fn code(self, code: &str) -> Markup {
        self.around(&Markup(code.to_owned()))
    }
}

impl Markup {
    pub(crate) fn text(text: &str) -> Self {
        let mut escaped = String::with_capacity(text.len());
        escape(text, &mut escaped);
        Self(escaped)
    }

    /// Data for the page's scripts. Without a `<`, nothing in it can end the element.
    pub(crate) fn data(id: &str, value: &serde_json::Value) -> Self {
        tag("script").with("type", "application/json").with("id", id).code(&value.to_string().replace('<', "\\u003c"))
    }

    pub(crate) fn push(&mut self, more: Self) {
        self.0.push_str(&more.0);
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromIterator<Self> for Markup {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

fn escape(text: &str, out: &mut String) {
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            // XML cannot hold these at all.
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => out.push(' '),
            _ => out.push(letter),
        }
    }
}
