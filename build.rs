//! `judge new --from` carries these folders in the binary, so a change to them must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=submissions");
}
