/**
 * Keeps V8's space for new objects at its present size during `work`. A pass over thousands of files would otherwise
 * grow it by 30 MiB, and run no faster.
 */
export async function withSmallHeap<T>(work: () => Promise<T>): Promise<T> {
  setSmallHeap(true);
  try {
    return await work();
  } finally {
    setSmallHeap(false);
  }
}

/** V8 rejects compiled code that was cached under other flags, so the launcher must know. */
function setSmallHeap(hasSmallHeap: boolean): void {
  process.getBuiltinModule("node:v8").setFlagsFromString(`--semi-space-growth-factor=${hasSmallHeap ? 1 : 2}`);
  Object.assign(process, { hasSmallHeap });
}
