// The guard follows the same rules as the class report's scripts, but it is a module of Node's.
import report from "../report/class/eslint.config.mjs";

export default report.map((own) => ({
  ...own,
  files: ["**/*.cjs"],
  languageOptions: { ...own.languageOptions, sourceType: "commonjs" },
}));
