/** Undefined for text that is not JSON. The shape is the caller's claim, so it reads every field as optional. */
export function parseJson<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}

/** The second tier: the first string or number under `key` in JSON that is cut short or mixed with other output. */
export function grepField(text: string, key: string): string | undefined {
  const value = new RegExp(String.raw`"${key}": ?("(?:[^"\\]|\\.)*"|\d+)`).exec(text)?.[1];
  return value && parseJson<string | number>(value)?.toString();
}
