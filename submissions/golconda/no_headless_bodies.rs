// Bug: draws only men whose head is in the picture, so the top row lacks its bodies.
use std::collections::HashMap;
use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let fields: HashMap<&str, i32> = input
        .trim()
        .trim_matches(['{', '}'])
        .split(',')
        .map(|field| {
            let (key, value) = field.split_once(':').unwrap();
            (key.trim().trim_matches('"'), value.trim().parse().unwrap())
        })
        .collect();
    let (width, height) = (fields["width"], fields["height"]);

    let mut canvas = vec![vec![' '; width as usize]; height as usize];
    for (layer, figure) in [(3, "."), (2, "!"), (1, "OA")] {
        let get = |name: &str| fields[format!("{layer}_men_{name}").as_str()];
        let (x, y, f) = (get("x"), get("y"), get("often"));
        for (x, y) in [(x, y), (x + f, y + f / 2)] {
            for top in (y.rem_euclid(f)..height).step_by(f as usize) {
                for col in (x.rem_euclid(2 * f)..width).step_by(2 * f as usize) {
                    for (row, mark) in (top..height).zip(figure.chars()) {
                        canvas[row as usize][col as usize] = mark;
                    }
                }
            }
        }
    }

    let lines: Vec<String> = canvas.iter().map(|row| row.iter().collect()).collect();
    print!("{}", lines.join("\n"));
}
