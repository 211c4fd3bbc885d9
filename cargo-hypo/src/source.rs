//! A Rust file, and edits to it that keep every other byte.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use syn::spanned::Spanned;

use crate::files;

/// A file that parses. Offsets count bytes of `text`.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    pub syntax: syn::File,
    /// The byte order mark and shebang, which the parser's spans leave out.
    skipped: usize,
}

/// Text to put in place of a range. Its line breaks become those of the file.
#[derive(Clone, Debug)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(offset..offset, text)
    }
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read(path)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let syntax = syn::parse_file(&text).map_err(|error| {
            let line = error.span().start().line;
            anyhow!("{}:{line}: this file does not parse: {error}", files::shown(path))
        })?;
        let mark = text.len() - text.strip_prefix('\u{feff}').unwrap_or(&text).len();
        let skipped = mark + syntax.shebang.as_ref().map_or(0, String::len);
        Ok(Self { path: path.to_owned(), text, syntax, skipped })
    }

    /// Where a node of `syntax`, or a span of one, stands.
    pub fn range(&self, node: &impl Spanned) -> Range<usize> {
        let range = node.span().byte_range();
        range.start + self.skipped..range.end + self.skipped
    }

    /// The number, from 1, of the line that holds `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }

    /// The start of the line that holds `offset`, after any byte order mark.
    pub fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(self.skipped.min(offset), |at| at + 1)
    }

    /// The spaces and tabs that start the line that holds `offset`.
    pub fn indent(&self, offset: usize) -> &str {
        let line = &self.text[self.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The text after `edits`. Insertions at one offset keep their order.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Result<String> {
        let name = files::shown(&self.path);
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let mut text = String::new();
        let mut done = 0;
        for Edit { range, text: new } in edits {
            ensure!(done <= range.start, "{name}:{}: two edits overlap", self.line(range.start));
            text += &self.text[done..range.start];
            text += &new.replace("\r\n", "\n").replace('\n', self.line_break(range.start));
            done = range.end;
        }
        text += &self.text[done..];
        syn::parse_file(&text).map_err(|error| {
            let line = error.span().start().line;
            anyhow!("{name} is left as it was: edited, its line {line} would not parse ({error})")
        })?;
        Ok(text)
    }

    /// Replaces the file on disk, atomically, with the text from [`Self::edited`].
    pub fn save(&self, text: &str) -> Result<()> {
        let unchanged = files::read(&self.path)? == self.text;
        ensure!(unchanged, "{} changed meanwhile; run the command again", files::shown(&self.path));
        files::write(&self.path, text)
    }

    /// How the line that holds `offset` ends, or the line before it if it is the last.
    fn line_break(&self, offset: usize) -> &'static str {
        let next = self.text[offset..].find('\n').map(|at| offset + at);
        match next.or_else(|| self.text.rfind('\n')) {
            Some(at) if self.text[..at].ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(text: &str) -> String {
        let source = Source::parse(Path::new("a.rs"), text.to_owned()).unwrap();
        let at = source.range(source.syntax.items.last().unwrap()).start;
        let line = format!("{}#[mark]\n", source.indent(at));
        source.edited(vec![Edit::insert(source.line_start(at), line)]).unwrap()
    }

    #[test]
    fn an_edit_keeps_marks_line_breaks_tabs_and_comments() {
        assert_eq!(marked("\u{feff}fn a() {}"), "\u{feff}#[mark]\nfn a() {}");
        assert_eq!(
            marked("\u{feff}// é𝄞\r\n\tfn a() {}"),
            "\u{feff}// é𝄞\r\n\t#[mark]\r\n\tfn a() {}"
        );
        assert_eq!(marked("#!/bin/x\n fn a() {}\n"), "#!/bin/x\n #[mark]\n fn a() {}\n");
    }

    #[test]
    fn what_does_not_parse_is_refused_with_its_line() {
        let error = Source::parse(Path::new("a.rs"), "\nfn a() { let }".into()).err().unwrap();
        assert!(error.to_string().starts_with("a.rs:2: this file does not parse"), "{error}");
        let source = Source::parse(Path::new("a.rs"), "fn a() {}".into()).unwrap();
        assert!(source.edited(vec![Edit::insert(0, "}")]).is_err());
    }

    #[test]
    fn a_file_that_changed_after_it_was_read_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.rs");
        files::write(&path, "fn a() {}").unwrap();
        let source = Source::read(&path).unwrap();
        files::write(&path, "fn b() {}").unwrap();
        assert!(source.save("fn c() {}").is_err());
        assert_eq!(files::read(&path).unwrap(), "fn b() {}");
    }
}
