/**
 * Keeps V8's space for new objects at its present size during `work`. A pass over thousands of files would otherwise
 * grow it by 30 MiB, and run no faster.
 */
export async function withSmallHeap<T>(work: () => Promise<T>): Promise<T> {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1");
  try {
    return await work();
  } finally {
    // Back to the default, or V8 would reject the compiled code that is cached at exit.
    setFlagsFromString("--semi-space-growth-factor=2");
  }
}
