import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Text stays text.",
}));
const tauri = {
  selector: ":matches(Identifier[name=/__TAURI/], Literal[value=/__TAURI/], TemplateElement[value.raw=/__TAURI/])",
  message: "Only ui/backend.js talks to Tauri.",
};
const pageModules = { group: ["../*"], message: "ui/logic/ must load without a page." };

export default [
  { ignores: ["target", "gen"] },
  js.configs.recommended,
  { rules: { "no-cond-assign": ["error", "always"] } },
  { files: ["src-tauri/**/*.js", "tests/**/*.js"], languageOptions: { globals: globals.node } },
  { files: ["**/resident.js"], languageOptions: { globals: { ObjC: false, Application: false, $: false } } },
  { files: ["ui/*.js", "ui/inbox/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["ui/**/*.js"], rules: { "no-restricted-properties": ["error", ...markup] } },
  { files: ["ui/**/*.js"], ignores: ["ui/backend.js"], rules: { "no-restricted-syntax": ["error", tauri] } },
  // These files get no browser globals either.
  { files: ["ui/logic/*.js"], rules: { "no-restricted-imports": ["error", { patterns: [pageModules] }] } },
];
