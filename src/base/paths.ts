/** Both are absolute and normalised. A directory is within itself. */
export function isWithin(path: string, directory: string): boolean {
  return `${path}/`.startsWith(directory.endsWith("/") ? directory : `${directory}/`);
}

export function overlaps(first: string, second: string): boolean {
  return isWithin(first, second) || isWithin(second, first);
}
