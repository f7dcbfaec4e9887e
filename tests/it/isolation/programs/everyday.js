const fs = require("fs");
const { Worker, isMainThread, parentPort } = require("worker_threads");

if (isMainThread) {
  new Worker(__filename).on("message", (text) => console.log(text.trim()));
} else {
  const note = require("os").tmpdir() + "/note";
  fs.writeFileSync(note, fs.readFileSync("/dev/stdin"));
  parentPort.postMessage(fs.readFileSync(note, "utf8"));
}
