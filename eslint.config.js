import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["target", "gen"] },
  js.configs.recommended,
  { files: ["src-tauri/**/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["ui/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error", ...markup.map((property) => ({ property, message: "Text stays text." }))],
    },
  },
];
