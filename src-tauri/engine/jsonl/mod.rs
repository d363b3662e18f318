//! Reading files of JSON lines within a bound on memory.
