//! Fresh stack segments, so that generating or printing a deep value does not overflow.

/// The size of a segment. Pages that are never touched cost nothing.
pub(crate) const SEGMENT: usize = 32 << 20;

/// Roughly the stack pointer.
#[inline(always)]
pub(crate) fn position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Runs `work` on a new stack of `size` bytes.
#[cfg(all(
    not(miri),
    any(unix, windows),
    any(target_arch = "x86_64", all(unix, target_arch = "aarch64"))
))]
pub(crate) fn grow(size: usize, work: &mut dyn FnMut()) {
    use corosensei::stack::{DefaultStack, Stack};

    let mut on_new_stack = || {
        let stack = DefaultStack::new(size).expect("no memory for a deeper stack");
        let (bottom, top) = (stack.limit().get(), stack.base().get());
        let switch = |work: &mut dyn FnMut()| corosensei::on_stack(stack, work);
        #[cfg(unix)]
        let _guard = super::signals::GuardPage::at(bottom);
        super::sanitizer::on_other_stack((bottom, top - bottom), switch, &mut *work);
    };
    // Linux counts the whole stack toward a limit on memory, though few of its pages are touched.
    #[cfg(unix)]
    super::platform::beyond_memory_limit(size, &mut on_new_stack);
    #[cfg(not(unix))]
    on_new_stack();
}

/// Runs `work` in place: this platform cannot switch stacks.
#[cfg(not(all(
    not(miri),
    any(unix, windows),
    any(target_arch = "x86_64", all(unix, target_arch = "aarch64"))
)))]
pub(crate) fn grow(_size: usize, work: &mut dyn FnMut()) {
    work();
}

/// [`grow`] for work that gives a value.
pub(crate) fn grown<T>(size: usize, work: impl FnOnce() -> T) -> T {
    let (mut work, mut value) = (Some(work), None);
    grow(size, &mut || value = work.take().map(|work| work()));
    value.expect("the work ran")
}
