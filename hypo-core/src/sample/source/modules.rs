//! Reads the files of a workspace, by following each package's `mod` lines.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::cache::Stamps;
use super::lexer::{self, Lexeme};
use super::split::{CodePart, Link, split};
use super::test_strings;
use crate::util::sorting;

/// The most bytes that are read of one file. Longer ones are generated code.
const LONGEST: u64 = 2 << 20;

/// The tokens of one file that belong to one [`CodePart`].
pub(super) struct Code {
    pub(super) source: Rc<[u8]>,
    pub(super) tokens: Vec<Lexeme>,
    pub(super) part: CodePart,
    /// 0 in the package under test, 1 in a member that it depends on, 2 in another member.
    pub(super) distance: u32,
    /// The names of its file and of its folders in the package, without extensions.
    pub(super) names: Vec<Vec<u8>>,
}

impl Code {
    /// The text of the token at `index`, or nothing if there is none.
    #[inline(always)]
    pub(super) fn text(&self, index: usize) -> &[u8] {
        lexer::text_at(&self.source, &self.tokens, index)
    }
}

/// A file, and the folder that holds the files of its modules.
type Module = (PathBuf, PathBuf);

/// What has been read.
pub(super) struct ModuleReader {
    pub(super) codes: Vec<Code>,
    /// Every path whose change could change `codes`.
    pub(super) stamps: Stamps,
    /// The real paths of the folders outside which nothing is read.
    bounds: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    /// How many more tokens of each part are read.
    left: [usize; 3],
}

/// Reads the libraries and binaries of the workspace, and the tests and doc examples of the package
/// at `package_root`, in a fixed order. It stops at `budget` tokens of each.
pub(super) fn read(package_root: &Path, budget: usize) -> ModuleReader {
    let (root, packages) = workspace(package_root);
    let outlying = packages.iter().map(|package| &*package.root).filter(|p| !p.starts_with(&root));
    let bounds = [&root, package_root].into_iter().chain(outlying);
    let mut reader = ModuleReader {
        codes: Vec::new(),
        stamps: Stamps::default(),
        bounds: bounds.filter_map(|folder| folder.canonicalize().ok()).collect(),
        seen: HashSet::new(),
        left: [budget, budget, usize::MAX],
    };
    // The lock file changes when a pattern of `members` gains a package.
    reader.stamps.add(&root.join("Cargo.lock"));
    reader.stamps.add(&root.join("Cargo.toml"));
    for package in &packages {
        reader.stamps.add(&package.root.join("Cargo.toml"));
        let src = package.root.join("src");
        let mut entries = package.entry_files.clone();
        entries.extend([src.join("lib.rs"), src.join("main.rs")]);
        entries.extend(reader.targets(&src.join("bin")));
        let mut tests =
            reader.walk(package, entries.into_iter().map(with_own_folder), CodePart::Product);
        if package.distance == 0 {
            let targets = reader.targets(&package.root.join("tests"));
            tests.extend(targets.into_iter().map(with_own_folder));
            reader.walk(package, tests.into_iter(), CodePart::Tests);
        }
    }
    reader
}

impl ModuleReader {
    /// Reads `modules` and the files of the same `part` that they pull in. Gives the other files.
    fn walk(
        &mut self,
        package: &Package,
        modules: impl DoubleEndedIterator<Item = Module>,
        part: CodePart,
    ) -> Vec<Module> {
        let (mut pending, mut others): (Vec<Module>, _) = (modules.rev().collect(), Vec::new());
        while let Some((file, folder)) = pending.pop().filter(|_| self.left[part as usize] > 0) {
            let Some((source, names)) = self.open(&file, &package.root) else { continue };
            let (mut docs, mut links) = (Vec::new(), Vec::new());
            if file.extension().is_some_and(|extension| extension == "md") {
                docs = source;
            } else {
                links = self.add(package, source, &names, part, &mut docs);
            }
            if package.distance == 0 {
                let examples = test_strings::doc_examples(&docs);
                self.add(package, examples, &names, CodePart::Tests, &mut Vec::new());
            }
            let next = pending.len();
            for (link, linked) in links {
                let list = if linked == part { &mut pending } else { &mut others };
                list.extend(candidates(link, &file, &folder));
            }
            pending[next..].reverse();
        }
        others
    }

