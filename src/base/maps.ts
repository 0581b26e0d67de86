/** The value under a key, which `create` makes on first use. A value of undefined is kept too. */
export function getOrCreate<Key, Value>(
  map: { has(key: Key): boolean; get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => NoInfer<Value>,
): Value {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as Value;
}

/** Deletes all but the `count` keys that were added last. */
export function keepNewest(map: Map<unknown, unknown>, count: number): void {
  for (const key of [...map.keys()].slice(0, -count)) map.delete(key);
}
