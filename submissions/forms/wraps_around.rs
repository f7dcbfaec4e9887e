// Bug: keeps the hall as one flat array, so a shape can run off one row and onto the next.
use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut words = input.split_whitespace();
    let mut next = || words.next().unwrap();
    let width: usize = next().parse().unwrap();
    let height: usize = next().parse().unwrap();
    let hall: Vec<u8> = (0..height).flat_map(|_| next().bytes()).collect();
    let rules: usize = next().parse().unwrap();

    let mut people = vec![(next().as_bytes()[0], 0isize)];
    for _ in 0..rules {
        let rule = next().as_bytes();
        let other = people.iter().find(|p| p.0 == rule[2]).unwrap().1;
        let step = match rule[1] {
            b'A' => -(width as isize),
            b'B' => width as isize,
            b'L' => -1,
            _ => 1,
        };
        people.push((rule[0], other + step));
    }

    let mut total = 0;
    'centres: for centre in 0..hall.len() {
        let mut seated = hall.clone();
        for &(name, offset) in &people {
            match centre.checked_add_signed(offset) {
                Some(seat) if seated.get(seat) == Some(&b'.') => seated[seat] = name,
                _ => continue 'centres,
            }
        }
        for row in seated.chunks(width) {
            println!("{}", String::from_utf8_lossy(row));
        }
        println!("----------");
        total += 1;
    }
    println!("{total}");
}
