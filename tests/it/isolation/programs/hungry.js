// Holds 150 MB, or 2 GB if huge, in one array or in small pieces. Or recurses deeply.
const descend = (depth) => depth && descend(depth - 1) + 1;

const word = require("fs").readFileSync(0, "utf8").trim();
const size = word.startsWith("huge") ? 2e9 : 150e6;
if (word === "recurse") {
  descend(1e6);
} else if (word.endsWith("array")) {
  new Int32Array(size / 4).fill(1);
} else {
  const kept = [];
  for (let i = 0; i < size / 1000; i++) {
    kept.push(new Array(119).fill(i));
    globalThis.garbage = new Array(375).fill(i);
  }
}
console.log("ok");
