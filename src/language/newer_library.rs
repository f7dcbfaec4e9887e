//! What later releases have added to the standard libraries, as far as coursework may use it.
//!
//! The tables hold what Java 25 has beyond 17, Python 3.14 beyond 3.11, Node 26 beyond 20, and C++23
//! beyond GCC 12. Each row has some classes or modules, and the members that all of them have gained.

use super::Plan;
use super::dependencies::read_text;
use super::pattern::pattern;
use crate::model::Data;

type Table = [(&'static str, &'static str)];

const LISTS: &str = "List ArrayList LinkedList AbstractList Vector Stack CopyOnWriteArrayList Deque \
    ArrayDeque SortedSet NavigableSet TreeSet LinkedHashSet ConcurrentSkipListSet";
const ORDERED_MAPS: &str = "LinkedHashMap SortedMap NavigableMap TreeMap ConcurrentSkipListMap";

const JAVA: &Table = &[
    (LISTS, "addFirst addLast getFirst getLast removeFirst removeLast reversed"),
    (ORDERED_MAPS, "firstEntry lastEntry pollFirstEntry pollLastEntry putFirst putLast reversed"),
    (ORDERED_MAPS, "sequencedEntrySet sequencedKeySet sequencedValues"),
    ("HashMap LinkedHashMap", "newHashMap newLinkedHashMap"),
    ("HashSet LinkedHashSet", "newHashSet newLinkedHashSet"),
    (
        "Collections",
        "unmodifiableSequencedCollection unmodifiableSequencedMap unmodifiableSequencedSet",
    ),
    (
        "Math StrictMath",
        "TAU ceilDiv ceilDivExact ceilMod clamp divideExact floorDivExact powExact",
    ),
    ("BigDecimal", "TWO"),
    ("BigInteger", "parallelMultiply"),
    ("Integer Long", "compress expand"),
    ("Character", "isEmoji isEmojiPresentation isExtendedPictographic"),
    ("StringBuilder StringBuffer", "repeat"),
    ("String Pattern Matcher", "splitWithDelimiters namedGroups hasMatch"),
    ("Locale", "of availableLocales"),
    ("Duration", "isPositive"),
    ("Random", "from"),
    ("Stream", "gather"),
    ("Console", "isTerminal"),
    (
        "Reader BufferedReader FileReader InputStreamReader StringReader",
        "of readAllAsString readAllLines",
    ),
    ("Thread", "isVirtual ofPlatform ofVirtual startVirtualThread threadId Builder"),
    ("Executors", "newThreadPerTaskExecutor newVirtualThreadPerTaskExecutor"),
    ("ExecutorService ScheduledExecutorService ThreadPoolExecutor ForkJoinPool", "close"),
    ("Future FutureTask CompletableFuture ForkJoinTask", "exceptionNow resultNow state State"),
];

const JAVA_CLASSES: &str = "SequencedCollection SequencedMap SequencedSet Gatherer Gatherers \
    ListFormat MatchException ScopedValue StructuredTaskScope";

const PYTHON: &Table = &[
    ("itertools", "batched"),
    ("math", "fma sumprod"),
    ("statistics", "kde kde_random"),
    ("random Random", "binomialvariate"),
    ("heapq", "heapify_max heappop_max heappush_max heappushpop_max heapreplace_max"),
    ("int bool Fraction", "is_integer"),
    ("float complex Fraction Decimal", "from_number"),
    ("datetime.date datetime.time", "strptime"),
    (
        "calendar",
        "Day Month JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER",
    ),
    ("PosixPath Path", "copy copy_into from_uri full_match info is_junction move move_into walk"),
    ("queue Queue LifoQueue PriorityQueue", "ShutDown shutdown"),
    ("typing", "NoDefault ReadOnly TypeAliasType TypeIs override"),
    ("copy", "replace"),
    ("functools", "Placeholder"),
    ("operator", "is_none is_not_none"),
    ("array.array", "clear"),
    ("re", "PatternError"),
    ("csv", "QUOTE_NOTNULL QUOTE_STRINGS"),
    ("os", "process_cpu_count"),
    ("uuid", "uuid6 uuid7 uuid8"),
    ("warnings", "deprecated"),
];

/// Other errors of an older Python, and what the source holds if that is their cause.
const PYTHON_ERRORS: &Table = &[
    ("unsupported format string passed to Fraction", "Fraction"),
    ("Too few arguments for typing.Generator", "Generator["),
    ("replace() takes no keyword arguments", "count="),
    ("map() takes no keyword arguments", "strict="),
    ("reduce() takes no keyword arguments", "initial="),
];

const NODE: &Table = &[
    ("Object Map", "groupBy"),
    ("Promise", "try withResolvers"),
    ("Array", "fromAsync"),
    ("RegExp", "escape"),
    ("Error", "isError"),
    ("fs", "glob globSync"),
];

const NODE_SETS: &str =
    "union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom";
const NODE_ITERATORS: &str = "drop every filter find flatMap forEach map reduce some take toArray";

const CPP: &Table = &[
    (
        "std::views std::ranges::views",
        "enumerate zip zip_transform adjacent pairwise chunk chunk_by slide stride",
    ),
    ("std::views std::ranges::views", "cartesian_product join_with repeat as_const as_rvalue"),
    (
        "std::ranges",
        "to contains contains_subrange fold_left fold_left_first fold_right iota find_last starts_with ends_with",
    ),
    ("std", "to_underlying unreachable byteswap expected unexpected"),
];

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|own| own == word)
}

