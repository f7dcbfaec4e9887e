// The scripts share one scope, so it is tsc that finds undefined names.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "srcdoc"];
const rules = [
  "array-callback-return", "consistent-return", "eqeqeq", "no-constant-condition", "no-dupe-else-if",
  "no-duplicate-case", "no-empty", "no-eval", "no-fallthrough", "no-implied-eval", "no-new-func",
  "no-self-assign", "no-self-compare", "no-shadow", "no-unreachable", "no-unsafe-optional-chaining",
  "no-unused-expressions", "no-useless-assignment", "no-useless-escape", "no-var", "prefer-const", "use-isnan",
];

export default [
  {
    files: ["**/*.js"],
    languageOptions: { ecmaVersion: 2022, sourceType: "script" },
    rules: {
      ...Object.fromEntries(rules.map((rule) => [rule, "error"])),
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Students' text must stay text: use make()." })),
      ],
    },
  },
];
