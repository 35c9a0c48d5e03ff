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
if [[ $funcstack[1] == _pando ]]; then _pando; else compdef _pando pando pandacode; fi`,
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
  const before = words.slice(0, -1);
  const current = words.at(-1)?.trim() ?? "";
  const visible = commands.filter(({ hidden }) => !hidden);
  const line = `${before.join(" ")} `.trimStart();
  const command = visible
    .filter(({ name }) => !name || line.startsWith(`${name} `))
    .sort((a, b) => b.name.length - a.name.length)[0];
  const flags = Object.entries<Flags[string]>({ ...command?.flags, ...GLOBAL_FLAGS });
  const valued = flags.find(
    ([name, flag]) => takesValue(flag) && [`--${name}`, `-${flag.short}`].includes(before.at(-1) ?? ""),
  );
  const candidates = valued
    ? (valued[1].choices ?? [])
    : current.startsWith("-")
      ? flags.filter(([, flag]) => !flag.hidden).map(([name]) => `--${name}`)
      : visible.filter(({ name }) => name.startsWith(line)).map(({ name }) => name.slice(line.length).split(" ")[0]!);
  return [...new Set(candidates)].filter((word) => word && word.startsWith(current));
}
