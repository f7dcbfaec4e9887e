fn main() {
    let note = std::env::temp_dir().join("note");
    let work = move || {
        std::fs::write(&note, std::fs::read("/dev/stdin")?)?;
        std::fs::read_to_string(&note)
    };
    print!("{}", std::thread::spawn(work).join().unwrap().unwrap());
}
