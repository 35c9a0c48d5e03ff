import type { FileDiff } from "../../protocol/display";
import { useTui } from "../context";
import { bindings, useKeys } from "../keys";
import { Dialog } from "../widgets/dialog";
import { changeCounts, Diff } from "../widgets/diff";
import { createLoad } from "../widgets/load";
import { Picker } from "../widgets/picker";
import { Scroll } from "../widgets/scroll";
import { editFile } from "./editor";

export function FileChanges({ file }: { file: FileDiff }) {
  const tui = useTui();
  useKeys(bindings({ e: () => tui.attempt(() => editFile(tui, file.path)) }));
  return (
    <Dialog
      title={`${file.path}  +${file.added} -${file.removed}`}
      hints={[
        ["↑↓", "scroll"],
        ["E", "edit"],
      ]}
      full
    >
      <Scroll arrows>
        <Diff file={file} />
      </Scroll>
    </Dialog>
  );
}

export function Changes() {
  const tui = useTui();
  const session = tui.session.id;
  const [files] = createLoad(async () => (session ? tui.client.call("session.changes", { session }) : []));
  return (
    <Picker
      title="Changed in this session"
      items={files()}
      search={[({ path }) => path]}
      row={(file) => ({
        label: file.path,
        detail: file.kind === "change" ? undefined : `${file.kind}d`,
        aside: changeCounts(file),
      })}
      empty="No file has been edited. What shell commands change is not listed."
      onPick={(file) => tui.open(() => <FileChanges file={file} />)}
      keys={{ "ctrl+e": ["edit", ({ path }) => editFile(tui, path)] }}
    />
  );
}
