//! Who a view is for.

pub trait Audience: Copy + 'static {
    const IS_STAFF: bool;
}

/// Anyone who may read a feedback page, a kit's output or a CI log.
#[derive(Clone, Copy)]
pub struct Students;

#[derive(Clone, Copy)]
pub struct Staff;

impl Audience for Students {
    const IS_STAFF: bool = false;
}

impl Audience for Staff {
    const IS_STAFF: bool = true;
}

/// Students read this in place of the cause of a judge error.
pub const UNGRADED: &str =
    "this could not be graded, which is not the submission's fault; the course staff can see why";
