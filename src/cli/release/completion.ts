import { type Command, GLOBAL_FLAGS, type Flags } from "../command";
import { takesValue } from "../../platform/flags";

// Each script asks the binary, so completions never fall behind it. With no answer, the shell completes file names.
export const COMPLETION_SCRIPTS: Record<string, string> = {
  bash: `_pando() {
  local IFS=$'\\n'
  COMPREPLY=($("\${COMP_WORDS[0]}" __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}"))
}
complete -o default -F _pando pando pandacode`,
  zsh: `#compdef pando pandacode
_pando() {
  local -a found=(\${(f)"$($words[1] __complete -- "\${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _pando ]]; then
  _pando
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
  compdef _pando pando pandacode
fi`,
  fish: `function __pando_complete
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  pando __complete -- $words[2..] "$current"
end
complete -c pando -c pandacode -f -n '__pando_complete | string length -q' -a '(__pando_complete)'`,
  powershell: `Register-ArgumentCompleter -Native -CommandName pando, pandacode -ScriptBlock {
  param($current, $ast, $cursor)
  $words = @($ast.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
  pando __complete '--' @words " $current"
}`,
};

/** What may follow `words`, the last of which is being typed. */
export function complete(words: string[], commands: Command[]): string[] {
  // Bash makes a word of the = in --flag=value; the other shells leave it whole.
  const [, assigned = "", typed = ""] = /^(--[\w-]+=)?(.*)$/s.exec(words.at(-1)?.trim() ?? "")!;
  const current = typed === "=" ? "" : typed;
  const before = [...words.slice(0, -1), assigned.slice(0, -1)].filter((word) => word && word !== "=");
  const valuedFlag = (flags: Flags, word = "") =>
    Object.entries(flags).find(
      ([name, flag]) => takesValue(flag) && [`--${name}`, `-${flag.short}`].includes(word),
    )?.[1];
  const names = before.filter((word, at) => !word.startsWith("-") && !valuedFlag(GLOBAL_FLAGS, before[at - 1]));
  const visible = commands.filter(({ hidden }) => !hidden);
  const line = `${names.join(" ")} `.trimStart().replace(/^help /, "");
  const command = visible
    .filter(({ name }) => !name || line.startsWith(`${name} `))
    .sort((a, b) => b.name.length - a.name.length)[0];
  const flags: Flags = { ...command?.flags, ...GLOBAL_FLAGS };
  const valued = valuedFlag(flags, before.at(-1));
  const candidates = valued
    ? (valued.choices ?? [])
    : current.startsWith("-")
      ? Object.keys(flags).flatMap((name) => (flags[name]!.hidden ? [] : `--${name}`))
      : [...visible.map(({ name }) => name), ...Object.keys(COMPLETION_SCRIPTS).map((shell) => `completion ${shell}`)]
          .filter((name) => name.startsWith(line))
          .map((name) => name.slice(line.length).split(" ")[0]!);
  return [...new Set(candidates)].filter((word) => word && word.startsWith(current)).map((word) => assigned + word);
}
