//! What the test of one rstest case tells the property that it calls.

/// The test that rstest made for a case.
#[derive(Clone, Copy)]
pub struct Case {
    /// The test's module and name.
    pub path: &'static str,
    /// From its `#[should_panic]`.
    pub should_panic: Option<&'static str>,
}

impl Case {
    /// What rstest added to the path of the property `name`: nothing, if there are no cases.
    pub fn within(&self, module: &str, name: &str) -> Option<&'static str> {
        self.path.strip_prefix(&format!("{module}::{name}::"))
    }
}