    /// The bytes and names of a file, unless it has been read or lies outside the workspace.
    fn open(&mut self, file: &Path, package_root: &Path) -> Option<(Vec<u8>, Vec<Vec<u8>>)> {
        self.stamps.add(file);
        let real = file.canonicalize().ok().filter(|real| real.is_file())?;
        let inside = self.bounds.iter().find_map(|bound| real.strip_prefix(bound).ok())?;
        let inside = package_root
            .canonicalize()
            .ok()
            .and_then(|root| real.strip_prefix(root).ok())
            .unwrap_or(inside);
        // A symbolic link has two names, and either may tell of credentials.
        let names = inside.iter().chain(file.file_name());
        let names =
            names.filter_map(|name| Some(Path::new(name).file_stem()?.as_encoded_bytes().into()));
        let (names, mut source) = (names.collect(), Vec::new());
        self.seen.insert(real).then_some(())?;
        File::open(file).ok()?.take(LONGEST).read_to_end(&mut source).ok()?;
        Some((source, names))
    }

    fn add(
        &mut self,
        package: &Package,
        source: Vec<u8>,
        names: &[Vec<u8>],
        whole: CodePart,
        docs: &mut Vec<u8>,
    ) -> Vec<(Link, CodePart)> {
        let split = split(&source, &lexer::tokens(&source, docs), whole);
        let (source, distance) = (Rc::<[u8]>::from(source), package.distance);
        for (mut tokens, part) in
            split.parts.into_iter().zip([CodePart::Product, CodePart::Tests, CodePart::Ignored])
        {
            let part =
                if part == CodePart::Tests && distance > 0 { CodePart::Ignored } else { part };
            tokens.truncate(self.left[part as usize]);
            self.left[part as usize] -= tokens.len();
            if !tokens.is_empty() {
                let (source, names) = (Rc::clone(&source), names.to_vec());
                self.codes.push(Code { source, tokens, part, distance, names });
            }
        }
        split.links
    }

    /// The files that cargo takes for targets in a folder such as `tests`.
    fn targets(&mut self, folder: &Path) -> Vec<PathBuf> {
        self.stamps.add(folder);
        let mut files: Vec<PathBuf> = (fs::read_dir(folder).into_iter().flatten().flatten())
            .map(|entry| entry.path())
            .map(|path| if path.is_dir() { path.join("main.rs") } else { path })
            .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
            .collect();
        sorting::sort(&mut files);
        files
    }
}

/// A package to read.
struct Package {
    root: PathBuf,
    /// The libraries and binaries that are not where cargo looks by default.
    entry_files: Vec<PathBuf>,
    /// As in [`Code`].
    distance: u32,
}

/// The root of a package's workspace, and its members.
#[cfg(feature = "toml")]
fn workspace(package_root: &Path) -> (PathBuf, Vec<Package>) {
    use crate::util::workspace::{WorkspaceMember, members, root};
    let package = |(index, WorkspaceMember { root, entry_files, is_needed })| Package {
        root,
        entry_files,
        distance: u32::from(index > 0) + u32::from(!is_needed),
    };
    let packages = members(package_root).into_iter().enumerate().map(package).collect();
    (root(package_root).unwrap_or_else(|| package_root.to_owned()), packages)
}

#[cfg(not(feature = "toml"))]
fn workspace(package_root: &Path) -> (PathBuf, Vec<Package>) {
    let root = package_root.to_owned();
    (root.clone(), vec![Package { root, entry_files: Vec::new(), distance: 0 }])
}

fn with_own_folder(file: PathBuf) -> Module {
    let folder = file.with_file_name("");
    (file, folder)
}

/// Where a link may lead. A place with no file is skipped later.
fn candidates(link: Link, file: &Path, folder: &Path) -> Vec<Module> {
    let beside = file.with_file_name("");
    match link {
        Link::Include(path) => vec![with_own_folder(beside.join(path))],
        Link::Module { parents, name, paths } => {
            let inner = folder.join(parents.iter().collect::<PathBuf>());
            let base = if parents.is_empty() { &beside } else { &inner };
            let mut found: Vec<_> = paths.iter().map(|p| with_own_folder(base.join(p))).collect();
            let own = inner.join(name);
            found.push((own.with_extension("rs"), own.clone()));
            found.push((own.join("mod.rs"), own));
            found
        }
    }
}
