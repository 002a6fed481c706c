export function onOutput(t, text) {
  const count = (t.store.get("answers") ?? 0) + 1;
  t.store.set("answers", count);
  return `${text.trim()} Answer ${count}.`;
}
