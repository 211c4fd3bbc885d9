//! Moves inputs between the corpus and a folder with a file for each, as libFuzzer keeps them.
//!
//! A file stands for the property's first argument that is bytes or text.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::evaluator::{Halt, SharingExecutor, unusable};
use super::{CorpusEntry, CorpusFile, Folder, Task};
use crate::choice::buffer::Buffer;
use crate::choice::{Choice, Constraint, Label, MAX_CHOICES, Record, SpanKind, SpanTree, Token};
use crate::config::Property;
use crate::config::settings::Config;
use crate::exec::{Executor, Input, RunOptions, Verdict};
use crate::output::database::Store;
use crate::output::report::counted;
use crate::output::sections;
use crate::phases::mutate::words::{element, letters};
use crate::sample::Plan;
use crate::util::terminal;

/// How many random examples are looked at to find the argument.
const PROBES: u64 = 200;

/// A byte takes two choices.
const LARGEST_FILE: u64 = MAX_CHOICES as u64 / 2 - 1;

struct Transfer<'t, 'a> {
    property: &'t Property,
    executor: &'t mut SharingExecutor<'a>,
    /// The index of the argument, and the constraint of each of its bytes or characters.
    argument: usize,
    letter: Constraint,
}

/// Does [`Task::Import`] or [`Task::Export`], and gives a summary.
pub(crate) fn run(
    property: &Property,
    config: &Config,
    executor: &mut SharingExecutor<'_>,
) -> Result<String, Halt> {
    let (state, own) = (executor.state, Folder::around(executor.state));
    let folder = fs::read(state.argument_file()).map_err(|error| unusable(&own, &error))?;
    let folder = PathBuf::from(OsString::from_vec(folder));
    let mut corpus = own.corpus().map_err(|error| unusable(&own, &error))?;
    let (argument, letter) = find_argument(executor).ok_or_else(|| {
        let (name, file, line) = (property.identity.path(), property.identity.file, property.identity.line);
        Halt::Error(format!(
            "{name} has no argument of bytes or text, such as a `Vec<u8>` or a `String`\n  at {file}:{line}"
        ))
    })?;
    let mut transfer = Transfer { property, executor, argument, letter };
    let result = if state.task() == Task::Import {
        transfer.import(&folder, &mut corpus)
    } else {
        let store = config.database.as_ref().map(|file| Store::new(file, property.identity.key()));
        let mut inputs = store.as_ref().map(Store::kept).unwrap_or_default();
        inputs.extend(corpus.examples().values().map(|entry| entry.buffer.clone()));
        transfer.export(&inputs, &folder)
    };
    result.map_err(|error| Halt::Error(format!("cannot use {}: {error}", folder.display())))
}

fn find_argument(executor: &mut SharingExecutor<'_>) -> Option<(usize, Constraint)> {
    let found = (0..PROBES).filter_map(|index| {
        let input = Input::random(Plan { seed: 0, index });
        let tree = SpanTree::new(executor.run(input, RunOptions::PREVIEW).record);
        tree.children(0).into_iter().enumerate().find_map(|(argument, section)| {
            let slots = tree.values_in(&tree.nodes[section].slots);
            let letter = tree.constraint(*slots.first()?);
            let is_letter = letter.is_byte() || matches!(letter, Constraint::Char(_));
            // A flag before each letter, and one at the end, are all its other choices.
            let is_one_list = tree.nodes[section].slots.len() == 2 * slots.len() + 1
                && slots.iter().all(|&slot| tree.element_of(slot).is_some());
            (is_letter && is_one_list).then(|| (argument, letter.clone()))
        })
    });
    found.min_by_key(|&(argument, _)| argument)
}

impl Transfer<'_, '_> {
    fn import(&mut self, folder: &Path, corpus: &mut CorpusFile) -> std::io::Result<String> {
        let (mut folders, mut added, mut files) = (vec![folder.to_owned()], Vec::new(), 0);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder)? {
                let (path, is_folder) =
                    entry.and_then(|e| Ok((e.path(), e.file_type()?.is_dir())))?;
                if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
                    continue;
                } else if is_folder {
                    folders.push(path);
                    continue;
                }
                files += 1;
                match self.read(&path) {
                    Ok(buffer) => added.push(CorpusEntry::of_unknown_origin(buffer.to_bytes())),
                    Err(cause) => {
                        terminal::warn(format_args!("{} is left out: {cause}", path.display()))
                    }
                }
            }
        }
        let known = corpus.examples().len();
        corpus.update(&added, &[])?;
        let new = corpus.examples().len().saturating_sub(known);
        Ok(format!("{} of {} ({new} new)", added.len(), counted(files, "file")))
    }

    /// The buffer that gives the file's contents as the argument, or why there is none.
    fn read(&mut self, file: &Path) -> Result<Buffer, String> {
        let metadata = file.metadata().map_err(|error| error.to_string())?;
        if !metadata.is_file() || metadata.len() > LARGEST_FILE {
            return Err(format!("it is not a file of at most {LARGEST_FILE} bytes"));
        }
        let bytes = fs::read(file).map_err(|error| error.to_string())?;
        let choices = letters(&self.letter, &bytes).ok_or("it is not UTF-8")?;
        let section = Token::Open(Label::plain(SpanKind::Section));
        let mut tokens = [section, Token::Close].repeat(self.argument);
        tokens.extend([section, Token::Open(Label::plain(SpanKind::List))]);
        tokens.extend(choices.into_iter().flat_map(|choice| element(Token::Choice(choice))));
        tokens.extend([Token::Choice(Choice::Bool(false)), Token::Close, Token::Close]);
        let drawn = self.executor.run(Input::replay(&tokens), RunOptions::PREVIEW);
        if drawn.verdict != Verdict::Skipped || self.contents(&drawn.record) != bytes {
            return Err("the argument's strategy cannot give it".to_owned());
        }
        Ok(sections::to_buffer(self.property, &drawn.record, true))
    }

    fn export(&mut self, inputs: &[Vec<u8>], folder: &Path) -> std::io::Result<String> {
        fs::create_dir_all(folder)?;
        let mut names = std::collections::HashSet::new();
        for buffer in inputs.iter().flat_map(|bytes| Buffer::from_bytes(bytes)) {
            let tokens = sections::to_tokens(self.property, &buffer);
            let drawn = self.executor.run(Input::replay(&tokens), RunOptions::PREVIEW);
            let contents = self.contents(&drawn.record);
            let name = CorpusFile::name(&contents);
            if names.insert(name) {
                fs::write(folder.join(format!("{name:016x}")), contents)?;
            }
        }
        Ok(counted(names.len() as u64, "file"))
    }

    /// The bytes of the argument in `record`.
    fn contents(&self, record: &Record) -> Vec<u8> {
        let section = record.sections().get(self.argument).cloned().unwrap_or_default();
        let mut bytes = Vec::new();
        for token in &record.tokens[section] {
            match *token {
                Token::Choice(Choice::Char(c)) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
                Token::Choice(Choice::Int(byte)) => bytes.push(byte as u8),
                _ => {}
            }
        }
        bytes
    }
}
