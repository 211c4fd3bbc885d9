//! Errors of input and output, and positions to seek to.

use std::io::{Error, ErrorKind, SeekFrom};

use hypo_core::Strategy;

use super::{Convert, any, arbitrary};
use crate::choice::options;
use crate::items::sampled_from;

/// The kinds that are stable in Rust 1.89. A buffer holds an index into this list, so a new kind
/// goes at its end.
pub(crate) const KINDS: [ErrorKind; 39] = {
    use ErrorKind::*;
    [
        Other,
        NotFound,
        PermissionDenied,
        Interrupted,
        WouldBlock,
        TimedOut,
        UnexpectedEof,
        WriteZero,
        InvalidInput,
        InvalidData,
        AlreadyExists,
        BrokenPipe,
        ConnectionRefused,
        ConnectionReset,
        ConnectionAborted,
        NotConnected,
        AddrInUse,
        AddrNotAvailable,
        Unsupported,
        OutOfMemory,
        HostUnreachable,
        NetworkUnreachable,
        NetworkDown,
        NotADirectory,
        IsADirectory,
        DirectoryNotEmpty,
        ReadOnlyFilesystem,
        StaleNetworkFileHandle,
        StorageFull,
        NotSeekable,
        QuotaExceeded,
        FileTooLarge,
        ResourceBusy,
        ExecutableFileBusy,
        Deadlock,
        CrossesDevices,
        TooManyLinks,
        InvalidFilename,
        ArgumentListTooLong,
    ]
};

arbitrary! {
    [] ErrorKind => sampled_from(KINDS).comparable();
    // The codes of the operating system are left out, since they mean other things on each platform.
    [] Error => (any::<ErrorKind>(), options(any::<String>())).map_invertible(
        |(kind, message)| message.map_or(kind.into(), |message| Self::new(kind, message)),
        kind_and_message,
    );
    [] SeekFrom =>
        any().wrapped(Self::Start, |to| if let Self::Start(n) = to { Some(n) } else { None })
        | any().wrapped(Self::Current, |to| if let Self::Current(n) = to { Some(n) } else { None })
        | any().wrapped(Self::End, |to| if let Self::End(n) = to { Some(n) } else { None });
}

/// The parts of `error`, if `Error::from(kind)` or `Error::new(kind, message)` makes its equal.
pub(crate) fn kind_and_message(error: &Error) -> Option<(ErrorKind, Option<String>)> {
    let (kind, message) = (error.kind(), error.get_ref().map(ToString::to_string));
    let again = message.clone().map_or(kind.into(), |message| Error::new(kind, message));
    (format!("{again:?}") == format!("{error:?}")).then_some((kind, message))
}
