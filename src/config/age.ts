import { join } from "node:path";
import { Decrypter, Encrypter, generateX25519Identity, identityToRecipient } from "age-encryption";
import { readText, writeAtomically } from "../platform/files";
import { withLock } from "../platform/lock";
import { PandoError } from "../protocol/errors";

const identityFile = (folder: string): string => join(folder, "config.age.txt");

async function readIdentity(folder: string): Promise<string | undefined> {
  const text = await readText(identityFile(folder));
  const identity = text?.match(/^\s*(AGE-SECRET-KEY-\S+)/m)?.[1];
  if (text !== undefined && !identity)
    throw new PandoError("secret", `${identityFile(folder)} holds no age key. Restore it from a backup, or remove it.`);
  return identity;
}

/** Under a lock, since a key that another process replaced could never decrypt what it had encrypted. */
const createIdentity = (folder: string): Promise<string> =>
  withLock(join(folder, "lock"), async () => {
    const existing = await readIdentity(folder);
    if (existing) return existing;
    const identity = await generateX25519Identity();
    const recipient = await identityToRecipient(identity);
    writeAtomically(identityFile(folder), `# public key: ${recipient}\n${identity}\n`, 0o600);
    writeAtomically(join(folder, "config.age.pub"), `${recipient}\n`);
    return identity;
  });

/** An age file in base64, for the key in `folder`, which is made on first use. */
export async function encrypt(folder: string, text: string): Promise<string> {
  const encrypter = new Encrypter();
  encrypter.addRecipient(await identityToRecipient((await readIdentity(folder)) ?? (await createIdentity(folder))));
  return (await encrypter.encrypt(text)).toBase64();
}

export async function decrypt(folder: string, base64: string): Promise<string> {
  const identity = await readIdentity(folder);
  try {
    const decrypter = new Decrypter();
    if (identity) decrypter.addIdentity(identity);
    return await decrypter.decrypt(Uint8Array.fromBase64(base64), "text");
  } catch (cause) {
    const why = identity ? `the key in ${folder} does not fit it` : `there is no key in ${folder}`;
    throw new PandoError(
      "secret",
      `A secret cannot be decrypted: ${why}. Pick its key set with --age-keys, or save the secret again.`,
      { cause },
    );
  }
}
