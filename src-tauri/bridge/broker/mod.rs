//! Takes requests from outside, each for its own tab.
