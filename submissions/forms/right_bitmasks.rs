// Slides the shape's bounding box over the hall, comparing whole rows as bit masks.
use std::collections::HashMap;
use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut words = input.split_whitespace();
    let mut next = || words.next().unwrap();
    let width: usize = next().parse().unwrap();
    let height: usize = next().parse().unwrap();
    let hall: Vec<&str> = (0..height).map(|_| next()).collect();
    let rules: usize = next().parse().unwrap();

    // Starting at (rules, rules) keeps every coordinate non-negative.
    let mut seats = HashMap::from([(next().as_bytes()[0], (rules, rules))]);
    for _ in 0..rules {
        let rule = next().as_bytes();
        let (r, c) = seats[&rule[2]];
        let seat = match rule[1] {
            b'A' => (r - 1, c),
            b'B' => (r + 1, c),
            b'L' => (r, c - 1),
            _ => (r, c + 1),
        };
        seats.insert(rule[0], seat);
    }
    let min_row = seats.values().map(|s| s.0).min().unwrap();
    let min_col = seats.values().map(|s| s.1).min().unwrap();
    for seat in seats.values_mut() {
        *seat = (seat.0 - min_row, seat.1 - min_col);
    }
    let mut shape = vec![0u64; seats.values().map(|s| s.0 + 1).max().unwrap()];
    for &(r, c) in seats.values() {
        shape[r] |= 1 << c;
    }
    let free: Vec<u64> = hall
        .iter()
        .map(|row| row.match_indices('.').map(|(c, _)| 1 << c).sum())
        .collect();

    let mut total = 0;
    for (top, window) in free.windows(shape.len()).enumerate() {
        for left in 0..width {
            if shape.iter().zip(window).any(|(s, f)| (s << left) & !f != 0) {
                continue;
            }
            let mut seated: Vec<Vec<u8>> = hall.iter().map(|row| row.bytes().collect()).collect();
            for (&name, &(r, c)) in &seats {
                seated[top + r][left + c] = name;
            }
            let mut text = String::from(" ");
            text.extend("0123456789".chars().cycle().take(width));
            for (r, row) in seated.iter().enumerate() {
                text += &format!("\n{}{}", r % 10, String::from_utf8_lossy(row));
            }
            println!("{text}\n----------");
            total += 1;
        }
    }
    println!("{total}");
}
