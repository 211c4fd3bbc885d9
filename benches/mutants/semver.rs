use hypo::prelude::*;
use semver::{Version, VersionReq};

fn shown<T: std::fmt::Debug, E: ToString>(result: Result<T, E>) -> Result<String, String> {
    result.map(|value| format!("{value:?}")).map_err(|error| error.to_string())
}

#[given]
fn versions(text: String) {
    assert_eq!(shown(Version::parse(&text)), shown(released::Version::parse(&text)));
    if let Ok(version) = Version::parse(&text) {
        assert_eq!(version.to_string(), text);
    }
}

#[given]
fn requirements(text: String) {
    assert_eq!(shown(VersionReq::parse(&text)), shown(released::VersionReq::parse(&text)));
    if let Ok(requirement) = VersionReq::parse(&text) {
        assert!(VersionReq::parse(&requirement.to_string()).is_ok());
    }
}
