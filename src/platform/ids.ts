const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

export const randomId = (length = 10): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(length)), (byte) => ALPHABET[byte % 32]).join("");

export const contentHash = (content: string | Uint8Array): string => Bun.SHA256.hash(content, "hex").slice(0, 32);
