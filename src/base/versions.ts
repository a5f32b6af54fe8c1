/** Whether one version of dotted numbers is older than another with as many parts. */
export function isBefore(version: string, other: string): boolean {
  const others = other.split(".").map(Number);
  const differences = version.split(".").map((part, index) => Number(part) - others[index]!);
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}
