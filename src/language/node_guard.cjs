// Node loads this before one of the problem's own scripts, so that the script cannot pass without
// making its checks. JUDGE_SCRIPTS lists the problem's files, one on each line, and JUDGE_GUARDS
// names the guards that are wanted. `node_guard.rs` sets both.
"use strict";

const path = require("path");

const { JUDGE_SCRIPTS = "", JUDGE_GUARDS = "" } = process.env;
const supplied = new Set(JUDGE_SCRIPTS.split("\n").map((own) => path.basename(own)));
const guards = JUDGE_GUARDS.split(" ");
/** @param {string} file */
const isSupplied = (file) => supplied.has(path.basename(file));

// Only so many promises are followed, since finding where each was made is slow.
const MOST_PROMISES = 2000;

/**
 * The frames of the stack, innermost first, without this file's and those of Node's hooks.
 * @param {number} depth
 */
function frames(depth) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, sites) => sites;
  Error.stackTraceLimit = depth;
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const all = sites.map((site) => ({ file: site.getFileName() || "", name: site.getFunctionName() }));
  return all.filter(({ file }) => file !== __filename && !/^(node:)?internal\/\w+_hooks/.test(file));
}

/** @param {string} message */
function failAtExit(message) {
  process.on("exit", (code) => {
    // An earlier handler may have reset the code.
    if (!code || !process.exitCode) {
      console.error(message);
      process.exitCode = 1;
    }
  });
}

function guardConsoleAssert() {
  const original = console.assert;
  /** @type {(holds?: any, ...details: any[]) => void} */
  console.assert = (holds, ...details) => {
    if (holds || !frames(3).slice(0, 1).some(({ file }) => isSupplied(file))) {
      return original(holds, ...details);
    }
    const message = `Assertion failed: ${require("util").format(...details)}`;
    // The script may catch the error, where it expects one from the submission.
    failAtExit(message);
    throw new Error(message);
  };
}

function guardExit() {
  const original = process.exit;
  process.exit = (...code) => {
    const [caller] = frames(4).filter(({ file }) => file.includes("/"));
    /** @param {string} file */
    const isLibrary = (file) => /^(node:|internal\/)|\/node_modules\//.test(file);
    if (caller && !isSupplied(caller.file) && !isLibrary(caller.file)) {
      failAtExit(`${path.basename(caller.file)} ended the program before the tests had finished`);
    }
    return original.apply(process, code);
  };
}

/** A handler of the submission's would swallow the error that has ended the script. */
function guardErrors() {
  const emitter = /** @type {import("events").EventEmitter} */ (process);
  const original = emitter.emit;
  emitter.emit = (event, ...details) => {
    if (event === "uncaughtException" || event === "unhandledRejection") {
      const places = String(details[0]?.stack).match(/(\[eval\]|(?<=\/)[^/\n]+)(?=:\d+:\d+\)?$)/gm) || [];
      if (places.some(isSupplied)) failAtExit(`The tests ended with ${details[0]}`);
    }
    return original.call(process, event, ...details);
  };
}

/** Node exits with 0 when all that is left is to wait for a promise that nothing will settle. */
function guardWaiting() {
  /** @type {Set<number>} */
  const waiting = new Set();
  let count = 0;
  /** @type {(id: number, type: string) => void} */
  const init = (id, type) => {
    if (type !== "PROMISE" || ++count > MOST_PROMISES) return;
    const [first, second] = frames(8);
    const maker = first && !first.file && first.name === "then" ? second : first;
    if (maker && isSupplied(maker.file)) waiting.add(id);
  };
  require("async_hooks").createHook({ init, promiseResolve: (id) => waiting.delete(id) }).enable();
  process.once("beforeExit", () => {
    process.on("exit", (code) => {
      if (code || waiting.size === 0) return;
      console.error("The tests were still waiting for a promise that is never settled");
      process.exitCode = 1;
    });
  });
}

if (guards.includes("assert")) guardConsoleAssert();
// Node also starts a script that is named without its ending.
const started = process.argv[1];
if (!started || ["", ".js"].some((ending) => isSupplied(started + ending))) {
  if (guards.includes("exit")) guardExit();
  if (guards.includes("errors")) guardErrors();
  if (guards.includes("waiting")) guardWaiting();
}
