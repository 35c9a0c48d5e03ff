/** Converts each object once, so that a step pays only for the messages that it added. */
export function memo<Key extends object, Value>(convert: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, convert(key));
    return made.get(key)!;
  };
}
