import type { SlashCommand } from "./command";

const REPORT = "pando/security/vulnhunt-<slug>.md";

const VULNHUNT = `Review this project for security flaws. Edit no source file, and send nothing to any running system.
1. List where untrusted input enters: routes, arguments, files, messages, environment.
2. Follow that input to where it could do harm: queries, shells, paths, templates, deserialisers, outgoing requests, access checks, secrets and cryptography. If you can start sub-agents, give each one class of weakness.
3. Try to refute each suspicion: look for the check, escaping or unreachable path that makes it harmless, and drop it if you find one.
4. Report each that is left with an id (V1, V2, …), title, CWE, severity, the flow from entry to harm as file:line steps, and a remedy. Call it confirmed only if you traced every step, else potential. Say what you did not cover. Finding nothing is a valid result; do not pad.
Save the report as ${REPORT} with kb_add_document if you have that tool.`;

const FINDINGS = `Take the findings from this conversation, or else from the latest ${REPORT} in the knowledge base; if there are none, say so and stop.`;

const FIX = `Repair security findings. ${FINDINGS}
Work on one at a time, the most severe first: check that it still holds, write a test that fails because of it, make the smallest change that removes the cause, and run that test and the project's others. Look for the same mistake nearby. Do not commit. End with each id as fixed, not reproduced or left, with the test and its result.`;

const VERIFY = `Check whether security findings have been repaired. Change no file. ${FINDINGS}
For each, trace the flow again in the code as it is now, look for another way to the same harm, and run the tests that cover it. Give a verdict of fixed, partly fixed, not fixed or undetermined, with file:line evidence. A comment or commit message is not evidence.`;

const AGENTS_MD = `Create AGENTS.md in the project's root, or strengthen the one that is there. First read it, any other instruction files, the README, and the build and CI configuration.
Keep all that the user wrote, and add only what is missing:
- the exact commands to build, test (all, and a single test), lint and format, as the project defines them;
- the layout and conventions that a newcomer would get wrong;
- working rules for agents, as requirements: read the code and any knowledge base before changing something; plan work that spans files; ask when a requirement is unclear; keep changes small and in the project's style; verify with real command output; record decisions; keep secrets out of files; no commit, push or destructive command unasked.
It is read at the start of every session, so keep it short, and state nothing that you did not check. Change no other file. Then say what you added.`;

const instruction = (name: string, hint: string, description: string, text: string): SlashCommand => ({
  name,
  description,
  hint,
  kind: "instruction",
  run: ({ args }) => ({ prompt: args ? `${text}\n\nThe user adds: ${args}` : text }),
});

export const instructionCommands: SlashCommand[] = [
  instruction("vulnhunt", "[scope]", "Review the project for security flaws, without editing it", VULNHUNT),
  instruction("vulnhunter-fix", "[findings]", "Repair security findings, each with a test first", FIX),
  instruction("vulnhunt-fix-verify", "[findings]", "Check whether security findings are repaired", VERIFY),
  { ...instruction("improve-agents-md", "[wishes]", "Create or strengthen AGENTS.md", AGENTS_MD), aliases: ["init"] },
];
