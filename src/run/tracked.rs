use std::ops::{Deref, DerefMut};

/// A value that knows whether it has been borrowed for change. Most events change nothing, and so need no comparing.
pub struct Tracked<T> {
    value: T,
    touched: bool,
}

impl<T> Tracked<T> {
    pub fn new(value: T) -> Self {
        Self {
            value,
            touched: false,
        }
    }

    pub fn is_touched(&self) -> bool {
        self.touched
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Tracked<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.touched = true;
        &mut self.value
    }
}
