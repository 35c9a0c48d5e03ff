import { toast } from "./toast";

/** `navigator.clipboard` is missing on plain HTTP; the copy command works everywhere. */
export function copyText(text: string): void {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (copied) toast("Copied");
  else toast("The browser did not allow copying. Select the text and copy it yourself.", "error");
}

export function download(name: string, text: string): void {
  const url = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}
