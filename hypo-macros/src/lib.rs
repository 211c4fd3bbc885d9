//! The attributes and derive of hypo. Use them through the `hypo-test` package.
