import type { Settings } from "../protocol/settings";

/** Name, command, the files that it covers, and the files that mark a project of its kind. The first installed one wins. */
const PRESETS: [name: string, command: string, files: string, markers?: string][] = [
  ["gopls", "gopls", ".go", "go.mod go.work"],
  [
    "typescript-language-server",
    "typescript-language-server --stdio",
    ".ts .tsx .mts .cts .js .jsx .mjs .cjs",
    "package.json tsconfig.json jsconfig.json",
  ],
  ["tsgo", "tsgo --lsp --stdio", ".ts .tsx .mts .cts .js .jsx .mjs .cjs", "tsconfig.json"],
  ["pyright", "pyright-langserver --stdio", ".py .pyi", "pyproject.toml setup.py requirements.txt"],
  ["basedpyright", "basedpyright-langserver --stdio", ".py .pyi", "pyproject.toml setup.py requirements.txt"],
  ["pylsp", "pylsp", ".py .pyi", "pyproject.toml setup.py requirements.txt"],
  ["rust-analyzer", "rust-analyzer", ".rs", "Cargo.toml"],
  ["clangd", "clangd", ".c .h .cc .cpp .cxx .hh .hpp .m .mm", "CMakeLists.txt compile_commands.json meson.build"],
  ["jdtls", "jdtls", ".java", "pom.xml build.gradle build.gradle.kts"],
  ["kotlin-language-server", "kotlin-language-server", ".kt .kts", "build.gradle.kts"],
  ["metals", "metals", ".scala .sbt", "build.sbt"],
  ["csharp-ls", "csharp-ls", ".cs", "global.json Directory.Build.props"],
  ["sourcekit-lsp", "sourcekit-lsp", ".swift", "Package.swift"],
  ["ruby-lsp", "ruby-lsp", ".rb .rake Gemfile Rakefile"],
  ["intelephense", "intelephense --stdio", ".php", "composer.json"],
  ["lua-language-server", "lua-language-server", ".lua", ".luarc.json"],
  ["zls", "zls", ".zig .zon"],
  ["dart", "dart language-server", ".dart", "pubspec.yaml"],
  ["elixir-ls", "elixir-ls", ".ex .exs"],
  ["haskell-language-server", "haskell-language-server-wrapper --lsp", ".hs .lhs", "stack.yaml cabal.project"],
  ["ocamllsp", "ocamllsp", ".ml .mli", "dune-project"],
  ["clojure-lsp", "clojure-lsp", ".clj .cljs .cljc", "deps.edn"],
  ["gleam", "gleam lsp", ".gleam", "gleam.toml"],
  ["svelte", "svelteserver --stdio", ".svelte", "svelte.config.js"],
  ["bash-language-server", "bash-language-server start", ".sh .bash"],
  ["terraform-ls", "terraform-ls serve", ".tf .tfvars"],
  ["nixd", "nixd", ".nix"],
  ["texlab", "texlab", ".tex .bib"],
  ["yaml-language-server", "yaml-language-server --stdio", ".yaml .yml"],
  ["json-language-server", "vscode-json-language-server --stdio", ".json .jsonc"],
  ["css-language-server", "vscode-css-language-server --stdio", ".css .scss .less"],
  ["docker-langserver", "docker-langserver --stdio", "Dockerfile Containerfile"],
];

/** These build the project to understand it, and so must write to it. */
const BUILDS = /^(rust-analyzer|jdtls|kotlin-|metals|csharp-|sourcekit-|ruby-|elixir-|haskell-|clojure-|gleam)/;

/** A second process for syntax alone, and downloads of typings, only slow the first answer. */
const TYPESCRIPT_OPTIONS = { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never" } };

/** LSP's names of languages, where they are not the extension. */
const LANGUAGES: Record<string, string> = {
  typescript: ".ts .mts .cts",
  typescriptreact: ".tsx",
  javascript: ".js .mjs .cjs",
  javascriptreact: ".jsx",
  python: ".py .pyi",
  rust: ".rs",
  c: ".c .h",
  cpp: ".cc .cpp .cxx .hh .hpp",
  "objective-c": ".m",
  "objective-cpp": ".mm",
  kotlin: ".kt .kts",
  csharp: ".cs",
  ruby: ".rb .rake Gemfile Rakefile",
  elixir: ".ex .exs",
  haskell: ".hs .lhs",
  ocaml: ".ml .mli",
  clojure: ".clj .cljs .cljc",
  shellscript: ".sh .bash",
  terraform: ".tf .tfvars",
  latex: ".tex",
  yaml: ".yaml .yml",
  markdown: ".md",
  dockerfile: "Dockerfile Containerfile",
};

export interface ServerSpec {
  name: string;
  command: string[];
  /** Extensions with their dot, and whole names. */
  files: string[];
  markers: string[];
  options?: unknown;
  configured: boolean;
  /** The user named its program. */
  ownCommand: boolean;
  builds: boolean;
  disabled: boolean;
  autostart: boolean;
}

const extensionOf = (name: string): string =>
  name.includes(".") ? name.slice(name.lastIndexOf(".")).toLowerCase() : "";

export const covers = (files: string[], name: string): boolean =>
  files.includes(name) || files.includes(extensionOf(name));

export const languageOf = (name: string): string =>
  Object.keys(LANGUAGES).find((id) => covers(LANGUAGES[id]!.split(" "), name)) ?? extensionOf(name).slice(1);

const filesOf = (language: string): string[] =>
  [language, `${language}react`].flatMap((id, at) =>
    Object.hasOwn(LANGUAGES, id) ? LANGUAGES[id]!.split(" ") : at ? [] : id.replace(/^\*?\.?/, "."),
  );

/**
 * The presets with the user's changes. Configured servers come first. With `fileNames`, presets that have nothing to do
 * with those files are left out, which is much quicker.
 */
export function serverSpecs({ lsp }: Settings, fileNames?: string[]): ServerSpec[] {
  const keys = fileNames && new Set([...fileNames, ...fileNames.map(extensionOf)]);
  const presets = PRESETS.filter(
    ([, , files, markers]) => !keys || `${files} ${markers}`.split(" ").some((key) => keys.has(key)),
  );
  return [...new Set([...Object.keys(lsp), ...presets.map(([name]) => name)])].map((name) => {
    const own = lsp[name];
    const program = own?.command?.replace(/.*[/\\]/, "");
    const [, line = name, files, markers] =
      PRESETS.find((preset) => preset[0] === name) ??
      PRESETS.find((preset) => preset[1].split(" ")[0] === program) ??
      [];
    const [command, ...args] = line.split(" ");
    const extensions = own?.languages?.flatMap((language) => filesOf(language.toLowerCase()));
    return {
      name,
      command: [own?.command ?? command!, ...(own?.args ?? args)],
      files: [...(extensions ?? files?.split(" ") ?? filesOf(name.toLowerCase())), ...(own?.filenames ?? [])],
      markers: markers?.split(" ") ?? [],
      options: own?.options ?? (command === "typescript-language-server" ? TYPESCRIPT_OPTIONS : undefined),
      configured: own !== undefined,
      ownCommand: own?.command !== undefined,
      builds: BUILDS.test(line),
      disabled: own?.disabled ?? false,
      autostart: own?.autostart ?? false,
    };
  });
}
