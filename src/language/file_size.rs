//! How runtimes report a file that would pass the limit on its size. They ignore the signal that
//! would otherwise show it.

/// The words of Python, Node, Java and Rust.
const SIGNS: [&str; 4] = [
    "[Errno 27] File too large",
    "EFBIG: file too large",
    "IOException: File too large",
    "kind: FileTooLarge",
];

pub fn reports_oversized_file(stderr: &str) -> bool {
    SIGNS.iter().any(|sign| stderr.contains(sign))
}
