fn main() {
    // The Toolbelt's files are built in, and the compiler does not notice one that is added.
    println!("cargo::rerun-if-changed=../../ui");
}
