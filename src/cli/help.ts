import { type Command, type Flags, GLOBAL_FLAGS } from "./command";
import { flagRows, listing } from "../platform/flags";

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
  program: string,
  name: string,
  command: Command | undefined,
  all: Command[],
  common: Flags = GLOBAL_FLAGS,
): string {
  const usage = [program, name, command ? (command.args ?? "") : "<command>", "[options]"].filter(Boolean).join(" ");
  const sections = [
    command?.summary,
    `Usage: ${usage}`,
    command?.details,
    listing("Commands", commandRows(all, name)),
    listing("Options", flagRows({ ...command?.flags, ...common })),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
