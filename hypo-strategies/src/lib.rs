//! The built-in strategies of hypo. Use them through the `hypo-test` package.
