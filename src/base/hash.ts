/** FNV-1a, 32 bits: it tells texts apart, and keeps no secret. Loading node:zlib or node:crypto would slow every command. */
export function shortHash(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}
