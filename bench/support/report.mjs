// A row is `{label, figure, baseline, target, unit}`. Only the first two are required.
// Lower is better, unless it has `isMinimum`.
import * as os from "node:os";

export function hardware() {
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  const processor = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model ?? "an unknown processor"}`;
  const load = `load ${os.loadavg()[0].toFixed(1)}`;
  return [processor, memory, `${os.type()} ${os.arch()}`, `Node ${process.version}`, load].join(", ");
}

export function missesTarget({ figure, target, isMinimum }) {
  return target !== undefined && !(isMinimum ? figure >= target : figure <= target);
}

export function formatRows(title, rows) {
  const table = [[title, "figure", "baseline", "target"], ...rows.map(cellsOf)];
  const width = (column) => Math.max(...table.map((cells) => cells[column].length));
  const align = (cell, column) => (column === 0 ? cell.padEnd(width(column)) : cell.padStart(width(column)));
  return table.map((cells) => cells.map(align).join("   ").trimEnd()).join("\n");
}

function cellsOf(row) {
  const { label, figure, baseline, target, unit = "ms" } = row;
  const amount = (value) => (value === undefined ? "" : `${value.toFixed(value < 1 ? 2 : 1)} ${unit}`);
  const sign = row.isMinimum ? "≥" : "≤";
  const verdict = target === undefined ? "" : `${sign} ${target} ${unit}: ${missesTarget(row) ? "MISSED" : "met"}`;
  return [`  ${label}`, amount(figure), amount(baseline), verdict];
}
