//! What can be wrong with the file, and what to do about it.

use std::path::PathBuf;
use std::{fmt, io};

use rusqlite::ErrorCode;

use super::schema::FORMAT;

/// Why a database cannot be used. It reads as sentences that name the file and the remedy.
#[derive(Debug)]
pub struct DatabaseError {
    pub(super) file: PathBuf,
    pub(super) cause: Trouble,
}

#[derive(Debug)]
pub(super) enum Trouble {
    NotAFile,
    NotSqlite,
    Foreign,
    Newer(i64),
    Damaged,
    Locked,
    Full,
    Denied,
    Other(String),
}

impl From<rusqlite::Error> for Trouble {
    fn from(error: rusqlite::Error) -> Self {
        let rusqlite::Error::SqliteFailure(failure, _) = &error else {
            return Self::Other(error.to_string());
        };
        match failure.code {
            ErrorCode::NotADatabase => Self::NotSqlite,
            ErrorCode::DatabaseCorrupt => Self::Damaged,
            ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked => Self::Locked,
            ErrorCode::DiskFull => Self::Full,
            ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied => {
                Self::Denied
            }
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => Self::Denied,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Other(error.to_string()),
        }
    }
}

impl fmt::Display for DatabaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ELSEWHERE: &str = "set `database` (HYPO_DATABASE) to another path or to `off`";
        write!(f, "the database {} ", self.file.display())?;
        match &self.cause {
            Trouble::NotAFile => write!(f, "is not a file. Move it away, or {ELSEWHERE}."),
            Trouble::NotSqlite => write!(
                f,
                "is not a SQLite file. If it is a Git LFS pointer, run `git lfs pull`; \
                 otherwise restore it or move it away."
            ),
            Trouble::Foreign => {
                write!(f, "is a SQLite file that is not hypo's. Move it away, or {ELSEWHERE}.")
            }
            Trouble::Newer(format) => write!(
                f,
                "has format {format}, newer than this hypo's {FORMAT}. Upgrade hypo to use it."
            ),
            Trouble::Damaged => write!(
                f,
                "is cut off or damaged. Restore it from version control, or move it away."
            ),
            Trouble::Locked => write!(f, "stays locked. Close the program that has it open."),
            Trouble::Full => write!(f, "cannot grow: the disk is full. Free some space."),
            Trouble::Denied => write!(
                f,
                "is read-only or cannot be opened. Make it and its folder writable, or {ELSEWHERE}."
            ),
            Trouble::Other(error) => write!(
                f,
                "cannot be used: {error}. Check its folder and the disk's free space, or {ELSEWHERE}."
            ),
        }
    }
}

impl std::error::Error for DatabaseError {}
