import { type Command, type Flags, GLOBAL_FLAGS } from "./command";
import { takesValue } from "./flags";

const WIDEST_NAME = 30;

function listing(title: string, rows: [string, string][]): string {
  if (!rows.length) return "";
  const width = Math.min(WIDEST_NAME, Math.max(...rows.map(([name]) => name.length)));
  const line = ([name, text]: [string, string]) =>
    `  ${name.length > width ? `${name}\n  ${" ".repeat(width)}` : name.padEnd(width)}  ${text}`;
  return `${title}:\n${rows.map(line).join("\n")}`;
}

const flagRows = (flags: Flags): [string, string][] =>
  Object.entries(flags)
    .filter(([, flag]) => !flag.hidden)
    .map(([name, flag]) => [
      `${flag.short ? `-${flag.short}, ` : "    "}--${name}${takesValue(flag) ? ` ${flag.value ?? flag.choices?.join("|") ?? "N"}` : ""}`,
      flag.description + (flag.value && flag.choices ? ` (${flag.choices.join(", ")})` : ""),
    ]);

/** One row for each next word: a command's summary, or the verbs of a group. */
function commandRows(commands: Command[], prefix: string): [string, string][] {
  const start = prefix ? `${prefix} ` : "";
  const below = commands.filter(({ name, hidden }) => !hidden && name.startsWith(start));
  const groups = Map.groupBy(below, ({ name }) => name.slice(start.length).split(" ")[0]!);
  return [...groups].map(([word, members]) => {
    const own = members.find(({ name }) => name === start + word);
    const verbs = [...new Set(members.map(({ name }) => name.slice(start.length).split(" ")[1]))];
    return own ? [`${word} ${own.args ?? ""}`.trim(), own.summary] : [`${word} …`, verbs.join(", ")];
  });
}

/** The help of a command, or of a group of them if there is no command called `name`. */
export function helpFor(
  name: string,
  command: Command | undefined,
  all: Command[],
  common: Flags = GLOBAL_FLAGS,
): string {
  const usage = ["pando", name, command ? (command.args ?? "") : "<command>", "[options]"].filter(Boolean).join(" ");
  const sections = [
    command?.summary,
    `Usage: ${usage}`,
    command?.details,
    listing("Commands", commandRows(all, name)),
    listing("Options", flagRows({ ...command?.flags, ...common })),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
