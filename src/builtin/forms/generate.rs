//! Makes random halls and groups, most of which have a placement.

use super::parse::MAX_RULES;
use super::puzzle::{DIRECTIONS, FREE, Hall, MAX_SIDE, Person, Puzzle, TAKEN};
use crate::builtin::rng::Rng;

/// Up to this size, an input can be worked out at a glance.
const TINY_SIZE: usize = 10;
const TINY_SEATS: usize = 9;
const TINY_RULES: usize = 3;

pub fn generate(seed: u64, size: u32) -> String {
    let mut rng = Rng::new(seed, size);
    let mut hall = hall(&mut rng);
    let most_rules = match rng.size() {
        ..=TINY_SIZE => TINY_RULES,
        _ => rng.scaled(TINY_RULES, MAX_RULES),
    };
    let rules = rng.edge_biased(0, most_rules.min(hall.seats.len()));
    let people = people(&mut rng, rules);
    // A large group would hardly ever fit by chance, and then a program that always prints 0 would
    // pass.
    if rng.percent(75) {
        free_one_placement(&mut rng, &mut hall, &people);
    }
    write(&Puzzle { hall, people })
}

fn hall(rng: &mut Rng) -> Hall {
    let (mut width, mut height);
    if rng.size() <= TINY_SIZE {
        height = rng.pick(&[1, 2, 2, 2, 3]);
        width = rng.edge_biased(height, TINY_SEATS / height);
    } else {
        let side = rng.scaled(2, MAX_SIDE);
        (width, height) = (rng.edge_biased(1, side), rng.edge_biased(2, side));
    }
    if rng.percent(50) {
        (width, height) = (height, width);
    }
    let crowding = rng.pick(&[0, 5, 15, 30, 60]);
    let seats =
        (0..width * height).map(|_| if rng.percent(crowding) { TAKEN } else { FREE }).collect();
    Hall { width, height, seats }
}

fn people(rng: &mut Rng, rules: usize) -> Vec<Person> {
    let mut names = *b"ABLRCDEFGHIJKMNOPQSTUVWXYZ";
    // Half of the groups begin with the names that are also directions.
    let (confusing, plain) = names.split_at_mut(DIRECTIONS.len());
    rng.shuffle(confusing);
    rng.shuffle(plain);
    if rng.percent(50) {
        rng.shuffle(&mut names);
    }
    let mut people = vec![Person::central(names[0])];
    while people.len() <= rules {
        let anchor = rng.between(0, people.len() - 1);
        let direction = rng.pick(&DIRECTIONS);
        let offset = direction.beside(people[anchor].offset);
        if people.iter().all(|person| person.offset != offset) {
            people.push(Person {
                name: names[people.len()],
                offset,
                rule: Some((direction, anchor)),
            });
        }
    }
    people
}

/// Frees the seats of one placement, if the walls allow any.
fn free_one_placement(rng: &mut Rng, hall: &mut Hall, people: &[Person]) {
    let mut centres: Vec<usize> = (0..hall.seats.len()).collect();
    rng.shuffle(&mut centres);
    let seats = centres.into_iter().find_map(|centre| {
        people
            .iter()
            .map(|person| hall.shifted(centre, person.offset))
            .collect::<Option<Vec<usize>>>()
    });
    for seat in seats.unwrap_or_default() {
        hall.seats[seat] = FREE;
    }
}

fn write(Puzzle { hall, people }: &Puzzle) -> String {
    let mut text = format!("{} {}\n", hall.width, hall.height);
    for row in hall.seats.chunks(hall.width) {
        text.push_str(&String::from_utf8_lossy(row));
        text.push('\n');
    }
    text.push_str(&format!("{}\n", people.len() - 1));
    for person in people {
        text.push(char::from(person.name));
        if let Some((direction, anchor)) = person.rule {
            text.extend([direction.letter, people[anchor].name].map(char::from));
        }
        text.push('\n');
    }
    text
}
