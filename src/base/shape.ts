/** A check of JSON from outside. A stored type is written once, as a check, and `Checked` infers the type from it. */
export type Check<T> = (value: unknown) => value is T;

export type Checked<Guard> = Guard extends Check<infer T> ? T : never;

type Fields = Record<string, Check<unknown>>;

/** A field whose check lets `undefined` through is optional. */
type Shaped<F extends Fields> = Flattened<
  { [Key in keyof F as undefined extends Checked<F[Key]> ? never : Key]: Checked<F[Key]> } & {
    [Key in keyof F as undefined extends Checked<F[Key]> ? Key : never]?: Checked<F[Key]>;
  }
>;
type Flattened<T> = { [Key in keyof T]: T[Key] } & {};

export const isString = (value: unknown): value is string => typeof value === "string";
export const isNumber = (value: unknown): value is number => typeof value === "number";
export const isBoolean = (value: unknown): value is boolean => typeof value === "boolean";
export const isInstant = (value: unknown): value is number => isNumber(value) && Math.abs(value) <= 8.64e15;
export const isPeriod = (value: unknown): value is number => isNumber(value) && value >= 1 && value <= 1e13;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function oneOf<const T extends string>(...allowed: readonly T[]): Check<T> {
  return (value): value is T => (allowed as readonly unknown[]).includes(value);
}

export function optional<T>(check: Check<T>): Check<T | undefined> {
  return (value): value is T | undefined => value === undefined || check(value);
}

export function nullable<T>(check: Check<T>): Check<T | null> {
  return (value): value is T | null => value === null || check(value);
}

export function listOf<T>(check: Check<T>): Check<T[]> {
  return (value): value is T[] => Array.isArray(value) && value.every(check);
}

export function recordOf<T>(check: Check<T>): Check<Record<string, T>> {
  return (value): value is Record<string, T> => {
    if (!isObject(value)) return false;
    for (const key in value) if (!check(value[key])) return false;
    return true;
  };
}

/** An object with these fields. It visits only the keys that are present, since most fields of a task are not. */
export function shape<F extends Fields>(fields: F): Check<Shaped<F>> {
  const checks = new Map<string, { check: Check<unknown>; needed: number }>();
  let neededInAll = 0;
  for (const [key, check] of Object.entries(fields)) {
    const needed = Number(!check(undefined));
    checks.set(key, { check, needed });
    neededInAll += needed;
  }
  return (value): value is Shaped<F> => {
    if (!isObject(value)) return false;
    let missing = neededInAll;
    for (const key in value) {
      const field = checks.get(key);
      if (field?.check(value[key]) === false) return false;
      missing -= field?.needed ?? 0;
    }
    return missing === 0;
  };
}

/** A discriminated union: the field `tag` picks the check. */
export function tagged<Variants extends Fields>(tag: string, variants: Variants) {
  const checks = new Map<unknown, Check<unknown>>(Object.entries(variants));
  return (value: unknown): value is Checked<Variants[keyof Variants]> =>
    isObject(value) && checks.get(value[tag])?.(value) === true;
}

export const maybeText = optional(isString);
export const maybeNumber = optional(isNumber);
export const maybeFlag = optional(isBoolean);
export const maybeInstant = optional(isInstant);

/** The value of a JSON text, or undefined when it is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The value under a path of keys, or undefined when a step is missing. */
export function dig(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
}

/** The entries of the table or list under a path of keys. Anything else has none. */
export function entriesAt(value: unknown, ...path: string[]): [string, unknown][] {
  const found = dig(value, ...path);
  return isObject(found) || Array.isArray(found) ? Object.entries(found) : [];
}