fn has(table: &Table, owner: &str, member: &str) -> bool {
    table.iter().any(|(owners, members)| lists(owners, owner) && lists(members, member))
}

/// The class of Java's library that `error` finds wanting, if a later release would do.
pub fn java_class_in(error: &str) -> Option<&str> {
    let symbol = pattern!(
        r"symbol: +[a-z]+ ([0-9A-Za-z_]+).*(?:\n *location: (?:variable .* of type|[a-z]+) ([0-9A-Za-z_]+))?"
    );
    let of_signature = pattern!(
        r"\((\w*Executor\w*|ForkJoinPool) cannot be converted to AutoCloseable|for (sleep|join)\(Duration\)|(Duration) cannot be converted to long"
    );
    if let Some(found) = of_signature.captures(error) {
        return Some(found.extract::<1>().1[0]);
    }
    let found = symbol.captures(error)?;
    let name = found.get(1)?.as_str();
    if lists(JAVA_CLASSES, name) {
        return Some(name);
    }
    Some(found.get(2)?.as_str()).filter(|class| has(JAVA, class, name))
}

/// The name from a later library of C or C++ that `error` is about.
pub fn c_name_in(error: &str) -> Option<&str> {
    let member = pattern!(r"\A.(\w+). is not a member of .([a-z:]+)");
    let found = member.captures(error).filter(|found| has(CPP, &found[2], &found[1]));
    let keyword =
        || pattern!(r"\A(?:unknown type name )?.(constexpr).(?: undeclared|\n)").captures(error);
    Some(found.or_else(keyword)?.get(1)?.as_str())
}

/// The function of a later Python or Node that a run did not find. `holds` looks for a text in the source.
pub fn in_run(stderr: &str, holds: impl Fn(&str) -> bool) -> Option<&str> {
    let attribute = pattern!(r"'([\w.]+)'(?: object)? has no attribute '(\w+)'");
    let import = pattern!(r"cannot import name '(\w+)' from '(\w+)'");
    let of_attribute = attribute.captures_iter(stderr).map(|found| found.extract::<2>().1);
    let of_import = import.captures_iter(stderr).map(|found| found.extract::<2>().1);
    let mut lacks = of_attribute.chain(of_import.map(|[name, module]| [module, name]));
    let is_newer =
        |[owner, name]: &[&str; 2]| has(PYTHON, owner, name) && !holds(&format!("class {owner}"));
    let of_error = || PYTHON_ERRORS.iter().find(|(error, _)| stderr.contains(error));
    let in_python = lacks.find(is_newer).map(|[_, name]| name).or_else(|| Some(of_error()?.1));
    in_python.or_else(|| in_node(stderr, holds))
}

/// Makes the broad `except` clauses of `plan` catch nothing, if one may hide the want of a later function.
pub fn let_errors_through(plan: &mut Plan) {
    for file in plan.files.iter_mut().filter(|file| file.extension() == "py") {
        let text = read_text(file);
        let mut members = PYTHON.iter().flat_map(|(_, members)| members.split_whitespace());
        let is_newer = |name: &str| {
            !["copy", "replace", "clear", "info", "move"].contains(&name)
                && text.contains(&format!(".{name}("))
        };
        if members.any(is_newer) {
            let broad = pattern!(r"(?m)^([ \t]*except)(?: (?:Base)?Exception)?( as [A-Za-z_]+)?:");
            file.data = Data::new(broad.replace_all(&text, "$1 ()$2:").into_owned());
        }
    }
}

fn in_node(stderr: &str, holds: impl Fn(&str) -> bool) -> Option<&str> {
    let found = pattern!(r#"([^ '"\n]*)\.([0-9A-Za-z_]+) is not a function"#).captures(stderr)?;
    let [owner, name] = found.extract().1;
    let is_iterator = [".keys(...)", ".values(...)", ".entries(...)", ".matchAll(...)"]
        .iter()
        .any(|end| owner.ends_with(end))
        || holds("function*")
        || holds("new Map") && [".keys();", ".values();", ".entries();"].into_iter().any(&holds);
    let is_newer = has(NODE, owner, name)
        || lists(NODE_ITERATORS, name) && is_iterator
        || lists(NODE_SETS, name) && holds("new Set") && !holds("class ")
        || name.starts_with("getOrInsert") && holds("new Map");
    is_newer.then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_member_is_told_from_one_that_never_was() {
        let java = |name, place| {
            format!("cannot find symbol\n  symbol:   method {name}()\n  location: {place}")
        };
        assert_eq!(java_class_in(&java("of", "class Locale")), Some("Locale"));
        assert_eq!(java_class_in(&java("getLast", "variable a of type List<T>")), Some("List"));
        assert_eq!(java_class_in(&java("getLast", "variable a of type Set<T>")), None);
        assert_eq!(c_name_in("‘zip’ is not a member of ‘std::views’"), Some("zip"));
        assert_eq!(c_name_in("‘zip’ is not a member of ‘std’"), None);
        let run = |stderr| in_run(stderr, |_| false);
        assert_eq!(run("module 'heapq' has no attribute 'heappop_max'"), Some("heappop_max"));
        assert_eq!(run("module 'heapq' has no attribute 'pop'"), None);
        assert_eq!(run("TypeError: m.values(...).reduce is not a function"), Some("reduce"));
        assert_eq!(run("TypeError: m.reduce is not a function"), None);
    }
}
