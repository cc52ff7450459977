import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "results/", ".venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { files: ["src/**/*.js"], languageOptions: { globals: globals.browser } },
  // These run in Node.js, and hand functions to the browser.
  { files: ["tests/**/*.js", "docs/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
